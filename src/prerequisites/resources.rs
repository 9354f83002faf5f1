//! `resources`: a named object must exist, and a named condition of it must be `True`.

use json::Json;

use super::context::{Context, Outcome};
use crate::{
    cluster::{Detail, ObjectId},
    settings::Resource,
    wording,
};

pub(super) fn check(resources: &[Resource], context: &Context, outcome: &mut Outcome) {
    // No update changes which resources an object needs.
    let is_old = context.stored.is_some();
    for resource in resources {
        let id = |namespace: &str| {
            ObjectId::new(&resource.api_version, &resource.kind, namespace, &resource.name)
        };
        let given = resource.namespace.as_deref();
        // The kind may be cluster-scoped, so a message names only a namespace that is known to count.
        let named = id(given.unwrap_or_default());
        let detail = resource.condition.as_ref().map_or(Detail::Metadata, |_| Detail::Conditions);
        let lookup = context.lookups.get(&id(given.unwrap_or(context.namespace())), detail);
        match (lookup, &resource.condition) {
            (Err(failure), _) => outcome.could_not_check(named.to_string(), failure, is_old),
            (Ok(None), _) => outcome
                .add(format!("needs {named}, which does not exist. Create it first."), is_old),
            (Ok(Some(object)), Some(condition)) => {
                let home = object.at(&["metadata", "namespace"]).and_then(Json::as_str);
                if let Some(text) = unmet(&id(&home.unwrap_or_default()), &object, condition) {
                    outcome.add(text, is_old);
                }
            }
            (Ok(Some(_)), None) => {}
        }
    }
}

fn unmet(id: &ObjectId, object: &Json, wanted: &str) -> Option<String> {
    let conditions = object.get("status").map(|status| status.get_items("conditions"));
    let is = |condition: &Json, field, value| condition.get_str(field).as_deref() == Some(value);
    let (named, others): (Vec<_>, Vec<_>) =
        conditions.into_iter().flatten().partition(|condition| is(condition, "type", wanted));
    let state = match named.first() {
        Some(condition) if is(condition, "status", "True") => return None,
        Some(condition) => wording::item(&describe(condition)),
        None => "that condition is not set".to_owned(),
    };
    let mut text = format!("needs {id} to be {}, but {state}.", wording::item(wanted));
    let others: Vec<String> =
        others.iter().filter(|c| !is(c, "status", "True")).map(|other| describe(other)).collect();
    if !others.is_empty() {
        text += &format!(" Also not True: {}.", wording::list(others));
    }
    Some(text + " Wait for its controller, or fix what it reports.")
}

/// `Ready is Unknown (Init: Setup started)`
fn describe(condition: &Json) -> String {
    let field = |name| condition.get_str(name).filter(|text| !text.is_empty());
    let state = format!(
        "{} is {}",
        field("type").unwrap_or_default(),
        field("status").unwrap_or("Unknown".into())
    );
    let details: Vec<_> = [field("reason"), field("message")].into_iter().flatten().collect();
    if details.is_empty() { state } else { format!("{state} ({})", details.join(": ")) }
}
