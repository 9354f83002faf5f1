//! What the manual promises after each step. Nothing here has seen an answer of the policy's.
//!
//! `the operator's version + the edits → the object`, and for each edit whether it is flagged.

use std::collections::{BTreeMap, BTreeSet};

use e2e_tests::engine::text;
use serde_json::Value;

use crate::{
    catalogue::{CATALOGUE, Kind},
    document::{
        Change, ancestors, at, covers, differences, is_item, leaves, of_object, overlap, parent,
        predictable, put, tree,
    },
    exemptions::Exemption,
    history::{Source, Step, Way},
    record::entry_of,
    texts::is_file,
    writer::{Manner, Writer},
};

#[derive(Clone, Debug)]
pub struct Model {
    pub kind: &'static Kind,
    pub writer: Writer,
    /// What the operator would install afresh.
    pub release: Value,
    /// The paths that some upgrade has changed, which are all that an echoing operator looks at.
    pub upgraded: BTreeSet<String>,
    /// What another controller has added, and the operator has not wiped.
    pub patches: Change,
    /// The operator's last version that got through. A freeze holds it.
    pub base: Value,
    /// What is stored.
    pub shown: Value,
    pub edits: BTreeMap<String, Edit>,
    /// Places that may take the operator's value now, or only at its next write.
    pub waiting: Vec<String>,
    /// The same, for what was released under the freeze.
    waiting_for_lift: Vec<String>,
    pub is_frozen: bool,
    /// Whether the operator has to write before the object is its version with the edits again.
    pub is_behind: bool,
    is_operators_turn_over: bool,
}

#[derive(Clone, Debug)]
pub struct Edit {
    /// Null for a removal.
    pub value: Value,
    /// The operator's value when the editor last looked. In doubt, the policy may have an earlier one.
    seen: Vec<Value>,
    /// The operator's last value that was not the editor's, and so must have shown in a request.
    known: Value,
    /// The outermost part that the editor added.
    pub own: Option<String>,
    doubt: Doubt,
    pub origin: Origin,
    pub flag: Flag,
}

/// Why the policy cannot be sure of the operator's value, as the record's `inferred` has it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Doubt {
    None,
    /// It ends when the operator writes another value than the editor's.
    Assumed,
    /// An operator has sent the editor's value. It lasts until she changes it.
    Carried,
    Both,
}

impl Doubt {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, doubt) | (doubt, Self::None) => doubt,
            _ if self == other => self,
            _ => Self::Both,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Recorded,
    /// It was made behind the policy's back, and the operator has not written since.
    Unseen,
    Adopted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flag {
    Forbidden,
    Allowed,
    Required,
}

/// Why a step is not taken.
#[derive(Debug)]
pub enum Skip {
    /// It changes nothing, is invalid, or cannot happen now or under this writer.
    Senseless,
    Open(Exemption),
}

type Taken = Result<(), Skip>;

fn require(makes_sense: bool) -> Taken {
    if makes_sense { Ok(()) } else { Err(Skip::Senseless) }
}

fn exempt(is_open: bool, exemption: Exemption) -> Taken {
    if is_open { Err(Skip::Open(exemption)) } else { Ok(()) }
}

/// With a new name and a new number, nothing says that it is the same port.
fn is_another_port(old: &Value, new: &Value) -> bool {
    let differs = |field| old[field] != new[field];
    old.is_object()
        && new.is_object()
        && differs("name")
        && (differs("port") || differs("containerPort"))
}

impl Edit {
    /// The fields that a conflict has held stay until the operator's next write.
    fn may_hold_fields(&self, path: &str) -> bool {
        CATALOGUE.is_whole(path) && self.flag != Flag::Forbidden
    }

    /// A hotfix ends when the operator's value changes, but a mirror takes the new version.
    fn ends_as_hotfix(&mut self, path: &str, value: &Value) -> Result<bool, Skip> {
        if !(path.ends_with("/image") && self.own.is_none() || path.ends_with("/hotfix")) {
            return Ok(false);
        }
        // No request shows that the value has changed if it is the editor's, or was never known.
        exempt(*value == self.value, Exemption::UnseenChange)?;
        if *value == self.known {
            return Ok(false);
        }
        exempt(matches!(self.doubt, Doubt::Assumed | Doubt::Both), Exemption::UnseenChange)?;
        let image = |value| text(value).split_once('/').unwrap_or_default();
        let ((mirror, name), (_, old_name)) = (image(&self.value), image(&self.known));
        if name.is_empty() || name != old_name {
            return Ok(true);
        }
        self.value = format!("{mirror}/{}", image(value).1).into();
        self.known = value.clone();
        Ok(false)
    }
}

impl Model {
    pub fn new(kind: &'static Kind, writer: Writer) -> Self {
        let release = predictable(&of_object(&kind.object));
        Self {
            kind,
            writer,
            base: release.clone(),
            shown: release.clone(),
            release,
            upgraded: BTreeSet::new(),
            patches: Change::new(),
            edits: BTreeMap::new(),
            waiting: Vec::new(),
            waiting_for_lift: Vec::new(),
            is_frozen: false,
            is_behind: false,
            is_operators_turn_over: true,
        }
    }

    pub fn after(&self, step: &Step) -> Result<Self, Skip> {
        let mut next = self.clone();
        next.is_operators_turn_over = matches!(step, Step::Upgrade(_) | Step::Repeat);
        match step {
            Step::Upgrade(change) => next.upgrade(change),
            Step::Repeat => require(self.is_operators_turn_over),
            Step::Expect(_) => Ok(()),
            Step::Lift => next.lift(),
            _ if self.is_behind => Err(Skip::Senseless),
            Step::Patch(change) => next.patch(change),
            Step::Edit(change) => next.edit(change),
            Step::Set(way, value) => next.set(*way, value),
            Step::Keep => next.keep(),
            Step::Release(path) => next.release(path),
            Step::Forget => next.forget(),
            Step::Freeze => require(!std::mem::replace(&mut next.is_frozen, true)),
            Step::Recreate(source) => next.recreate(*source),
        }?;
        Ok(next)
    }

    fn upgrade(&mut self, change: &Change) -> Taken {
        let release = self.changed(&self.release, change)?;
        let news = differences(&self.release, &release, "");
        let is_unseen =
            |path| self.edits.get(path).is_some_and(|edit| edit.origin == Origin::Unseen);
        require(!news.iter().any(is_unseen))?;
        let before = std::mem::replace(&mut self.release, release);
        self.upgraded.extend(news.iter().cloned());
        if self.writer.manner() == Manner::Replaces && !self.is_frozen {
            self.patches.clear();
        } else if self.writer.manner() == Manner::Replaces {
            self.patches.retain(|path, _| !covers("/metadata", path));
        }

        let theirs = self.theirs();
        let port = "/spec/ports/name=http";
        for port in [port, &port.replace("/spec", "/spec/template/spec/containers/name=main")] {
            let (old, new) = (at(&self.base, port), at(&theirs, port));
            let is_edited = self.edits.keys().any(|path| overlap(path, port));
            let is_echoed =
                self.writer == Writer::Echo && self.upgraded.iter().any(|path| overlap(path, port));
            // An echo has the operator's changes beside the editor's.
            let mut echo = self.shown.clone();
            for path in self.upgraded.iter().filter(|path| is_echoed && covers(port, path)) {
                put(&mut echo, path, at(&theirs, path).clone());
            }
            let is_unclear = [new, at(&self.shown, port), at(&echo, port)]
                .into_iter()
                .any(|other| is_another_port(old, other));
            // While the operator sends her name for it, the policy knows the port by the old one.
            let has_edit = |field| self.edits.contains_key(&format!("{port}/{field}"));
            let is_unclear =
                is_unclear || has_edit("name") && (has_edit("port") || has_edit("containerPort"));
            exempt(is_edited && (old != new || is_echoed) && is_unclear, Exemption::UnseenChange)?;
        }
        // An echo that has a new mount in place of the removed one looks as if that had moved.
        let has_moved = self.edits.keys().any(|path| path.ends_with("=~1cert"))
            && self.upgraded.iter().any(|path| path.ends_with("=~1again"));
        exempt(has_moved && self.writer == Writer::Echo, Exemption::UnseenChange)?;
        let section = if self.is_frozen { "/metadata" } else { "" };
        // A part that she added, and the operator drops, has nothing of the operator's left to remove.
        let is_dropped =
            |own: &String| !at(&self.base, own).is_null() && at(&theirs, own).is_null();
        self.edits.retain(|path, edit| {
            let around = edit.own.as_ref().filter(|own| *own != path && covers(section, own));
            !(edit.value.is_null() && around.is_some_and(is_dropped))
        });
        put(&mut self.base, section, at(&theirs, section).clone());
        // A change that no request showed arrives once the editor's value differs from it.
        let is_late = |(path, edit): (&String, &Edit)| {
            edit.value != *at(&theirs, path) && edit.known != *at(&theirs, path)
        };
        // An operator that compares goes on writing while a flagged edit holds back its value.
        let is_held_back = self.edits.values().any(|edit| edit.flag != Flag::Forbidden)
            && self.upgraded.iter().any(|path| at(&self.shown, path) != at(&theirs, path));
        let has_news = !news.is_empty()
            || self.is_behind
            || (self.writer == Writer::Echo && (is_held_back || self.edits.iter().any(is_late)));
        for (path, mut edit) in std::mem::take(&mut self.edits) {
            let value = at(&theirs, &path);
            if edit.ends_as_hotfix(&path, value)? {
                continue;
            }
            let has_place = |document| !at(document, parent(&path)).is_null();
            let loses_place = self.is_frozen && has_place(&self.base) && !has_place(&theirs);
            if !edit.seen.contains(value) || loses_place || self.is_secret() {
                edit.flag = if edit.flag == Flag::Required { edit.flag } else { Flag::Allowed };
            }
            let is_shipped = *value == edit.value && !edit.seen.contains(value);
            let is_ended = is_shipped && self.proves_shipping(&path, &edit, &before);
            if !covers(section, &path) {
                exempt(is_ended, Exemption::UnseenChange)?;
                if *value != edit.value && entry_of(&path) == path {
                    edit.known = value.clone();
                }
                let is_carried =
                    *value == edit.value || self.writer.sends_back(&path, edit.own.is_some());
                edit.doubt =
                    edit.doubt.and(if is_carried { Doubt::Carried } else { Doubt::Assumed });
            } else if is_ended {
                continue;
            } else {
                self.meet(&path, &mut edit, value, has_news)?;
            }
            self.edits.insert(path, edit);
        }
        let merged = self.merged()?;
        put(&mut self.shown, section, at(&merged, section).clone());
        if !self.is_frozen {
            self.waiting.clear();
            self.is_behind = false;
        }
        Ok(())
    }

    /// What the operator's write does to one edit.
    fn meet(&self, path: &str, edit: &mut Edit, value: &Value, has_news: bool) -> Taken {
        // An added annotation ends when its shipper removes it and leaves the record, and a request
        // does not show whether that is meant.
        let is_request = edit.own.is_some() && covers("/metadata/annotations", path);
        exempt(is_request && self.upgraded.contains(path), Exemption::UnseenChange)?;

        let hides_news = !edit.seen.contains(value) && *value != edit.value && !self.is_secret();
        if edit.origin == Origin::Unseen {
            edit.origin = Origin::Adopted;
        }
        if hides_news || edit.origin == Origin::Adopted && *value != edit.value {
            edit.flag = Flag::Required;
        } else if edit.flag == Flag::Required {
            edit.flag = Flag::Allowed;
        }
        let is_written = has_news || self.writer.rewrites_all();
        if *value == edit.value || is_written && self.writer.sends_back(path, edit.own.is_some()) {
            edit.doubt = edit.doubt.and(Doubt::Carried);
        } else if is_written && edit.doubt == Doubt::Assumed && !self.is_secret() {
            edit.doubt = Doubt::None;
        }
        if *value != edit.value {
            edit.known = value.clone();
        }
        Ok(())
    }

    /// Whether a request that ships the editor's value shows that she has made it official.
    fn proves_shipping(&self, path: &str, edit: &Edit, before: &Value) -> bool {
        let is_in_file = ancestors(parent(path)).any(is_file);
        let is_ownable = !is_in_file && (entry_of(path) == path || path.contains("/ports/name="));
        let is_in_atomic_list = self.kind.name() == "Widget" && path.contains('=');
        let is_in_applied_selector =
            parent(path).ends_with("elector") && !at(before, parent(path)).is_null();
        match self.writer {
            Writer::Kubectl => true,
            Writer::Helm4 | Writer::Flux => {
                edit.own.is_some() && is_ownable && !is_in_atomic_list && !is_in_applied_selector
            }
            _ => false,
        }
    }

    /// The base with the edits laid over it, and with what they hold in place. It flags those that
    /// hold something, or have no place.
    fn merged(&mut self) -> Result<Value, Skip> {
        let mut merged = self.base.clone();
        let (mut held, mut flagged) = (Vec::new(), Vec::new());
        for (path, edit) in &self.edits {
            let Some(part) = self.dropped_part(path, edit) else {
                put(&mut merged, path, edit.value.clone());
                continue;
            };
            if edit.value.is_null() {
                continue;
            }
            flagged.push(path.clone());
            if !is_item(part) && self.is_in_text(part) {
                held.push(part.to_owned());
            }
        }
        // The editor's load balancer does not lose the ranges that were the operator's.
        let (kind, ranges) = ("/spec/type", "/spec/loadBalancerSourceRanges");
        let is_opened = at(&merged, ranges).is_null() && !at(&self.shown, ranges).is_null();
        let is_hers = at(&merged, kind) == "LoadBalancer" && at(&self.base, kind) != "LoadBalancer";
        let is_in_conflict = self.edits.get(kind).is_some_and(|edit| edit.flag == Flag::Required);
        if is_opened
            && is_hers
            && (self.is_operators_turn_over || is_in_conflict)
            && !self.edits.keys().any(|path| overlap(path, ranges))
        {
            held.push(ranges.to_owned());
            flagged.push(kind.to_owned());
        }
        // Two removals do not empty a selector that each side has left filled.
        let selector = "/spec/template/spec/nodeSelector";
        let is_filled = |document| !at(document, selector).is_null();
        if !is_filled(&merged)
            && is_filled(&self.base)
            && is_filled(&self.shown)
            && self.is_operators_turn_over
        {
            held.push(selector.to_owned());
            flagged.extend(self.edits.keys().find(|path| covers(selector, path)).cloned());
        }
        for part in &held {
            put(&mut merged, part, at(&self.shown, part).clone());
        }
        while let Some(clash) = CATALOGUE.clash_in(&merged) {
            match clash.left_out() {
                Some(path) => put(&mut merged, &path, Value::Null),
                None => {
                    for path in clash.paths() {
                        put(&mut merged, &path, at(&self.shown, &path).clone());
                    }
                }
            }
            held.extend(clash.paths());
            let is_involved = |path: &&String| clash.paths().iter().any(|part| overlap(part, path));
            flagged.extend(self.edits.keys().find(is_involved).cloned());
        }
        for (path, edit) in &mut self.edits {
            if flagged.contains(path) && !self.is_frozen {
                edit.flag = Flag::Required;
            } else if edit.flag == Flag::Forbidden
                && held.iter().any(|part| overlap(parent(part), path))
            {
                edit.flag = Flag::Allowed;
            }
        }
        let is_unknown = |part: &String| self.waiting.iter().any(|path| overlap(path, part));
        exempt(held.iter().any(is_unknown), Exemption::PartialRelease)?;
        Ok(merged)
    }

    /// The outermost part that the edit needs and the operator has dropped.
    fn dropped_part<'a>(&self, path: &'a str, edit: &'a Edit) -> Option<&'a str> {
        let holder = match &edit.own {
            Some(own) => parent(own),
            None if edit.value.is_object() => path,
            None => parent(path),
        };
        // A map that is missing because it is empty has only lost its members.
        ancestors(holder).find(|part| at(&self.base, part).is_null() && !CATALOGUE.is_map(part))
    }

    fn is_in_text(&self, path: &str) -> bool {
        self.kind.name() == "ConfigMap" || ancestors(path).any(is_file)
    }

    fn edit(&mut self, change: &Change) -> Taken {
        let edited = self.changed(&self.shown, change)?;
        let members = |path: String| match CATALOGUE.is_map(&path) {
            true if at(&edited, &path).is_null() => leaves(&self.shown, &path),
            true => leaves(&edited, &path),
            false => vec![path],
        };
        let changes: Vec<String> =
            differences(&self.shown, &edited, "").into_iter().flat_map(members).collect();
        require(!changes.is_empty() || change.values().any(Value::is_array))?;
        let held = self.held();
        for path in &changes {
            if path.ends_with("/followed") && self.kind.name() == "ConfigMap" {
                require(self.writer.rewrites_all() && !self.is_frozen)?;
                self.is_behind = true;
                continue;
            }
            exempt(
                held.iter().any(|part| overlap(part, entry_of(path))),
                Exemption::EditOfHeldPlace,
            )?;
            let is_released = self.waiting_for_lift.iter().any(|part| overlap(part, path));
            exempt(is_released, Exemption::ReturnInDoubt)?;
            self.record(path, &edited)?;
        }
        self.shown = edited;
        // An edit that gives another one its place back, or ends a clash, shows at the next write.
        self.is_behind |= self.held() != held;
        Ok(())
    }

    /// Replaces the edits at and around a changed path by the differences from the base there.
    fn record(&mut self, path: &str, edited: &Value) -> Taken {
        let scope = ancestors(path).find(|part| self.edits.contains_key(*part)).unwrap_or(path);
        let owns = self.edits.values().filter_map(|edit| edit.own.clone());
        let earlier_own = owns.filter(|own| covers(own, scope)).min();
        let entry = entry_of(earlier_own.as_deref().unwrap_or(scope));
        let (earlier, theirs) = (self.edits.clone(), self.theirs());
        let mut neighbours = self.edits.iter().filter(|(path, _)| covers(entry, path));
        let is_certain = !self.is_frozen
            && !self.is_secret()
            && neighbours
                .all(|(path, edit)| edit.doubt == Doubt::None && !edit.may_hold_fields(path));
        for (path, old) in self.edits.extract_if(.., |path, _| covers(scope, path)) {
            let value = at(edited, &path);
            let is_return = *value == old.known
                || old.seen.contains(value)
                || value == at(&self.base, &path)
                || value.is_null();
            // So is a removed part that comes back whole, or that the operator has dropped too.
            let shipped = at(&self.base, &path).as_object().into_iter().flatten();
            let is_whole = CATALOGUE.is_whole(&path)
                || shipped.into_iter().all(|(name, _)| !value[name].is_null());
            let is_return = is_return || (old.value.is_null() && value.is_object() && is_whole);
            // And so is what the operator has sent under a freeze.
            let is_held_back = |leaf: &String| {
                at(edited, leaf) == at(&theirs, leaf) && at(edited, leaf) != at(&self.base, leaf)
            };
            let is_return = is_return || leaves(edited, &path).iter().any(is_held_back);
            exempt(is_return && !is_certain, Exemption::ReturnInDoubt)?;
        }
        // A text is one entry, of which the operator may have sent back other lines.
        let was_carried = |(path, old): (&String, &Edit)| {
            entry.ends_with(".conf")
                && covers(entry, path)
                && matches!(old.doubt, Doubt::Carried | Doubt::Both)
        };
        let doubt = match is_certain {
            true => Doubt::None,
            false if earlier.iter().any(was_carried) => Doubt::Both,
            false => Doubt::Assumed,
        };
        for part in differences(&self.base, edited, scope) {
            let is_added = at(&self.base, &part).is_null();
            let own = earlier_own.clone().or_else(|| is_added.then(|| part.clone()));
            for path in leaves(edited, &part) {
                // The policy's base stays as it was while the operator sends the editor's value.
                let seen =
                    earlier.get(&path).map_or(at(&self.base, &path), |old| &old.known).clone();
                let edit = Edit {
                    value: at(edited, &path).clone(),
                    known: seen,
                    seen: Vec::new(),
                    own: own.clone(),
                    doubt,
                    origin: Origin::Recorded,
                    flag: if is_certain { Flag::Forbidden } else { Flag::Allowed },
                };
                self.edits.insert(path, edit);
            }
        }
        // Whoever changes a text or a list again has seen the flag of its one entry.
        for (path, edit) in self.edits.iter_mut().filter(|(path, _)| covers(entry, path)) {
            edit.seen = vec![at(&self.base, path).clone()];
            // A dormant edit keeps the value from before the operator dropped its item.
            if at(&self.base, parent(path)).is_null() && edit.own.is_none() {
                edit.seen.extend(earlier.get(path).into_iter().flat_map(|old| old.seen.clone()));
            }
            if !is_certain && earlier.keys().any(|path| overlap(entry, path)) {
                edit.seen.push(at(&theirs, path).clone());
                edit.seen.extend(earlier.get(path).map(|old| old.known.clone()));
                edit.flag = Flag::Allowed;
            }
            if edit.flag == Flag::Required {
                edit.flag = Flag::Allowed;
            }
        }
        Ok(())
    }

    fn set(&mut self, way: Way, value: &Value) -> Taken {
        let path = &self.kind.scalar.path;
        let is_new = !self.edits.contains_key(path) && !self.is_frozen;
        self.edit(&Change::from([(path.clone(), value.clone())]))?;
        if way == Way::Apply {
            // Under kubectl, an apply is the operator's.
            return require(self.writer != Writer::Kubectl);
        }
        require(way == Way::Away || path == "/spec/replicas")?;
        // An unforced apply fails with a conflict before any webhook sees it.
        require(is_new && self.writer.rewrites_all() && self.writer.forces())?;
        self.edits.get_mut(path).unwrap().origin = Origin::Unseen;
        self.is_behind = true;
        Ok(())
    }

    /// Records the present value, or marks the edit of it as seen.
    fn keep(&mut self) -> Taken {
        let path = &self.kind.scalar.path;
        let (value, seen) = (at(&self.shown, path).clone(), at(&self.base, path).clone());
        require(!self.is_frozen)?;
        let edit = self.edits.entry(path.clone()).or_insert(Edit {
            value,
            seen: Vec::new(),
            known: seen.clone(),
            own: None,
            doubt: Doubt::Assumed,
            origin: Origin::Recorded,
            flag: Flag::Forbidden,
        });
        (edit.seen, edit.origin) = (vec![seen, edit.known.clone()], Origin::Recorded);
        if edit.flag == Flag::Required {
            edit.flag = Flag::Forbidden;
        }
        Ok(())
    }

    fn release(&mut self, part: &str) -> Taken {
        require(!["/data", "/metadata"].contains(&part))?;
        let mut waiting = self.held();
        exempt(
            self.has_moved_a_mount() && part.contains("/mountPath="),
            Exemption::PartialRelease,
        )?;
        let mut overlaid = self.base.clone();
        let released: Vec<_> = self.edits.extract_if(.., |path, _| covers(part, path)).collect();
        require(!released.is_empty())?;
        for (path, edit) in released {
            let added = edit.own.as_ref().unwrap_or(&path);
            // The ranges that she gives back are not held for her load balancer.
            if added == "/spec/loadBalancerSourceRanges" && !self.is_frozen {
                put(&mut self.shown, added, at(&self.base, added).clone());
            }
            exempt(!covers(part, added), Exemption::PartialRelease)?;
            // Helm 3 asks once for a field to go. If the editor had removed it, that changes nothing.
            let is_dropped = edit.value.is_null() && at(&self.release, &path) != &edit.known;
            let writes_once = matches!(self.writer.manner(), Manner::Patches | Manner::Echoes);
            exempt(
                is_dropped && writes_once && edit.doubt != Doubt::None,
                Exemption::UnseenChange,
            )?;
            if edit.doubt != Doubt::None || self.is_frozen || edit.may_hold_fields(&path) {
                waiting.push(entry_of(added).to_owned());
                self.upgraded.insert(added.clone());
                if path == "/spec/type" {
                    waiting.push("/spec/loadBalancerSourceRanges".to_owned());
                }
                // The operator may ship it by now, and it is still taken out until its next write.
                if edit.own.is_some() && part.contains("/volumes") {
                    put(&mut overlaid, added, Value::Null);
                }
            }
        }
        for (path, edit) in &self.edits {
            put(&mut overlaid, path, edit.value.clone());
        }
        exempt(CATALOGUE.clash_in(&overlaid).is_some(), Exemption::PartialRelease)?;
        let merged = self.merged()?;
        if self.is_frozen {
            self.waiting_for_lift.extend(waiting.extract_if(.., |path| !covers("/metadata", path)));
        } else {
            self.shown = merged;
        }
        self.is_behind = !waiting.is_empty();
        self.waiting = waiting;
        Ok(())
    }

    fn forget(&mut self) -> Taken {
        // Any other writer leaves a forgotten addition where it is.
        let has_annotation = self.edits.keys().any(|path| covers("/metadata/annotations", path));
        let removes = matches!(self.writer.manner(), Manner::Replaces | Manner::Applies)
            && !(self.writer == Writer::StampsTime && has_annotation);
        require(
            removes && self.writer.rewrites_all() && !self.is_frozen && !self.edits.is_empty(),
        )?;
        self.edits.clear();
        self.is_behind = true;
        Ok(())
    }

    fn lift(&mut self) -> Taken {
        require(std::mem::replace(&mut self.is_frozen, false))?;
        self.waiting.append(&mut self.waiting_for_lift);
        self.waiting.extend(self.held());
        self.waiting.extend(differences(&self.base, &self.theirs(), ""));
        self.is_behind = !self.waiting.is_empty();
        Ok(())
    }

    fn patch(&mut self, change: &Change) -> Taken {
        // Whether this operator writes again, and so wipes the patch, is not the policy's affair.
        require(self.writer != Writer::Hash)?;
        let patched = self.changed(&self.shown, change)?;
        require(patched != self.shown)?;
        if !self.is_frozen || change.keys().all(|path| covers("/metadata", path)) {
            self.base = self.changed(&self.base, change)?;
            self.shown = patched;
            self.patches.extend(change.clone());
        }
        for edit in self.edits.values_mut() {
            if self.writer.manner() != Manner::Applies || edit.own.is_some() {
                edit.doubt = edit.doubt.and(Doubt::Carried);
            }
        }
        Ok(())
    }

    fn recreate(&mut self, source: Source) -> Taken {
        require(!self.edits.is_empty() && !self.is_frozen && self.patches.is_empty())?;
        require(!self.writer.is_program() && self.held().is_empty())?;
        if source == Source::Backup {
            // What a person brings holds only what its object shows.
            let is_shown =
                |(path, edit): &(&String, &Edit)| self.dropped_part(path, edit).is_none();
            let shown = self.edits.iter().filter(is_shown);
            self.edits = shown.map(|(path, edit)| (path.clone(), edit.clone())).collect();
            // Its creator would own every field beside the applier, with or without the policy.
            return require(self.writer.manner() != Manner::Applies);
        }
        require(!self.is_secret())?;
        for (path, edit) in &self.edits {
            // A record leaves these to its object, and an import leaves out what has no place.
            require(!path.ends_with("/~order") && path != "/spec/replicas")?;
            require(self.dropped_part(path, edit).is_none())?;
            // Nor has a handler, strategy or profile that only a conflict holds against another.
            let mut fields = edit.value.as_object().into_iter().flatten();
            let is_dropped = fields.any(|(name, _)| at(&self.base, path)[name].is_null());
            require(!(is_dropped && edit.own.is_none() && edit.may_hold_fields(path)))?;
            exempt(edit.value == *at(&self.base, path), Exemption::UnseenChange)?;
        }
        for (path, edit) in &mut self.edits {
            edit.known = at(&self.base, path).clone();
            (edit.seen, edit.origin) = (vec![edit.known.clone()], Origin::Recorded);
            if edit.flag == Flag::Required {
                edit.flag = Flag::Allowed;
            }
        }
        Ok(())
    }

    /// Where the object is neither the operator's nor an edit, as a limit that stays for a request.
    fn held(&self) -> Vec<String> {
        let mut overlaid = self.base.clone();
        for (path, edit) in &self.edits {
            if self.dropped_part(path, edit).is_none() {
                put(&mut overlaid, path, edit.value.clone());
            }
        }
        let mut held = differences(&overlaid, &self.shown, "");
        held.extend(CATALOGUE.clash_in(&overlaid).map(|clash| clash.paths()).unwrap_or_default());
        held
    }

    fn theirs(&self) -> Value {
        let mut theirs = self.release.clone();
        for (path, value) in &self.patches {
            put(&mut theirs, path, predictable(&tree(value)));
        }
        theirs
    }

    /// The document with the change, if that is valid by itself.
    fn changed(&self, document: &Value, change: &Change) -> Result<Value, Skip> {
        let mut changed = document.clone();
        for (path, value) in change {
            require(
                ancestors(parent(path)).all(|part| !is_item(part) || !at(&changed, part).is_null()),
            )?;
            // A strategic merge patch takes two ports with one number for the same.
            require(!path.ends_with("-udp") || self.writer.manner() != Manner::Patches)?;
            put(&mut changed, path, predictable(&tree(value)));
        }
        require(CATALOGUE.clash_in(&changed).is_none())?;
        Ok(changed)
    }

    /// A mount that she has removed, and added at another path, is one item to the policy.
    pub fn has_moved_a_mount(&self) -> bool {
        let has_edit = |name| self.edits.keys().any(|path| path.contains(name));
        has_edit("/mountPath=~1cert") && has_edit("/mountPath=~1again")
    }

    fn is_secret(&self) -> bool {
        self.kind.name() == "Secret"
    }
}
