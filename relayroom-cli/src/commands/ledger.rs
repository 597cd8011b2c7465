use crate::failure::Outcome;
use crate::output::Titles;
use crate::{Context, output};
use relayroom_core::{EntryId, ledger::Row};

#[derive(clap::Args)]
pub(crate) struct Ledger {
    /// Only this entry's rows
    #[arg(long, value_name = "ID")]
    entry: Option<EntryId>,
}

impl Ledger {
    pub(super) fn run(self, context: &Context) -> Outcome {
        let me = context.member()?;
        let rows = me.ledger(self.entry).wait()?;
        let titles = Titles::of(&me, rows.iter().filter_map(|row| row.entry))?;
        let headings = ["WHEN", "ACTOR", "ACTION", "WHAT"];
        context.print(&serde_json::json!({ "rows": rows }), |_| {
            output::table(headings, rows.iter().map(|row| cells(row, &titles)), "No rows.")
        })
    }
}

fn cells(row: &Row, titles: &Titles) -> [String; 4] {
    let change = Some(row.change()).filter(|change| !change.is_empty());
    let what = [
        row.entry.map(|id| format!("{id} “{}”", titles.get(id))),
        row.subject.clone(),
        change,
        row.overridden.then(|| "(override)".into()),
    ];
    [
        output::time(row.at),
        row.actor.clone(),
        row.action.clone(),
        what.into_iter().flatten().collect::<Vec<_>>().join(" "),
    ]
}
