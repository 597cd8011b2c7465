//! The source keeps its layers: base, then features, then handles, and no circle among modules.
#![allow(clippy::unwrap_used)]

use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 3] = ["base", "features", "handles"];

/// A file or folder directly inside a layer: the layer's position, and its own name.
type Module = (usize, String);

fn code_of(path: &Path) -> String {
    if path.is_dir() {
        return children(path).iter().map(|child| code_of(child)).collect();
    }
    let source = fs::read_to_string(path).unwrap();
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.map(|line| format!("{line}\n")).collect()
}

fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Each module, with the others that it names in a path from the crate's root.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut code = BTreeMap::new();
    for (layer, folder) in LAYERS.iter().enumerate() {
        for path in children(&source.join(folder)) {
            let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
            if name != "mod" {
                code.insert((layer, name), code_of(&path));
            }
        }
    }
    let public_type =
        Regex::new(r"pub(?:\(crate\))? (?:struct|enum|trait|type) ([A-Za-z]+)").unwrap();
    let mut homes = BTreeMap::new();
    // Where two layers have a type of one name, a path with no module means the lower one's.
    for (module, text) in code.iter().rev() {
        for found in public_type.captures_iter(text) {
            homes.insert(found[1].to_owned(), module.clone());
        }
    }

    let path = Regex::new(r"crate::((?:[a-z_]+::)*)(\{[^;]*\}|[A-Za-z_]+)").unwrap();
    let named_by = |text: &str| {
        let mut named = BTreeSet::new();
        for found in path.captures_iter(text) {
            let steps: Vec<_> = words(&found[1]).collect();
            let layer = steps.first().and_then(|step| LAYERS.iter().position(|it| it == step));
            let inner = &steps[usize::from(layer.is_some())..];
            let names = inner.first().map_or_else(|| words(&found[2]).collect(), |it| vec![*it]);
            for name in names {
                let is_it = |it: &&Module| it.1 == name && layer.is_none_or(|layer| layer == it.0);
                named.extend(code.keys().find(is_it).or(homes.get(name)).cloned());
            }
        }
        named
    };
    let others = |(module, text): (&Module, &String)| {
        let mut named = named_by(text);
        named.remove(module);
        (module.clone(), named)
    };
    code.iter().map(others).collect()
}

#[test]
fn no_module_imports_from_a_higher_layer() {
    let imports = imports();
    assert!(imports[&(1, "mail".into())].contains(&(1, "roster".into())), "imports are found");
    for (module, imported) in imports {
        let higher: Vec<_> = imported.iter().filter(|other| other.0 > module.0).collect();
        assert!(higher.is_empty(), "{module:?} imports {higher:?}");
    }
}

#[test]
fn no_module_is_in_an_import_circle() {
    let mut left = imports();
    while let Some(free) =
        left.iter().find(|(_, imported)| imported.iter().all(|it| !left.contains_key(it)))
    {
        left.remove(&free.0.clone());
    }
    assert!(left.is_empty(), "these are in a circle, or import one: {:?}", left.keys());
}
