//! What [`crate::decide`] returns. The caller puts it into words.

use json::Json;
use merge::{
    Edits, Obstacle,
    formats::Fault,
    path::{Path, PathError, Pattern},
};

/// What to do about one write.
#[derive(Default)]
pub struct Decision {
    /// The object to store, unless that is the one that was sent.
    pub object: Option<Json>,
    /// The edits that stand afterwards.
    pub edits: Edits,
    /// Whether the writer tried to change anything that is guarded.
    pub is_change: bool,
    /// What has happened at each path.
    pub events: Vec<(Path, Event)>,
    /// What concerns the whole object.
    pub notices: Vec<Notice>,
}

/// What has happened at one path.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// An editor's change is kept.
    Recorded(Kept),
    /// A change that the policy never saw is kept from now on.
    Adopted,
    /// The same for a text, of which the operator's earlier version is unknown.
    AdoptedWhole,
    /// An editor's change is not recorded, because the operator of this name would fight it.
    Fought(&'static str),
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
    /// The edit is kept no more.
    Ended(End),
    /// An editor has seen what the edit was flagged for.
    Reviewed,
    /// The guard's `restore` has brought the edit to a new object.
    Restored,
    /// A saved edit is left out.
    NotImported(Omission),
    /// An editor's change is not in the guard's `restore`.
    Unsaved,
    /// The operator's write lacked the edit, which is applied to it.
    Applied,
    /// The operator's own value has changed under the edit.
    Moved,
    /// The stored part stays whole, because the operator's version has no place for an edit in it.
    CarriedOver,
    /// The edit has no place.
    Dormant,
    /// Both changed these lines, and the editor's stay.
    LineConflict(Vec<usize>),
    /// It is not certain which of the operator's items or flags an edit belongs to.
    ItemConflict,
    /// A conflict stands at the edit.
    Conflict,
    /// The operator has taken back the change that the edit was in conflict with.
    ConflictEnded,
    /// The stored text stays, because the operator's could not be merged into it.
    Unmerged(Obstacle),
    /// The merged object was mended.
    Repaired(Repair),
    /// The edits would have pushed the object past a limit.
    TooLarge,
    /// The record has no room for the paths below this one.
    Collapsed,
    /// The document does not show the edit, though it has a place for it.
    Bypassed,
    /// A pin did not hold.
    Pin(PinState),
}

/// What an edit holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Kept {
    /// A value.
    Value,
    /// The absence of a value, or of some items.
    Removal,
    /// A part of a rollback, until the operator's pod template changes.
    Rollback,
    /// A value, until the operator's changes.
    Hotfix,
    /// These lines of a text.
    Lines(Vec<usize>),
    /// A list whose items cannot be told apart.
    WholeList,
    /// A text that has no format to be merged by.
    WholeText,
    /// A text that is merged once the operator's own is known.
    WholeForNow,
    /// A document that is too large or too deep for its format.
    WholePastLimits,
}

/// Why an edit ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    /// An editor has given it the operator's value.
    ChangedBack,
    /// Released, and the operator's value is back.
    PutBack,
    /// Released, and the value stays until the operator writes another.
    Released,
    /// Released under a freeze that goes on.
    ReleasedUnderFreeze,
    /// Released, and the API server lets the value never go back.
    Irreversible,
    /// Forgotten, and the value stays.
    Forgotten,
    /// `follow` has come to cover it.
    Followed,
    /// `fields` has come to leave it out.
    OutsideFields,
    /// It was a hotfix, and the operator's value has changed.
    Upgraded,
    /// It was a part of a rollback, and the operator's pod template has changed.
    RolledForward,
    /// An installer has come to ship the editor's value.
    Shipped,
    /// It was of an annotation, which a controller has removed or written.
    Answered,
    /// It was of a certificate or of its key, and the operator has changed the other.
    KeyPair,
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
    /// The object has no place for it.
    NoPlace,
}

/// Why none of some saved edits are imported.
#[derive(Debug)]
pub enum SavedFault {
    /// They are no JSON.
    NoJson(json::Error),
    /// They are larger than any record.
    TooLarge,
    /// They are of this newer version.
    Newer(u64),
    /// They were saved from an object of this kind.
    OtherKind(String),
    /// It is JSON, and not in the record's form.
    Unreadable,
    /// A Secret takes none.
    ForSecret,
    /// An immutable object takes none.
    ForImmutable,
}

/// How a pin did not hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PinState {
    /// The document differed, and now has the pinned value.
    Set,
    /// A key or an item on its way is missing.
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
    /// A mount's volume is gone.
    NoVolume,
    /// An edit gives way.
    Clash,
    /// A stored field that nothing keeps gives way.
    Leftover,
}

/// What concerns the whole object.
#[derive(Debug)]
pub enum Notice {
    /// An editor has created the object, and no edit with it.
    NothingKeptYet,
    /// The write has brought a record with these edits.
    Restored(Vec<Path>),
    /// The guard's `restore` could not be imported.
    NotRestored(SavedFault),
    /// The operator of this name deletes its objects at an upgrade.
    Recreates(&'static str),
    /// The table of operators has something to tell an editor.
    Advice {
        /// The operator's name.
        operator: &'static str,
        /// Whole sentences.
        text: &'static str,
    },
    /// An operator's write lacked or changed these labels of the policy's own.
    LabelsKept(Vec<String>),
    /// The record cannot be read.
    Unreadable,
    /// An editor has dropped such a record.
    DroppedUnreadable,
    /// Not even the shortest record fits.
    NoRoom,
    /// An unreadable record had to give way.
    Squeezed,
    /// This command is not carried out as it was given.
    Command(&'static str, CommandFault),
    /// These commands have no effect.
    IgnoredCommands(Vec<&'static str>, Ignored),
    /// A freeze has held an operator's write back.
    Frozen {
        /// The annotation that freezes. Without one, the cause is an unreadable record.
        annotation: Option<String>,
        /// Whether the write tried to lift the freeze.
        lifts: bool,
        /// The paths that it tried to change.
        tried: Vec<Path>,
    },
    /// An editor has lifted the freeze.
    Lifted,
    /// The object is immutable, and does not have its pins.
    PinsOnImmutable,
    /// This pin has a `*`, which is no glob there.
    StarInPin(Path),
}

/// What is wrong with a command.
#[derive(Debug)]
pub enum CommandFault {
    /// It names no path.
    NoPath,
    /// It names more than [`crate::MAX_PATHS`].
    TooManyPaths,
    /// More than [`crate::MAX_SEARCHING_PATHS`] have a step with several stars.
    TooManySearches,
    /// This text is no path.
    BadPath(String, PathError),
    /// The object has nothing at a path.
    NamesNothing {
        /// The path.
        named: Pattern,
        /// The one that was probably meant.
        nearest: Option<String>,
    },
    /// A path lies inside one edit.
    NamesPart {
        /// The path.
        named: Pattern,
        /// That of the edit.
        whole: Path,
    },
    /// There is a value at this path, and no edit.
    NothingToRelease(Pattern),
    /// All that it names is followed, pinned, a hotfix or removed.
    NothingToKeep,
    /// The record cannot be read.
    UnreadableRecord,
    /// The saved edits cannot be imported.
    Saved(SavedFault),
    /// A reason is empty, or has this many bytes.
    ReasonLength(usize),
    /// The write has a reason, and no edit for it.
    NothingToExplain,
}

/// Why commands have no effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ignored {
    /// Only by a caller that does not store the decision's object.
    UnlessStored,
    /// The writer is an operator.
    Operator,
    /// The object is immutable.
    Immutable,
}

impl Decision {
    pub(crate) fn tell(&mut self, paths: impl IntoIterator<Item = Path>, event: Event) {
        self.events.extend(paths.into_iter().map(|path| (path, event.clone())));
    }

    pub(crate) fn tell_ended(&mut self, ended: &Edits, end: End) {
        let kept = ended.iter().filter(|(_, edit)| !edit.notes.is_released);
        self.tell(kept.map(|(path, _)| path.clone()), Event::Ended(end));
    }

    pub(crate) fn tell_pins(&mut self, states: impl IntoIterator<Item = (Path, PinState)>) {
        self.events.extend(states.into_iter().map(|(path, state)| (path, Event::Pin(state))));
    }

    pub(crate) fn ignore_commands(&mut self, commands: Vec<&'static str>, why: Ignored) {
        if !commands.is_empty() {
            self.notices.push(Notice::IgnoredCommands(commands, why));
        }
    }
}
