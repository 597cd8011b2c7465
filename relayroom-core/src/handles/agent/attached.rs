//! An agent beside its files: what it learns keeps their hashes, and what it is given is compared
//! with them.

use super::answer::Answer;
use super::operations::{Agent, Operation, Reply, Request};
use super::options::CallOptions;
use crate::base::page::json_len;
use crate::features::briefing::{Briefing, BriefingRequest};
use crate::features::files::{Checkout, Edits, FileMark, Overlaps, OverlapsRequest};
use crate::features::knowledge::{
    ConsultRequest, Consulted, LearnRequest, Learned, RecallRequest, Recalled, SuggestRequest,
    Suggested,
};
use crate::features::mail::{CloseRequest, Closed};
use crate::{Call, Result, limits};
use std::sync::Arc;

impl Checkout {
    /// The agent, at work in these files. What it learns keeps their hashes, and what it recalls
    /// says which of them are `changed` or `missing`.
    pub fn attach<A: Agent + 'static>(self, agent: A) -> impl Agent + use<A> {
        Attached { checkout: self, agent: Arc::new(agent) }
    }
}

#[derive(Clone)]
struct Attached {
    checkout: Checkout,
    agent: Arc<dyn Agent>,
}

impl Agent for Attached {
    fn perform(&self, request: Request, options: CallOptions) -> Call<Answer<Reply>> {
        match request {
            Request::Learn(it) if !it.paths.is_empty() => {
                self.with_files(it, options, Self::run_learn)
            }
            Request::Close(it) if it.lesson.as_ref().is_some_and(|it| !it.paths.is_empty()) => {
                self.with_files(it, options, Self::run_close)
            }
            Request::Recall(it) => self.with_files(it, options, Self::run_recall),
            Request::Consult(it) => self.with_files(it, options, Self::run_consult),
            Request::Suggest(it) => self.with_files(it, options, Self::run_suggest),
            Request::ReportEdits(edits) => {
                let paths = self.stored(&edits.paths);
                self.agent.perform(Edits { paths, ..edits }.into(), options)
            }
            Request::ReportCommits(mut commits) => {
                for file in &mut commits.files {
                    file.path = self.checkout.to_stored(&file.path);
                }
                for clash in commits.clashes.values_mut() {
                    clash.paths = self.stored(&clash.paths);
                }
                self.agent.perform(commits.into(), options)
            }
            Request::Overlaps(it) => self.with_files(it, options, Self::run_overlaps),
            Request::Briefing(it) => self.with_files(it, options, Self::run_briefing),
            other => self.agent.perform(other, options),
        }
    }
}

impl Attached {
    /// Reading files blocks, so the whole call does.
    fn with_files<O: Operation>(
        &self,
        request: O,
        options: CallOptions,
        run: fn(Self, O, CallOptions) -> Result<Answer<O::Output>>,
    ) -> Call<Answer<Reply>> {
        let attached = self.clone();
        Call::blocking(move || Ok(run(attached, request, options)?.map(O::to_reply)))
    }

    fn stored(&self, paths: &[String]) -> Vec<String> {
        paths.iter().map(|path| self.checkout.to_stored(path)).collect()
    }

    fn make_own(&self, path: &mut String) {
        if let Some(own) = self.checkout.to_own(path) {
            *path = own.into();
        }
    }

    fn run_overlaps(
        self,
        request: OverlapsRequest,
        options: CallOptions,
    ) -> Result<Answer<Overlaps>> {
        let mut answer = self.agent.call(request, options).wait()?;
        for overlap in &mut answer.result.overlaps {
            self.make_own(&mut overlap.path);
        }
        for collision in &mut answer.result.collisions {
            collision.clash.paths.iter_mut().for_each(|path| self.make_own(path));
        }
        Ok(answer)
    }

    /// Moves `paths` to `files`, with their hashes, and gives those that are not here.
    fn mark_all(&self, paths: &mut Vec<String>, files: &mut Vec<FileMark>) -> Result<Vec<String>> {
        limits::at_most("paths", paths.len(), limits::LIST_ITEMS, "items")?;
        let mut missing = Vec::new();
        for path in paths.drain(..) {
            let (file, is_there) = self.checkout.mark(path.trim())?;
            let absent = self.checkout.to_own(&file.path).filter(|_| !is_there);
            missing.extend(absent.filter(|path| self.checkout.expects(path)).map(String::from));
            files.push(file);
        }
        Ok(missing)
    }

    fn run_close(self, mut request: CloseRequest, options: CallOptions) -> Result<Answer<Closed>> {
        let missing = match &mut request.lesson {
            Some(lesson) => self.mark_all(&mut lesson.paths, &mut lesson.files)?,
            None => Vec::new(),
        };
        let options = options.reserving(json_len(&("missing", &missing)));
        let mut answer = self.agent.call(request, options).wait()?;
        if let Some(outcome) = &mut answer.result.lesson {
            outcome.missing = missing;
        }
        Ok(answer)
    }

    fn run_learn(self, mut lesson: LearnRequest, options: CallOptions) -> Result<Answer<Learned>> {
        let missing = self.mark_all(&mut lesson.paths, &mut lesson.files)?;
        let options = options.reserving(json_len(&("missing", &missing)));
        let mut answer = self.agent.call(lesson, options).wait()?;
        answer.result.missing = missing;
        Ok(answer)
    }

    fn run_recall(self, request: RecallRequest, options: CallOptions) -> Result<Answer<Recalled>> {
        let request = RecallRequest { with_files: true, ..request };
        let mut answer = self.agent.call(request, options).wait()?;
        for entry in &mut answer.result.entries {
            entry.compare_with(&self.checkout);
        }
        Ok(answer)
    }

    fn run_suggest(
        self,
        request: SuggestRequest,
        options: CallOptions,
    ) -> Result<Answer<Suggested>> {
        let mut answer = self.agent.call(request, options).wait()?;
        for suggestion in &mut answer.result.entries {
            suggestion.entry.compare_with(&self.checkout);
        }
        Ok(answer)
    }

    fn run_briefing(
        self,
        request: BriefingRequest,
        options: CallOptions,
    ) -> Result<Answer<Briefing>> {
        let request = BriefingRequest { paths: self.stored(&request.paths), ..request };
        let mut answer = self.agent.call(request, options).wait()?;
        for entry in &mut answer.result.pinned {
            entry.compare_with(&self.checkout);
        }
        Ok(answer)
    }

    fn run_consult(
        self,
        request: ConsultRequest,
        options: CallOptions,
    ) -> Result<Answer<Consulted>> {
        let request = ConsultRequest { paths: self.stored(&request.paths), ..request };
        let mut answer = self.agent.call(request, options).wait()?;
        for (path, entry) in &mut answer.result.entries {
            self.make_own(path);
            entry.compare_with(&self.checkout);
        }
        Ok(answer)
    }
}
