//! A ConfigMap with more edited keys than one request can merge. It has a single edit, of the whole
//! document: each stored key stays, and the operator's new ones arrive.

use json::Json;
use merge::{Base, Edit, Edits, Mine, Rules, Scope, path::Path};

use crate::{
    commands::Commands,
    context::{Context, Draft},
    decision::{Decision, Event},
    ownership::Managers,
    pins,
    record::Source,
    store::{self, Outcome},
};

/// An upgrade takes up to 400,000 instructions for each edited key.
const MAX_EDITED_KEYS: usize = 3000;

/// Decides the write and returns `true`, if it is to such a ConfigMap or makes one.
pub fn write(context: &Context, source: &Source, decision: &mut Decision) -> bool {
    let Context { rules, stored, sent, .. } = context;
    let Some(record) = source.record.as_ref().filter(|record| is_crowded(context, &record.edits))
    else {
        return false;
    };
    let whole = Path::default();
    let mut edit =
        record.edits.get(&whole).cloned().unwrap_or(Edit::new(Mine::Stored, Base::Unknown));
    let (mut draft, mut is_commanded) =
        (Draft { document: sent.clone(), ..Draft::default() }, false);
    if context.is_operators() {
        draft.document = hold(rules, &whole, stored, Some(sent)).unwrap_or_else(|| sent.clone());
        edit.notes.has_moved |= !draft.document.is_spelled_like(sent);
    } else if context.write.commands().is_empty() {
        edit.notes.author = context.author();
        decision.is_change = !context.has_same_fields(stored, sent);
    } else if Commands::read(context, &draft, &mut Vec::new()).ends_everything() {
        is_commanded = true;
    } else {
        return false;
    }
    if !is_commanded {
        draft.edits.insert(whole.clone(), edit);
        decision.tell([whole], Event::Collapsed);
    }
    decision.tell_pins(pins::enforce(rules, &mut draft.document, stored, stored));
    let outcome = Outcome { draft, needs_seal: is_commanded, ..Outcome::default() };
    store::store(context, source, &Managers::read(context), outcome, decision);
    true
}

fn is_crowded(context: &Context, edits: &Edits) -> bool {
    let Context { rules, stored, sent, .. } = context;
    let has_many = |document: &Json| document.fields().nth(MAX_EDITED_KEYS).is_some();
    if !rules.schema.has_only_texts
        || context.is_immutable()
        || !has_many(stored) && !has_many(sent)
    {
        return false;
    }
    if edits.get(&[]).is_some() {
        return true;
    }
    let changed = || stored.paired_fields(sent).filter(|(_, old, new)| old != new).count();
    !context.is_operators()
        && edits.paths().filter(|path| path.depth() == 1).count() + changed() > MAX_EDITED_KEYS
}

/// `sent`, with each guarded value of `stored` that does not follow the operator.
fn hold(rules: &Rules, path: &Path, stored: &Json, sent: Option<&Json>) -> Option<Json> {
    let mut held = sent.cloned();
    match (rules.scope)(path) {
        _ if rules.is_followed(path) => {}
        Scope::Nothing => {}
        Scope::All => held = Some(stored.clone()),
        Scope::Part => {
            for (name, field) in stored.fields() {
                let own = sent.and_then(|sent| sent.get(name));
                let value = hold(rules, &path.child(name.clone()), field, own);
                if value.as_ref() != own {
                    held.get_or_insert_with(Json::empty_object).set_field(name, value);
                }
            }
        }
    }
    held
}
