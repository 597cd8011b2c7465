use crate::Context;
use crate::failure::Outcome;
use relayroom_core::stats::{Figure, StateCounts};

pub(super) fn run(context: &Context) -> Outcome {
    context.print(&context.member()?.stats().wait()?, |stats| {
        let StateCounts { candidate, trusted, contradicted, retired, .. } = stats.entries;
        let entries = format!(
            "{trusted} trusted, {candidate} candidate, {contradicted} contradicted, {retired} \
             retired"
        );
        let in_words = |(name, figure): (_, Figure)| {
            (
                name,
                figure
                    .map_or("no data yet".into(), |(value, sample)| format!("{value} ({sample})")),
            )
        };
        [("Entries", entries)]
            .into_iter()
            .chain(stats.figures().map(in_words))
            .map(|(name, figure)| format!("{name:<32}{figure}\n"))
            .collect()
    })
}
