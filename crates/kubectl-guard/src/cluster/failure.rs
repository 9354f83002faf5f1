//! kube's errors in words that hold no credential. Its own words quote the arguments, environment
//! and output of a credential plugin, and the password of a proxy.

use std::error::Error;

use kube::{Config, client::AuthError};

/// What may be said of a connection when it fails.
pub struct Endpoint {
    /// Without a user or a password.
    pub server: String,
    credential_plugin: String,
}

impl Endpoint {
    /// The server and the credential plugin that `config` names.
    pub fn of(config: &Config) -> Self {
        let url = &config.cluster_url;
        let authority = url.authority().map_or("", |authority| authority.as_str());
        let host = authority.rsplit('@').next().unwrap_or_default();
        let command = config.auth_info.exec.as_ref().and_then(|exec| exec.command.as_deref());
        Self {
            server: format!("{}://{host}", url.scheme_str().unwrap_or("https")),
            credential_plugin: command.unwrap_or("of the kubeconfig").to_owned(),
        }
    }

    /// The error to show for one of kube's.
    pub fn failure(&self, error: &kube::Error) -> anyhow::Error {
        anyhow::anyhow!("cannot talk to the cluster at {}: {}", self.server, self.cause(error))
    }

    fn cause(&self, error: &kube::Error) -> String {
        let mut cause: &(dyn Error + 'static) = match error {
            kube::Error::Api(status) => return status.message.clone(),
            kube::Error::ProxyProtocolUnsupported { .. }
            | kube::Error::ProxyProtocolDisabled { .. } => {
                return "its proxy must be http, https or socks5".to_owned();
            }
            error => error,
        };
        // A token that expires during a command fails deep inside the request.
        loop {
            if let Some(error) = cause.downcast_ref::<AuthError>() {
                return self.login_cause(error);
            }
            match cause.source() {
                Some(source) => cause = source,
                None => return cause.to_string(),
            }
        }
    }

    fn login_cause(&self, error: &AuthError) -> String {
        let plugin = format!("the credential plugin {}", self.credential_plugin);
        match error {
            AuthError::AuthExecRun { status, .. } => format!("{plugin} failed ({status})"),
            AuthError::AuthExecStart(cause) => format!("{plugin} cannot be run: {cause}"),
            AuthError::AuthExecParse(_)
            | AuthError::ExecPluginFailed
            | AuthError::MalformedTokenExpirationDate(_) => {
                format!("{plugin} printed no valid credential")
            }
            AuthError::ReadTokenFile(cause, path) => {
                format!("cannot read {}: {cause}", path.display())
            }
            _ => "the kubeconfig's user has no credential that can be used".to_owned(),
        }
    }
}
