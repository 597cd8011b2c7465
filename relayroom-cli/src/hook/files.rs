//! What a hook does about files: knowledge of those that a tool has used, and edits that collide.

use super::Moment;
use super::input::Access;
use relayroom_core::agent::{Reply, Terms};
use relayroom_core::files::{Finding, Overlap};
use relayroom_core::knowledge::{ConsultRequest, Consulted};
use relayroom_core::{Result, limits};
use relayroom_mcp::machine::survey::Survey;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::{env, fs, time::Duration};

/// With the news, this keeps a hook's words under the 9 KB at which clients cut them.
const KNOWLEDGE_BYTES: usize = 5_500;
/// A file that a command names and that is this fresh was probably written by it.
const JUST_NOW: Duration = Duration::from_secs(2);
/// Its time is that of the last compaction.
const COMPACTED: &str = "compacted";

impl Moment {
    /// The files that the tool has used, from the top of the worktree.
    pub(super) fn files(&self) -> Vec<String> {
        let Some(checkout) = self.location.checkout() else { return Vec::new() };
        let named = self.input.files(self.location.root());
        let mut paths: Vec<_> = named
            .iter()
            .take(limits::EDITED_FILES)
            .filter_map(|file| checkout.resolve(file).ok())
            .collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    pub(super) fn knowledge_of(&self, mut paths: Vec<String>) -> Result<Consulted> {
        if paths.is_empty() {
            return Ok(Consulted::default());
        }
        paths.truncate(limits::LIST_ITEMS);
        let compacted = fs::metadata(self.session.file(COMPACTED)).and_then(|it| it.modified());
        let conversation =
            format!("{:?}", (&self.input.session_id, &self.input.agent_id, compacted.ok()));
        let terms = Terms { max_bytes: Some(KNOWLEDGE_BYTES), ..Terms::default() };
        Ok(
            match self
                .agent
                .perform(ConsultRequest { conversation, paths }.into(), terms)
                .wait()?
                .result
            {
                Reply::Consult(consulted) => consulted,
                _ => Consulted::default(),
            },
        )
    }

    /// The agent may have lost what it was given, so from here on it is a new conversation.
    pub(super) fn note_compaction(&self) {
        let _ = fs::write(self.session.file(COMPACTED), "x");
    }

    /// Reports what is known at once, and leaves the rest to a process that this one does not wait for.
    pub(super) fn report_edits(&self, paths: &[String]) -> Result<()> {
        let access = self.input.access();
        let Some(survey) = self.survey().filter(|_| access != Access::Read) else { return Ok(()) };
        let needs_surveyor = survey.ask();
        let is_fresh = |path: &&String| {
            let modified = self.location.root().join(path).metadata().and_then(|it| it.modified());
            modified.is_ok_and(|at| at.elapsed().unwrap_or_default() < JUST_NOW)
        };
        match access {
            Access::Edit => survey.report(&*self.agent, Finding::Made, paths.into())?,
            _ => survey.report(
                &*self.agent,
                Finding::Some,
                paths.iter().filter(is_fresh).cloned().collect(),
            )?,
        }
        if let Some(program) = env::current_exe().ok().filter(|_| needs_surveyor) {
            let mut surveyor = Command::new(program);
            surveyor
                .args(env::args_os().skip(1))
                .arg("--survey")
                .current_dir(&self.location.folder);
            let _ = surveyor
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .process_group(0)
                .spawn();
        }
        Ok(())
    }

    pub(super) fn overlaps(&self) -> Result<Vec<Overlap>> {
        self.survey().map_or(Ok(Vec::new()), |survey| survey.overlaps(&*self.agent))
    }

    fn survey(&self) -> Option<Survey> {
        Survey::of(&self.location, self.client)
    }
}
