//! What a hook does about files: knowledge of those that a tool has used, and edits that collide.

use super::events::Handler;
use relayroom_core::briefing::TitlesFit;
use relayroom_core::files::{Finding, Overlaps};
use relayroom_core::knowledge::{ConsultRequest, Consulted};
use relayroom_core::{Agent, CallOptions, Result, limits};
use relayroom_mcp::machine::clients::hook::{ToolAction, ToolUse};
use relayroom_mcp::machine::survey::Survey;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::{env, io, time::Duration};

/// The most that the entries about a tool's files may take of the model's context.
const KNOWLEDGE_BYTES: usize = 5_500;
/// With less room than the start of any entry needs, they wait for the file's next use.
const MIN_KNOWLEDGE_BYTES: usize = 2_500;
/// A file that a command names and that is this fresh was probably written by it.
const JUST_NOW: Duration = Duration::from_secs(2);

impl Handler<'_> {
    /// The files that the tool has used, from the top of the worktree.
    pub(super) fn files_used_by(&self, tool: &ToolUse) -> Vec<String> {
        let Some(checkout) = self.location.checkout() else { return Vec::new() };
        let named = tool.files(self.input.folder.as_deref().unwrap_or(self.location.root()));
        let mut paths: Vec<_> = named
            .iter()
            .take(limits::EDITED_FILES)
            .filter_map(|file| checkout.resolve(file).ok())
            .collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    /// The trusted entries about these files that the conversation has not been given yet.
    pub(super) fn knowledge_of(&self, mut paths: Vec<String>) -> Result<Consulted> {
        let max_bytes = self.bytes_left().min(KNOWLEDGE_BYTES);
        if paths.is_empty() || max_bytes < MIN_KNOWLEDGE_BYTES {
            return Ok(Consulted::default());
        }
        paths.truncate(limits::LIST_ITEMS);
        let request = ConsultRequest { conversation: self.conversation(), paths };
        let options = CallOptions { max_bytes: Some(max_bytes), ..CallOptions::default() };
        Ok(self.agent.call(request, options).wait()?.result)
    }

    /// The files that this branch touches, if a briefing has to choose among the entries.
    pub(super) fn branch_files(&self) -> Vec<String> {
        let Some(survey) = self.survey() else { return Vec::new() };
        match self.agent.titles_fit(TitlesFit {}).wait() {
            Ok(fit) if fit.ok => Vec::new(),
            Ok(_) => survey.branch_files(),
            Err(error) => {
                tracing::debug!(%error, "the briefing does without the branch's files");
                Vec::new()
            }
        }
    }

    /// Reports the edits that are known at once, and leaves the rest to a survey in the background.
    pub(super) fn report_edits(&self, tool: Option<&ToolUse>, paths: &[String]) -> Result<()> {
        let (finding, edited) = match tool.map(|tool| &tool.action) {
            Some(ToolAction::Read(_)) => return Ok(()),
            Some(ToolAction::Edit(_)) => (Finding::Made, paths.to_vec()),
            Some(ToolAction::Command(..)) | None => {
                (Finding::Some, paths.iter().filter(|path| self.is_fresh(path)).cloned().collect())
            }
        };
        let Some(survey) = self.survey() else { return Ok(()) };
        let needs_surveyor = survey.ask();
        survey.report(self.agent, finding, edited)?;
        if needs_surveyor && let Err(error) = self.start_surveyor() {
            tracing::debug!(%error, "the survey was not started");
        }
        Ok(())
    }

    fn is_fresh(&self, path: &str) -> bool {
        let modified = self.location.root().join(path).metadata().and_then(|it| it.modified());
        modified.is_ok_and(|at| at.elapsed().unwrap_or_default() < JUST_NOW)
    }

    /// Runs this same command with `--survey`, in a process that outlives the hook.
    fn start_surveyor(&self) -> io::Result<()> {
        let conversation = self.location.conversation.as_ref();
        Command::new(env::current_exe()?)
            .args(env::args_os().skip(1))
            .arg("--survey")
            .args(conversation.map(|it| format!("--conversation={}", it.key())))
            .current_dir(&self.location.folder)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(())
    }

    pub(super) fn overlaps(&self) -> Result<Option<Overlaps>> {
        self.survey().map(|survey| survey.overlaps(self.agent)).transpose()
    }

    fn survey(&self) -> Option<Survey> {
        Survey::of(self.location, self.client)
    }
}
