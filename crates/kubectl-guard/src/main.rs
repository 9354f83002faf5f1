//! `kubectl guard`: `command line → cluster → the policy's own crates → tables and diffs`.

#![forbid(unsafe_code)]

mod bases;
mod cli;
mod cluster;
mod commanding;
mod commands;
mod completion;
mod files;
mod findings;
mod guards;
mod helm;
mod managers;
mod output;
mod session;
mod standings;
mod targets;
mod upgrade;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use self::{
    cli::{Cli, Command},
    output::Console,
    session::Session,
};

fn main() -> ExitCode {
    let console = Console::new();
    if completion::is_asked_by_kubectl() {
        completion::answer_kubectl(&console);
    } else if let Err(error) = run(Cli::parse(), &console) {
        console.error(&error);
    }
    console.exit_status()
}

fn run(mut cli: Cli, console: &Console) -> Result<()> {
    if cli.command.is_wide() {
        console.widen();
    }
    // Whoever is on call should not have to know the namespace.
    if matches!(cli.command, Command::Doctor(_)) && cli.global.namespace.is_none() {
        cli.global.all_namespaces = true;
    }
    let session = || Session::open(&cli.global, console);
    match &cli.command {
        Command::Status(options) => commands::status::run(&session()?, options),
        Command::Diff(options) => commands::diff::run(&session()?, options),
        Command::Scan(options) => commands::scan::run(&session()?, options),
        Command::Adopt(options) => commands::adopt::run(&session()?, options),
        Command::Preview(options) => commands::preview::run(&session()?, options),
        Command::Keep(options) => commands::keep::run(&session()?, options),
        Command::Release(options) => commands::release::run(&session()?, options),
        Command::Forget(options) => commands::forget::run(&session()?, options),
        Command::Render(options) => commands::render::run(&cli.global, console, options),
        Command::Doctor(options) => commands::doctor::run(&session()?, options),
        Command::Export(options) => commands::export::run(&session()?, options),
        Command::Import(options) => commands::import::run(&session()?, options),
        Command::Labels(options) => commands::labels::run(&session()?, options),
        Command::Completion { shell } => {
            console.print(&completion::script(*shell));
            Ok(())
        }
    }
}
