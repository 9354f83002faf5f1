//! An edit, a repeat and an upgrade of a ConfigMap key that is merged as YAML, or as lines.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Job, Workload, kubectl_edit};
use crate::workloads;

const TEXT: &str = "/data/config";

/// A text of `50 × scale` like sections, which is about 8 kB at scale 1. An editor changes a value
/// in every tenth section, and the next release another value in every fifth.
pub struct Text {
    pub format: &'static str,
    section: fn(n: usize, edited_value: &str, upgraded_value: &str) -> String,
    heading: &'static str,
}

pub const YAML: Text = Text {
    format: "yaml",
    heading: "# What to scrape.\nscrape_configs:\n",
    section: |n, interval, timeout| {
        format!(
            "  - job_name: service-{n}\n    scrape_interval: {interval}\n    scrape_timeout: {timeout}\n    \
             static_configs:\n      - targets: [\"service-{n}.apps.svc:9090\"] # one replica\n"
        )
    },
};

pub const LINES: Text = Text {
    format: "lines",
    heading: "# One block for each zone.\n",
    section: |n, cache, expiry| {
        format!(
            "zone-{n}.example.com:53 {{\n    errors\n    cache {cache}\n    forward . /etc/zones/{n}/resolv.conf {{\n        \
             expire {expiry}\n        prefer_udp\n    }}\n    loadbalance\n    reload\n}}\n"
        )
    },
};

impl Text {
    pub fn edit(&self, scale: usize) -> Workload {
        let edited = self.version(scale, true, false);
        let shipped = workloads::config_map(&self.version(scale, false, false));
        let request = kubectl_edit(&workloads::config_map(&edited), &shipped);
        Workload::new(request, self.settings("config"), Job::patch(TEXT, edited))
    }

    pub fn upgrade(&self, scale: usize) -> Result<Workload> {
        let release = workloads::config_map(&self.version(scale, false, true));
        self.edit(scale).then_applied(&release, Job::patch(TEXT, self.version(scale, true, true)))
    }

    /// A reconcile over an edit of a JSON key, beside a text that nobody changed.
    pub fn untouched(&self, has_format: bool) -> Result<Workload> {
        let config_map = |limit: &str| {
            let mut object = workloads::config_map(&json!({"limit": limit}).to_string());
            object["data"]["untouched"] = self.version(1, false, false).into();
            object
        };
        let mut settings = self.settings("untouched");
        if !has_format {
            json_patch::merge(&mut settings["configMaps"][0], &json!({"formats": null}));
        }
        let (shipped, job) = (config_map("1Gi"), Job::patch("/data/config/limit", "4Gi"));
        Workload::new(kubectl_edit(&config_map("4Gi"), &shipped), settings, job.clone())
            .then_applied(&shipped, job)
    }

    fn settings(&self, key: &str) -> Value {
        json!({"configMaps": [{"name": "inferenceservice-config", "formats": {key: self.format}}]})
    }

    fn version(&self, scale: usize, is_edited: bool, is_upgraded: bool) -> String {
        let section = |n: usize| {
            let edited = if is_edited && n.is_multiple_of(10) { "90s" } else { "30s" };
            let upgraded = if is_upgraded && n.is_multiple_of(5) { "15s" } else { "10s" };
            (self.section)(n, edited, upgraded)
        };
        self.heading.to_owned() + &(0..50 * scale).map(section).collect::<String>()
    }
}

/// Keys that each hold the same list of Prometheus scrape jobs, of about 100 bytes each, with one edit.
#[derive(Clone, Copy)]
pub struct ScrapeJobs {
    pub keys: usize,
    pub jobs: usize,
    /// `None` leaves it to be recognised.
    pub format: Option<&'static str>,
}

impl ScrapeJobs {
    pub const SMALL: Self = Self { keys: 1, jobs: 100, format: None };
    pub const SMALL_AS_LINES: Self = Self { format: Some("lines"), ..Self::SMALL };
    pub const MANY: Self = Self { keys: 40, jobs: 200, format: None };

    pub fn edit(self) -> Workload {
        let request = kubectl_edit(&self.config_map("90s", 9090), &self.config_map("30s", 9090));
        Workload::new(request, self.settings(), self.job(9090))
    }

    pub fn repeat(self) -> Result<Workload> {
        self.edit().then_applied(&self.config_map("30s", 9090), self.job(9090))
    }

    /// The release moves every tenth job to another port.
    pub fn upgrade(self) -> Result<Workload> {
        self.edit().then_applied(&self.config_map("30s", 9091), self.job(9091))
    }

    pub fn settings(self) -> Value {
        json!({"configMaps": [{"name": "inferenceservice-config", "formats": {"*": self.format}}]})
    }

    pub fn config_map(self, interval: &str, port: u16) -> Value {
        let (mut object, text) = (workloads::config_map(""), self.text(interval, port));
        object["data"] = (0..self.keys).map(|n| (format!("scrape-{n:02}.yml"), &*text)).collect();
        object
    }

    fn job(self, port: u16) -> Job {
        Job::patch("/data", self.config_map("90s", port)["data"].take())
    }

    fn text(self, interval: &str, port: u16) -> String {
        let job = |n: usize| {
            let interval = if n == 7 { interval } else { "30s" };
            let port = if n.is_multiple_of(10) { port } else { 9090 };
            format!(
                "- job_name: service-{n}\n  scrape_interval: {interval}\n  static_configs:\n  \
                 - targets:\n    - service-{n}:{port}\n"
            )
        };
        "scrape_configs:\n".to_owned() + &(0..self.jobs).map(job).collect::<String>()
    }
}
