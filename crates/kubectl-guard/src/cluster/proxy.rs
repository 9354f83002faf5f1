//! The proxy that the environment gives for a server, as kubectl reads it.

use std::{env, net::IpAddr};

use anyhow::{Context, Result};
use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;

/// `None` where the server is reached directly.
pub fn from_environment(server: &Uri) -> Result<Option<Uri>> {
    let variable = |name: &str| {
        let spellings = [name.to_owned(), name.to_lowercase()];
        spellings.iter().find_map(|name| env::var(name).ok().filter(|value| !value.is_empty()))
    };
    let name = if server.scheme_str() == Some("http") { "HTTP_PROXY" } else { "HTTPS_PROXY" };
    let Some(mut proxy) = variable(name) else { return Ok(None) };
    if is_direct(server, &variable("NO_PROXY").unwrap_or_default()) {
        return Ok(None);
    }
    if !proxy.contains("://") {
        proxy.insert_str(0, "http://");
    }
    proxy.parse().map(Some).with_context(|| format!("{name} is no URL"))
}

fn is_direct(server: &Uri, no_proxy: &str) -> bool {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    if host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback()) {
        return true;
    }
    // Go also takes `*.example.com` and `example.com:6443`, which the matcher does not.
    let port = format!(":{}", server.port_u16().unwrap_or(443));
    let mut exceptions = Vec::new();
    for exception in no_proxy.split(',').map(str::trim) {
        if exception == "*" {
            return true;
        }
        exceptions.push(exception.strip_suffix(&port).unwrap_or(exception).trim_start_matches('*'));
    }
    let matcher = Matcher::builder().all("http://proxy").no(exceptions.join(",")).build();
    matcher.intercept(server).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_out_the_proxy_where_kubectl_does() {
        for (server, no_proxy, expected) in [
            ("https://api.example.com:6443", "", false),
            ("https://api.example.com:6443", "other.test, example.com", true),
            ("https://api.example.com:6443", ".example.com", true),
            ("https://api.example.com:6443", "*.example.com", true),
            ("https://api.example.com:6443", "api.example.com:6443", true),
            ("https://api.example.com:6443", "api.example.com:443", false),
            ("https://api.example.com", "ample.com", false),
            ("https://192.0.2.7", "192.0.2.0/24", true),
            ("https://192.0.2.7", "*", true),
            ("https://192.0.2.7", "192.0.2.8", false),
            ("https://127.0.0.1:6443", "", true),
            ("https://[::1]:6443", "", true),
        ] {
            assert_eq!(
                is_direct(&server.parse().unwrap(), no_proxy),
                expected,
                "{server} {no_proxy}"
            );
        }
    }
}
