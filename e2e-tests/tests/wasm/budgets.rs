//! What requests may cost. These are counts of instructions and bytes, so no machine's speed matters.

use anyhow::{Result, ensure};
use e2e_tests::{
    costs::{
        self, Workload, deployment,
        samples::Samples,
        texts::{self, ScrapeJobs},
    },
    meter::METER,
    module_path, public_data,
};

use crate::{NO_PUBLIC_DATA, Suite};

const MAX_MODULE_BYTES: u64 = 1_600_000;
/// Room for reading the `formats` setting. Parsing the text would cost many times as much.
const UNUSED_FORMAT: u64 = 20_000;

pub fn register(suite: &mut Suite) {
    type Measure = fn(&Samples) -> Result<u64>;
    let everyday: [(&str, u64, Measure); 6] = [
        ("a Pod with its labels", 100_000, |samples| cost(&samples.labelled_pod())),
        ("the same Pod under the chart's settings", 100_000, |samples| {
            cost(&samples.pod_under_chart())
        }),
        ("a Pod that inherits a label", 200_000, |samples| cost(&samples.injected_pod())),
        ("what a pattern adds", 80_000, |samples| {
            Ok(cost(&samples.pod_with_pattern())?.saturating_sub(cost(&samples.labelled_pod())?))
        }),
        ("a ConfigMap with no edit", 300_000, |samples| cost(&samples.unedited_config_map())),
        ("a reconcile over one edit", 500_000, |samples| cost(&samples.reconcile_over_edit()?)),
    ];
    for (name, budget, measure) in everyday {
        suite.add(&format!("budget: {name}"), None, move || {
            within(measure(&Samples::own())?, budget)
        });
        let data = public_data();
        let skipped = data.is_none().then_some(NO_PUBLIC_DATA);
        suite.add(&format!("budget: {name}, on public data"), skipped, move || {
            within(measure(&Samples::public(&data.unwrap())?)?, budget)
        });
    }
    suite.add("budget: the module's size", None, || {
        within(module_path().metadata()?.len(), MAX_MODULE_BYTES)
    });
    suite.add("budget: ten times the merged fields", None, || tenfold(13, costs::merge));
    suite.add("budget: a Deployment's reconcile over three edits", None, || {
        within(cost(&deployment::reconcile(1)?)?, 1_000_000)
    });
    suite.add("budget: ten times the containers", None, || tenfold(13, deployment::reconcile));
    type Build = fn() -> Result<Workload>;
    let scrape_jobs: [(&str, u64, Build); 4] = [
        ("a repeat over 10 kB of YAML", 400_000, || ScrapeJobs::SMALL.repeat()),
        ("the same repeat as lines", 1_100_000, || ScrapeJobs::SMALL_AS_LINES.repeat()),
        ("an upgrade of 10 kB of YAML", 10_000_000, || ScrapeJobs::SMALL.upgrade()),
        ("a repeat over 40 keys of 20 kB", 26_000_000, || ScrapeJobs::MANY.repeat()),
    ];
    for (name, budget, workload) in scrape_jobs {
        suite.add(&format!("budget: {name}"), None, move || within(cost(&workload()?)?, budget));
    }
    for text in [&texts::YAML, &texts::LINES] {
        let format = text.format;
        suite.add(&format!("budget: an edit of ten times the {format}"), None, || {
            tenfold(15, |scale| Ok(text.edit(scale)))
        });
        suite.add(&format!("budget: an upgrade of ten times the {format}"), None, || {
            tenfold(15, |scale| text.upgrade(scale))
        });
        suite.add(&format!("budget: untouched {format} costs nothing"), None, || {
            within(cost(&text.untouched(true)?)?, cost(&text.untouched(false)?)? + UNUSED_FORMAT)
        });
    }
}

fn cost(workload: &Workload) -> Result<u64> {
    Ok(workload.measure(&METER)?.instructions)
}

fn tenfold(factor: u64, workload: impl Fn(usize) -> Result<Workload>) -> Result<()> {
    within(cost(&workload(10)?)?, factor * cost(&workload(1)?)?)
}

fn within(measured: u64, budget: u64) -> Result<()> {
    println!("{measured}, of a budget of {budget}");
    ensure!(measured <= budget, "it takes {measured}, over its budget of {budget}");
    Ok(())
}
