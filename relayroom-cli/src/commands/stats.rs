use crate::Context;
use crate::failure::Outcome;
use relayroom_core::stats::StateCounts;

pub(super) fn run(context: &Context) -> Outcome {
    context.print(&context.member()?.stats().wait()?, |stats| {
        let StateCounts { candidate, trusted, contradicted, retired } = stats.entries;
        let entries = format!("{trusted} trusted, {candidate} candidate, {contradicted} contradicted, {retired} retired");
        [("Entries", entries)].into_iter().chain(stats.figures()).map(|(name, figure)| format!("{name:<32}{figure}\n")).collect()
    })
}
