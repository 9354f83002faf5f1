//! The command line. clap prints the doc comments here as help, so a command's own stands at its
//! variant of [`Command`], and none on the struct of its arguments.

use std::{path::PathBuf, time::Duration};

use clap::{
    ArgAction, Args, Parser, Subcommand, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};
use guard::inspect::State;
use jiff::SignedDuration;

use crate::output::Console;

/// Find, adopt, preview and review the edits that operator-guard keeps.
#[derive(Parser)]
#[command(name = "kubectl-guard", bin_name = "kubectl guard", version)]
#[command(
    after_help = "The exit status is 1 for what --fail-on names or doctor finds, 2 for an error, and otherwise 0."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "Options of kubectl")]
pub struct Global {
    /// The namespace to work in
    #[arg(short, long, global = true)]
    pub namespace: Option<String>,
    /// Look in every namespace
    #[arg(short = 'A', long, global = true)]
    pub all_namespaces: bool,
    /// The kubeconfig's context to use
    #[arg(long, global = true)]
    pub context: Option<String>,
    /// The kubeconfig to use
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<String>,
    /// The kubeconfig's cluster to use
    #[arg(long, global = true)]
    pub cluster: Option<String>,
    /// The kubeconfig's user to use
    #[arg(long, global = true)]
    pub user: Option<String>,
    /// The address of the API server
    #[arg(short, long, global = true, value_name = "URL")]
    pub server: Option<String>,
    /// The name in the API server's certificate, where its address has another
    #[arg(long, global = true, value_name = "NAME")]
    pub tls_server_name: Option<String>,
    /// A certificate to log in with
    #[arg(long, global = true, value_name = "FILE")]
    pub client_certificate: Option<String>,
    /// The key of that certificate
    #[arg(long, global = true, value_name = "FILE")]
    pub client_key: Option<String>,
    /// A bearer token for the API server
    #[arg(long, global = true)]
    pub token: Option<String>,
    /// The certificate of the API server's authority
    #[arg(long, global = true, value_name = "FILE")]
    pub certificate_authority: Option<String>,
    /// Do not check the API server's certificate
    #[arg(long, global = true)]
    pub insecure_skip_tls_verify: bool,
    /// How long to wait for each request, as in 30s or 2m
    #[arg(long, global = true, value_name = "TIME", value_parser = duration)]
    pub request_timeout: Option<Duration>,
    /// The user to impersonate
    #[arg(long = "as", global = true, value_name = "USER")]
    pub as_user: Option<String>,
    /// A group to impersonate; can be repeated
    #[arg(long = "as-group", global = true, value_name = "GROUP")]
    pub as_groups: Vec<String>,
}

impl Global {
    /// The flags by which another command reaches this cluster as this user. The token is left out,
    /// because they get printed.
    pub fn connection_flags(&self) -> Vec<&str> {
        let mut flags = Vec::new();
        for (name, value) in [
            ("--kubeconfig", &self.kubeconfig),
            ("--context", &self.context),
            ("--cluster", &self.cluster),
            ("--user", &self.user),
            ("--server", &self.server),
            ("--tls-server-name", &self.tls_server_name),
            ("--certificate-authority", &self.certificate_authority),
            ("--client-certificate", &self.client_certificate),
            ("--client-key", &self.client_key),
            ("--as", &self.as_user),
        ] {
            if let Some(value) = value {
                flags.extend([name, value]);
            }
        }
        for group in &self.as_groups {
            flags.extend(["--as-group", group]);
        }
        if self.insecure_skip_tls_verify {
            flags.push("--insecure-skip-tls-verify");
        }
        flags
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// List each edit, and how it stands
    #[command(after_help = "Examples:
  kubectl guard status -A
  kubectl guard status cm/coredns -n kube-system -o wide
  kubectl guard status -A --state moved,conflict -l team=shop
  kubectl guard status -A --fail-on conflict,lost")]
    Status(Status),

    /// Show the operator's version of an object against the stored one
    #[command(after_help = "Examples:
  kubectl guard diff cm/coredns -n kube-system
  kubectl guard diff deploy app")]
    Diff(Diff),

    /// Find hand edits that nothing protects
    #[command(after_help = "Examples:
  kubectl guard scan -A --fail-on findings
  kubectl guard scan -A -o values > guards.yaml
  kubectl guard scan rayclusters -n training")]
    Scan(Scan),

    /// Record how objects differ from what their operators shipped
    #[command(after_help = "Examples:
  kubectl guard adopt -A
  kubectl guard adopt deploy/app
  kubectl guard adopt cm/coredns -n kube-system --base shipped.yaml --dry-run")]
    Adopt(Adopt),

    /// Show what an upgrade would store, by the server's dry run
    #[command(after_help = "Examples:
  helm template app ./chart -n shop | kubectl guard preview -n shop -f -
  kubectl guard preview -f release.yaml --summary --fail-on lost,conflict,dormant")]
    Preview(Preview),

    /// Mark flagged edits as seen, or keep present values as edits
    #[command(after_help = "Examples:
  kubectl guard keep cm/coredns /Corefile -n kube-system --reason 'The cache must stay at 120'
  kubectl guard keep secret database /data/password")]
    Keep(Keep),

    /// Give paths back to the operator
    #[command(after_help = "Examples:
  kubectl guard release cm/app /config.json/workers
  kubectl guard release deploy app '*' --dry-run")]
    Release(Paths),

    /// End edits and leave their values, or take off every record and opt-in label
    #[command(after_help = "Examples:
  kubectl guard forget cm/app /config.json/workers
  kubectl guard forget -A --dry-run")]
    Forget(Forget),

    /// Lay exported edits over the manifests on standard input, with no cluster
    #[command(after_help = "Examples:
  helm template app ./chart | kubectl guard render --edits edits.yaml --fail-on conflict,lost")]
    Render(Render),

    /// Check the policy, its guards and the edited objects, in every namespace unless -n names one
    #[command(after_help = "Examples:
  kubectl guard doctor
  kubectl guard doctor -n shop --watch 30")]
    Doctor(Doctor),

    /// Print saved edits, which outlive their objects
    #[command(after_help = "Examples:
  kubectl guard export -A > edits.yaml
  kubectl guard export deploy/app -o values > saved-values.yaml
  kubectl guard export -n shop -o kustomize >> kustomization.yaml")]
    Export(Export),

    /// Import what export printed
    #[command(after_help = "Examples:
  kubectl guard import -f edits.yaml
  kubectl guard export -A --context old | kubectl guard import --context new -f -")]
    Import(Import),

    /// Try label and annotation rules on what runs now, in every namespace unless -n names one
    #[command(after_help = "Examples:
  kubectl guard labels -f values.yaml
  kubectl guard labels -f values.yaml -f labels.yaml -n shop --fail-on findings")]
    Labels(Labels),

    /// Print a shell's completion for the name kubectl-guard
    #[command(after_help = "Examples:
  source <(kubectl guard completion bash)

For completion after `kubectl guard`, put a link to this program on PATH as kubectl_complete-guard.")]
    Completion { shell: clap_complete::Shell },
}

impl Command {
    /// Whether it has `-o wide`.
    pub fn is_wide(&self) -> bool {
        match self {
            Self::Status(Status { listing, .. })
            | Self::Preview(Preview { listing, .. })
            | Self::Labels(Labels { listing, .. }) => listing.output == Format::Wide,
            Self::Scan(scan) => scan.output == ScanFormat::Wide,
            _ => false,
        }
    }
}

#[derive(Args)]
pub struct Status {
    /// Kinds or objects, as in `cm,deploy`, `cm/coredns` or `deploy app`
    #[arg(value_name = "OBJECT")]
    pub objects: Vec<String>,
    /// List only the edits in these states
    #[arg(long = "state", value_name = "STATE,...", value_delimiter = ',', value_parser = state())]
    pub only: Vec<State>,
    /// Look only at the objects that have these labels
    #[arg(short = 'l', long)]
    pub selector: Option<String>,
    #[command(flatten)]
    pub listing: Listing,
    #[command(flatten)]
    pub fail_on: FailOn,
}

#[derive(Args)]
pub struct Diff {
    /// As in `cm/coredns` or `deploy app`
    #[arg(required = true, num_args = 1..=2)]
    pub object: Vec<String>,
}

#[derive(Args)]
pub struct Scan {
    /// Kinds or objects, as in `cm,deploy`, `cm/coredns` or `deploy app`
    #[arg(value_name = "OBJECT")]
    pub objects: Vec<String>,
    #[command(flatten)]
    pub managers: Managers,
    /// What to print
    #[arg(short, long, value_enum, default_value_t)]
    pub output: ScanFormat,
    #[command(flatten)]
    pub fail_on: FailOnFindings,
}

#[derive(Args)]
pub struct Adopt {
    /// As in `cm/coredns` or `deploy app`; without one, all that `scan` finds
    #[arg(num_args = 1..=2)]
    pub object: Vec<String>,
    /// Manifests that hold the object as its operator shipped it; - is standard input
    #[arg(long, value_name = "FILE", requires = "object")]
    pub base: Option<PathBuf>,
    /// Why the edits were made
    #[arg(long)]
    pub reason: Option<String>,
    #[command(flatten)]
    pub managers: Managers,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Args)]
pub struct Preview {
    #[command(flatten)]
    pub files: Files,
    /// Leave out the diffs
    #[arg(long)]
    pub summary: bool,
    /// The upgrade will be run with this flag of Helm's and kubectl's
    #[arg(long)]
    pub force_conflicts: bool,
    #[command(flatten)]
    pub managers: Managers,
    #[command(flatten)]
    pub listing: Listing,
    #[command(flatten)]
    pub fail_on: FailOn,
}

#[derive(Args)]
pub struct Keep {
    #[command(flatten)]
    pub paths: Paths,
    /// Why the edits are kept
    #[arg(long)]
    pub reason: Option<String>,
}

#[derive(Args)]
pub struct Paths {
    /// One object, as in `cm/coredns` or `deploy app`, and then paths as `status` prints them
    #[arg(required = true, value_name = "OBJECT PATH")]
    pub words: Vec<String>,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Args)]
pub struct Forget {
    /// One object and any paths; without an object, all in -n or -A
    #[arg(value_name = "OBJECT PATH")]
    pub words: Vec<String>,
    /// Forget also the edits that no Helm release ships
    #[arg(short, long)]
    pub yes: bool,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Args)]
pub struct Render {
    /// What `export` printed; can be repeated
    #[arg(long, required = true, value_name = "FILE")]
    pub edits: Vec<PathBuf>,
    #[command(flatten)]
    pub fail_on: FailOn,
}

#[derive(Args)]
pub struct Doctor {
    /// How long to watch the edited objects for a fight
    #[arg(long, value_name = "SECONDS", default_value_t = 5)]
    pub watch: u64,
    #[command(flatten)]
    pub listing: Listing,
}

#[derive(Args)]
pub struct Export {
    /// Kinds or objects, as in `cm,deploy`, `cm/coredns` or `deploy app`
    #[arg(value_name = "OBJECT")]
    pub objects: Vec<String>,
    /// What to print
    #[arg(short, long, value_enum, default_value_t)]
    pub output: ExportFormat,
}

#[derive(Args)]
pub struct Import {
    #[command(flatten)]
    pub files: Files,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Args)]
pub struct Labels {
    #[command(flatten)]
    pub files: Files,
    #[command(flatten)]
    pub listing: Listing,
    #[command(flatten)]
    pub fail_on: FailOnFindings,
}

#[derive(Args)]
pub struct Files {
    /// A file of YAML or JSON; - is standard input; can be repeated
    #[arg(short = 'f', long = "filename", required = true, value_name = "FILE")]
    pub names: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Managers {
    /// One more field manager whose changes are a person's; can be repeated
    #[arg(long = "editor", value_name = "MANAGER")]
    pub editors: Vec<String>,
    /// One more field manager whose changes are a program's; can be repeated
    #[arg(long = "operator", value_name = "MANAGER")]
    pub operators: Vec<String>,
}

impl Managers {
    /// For a command that the plugin suggests.
    pub fn as_flags(&self) -> Vec<&str> {
        let editors = self.editors.iter().flat_map(|name| ["--editor", name]);
        let operators = self.operators.iter().flat_map(|name| ["--operator", name]);
        editors.chain(operators).collect()
    }
}

#[derive(Args)]
pub struct Writing {
    /// Let the server and the policy decide, and store nothing
    #[arg(long, action = ArgAction::Set, num_args = 0..=1, require_equals = true, value_name = "WHERE")]
    #[arg(default_value = "none", default_missing_value = "server", value_parser = dry_run())]
    pub dry_run: bool,
}

impl Writing {
    /// What ends a line that says what was written.
    pub fn suffix(&self) -> &'static str {
        if self.dry_run { " (dry run)" } else { "" }
    }
}

#[derive(Args)]
pub struct Listing {
    /// What to print
    #[arg(short, long, value_enum, default_value_t)]
    pub output: Format,
}

#[derive(Args)]
pub struct FailOn {
    /// Exit with 1 if an edit is in one of these states
    #[arg(long = "fail-on", value_name = "STATE,...", value_delimiter = ',', value_parser = state())]
    pub states: Vec<State>,
}

#[derive(Args)]
pub struct FailOnFindings {
    /// Exit with 1 if anything is found
    #[arg(long = "fail-on", value_name = "WHAT", value_parser = ["findings"])]
    what: Option<String>,
}

impl FailOnFindings {
    /// Sets the exit status for this many findings.
    pub fn judge(&self, console: &Console, count: usize) {
        if self.what.is_some() && count > 0 {
            console.fail();
        }
    }
}

/// What `scan` can print.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum ScanFormat {
    /// A table that fits the terminal
    #[default]
    Table,
    /// A table with nothing shortened
    Wide,
    /// An array, with every value in full
    Json,
    /// The chart's `guards` that the findings need
    Values,
}

/// What a listing can be printed as.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    /// A table that fits the terminal
    #[default]
    Table,
    /// A table with nothing shortened
    Wide,
    /// An array, with every value in full
    Json,
}

/// What `export` can print.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum ExportFormat {
    /// One document for each object, for `import` and `render`
    #[default]
    Yaml,
    /// The same as an array
    Json,
    /// The chart's `guards`, each with `restore`
    Values,
    /// The `patches` of a kustomization
    Kustomize,
}

/// kubectl takes a bare number for seconds.
fn duration(text: &str) -> Result<Duration, &'static str> {
    if let Ok(seconds) = text.parse() {
        return Ok(Duration::from_secs(seconds));
    }
    let signed = text.parse::<SignedDuration>().ok();
    signed.and_then(|signed| signed.try_into().ok()).ok_or("write a time as in 500ms, 30s or 2m")
}

/// kubectl's spellings, but for `client`: only the policy knows what a command would do.
fn dry_run() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["none", "server"]).map(|place| place == "server")
}

fn state() -> impl TypedValueParser<Value = State> {
    PossibleValuesParser::new(State::ALL.map(State::name)).try_map(|name| {
        State::ALL.into_iter().find(|state| state.name() == name).ok_or("no such state")
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    /// Its workspace is its own, so it cannot inherit the version.
    #[test]
    fn has_the_version_of_the_chart() {
        let chart =
            crate::files::parse(include_str!("../../../deploy/operator-guard/Chart.yaml"), Ok);
        assert_eq!(chart.unwrap()[0]["version"].as_str(), Cli::command().get_version());
    }

    #[test]
    fn takes_a_dry_run_as_kubectl_spells_it() {
        let is_dry_run = |flags: &[&str]| {
            let cli =
                Cli::try_parse_from([&["guard", "release"], flags, &["cm/app", "*"]].concat());
            let Command::Release(paths) = cli.ok()?.command else { return None };
            Some(paths.writing.dry_run)
        };
        assert_eq!(is_dry_run(&[]), Some(false));
        assert_eq!(is_dry_run(&["--dry-run"]), Some(true));
        assert_eq!(is_dry_run(&["--dry-run=server"]), Some(true));
        assert_eq!(is_dry_run(&["--dry-run=client"]), None);
    }

    #[test]
    fn accepts_every_example_in_its_help() {
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().unwrap().to_string();
            let calls = help.lines().filter(|line| line.starts_with("  "));
            let calls = Vec::from_iter(calls.flat_map(|line| line.split("kubectl ").skip(1)));
            assert!(!calls.is_empty(), "{command} has no example");
            for call in calls {
                let words = shlex::split(call.split(['|', '>', ')']).next().unwrap()).unwrap();
                assert!(Cli::try_parse_from(words).is_ok(), "{call}");
            }
        }
    }
}
