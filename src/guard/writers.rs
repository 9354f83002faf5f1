//! What the request and the settings say of a writer, and what to tell one that may be sorted wrongly.

use ::guard::{
    RELEASE, Role, Writer,
    writers::{self, Client, EDIT_MANAGER, Rule},
};
use json::Json;

use crate::{selector::Writers, settings::Guard, write::Write};

/// The writer of `sent` over `stored`, which are the objects of `write`.
pub fn sort<'a>(
    write: &Write<'a>,
    guard: &Guard,
    stored: Option<&'a Json>,
    sent: &'a Json,
) -> Writer<'a> {
    if write.is_audit() {
        return Writer::auditor();
    }
    let named = |manager: &str| {
        let is_among =
            |writers: &Writers| writers.includes(write) || writers.names_field_manager(manager);
        if is_among(&guard.editors) {
            return Some(Role::Editor);
        }
        is_among(&guard.operators).then_some(Role::Operator)
    };
    let user = &write.request.user_info;
    let client = Client {
        user: &user.username,
        field_manager: write.field_manager(),
        named: &named,
        is_default_operator: guard.default_operators.matches(&user.username),
        is_in_pod: &|| user.is_in_pod(),
    };
    Writer::sort(&client, &guard.core, stored, sent)
}

/// For a write that changes something, and whose sender may have meant the other role.
pub fn warning(writer: &Writer, guard: &Guard) -> Option<String> {
    let manager = crate::wording::item(&writer.manager);
    let is_named = |writers: &Writers| writers.names_field_manager(&writer.manager);
    let is_for_edits = writers::is_hand_tool(&writer.manager) && writer.manager != writers::KUBECTL;
    match writer.role {
        Role::Editor if writers::is_installer(&writer.manager) && !is_named(&guard.editors) => {
            Some(format!(
                "took this write by {manager} for an edit, because editors lists the writer, so later upgrades cannot change these values. Run {manager} as another user, and set {RELEASE} for what its upgrades recorded."
            ))
        }
        Role::Operator if writer.rule == Rule::Shipper => Some(format!(
            "took this write for an upgrade, because the same tool shipped the object. If it is an edit, write with the field manager {EDIT_MANAGER}, as in --field-manager={EDIT_MANAGER}."
        )),
        Role::Operator if is_for_edits && !is_named(&guard.operators) => Some(format!(
            "took this {manager} for an operator's write, so the change is not kept. If it is an edit, add --field-manager={EDIT_MANAGER}, or list the writer under editors."
        )),
        _ => None,
    }
}
