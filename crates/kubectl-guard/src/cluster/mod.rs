//! The cluster, as objects to read and to write. A command is a plain sequence of steps, so these block.

mod connection;
mod failure;
mod kinds;
mod object;
mod proxy;
mod transport;

use std::fmt::Write as _;

use anyhow::{Context, Result};
use http::Method;
use json::Json;

use self::transport::{Call, JSON, Transport, encoded};
pub use self::{
    kinds::{Kind, Kinds},
    object::{Object, ObjectName},
    transport::{Refusal, is_refusal},
};
use crate::cli::Global;

const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";

/// As kubectl's.
const PAGE_SIZE: usize = 500;

/// A connection, and the kinds that it can reach.
pub struct Cluster {
    transport: Transport,
    pub kinds: Kinds,
}

/// The objects of one kind.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub kind: &'a Kind,
    /// `None` is all.
    pub namespace: Option<&'a str>,
    /// A label selector, which may be empty.
    pub labels: &'a str,
    pub detail: Detail,
}

/// How much of an object is fetched.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Metadata,
    Whole,
}

/// How a write is sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Create,
    Replace,
    MergePatch,
    StrategicPatch,
    Apply,
    ForcedApply,
}

/// One request that changes an object.
pub struct Write {
    pub verb: Verb,
    pub manager: String,
    pub body: serde_json::Value,
}

/// The answer to a write.
pub struct Written {
    pub object: Object,
    pub warnings: Vec<String>,
}

impl Cluster {
    /// Connects as kubectl would with these flags.
    pub fn connect(options: &Global) -> Result<Self> {
        let transport = Transport::connect(options)?;
        Ok(Self { kinds: Kinds::discover(&transport)?, transport })
    }

    /// That of the kubeconfig's context.
    pub fn default_namespace(&self) -> &str {
        self.transport.client.default_namespace()
    }

    /// A whole object, which must exist.
    pub fn get(&self, name: &ObjectName) -> Result<Object> {
        self.find(name, Detail::Whole)?.with_context(|| format!("there is no {name}"))
    }

    /// `None` where there is no such object.
    pub fn find(&self, name: &ObjectName, detail: Detail) -> Result<Option<Object>> {
        let accept = if detail == Detail::Metadata { METADATA } else { JSON };
        found(name, self.transport.call(Call::get(name.url(), accept)))
    }

    /// [`Self::find`] for several whole objects at once.
    pub fn find_all(&self, names: &[ObjectName]) -> Vec<Result<Option<Object>>> {
        let answers = self.transport.call_all(names.iter().map(|name| Call::get(name.url(), JSON)));
        names.iter().zip(answers).map(|(name, answer)| found(name, answer)).collect()
    }

    /// Gives each page to `visit`, so that no more than one is held.
    pub fn list(
        &self,
        query: Query,
        visit: &mut dyn FnMut(Vec<Object>) -> Result<()>,
    ) -> Result<()> {
        let Query { kind, namespace, labels, detail } = query;
        let accept = if detail == Detail::Metadata { METADATA_LIST } else { JSON };
        let mut token = String::new();
        loop {
            let mut url = format!("{}?limit={PAGE_SIZE}", kind.url(namespace));
            write!(url, "&labelSelector={}&continue={}", encoded(labels), encoded(&token))?;
            let page = self.transport.call(Call::get(url, accept))?.body;
            let items = page.get_items("items").iter();
            visit(items.map(|item| Object::new(kind, item.clone())).collect())?;
            match page.at(&["metadata", "continue"]).and_then(Json::as_str) {
                Some(next) if !next.is_empty() => token = next.into_owned(),
                _ => return Ok(()),
            }
        }
    }

    /// For a kind that has few objects.
    pub fn list_all(&self, query: Query) -> Result<Vec<Object>> {
        let mut all = Vec::new();
        self.list(query, &mut |page| {
            all.extend(page);
            Ok(())
        })?;
        Ok(all)
    }

    /// The OpenAPI document of the kind's group and version.
    pub fn open_api(&self, kind: &Kind) -> Result<Json> {
        Ok(self.transport.call(Call::get(format!("/openapi/v3{}", kind.root()), JSON))?.body)
    }

    /// A refusal never quotes a Secret's values.
    pub fn write(&self, name: &ObjectName, write: &Write, is_dry_run: bool) -> Result<Written> {
        written(name, self.transport.call(write.to_call(name, is_dry_run)))
    }

    /// The dry runs of several writes at once.
    pub fn try_all(&self, writes: &[(&ObjectName, &Write)]) -> Vec<Result<Written>> {
        let calls = writes.iter().map(|(name, write)| write.to_call(name, true));
        let answers = self.transport.call_all(calls);
        writes.iter().zip(answers).map(|((name, _), answer)| written(name, answer)).collect()
    }
}

impl Write {
    fn to_call(&self, name: &ObjectName, is_dry_run: bool) -> Call {
        let (method, content_type) = match self.verb {
            Verb::Create => (Method::POST, JSON),
            Verb::Replace => (Method::PUT, JSON),
            Verb::MergePatch => (Method::PATCH, "application/merge-patch+json"),
            Verb::StrategicPatch => (Method::PATCH, "application/strategic-merge-patch+json"),
            Verb::Apply | Verb::ForcedApply => (Method::PATCH, "application/apply-patch+yaml"),
        };
        let mut url = match self.verb {
            Verb::Create => name.kind.url(Some(&name.namespace)),
            _ => name.url(),
        };
        url += &format!("?fieldManager={}", encoded(&self.manager));
        if self.verb == Verb::ForcedApply {
            url += "&force=true";
        }
        if is_dry_run {
            url += "&dryRun=All";
        }
        Call { method, url, accept: JSON, body: Some((content_type, self.body.to_string())) }
    }
}

fn written(name: &ObjectName, answer: Result<transport::Answer>) -> Result<Written> {
    let answer = answer.map_err(|error| match error.downcast::<Refusal>() {
        Ok(refusal) if name.kind.is_secret() => refusal.without_values().into(),
        Ok(refusal) => refusal.into(),
        Err(error) => error,
    })?;
    Ok(Written { object: Object::new(&name.kind, answer.body), warnings: answer.warnings })
}

fn found(name: &ObjectName, answer: Result<transport::Answer>) -> Result<Option<Object>> {
    match answer {
        Err(error) if is_refusal(&error, http::StatusCode::NOT_FOUND) => Ok(None),
        answer => Ok(Some(Object::new(&name.kind, answer?.body))),
    }
}
