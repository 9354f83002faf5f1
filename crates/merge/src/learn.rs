//! What an operator's write tells about its own values.
//!
//! Where the write lacks an edit, it shows the operator's value. Where it has the editor's, the
//! operator may have read that and sent it back, or may have made it the new default.

use json::Json;

use crate::{
    formats::lines::Merged,
    lists,
    overrides::{Doubt, Held, OperatorValue, Override, Wanted},
    path::Path,
};

/// What is known of a write beyond its document.
pub struct Evidence<'a> {
    /// Not where the document is the merge's own output, or a backup.
    pub teaches: bool,
    pub voice: &'a dyn Fn(&Path) -> Voice,
    /// Whether the write changes anything that is guarded.
    pub changes_something: &'a dyn Fn() -> bool,
    /// Under a freeze the result is not stored, and the record only notes what the operator wanted.
    pub is_frozen: bool,
}

/// Whose value a write has at a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Voice {
    /// The writer did not start from the stored object.
    Own,
    MayEcho,
    /// The writer left the path out, and the stored value shows through.
    Silent,
}

/// One path of one write.
pub(crate) struct Sighting<'a> {
    pub evidence: &'a Evidence<'a>,
    pub path: &'a Path,
    pub sent: Held,
    pub stored: Option<Json>,
}

impl Sighting<'_> {
    /// For a write that lacks the edit.
    pub fn lacking(&self, entry: &Override, needs_own_voice: bool) -> OperatorValue {
        let known = &entry.operators;
        // Of a part that the editor added, an apply shows as much as is stored.
        if let (Some(&Held::Absent { depth }), Held::Absent { depth: shown }) =
            (known.held(), &self.sent)
            && depth < *shown
            && (self.evidence.voice)(&self.path.ancestor(depth)) == Voice::Silent
        {
            return known.clone();
        }
        let is_as_stored = self.sent.value() == self.stored.as_ref();
        // Under a freeze, the policy's own output has the stored value too.
        if is_as_stored && self.evidence.is_frozen && self.voice() != Voice::Own {
            return known.clone();
        }
        let is_news = known.held().is_none_or(|held| held.value() != self.sent.value());
        let doubt = match (is_news && (is_as_stored || needs_own_voice)).then(|| self.voice()) {
            Some(Voice::Silent) => return known.clone(),
            Some(Voice::MayEcho) if needs_own_voice => return known.clone(),
            // A write that bypassed the policy left this value, and nobody knows whose that was.
            Some(Voice::MayEcho) if self.stored.is_some() => Some(Doubt::Assumed),
            _ if is_news && self.echoes_part_of(entry) => Some(Doubt::Carried),
            _ => None,
        };
        // An equal value keeps its recorded spelling.
        let held = known.held().filter(|&held| *held == self.sent).unwrap_or(&self.sent);
        OperatorValue::new(held.clone(), Doubt::join(doubt, lasting_doubt(known)))
    }

    /// For a write that has the editor's value.
    pub fn carrying(&self, entry: &Override) -> OperatorValue {
        let known = &entry.operators;
        let Some(held) = known.held() else { return OperatorValue::Unknown };
        let held = match (held, &entry.wanted) {
            (&Held::Absent { depth }, _) if self.voice() == Voice::Silent => {
                let is_lacked = |&depth: &usize| {
                    (self.evidence.voice)(&self.path.ancestor(depth)) == Voice::Silent
                };
                let depth = (depth..self.path.depth()).find(is_lacked).unwrap_or(self.path.depth());
                Held::Absent { depth }
            }
            (Held::Value(previous), Wanted::Items(edit))
                if self.sent.value() != self.stored.as_ref() =>
            {
                let lists = self.sent.value().and_then(Json::items).zip(previous.items());
                let mut list = previous.clone();
                lists.inspect(|(echoed, previous)| list.set_items(edit.undo(echoed, previous)));
                Held::Value(list)
            }
            _ => held.clone(),
        };
        OperatorValue::new(held, self.doubt_after_echo(known))
    }

    pub fn by_line(&self, entry: &Override, merged: &Merged, base: Json) -> OperatorValue {
        let known = &entry.operators;
        match merged.is_echo {
            _ if self.sent.value() == self.stored.as_ref() => self.carrying(entry),
            true => OperatorValue::Inferred(Held::Value(base), Doubt::Carried),
            false => OperatorValue::new(Held::Value(base), lasting_doubt(known)),
        }
    }

    /// A list can lack one of the editor's changes and have another, or be the editor's rewritten.
    fn echoes_part_of(&self, entry: &Override) -> bool {
        let has_part = match (&entry.wanted, self.sent.value(), entry.operators.held()) {
            (Wanted::Items(edit), Some(sent), Some(previous)) => {
                let previous = previous.value().and_then(Json::items).unwrap_or_default();
                edit.is_partly_in(sent.items().unwrap_or_default(), previous)
            }
            (Wanted::Value(kept), Some(sent), _) => {
                kept.is_container() && lists::restates(sent, kept)
            }
            _ => false,
        };
        has_part && self.voice() == Voice::MayEcho
    }

    fn doubt_after_echo(&self, known: &OperatorValue) -> Option<Doubt> {
        let may_be_default = known.is_carried()
            || match self.voice() {
                Voice::Own => true,
                Voice::MayEcho => (self.evidence.changes_something)(),
                Voice::Silent => false,
            };
        Doubt::join(may_be_default.then_some(Doubt::Carried), known.doubt())
    }

    fn voice(&self) -> Voice {
        (self.evidence.voice)(self.path)
    }
}

fn lasting_doubt(known: &OperatorValue) -> Option<Doubt> {
    known.is_carried().then_some(Doubt::Carried)
}

/// Whether the operator's value has changed, as far as both the old and the new one can be trusted.
pub(crate) fn has_moved(known: &OperatorValue, learnt: &OperatorValue) -> bool {
    let is_trusted = |value: &OperatorValue| value.held().is_some() && !value.is_assumed();
    is_trusted(known) && is_trusted(learnt) && known.value() != learnt.value()
}
