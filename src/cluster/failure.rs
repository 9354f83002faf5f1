//! Why a look-up gave no answer.

use std::fmt;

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
    /// The request has used up its look-ups, of which it had this many.
    Capped(usize),
    /// Anything else. Only this may pass by itself.
    Outage(String),
}

impl Failure {
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Outage(_))
    }

    /// The item of the chart's `integrations` that would cure it.
    pub fn integration(&self) -> Option<&'static str> {
        let Self::KindNotListed(kind) = self else { return None };
        let mut parts = kind.split('/');
        crate::kinds::find(parts.next()?, parts.next_back()?)?.integration
    }
}

/// The cause and its cure.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::KindNotListed(kind) => {
                write!(f, "the policy may not read {kind}; add it to contextAwareResources")?;
                match self.integration() {
                    Some(name) => write!(f, ", or {name} to the chart's integrations"),
                    None => Ok(()),
                }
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
            Self::Capped(limit) => {
                write!(f, "one request makes at most {limit} look-ups; check the rest by hand")
            }
            Self::Outage(text) => write!(f, "the look-up failed ({text}); try again"),
        }
    }
}
