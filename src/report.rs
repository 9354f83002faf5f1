//! What the checks have to say about one request, before it becomes a response.

use crate::settings::Action;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Severity {
    /// The request is refused until somebody changes something.
    Deny,
    /// The request is refused because a check could not be made just now.
    Retry,
    /// A finding that does not stop the request. It fails an audit.
    Warn,
    /// Background that is shown whatever the verdict, and never decides it.
    Remark,
    /// What the policy did to the object. It is left out of a denial, which does nothing.
    Done,
}

impl Severity {
    /// For a check whose look-up failed in a way that may pass.
    pub fn retrying(self) -> Self {
        if self == Self::Deny { Self::Retry } else { self }
    }

    pub fn refuses(self) -> bool {
        matches!(self, Self::Deny | Self::Retry)
    }
}

impl From<Action> for Severity {
    fn from(action: Action) -> Self {
        match action {
            Action::Deny => Self::Deny,
            Action::Warn => Self::Warn,
        }
    }
}

#[derive(Debug, Default)]
pub struct Report {
    /// Each text continues a sentence that starts with the object's kind and name.
    pub findings: Vec<(Severity, String)>,
    pub audit_annotations: Vec<(&'static str, String)>,
    /// The message of an audit that passes.
    pub summary: Option<String>,
    /// Whether the object is stored with a flag that nobody has seen.
    pub needs_review: bool,
}

impl Report {
    pub fn add(&mut self, severity: Severity, text: String) {
        let finding = (severity, text);
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    pub fn refuses(&self) -> bool {
        self.findings.iter().any(|(severity, _)| severity.refuses())
    }

    /// Turns every denial into a warning.
    pub fn soften(&mut self) {
        for (severity, _) in &mut self.findings {
            if severity.refuses() {
                *severity = Severity::Warn;
            }
        }
    }

    pub fn append(&mut self, other: Self) {
        for (severity, text) in other.findings {
            self.add(severity, text);
        }
    }
}
