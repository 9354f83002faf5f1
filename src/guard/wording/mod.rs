//! `decision → sentences`. Each continues a sentence that starts with the object's kind and name,
//! and names paths and line numbers, never values.

mod audience;
mod events;
mod notices;

use ::guard::{Decision, Role};

pub use self::audience::{Audience, Instance};
use crate::report::Report;

pub fn report(decision: &Decision, audience: Audience) -> Report {
    let mut report = Report::default();
    events::word(&decision.events, audience, &mut report);
    decision.notices.iter().for_each(|notice| notices::word(notice, audience, &mut report));
    if audience.role == Role::Auditor {
        report.summary = notices::summary(&decision.edits);
    }
    report
}
