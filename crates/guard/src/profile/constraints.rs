//! The API server's rules that tie several fields of one part together.

use json::{Json, Set, Substr};
use merge::{
    Schema, Tail,
    path::{Path, Step},
};

use self::{
    Check::{AtMost, AtMostOne, Below, Custom, ExactlyOne, Excludes, Needs, Typed},
    Test::{False, Given, Is, True, Zero},
};
use super::{containers, quantity};

#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    at: &'static [Tail],
    rule: Rule,
    fields: &'static [&'static str],
    check: Check,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Rule {
    /// A part is of one of several types, each with fields of its own.
    OneOf,
    /// The same, where the API server accepts the other type's fields and ignores them.
    Unused,
    /// A value contradicts another.
    Agreement,
    Limit,
}

/// What a constraint asks of its fields.
#[derive(Clone, Copy, Debug)]
enum Check {
    ExactlyOne,
    AtMostOne,
    /// The first is a type. Of the others, only the one that goes with it is there.
    Typed(&'static [&'static str]),
    /// Where the first passes the one test, the second passes the other.
    Needs(Test, Test),
    /// Where the first passes the one test, the second fails the other.
    Excludes(Test, Test),
    AtMost,
    Below,
    /// It tells whether the part is broken.
    Custom(fn(&Json) -> bool),
}

#[derive(Clone, Copy, Debug)]
enum Test {
    Given,
    True,
    False,
    Zero,
    Is(&'static [&'static str]),
}

/// Fields of one part that do not go together as they are.
#[derive(Eq, Hash, PartialEq)]
pub struct Fault {
    pub rule: Rule,
    /// From the object's root.
    pub fields: Vec<Path>,
}

const HANDLERS: &[Tail] = &["*Probe", "postStart", "preStop"];
const STRATEGIES: &[Tail] = &["strategy", "updateStrategy"];
const SPEC: &[Tail] = &["spec"];
const MOUNTS: &[Tail] = &["volumeMounts/*"];
const TOLERATIONS: &[Tail] = &["tolerations/*"];
const EXPRESSIONS: &[Tail] = &["matchExpressions/*"];
const PEERS: &[Tail] = &["ingress/*/from/*", "egress/*/to/*"];
const VOLUME_SOURCES: &[&str] = &[
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "hostPath",
    "image",
    "nfs",
    "persistentVolumeClaim",
    "projected",
    "secret",
];
const SURGE_FIELDS: [&str; 2] = ["maxSurge", "maxUnavailable"];

const fn one_of(at: &'static [Tail], fields: &'static [&'static str], check: Check) -> Constraint {
    Constraint { at, rule: Rule::OneOf, fields, check }
}

const fn agreement(
    at: &'static [Tail],
    fields: &'static [&'static str],
    check: Check,
) -> Constraint {
    Constraint { at, rule: Rule::Agreement, fields, check }
}

#[rustfmt::skip]
pub const COMMON: &[Constraint] = &[
    one_of(HANDLERS, &["exec", "httpGet", "tcpSocket", "grpc", "sleep"], ExactlyOne),
    one_of(&["seccompProfile", "appArmorProfile"], &["type", "localhostProfile"], Typed(&["Localhost"])),
    one_of(&["env/*"], &["value", "valueFrom"], AtMostOne),
    one_of(&["volumes/*"], VOLUME_SOURCES, AtMostOne),
    one_of(MOUNTS, &["subPath", "subPathExpr"], AtMostOne),
    one_of(SPEC, &["minAvailable", "maxUnavailable"], AtMostOne),
    one_of(&["backend", "defaultBackend"], &["service", "resource"], AtMostOne),
    one_of(&["service/port"], &["name", "number"], AtMostOne),
    one_of(PEERS, &["ipBlock", "podSelector"], AtMostOne),
    one_of(PEERS, &["ipBlock", "namespaceSelector"], AtMostOne),
    one_of(
        &["metrics/*"],
        &["type", "resource", "containerResource", "pods", "object", "external"],
        Typed(&["Resource", "ContainerResource", "Pods", "Object", "External"]),
    ),
    one_of(
        &["metrics/*/*/target"],
        &["type", "averageUtilization", "averageValue", "value"],
        Typed(&["Utilization", "AverageValue", "Value"]),
    ),
    agreement(&["securityContext"], &["privileged", "allowPrivilegeEscalation"], Excludes(True, False)),
    // The API server takes this one, and the kubelet then starts no container.
    agreement(&["securityContext"], &["runAsNonRoot", "runAsUser"], Excludes(True, Zero)),
    agreement(MOUNTS, &["recursiveReadOnly", "readOnly"], Needs(Is(&["Enabled", "IfPossible"]), True)),
    agreement(TOLERATIONS, &["operator", "value"], Excludes(Is(&["Exists"]), Given)),
    agreement(TOLERATIONS, &["tolerationSeconds", "effect"], Needs(Given, Is(&["NoExecute"]))),
    agreement(EXPRESSIONS, &["operator", "values"], Excludes(Is(&["Exists", "DoesNotExist"]), Given)),
    agreement(EXPRESSIONS, &["operator", "values"], Needs(Is(&["In", "NotIn", "Gt", "Lt"]), Given)),
    agreement(&["topologySpreadConstraints/*"], &["minDomains", "whenUnsatisfiable"], Needs(Given, Is(&["DoNotSchedule"]))),
    agreement(&["*gress/*/ports/*"], &["port", "endPort"], AtMost),
    agreement(SPEC, &["hostPID", "shareProcessNamespace"], Excludes(True, True)),
    agreement(SPEC, &["hostNetwork", "hostUsers"], Excludes(True, False)),
    agreement(SPEC, &["hostPID", "hostUsers"], Excludes(True, False)),
    agreement(SPEC, &["hostIPC", "hostUsers"], Excludes(True, False)),
    agreement(SPEC, &["minReadySeconds", "progressDeadlineSeconds"], Below),
    agreement(SPEC, &["minReplicas", "maxReplicas"], AtMost),
    agreement(SPEC, &["dnsPolicy", "dnsConfig"], Custom(has_wrong_name_servers)),
    agreement(SPEC, &["topologySpreadConstraints"], Custom(spreads_twice)),
];

const STRATEGY: Constraint =
    one_of(STRATEGIES, &["type", "rollingUpdate"], Excludes(Is(&["Recreate", "OnDelete"]), Given));
const SURGE: Constraint =
    agreement(&["rollingUpdate"], &SURGE_FIELDS, Custom(|part| zeros(part) == 2));

pub const ROLLOUT: &[Constraint] = &[STRATEGY, SURGE];
pub const DAEMON_SET: &[Constraint] = &[
    Constraint { rule: Rule::Unused, ..STRATEGY },
    Constraint { check: Custom(|part| zeros(part) != 1), ..SURGE },
    // Under `OnDelete`, any two numbers can be stored.
    Constraint { rule: Rule::Agreement, check: Custom(rolls_out_both_ways), ..STRATEGY },
];

impl Constraint {
    /// What is wrong among the fields of the object `part`.
    pub fn faults(all: &[&[Self]], path: &Path, part: &Json) -> Vec<Fault> {
        if Schema::ends_in(path, "resources") {
            return past_limits(path, part);
        }
        let fault = |broken: &Self| Fault {
            rule: broken.rule,
            fields: broken.fields.iter().map(|&field| path.child(field)).collect(),
        };
        let here = all.iter().copied().flatten().filter(|rule| Schema::ends_in_any(path, rule.at));
        let broken = here.filter(|constraint| constraint.is_broken(part));
        broken.map(fault).chain(containers::faults(path, part)).collect()
    }

    /// Whether the part is a probe or a hook, which has exactly one way to act.
    pub fn is_handler(path: &Path) -> bool {
        Schema::ends_in_any(path, HANDLERS)
    }

    pub fn is_strategy(path: &Path) -> bool {
        Schema::ends_in_any(path, STRATEGIES)
    }

    fn is_broken(&self, part: &Json) -> bool {
        // To the API server an empty string is no value, as in `value: ""` beside `valueFrom`.
        let given = |field: &str| part.get(field).filter(|value| value.text() != "\"\"");
        let value = |at: usize| given(self.fields.get(at)?);
        let count = || self.fields.iter().filter_map(|field| given(field)).count();
        let numbers = || value(0).and_then(quantity::nanos).zip(value(1).and_then(quantity::nanos));
        match self.check {
            ExactlyOne => count() != 1,
            AtMostOne => count() > 1,
            Typed(types) => types.iter().zip(1..).any(|(&name, at)| {
                value(0).and_then(Json::as_str).is_some_and(|text| text == name)
                    != value(at).is_some()
            }),
            Needs(first, second) => first.passes(value(0)) && !second.passes(value(1)),
            Excludes(first, second) => first.passes(value(0)) && second.passes(value(1)),
            AtMost => numbers().is_some_and(|(low, high)| low > high),
            Below => numbers().is_some_and(|(low, high)| low >= high),
            Custom(is_broken) => is_broken(part),
        }
    }
}

/// How many faults `value` has at any depth.
pub fn count_faults(path: &Path, value: &Json) -> usize {
    if let Some(items) = value.items() {
        let path = path.child(Step::any_item());
        return items.iter().map(|item| count_faults(&path, item)).sum();
    }
    if !value.is_object() {
        return 0;
    }
    let inner = value.fields().map(|(name, field)| count_faults(&path.child(name.clone()), field));
    Constraint::faults(&[COMMON], path, value).len() + inner.sum::<usize>()
}

impl Test {
    fn passes(self, value: Option<&Json>) -> bool {
        value.is_some_and(|value| match self {
            Given => true,
            True => value.is_true(),
            False => !value.is_true(),
            Zero => value.text() == "0",
            Is(texts) => value.as_str().is_some_and(|text| texts.contains(&&*text)),
        })
    }
}

fn has_wrong_name_servers(pod: &Json) -> bool {
    let servers = pod.get("dnsConfig").map_or(0, |config| config.get_items("nameservers").len());
    (Is(&["None"]).passes(pod.get("dnsPolicy")) && servers == 0) || servers > 3
}

fn zeros(rolling_update: &Json) -> usize {
    let is_zero =
        |value: &&Json| quantity::nanos(value) == Some(0) || Is(&["0%"]).passes(Some(value));
    SURGE_FIELDS.iter().filter_map(|field| rolling_update.get(field)).filter(is_zero).count()
}

fn rolls_out_both_ways(strategy: &Json) -> bool {
    let is_broken = |part: &Json| {
        SURGE_FIELDS.iter().all(|field| part.get(field).is_some()) && zeros(part) != 1
    };
    !Is(&["OnDelete"]).passes(strategy.get("type"))
        && strategy.get("rollingUpdate").is_some_and(is_broken)
}

fn spreads_twice(pod: &Json) -> bool {
    let mut seen = Set::<String>::default();
    !pod.get_items("topologySpreadConstraints").iter().all(|constraint| {
        let pair = ["topologyKey", "whenUnsatisfiable"].map(|field| constraint.get_str(field));
        seen.insert(pair.map(Option::unwrap_or_default).join(" "))
    })
}

fn past_limits(path: &Path, resources: &Json) -> Vec<Fault> {
    let is_past = |&(name, request): &(&Substr, &Json)| {
        let limit = resources.at(&["limits", name]).and_then(quantity::nanos);
        // GPUs and huge pages cannot be overcommitted.
        let is_exact = name.starts_with("hugepages-")
            || (name.contains('/') && !name.contains("kubernetes.io/"));
        match (quantity::nanos(request), limit) {
            (Some(request), Some(limit)) => request > limit || (is_exact && request != limit),
            (request, _) => request.is_some() && is_exact,
        }
    };
    let fault = |(name, _): (&Substr, _)| Fault {
        rule: Rule::Limit,
        fields: ["requests", "limits"].map(|side| path.child(side).child(name.clone())).into(),
    };
    resources
        .get("requests")
        .into_iter()
        .flat_map(Json::fields)
        .filter(is_past)
        .map(fault)
        .collect()
}
