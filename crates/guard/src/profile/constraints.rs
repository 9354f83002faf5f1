//! The API server's rules that tie several fields of one part together.

use json::{Json, Set, Substr};
use merge::{Schema, Tail, path::Path};

use super::quantity;

#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    at: &'static [Tail],
    rule: Rule,
    fields: &'static [&'static str],
    is_broken: fn(&Json, &[&str]) -> bool,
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

/// Fields of one part that do not go together as they are.
#[derive(Eq, Hash, PartialEq)]
pub struct Fault {
    pub rule: Rule,
    /// From the object's root.
    pub fields: Vec<Path>,
}

const HANDLERS: &[Tail] = &["*Probe", "postStart", "preStop"];
const STRATEGIES: &[Tail] = &["strategy", "updateStrategy"];

const fn constraint(
    at: &'static [Tail],
    rule: Rule,
    fields: &'static [&'static str],
    is_broken: fn(&Json, &[&str]) -> bool,
) -> Constraint {
    Constraint { at, rule, fields, is_broken }
}

pub const COMMON: &[Constraint] = &[
    constraint(
        HANDLERS,
        Rule::OneOf,
        &["exec", "httpGet", "tcpSocket", "grpc", "sleep"],
        |part, fields| count(part, fields) != 1,
    ),
    constraint(
        &["seccompProfile", "appArmorProfile"],
        Rule::OneOf,
        &["type", "localhostProfile"],
        |part, _| is(part, "type", "Localhost") != part.get("localhostProfile").is_some(),
    ),
    constraint(
        &["securityContext"],
        Rule::Agreement,
        &["privileged", "allowPrivilegeEscalation"],
        |part, _| {
            is_true(part, "privileged")
                && part.get("allowPrivilegeEscalation").is_some_and(|it| !it.is_true())
        },
    ),
    constraint(&["volumeMounts/*"], Rule::OneOf, &["subPath", "subPathExpr"], has_both),
    constraint(&["spec"], Rule::OneOf, &["minAvailable", "maxUnavailable"], has_both),
    constraint(&["spec"], Rule::Agreement, &["dnsPolicy", "dnsConfig"], |part, _| {
        let servers = part.get("dnsConfig").map_or(0, |it| it.get_items("nameservers").len());
        (is(part, "dnsPolicy", "None") && servers == 0) || servers > 3
    }),
    constraint(
        &["spec"],
        Rule::Agreement,
        &["hostPID", "shareProcessNamespace"],
        |part, fields| fields.iter().all(|field| is_true(part, field)),
    ),
    constraint(&["spec"], Rule::Agreement, &["topologySpreadConstraints"], spreads_twice),
    constraint(
        &["spec"],
        Rule::Agreement,
        &["minReadySeconds", "progressDeadlineSeconds"],
        |part, fields| matches!(numbers(part, fields)[..], [a, b] if a >= b),
    ),
    constraint(
        &["spec"],
        Rule::Agreement,
        &["minReplicas", "maxReplicas"],
        |part, fields| matches!(numbers(part, fields)[..], [a, b] if a > b),
    ),
];

const STRATEGY: Constraint =
    constraint(STRATEGIES, Rule::OneOf, &["type", "rollingUpdate"], |part, _| {
        (is(part, "type", "Recreate") || is(part, "type", "OnDelete"))
            && part.get("rollingUpdate").is_some()
    });
const SURGE: Constraint = constraint(
    &["rollingUpdate"],
    Rule::Agreement,
    &["maxSurge", "maxUnavailable"],
    |part, fields| zeros(part, fields) == 2,
);

pub const ROLLOUT: &[Constraint] = &[STRATEGY, SURGE];
pub const DAEMON_SET: &[Constraint] = &[
    Constraint { rule: Rule::Unused, ..STRATEGY },
    Constraint { is_broken: |part, fields| zeros(part, fields) != 1, ..SURGE },
    // Under `OnDelete`, any two numbers can be stored.
    Constraint { rule: Rule::Agreement, is_broken: rolls_out_both_ways, ..STRATEGY },
];

impl Constraint {
    pub fn faults(all: &[&[Self]], path: &Path, part: &Json) -> Vec<Fault> {
        if Schema::ends_in(path, "resources") {
            return past_limits(path, part);
        }
        let fault = |it: &Self| Fault {
            rule: it.rule,
            fields: it.fields.iter().map(|&it| path.child(it)).collect(),
        };
        let here = all.iter().copied().flatten().filter(|it| Schema::ends_in_any(path, it.at));
        here.filter(|it| (it.is_broken)(part, it.fields)).map(fault).collect()
    }

    /// Whether an edit inside one of the part's fields is a choice of that field over the others.
    pub fn has_alternatives(path: &Path) -> bool {
        Schema::ends_in_any(path, HANDLERS) || Self::is_strategy(path)
    }

    pub fn is_strategy(path: &Path) -> bool {
        Schema::ends_in_any(path, STRATEGIES)
    }
}

fn count(part: &Json, fields: &[&str]) -> usize {
    fields.iter().filter(|field| part.get(field).is_some()).count()
}

fn has_both(part: &Json, fields: &[&str]) -> bool {
    count(part, fields) == 2
}

fn is(part: &Json, field: &str, value: &str) -> bool {
    part.get_str(field).is_some_and(|text| text == value)
}

fn is_true(part: &Json, field: &str) -> bool {
    part.get(field).is_some_and(Json::is_true)
}

fn numbers(part: &Json, fields: &[&str]) -> Vec<u128> {
    fields.iter().filter_map(|field| quantity::nanos(part.get(field)?)).collect()
}

fn zeros(part: &Json, fields: &[&str]) -> usize {
    fields.iter().filter(|&&field| numbers(part, &[field]) == [0] || is(part, field, "0%")).count()
}

fn rolls_out_both_ways(strategy: &Json, _: &[&str]) -> bool {
    let is_broken = |it: &Json| has_both(it, SURGE.fields) && zeros(it, SURGE.fields) != 1;
    !is(strategy, "type", "OnDelete") && strategy.get("rollingUpdate").is_some_and(is_broken)
}

fn spreads_twice(part: &Json, fields: &[&str]) -> bool {
    let mut seen = Set::<String>::default();
    !fields.iter().flat_map(|field| part.get_items(field)).all(|constraint| {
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
