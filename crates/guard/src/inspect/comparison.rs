//! A stored object against a manifest: how the two differ, whoever made them differ.

use json::Json;
use merge::{Edits, Walker, comments, path::Path, texts};

use super::{Inspection, Result, Side, Unreadable, as_stored, in_context};
use crate::{ExportFault, context::Context, profile::Profile, saved, secret, write::Write};

/// One guarded place at which an object differs from a manifest.
pub struct Difference {
    /// Where they differ.
    pub path: Path,
    /// What the object has.
    pub editors: Side,
    /// What the manifest has.
    pub operators: Side,
}

impl Inspection<'_> {
    /// How the object differs from `base`, but for what the API server fills in or respells.
    pub fn differences(&self, base: &Json) -> Result<Vec<Difference>> {
        self.compare(base, &|context, edits| {
            let mut shown = Walker::new(&context.rules, &context.stored);
            let mut differences = Vec::new();
            for (path, edit) in edits.iter() {
                let [editors, operators] = Side::both(context, path, edit, shown.get(path));
                differences.push(Difference { path: path.clone(), editors, operators });
            }
            Ok(differences)
        })
    }

    /// The differences from `base` at `paths`, as the text of saved edits.
    pub fn saved(&self, base: &Json, paths: &[Path]) -> std::result::Result<String, ExportFault> {
        let text = self.compare(base, &|context, mut edits| {
            Ok(saved::text_of(context, &edits.take_where(&mut |path, _| paths.contains(path))))
        });
        text.map_err(|_| ExportFault::Unreadable)?
    }

    /// The object with the values of `base` at `paths`.
    pub fn restored(&self, base: &Json, paths: &[Path]) -> Result<Json> {
        // A comparison never sees a Secret's values, and no path leads into one.
        if Profile::of(self.group, self.kind).is_secret {
            let mut object = self.object.clone();
            for path in paths {
                let fields = Vec::from_iter(path.iter().map(|step| step.text().as_str()));
                object.set_at(&fields, base.at(&fields).cloned());
            }
            return Ok(object);
        }
        self.compare(base, &|context, mut edits| {
            let undone = edits.take_where(&mut |path, _| paths.contains(path));
            Ok(without(context, undone, &edits))
        })
    }

    /// Runs `job` on the edits that would turn `base` into the object.
    pub(super) fn compare<T>(
        &self,
        base: &Json,
        job: &dyn Fn(&Context, Edits) -> Result<T>,
    ) -> Result<T> {
        let profile = &Profile::of(self.group, self.kind);
        let stored = Some(as_stored::align(&profile.schema, base, self.object));
        let write = Write { stored, ..Write::audit(self.group, self.kind, self.object) };
        let write = if profile.is_secret { secret::mask(&write) } else { write };
        let base = profile.layout.document_of(write.stored.as_ref().ok_or(Unreadable::Data)?)?;
        in_context(
            self.guard,
            &Write::audit(self.group, self.kind, &write.sent),
            profile,
            &|context| {
                let Context { rules, stored, .. } = context;
                let mut edits = merge::diff(rules, &base, stored, &Edits::default());
                comments::record(rules, &base, stored, &mut edits);
                edits.take_where(&mut |path, _| rules.is_followed(path) || rules.is_pinned(path));
                job(context, edits)
            },
        )
    }
}

/// The stored object with the operator's value at each of the `undone` edits.
pub(super) fn without(context: &Context, mut undone: Edits, remaining: &Edits) -> Json {
    let rules = &context.rules;
    let remarks = undone.take_where(&mut |path, _| path.is_comment());
    let document = comments::undo(rules, &context.stored, &remarks);
    let document = texts::close(rules, &merge::undo(rules, &document, &undone, remaining));
    Json::from_valid(context.object_with(&document).text())
}
