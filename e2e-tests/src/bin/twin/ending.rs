//! The two ways in which a history ends early.

use std::{error::Error, fmt};

use crate::{api::Refusal, place::Place};

#[derive(Debug)]
pub struct Failure {
    /// What similar failures have in common.
    pub kind: String,
    pub detail: String,
}

impl Failure {
    pub fn new(what: &str, detail: impl fmt::Display) -> Self {
        Self { kind: what.to_owned(), detail: detail.to_string() }
    }

    pub fn at(what: &str, place: &Place, detail: String) -> Self {
        let is_telling = |field: &&str| !["", "spec", "template", "containers"].contains(field);
        let part = place.0.iter().map(|step| step.field()).find(is_telling).unwrap_or("containers");
        let order = if place.is_order() { "the order of " } else { "" };
        Self::new(&format!("{what}, in {order}{part}"), format!("at {place}, {detail}"))
    }

    pub fn refused(what: &str, refusal: &Refusal) -> Self {
        let causes =
            ["conflict", "Duplicate", "Forbidden", "Required", "Not found", "Invalid", "webhook"];
        let cause = causes.into_iter().find(|cause| refusal.0.contains(cause)).unwrap_or("other");
        Self::new(&format!("{what} ({cause})"), refusal)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.kind, self.detail)
    }
}

impl Error for Failure {}

/// The writer cannot ship this history even without the policy, so there is nothing to compare with.
#[derive(Debug)]
pub struct CutShort;

impl fmt::Display for CutShort {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("the twin itself is refused, or changes at each write")
    }
}

impl Error for CutShort {}
