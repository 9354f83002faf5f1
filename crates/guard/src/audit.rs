//! A look at a stored object, which tells what needs a person's attention.

use crate::{
    context::Context,
    decision::{Decision, Event},
    pins,
    record::Source,
};

/// Reports each flag that nobody has seen, and each edit or pin that the object does not show.
pub fn look(context: &Context) -> Decision {
    let Context { rules, sent, .. } = context;
    let mut decision = Decision::default();
    let edits = Source::open(context, &mut decision).edits(context, &mut Decision::default());
    for (path, edit) in edits.iter().filter(|(_, edit)| edit.notes.needs_review()) {
        let event = match &edit.notes {
            notes if notes.has_conflict => Event::Conflict,
            notes if notes.has_moved => Event::Moved,
            _ => Event::Dormant,
        };
        decision.tell([path.clone()], event);
    }
    if context.is_immutable() {
        decision.notices.extend(pins::about_immutable(rules, sent));
    } else {
        decision.tell(context.not_in_effect(&edits, sent), Event::Bypassed);
        decision.tell_pins(pins::enforce(rules, &mut sent.clone(), sent, sent));
    }
    decision.edits = edits;
    decision
}
