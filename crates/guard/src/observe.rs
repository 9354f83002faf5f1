//! What an operator's write asserts at the path of an edit, and what that does to the edit.
//!
//! Where the write lacks the edit, it shows the operator's value. Where it has the editor's, the
//! operator may have read that and sent it back, or may have made it the new default.

use json::Json;
use merge::{Change, Doubt, Edit, Held, OperatorValue, Placement, Rules, path::Path};

use crate::{
    context::Context,
    intent::{Intent, Provenance},
    record::MAX_VALUE_BYTES,
};

/// One path of one write.
pub struct Observation<'a> {
    pub path: &'a Path,
    pub placement: &'a Placement,
    pub provenance: Provenance,
    pub sent: Held,
    pub stored: Option<Json>,
    pub lacks_edit: bool,
}

enum Assertion {
    Nothing,
    Ships(Held),
    /// A write that bypassed the policy left this value, and nobody knows whose that was.
    Unattributed(Held),
    /// The write has the edit, or a part of it. `rest` is its value without that.
    Carries {
        rest: Option<Held>,
        may_be_default: bool,
    },
}

impl Observation<'_> {
    /// Brings the edit's knowledge of the operator up to date, and returns whether its value moved.
    pub fn teach(&self, context: &Context, intent: &Intent, edit: &mut Edit) -> bool {
        let (rules, known) = (&context.rules, &edit.operators);
        let Doubt { is_assumed, is_carried } = known.doubt;
        let (held, doubt) = match self.assertion(rules, intent, edit) {
            Assertion::Nothing => return false,
            Assertion::Ships(held) => (held, Doubt { is_assumed: false, is_carried }),
            Assertion::Unattributed(held) => (held, Doubt { is_assumed: true, is_carried }),
            Assertion::Carries { rest, may_be_default } => {
                let tells = self.lacks_edit || self.provenance == Provenance::Own;
                let is_assumed = is_assumed && !(tells && rest.is_some());
                let Some(held) = rest.or(known.held.clone()) else { return false };
                (held, Doubt { is_assumed, is_carried: is_carried || may_be_default })
            }
        };
        let is_same = |a: Option<&Json>, b| rules.schema.is_same(self.path, a, b);
        let is_editors = matches!(&edit.change, Change::Value(kept) if Some(kept) == held.value());
        // A value that no record holds is unknown at each write, however often somebody has seen it. A
        // record that has no room for an edit's author has none for its flag either.
        let is_first_seen = || {
            let is_recorded = (edit.author.by.is_some() || edit.since.is_some())
                && (edit.change != Change::Stored || rules.schema.is_kept_by_path(self.path));
            is_recorded
                && self.lacks_edit
                && !context.profile.is_secret
                && held.value().is_some_and(|value| value.text().len() <= MAX_VALUE_BYTES)
        };
        let has_moved = (known.held.is_some() || is_first_seen())
            && !(doubt.is_assumed || is_editors)
            && !is_same(known.value(), held.value());
        // An equal value keeps its recorded spelling, but the next merge of a text needs every byte.
        let is_base = matches!(self.placement, Placement::Merged(_))
            && held.value().is_some_and(Json::is_string);
        let is_known = |known: &Held| {
            *known == held
                || (known.value().is_some()
                    && held.value().is_some()
                    && is_same(known.value(), held.value()))
        };
        let held =
            known.held.clone().filter(|known| !is_base && is_known(known)).unwrap_or(held.clone());
        edit.operators = OperatorValue::new(held, doubt);
        has_moved
    }

    fn assertion(&self, rules: &Rules, intent: &Intent, edit: &Edit) -> Assertion {
        let (known, provenance) = (&edit.operators, self.provenance);
        let is_as_stored = self.sent.value() == self.stored.as_ref();
        let carries = |rest| {
            let may_be_default = provenance == Provenance::Own
                || (provenance == Provenance::MayEcho && intent.is_news());
            Assertion::Carries { rest, may_be_default }
        };
        let is_text = self
            .stored
            .as_ref()
            .is_some_and(|stored| merge::is_merged_as_text(rules, self.path, edit, stored));
        // A text that the operator drops has moved like any value, unless a setting says to merge it.
        let is_dropped = || {
            matches!(self.placement, Placement::InPlace)
                && self.sent.value().and_then(Json::as_str).is_none()
                && rules.format_of_text(self.path).is_recognised()
        };
        match self.placement {
            Placement::Unmerged(_) => Assertion::Nothing,
            Placement::Merged(merged)
                if is_as_stored
                    && !self.lacks_edit
                    && (merged.findings.carries_edits
                        || (known.value().is_none() && !merged.findings.flags.is_dormant))
                    && (is_text || provenance != Provenance::Own) =>
            {
                carries(None)
            }
            Placement::Merged(merged) => {
                let theirs = merged.operators.clone().filter(|_| self.sent.value().is_some());
                let held = theirs.map_or_else(|| self.sent.clone(), Held::Value);
                let is_told = self.lacks_edit || known.held.is_some();
                match merged.findings.carries_edits {
                    true => carries(Some(held).filter(|_| is_told && self.sent.value().is_some())),
                    false => Assertion::Ships(held),
                }
            }
            // The operator's last text is the base of the next merge, so only a merge moves it on.
            _ if is_text && known.value().is_some() && !is_dropped() => Assertion::Nothing,
            _ if provenance == Provenance::Bystander => Assertion::Nothing,
            Placement::InPlace if !self.lacks_edit => carries(self.shipped_part(intent, known)),
            // Of a part that the editor added, an apply shows as much as is stored.
            _ if known.lacked_depth().zip(self.sent.lacked_depth()).is_some_and(
                |(known, shown)| {
                    known < shown
                        && intent.managers.leaves_out(&self.path.ancestor(known)) == Some(true)
                },
            ) =>
            {
                Assertion::Nothing
            }
            _ if known.held.as_ref().is_some_and(|it| it.value() == self.sent.value()) => {
                Assertion::Ships(self.sent.clone())
            }
            _ => match provenance {
                Provenance::Silent | Provenance::MayEcho if is_text && !is_dropped() => {
                    Assertion::Nothing
                }
                Provenance::Silent if is_as_stored => Assertion::Nothing,
                Provenance::MayEcho if is_as_stored && self.stored.is_some() => {
                    Assertion::Unattributed(self.sent.clone())
                }
                // A list that is kept whole may be the editor's, as the operator has rewritten it.
                Provenance::MayEcho
                    if matches!(&edit.change, Change::Value(kept) if kept.is_list())
                        && self.sent.value().is_some_and(Json::is_list) =>
                {
                    carries(Some(self.sent.clone()))
                }
                _ => Assertion::Ships(self.sent.clone()),
            },
        }
    }

    /// How much of the editor's addition the operator has come to ship itself.
    fn shipped_part(&self, intent: &Intent, known: &OperatorValue) -> Option<Held> {
        let (lacked, path) = (known.lacked_depth()?, self.path);
        let is_lacked =
            |&depth: &usize| intent.managers.leaves_out(&path.ancestor(depth)) != Some(false);
        match self.provenance {
            Provenance::Own => Some(self.sent.clone()),
            Provenance::Silent => Some(Held::Absent {
                depth: (lacked..path.depth()).find(is_lacked).unwrap_or(path.depth()),
            }),
            _ => None,
        }
    }
}
