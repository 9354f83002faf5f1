//! `request → JSON and warnings`. An object never passes through a typed struct, which would drop fields.

use std::{fmt, time::Duration};

use anyhow::{Context, Result, anyhow};
use futures::{StreamExt, stream};
use http::{Method, Request, StatusCode, header};
use json::Json;
use kube::Client;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::runtime::{Builder, Runtime};

use super::{connection, failure::Endpoint};
use crate::cli::Global;

/// The media type of whole objects.
pub const JSON: &str = "application/json";

/// The API server gives up on a request after 60 seconds.
const READ_TIMEOUT: Duration = Duration::from_secs(70);
const CALLS_AT_ONCE: usize = 8;

/// kube's client, and the runtime that drives it.
pub struct Transport {
    pub client: Client,
    pub runtime: Runtime,
    pub endpoint: Endpoint,
    /// That of `--request-timeout`.
    timeout: Option<Duration>,
}

/// One request.
pub struct Call {
    pub method: Method,
    pub url: String,
    pub accept: &'static str,
    /// With its content type.
    pub body: Option<(&'static str, String)>,
}

/// A successful response.
pub struct Answer {
    pub body: Json,
    pub warnings: Vec<String>,
}

/// The API server has answered, and said no.
#[derive(Debug)]
pub struct Refusal {
    code: StatusCode,
    message: String,
}

impl Call {
    /// A request without a body.
    pub fn get(url: String, accept: &'static str) -> Self {
        Self { method: Method::GET, url, accept, body: None }
    }
}

impl Transport {
    /// Logs in, and sends no request yet.
    pub fn connect(options: &Global) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let config = runtime.block_on(connection::config(options));
        let mut config = config.context(
            "there is no cluster to talk to; check --kubeconfig, --context or KUBECONFIG",
        )?;
        let timeout = options.request_timeout.filter(|timeout| !timeout.is_zero());
        config.read_timeout = Some(READ_TIMEOUT.max(timeout.unwrap_or_default()));
        let endpoint = Endpoint::of(&config);
        let client = runtime.block_on(async { Client::try_from(config) });
        let client = client.map_err(|error| endpoint.failure(&error))?;
        Ok(Self { client, runtime, endpoint, timeout })
    }

    /// An answer that is no success is a [`Refusal`].
    pub fn call(&self, call: Call) -> Result<Answer> {
        self.runtime.block_on(self.send(call))
    }

    /// The answers, in the order of the calls.
    pub fn call_all(&self, calls: impl Iterator<Item = Call>) -> Vec<Result<Answer>> {
        let answers = stream::iter(calls).map(|call| self.send(call)).buffered(CALLS_AT_ONCE);
        self.runtime.block_on(answers.collect())
    }

    /// Waits for a request for as long as `--request-timeout` allows.
    pub async fn in_time<T>(&self, request: impl Future<Output = kube::Result<T>>) -> Result<T> {
        let answer = match self.timeout {
            Some(timeout) => tokio::time::timeout(timeout, request).await.map_err(|_| {
                anyhow!("the cluster at {} did not answer in {timeout:?}", self.endpoint.server)
            })?,
            None => request.await,
        };
        answer.map_err(|error| self.endpoint.failure(&error))
    }

    async fn send(&self, Call { method, url, accept, body }: Call) -> Result<Answer> {
        let (content_type, body) = body.unwrap_or((JSON, String::new()));
        let request = Request::builder().method(method).uri(url);
        let request =
            request.header(header::ACCEPT, accept).header(header::CONTENT_TYPE, content_type);
        let request = request.body(body.into_bytes().into())?;
        let exchange = async {
            let (head, body) = self.client.send(request).await?.into_parts();
            Ok((head, body.collect_bytes().await?))
        };
        let (head, body) = self.in_time(exchange).await?;
        let body = Json::parse(&String::from_utf8_lossy(&body)).ok();
        if !head.status.is_success() {
            let message = body.as_ref().and_then(|status| status.get_str("message"));
            let message = message.map_or_else(|| head.status.to_string(), String::from);
            return Err(Refusal { code: head.status, message }.into());
        }
        let warnings = head.headers.get_all(header::WARNING).iter();
        Ok(Answer {
            body: body.context("the API server's answer is not JSON, or is nested too deeply")?,
            warnings: warnings
                .map(|header| warning(&String::from_utf8_lossy(header.as_bytes())))
                .collect(),
        })
    }
}

/// The header is `299 - "text"`, where only `"` and `\` are escaped, as they are in JSON.
fn warning(header: &str) -> String {
    let quoted = header.splitn(3, ' ').nth(2).unwrap_or_default();
    serde_json::from_str(quoted).unwrap_or_else(|_| header.to_owned())
}

/// `text` as one step of a URL's path, or one value in its query.
pub fn encoded(text: &str) -> impl fmt::Display {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');
    utf8_percent_encode(text, RESERVED)
}

/// Whether the API server answered with this code.
pub fn is_refusal(error: &anyhow::Error, code: StatusCode) -> bool {
    error.downcast_ref::<Refusal>().is_some_and(|refusal| refusal.code == code)
}

impl Refusal {
    /// Whether the API server could not reach a webhook.
    pub fn is_of_outage(&self) -> bool {
        self.message.starts_with("Internal error occurred: failed calling webhook")
    }

    /// The API server quotes what it finds invalid, and may quote the whole patch.
    pub fn without_values(self) -> Self {
        let names_only = [StatusCode::FORBIDDEN, StatusCode::NOT_FOUND, StatusCode::CONFLICT];
        let is_of_webhook = self.message.starts_with("admission webhook") || self.is_of_outage();
        if names_only.contains(&self.code) || is_of_webhook {
            return self;
        }
        let message =
            format!("{}; the details are left out, since they may quote a Secret", self.code);
        Self { message, ..self }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}
