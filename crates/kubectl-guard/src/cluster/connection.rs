//! `kubectl's flags + the environment → where to connect, and as whom`, by kubectl's rules.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, anyhow, ensure};
use kube::{
    Config,
    config::{self, KubeConfigOptions, Kubeconfig, KubeconfigError, NamedCluster, NamedContext},
};

use super::proxy;
use crate::cli::Global;

/// The name under which the chosen context and cluster are handed to kube.
const CHOSEN: &str = "chosen";

/// The configuration that kubectl would use with these flags.
pub async fn config(options: &Global) -> Result<Config> {
    let own_cluster = || Config::incluster().ok();
    let mut config = chosen(options, own_cluster).await?;
    if config.auth_info.auth_provider.as_ref().is_some_and(|provider| provider.name == "oidc") {
        refresh_through_kubectl(options)?;
        config = chosen(options, own_cluster).await?;
    }
    if let Some(token) = &options.token {
        config.auth_info.token = Some(token.clone().into());
    }
    if options.client_certificate.is_some() {
        config.auth_info.client_certificate = options.client_certificate.clone();
        config.auth_info.client_certificate_data = None;
    }
    if options.client_key.is_some() {
        config.auth_info.client_key = options.client_key.clone();
        config.auth_info.client_key_data = None;
    }
    if options.as_user.is_some() || !options.as_groups.is_empty() {
        config.auth_info.impersonate = options.as_user.clone();
        config.auth_info.impersonate_groups = Some(options.as_groups.clone());
    }
    Ok(config)
}

/// `own_cluster` gives that of the Pod in which the plugin runs, if it does.
async fn chosen(options: &Global, own_cluster: fn() -> Option<Config>) -> Result<Config> {
    let mut kubeconfig = merged(options)?;
    // Only a Pod that was given no cluster at all talks to its own. A broken kubeconfig meant another.
    let names_cluster = [&options.context, &options.cluster, &options.server];
    if kubeconfig.clusters.is_empty()
        && kubeconfig.current_context.is_none()
        && names_cluster.iter().all(|flag| flag.is_none())
    {
        return own_cluster().context("no kubeconfig names one");
    }

    let mut context = context_in(&kubeconfig, options)?;
    let cluster = cluster_in(&kubeconfig, &context.cluster, options)?;
    let has_own_proxy = cluster.proxy_url.as_ref().is_some_and(|url| !url.is_empty());
    context.cluster = CHOSEN.to_owned();
    kubeconfig.clusters =
        vec![NamedCluster { name: CHOSEN.into(), cluster: Some(cluster), ..Default::default() }];
    kubeconfig.contexts =
        vec![NamedContext { name: CHOSEN.into(), context: Some(context), ..Default::default() }];
    kubeconfig.current_context = Some(CHOSEN.to_owned());

    let config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await;
    // kube's errors repeat their causes.
    let mut config = config.map_err(|error| anyhow!("{error}"))?;
    if !has_own_proxy {
        config.proxy_url = proxy::from_environment(&config.cluster_url)?;
    }
    Ok(config)
}

/// The file of `--kubeconfig`, or else those of `KUBECONFIG` that exist, or else the user's own.
fn merged(options: &Global) -> Result<Kubeconfig> {
    if let Some(path) = &options.kubeconfig {
        return read(Path::new(path));
    }
    let paths: Vec<PathBuf> = match env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => env::split_paths(&list).collect(),
        None => env::home_dir().iter().map(|home| home.join(".kube").join("config")).collect(),
    };
    let mut merged = Kubeconfig::default();
    for path in paths {
        // A file that cannot even be looked at is not known to be missing.
        if path.try_exists().unwrap_or(true) {
            merged = merged.merge(read(&path)?)?;
        }
    }
    Ok(merged)
}

fn read(path: &Path) -> Result<Kubeconfig> {
    let mut kubeconfig = Kubeconfig::read_from(path).map_err(|error| match error {
        // The reader quotes the lines around a mistake, and a token may be among them.
        KubeconfigError::Parse(mistake) => {
            let line = mistake.location().map(|place| format!(", at line {}", place.line()));
            anyhow!("{} is no valid kubeconfig{}", path.display(), line.unwrap_or_default())
        }
        error => anyhow!("{error}"),
    })?;
    // kubectl writes `current-context: ""` into a file that has none.
    kubeconfig.current_context.take_if(|name| name.is_empty());
    Ok(kubeconfig)
}

fn context_in(kubeconfig: &Kubeconfig, options: &Global) -> Result<config::Context> {
    let mut context = match options.context.as_ref().or(kubeconfig.current_context.as_ref()) {
        Some(name) => {
            let named = kubeconfig.contexts.iter().find(|named| named.name == *name);
            let context = named.and_then(|named| named.context.clone());
            context.with_context(|| format!("the kubeconfig has no context \"{name}\""))?
        }
        None => config::Context::default(),
    };
    if let Some(cluster) = &options.cluster {
        context.cluster.clone_from(cluster);
    }
    if let Some(user) = &options.user {
        let is_known = kubeconfig.auth_infos.iter().any(|named| named.name == *user);
        ensure!(is_known, "the kubeconfig has no user \"{user}\"");
        context.user = Some(user.clone());
    }
    Ok(context)
}

fn cluster_in(kubeconfig: &Kubeconfig, name: &str, options: &Global) -> Result<config::Cluster> {
    let named = kubeconfig.clusters.iter().find(|named| named.name == name);
    let mut cluster = named.and_then(|named| named.cluster.clone()).unwrap_or_default();
    cluster.server = options.server.clone().or(cluster.server);
    cluster.tls_server_name = options.tls_server_name.clone().or(cluster.tls_server_name);
    ensure!(cluster.server.is_some() || !name.is_empty(), "the kubeconfig has no current context");
    ensure!(cluster.server.is_some(), "the kubeconfig has no server for the cluster \"{name}\"");
    if options.certificate_authority.is_some() || options.insecure_skip_tls_verify {
        cluster.certificate_authority.clone_from(&options.certificate_authority);
        cluster.certificate_authority_data = None;
        cluster.insecure_skip_tls_verify = Some(options.insecure_skip_tls_verify);
    }
    Ok(cluster)
}

/// A provider such as Dex takes each refresh token once. kubectl stores the next one in the
/// kubeconfig, whereas a refresh in this process would log the user out.
fn refresh_through_kubectl(options: &Global) -> Result<()> {
    let mut kubectl = Command::new("kubectl");
    kubectl.args(["get", "--raw", "/version"]).args(options.connection_flags());
    let status = kubectl.stdin(Stdio::null()).stdout(Stdio::null()).status();
    let status = status.context("cannot run kubectl, which refreshes an OIDC token")?;
    ensure!(status.success(), "kubectl could not log in with the OIDC token");
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::{fs, process};

    use clap::Parser;

    use super::*;
    use crate::cli::Cli;

    /// The server that a plugin in a Pod would talk to under this kubeconfig, or why there is none.
    fn server_in_a_pod(kubeconfig: Option<&str>, flags: &[&str]) -> String {
        let path = env::temp_dir().join(format!("kubectl-guard-{}.kubeconfig", process::id()));
        if let Some(text) = kubeconfig {
            fs::write(&path, text).unwrap();
        }
        let words = ["guard", "status", "--kubeconfig", path.to_str().unwrap()];
        let options = Cli::parse_from([&words, flags].concat()).global;
        let own_cluster = || Some(Config::new("https://own.test".parse().unwrap()));
        let config = tokio::runtime::Builder::new_current_thread()
            .build()
            .unwrap()
            .block_on(chosen(&options, own_cluster));
        _ = fs::remove_file(&path);
        config.map_or_else(|error| error.to_string(), |config| config.cluster_url.to_string())
    }

    #[test]
    fn a_pod_talks_to_its_own_cluster_only_where_no_other_is_named() {
        let cluster = "clusters: [{name: far, cluster: {server: 'https://far.test'}}]";
        let whole = format!(
            "{cluster}\ncurrent-context: a\ncontexts: [{{name: a, context: {{cluster: far}}}}]"
        );
        let misspelt = whole.replace("cluster: far", "cluster: fra");
        for (kubeconfig, flags, expected) in [
            (Some("current-context: ''"), &[][..], "https://own.test/"),
            (Some(&whole), &[], "https://far.test/"),
            (Some("{}"), &["--server", "https://far.test"], "https://far.test/"),
            (None, &[], "failed to read kubeconfig"),
            (Some("clusters: [{name: far"), &[], "is no valid kubeconfig"),
            (Some("current-context: gone"), &[], "has no context \"gone\""),
            (Some("{}"), &["--context", "gone"], "has no context \"gone\""),
            (Some("{}"), &["--cluster", "gone"], "has no server for the cluster \"gone\""),
            (Some(cluster), &[], "has no current context"),
            (Some(&misspelt), &[], "has no server for the cluster \"fra\""),
        ] {
            let server = server_in_a_pod(kubeconfig, flags);
            assert!(server.contains(expected), "{kubeconfig:?} {flags:?}: {server}");
        }
    }
}
