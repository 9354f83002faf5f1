//! A Service's `type`, and the fields that only some types may have.

use json::{Json, Set};
use merge::{Schema, path::Path};

use super::repairer::{Cause, Repairer};
use crate::{
    decision::Repair,
    profile::{ALLOCATED, Fault, Rule},
};

/// A later one may depend on an earlier one. Each port's `nodePort` comes after them.
const DEPENDENT: [&str; 11] = [
    "externalName",
    "externalTrafficPolicy",
    "internalTrafficPolicy",
    "allocateLoadBalancerNodePorts",
    "loadBalancerClass",
    "loadBalancerSourceRanges",
    "healthCheckNodePort",
    "clusterIP",
    "clusterIPs",
    "ipFamilies",
    "ipFamilyPolicy",
];

const ADDRESSES: [&str; 4] = ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"];

impl Repairer<'_> {
    pub(super) fn repair_service(&mut self, spec: &Path) {
        // Of the old type's fields, this is the one that the API server does not drop by itself.
        let ranges = spec.child("loadBalancerSourceRanges");
        if !self.is_held(&ranges) && !self.allows(spec, &ranges) {
            self.drop_leftovers(&Fault {
                rule: Rule::OneOf,
                fields: vec![spec.child("type"), ranges],
            });
        }
        if !self.is_held(spec) && !self.is_held(&Path::default().child("metadata")) {
            return;
        }
        self.repair_ports(&spec.child("ports"));
        self.keep_default_of(&spec.child("sessionAffinity"), &spec.child("sessionAffinityConfig"));

        let ports = self.items(&[spec.child("ports")]);
        let mut fields = Vec::from(DEPENDENT.map(|field| spec.child(field)));
        fields.extend(ports.iter().map(|(port, _)| port.child("nodePort")));
        let (kind, name) = (spec.child("type"), spec.child("externalName"));
        if self.cause == Cause::Release && self.allows(spec, &name) && self.merged(&name).is_none()
        {
            self.keep_stored(&kind);
            self.keep_stored(&name);
        }
        for field in &fields {
            if self.is_wanted(field)
                && !self.is_held(&kind)
                && self.merged(&kind) != self.stored(&kind)
                && self.stored(field).is_some()
                && !self.allows(spec, field)
            {
                self.keep_stored(&kind);
                self.warn(Repair::Tied, &kind);
            }
        }

        let is_editors_type =
            self.cause == Cause::Merge && self.merged(&kind) != self.shipped(&kind);
        // A load balancer's class cannot change, and this Service is one already by the editor's doing.
        let class = spec.child("loadBalancerClass");
        if self.is_held(&kind)
            && self.merged(&kind) == self.stored(&kind)
            && self.allows(spec, &class)
            && self.merged(&class) != self.stored(&class)
        {
            self.keep_stored(&class);
            self.mark_conflict(&kind);
            self.warn(Repair::Tied, &kind);
        }
        let mut node_ports = Vec::new();
        for field in &fields {
            if !self.allows(spec, field) {
                self.drop_dependent(field, &kind, is_editors_type);
                continue;
            }
            if is_editors_type && !self.is_held(&kind) {
                self.mark_conflict(field);
            }
            if field.last().is_some_and(|name| name == "nodePort") {
                node_ports.push(field);
            } else if is_editors_type || Schema::ends_in_any(field, ALLOCATED) {
                self.keep_dependent(spec, field);
            }
        }
        self.keep_node_ports(spec, &node_ports);
    }

    fn repair_ports(&mut self, ports: &Path) {
        let list = std::slice::from_ref(ports);
        self.keep_distinct(list, &["name"]);
        self.keep_distinct(list, &["port", "protocol"]);
        self.keep_distinct(list, &["nodePort", "protocol"]);
        // Only a port that is alone may go without a name.
        let is_unnamed = |(_, port): &(Path, Json)| port.get("name").is_none();
        for is_last_resort in [false, true] {
            let mut items = self.items(list);
            if items.len() > 1 && items.iter().any(is_unnamed) {
                items.retain(|item| is_last_resort || is_unnamed(item));
                self.part_items(
                    &Vec::from_iter(items.into_iter().map(|(path, _)| path)),
                    &["port"],
                );
            }
        }
        // Between them, the two sides have removed every port.
        if [self.stored(ports), self.shipped(ports)].iter().all(Option::is_some)
            && self.merged(ports).is_none()
        {
            self.keep_stored(ports);
            self.mark_conflict(ports);
            self.warn(Repair::Tied, ports);
        }
    }

    fn drop_dependent(&mut self, field: &Path, kind: &Path, is_editors_type: bool) {
        let is_wanted = self.is_wanted(field);
        if self.merged(field).is_none()
            || self.is_pinned(field)
            || !(is_wanted || is_editors_type || self.cause == Cause::Release)
        {
            return;
        }
        let schema = self.context.rules.schema;
        let is_chosen =
            self.merged(field).is_some_and(|value| !schema.is_default(field, &value, None))
                && !Schema::ends_in_any(field, ALLOCATED);
        self.set(field, None);
        if is_wanted {
            self.draft.withdraw(field);
            self.warn(Repair::Clash, field);
        } else if self.cause == Cause::Merge {
            if is_chosen {
                self.mark_conflict(kind);
            }
            self.warn(Repair::Tied, kind);
        }
    }

    /// The API server would put most of these back after admission. But a write that lacks them
    /// looks like a change, and would be stamped as one.
    fn keep_dependent(&mut self, spec: &Path, field: &Path) {
        let is_of_addresses = field.last().is_some_and(|name| ADDRESSES.contains(&&**name.text()));
        let is_given_up = is_of_addresses
            && (self.changes(spec, "ipFamilyPolicy") || self.changes(spec, "ipFamilies"));
        if let Some(value) = self.left_out(field)
            && !is_given_up
            && self.may_fill_in(spec)
        {
            self.set(field, Some(value));
            // Without the operator's ranges, the editor's load balancer would admit everybody.
            if Schema::ends_in(field, "loadBalancerSourceRanges") {
                let kind = spec.child("type");
                self.mark_conflict(&kind);
                self.warn(Repair::Tied, &kind);
            }
        }
    }

    /// The same for each port's `nodePort`, unless another port has come to ask for that number.
    fn keep_node_ports(&mut self, spec: &Path, fields: &[&Path]) {
        let allocates = self.merged(&spec.child("allocateLoadBalancerNodePorts"));
        if allocates.is_some_and(|switch| !switch.is_true()) || !self.may_fill_in(spec) {
            return;
        }
        let claim = |number: Option<&Json>, port: &Json| {
            [number, port.get("protocol")].map(|value| value.map(Json::canonical))
        };
        let ports = self.merged(&spec.child("ports"));
        let ports = ports.as_ref().and_then(Json::items).unwrap_or_default();
        let mut claims = Set::from_iter(ports.iter().map(|port| claim(port.get("nodePort"), port)));
        for field in fields {
            if let Some(number) = self.left_out(field)
                && let Some(port) = self.merged(&field.parent())
                && claims.insert(claim(Some(&number), &port))
            {
                self.set(field, Some(number));
            }
        }
    }

    /// The stored value of a field that the merged object lacks, though no edit removes it.
    fn left_out(&mut self, field: &Path) -> Option<Json> {
        self.stored(field).filter(|_| self.merged(field).is_none() && !self.is_held(field))
    }

    /// A write that the policy leaves as it was sent, or that has another type, is the API server's
    /// business alone.
    fn may_fill_in(&mut self, spec: &Path) -> bool {
        self.shipped(&Path::default()) != self.merged(&Path::default())
            && !self.changes(spec, "type")
    }

    fn changes(&mut self, spec: &Path, name: &str) -> bool {
        let field = spec.child(name);
        self.merged(&field).is_some_and(|value| Some(value) != self.stored(&field))
    }

    fn allows(&mut self, spec: &Path, field: &Path) -> bool {
        let spec = self.merged(spec).unwrap_or_else(Json::empty_object);
        let kind = spec.get_str("type").unwrap_or("ClusterIP".into());
        let (is_balanced, is_external) = (kind == "LoadBalancer", kind == "ExternalName");
        let is_on_nodes = is_balanced || kind == "NodePort";
        match field.last().map_or("", |name| name.text()) {
            "externalName" => is_external,
            "nodePort" => is_on_nodes,
            "externalTrafficPolicy" => {
                is_on_nodes || (!is_external && !spec.get_items("externalIPs").is_empty())
            }
            "healthCheckNodePort" => {
                is_balanced
                    && spec.get_str("externalTrafficPolicy").is_some_and(|policy| policy == "Local")
            }
            "allocateLoadBalancerNodePorts" | "loadBalancerClass" | "loadBalancerSourceRanges" => {
                is_balanced
            }
            _ => !is_external,
        }
    }
}
