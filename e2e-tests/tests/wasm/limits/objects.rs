//! Merging an object, keeping it valid and settling its owners cost in step with its size.

use anyhow::{Result, ensure};
use e2e_tests::{
    costs::deployment::{field_set, owner},
    scenario::{request, value_at},
    workloads::OPERATOR,
};
use serde_json::{Value, json};

use super::{RECORD, measure, validate};
use crate::Suite;

pub fn register(suite: &mut Suite) {
    suite.add("limits: an upgrade that conflicts in ten times the containers", None, || {
        let (small, large) = (conflicting_upgrade(20)?, conflicting_upgrade(200)?);
        ensure!(large <= 15 * small, "{small} instructions became {large}");
        Ok(())
    });
    type Story = fn(&mut History, usize) -> Result<()>;
    let stories: [(&str, Story); 3] = [
        ("ports of a Service", ports),
        ("added variables", added_variables),
        ("changed and imported variables", changed_variables),
    ];
    for (name, story) in stories {
        for operation in ["Apply", "Update"] {
            let name = format!("limits: ten times the {name}, owned by an {operation}");
            suite.add(&name, None, move || {
                let [small, large] = [120, 1200].map(|count| {
                    let mut history = History { operation, ..History::default() };
                    story(&mut history, count).map(|()| history.costs)
                });
                let costs = Vec::from_iter(small?.into_iter().zip(large?));
                println!("{costs:?}");
                ensure!(costs.iter().all(|(small, large)| *large <= 15 * small), "{costs:?}");
                Ok(())
            });
        }
    }
}

/// The writes to one object, all of whose shipped fields its operator owns.
#[derive(Default)]
struct History {
    /// How the operator writes, as `managedFields` says it.
    operation: &'static str,
    stored: Value,
    /// The instructions of each write.
    costs: Vec<u64>,
}

impl History {
    fn owned(&self, mut object: Value) -> Value {
        let fields = field_set(&json!({"spec": object["spec"]}));
        object["metadata"] =
            json!({"name": "demo", "managedFields": [owner("operator", self.operation, fields)]});
        object
    }

    fn write(&mut self, sent: Value, user: &str, manager: &str) -> Result<()> {
        let guard = json!({"apiVersion": sent["apiVersion"], "kind": sent["kind"], "name": "demo"});
        let mut request = request(&sent, Some(&self.stored), user);
        request["options"] = json!({"fieldManager": manager});
        let cost = measure(&request, &json!({"objects": [guard]}))?;
        let outcome = cost.outcome()?;
        ensure!(outcome.accepted, "{}", outcome.told());
        self.costs.push(cost.instructions);
        self.stored = outcome.mutated_object.unwrap_or(sent);
        Ok(())
    }

    fn edit(&mut self, edited: &Value) -> Result<()> {
        let mut sent = self.stored.clone();
        sent["spec"] = edited["spec"].clone();
        self.write(sent, "alice", "kubectl-edit")
    }

    fn command(&mut self, name: &str, value: Value) -> Result<()> {
        let mut sent = self.stored.clone();
        sent["metadata"]["annotations"][format!("operator-guard/{name}")] = value;
        self.write(sent, "alice", "kubectl-annotate")
    }

    fn upgrade(&mut self, release: Value) -> Result<()> {
        self.write(self.owned(release), OPERATOR, "operator")
    }

    fn has(&self, expected: &Value) -> Result<()> {
        ensure!(self.stored["spec"] == expected["spec"], "write {} is wrong", self.costs.len());
        Ok(())
    }
}

/// One port is edited, and the release changes half of the others and has no `nodePort`.
fn ports(history: &mut History, count: usize) -> Result<()> {
    let service = |edited: usize, upgraded: usize, has_node_ports: bool| {
        let port = |n: usize| {
            let target = if n == 1 { edited } else { 80 + upgraded * ((n + 1) % 2) };
            let mut port = json!({"name": format!("p{n}"), "port": 1000 + n, "protocol": "TCP", "targetPort": target});
            if has_node_ports {
                port["nodePort"] = (30_000 + n).into();
            }
            port
        };
        let spec = json!({"type": "NodePort", "ports": (0..count).map(port).collect::<Value>()});
        json!({"apiVersion": "v1", "kind": "Service", "spec": spec})
    };
    history.stored = history.owned(service(80, 0, false));
    history.stored["spec"] = service(80, 0, true)["spec"].take();
    history.edit(&service(90, 0, true))?;
    history.upgrade(service(80, 1, false))?;
    history.has(&service(90, 1, true))
}

fn deployment(release: u8, variables: usize, value: &str) -> Value {
    let mut env = vec![json!({"name": "RELEASE", "value": release.to_string()})];
    env.extend((0..variables).map(|n| json!({"name": format!("V{n}"), "value": value})));
    let template = json!({"spec": {"containers": [{"name": "c", "env": env}]}});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "spec": {"template": template}})
}

fn added_variables(history: &mut History, count: usize) -> Result<()> {
    history.stored = history.owned(deployment(1, 0, ""));
    history.edit(&deployment(1, count, "mine"))?;
    history.upgrade(deployment(2, 0, ""))?;
    history.has(&deployment(2, count, "mine"))?;
    history.command("forget", "*".into())?;
    history.has(&deployment(2, count, "mine"))
}

fn changed_variables(history: &mut History, count: usize) -> Result<()> {
    // The record of more has no room for their values, and so could not be imported.
    let count = count * 5 / 6;
    history.stored = history.owned(deployment(1, count, "shipped"));
    history.edit(&deployment(1, count, "mine"))?;
    let record = history.stored.pointer(RECORD).cloned().unwrap_or_default();
    history.upgrade(deployment(2, count, "shipped"))?;
    history.has(&deployment(2, count, "mine"))?;
    history.edit(&deployment(2, count, "shipped"))?;
    ensure!(value_at(&history.stored, RECORD).is_none(), "the edits have not ended");
    history.command("import", record)?;
    history.has(&deployment(2, count, "mine"))?;
    history.command("release", "*".into())?;
    history.has(&deployment(2, count, "shipped"))
}

/// In each container, the upgrade passes the edited limit and drops the volume of an added mount.
fn conflicting_upgrade(containers: usize) -> Result<u64> {
    let pod = |request: u8, limit: u8, mounts: Value, volumes: Value| {
        let resources = json!({"requests": {"cpu": request}, "limits": {"cpu": limit}});
        let container =
            |n| json!({"name": format!("c{n}"), "resources": resources, "volumeMounts": mounts});
        let spec = json!({"containers": (0..containers).map(container).collect::<Value>(), "volumes": volumes});
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "demo"}, "spec": spec})
    };
    let volumes = json!([{"name": "v", "emptyDir": {}}]);
    let shipped = pod(1, 9, json!([]), volumes.clone());
    let edited = pod(1, 2, json!([{"name": "v", "mountPath": "/v"}]), volumes);
    let upgraded = pod(5, 9, json!([]), json!([]));

    let settings = json!({"objects": [{"apiVersion": "v1", "kind": "Pod", "name": "demo"}]});
    let stored = validate(&request(&edited, Some(&shipped), "alice"), &settings)?.mutated_object;
    let cost = measure(&request(&upgraded, stored.as_ref(), OPERATOR), &settings)?;
    let instructions = cost.instructions;
    let merged = cost.outcome()?.mutated_object.unwrap_or_default();
    let last = &merged["spec"]["containers"][containers - 1];
    ensure!(last["resources"] == edited["spec"]["containers"][0]["resources"], "{last}");
    ensure!(last["volumeMounts"].is_null(), "{last}");
    Ok(instructions)
}
