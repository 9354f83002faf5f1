//! `guard + write → decision`: the record that stands, then the merge, ownership, and events.
//!
//! [`decide`] is pure. It knows objects as JSON, and nothing of admission requests or of wording.

#![forbid(unsafe_code)]

mod adapt;
mod commands;
mod conflicts;
mod context;
mod decision;
mod editor;
#[cfg(not(target_arch = "wasm32"))]
pub mod inspect;
mod intent;
mod observe;
mod operator;
mod ownership;
mod pins;
pub mod profile;
pub mod record;
mod record_source;
mod repair;
mod repeats;
mod saved;
mod scope;
mod secret;
mod size_budget;
mod store;
mod texts;
mod work;
mod write;

use json::Json;
use merge::{Rules, TEXT_LEVELS};

pub use self::{
    commands::{MAX_PATHS, MAX_REASON_BYTES, nearest},
    decision::{
        CommandFault, Decision, End, Event, Ignored, Kept, Notice, Omission, PinState, Repair,
        SavedFault,
    },
    write::{
        FROZEN, Guard, IMPORT, KEEP, LAST_APPLIED, MalformedData, PREFIX, REASON, RECORD, RELEASE,
        Role, Write, Writer,
    },
};
use self::{context::Context, profile::Profile, record_source::RecordSource, scope::Reach};

/// What to store for one write to a guarded object, and what there is to say about it.
pub fn decide(guard: &Guard, write: &Write) -> Result<Decision, MalformedData> {
    let profile = &Profile::of(write.group, write.kind);
    let mut decision = match write.writer.role {
        _ if context::is_uneventful(guard, write) => Decision::default(),
        Role::Auditor if profile.is_secret => Decision::default(),
        _ if profile.is_secret => {
            let decision = in_context(guard, &secret::mask(write), profile, &decide_in_full)?;
            Decision { object: decision.object.map(|it| secret::unmask(write, it)), ..decision }
        }
        _ => in_context(guard, write, profile, &decide_in_full)?,
    };
    if write.writer.role == Role::Operator {
        keep_own_labels(write, &mut decision);
    }
    let starred =
        guard.policy.pins.iter().filter(|pin| pin.path.iter().any(|it| it.text().contains('*')));
    decision.notices.extend(starred.map(|pin| Notice::StarInPin(pin.path.clone())));
    Ok(decision)
}

/// The edits of a stored object, as the text of saved edits. `None` for a Secret, whose values are
/// never saved, and where the record cannot be read.
pub fn export(guard: &Guard, group: &str, kind: &str, object: &Json) -> Option<String> {
    let profile = Some(Profile::of(group, kind)).filter(|profile| !profile.is_secret)?;
    let export = |context: &Context| {
        let source = RecordSource::open(context, &mut Decision::default());
        source.record.as_ref()?;
        Some(saved::export(context, &source.adapted_edits(context, &mut Decision::default())))
    };
    in_context(guard, &Write::audit(group, kind, object), &profile, &export).ok()?
}

fn in_context<T>(
    guard: &Guard,
    write: &Write,
    profile: &Profile,
    job: &dyn Fn(&Context) -> T,
) -> Result<T, MalformedData> {
    let scope = |reach| move |path: &[_]| scope::of(guard, profile, reach, path);
    let (edits, freeze) = (scope(Reach::Edits), scope(Reach::Freeze));
    let work = &work::plan(guard, write, profile);
    let rules = |scope| Rules {
        policy: &guard.policy,
        schema: &profile.schema,
        scope,
        text_levels: TEXT_LEVELS,
        work,
    };
    Ok(job(&Context::new(guard, write, profile, [rules(&edits), rules(&freeze)])?))
}

fn decide_in_full(context: &Context) -> Decision {
    let mut decision = Decision::default();
    if record_source::is_second_pass(context) {
        return decision;
    }
    let source = RecordSource::open(context, &mut decision);
    match context.write.writer.role {
        Role::Auditor => audit(context, source, &mut decision),
        Role::Editor => editor::write(context, source, &mut decision),
        Role::Operator => operator::write(context, source, &mut decision),
    }
    decision
}

/// Such a label may be what puts the object under guard, and an operator's PUT would take it off.
fn keep_own_labels(write: &Write, decision: &mut Decision) {
    let labels = write.stored.as_ref().and_then(|stored| write::metadata(stored, "labels"));
    let is_sent =
        |key: &str| write::metadata(&write.sent, "labels").is_some_and(|it| it.get(key).is_some());
    let mut kept = Vec::new();
    for label in labels.into_iter().flat_map(|labels| labels.members()) {
        if label.name().starts_with(PREFIX) && !is_sent(&label.name()) {
            let object = decision.object.get_or_insert_with(|| write.sent.clone());
            object.set_at(&["metadata", "labels", &label.name()], Some(label.to_json()));
            kept.push(label.name().into_owned());
        }
    }
    decision.notices.extend((!kept.is_empty()).then_some(Notice::LabelsKept(kept)));
}

fn audit(context: &Context, source: RecordSource, decision: &mut Decision) {
    let Context { rules, sent, .. } = context;
    decision.edits = source.adapted_edits(context, &mut Decision::default());
    decision.tell(Vec::from_iter(decision.edits.in_conflict().cloned()), Event::Conflict);
    if context.is_immutable() {
        return decision.notices.extend(pins::about_immutable(rules, sent));
    }
    decision.tell(adapt::not_in_effect(rules, &decision.edits, sent), Event::Bypassed);
    decision.tell_pins(pins::enforce(rules, &mut sent.clone(), [sent, sent]));
}
