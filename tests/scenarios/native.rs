//! An engine that calls the policy as a library, with the host calls that the module would make.

use std::cell::RefCell;

use anyhow::Result;
use e2e_tests::engine::{Engine, Exchange, Outcome, Responder, payload, text};
use operator_guard::{Access, Cluster, Decision, ObjectQuery};
use serde_json::{Value, json};

pub struct Native;

impl Engine for Native {
    fn validate(&self, request: &Value, settings: &Value, cluster: &Responder) -> Result<Outcome> {
        let host = Host { cluster, exchanges: RefCell::default() };
        let response = operator_guard::validate(&payload(request, settings), &host);
        let exchanges = host.exchanges.into_inner();
        Ok(Outcome { exchanges, ..serde_json::from_slice(&response)? })
    }

    fn settings_error(&self, settings: &Value) -> Result<Option<String>> {
        let response = operator_guard::validate_settings(settings.to_string().as_bytes());
        let response: Value = serde_json::from_slice(&response)?;
        Ok((response["valid"] != true).then(|| text(&response["message"]).to_owned()))
    }

    fn in_process(&self) -> &dyn Engine {
        self
    }
}

struct Host<'a> {
    cluster: &'a Responder,
    exchanges: RefCell<Vec<Exchange>>,
}

impl Host<'_> {
    fn call(&self, operation: &str, request: Value) -> Result<Value, String> {
        let response = (self.cluster)(operation, &request);
        let exchange =
            Exchange { operation: operation.to_owned(), request, response: response.clone() };
        self.exchanges.borrow_mut().push(exchange);
        response
    }
}

impl Cluster for Host<'_> {
    fn get(&self, query: &ObjectQuery) -> Result<String, String> {
        let request = json!({
            "api_version": query.api_version,
            "kind": query.kind,
            "name": query.name,
            "namespace": query.namespace,
            "field_masks": query.field_masks,
            "disable_cache": query.disable_cache,
        });
        Ok(self.call("get_resource", request)?.to_string())
    }

    fn can_i(&self, access: &Access) -> Result<Decision, String> {
        let attributes = json!({
            "verb": access.verb,
            "group": access.group,
            "resource": access.resource,
            "subresource": access.subresource,
            "namespace": access.namespace,
        });
        let review = json!({"user": access.user, "groups": access.groups, "resource_attributes": attributes});
        let request = json!({"subject_access_review": review, "disable_cache": true});
        serde_json::from_value(self.call("can_i", request)?).map_err(|error| error.to_string())
    }
}
