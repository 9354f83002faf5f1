//! Which record counts for a write: the stored one, or a backup's.

use json::{Cursor, Json};
use merge::{Change, Edits, Scope, Walker};

use crate::{
    adapt,
    context::Context,
    decision::{Decision, Notice},
    record::{Record, digest},
    write::{RECORD, Role, annotation, content_of},
};

pub struct RecordSource<'a> {
    /// `None` where it cannot be read.
    pub record: Option<Record>,
    /// Its annotation, which stays as it is unless the write changes the record.
    pub text: Option<Cursor<'a>>,
    pub origin: Origin,
}

pub enum Origin {
    Stored,
    /// A controller copied it from an object of another kind, so here it means nothing.
    Foreign,
    /// The write brought it, with these of its entries holding.
    Backup(Edits),
}

/// What a changed record names, so that another pass over this request knows the result for the
/// policy's own. Labels are left out where they can be, since a label rule may add some.
///
/// So is all that changes with each write. Where the API server drops what the policy has put in,
/// the next reconcile then gets the same seal, and is no write.
pub fn seal(context: &Context, document: &Json) -> Option<Json> {
    let guarded = merge::guarded_part(&context.freeze_rules, document, &Json::empty_object());
    let (stored, writer, guarded) =
        (written_over(context)?, &context.write.writer, guarded.canonical());
    let record = stored.and_then(|it| annotation(it, RECORD)).map_or("", Cursor::text);
    let unsealed = record.rsplit_once(r#",\"replaces\":"#).map_or(record, |(rest, _)| rest);
    let mut texts = vec![unsealed, writer.user, writer.manager, &guarded];
    texts.extend(stored.into_iter().flat_map(content_of).map(Cursor::text));
    Some(digest(&texts))
}

/// The stored object, of a write that can be sealed. A CREATE needs that only where it restores edits.
fn written_over<'a>(context: &Context<'a>) -> Option<Option<&'a Json>> {
    let stored = context.write.stored.as_ref();
    (stored.is_some() || (context.guard.restore.is_some() && context.is_operators()))
        .then_some(stored)
}

/// Whether the write is what an earlier pass of the policy made of this same request.
pub fn is_second_pass(context: &Context) -> bool {
    let is_sealed = || {
        let record = Json::parse(&brought_record(context)?.as_str()?).ok()?;
        Some(Some(record.get("replaces")?) == seal(context, &context.sent).as_ref())
    };
    // What the seal leaves out must hold as well.
    let is_intact = || {
        let sent = RecordSource::read(context, &context.write.sent, &context.sent).record;
        let mut edits = sent.map(|record| record.edits).unwrap_or_default();
        edits.take_where(&mut |path, _| (context.freeze_rules.scope)(path) != Scope::Nothing);
        context.write.commands().is_empty()
            && context.ends_frozen() == context.guard.freezes(&context.write.sent)
            && (!context.is_operators()
                || adapt::not_in_effect(&context.rules, &edits, &context.sent).is_empty())
            && context
                .differences(&crate::pins::applied(&context.rules, &context.sent), &context.sent)
                .is_empty()
    };
    is_sealed() == Some(true) && is_intact()
}

/// The record of a write that can be sealed, if it is another than the stored one.
fn brought_record<'a>(context: &Context<'a>) -> Option<Cursor<'a>> {
    let stored =
        written_over(context)?.and_then(|it| annotation(it, RECORD)).map_or("", Cursor::text);
    annotation(&context.write.sent, RECORD).filter(|sent| !json::same_text(sent.text(), stored))
}

impl<'a> RecordSource<'a> {
    pub fn open(context: &Context<'a>, decision: &mut Decision) -> Self {
        let sent = || Self::read(context, &context.write.sent, &context.sent);
        let source = match &context.write.stored {
            None if context.write.writer.role == Role::Auditor => sent(),
            None => sent().restored(context, decision),
            Some(object) => {
                let stored = Self::read(context, object, &context.stored);
                // `kubectl rollout undo` brings back an old record, so only a ConfigMap's UPDATE restores.
                let may_restore = context.is_config_map()
                    && stored.record.as_ref().is_some_and(|record| record.edits.is_empty())
                    && !(context.was_frozen() && context.is_operators());
                let backup = (may_restore && brought_record(context).is_some())
                    .then(|| sent().restored(context, decision));
                backup.filter(Self::restores_edits).unwrap_or(stored)
            }
        };
        decision.notices.extend(source.record.is_none().then_some(Notice::Unreadable));
        source
    }

    pub fn restores_edits(&self) -> bool {
        matches!(&self.origin, Origin::Backup(edits) if !edits.is_empty())
    }

    /// Whether a CREATE brings a record of its own kind.
    pub fn is_backup(&self) -> bool {
        self.text.is_some() && !matches!(self.origin, Origin::Foreign)
    }

    /// The edits that today's settings still keep.
    pub fn edits(&self, context: &Context, decision: &mut Decision) -> Edits {
        let mut edits = match (&self.origin, &self.record) {
            (Origin::Backup(edits), _) => edits.clone(),
            (_, record) => record.as_ref().map(|it| it.edits.clone()).unwrap_or_default(),
        };
        adapt::to_scope(&context.rules, &mut edits, decision);
        edits
    }

    /// The same, in the form that today's formats ask for.
    pub fn adapted_edits(&self, context: &Context, decision: &mut Decision) -> Edits {
        let mut edits = self.edits(context, decision);
        adapt::to_formats(&context.rules, &mut edits, self.shown_in(context));
        edits
    }

    /// The document that the record came with.
    pub fn shown_in<'c>(&self, context: &'c Context) -> &'c Json {
        if matches!(self.origin, Origin::Backup(_)) { &context.sent } else { &context.stored }
    }

    /// A backup was made in another object, whose operator may have sent something else since.
    pub fn bases(&self) -> Option<&Json> {
        self.record.as_ref().filter(|_| matches!(self.origin, Origin::Stored))?.bases.as_ref()
    }

    fn read(context: &Context, object: &'a Json, document: &Json) -> Self {
        let text = annotation(object, RECORD);
        let record = match text.and_then(Cursor::as_str) {
            Some(text) => Record::read(&context.rules, &text, document),
            None => Some(Record::default()),
        };
        let kind = record.as_ref().and_then(|record| record.kind.as_ref());
        match kind.is_some_and(|kind| Some(kind) != context.kind_in_record().as_ref()) {
            true => Self { record: Some(Record::default()), text, origin: Origin::Foreign },
            false => Self { record, text, origin: Origin::Stored },
        }
    }

    fn restored(self, context: &Context, decision: &mut Decision) -> Self {
        let (Some(record), Some(_), Origin::Stored) = (&self.record, self.text, &self.origin)
        else {
            return self;
        };
        let mut edits = record.edits.clone();
        // A ConfigMap that is created from a backup gets its edits applied to it, or adopted from it.
        if !(context.is_create() && context.is_config_map()) {
            let missing = adapt::not_in_effect(&context.rules, &edits, &context.sent);
            let mut sent = Walker::new(&context.sent);
            edits.take_where(&mut |path, edit| {
                missing.binary_search(path).is_ok()
                    || edit.flags.is_dormant
                    || (context.rules.scope)(path) != Scope::All
                    || (edit.change == Change::Stored && sent.get(path).is_none())
            });
        }
        if !(edits.is_empty() || (context.is_operators() && context.is_create())) {
            decision.notices.push(Notice::Restored(edits.paths().cloned().collect()));
        }
        Self { origin: Origin::Backup(edits), ..self }
    }
}
