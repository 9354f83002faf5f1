//! All that the plugin prints, and its exit status.

pub mod diff;
pub mod edits;
pub mod table;
pub mod text;
pub mod values;
pub mod yaml;

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    env,
    fmt::Display,
    io::{self, ErrorKind, Write},
    process::ExitCode,
    time::{Duration, Instant},
};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde::Serialize;

use self::table::Room;
use crate::cluster::Kind;

/// For what is wrong, or removed.
pub const RED: Style = AnsiColor::Red.on_default();
/// For what is in order, or added.
pub const GREEN: Style = AnsiColor::Green.on_default();
/// For what needs a look.
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

const PROGRESS_INTERVAL: Duration = Duration::from_secs(3);

/// Results go to standard output and all else to standard error, in colour only on a terminal.
pub struct Console {
    outcome: Cell<Outcome>,
    last_progress: Cell<Instant>,
    is_wide: Cell<bool>,
    /// A missing right fails alike for every object, and is told once.
    complaints: RefCell<HashSet<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Success = 0,
    Finding = 1,
    Error = 2,
}

impl Console {
    /// The exit status starts at 0.
    pub fn new() -> Self {
        Self {
            outcome: Outcome::Success.into(),
            last_progress: Instant::now().into(),
            is_wide: false.into(),
            complaints: RefCell::default(),
        }
    }

    /// From now on, no table is cut.
    pub fn widen(&self) {
        self.is_wide.set(true);
    }

    fn room(&self) -> Room {
        if self.is_wide.get() {
            return Room::Unlimited;
        }
        let asked = env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let measured = || Some(terminal_size::terminal_size_of(io::stdout())?.0.0.into());
        asked.or_else(measured).filter(|&width| width > 0).map_or(Room::Pipe, Room::Terminal)
    }

    /// For text whose control characters are the plugin's own.
    pub fn print(&self, text: &str) {
        self.write(anstream::stdout().lock(), text);
    }

    /// For other people's files, from which not even what looks like a colour may be taken.
    pub fn print_verbatim(&self, text: &str) {
        self.write(io::stdout().lock(), text);
    }

    fn write(&self, mut output: impl Write, text: &str) {
        match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
            // The reader has seen enough. The work goes on, so that the exit status still holds.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                self.error(&anyhow::Error::new(error).context("cannot write to standard output"));
            }
            _ => {}
        }
    }

    /// One line of a result, which may hold other people's text.
    pub fn line(&self, line: &str) {
        self.print(&(text::escaped(line) + "\n"));
    }

    /// A result for a program.
    pub fn json(&self, value: &impl Serialize) -> Result<()> {
        self.print(&(text::escaped_json(&serde_json::to_string_pretty(value)?) + "\n"));
        Ok(())
    }

    /// A remark that changes no exit status.
    pub fn note(&self, message: &str) {
        remark(Style::new(), "", message);
    }

    /// The same as a warning, which is given only once.
    pub fn warn(&self, message: &str) {
        self.complain(YELLOW, "Warning: ", message);
    }

    /// A warning from the API server. The policy's advice names annotations, which have commands here.
    pub fn relay(&self, warning: &str) {
        let mut warning = warning.to_owned();
        for command in ["keep", "release", "forget"] {
            let set = format!("set {}{command}", guard::PREFIX);
            let run = format!("run `kubectl guard {command}`");
            warning = warning.replace(&format!("{set} to "), &format!("{run} on "));
            warning = warning.replace(&set, &run).replace(
                &format!("{}{command}", guard::PREFIX),
                &format!("`kubectl guard {command}`"),
            );
        }
        self.warn(&warning);
    }

    /// Makes the exit status 2.
    pub fn error(&self, error: &anyhow::Error) {
        self.reach(Outcome::Error);
        self.complain(RED, "error: ", &format!("{error:#}"));
    }

    fn complain(&self, style: Style, prefix: &str, message: &str) {
        if self.complaints.borrow_mut().insert(message.to_owned()) {
            remark(style, prefix, message);
        }
    }

    /// An error after which the command goes on.
    pub fn leave_out(&self, what: &dyn Display, error: anyhow::Error) {
        self.error(&error.context(format!("left out {what}")));
    }

    /// The value, or else [`Self::leave_out`].
    pub fn or_leave_out<T>(&self, what: &dyn Display, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.leave_out(what, error)).ok()
    }

    /// Says every few seconds that the work goes on.
    pub fn progress(&self, kind: &Kind) {
        if self.last_progress.get().elapsed() >= PROGRESS_INTERVAL {
            self.last_progress.set(Instant::now());
            self.note(&format!("Still reading, now {}.", kind.plural()));
        }
    }

    /// Notes a finding that `--fail-on` names.
    pub fn fail(&self) {
        self.reach(Outcome::Finding);
    }

    /// Says that there is nothing to show, unless something was left out.
    pub fn found_nothing(&self, message: &str) {
        if self.outcome.get() != Outcome::Error {
            self.note(message);
        }
    }

    /// That of the worst outcome so far.
    pub fn exit_status(&self) -> ExitCode {
        ExitCode::from(self.outcome.get() as u8)
    }

    fn reach(&self, outcome: Outcome) {
        self.outcome.set(self.outcome.get().max(outcome));
    }
}

fn remark(style: Style, prefix: &str, message: &str) {
    let line_break = if prefix.is_empty() { "\n" } else { "\n  " };
    let message = Vec::from_iter(message.lines().map(text::escaped)).join(line_break);
    // If this fails, there is nowhere left to say so.
    _ = writeln!(anstream::stderr(), "{style}{prefix}{style:#}{message}");
}
