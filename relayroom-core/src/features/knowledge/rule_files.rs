//! A repository's rule files: which they are, what each is about, and those that they include.

use super::import::Rules;
use super::rule_file::{Context, Include};
use super::sync::KNOWLEDGE_FILE;
use crate::features::files::{Checkout, is_vendored};
use crate::{Error, Result};
use std::collections::{HashSet, VecDeque};
use std::path::Path;

/// Files that hold rules for the folder that they are in.
const FILES: &str = "CLAUDE.md AGENTS.md AGENT.md GEMINI.md QWEN.md WARP.md .claude/CLAUDE.md \
    .gemini/GEMINI.md .gemini/styleguide.md .github/copilot-instructions.md .junie/guidelines.md \
    .cursorrules .windsurfrules .clinerules .roorules .goosehints";
/// Folders of such files.
const FOLDERS: &str = ".claude/rules .cursor/rules .github/instructions .windsurf/rules \
    .clinerules .roo/rules .kiro/steering .continue/rules .amazonq/rules .augment/rules \
    .agent/rules .agents/rules";

/// The folder that a rule file is about, with its last slash. It is empty for the top.
fn folder_ruled_by(path: &str) -> Option<&str> {
    let is_document = [".md", ".mdc", ".txt"].iter().any(|it| path.ends_with(it));
    let is_rule_file = |rest: &str| {
        let is_in = |folder| rest.strip_prefix(folder).is_some_and(|it| it.starts_with('/'));
        FILES.split(' ').any(|file| file == rest) || (is_document && FOLDERS.split(' ').any(is_in))
    };
    let mut starts = [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1));
    starts.find(|&start| is_rule_file(&path[start..])).map(|start| &path[..start])
}

/// Whether a coding agent takes rules from the file at this path from the top of the repository,
/// and it is the project's own.
pub fn is_rule_file(path: &str) -> bool {
    folder_ruled_by(path).is_some_and(|folder| !folder.split('/').any(is_vendored))
}

/// A file that waits to be read, with what it inherits from one that includes it.
struct Pending {
    path: String,
    context: Context,
    scope: Vec<String>,
}

impl Checkout {
    /// The rule files here, whether or not git ignores them.
    pub fn rule_files(&self) -> Vec<String> {
        let mut files: Vec<_> = self.paths().filter(|path| is_rule_file(path)).collect();
        files.sort();
        files
    }

    /// Reads these files, and once each the documents in the repository that they include.
    ///
    /// Their rules are about the paths that a file's front matter gives, or else about a nested
    /// file's folder. An error names its file and line.
    pub fn read_rules(&self, paths: &[String]) -> Result<Vec<Rules>> {
        let mut queue = VecDeque::new();
        for path in paths {
            let path = self.resolve(path)?;
            queue.push_back(Pending { path, context: Context::default(), scope: Vec::new() });
        }
        let (mut files, mut seen) = (Vec::new(), HashSet::new());
        while let Some(file) = queue.pop_front() {
            if seen.insert(file.path.clone()) {
                let named =
                    |error: Error| error.reworded(|cause| format!("{}: {cause}", file.path));
                files.push(self.read_one(&file, &mut queue).map_err(named)?);
            }
        }
        Ok(files)
    }

    /// Those of the room's [imported files](crate::MemberHandle::imported_files) that are gone
    /// from this repository. To import them offers their entries for retirement.
    pub fn deleted_rules(&self, imported: Vec<String>) -> Vec<Rules> {
        let is_gone = |source: &String| {
            self.to_own(source).is_some_and(|path| !self.has_file(path) && self.expects(path))
        };
        imported.into_iter().filter(is_gone).map(Rules::deleted).collect()
    }

    fn read_one(&self, file: &Pending, queue: &mut VecDeque<Pending>) -> Result<Rules> {
        let format = Path::new(&file.path).extension().and_then(|it| it.to_str()?.parse().ok());
        let mut reading = super::import::read(&self.text(&file.path)?, format, &file.context)?;
        reading.scope = match (folder_ruled_by(&file.path), reading.scope.as_slice()) {
            (None, []) => file.scope.clone(),
            (None | Some(""), _) => reading.scope,
            (Some(folder), []) => vec![folder.to_owned()],
            (Some(folder), globs) => globs.iter().map(|glob| within(folder, glob)).collect(),
        };
        for Include { line, path, context } in std::mem::take(&mut reading.includes) {
            let included = self.included(&file.path, &path);
            reading.skipped.retain(|it| it.line != line || included.is_none());
            match included {
                Some(path) => {
                    queue.push_back(Pending { path, context, scope: reading.scope.clone() })
                }
                None => reading.skipped.iter_mut().filter(|it| it.line == line).for_each(|it| {
                    it.reason = "an include of no rule file in the repository".into();
                }),
            }
        }
        let paths = reading.rules.iter_mut().flat_map(|rule| &mut rule.paths);
        for path in paths.chain(&mut reading.scope).filter(|path| !path.starts_with('/')) {
            *path = self.to_stored(path.trim());
        }
        // What leaves the knowledge file is for a sync to judge, which knows of branches.
        let source = (file.path != KNOWLEDGE_FILE).then(|| self.to_stored(&file.path));
        Rules::checked(reading, source)
    }

    /// Claude Code starts from the including file, and Cursor from the top.
    fn included(&self, by: &str, path: &str) -> Option<String> {
        let beside = Path::new(by).with_file_name("").join(path);
        let found = [&beside, Path::new(path)].map(|path| self.resolve(path).ok());
        found.into_iter().flatten().find(|path| self.has_file(path) && path != KNOWLEDGE_FILE)
    }
}

/// A nested file's glob, from the top of the repository.
fn within(folder: &str, glob: &str) -> String {
    if glob.starts_with(folder) {
        glob.to_owned()
    } else if glob.contains('/') {
        format!("{folder}{glob}")
    } else {
        format!("{folder}**/{glob}")
    }
}
