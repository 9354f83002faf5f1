//! Which workloads the benchmark runs, and under what names.

use anyhow::{Result, ensure};
use e2e_tests::{
    costs::{
        self, Workload, deployment,
        samples::Samples,
        texts::{self, ScrapeJobs},
    },
    public_data,
};

pub struct Entry {
    pub name: String,
    /// Building a workload plays the edit before it, which can fail.
    pub workload: Result<Workload>,
    /// Whether its throughput is measured too.
    pub is_served: bool,
}

pub fn entries() -> Result<Vec<Entry>> {
    let only = crate::option("BENCH_ONLY").unwrap_or_default();
    let mut entries = Vec::new();
    let mut add = |name: String, is_served: bool, workload: &dyn Fn() -> Result<Workload>| {
        if name.contains(&only) {
            entries.push(Entry { name, workload: workload(), is_served });
        }
    };

    let mut origins = vec![("own", Samples::own())];
    match public_data() {
        Some(data) => origins.insert(0, ("public", Samples::public(&data)?)),
        None => println!("Skipped the public requests: ../shared/data is absent."),
    }
    for (index, (origin, samples)) in origins.iter().enumerate() {
        let is_first = index == 0;
        add(format!("{origin}-pod"), is_first, &|| Ok(samples.labelled_pod()));
        add(format!("{origin}-pod-pattern"), false, &|| Ok(samples.pod_with_pattern()));
        // The benchmark's policy-server has no cluster in which to find the owner.
        add(format!("{origin}-pod-injected"), false, &|| Ok(samples.injected_pod()));
        add(format!("{origin}-config-map"), is_first, &|| Ok(samples.unedited_config_map()));
        add(format!("{origin}-reconcile"), is_first, &|| samples.reconcile_over_edit());
    }
    add("ray-job-denied".to_owned(), false, &|| Ok(costs::denied_ray_job()));
    add("jobs-edit".to_owned(), false, &|| Ok(ScrapeJobs::SMALL.edit()));
    add("jobs-repeat".to_owned(), true, &|| ScrapeJobs::SMALL.repeat());
    add("jobs-repeat-as-lines".to_owned(), true, &|| ScrapeJobs::SMALL_AS_LINES.repeat());
    add("jobs-upgrade".to_owned(), true, &|| ScrapeJobs::SMALL.upgrade());
    add("jobs-repeat-of-40-keys".to_owned(), false, &|| ScrapeJobs::MANY.repeat());
    for (scale, suffix) in [(1, ""), (10, "-x10")] {
        add(format!("json-upgrade{suffix}"), false, &|| costs::merge(scale));
        add(format!("deployment{suffix}"), scale == 1, &|| deployment::reconcile(scale));
        for text in [&texts::YAML, &texts::LINES] {
            add(format!("{}-edit{suffix}", text.format), false, &|| Ok(text.edit(scale)));
            add(format!("{}-upgrade{suffix}", text.format), false, &|| text.upgrade(scale));
        }
    }
    for (name, has_format) in [("yaml-untouched-no-format", false), ("yaml-untouched", true)] {
        add(name.to_owned(), false, &|| texts::YAML.untouched(has_format));
    }
    ensure!(!entries.is_empty(), "no workload's name holds {only:?}");
    Ok(entries)
}
