//! `guard + write → decision`: the record that stands, then the merge, ownership, and events.
//!
//! [`decide`] is pure. It knows objects as JSON, and nothing of admission requests or of wording.

#![forbid(unsafe_code)]

mod adapt;
mod commands;
mod context;
mod decision;
mod editor;
mod intent;
mod observe;
mod operator;
mod ownership;
mod pins;
pub mod profile;
pub mod record;
mod record_source;
mod repair;
mod scope;
mod size_budget;
mod store;
mod texts;
mod write;

use merge::{Rules, TEXT_LEVELS};

pub use self::{
    commands::{MAX_PATHS, nearest},
    decision::{CommandFault, Decision, End, Event, Ignored, Kept, Notice, PinState, Repair},
    write::{FROZEN, Guard, KEEP, MalformedData, RECORD, RELEASE, Role, Write, Writer},
};
use self::{context::Context, profile::Profile, record_source::RecordSource, scope::Reach};

/// What to store for one write to a guarded object, and what there is to say about it.
pub fn decide(guard: &Guard, write: &Write) -> Result<Decision, MalformedData> {
    let mut decision = match context::is_uneventful(guard, write) {
        true => Decision::default(),
        false => decide_in_full(guard, write)?,
    };
    let starred =
        guard.policy.pins.iter().filter(|pin| pin.path.iter().any(|it| it.text().contains('*')));
    decision.notices.extend(starred.map(|pin| Notice::StarInPin(pin.path.clone())));
    Ok(decision)
}

fn decide_in_full(guard: &Guard, write: &Write) -> Result<Decision, MalformedData> {
    let profile = &Profile::of(write.group, write.kind);
    let scope = |reach| move |path: &[_]| scope::of(guard, profile, reach, path);
    let (edits, freeze) = (scope(Reach::Edits), scope(Reach::Freeze));
    let rules = |scope| Rules {
        policy: &guard.policy,
        schema: &profile.schema,
        scope,
        text_levels: TEXT_LEVELS,
    };
    let context = &Context::new(guard, write, profile, [rules(&edits), rules(&freeze)])?;
    if record_source::is_second_pass(context) {
        return Ok(Decision::default());
    }
    let mut decision = Decision::default();
    let source = RecordSource::open(context, &mut decision);
    match write.writer.role {
        Role::Auditor => audit(context, source, &mut decision),
        Role::Editor => editor::write(context, source, &mut decision),
        Role::Operator => operator::write(context, source, &mut decision),
    }
    Ok(decision)
}

fn audit(context: &Context, source: RecordSource, decision: &mut Decision) {
    let Context { rules, sent, .. } = context;
    decision.edits = source.adapted_edits(context, &mut Decision::default());
    if context.is_immutable() {
        return decision.notices.extend(pins::about_immutable(rules, sent));
    }
    decision.tell(adapt::not_in_effect(rules, &decision.edits, sent), Event::Bypassed);
    decision.tell_pins(pins::enforce(rules, &mut sent.clone(), [sent, sent]));
}
