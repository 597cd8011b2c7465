//! Paths that stand for many files, such as `src/**/*.{ts,tsx}`.

use super::path::{qualified, split, stored_path};
use crate::{Result, limits};
use std::slice::from_ref;

/// Each `{a,b}` multiplies the work of a match.
const MAX_CHOICES: usize = 4;

/// Whether the path may be a pattern. It may also be a file's own name, as `app/[id].tsx` is.
pub fn is_glob(path: &str) -> bool {
    path.contains(['*', '?', '[', '{'])
}

pub(super) fn check(path: &str) -> Result<()> {
    limits::at_most("a path", path.matches('{').count(), MAX_CHOICES, "pairs of braces")
}

/// Whether the glob matches the path, or a folder that holds it. As in `.gitignore`, a glob with
/// no slash matches a name in any folder.
pub fn covers(glob: &str, path: &str) -> bool {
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

/// The paths or, if they are more than an entry can have, fewer that cover the same, as `{a,b}`.
pub(crate) fn packed(paths: Vec<String>) -> Result<Vec<String>> {
    if paths.len() <= limits::LIST_ITEMS {
        return Ok(paths);
    }
    let mut groups: Vec<Vec<String>> = Vec::new();
    for path in paths {
        let path = stored_path(&path)?;
        match groups.last_mut() {
            Some(group) if fit_together(&[group.as_slice(), from_ref(&path)].concat()) => {
                group.push(path);
            }
            _ => groups.push(vec![path]),
        }
    }
    Ok(groups.iter().map(|group| any_of(group)).collect())
}

fn fit_together(paths: &[String]) -> bool {
    let is_choice = |path: &String| {
        split(path).0 == split(&paths[0]).0 && (path.contains('{') || !path.contains([',', '}']))
    };
    let glob = any_of(paths);
    paths.iter().all(is_choice) && glob.len() <= limits::PATH_BYTES && check(&glob).is_ok()
}

/// One glob for paths of one repository.
fn any_of(paths: &[String]) -> String {
    if let [only] = paths {
        return only.clone();
    }
    let choice = |path: &String| match split(path).1 {
        name if is_glob(name) && !name.contains('/') => format!("**/{name}"),
        path => path.into(),
    };
    let choices: Vec<_> = paths.iter().map(choice).collect();
    qualified(split(&paths[0]).0.as_ref(), &format!("{{{}}}", choices.join(",")))
}

/// The deepest folder that holds every match, which is empty for the top.
pub fn fixed_folder(glob: &str) -> String {
    glob.split('/').take_while(|step| !is_glob(step)).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::{covers, packed};

    #[test]
    fn many_globs_are_packed_into_few_that_cover_the_same() {
        let mut globs: Vec<_> = (0..40).map(|n| format!("apps/a{n}/**/*.{{ts,tsx}}")).collect();
        globs.extend(["*.py", "docs/", "Makefile", "lib/**", "//web/*.css"].map(String::from));
        let few = packed(globs).unwrap();
        assert!(few.len() <= 20, "{few:?}");
        let is_covered = |path: &str| few.iter().any(|glob| covers(glob, path));
        assert!((0..40).all(|n| is_covered(&format!("apps/a{n}/x/y/z.tsx"))));
        for path in ["a.py", "x/y/a.py", "docs/a/b.md", "Makefile", "lib/a/b", "//web/a/b.css"] {
            assert!(is_covered(path), "{path}");
        }
        for path in ["apps/a40/z.ts", "apps/a1/z.js", "x/docs/a.md", "b.css"] {
            assert!(!is_covered(path), "{path}");
        }
    }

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
