//! While Kubewarden rolls the policy server, one request can meet the old settings in the mutating
//! instance and the new ones in the validating instance, or the other way round.

use json::Json;

use crate::cluster::{Detail, Lookups, ObjectId};

/// Whether the ClusterAdmissionPolicy of this name is between two versions. Kubewarden's controller
/// holds its `PolicyActive` false until only the newest policy server answers.
pub fn is_under_way(policy: &str, lookups: &Lookups) -> bool {
    let id = ObjectId::new("policies.kubewarden.io/v1", "ClusterAdmissionPolicy", "", policy);
    let Ok(Some(policy)) = lookups.get(&id, Detail::Conditions) else { return false };
    let conditions = policy.at(&["status", "conditions"]).and_then(Json::items).unwrap_or_default();
    !conditions.iter().any(|condition| {
        condition.get_str("type").as_deref() == Some("PolicyActive")
            && condition.get_str("status").as_deref() == Some("True")
    })
}
