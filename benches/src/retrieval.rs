//! Retrieval quality through the public API: each document is a trusted entry, each query a recall.

use crate::measure::{Timings, report, timed};
use crate::rooms::Bench;
use anyhow::{Context, Result, ensure};
use relayroom_core::knowledge::{RecallRequest, Rules};
use relayroom_core::{Agent, clip, limits};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;
use std::{collections::HashMap, path::Path};

/// Everyday questions on subjects far from software. They are model-written.
const OFF_TOPIC: &str = include_str!("../off-topic.txt");

#[derive(Deserialize)]
struct Document {
    id: String,
    title: String,
    body: String,
}

#[derive(Deserialize)]
struct Question {
    query: String,
    relevant: Vec<String>,
}

fn read<T: DeserializeOwned>(file: &Path) -> Result<Vec<T>> {
    let text =
        std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let values =
        serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter();
    values.collect::<Result<_, _>>().with_context(|| format!("cannot read {}", file.display()))
}

pub(crate) fn run(folder: &Path) -> Result<()> {
    let (documents, questions): (Vec<Document>, Vec<Question>) =
        (read(&folder.join("docs.jsonl"))?, read(&folder.join("queries.jsonl"))?);
    ensure!(!questions.is_empty(), "there are no queries");
    let line = |it: &Document| {
        format!(
            "{}\n",
            json!({
                "title": clip(&it.title, limits::TITLE.0),
                "body": clip(&it.body, limits::ENTRY_BODY.0),
            })
        )
    };
    let bench = Bench::new("retrieval", 1)?;
    let imported = bench
        .owner
        .import(Rules::parse(&documents.iter().map(line).collect::<String>(), None)?, || {})
        .wait()?;
    let entry_of: HashMap<_, _> =
        documents.iter().zip(&imported).map(|(document, entry)| (&document.id, entry.id)).collect();
    bench.owner.confirm(entry_of.values().copied().collect()).wait()?;

    let agent = bench.agent(0)?;
    let recall = |query: &str| {
        let request = RecallRequest { limit: Some(10), ..RecallRequest::new(query) };
        Ok(agent.recall(request).wait()?.result.entries)
    };
    let mut hits = 0.0;
    let mut reciprocal_ranks = 0.0;
    let mut durations = Vec::new();
    for question in &questions {
        let (entries, took) = timed(|| recall(&question.query))?;
        durations.push(took);
        if let Some(rank) = entries.iter().position(|entry| {
            question.relevant.iter().any(|id| entry_of.get(id) == Some(&entry.id))
        }) {
            hits += f64::from(rank < 5);
            reciprocal_ranks += 1.0 / (rank + 1) as f64;
        }
    }
    let answers = OFF_TOPIC.lines().map(recall).collect::<Result<Vec<_>>>()?;
    let asked = questions.len() as f64;
    report("documents, queries", format_args!("{}, {asked}", documents.len()));
    report("hit@5", format_args!("{:.3}", hits / asked));
    report("MRR@10", format_args!("{:.3}", reciprocal_ranks / asked));
    report("latency", Timings::from_iter(durations));
    report(
        "off-topic questions with no answer",
        format_args!("{} of {}", answers.iter().filter(|it| it.is_empty()).count(), answers.len()),
    );
    Ok(())
}
