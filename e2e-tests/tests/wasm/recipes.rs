//! Plays the recipes of docs/recipes.md, with the settings that the page itself gives.

use std::{collections::BTreeMap, fs};

use anyhow::{Context, Result, ensure};
use e2e_tests::{engine::text, project_path, scenario};
use serde_json::Value;

use crate::{
    Suite,
    helm::{self, Release},
};

pub fn register(suite: &mut Suite) -> Result<()> {
    let recipes = settings_by_heading(&fs::read_to_string(project_path("docs/recipes.md"))?)?;
    let scenarios = scenario::load(&project_path("e2e-tests/recipes.yaml"))?;
    for (heading, settings) in recipes.clone() {
        let is_played = scenarios.iter().any(|scenario| scenario.settings == *heading);
        suite.add(&format!("recipes: {heading} has a scenario"), None, move || {
            ensure!(is_played, "add one to e2e-tests/recipes.yaml");
            Ok(())
        });
        suite.add(&format!("recipes: the chart takes {heading}"), helm::absence(), move || {
            let release = Release::of(&settings)?;
            if let Some(guards) = settings.get("configMaps") {
                let rendered = &release.spec("config-maps")["settings"]["configMaps"];
                ensure!(rendered == guards, "it renders {rendered}");
            }
            for guard in settings["objects"].as_array().into_iter().flatten() {
                let instance = format!("objects-{}s.apps", text(&guard["kind"]).to_lowercase());
                let rendered = &release.spec(&instance)["settings"]["objects"][0];
                ensure!(rendered == guard, "it renders {rendered}");
            }
            Ok(())
        });
    }
    for mut scenario in scenarios {
        let heading = text(&scenario.settings);
        let settings = recipes.get(heading).with_context(|| format!("no recipe {heading:?}"))?;
        scenario.settings = settings.clone();
        let name = format!("recipes: {}", scenario.name);
        suite.on_both_engines(&name, None, move |engine| scenario.play(engine).map(drop));
    }
    Ok(())
}

fn settings_by_heading(page: &str) -> Result<BTreeMap<String, Value>> {
    let recipe = |section: &str| {
        let (heading, body) = section.split_once('\n').context("a heading ends the page")?;
        let block = body.split("```").find_map(|part| part.strip_prefix("yaml\n"));
        let block = block.with_context(|| format!("{heading:?} has no settings"))?;
        Ok((heading.to_owned(), yaml_serde::from_str(block)?))
    };
    page.split("\n## ").skip(1).map(recipe).collect()
}
