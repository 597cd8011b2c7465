//! Paths that stand for many files, such as `src/**/*.{ts,tsx}`.

use super::path::split;
use crate::{Result, limits};

/// Each `{a,b}` multiplies the work of a match.
const MAX_CHOICES: usize = 4;

/// Whether the path may be a pattern. It may also be a file's own name, as `app/[id].tsx` is.
pub(crate) fn is_glob(path: &str) -> bool {
    path.contains(['*', '?', '[', '{'])
}

pub(super) fn check(path: &str) -> Result<()> {
    limits::at_most("a path", path.matches('{').count(), MAX_CHOICES, "pairs of braces")
}

/// Whether the glob matches the path, or a folder that holds it. As in `.gitignore`, a glob with
/// no slash matches a name in any folder.
pub(crate) fn covers(glob: &str, path: &str) -> bool {
    let ((repository, glob), (other, path)) = (split(glob), split(path));
    if repository != other || check(glob).is_err() {
        return false;
    }
    // The prefix also keeps a leading `!` from negating.
    let glob = if glob.contains('/') { format!("/{glob}") } else { format!("/**/{glob}") };
    // Web frameworks put brackets in the names of folders.
    let literal = glob.contains('[').then(|| glob.replace('[', "\\[").replace(']', "\\]"));
    let path = format!("/{path}");
    let ends = path.match_indices('/').skip(1).map(|(end, _)| end).chain([path.len()]);
    ends.map(|end| &path[..end])
        .any(|path| literal.iter().chain([&glob]).any(|glob| fast_glob::glob_match(glob, path)))
}

/// The deepest folder that holds every match, which is empty for the top.
pub(super) fn fixed_folder(glob: &str) -> String {
    glob.split('/').take_while(|step| !is_glob(step)).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::covers;

    #[test]
    fn a_glob_covers_what_rule_files_mean_by_it() {
        for (glob, inside, outside) in [
            ("src/**/*.{ts,tsx}", "src/a.tsx", "lib/src/a.ts"),
            ("src/*.rs", "src/a.rs", "src/deep/a.rs"),
            ("*.py", "tools/deep/a.py", "a.pyc"),
            ("packages/*/test", "packages/a/test/b.js", "packages/a/tests/b.js"),
            ("app/[id]/**", "app/[id]/page.tsx", "app/new/page.tsx"),
            ("db/v[0-9].sql", "db/v1.sql", "db/vx.sql"),
            ("//web/*.py", "//web/a/b.py", "b.py"),
            ("**/*.py", "b.py", "//web/b.py"),
            ("!docs/*", "!docs/a", "src/a"),
        ] {
            assert!(covers(glob, inside) && !covers(glob, outside), "{glob}");
        }
    }
}
