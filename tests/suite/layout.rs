//! Imports point one way: a module uses only the layers above it, and files form no circles.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// From the top down. The modules of one layer do not import each other.
const LAYERS: &[&[&str]] = &[
    &["error"],
    &["names"],
    &["number"],
    &["geometry"],
    &["platform"],
    &["limits"],
    &["cells"],
    &["rule"],
    &["store"],
    &["kernel"],
    &["tree"],
    &["engine", "format", "render", "board"],
    &["analysis"],
    &["search"],
    &["api"],
];

/// A module's path from the root of its crate.
type Module = Vec<String>;
type Imports = BTreeMap<Module, BTreeSet<Module>>;

fn is_punct(token: Option<&TokenTree>, symbol: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == symbol)
}

fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

/// Every path with a `::` in these tokens, the braces of `use` multiplied out. Tests are left out.
fn collect_paths(tokens: TokenStream, prefix: &[String], paths: &mut Vec<Module>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut path = prefix.to_vec();
    for (at, token) in tokens.iter().enumerate() {
        let before = |distance: usize| tokens.get(at.wrapping_sub(distance));
        let continues = is_punct(before(1), ':') && is_punct(before(2), ':');
        match token {
            TokenTree::Ident(name) => {
                path.truncate(if continues { path.len() } else { prefix.len() });
                path.push(name.to_string());
                if path.len() > 1 && !is_punct(tokens.get(at + 1), ':') {
                    paths.push(path.clone());
                }
            }
            TokenTree::Group(_) if is_word(before(1), "tests") && is_word(before(2), "mod") => {}
            // `pub(in path)` names who may see an item, and imports nothing.
            TokenTree::Group(_) if is_word(before(1), "pub") => {}
            TokenTree::Group(group) if continues && group.delimiter() == Delimiter::Brace => {
                collect_paths(group.stream(), &path, paths);
            }
            TokenTree::Group(group) => collect_paths(group.stream(), &[], paths),
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
    }
}

/// The modules that each one's source names.
fn imports(sources: &BTreeMap<Module, String>) -> Imports {
    let mut imports = Imports::new();
    for (module, source) in sources {
        let mut paths = Vec::new();
        collect_paths(source.parse().unwrap(), &[], &mut paths);
        let targets = imports.entry(module.clone()).or_default();
        for path in paths {
            let mut target = module.clone();
            for name in path {
                match name.as_str() {
                    "crate" => target.clear(),
                    "super" => drop(target.pop()),
                    "self" => {}
                    _ => target.push(name),
                }
            }
            while !sources.contains_key(&target) {
                target.pop();
            }
            if target != *module {
                targets.insert(target);
            }
        }
    }
    imports
}

fn upward_imports(imports: &Imports) -> Vec<String> {
    let layer = |module: &Module| {
        let Some(top) = module.first() else { return LAYERS.len() };
        LAYERS.iter().position(|layer| layer.contains(&top.as_str())).unwrap_or_else(|| panic!("{top} has no layer"))
    };
    let mut faults = Vec::new();
    for (module, targets) in imports {
        for target in targets.iter().filter(|target| target.first() != module.first() && layer(target) >= layer(module))
        {
            faults.push(format!("{} imports {}", module.join("::"), target.join("::")));
        }
    }
    faults
}

/// The modules from which imports lead back to themselves.
fn circles(imports: &Imports) -> Vec<String> {
    let leads_back = |start: &&Module| {
        let mut reached = BTreeSet::new();
        let mut pending: Vec<_> = imports[*start].iter().collect();
        while let Some(module) = pending.pop() {
            if reached.insert(module) {
                pending.extend(&imports[module]);
            }
        }
        reached.contains(start)
    };
    imports.keys().filter(leads_back).map(|module| module.join("::")).collect()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn sources(root: &str) -> BTreeMap<Module, String> {
    let mut sources = BTreeMap::new();
    for file in files(Path::new(root)) {
        let relative = file.strip_prefix(root).unwrap().with_extension("");
        let mut module: Module = relative.iter().map(|name| name.to_str().unwrap().to_owned()).collect();
        module.retain(|name| !["mod", "lib", "main"].contains(&name.as_str()));
        if !module.iter().any(|name| name == "bin" || name == "tests") {
            sources.insert(module, std::fs::read_to_string(file).unwrap());
        }
    }
    sources
}

#[test]
fn the_library_imports_one_way() {
    let imports = imports(&sources("src"));
    assert!(imports[&vec!["engine".to_owned()]].contains(&vec!["store".to_owned()]));
    assert_eq!(upward_imports(&imports), [""; 0]);
    assert_eq!(circles(&imports), [""; 0]);
}

#[test]
fn the_command_has_no_circles() {
    assert_eq!(circles(&imports(&sources("src/bin/macrolife"))), [""; 0]);
}

#[test]
fn the_bindings_have_no_circles() {
    for bindings in ["python/src", "web/bindings/src"] {
        let imports = imports(&sources(bindings));
        assert!(imports.values().any(|targets| !targets.is_empty()));
        assert_eq!(circles(&imports), [""; 0], "{bindings}");
    }
}

#[test]
fn the_folders_of_analysis_and_format_import_one_way() {
    let imports = imports(&sources("src"));
    for (top, order) in [
        ("analysis", &["objects", "period", "fate", "census", "editing", "events"][..]),
        ("format", &["container", "read", "write"]),
    ] {
        let rank =
            |module: &Module| order.iter().position(|folder| module.starts_with(&[top.into(), (*folder).into()]));
        for (module, targets) in imports.iter().filter(|(module, _)| rank(module).is_some()) {
            assert!(targets.iter().all(|target| rank(target) <= rank(module)), "{module:?}");
        }
    }
}

#[test]
fn only_the_platform_reads_the_clock() {
    for (module, source) in sources("src") {
        let source: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let reads_clock = source.contains("Instant::now") || source.contains(".elapsed()");
        assert_eq!(reads_clock, module == ["platform", "clock"], "{module:?}");
    }
}

#[test]
fn an_upward_import_and_a_circle_are_found() {
    let sources = [
        ("", ""),
        ("engine", "use field::Field;"),
        ("engine field", "fn f() { println!(\"{}\", super::LIMIT); }"),
        ("render", "use crate::{engine::{self, Engine}, store::Id};"),
        ("store", "fn f(_: crate::Options) {} mod tests { use crate::engine::Engine; }"),
    ];
    let imports =
        imports(&sources.map(|(path, text)| (path.split_whitespace().map(String::from).collect(), text.into())).into());
    assert_eq!(upward_imports(&imports), ["render imports engine", "store imports "]);
    assert_eq!(circles(&imports), ["engine", "engine::field"]);
}
