use crate::failure::Outcome;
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
        let rows = context.member()?.ledger(self.entry).wait()?;
        let headings = ["WHEN", "ACTOR", "ACTION", "WHAT"];
        context.print(&serde_json::json!({ "rows": rows }), |_| {
            output::table(headings, rows.iter().map(cells), "No rows.")
        })
    }
}

fn cells(row: &Row) -> [String; 4] {
    let change = Some(row.change()).filter(|change| !change.is_empty());
    let what = [
        row.entry.map(|id| id.to_string()),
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
