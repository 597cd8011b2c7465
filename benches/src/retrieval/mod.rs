//! Retrieval quality through the real stdio server and real hooks. Each document is a trusted
//! entry.

mod set;

use crate::hooks;
use crate::measure::report;
use crate::rooms::{Bench, Folder};
use anyhow::{Context, Result};
use relayroom_core::{clip, knowledge::Rules, limits};
use serde_json::json;
use set::{Document, Moment, Set};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// Everyday questions on subjects far from software. They are model-written.
const OFF_TOPIC: &str = include_str!("../../off-topic.txt");

/// The marks from 0 to 1 that the queries got, by the figure that they count for.
type Marks = BTreeMap<&'static str, Vec<f64>>;

pub(crate) fn run(folders: &[PathBuf], model: Option<&Path>) -> Result<()> {
    let sets = folders.iter().map(|folder| Set::read(folder)).collect::<Result<Vec<_>>>()?;
    let has_when = sets.iter().flat_map(|set| &set.documents).any(|it| it.when.is_some());
    for with_when in [false].into_iter().chain(has_when.then_some(true)) {
        for model in [None].into_iter().chain(model.map(Some)) {
            let with = |is_used| if is_used { "with" } else { "without" };
            let setting =
                format!("{} `when`, {} the model", with(with_when), with(model.is_some()));
            let mut pooled = Marks::new();
            for set in &sets {
                let marks = Trial::new(set, with_when, model)?.run()?;
                print(&format!("{}, {setting}", set.name), &marks);
                for (figure, marks) in marks {
                    pooled.entry(figure).or_default().extend(marks);
                }
            }
            if sets.len() > 1 {
                print(&format!("Pooled, {setting}"), &pooled);
            }
        }
    }
    Ok(())
}

fn print(heading: &str, marks: &Marks) {
    println!("\n{heading}");
    for (figure, marks) in marks {
        let mean = marks.iter().sum::<f64>() / marks.len() as f64;
        report(figure, format_args!("{mean:.3} of {}", marks.len()));
    }
}

/// A set in a room of its own.
struct Trial<'a> {
    set: &'a Set,
    room: Folder,
    entry_of: HashMap<&'a str, String>,
}

impl<'a> Trial<'a> {
    fn new(set: &'a Set, with_when: bool, model: Option<&Path>) -> Result<Self> {
        let line = |it: &Document| {
            let when = it.when.as_ref().filter(|_| with_when);
            let rule = json!({
                "title": clip(&it.title, limits::TITLE.0),
                "body": clip(&it.body, limits::ENTRY_BODY.0),
                "kind": it.kind,
                "when": when.map(|when| clip(when, limits::WHEN.0)),
            });
            format!("{rule}\n")
        };
        let rules = Rules::parse(&set.documents.iter().map(line).collect::<String>(), None)?;
        let bench = Bench::new("retrieval", 1)?;
        let imported = bench.owner.import(rules, || {}).wait()?;
        let mut ids: Vec<_> = imported.iter().map(|entry| entry.id).collect();
        let documents = set.documents.iter().map(|it| it.id.as_str());
        let entry_of = documents.zip(ids.iter().map(ToString::to_string)).collect();
        // Documents that are the same share an entry.
        ids.sort_unstable();
        ids.dedup();
        bench.owner.confirm(ids).wait()?;

        let room = bench.close();
        model.map_or(Ok(()), |model| room.install_model(model))?;
        Ok(Self { set, room, entry_of })
    }

    fn run(&self) -> Result<Marks> {
        let mut server = self.room.stdio(0)?;
        let mut recall = |query: &str| -> Result<Vec<String>> {
            let result = server.call("recall", json!({ "query": query, "limit": 10 }))?;
            let entries = result["entries"].as_array().with_context(|| result.to_string())?;
            Ok(entries.iter().filter_map(|it| it["id"].as_str()).map(String::from).collect())
        };
        let mut marks = Marks::new();
        let mut mark = |figure, mark: f64| marks.entry(figure).or_default().push(mark);
        for question in &self.set.questions {
            let entry = |id: &String| self.entry_of.get(id.as_str()).context("an unknown document");
            let wanted = question.relevant.iter().map(entry).collect::<Result<Vec<_>>>()?;
            let (input, handed_over, false_alarm) = match question.moment {
                Moment::Ask if wanted.is_empty() => {
                    let is_silent = recall(&question.query)?.is_empty();
                    mark("recall: silent where no entry is right", is_silent.into());
                    continue;
                }
                Moment::Ask => {
                    let rank = recall(&question.query)?.iter().position(|id| wanted.contains(&id));
                    mark("recall: hit@5", rank.is_some_and(|rank| rank < 5).into());
                    mark("recall: MRR@10", rank.map_or(0.0, |rank| 1.0 / (rank + 1) as f64));
                    continue;
                }
                Moment::Prompt => (
                    hooks::prompt(&question.query),
                    "prompts: handed over",
                    "prompts: false alarms",
                ),
                Moment::Failure => {
                    let (command, output) = command_and_output(&question.query);
                    let input = hooks::failure(command, output);
                    (input, "failures: handed over", "failures: false alarms")
                }
            };
            let (said, _) = hooks::run(&self.room, input)?;
            if wanted.is_empty() {
                mark(false_alarm, (!said.is_empty()).into());
            } else {
                mark(handed_over, wanted.iter().any(|id| said.contains(*id)).into());
            }
        }
        for question in OFF_TOPIC.lines() {
            mark("recall: silent on off-topic questions", recall(question)?.is_empty().into());
        }
        Ok(marks)
    }
}

fn command_and_output(log: &str) -> (&str, &str) {
    match log.strip_prefix("$ ") {
        Some(rest) => rest.split_once('\n').unwrap_or((rest, "")),
        None => ("", log),
    }
}
