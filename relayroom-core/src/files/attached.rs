use super::Checkout;
use crate::agent::{Reply, Request, Terms};
use crate::knowledge::{LearnRequest, RecallRequest};
use crate::{Agent, Answer, Call, Result, limits};
use std::sync::Arc;

/// An agent beside its files.
#[derive(Clone)]
pub(super) struct Attached {
    pub(super) checkout: Checkout,
    pub(super) agent: Arc<dyn Agent>,
}

impl Agent for Attached {
    fn perform(&self, request: Request, terms: Terms) -> Call<Answer<Reply>> {
        let request = match request {
            Request::Learn(lesson) if !lesson.paths.is_empty() => {
                let attached = self.clone();
                return Call::blocking(move || attached.learn_about_files(lesson, terms));
            }
            Request::Recall(recall) => RecallRequest { with_files: true, ..recall }.into(),
            consult @ Request::Consult(_) => consult,
            other => return self.agent.perform(other, terms),
        };
        let Self { checkout, agent } = self.clone();
        Call::blocking(move || {
            let mut answer = agent.perform(request, terms).wait()?;
            match &mut answer.result {
                Reply::Recall(it) => {
                    it.entries.iter_mut().for_each(|entry| checkout.compare(entry))
                }
                Reply::Consult(it) => {
                    it.entries.iter_mut().for_each(|(_, entry)| checkout.compare(entry))
                }
                _ => {}
            }
            Ok(answer)
        })
    }
}

impl Attached {
    fn learn_about_files(&self, mut lesson: LearnRequest, terms: Terms) -> Result<Answer<Reply>> {
        limits::at_most("paths", lesson.paths.len(), limits::LIST_ITEMS, "items")?;
        let mut missing = Vec::new();
        for path in std::mem::take(&mut lesson.paths) {
            let (file, is_there) = self.checkout.mark(path.trim())?;
            missing.extend((!is_there).then(|| file.path.clone()));
            lesson.files.push(file);
        }
        let reserved = crate::page::json_len(&("missing", &missing));
        let terms = Terms {
            max_bytes: terms.max_bytes.map(|bytes| bytes.saturating_sub(reserved)),
            ..terms
        };
        let mut answer = self.agent.perform(lesson.into(), terms).wait()?;
        if let Reply::Learn(learned) = &mut answer.result {
            learned.missing = missing;
        }
        Ok(answer)
    }
}
