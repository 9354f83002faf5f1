//! The record, commands, freezes, writers and settings, in words.

use ::guard::{
    CommandFault, Ignored, KEEP, MAX_PATHS, MAX_REASON_BYTES, MAX_SEARCHING_PATHS, Notice, RECORD,
    RELEASE, Role, SavedFault, record, writers::EDIT_MANAGER,
};
use merge::{Edits, Notes, path::Path};

use super::audience::{Audience, Instance, describe, paths};
use crate::{
    report::{Report, Severity},
    wording::{self, item},
};

pub fn word(notice: &Notice, audience: Audience, report: &mut Report) {
    let is_mutating = audience.instance == Instance::Mutating;
    let sentence = match notice {
        Notice::Frozen { annotation, lifts, tried } => {
            Some(frozen(annotation.as_deref(), *lifts, tried, is_mutating, report))
        }
        Notice::IgnoredCommands(commands, why) => ignored(commands, *why, is_mutating),
        Notice::LabelsKept(keys) => Some(match (is_mutating, wording::list(keys)) {
            (true, keys) => (
                Severity::Done,
                format!("kept its label {keys}, which only an editor can change or remove."),
            ),
            (false, keys) => (
                Severity::Deny,
                format!(
                    "would lose its label {keys}, which only an editor can change or remove. Run the policy with mutate: true to keep it."
                ),
            ),
        }),
        // Without a patch, the record is no business of a write that cannot lose an edit.
        Notice::Unreadable
            if !is_mutating
                && (audience.role == Role::Editor
                    || (audience.role == Role::Operator && audience.is_create)) =>
        {
            None
        }
        _ => of_any_instance(notice)
            .or_else(|| is_mutating.then(|| of_mutating(notice, audience.role))?),
    };
    sentence.into_iter().for_each(|(severity, text)| report.add(severity, text));
}

fn of_any_instance(notice: &Notice) -> Option<(Severity, String)> {
    Some(match notice {
        Notice::Unreadable => (
            Severity::Warn,
            format!(
                "has a record in {RECORD} that is unreadable or of a newer version. It counts as frozen, and edits are not recorded. Upgrade the policy, or start afresh with {RELEASE}=*."
            ),
        ),
        Notice::PinsOnImmutable => (
            Severity::Warn,
            "is immutable, so its pins are not applied. Re-create it without immutable.".to_owned(),
        ),
        Notice::StarInPin(path) => (
            Severity::Remark,
            format!(
                "has the pin {}, in which * is no glob but part of a name. Pin each path by its full name, and write a star in a name as ~*.",
                item(&describe(path))
            ),
        ),
        _ => return None,
    })
}

fn of_mutating(notice: &Notice, role: Role) -> Option<(Severity, String)> {
    let text = match notice {
        Notice::Command(command, fault) => return Some(command_fault(command, fault)),
        Notice::NoRoom if role == Role::Editor => {
            return Some((
                Severity::Deny,
                format!(
                    "has no room left for {RECORD}, so its edits would be lost. Shorten its data or its other annotations."
                ),
            ));
        }
        Notice::NoRoom => format!(
            "has no room left for {RECORD}, so the operator's next write will undo its edits. Shorten its data or its other annotations, and make the edits again."
        ),
        Notice::Squeezed => {
            format!("has no room left for {RECORD} as it was. Shorten its other annotations.")
        }
        Notice::DroppedUnreadable => {
            "dropped its unreadable record, and follows the operator again.".to_owned()
        }
        Notice::Restored(restored) => format!(
            "restored its record, and keeps {}. Only the recorded paths are protected; to hold more, set {KEEP}.",
            paths(restored)
        ),
        Notice::NotRestored(fault) => format!(
            "was created without the saved edits under restore in the policy's settings: {}.",
            saved_fault(fault)
        ),
        Notice::Recreates(operator) => format!(
            "belongs to {operator}, which deletes it at an upgrade, and its edits with it. To keep them, run kubectl guard export, and give the result to the guard's restore."
        ),
        Notice::Advice { operator, text } => format!("is managed by {operator}. {text}"),
        Notice::Lifted => format!(
            "is no longer frozen: all that is not recorded follows the operator again. To hold earlier edits, set {KEEP} before the operator's next write."
        ),
        Notice::NothingKeptYet => format!(
            "keeps nothing yet, so an operator's write replaces what you have just created. To keep some of it, set {KEEP} to those paths, or to * for all."
        ),
        _ => return None,
    };
    Some((Severity::Done, text))
}

fn command_fault(command: &str, fault: &CommandFault) -> (Severity, String) {
    let invalid = |problem: &str| format!("has an invalid {command}: {problem}.");
    let text = match fault {
        CommandFault::NoPath => {
            invalid("it names no path; list paths separated by commas, or * for all")
        }
        CommandFault::TooManyPaths => {
            invalid(&format!("it has more than {MAX_PATHS} paths; name their parents, or use *"))
        }
        CommandFault::TooManySearches => invalid(&format!(
            "more than {MAX_SEARCHING_PATHS} of its paths have a step with several *; spell those out, or give them in separate writes"
        )),
        CommandFault::BadPath(typed, error) => invalid(&wording::bad_path(typed, *error)),
        CommandFault::NamesNothing { named, nearest } => {
            let cure = nearest.as_ref().map_or("Correct the path.".to_owned(), |nearest| {
                format!("Did you mean {}?", item(nearest))
            });
            format!("has nothing at {}, which {command} names. {cure}", item(&named.to_string()))
        }
        CommandFault::NamesPart { named, whole } => {
            let whole = if whole.depth() == 0 { "*".into() } else { item(&whole.pointer()) };
            format!(
                "keeps {whole} whole, so {command} cannot give back {} alone. Release {whole}.",
                item(&named.to_string())
            )
        }
        CommandFault::UnreadableRecord => {
            format!("takes no command but {RELEASE}=* while its record is unreadable.")
        }
        CommandFault::Saved(fault) => invalid(&saved_fault(fault)),
        CommandFault::ReasonLength(bytes) => {
            invalid(&format!("it has {bytes} bytes; give a reason of 1 to {MAX_REASON_BYTES}"))
        }
        CommandFault::NothingToExplain => {
            return (
                Severity::Remark,
                format!(
                    "has no use for {command}: this write makes and keeps no edit. To give an earlier edit a reason, set {KEEP} to its path in the same write."
                ),
            );
        }
        CommandFault::NothingToRelease(named) => {
            return (
                Severity::Remark,
                format!(
                    "keeps nothing at {}, so there is nothing to release.",
                    item(&named.to_string())
                ),
            );
        }
        CommandFault::NothingToKeep => {
            return (
                Severity::Remark,
                format!(
                    "has nothing new for {KEEP}: what it names is followed, a hotfix, pinned or already removed."
                ),
            );
        }
    };
    (Severity::Deny, text)
}

/// It quotes nothing but a kind, since saved edits hold values.
fn saved_fault(fault: &SavedFault) -> String {
    match fault {
        SavedFault::NoJson(error) => {
            format!("{}; copy all of the saved edits", wording::no_json(error))
        }
        SavedFault::TooLarge => {
            format!("it has more than {} KiB; save fewer edits at a time", record::MAX_BYTES / 1024)
        }
        SavedFault::Newer(version) => format!(
            "it is of version {version}, and this policy reads up to {}; upgrade the policy",
            record::VERSION
        ),
        SavedFault::OtherKind(kind) => {
            format!("it was saved from a {}; use edits of this kind", item(kind))
        }
        SavedFault::Unreadable => {
            format!("it is not in the form of {RECORD}; save the edits again")
        }
        SavedFault::ForSecret => {
            format!("a Secret's values are never saved; edit it, or set {KEEP}")
        }
        SavedFault::ForImmutable => {
            "an immutable object takes no edits; create it without immutable".to_owned()
        }
    }
}

fn ignored(commands: &[&str], why: Ignored, is_mutating: bool) -> Option<(Severity, String)> {
    let reason = match (why, is_mutating) {
        (Ignored::UnlessStored, false) => "commands need an instance with mutate: true".to_owned(),
        (Ignored::Operator, true) => format!(
            "only an editor can give commands, and this write is an operator's; add --field-manager={EDIT_MANAGER}"
        ),
        (Ignored::Immutable, true) => "it is immutable".to_owned(),
        _ => return None,
    };
    Some((Severity::Remark, format!("ignores {}: {reason}.", wording::list(commands))))
}

fn frozen(
    annotation: Option<&str>,
    lifts: bool,
    tried: &[Path],
    is_mutating: bool,
    report: &mut Report,
) -> (Severity, String) {
    let mut tried: Vec<String> = tried.iter().map(describe).collect();
    tried.splice(
        ..0,
        annotation.filter(|_| lifts).map(|annotation| format!("the annotation {annotation}")),
    );
    let tried = wording::list(tried);
    let cause = annotation
        .map_or("its unreadable record".to_owned(), |annotation| format!("{annotation}=\"false\""));
    let text = format!(
        "is frozen by {cause}, so the operator cannot change {tried}. An editor can lift the freeze."
    );
    report.audit_annotations.push(("frozen", tried));
    (if is_mutating { Severity::Done } else { Severity::Deny }, text)
}

/// What a stored object keeps, for an audit.
pub fn summary(edits: &Edits) -> Option<String> {
    type Filter = fn(&Notes) -> bool;
    let sentences: [(&str, Filter); 3] = [
        ("keeps", |_| true),
        (" These edits lie dormant:", |notes| notes.is_dormant),
        (" The operator's value has moved since the edit at", |notes| notes.has_moved),
    ];
    let sentence = |(opening, is_listed): (&str, Filter)| {
        let mut listed = edits
            .iter()
            .filter(|(_, edit)| is_listed(&edit.notes))
            .map(|(path, _)| path)
            .peekable();
        listed.peek().is_some().then(|| format!("{opening} {}.", paths(listed)))
    };
    (!edits.is_empty()).then(|| sentences.into_iter().filter_map(sentence).collect())
}
