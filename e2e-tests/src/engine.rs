//! Runs the module as Kubewarden does: over waPC, in a fresh instance for every call.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use wapc::{WapcHost, WebAssemblyEngineProvider};

#[cfg(feature = "full")]
pub use crate::compiled::EMBEDDED;

/// Answers a host call, given its operation and payload, with JSON or the engine's error text.
pub type Responder = Arc<dyn Fn(&str, &Value) -> Result<Value, String> + Send + Sync>;

pub trait Engine: Sync {
    fn validate(&self, request: &Value, settings: &Value, cluster: &Responder) -> Result<Outcome>;
    /// Why the settings are invalid, if they are.
    fn settings_error(&self, settings: &Value) -> Result<Option<String>>;
    /// The host for the extra passes of a scenario, which are not worth a process each.
    fn in_process(&self) -> &dyn Engine;
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Outcome {
    pub accepted: bool,
    pub code: Option<u16>,
    pub message: Option<String>,
    pub warnings: Vec<String>,
    pub audit_annotations: serde_json::Map<String, Value>,
    pub mutated_object: Option<Value>,
    #[serde(skip)]
    pub exchanges: Vec<Exchange>,
}

/// One host call and its answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub operation: String,
    pub request: Value,
    pub response: Result<Value, String>,
}

impl Outcome {
    /// The message and the warnings, a line each.
    pub fn told(&self) -> String {
        let lines = self.message.iter().chain(&self.warnings);
        lines.cloned().collect::<Vec<_>>().join("\n")
    }
}

/// The module, loaded into a wasm runtime.
pub trait Runtime: Send + Sync {
    fn fresh_instance(&self) -> Result<Box<dyn WebAssemblyEngineProvider>>;
}

/// A host inside this process.
pub struct Embedded(pub Box<dyn Runtime>);

impl Embedded {
    /// A trap or a guest error is an `Err`.
    pub fn call(
        &self,
        function: &str,
        payload: &[u8],
        cluster: &Responder,
    ) -> Result<(Vec<u8>, Vec<Exchange>)> {
        let exchanges = Arc::new(Mutex::new(Vec::new()));
        let (log, cluster) = (exchanges.clone(), cluster.clone());
        let host = WapcHost::new(
            self.0.fresh_instance()?,
            Some(Box::new(move |_, _, _, operation, payload| {
                let request = serde_json::from_slice(payload)?;
                let response = cluster(operation, &request);
                let operation = operation.to_owned();
                let exchange = Exchange { operation, request, response: response.clone() };
                log.lock().expect("no holder panics").push(exchange);
                Ok(serde_json::to_vec(&response?)?)
            })),
        )?;
        let response = host.call(function, payload)?;
        let exchanges = exchanges.lock().expect("no holder panics").clone();
        Ok((response, exchanges))
    }
}

impl Engine for Embedded {
    fn validate(&self, request: &Value, settings: &Value, cluster: &Responder) -> Result<Outcome> {
        let (response, exchanges) = self.call("validate", &payload(request, settings), cluster)?;
        Ok(Outcome { exchanges, ..serde_json::from_slice(&response)? })
    }

    fn settings_error(&self, settings: &Value) -> Result<Option<String>> {
        let (response, _) =
            self.call("validate_settings", settings.to_string().as_bytes(), &no_cluster())?;
        let response: Value = serde_json::from_slice(&response)?;
        Ok((response["valid"] != true).then(|| text(&response["message"]).to_owned()))
    }

    fn in_process(&self) -> &dyn Engine {
        self
    }
}

pub fn payload(request: &Value, settings: &Value) -> Vec<u8> {
    json!({"request": request, "settings": settings}).to_string().into_bytes()
}

pub fn no_cluster() -> Responder {
    Arc::new(|_, _| Err("there is no cluster".to_owned()))
}

/// The string in a JSON value, or the empty one.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
