//! A [`Report`] in the form that Kubewarden expects, within the API server's limits.

use std::collections::BTreeMap;

use json::Json;
use serde::Serialize;

use crate::{
    report::{Report, Severity},
    wording,
    write::Write,
};

/// Flyte shows a 400 to its user, and retries a 403 in silence.
const DENIED: u16 = 400;
const RETRY: u16 = 503;
/// The API server ignores the code of an allowed request, and policy-server's metrics count by it.
const CONFLICT: u16 = 409;

/// The API server cuts warnings that are longer than this in all.
const WARNINGS_BYTES: usize = 4096;
/// Leaves room for `and N more warnings`.
const COUNT_BYTES: usize = 32;
const WARNING_BYTES: usize = 2000;
const FINDING_BYTES: usize = 4096;
const MESSAGE_BYTES: usize = 16 * 1024;

/// The SDK's `ValidationResponse`, except that the object is spliced in as text.
#[derive(Default, Serialize)]
pub struct Response {
    accepted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<u16>,
    #[serde(skip)]
    mutated_object: Option<Json>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    audit_annotations: BTreeMap<&'static str, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Response {
    pub fn allowed() -> Self {
        Self { accepted: true, ..Self::default() }
    }

    pub fn denied(message: &str) -> Self {
        Self {
            message: Some(wording::tidy(message, MESSAGE_BYTES + COUNT_BYTES)),
            code: Some(DENIED),
            ..Self::default()
        }
    }

    pub fn from_report(report: Report, write: &Write) -> Self {
        // The audit scanner shows neither warnings nor patches, only the verdict and its message.
        let fails = |severity: Severity| {
            severity.refuses() || (severity == Severity::Warn && write.is_audit())
        };
        let sentence =
            |text: &str, limit| wording::tidy(&format!("{} {text}", write.describe()), limit);
        let findings = report.findings.iter();
        let (failures, others): (Vec<_>, Vec<_>) = findings.partition(|(s, _)| fails(*s));

        let mut response = Self::allowed();
        if failures.is_empty() {
            response.code = report.needs_review.then_some(CONFLICT);
            response.message = report.summary.map(|text| sentence(&text, FINDING_BYTES));
            for (key, value) in report.audit_annotations {
                response.audit_annotations.insert(key, value);
            }
        } else {
            let mut sentences = failures.iter().map(|(_, text)| sentence(text, FINDING_BYTES));
            response = Self::denied(&wording::join(&mut sentences, " ", MESSAGE_BYTES));
            // A retry cannot help while another finding stands.
            if failures.iter().all(|(severity, _)| *severity == Severity::Retry) {
                response.code = Some(RETRY);
            }
        }
        let shown = others.iter().filter(|(s, _)| response.accepted || *s != Severity::Done);
        response.warnings = fit(shown.map(|(_, text)| sentence(text, WARNING_BYTES)));
        response
    }

    pub fn is_allowed(&self) -> bool {
        self.accepted
    }

    pub fn mutate(&mut self, object: Json) {
        self.mutated_object = Some(object);
    }

    pub fn to_json(&self) -> Vec<u8> {
        let mut text = serde_json::to_string(self).unwrap_or_default();
        if let Some(object) = &self.mutated_object {
            text.pop();
            text.reserve(object.cursor().text().len() + 1024);
            text.push_str(r#","mutated_object":"#);
            object.write(&mut text);
            text.push('}');
        }
        text.into_bytes()
    }
}

fn fit(mut warnings: impl Iterator<Item = String>) -> Vec<String> {
    let mut room = WARNINGS_BYTES - COUNT_BYTES;
    let mut fitting = Vec::new();
    while let Some(warning) = warnings.next() {
        let Some(left) = room.checked_sub(warning.len()) else {
            fitting.push(format!("and {} more", warnings.count() + 1));
            break;
        };
        room = left;
        fitting.push(warning);
    }
    fitting
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_that_do_not_fit_are_counted() {
        let warnings = fit(std::iter::repeat_n("w".repeat(1000), 10));
        assert_eq!(warnings.len(), 5);
        assert_eq!(warnings[4], "and 6 more");
    }

    #[test]
    fn the_sdk_reads_every_field() {
        let mut response = Response::denied("no");
        response.warnings.push("careful".into());
        response.audit_annotations.insert("kept", "/a".into());
        response.mutate(Json::from_valid(r#"{"a":1}"#));
        let read: kubewarden_policy_sdk::response::ValidationResponse =
            serde_json::from_slice(&response.to_json()).unwrap();
        let written: serde_json::Value = serde_json::from_slice(&response.to_json()).unwrap();
        assert_eq!(serde_json::to_value(read).unwrap(), written);
        assert_eq!(written["mutated_object"]["a"], 1);
    }
}
