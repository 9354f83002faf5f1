//! Shell completion. kubectl completes `kubectl guard …` by running `kubectl_complete-guard …`.

use std::{env, path::PathBuf};

use clap::{Arg, CommandFactory};
use clap_complete::Shell;

use crate::{cli::Cli, output::Console};

/// The last line of an answer tells kubectl whether the shell may offer files too.
const WITH_FILES: &str = ":0";
const WITHOUT_FILES: &str = ":4";

/// The completion of `kubectl-guard` for that shell.
pub fn script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "kubectl-guard", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// Whether the program was started under the name that kubectl completes with.
pub fn is_asked_by_kubectl() -> bool {
    let program = env::args_os().next().map(PathBuf::from).unwrap_or_default();
    program.file_stem().is_some_and(|name| name == "kubectl_complete-guard")
}

/// Prints the candidates for the words on the command line.
pub fn answer_kubectl(console: &Console) {
    let words =
        Vec::from_iter(env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()));
    for line in answer(&words) {
        console.line(&line);
    }
}

/// The last word is the one that is being typed.
fn answer(words: &[String]) -> Vec<String> {
    let (typed, before) = words.split_last().map_or(("", words), |(last, rest)| (last, rest));
    let mut root = Cli::command();
    root.build();
    let command = before.iter().find_map(|word| root.find_subcommand(word)).unwrap_or(&root);
    let awaits_value = |option: &&Arg| {
        option.get_action().takes_values()
            && before.last().is_some_and(|word| spellings(option).any(|spelling| spelling == *word))
    };
    let mut candidates: Vec<String> = match command.get_arguments().find(awaits_value) {
        Some(option) if option.get_value_names().is_some_and(|names| names == ["FILE"]) => {
            return vec![WITH_FILES.to_owned()];
        }
        Some(option) => {
            option.get_possible_values().iter().map(|value| value.get_name().into()).collect()
        }
        None if typed.starts_with('-') => command.get_arguments().flat_map(spellings).collect(),
        None => command.get_subcommands().map(|command| command.get_name().into()).collect(),
    };
    candidates.retain(|candidate| candidate.starts_with(typed));
    candidates.push(WITHOUT_FILES.to_owned());
    candidates
}

fn spellings(option: &Arg) -> impl Iterator<Item = String> {
    let long = option.get_long().map(|name| format!("--{name}"));
    long.into_iter().chain(option.get_short().map(|letter| format!("-{letter}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn completes_commands_options_and_their_values() {
        for (line, expected) in [
            ("s", "status scan :4"),
            ("-n shop keep --rea", "--reason :4"),
            ("status --fail-on un", "unknown unguarded :4"),
            ("export -o ", "yaml json values kustomize :4"),
            ("import -f ", ":0"),
        ] {
            let words = Vec::from_iter(line.split(' ').map(String::from));
            assert_eq!(answer(&words).join(" "), expected, "{line}");
        }
    }
}
