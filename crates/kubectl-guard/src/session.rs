//! What every command works with.

use anyhow::{Result, bail, ensure};
use http::StatusCode;

use crate::{
    cli::Global,
    cluster::{Cluster, Detail, Kind, ObjectName, is_refusal},
    output::{Console, text},
};

/// The flags, the cluster that they lead to, and the terminal.
pub struct Session<'a> {
    pub options: &'a Global,
    pub cluster: Cluster,
    pub console: &'a Console,
}

impl<'a> Session<'a> {
    /// Connects, and learns the cluster's kinds.
    pub fn open(options: &'a Global, console: &'a Console) -> Result<Self> {
        Ok(Self { options, cluster: Cluster::connect(options)?, console })
    }

    /// That of `-n`, or else the context's.
    pub fn namespace(&self) -> &str {
        let given = self.options.namespace.as_deref().filter(|name| !name.is_empty());
        given.unwrap_or(self.cluster.default_namespace())
    }

    /// The namespace to list, or `None` for all.
    pub fn scope(&self) -> Option<&str> {
        (!self.options.all_namespaces).then(|| self.namespace())
    }

    /// A list of a misspelt namespace is empty, and that must not pass for an all-clear.
    pub fn check_namespace(&self) -> Result<()> {
        let Some(namespace) = self.scope() else { return Ok(()) };
        let name = ObjectName::new(self.cluster.kinds.typed("namespaces")?, "", namespace);
        match self.cluster.find(&name, Detail::Metadata) {
            Ok(None) => bail!("there is no namespace \"{namespace}\""),
            // Whoever has rights in a namespace need not have the right to read it.
            Err(error) if !is_refusal(&error, StatusCode::FORBIDDEN) => Err(error),
            _ => Ok(()),
        }
    }

    /// The object that a file names. As with kubectl, the file's namespace must agree with `-n`.
    pub fn name_in_file(
        &self,
        kind: Kind,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<ObjectName> {
        let name = ObjectName::new(kind, namespace.unwrap_or(self.namespace()), name);
        if let Some(given) = self.options.namespace.as_ref().filter(|_| name.kind.is_namespaced) {
            ensure!(*given == name.namespace, "the file has {name}, but -n names {given}");
        }
        Ok(name)
    }

    /// A command of this plugin for the object on this cluster, to be pasted into a shell.
    pub fn suggestion(&self, command: &str, name: &ObjectName, rest: &[&str]) -> String {
        let scope: &[&str] = if name.kind.is_namespaced { &["-n", &name.namespace] } else { &[] };
        self.kubectl(&[&["guard", command, &name.short()], rest, scope].concat())
    }

    /// The same for a command about the namespaces that this one is about.
    pub fn suggestion_in_scope(&self, command: &str, rest: &[&str]) -> String {
        let scope = self.scope().map_or(vec!["-A"], |namespace| vec!["-n", namespace]);
        self.kubectl(&[&["guard", command], rest, &scope].concat())
    }

    /// A call of kubectl that reaches this cluster as this user.
    pub fn kubectl(&self, words: &[&str]) -> String {
        format!("kubectl {}", text::for_shell(&[words, &self.options.connection_flags()].concat()))
    }
}
