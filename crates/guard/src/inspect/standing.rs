//! How each edit stands: what the record says of it, checked against what the object shows.

use json::Json;
use merge::{Author, Base, Edit, Mine, Walker, marks, path::Path};

use super::{Result, edits_of};
use crate::{context::Context, decision::Decision, pins, record::Source};

/// How an edit stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// The operator's value has not changed under it.
    Steady,
    /// What is shipped has come to have the editor's value. No record can tell that.
    Shipped,
    /// The operator has changed its value since.
    Moved,
    /// It holds at the cost of another change of the operator's.
    Conflict,
    /// The object has no place for it.
    Dormant,
    /// The operator's value is unknown, or in doubt.
    Unknown,
    /// The object does not show the edit.
    Lost,
    /// No guard covers its path.
    Unguarded,
    /// It is a pin that no write has applied.
    Pending,
}

/// What the editor or the operator wants at a path.
#[derive(Clone, Debug, PartialEq)]
pub enum Side {
    /// This value.
    Value(Json),
    /// No value.
    Nothing,
    /// Nobody can tell.
    Unknown,
    /// A value that is a secret.
    Hidden,
}

/// One edit, as a person sees it.
#[derive(Clone, Debug)]
pub struct Standing {
    /// Where it is.
    pub path: Path,
    /// How it stands.
    pub state: State,
    /// What the editor wants.
    pub editors: Side,
    /// What the operator wants.
    pub operators: Side,
    /// Who made it, when and why.
    pub author: Author,
}

impl State {
    /// Every state.
    pub const ALL: [Self; 9] = [
        Self::Steady,
        Self::Shipped,
        Self::Moved,
        Self::Conflict,
        Self::Dormant,
        Self::Unknown,
        Self::Lost,
        Self::Unguarded,
        Self::Pending,
    ];

    /// The word for it in the manual.
    pub fn name(self) -> &'static str {
        match self {
            Self::Steady => "steady",
            Self::Shipped => "shipped",
            Self::Moved => "moved",
            Self::Conflict => "conflict",
            Self::Dormant => "dormant",
            Self::Unknown => "unknown",
            Self::Lost => "lost",
            Self::Unguarded => "unguarded",
            Self::Pending => "pending",
        }
    }

    /// Of an edit that the object shows, or has no place for.
    fn recorded_for(edit: &Edit) -> Self {
        match &edit.notes {
            notes if notes.has_conflict => Self::Conflict,
            notes if notes.is_dormant => Self::Dormant,
            notes if notes.has_moved => Self::Moved,
            _ if edit.is_certain() => Self::Steady,
            _ => Self::Unknown,
        }
    }
}

impl Side {
    pub(super) fn of(context: &Context, path: &Path, value: Option<Json>) -> Self {
        // Tools copy a Secret's values into its annotations.
        let is_label = path.get(1).is_some_and(|section| section == "labels") && path.depth() == 3;
        let is_hidden = context.profile.is_secret && !is_label;
        match value {
            Some(_) if is_hidden => Self::Hidden,
            value => value.map_or(Self::Nothing, Self::Value),
        }
    }

    /// The editor's and the operator's.
    pub(super) fn both(
        context: &Context,
        path: &Path,
        edit: &Edit,
        shown: Option<Json>,
    ) -> [Self; 2] {
        let side = |value| Self::of(context, path, value);
        let editors = match &edit.mine {
            Mine::Value(value) => side(Some(value.clone())),
            Mine::Removed => Self::Nothing,
            Mine::Stored if shown.is_none() => Self::Unknown,
            Mine::Stored => side(shown),
        };
        let operators = match &edit.base {
            Base::Value(base) if marks::has_mark(base) => Self::Hidden,
            Base::Value(_) if edit.notes.is_adopted => Self::Unknown,
            Base::Value(base) => side(Some(base.clone())),
            Base::Absent { .. } => Self::Nothing,
            Base::Unknown => Self::Unknown,
        };
        [editors, operators]
    }
}

pub fn of_all(context: &Context) -> Result<Vec<Standing>> {
    let Context { rules, stored, .. } = context;
    let edits = edits_of(context)?;
    let missing = context.not_in_effect(&edits, stored);
    let wanted = merge::lay(rules, stored, &edits).document;
    let [mut shown, mut wanted] = [stored, &wanted].map(|tree| Walker::new(rules, tree));

    // The settings have come to leave these out, so the next write ends them.
    let recorded = Source::open(context, &mut Decision::default()).record;
    let mut ending = recorded.map(|record| record.edits).unwrap_or_default();
    ending.take_where(&mut |path, edit| edits.any_overlaps(path) || edit.notes.is_released);

    let mut standings = Vec::new();
    for (path, edit) in edits.iter().chain(ending.iter()) {
        let present = shown.get(path);
        let is_gone = match &edit.mine {
            // A scale can put the operator's number back, and the record does not hear of it.
            Mine::Stored => {
                present.is_none() || (edit.is_certain() && present.as_ref() == edit.base.value())
            }
            // No merge looks at a path that the settings leave out.
            mine if ending.get(path).is_some() => present.as_ref() != mine.value(),
            // The merge sees no difference under a pin, since that wins anyway.
            _ => rules.is_pinned(path) && present != wanted.get(path),
        };
        let state = match State::recorded_for(edit) {
            _ if missing.contains(path) || (is_gone && !edit.notes.is_dormant) => State::Lost,
            _ if ending.get(path).is_some() => State::Unguarded,
            state => state,
        };
        let [editors, operators] = Side::both(context, path, edit, wanted.get(path).or(present));
        let (path, author) = (path.clone(), edit.notes.author.clone());
        standings.push(Standing { path, state, editors, operators, author });
    }
    standings.extend(pending_pins(context));
    json::sort_by(&mut standings, |a, b| a.path.cmp(&b.path));
    Ok(standings)
}

fn pending_pins(context: &Context) -> Vec<Standing> {
    let Context { rules, stored, .. } = context;
    let standing = |(path, _)| {
        let pin = rules.policy.pins.iter().find(|pin| pin.path == path);
        Standing {
            editors: Side::of(context, &path, pin.map(|pin| pin.value.clone())),
            operators: Side::of(context, &path, merge::value_at(rules, stored, &path)),
            path,
            state: State::Pending,
            author: Author::default(),
        }
    };
    pins::enforce(rules, &mut stored.clone(), stored, stored).into_iter().map(standing).collect()
}
