//! `guard + write → decision`
//!
//! [`decide`] is pure. It knows objects as JSON, and nothing of admission requests or of wording.
//! It opens the record, lets `operator` or `editor` work out a document and its edits, and has
//! `store` put the two into the object, with the owners of its fields.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod audit;
mod commands;
mod context;
mod crowded;
mod decision;
mod editor;
#[cfg(not(target_arch = "wasm32"))]
pub mod inspect;
mod operator;
pub mod operators;
mod ownership;
mod pins;
pub mod profile;
pub mod record;
mod repair;
mod saved;
mod scope;
mod secret;
mod size_budget;
mod store;
mod write;
pub mod writers;

#[cfg(not(target_arch = "wasm32"))]
pub use self::saved::{ExportFault, export, render};
pub use self::{
    commands::{MAX_PATHS, MAX_REASON_BYTES, MAX_SEARCHING_PATHS, nearest},
    decision::{
        CommandFault, Decision, End, Event, Ignored, Kept, Notice, Omission, PinState, Repair,
        SavedFault,
    },
    write::{
        FORGET, FROZEN, Guard, IMPORT, KEEP, LAST_APPLIED, MalformedData, PREFIX, REASON, RECORD,
        RELEASE, Write,
    },
    writers::{Role, Writer},
};
use self::{context::Context, profile::Profile, record::Source};

/// What to store for one write to a guarded object, and what there is to say about it.
pub fn decide(guard: &Guard, write: &Write) -> Result<Decision, MalformedData> {
    let profile = &Profile::of(write.group, write.kind);
    let mut decision = match write.writer.role {
        _ if write.is_uneventful(guard) => Decision::default(),
        Role::Auditor if profile.is_secret => Decision::default(),
        Role::Auditor => Context::with(guard, write, profile, &audit::look)?,
        Role::Editor => match editor::without_mistaken_drops(write) {
            Some(mended) => {
                let mut decision = decide_write(guard, &mended, profile)?;
                decision.object.get_or_insert(mended.sent);
                decision
            }
            None => decide_write(guard, write, profile)?,
        },
        Role::Operator => {
            operator::end_fight(guard, write, &|write| decide_write(guard, write, profile))?
        }
    };
    if write.writer.role == Role::Operator {
        operator::keep_own_labels(write, &mut decision);
    }
    for pin in guard.policy.pins.iter().filter(|pin| pin.has_star) {
        decision.notices.push(Notice::StarInPin(pin.path.clone()));
    }
    Ok(decision)
}

fn decide_write(
    guard: &Guard,
    write: &Write,
    profile: &Profile,
) -> Result<Decision, MalformedData> {
    let job = |context: &Context| {
        let mut decision = Decision::default();
        if let Some(edits) = record::of_second_pass(context) {
            decision.edits = edits;
            return decision;
        }
        let source = Source::open(context, &mut decision);
        if crowded::write(context, &source, &mut decision) {
            return decision;
        }
        match context.write.writer.role {
            Role::Operator => operator::write(context, source, &mut decision),
            _ => editor::write(context, source, &mut decision),
        }
        decision
    };
    if !profile.is_secret {
        return Context::with(guard, write, profile, &job);
    }
    let decision = Context::with(guard, &secret::mask(write), profile, &job)?;
    Ok(Decision { object: decision.object.map(|object| secret::unmask(write, object)), ..decision })
}
