//! What [`crate::decide`] returns. The caller puts it into words.

use json::Json;
use merge::{
    Edits, Obstacle,
    formats::Fault,
    path::{Path, PathError, Pattern},
};

#[derive(Default)]
pub struct Decision {
    /// The object to store, unless that is the one that was sent.
    pub object: Option<Json>,
    /// The edits that stand afterwards.
    pub edits: Edits,
    /// Whether the writer tried to change anything that is guarded.
    pub is_change: bool,
    pub events: Vec<(Path, Event)>,
    pub notices: Vec<Notice>,
}

/// What has happened at one path.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Recorded(Kept),
    /// An editor's change is not recorded, because the path follows the operator.
    Followed,
    /// An editor's change is not recorded, because `fields` leaves the path out.
    OutsideFields,
    /// An editor's change makes a document unreadable.
    Broken(Fault),
    /// An editor gave a field twice.
    Duplicate,
    /// An editor's manifest no longer has her addition, which stays.
    NoLongerApplied,
    Ended(End),
    /// An editor has seen what the edit was flagged for.
    Reviewed,
    /// The guard's `restore` has brought the edit to a new object.
    Restored,
    NotImported(Omission),
    /// An editor's change is not in the guard's `restore`.
    Unsaved,
    /// The operator's write lacked the edit, which is applied to it.
    Applied,
    /// The operator's own value has changed under the edit.
    Moved,
    /// The stored part stays whole, because the operator's version has no place for an edit in it.
    CarriedOver,
    Dormant,
    /// Both changed these lines, and the editor's stay.
    LineConflict(Vec<usize>),
    /// It is not certain which of the operator's items or flags an edit belongs to.
    ItemConflict,
    /// A conflict stands at the edit.
    Conflict,
    ConflictEnded,
    /// The stored text stays, because the operator's could not be merged into it.
    Unmerged(Obstacle),
    Repaired(Repair),
    /// The edits would have pushed the object past a limit.
    TooLarge,
    /// The record has no room for the paths below this one.
    Collapsed,
    /// The document does not show the edit, though it has a place for it.
    Bypassed,
    Pin(PinState),
}

/// What an edit holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Kept {
    Value,
    Removal,
    /// A value, until the operator's changes.
    Hotfix,
    /// These lines of a text.
    Lines(Vec<usize>),
    WholeList,
    /// A text that has no format to be merged by.
    WholeText,
    /// A text that is merged once the operator's own is known.
    WholeForNow,
    /// A document that is too large or too deep for its format.
    WholePastLimits,
    /// A text that the write could not afford to open.
    Unopened,
}

/// Why an edit ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    ChangedBack,
    /// Released, and the operator's value is back.
    PutBack,
    /// Released, and the value stays until the operator writes another.
    Released,
    /// Released under a freeze that goes on.
    ReleasedUnderFreeze,
    /// Released, and the API server lets the value never go back.
    Irreversible,
    Followed,
    OutsideFields,
    Upgraded,
    /// It may have been an upgrade by the installer that has now changed it.
    Yielded,
    /// It lay dormant, and an editor has brought its place back without it.
    Superseded,
    /// An imported edit above or below it has taken its place.
    Replaced,
    /// It was recorded by path alone, and the document no longer has the value.
    Lost,
}

/// Why a saved edit is not imported.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Omission {
    /// It lacks its value, or the order of its list.
    Incomplete,
    /// No editor could have it kept by hand.
    NotEditable,
    NoPlace,
}

/// Why none of some saved edits are imported.
#[derive(Debug)]
pub enum SavedFault {
    NoJson(json::Error),
    TooLarge,
    Newer(u64),
    OtherKind(String),
    /// It is JSON, and not in the record's form.
    Unreadable,
    ForSecret,
    ForImmutable,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PinState {
    /// The document differed, and now has the pinned value.
    Set,
    NoPlace,
    /// The pin puts a value of another type in place of the operator's.
    Retyped,
    /// An editor changed the pinned value.
    Changed,
}

/// What was done so that the API server accepts a merged object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repair {
    /// An `env` entry or a volume takes nothing from the operator's new one.
    Whole,
    /// Fields that exclude each other stay as they are stored.
    Tied,
    /// A request and its limit stay as they are stored.
    Limit,
    NoVolume,
    /// An edit gives way.
    Clash,
    /// A stored field that nothing keeps gives way.
    Leftover,
}

/// What concerns the whole object.
pub enum Notice {
    /// An editor has created the object, and no edit with it.
    NothingKeptYet,
    Restored(Vec<Path>),
    NotRestored(SavedFault),
    /// An operator's write lacked these labels of the policy's own.
    LabelsKept(Vec<String>),
    Unreadable,
    DroppedUnreadable,
    NoRoom,
    /// An unreadable record had to give way.
    Squeezed,
    Command(&'static str, CommandFault),
    IgnoredCommands(Vec<&'static str>, Ignored),
    /// Without `annotation`, the cause is an unreadable record.
    Frozen {
        annotation: Option<String>,
        lifts: bool,
        tried: Vec<Path>,
    },
    Lifted,
    PinsOnImmutable,
    StarInPin(Path),
}

pub enum CommandFault {
    NoPath,
    TooManyPaths,
    BadPath(String, PathError),
    NamesNothing {
        named: Pattern,
        nearest: Option<String>,
    },
    NamesPart {
        named: Pattern,
        whole: Path,
    },
    NothingToRelease(Pattern),
    NothingToKeep,
    UnreadableRecord,
    Saved(SavedFault),
    /// A reason is empty, or has this many bytes.
    ReasonLength(usize),
    /// The write has a reason, and no edit for it.
    NothingToExplain,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ignored {
    /// Only by a caller that does not store the decision's object.
    UnlessStored,
    Operator,
    Immutable,
}

impl Decision {
    pub(crate) fn tell(&mut self, paths: impl IntoIterator<Item = Path>, event: Event) {
        self.events.extend(paths.into_iter().map(|path| (path, event.clone())));
    }

    pub(crate) fn tell_ended(&mut self, ended: &Edits, end: End) {
        self.tell(ended.paths().cloned(), Event::Ended(end));
    }

    pub(crate) fn tell_pins(&mut self, states: impl IntoIterator<Item = (Path, PinState)>) {
        self.events.extend(states.into_iter().map(|(path, state)| (path, Event::Pin(state))));
    }

    pub(crate) fn ignore_commands(&mut self, commands: Vec<&'static str>, why: Ignored) {
        self.notices
            .extend((!commands.is_empty()).then_some(Notice::IgnoredCommands(commands, why)));
    }
}
