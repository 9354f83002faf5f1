//! Why a look-up gave no answer. The engine says so in plain text, which is sorted out here.

use std::fmt;

use super::lookups::MAX_LOOKUPS;
use crate::wording;

pub const UNREADABLE_ANSWER: &str = "the engine's answer could not be read";

/// Discovery fails in the same words for a kind that does not exist and a server that is down.
const OUTAGE_MARKERS: [&str; 9] = [
    "ServiceError",
    "HyperError",
    "ServiceUnavailable",
    "InternalError",
    "TooManyRequests",
    "Timeout",
    "timed out",
    "code: 5",
    "code: 429",
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    /// The kind, as `apiVersion/Kind`, is missing from `contextAwareResources`.
    KindNotListed(String),
    /// The capability is missing from `hostCapabilities`.
    CapabilityDenied(&'static str),
    /// The policy server may not do this, such as `get v1/Secret`.
    Forbidden(String),
    /// The cluster does not serve this `apiVersion/Kind`.
    UnknownKind(String),
    /// The request has used up its look-ups.
    Capped,
    /// Anything else. Only this may pass by itself.
    Outage(String),
}

impl Failure {
    /// `None` where the text says that the object does not exist, which is an answer.
    pub(super) fn of_get(text: &str, kind: String) -> Option<Self> {
        if text.contains(&format!("Cannot find {kind} named '")) {
            return None;
        }
        let is_unknown = text.contains("Cannot find resource")
            || (text.contains("error finding resource")
                && !OUTAGE_MARKERS.iter().any(|marker| text.contains(marker)));
        Some(if text.contains("has not been granted access to Kubernetes") {
            Self::KindNotListed(kind)
        } else {
            match Self::of_call(text, "kubernetes/get_resource", format!("get {kind}")) {
                Self::Outage(_) if is_unknown => Self::UnknownKind(kind),
                failure => failure,
            }
        })
    }

    pub(super) fn of_can_i(text: &str) -> Self {
        let action = "create subjectaccessreviews.authorization.k8s.io";
        Self::of_call(text, "kubernetes/can_i", action.to_owned())
    }

    fn of_call(text: &str, capability: &'static str, action: String) -> Self {
        if text.contains("has not been granted access to the '") {
            Self::CapabilityDenied(capability)
        } else if text.contains("ApiError: ") && text.contains("Forbidden") {
            Self::Forbidden(action)
        } else {
            Self::Outage(wording::item(text.trim_start_matches("Host error: ")))
        }
    }

    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Outage(_))
    }
}

/// The cause and its cure.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::KindNotListed(kind) => {
                write!(f, "the policy may not read {kind}; add it to contextAwareResources")
            }
            Self::CapabilityDenied(capability) => {
                write!(f, "the policy may not call {capability}; add it to hostCapabilities")
            }
            Self::Forbidden(action) => write!(
                f,
                "RBAC does not let the policy server {action}; grant that to its service account"
            ),
            Self::UnknownKind(kind) => write!(
                f,
                "the kind {kind} is unknown to the cluster; install its CRD or correct its name"
            ),
            Self::Capped => write!(
                f,
                "one request makes at most {MAX_LOOKUPS} look-ups; check the rest by hand"
            ),
            Self::Outage(text) => write!(f, "the look-up failed ({text}); try again"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classify(text: &str) -> Option<Failure> {
        Failure::of_get(text, "x.io/v1/X".into())
    }

    #[test]
    fn a_name_cannot_pose_as_another_error() {
        assert_eq!(classify("Cannot find x.io/v1/X named 'ApiError: Forbidden'"), None);
    }

    #[test]
    fn discovery_that_is_down_is_not_an_unknown_kind() {
        let discovery = |cause| classify(&format!("error finding resource x.io/v1 / X: {cause}"));
        let unknown = Failure::UnknownKind("x.io/v1/X".into());
        assert_eq!(discovery("ApiError: 404 page not found"), Some(unknown));
        assert!(discovery("ServiceError: client error (Connect)").unwrap().may_pass());
        assert!(discovery("ApiError: busy (Status { code: 503 })").unwrap().may_pass());
    }
}
