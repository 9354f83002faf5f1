//! The annotations of one write to a guarded ConfigMap: the record, the commands and the freeze.

use std::borrow::Cow;

use serde_json::value::RawValue;

use wire::{Object, Pairs};

use super::{
    commands::{self, RELEASE},
    data, describe,
    overrides::{Operators, Override, Overrides, Wanted},
    record::{self, ANNOTATION},
};
use crate::{
    json::Json,
    patch::Patch,
    path::{self, Path},
    report::{Report, Severity},
    settings::Guard,
    wording,
    write::Write,
};

/// The value of `managedAnnotation` that freezes a ConfigMap.
pub const FROZEN: &str = "false";

pub struct Guarded<'a> {
    pub write: &'a Write<'a>,
    pub guard: &'a Guard,
}

pub enum Record {
    Readable(Overrides),
    Unreadable,
}

impl<'a> Guarded<'a> {
    pub fn sent_annotations(&self) -> &'a Pairs<'a> {
        &self.write.object.metadata.annotations
    }

    /// The stored object, or on a CREATE the one that is restored.
    fn trusted(&self) -> &'a Object<'a> {
        self.write.old.unwrap_or(self.write.object)
    }

    /// Whether there is nothing to record, merge or enforce, as in most reconciles.
    pub fn is_uneventful(&self) -> bool {
        let (old, new) = (self.trusted(), self.write.object);
        let text = |raw: Option<&'a RawValue>| raw.map_or("", RawValue::get);
        self.guard.pins.is_empty()
            && self.record_text().is_none()
            && self.sent_annotations().get(ANNOTATION).is_none()
            && commands::present(self.sent_annotations()).is_empty()
            && self.was_frozen() == (self.write.old.is_some() && self.asks_for_freeze())
            && wire::same_text(text(old.data), text(new.data))
            && wire::same_text(text(old.binary_data), text(new.binary_data))
    }

    /// The write that makes a ConfigMap immutable is the last that can carry its edits.
    pub fn is_immutable(&self) -> bool {
        self.trusted().immutable.is_some_and(|raw| raw.get() == "true")
    }

    pub fn was_frozen(&self) -> bool {
        self.write.old.is_some_and(|old| self.freezes(old))
    }

    pub fn asks_for_freeze(&self) -> bool {
        self.freezes(self.write.object)
    }

    fn freezes(&self, object: &Object) -> bool {
        object.metadata.annotations.get(&self.guard.managed_annotation).as_deref() == Some(FROZEN)
    }

    fn record_text(&self) -> Option<Cow<'a, str>> {
        self.trusted().metadata.annotations.get(ANNOTATION)
    }

    /// The overrides in force. Those that `follow` has come to cover have ended.
    pub fn record(&self, report: &mut Report) -> Record {
        let Some(mut overrides) = self.recorded() else {
            report.add(Severity::Warn, format!(
                "has a record in {ANNOTATION} that is unreadable or of a newer version. It counts as \
                 frozen, and edits are not recorded. Upgrade the policy, or start afresh with {RELEASE}=*."
            ));
            return Record::Unreadable;
        };
        let followed =
            overrides.take_where(&|path, _| path::any_covers(&self.guard.follow, path.tokens()));
        if let Some(paths) = describe(followed.iter().map(|(path, _)| path)) {
            report.add(
                Severity::Done,
                format!("no longer keeps {paths}, which the policy lists under follow."),
            );
        }
        Record::Readable(overrides)
    }

    pub fn recorded(&self) -> Option<Overrides> {
        self.record_text().map_or(Some(Overrides::default()), |text| record::read(&text))
    }

    /// Writes the record beside `data`. Returns whether there was room for it.
    pub fn store_record(
        &self,
        overrides: &Overrides,
        data: &Json,
        patch: &mut Patch,
        report: &mut Report,
    ) -> bool {
        if overrides.0.is_empty() {
            self.set_record(None, patch);
            return true;
        }
        let fitted = record::write_within(overrides, self.room(data));
        self.set_record(fitted.as_ref().map(|fitted| fitted.text.as_str()), patch);
        if let Some(paths) = describe(fitted.iter().flat_map(|fitted| &fitted.collapsed)) {
            report.add(
                Severity::Done,
                format!(
                    "now keeps {paths} whole, because its annotations have no room for each path."
                ),
            );
        }
        fitted.is_some()
    }

    /// Puts the stored record back as it is. One that no longer fits gives way to keeping all data.
    pub fn keep_record(&self, data: &Json, patch: &mut Patch, report: &mut Report) {
        let text = self.record_text();
        let len = text.as_ref().map_or(0, |text| ANNOTATION.len() + text.len());
        if len == 0 || self.other_annotations_bytes() + len <= record::ANNOTATIONS_BYTES {
            return self.set_record(text.as_deref(), patch);
        }
        let (wanted, operators) = (Wanted::Stored, Operators::Unknown);
        let everything = Overrides([(Path::default(), Override { wanted, operators })].into());
        self.store_record(&everything, data, patch, report);
        let text =
            format!("has no room left for {ANNOTATION} as it was. Shorten its other annotations.");
        report.add(Severity::Warn, text);
    }

    fn set_record(&self, text: Option<&str>, patch: &mut Patch) {
        if self.sent_annotations().get(ANNOTATION).as_deref() != text {
            patch.set_annotation(ANNOTATION, text);
        }
    }

    fn room(&self, data: &Json) -> usize {
        record::room(self.other_annotations_bytes(), data::encoded_len(data))
    }

    fn other_annotations_bytes(&self) -> usize {
        let is_ours = |key: &str| [ANNOTATION, commands::KEEP, RELEASE].contains(&key);
        let others = self.sent_annotations().iter().filter(|(key, _)| !is_ours(key));
        let sent: usize = others.map(|(key, value)| key.len() + value.map_or(0, |v| v.len())).sum();
        let may_be_put_back = self.was_frozen() && !self.asks_for_freeze();
        sent + usize::from(may_be_put_back) * (self.guard.managed_annotation.len() + FROZEN.len())
    }

    pub fn consume_commands(&self, patch: &mut Patch) {
        for command in commands::present(self.sent_annotations()) {
            patch.set_annotation(command, None);
        }
    }

    pub fn drop_commands(&self, reason: &str, patch: &mut Patch, report: &mut Report) {
        self.consume_commands(patch);
        self.report_ignored_commands(reason, report);
    }

    pub fn report_ignored_commands(&self, reason: &str, report: &mut Report) {
        let commands = commands::present(self.sent_annotations());
        if !commands.is_empty() {
            report.add(Severity::Remark, format!("ignores {}: {reason}.", wording::list(commands)));
        }
    }
}
