//! The commands: annotations that one write consumes. `keep` adopts present values as edits or marks
//! flagged ones as seen, `release` and `forget` end edits, `import` brings saved ones, and `reason`
//! says why.

mod keep;
mod paths;
mod release;

use json::{Cursor, Substr};
use merge::{Rules, path::Pattern};

use self::paths::Target;
pub use self::paths::{MAX_PATHS, MAX_SEARCHING_PATHS, nearest};
use crate::{
    context::{Context, Draft},
    decision::{CommandFault, Notice},
    saved::SavedEdits,
    write::{FORGET, IMPORT, KEEP, REASON, RELEASE, annotation},
};

/// Finding the nearest path is slow, and a message has room for few.
const MAX_SUGGESTIONS: usize = 3;

/// No reason is longer.
pub const MAX_REASON_BYTES: usize = 256;

pub struct Commands {
    keep: Vec<Pattern>,
    release: Vec<Pattern>,
    forget: Vec<Pattern>,
    pub import: Option<SavedEdits>,
    pub reason: Option<Substr>,
}

impl Commands {
    /// A command that cannot be read gets a notice, which denies the write.
    pub fn read(context: &Context, draft: &Draft, notices: &mut Vec<Notice>) -> Self {
        let text = |command| annotation(&context.write.sent, command).and_then(Cursor::as_str);
        let [keep, release, forget] = [KEEP, RELEASE, FORGET].map(|command| {
            let patterns = text(command).map(|text| paths::parse(&context.rules, draft, &text));
            or_refuse(command, patterns, notices).unwrap_or_default()
        });
        let import =
            text(IMPORT).map(|text| SavedEdits::read(context, &text).map_err(CommandFault::Saved));
        let reason = text(REASON).map(|text| match text.trim() {
            reason if (1..=MAX_REASON_BYTES).contains(&reason.len()) => Ok(reason.into()),
            reason => Err(CommandFault::ReasonLength(reason.len())),
        });
        let import = or_refuse(IMPORT, import, notices);
        Self { keep, release, forget, import, reason: or_refuse(REASON, reason, notices) }
    }

    pub fn is_empty(&self) -> bool {
        self.keep.is_empty()
            && self.release.is_empty()
            && self.forget.is_empty()
            && self.import.is_none()
    }

    pub fn ends_everything(&self) -> bool {
        self.release.iter().chain(&self.forget).any(Pattern::is_everything)
    }

    /// Tells of each path that names nothing that its command could act on.
    pub fn check_paths(&self, rules: &Rules, draft: &Draft, notices: &mut Vec<Notice>) {
        let mut suggestions = 0..MAX_SUGGESTIONS;
        for (command, patterns) in
            [(KEEP, &self.keep), (RELEASE, &self.release), (FORGET, &self.forget)]
        {
            for pattern in patterns {
                let (named, ends_edits) = (pattern.clone(), command != KEEP);
                let fault = match paths::target_of(rules, draft, pattern) {
                    Target::Nothing => {
                        let recorded = draft.edits.paths().filter(|_| ends_edits);
                        let nearest = suggestions
                            .next()
                            .and_then(|_| paths::nearest_path(rules, draft, pattern, recorded));
                        CommandFault::NamesNothing { named, nearest }
                    }
                    Target::PartOf(whole) if ends_edits => CommandFault::NamesPart { named, whole },
                    Target::Value if ends_edits => CommandFault::NothingToRelease(named),
                    _ => continue,
                };
                notices.push(Notice::Command(command, fault));
            }
        }
    }
}

fn or_refuse<T>(
    command: &'static str,
    read: Option<Result<T, CommandFault>>,
    notices: &mut Vec<Notice>,
) -> Option<T> {
    read?.map_err(|fault| notices.push(Notice::Command(command, fault))).ok()
}
