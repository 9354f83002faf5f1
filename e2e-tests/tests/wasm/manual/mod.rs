//! The manual's links, settings and examples, as far as they need no cluster.

mod page;

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};
use e2e_tests::{
    engine::{EMBEDDED, Engine},
    files_in, is_on_path,
    kwctl::keep_offline,
    project_path,
    scenario::Scenario,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::page::Page;
use crate::{Suite, settings::SCHEMA};

const SECTIONS: [&str; 4] = ["configMaps", "objects", "labels", "prerequisites"];

pub fn register(suite: &mut Suite) -> Result<()> {
    let docs = files_in(&project_path("docs"))?.into_iter();
    let docs = docs.map(|path| format!("docs/{}", path.file_name().unwrap().display()));
    let readmes = ["README.md", "CHANGELOG.md", "examples/README.md", "e2e-tests/README.md"];
    let readmes = readmes.map(String::from);
    for name in docs.filter(|name| name.ends_with(".md")).chain(readmes) {
        let path = project_path(&name);
        let page = Page::read(&path)?;
        if page.blocks("yaml").next().is_some() && name != "e2e-tests/README.md" {
            let page = page.clone();
            suite.add(&format!("manual: the settings in {name} are valid"), None, move || {
                page.blocks("yaml").try_for_each(settings_are_valid)
            });
        }
        suite.add(&format!("manual: the links in {name} resolve"), None, move || {
            let broken = Vec::from_iter(page.links.iter().filter(|link| !resolves(&path, link)));
            ensure!(broken.is_empty(), "these lead nowhere: {broken:?}");
            Ok(())
        });
    }

    let missing = ["kwctl", "jq"].into_iter().find(|program| !is_on_path(program));
    let skipped = missing.map(|program| format!("{program} is not on PATH"));
    for name in ["README.md", "examples/README.md"] {
        let test = format!("manual: the kwctl commands in {name} print what it shows");
        suite.add(&test, skipped.as_deref(), move || {
            let page = Page::read(&project_path(name))?;
            ensure!(page.blocks("console").next().is_some(), "it has no console block");
            page.blocks("console").try_for_each(prints_what_is_shown)
        });
    }
    suite.add("manual: the README's examples are tested ones", None, readme_repeats_tested_text);
    suite.add("manual: the README lists every page", None, readme_lists_every_page);
    suite.add("manual: each kind of list merges as its example shows", None, lists_merge_as_shown);
    Ok(())
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').map_or((link, None), |(a, b)| (a, Some(b)));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let has = |anchor| Page::read(&target).is_ok_and(|it| it.anchors.iter().any(|a| a == anchor));
    link.starts_with("https://") || (target.exists() && anchor.is_none_or(has))
}

/// A block may also be the chart's values or another program's settings, so only the policy's own
/// sections are taken from it.
fn settings_are_valid(block: &str) -> Result<()> {
    for document in yaml_serde::Deserializer::from_str(block) {
        let document = Value::deserialize(document)?;
        let section = |name: &str| Some((name.to_owned(), document.get(name)?.clone()));
        let settings = Value::from(Map::from_iter(SECTIONS.into_iter().filter_map(section)));
        let named =
            document.get("guards").and_then(Value::as_object).into_iter().flat_map(Map::values);
        let named = named.filter(|guard| !guard.is_null()).map(|guard| match guard.get("kind") {
            Some(_) => json!({"objects": [guard]}),
            None => json!({"configMaps": [guard]}),
        });
        for settings in named.chain([settings]).filter(|it| *it != json!({})) {
            let error = EMBEDDED.settings_error(&settings)?;
            ensure!(error.is_none(), "{error:?} for\n{block}");
            ensure!(SCHEMA.is_valid(&settings), "the schema rejects\n{block}");
        }
    }
    Ok(())
}

/// The commands of a `console` block, and their output.
fn split_console(block: &str) -> (String, String) {
    let (mut commands, mut output) = (String::new(), String::new());
    for line in block.split_inclusive('\n') {
        match line.strip_prefix("$ ").or_else(|| line.strip_prefix("    ")) {
            Some(command) => commands.push_str(command),
            None => output.push_str(line),
        }
    }
    (commands, output)
}

fn prints_what_is_shown(block: &str) -> Result<()> {
    const WITH_OPTIONS: &str = r#"options=("$@"); kwctl() { command kwctl "$@" "${options[@]}"; }"#;
    let (commands, shown) = split_console(block);
    let folder = tempfile::tempdir()?;
    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", &format!("{WITH_OPTIONS}\n{commands}"), "bash"]);
    keep_offline(&mut bash, folder.path())?;
    let output = bash.current_dir(project_path("")).output()?;
    ensure!(output.status.success(), "{commands}{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(String::from_utf8(output.stdout)?, shown);
    Ok(())
}

/// The install needs a cluster and the example needs kwctl, but other tests run the same text.
fn readme_repeats_tested_text() -> Result<()> {
    let readme = Page::read(&project_path("README.md"))?;
    let install = Page::read(&project_path("docs/install.md"))?;
    let installs = |block: &&str| block.contains("helm install");
    assert_eq!(readme.blocks("sh").find(installs), install.blocks("sh").next());

    let (_, shown) = split_console(readme.blocks("console").next().unwrap_or_default());
    let expected = fs::read_to_string(project_path("examples/upgrade/expected.txt"))?;
    assert_eq!(format!("allowed with a patch\n{shown}"), expected);
    Ok(())
}

fn readme_lists_every_page() -> Result<()> {
    let readme = Page::read(&project_path("README.md"))?;
    for path in files_in(&project_path("docs"))? {
        let link = format!("docs/{}", path.file_name().unwrap().display());
        ensure!(readme.links.contains(&link), "it has no link to {link}");
    }
    Ok(())
}

fn lists_merge_as_shown() -> Result<()> {
    let mut played = Vec::new();
    for row in Page::read(&project_path("docs/lists.md"))?.rows {
        let Ok([kind, lists @ ..]) = <[String; 5]>::try_from(row) else { continue };
        let lists = lists.map(|list| yaml_serde::from_str::<Value>(&list).unwrap());
        let [shipped, edited, upgraded, _] = lists.clone().map(
            |list| json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"config": {"list": list}}}),
        );
        let scenario: Scenario = serde_json::from_value(json!({
            "name": kind,
            "settings": {"configMaps": [{"name": "demo"}]},
            "stored": shipped,
            "steps": [{"replace": edited}, {
                "story": kind,
                "by": "operator",
                "replace": upgraded,
                "expect": {"stored": {"/data/config/list": lists[3]}},
            }],
        }))?;
        scenario.play(&*EMBEDDED)?;
        played.push(kind);
    }
    assert_eq!(
        played,
        ["Key", "Likeness", "Addition", "Replacement", "Order", "Arguments", "Whole"]
    );
    Ok(())
}
