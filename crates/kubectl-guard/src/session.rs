//! What every command works with.

use anyhow::{Result, bail, ensure};
use http::StatusCode;

use crate::{
    cli::Global,
    cluster::{Cluster, Detail, Kind, ObjectName, is_refusal},
    output::{Console, text},
};

pub struct Session<'a> {
    pub options: &'a Global,
    pub cluster: Cluster,
    pub console: &'a Console,
}

impl<'a> Session<'a> {
    pub fn open(options: &'a Global, console: &'a Console) -> Result<Self> {
        Ok(Self { options, cluster: Cluster::connect(options)?, console })
    }

    /// That of `-n`, or else the context's.
    pub fn namespace(&self) -> &str {
        let given = self.options.namespace.as_deref().filter(|it| !it.is_empty());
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
    pub fn suggestion(&self, command: &str, name: &ObjectName, rest: &[String]) -> String {
        let mut words = vec!["guard".to_owned(), command.to_owned(), name.short()];
        words.extend_from_slice(rest);
        if name.kind.is_namespaced {
            words.extend(["-n".to_owned(), name.namespace.clone()]);
        }
        self.kubectl(words)
    }

    /// The same for a command about the namespaces that this one is about.
    pub fn suggestion_in_scope(&self, words: &[String]) -> String {
        let mut all = vec!["guard".to_owned()];
        all.extend_from_slice(words);
        match self.scope() {
            Some(namespace) => all.extend(["-n".to_owned(), namespace.to_owned()]),
            None => all.push("-A".to_owned()),
        }
        self.kubectl(all)
    }

    /// A call of kubectl that reaches this cluster as this user.
    pub fn kubectl(&self, mut words: Vec<String>) -> String {
        words.extend(self.options.connection_flags());
        format!("kubectl {}", text::for_shell(&words))
    }
}
