//! Places in an object. They owe nothing to the policy's paths: the catalogue has few enough kinds of
//! list to say here what each item goes by.

use std::fmt;

use e2e_tests::{engine::text, scenario::spelling};
use serde_json::Value;

/// What an item goes by, as `field=value`, the surest first. Only a port has more than one name.
pub type Names = Vec<String>;

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Field(String),
    Item(Names),
    /// Holds whether the first item stands before the second.
    Order(Names, Names),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place(pub Vec<Step>);

pub fn names_of_items(list: &str, items: &[Value]) -> Vec<Names> {
    let mut words = 0;
    let names = |item: &Value| {
        let by = |field: &str| item.get(field).map(|key| format!("{field}={}", spelling(key)));
        match list {
            "ports" => {
                let number = item.get("port").unwrap_or(&item["containerPort"]);
                let protocol = item["protocol"].as_str().unwrap_or("TCP");
                [format!("number={number}/{protocol}")].into_iter().chain(by("name")).collect()
            }
            "args" | "command" if text(item).starts_with('-') => {
                vec![format!("flag={}", text(item).split('=').next().unwrap_or_default())]
            }
            "args" | "command" => {
                words += 1;
                vec![format!("word={words}")]
            }
            _ => {
                let key = ["mountPath", "name", "ip", "topologyKey"].into_iter().find_map(by);
                vec![key.unwrap_or_else(|| format!("value={}", spelling(item)))]
            }
        }
    };
    items.iter().map(names).collect()
}

pub fn share_a_name(one: &Names, other: &Names) -> bool {
    one.iter().any(|name| other.contains(name))
}

impl Step {
    pub fn may_be(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Item(one), Self::Item(other)) => share_a_name(one, other),
            (Self::Order(a, b), Self::Order(c, d)) => {
                share_a_name(a, c) && share_a_name(b, d) || share_a_name(a, d) && share_a_name(b, c)
            }
            _ => self == other,
        }
    }

    /// Empty for a step that is no field.
    pub fn field(&self) -> &str {
        if let Self::Field(name) = self { name } else { "" }
    }

    pub fn is_keyless_item(&self) -> bool {
        matches!(self, Self::Item(names) if names[0].starts_with("value="))
    }
}

impl Place {
    pub fn child(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }

    pub fn prefix(&self, depth: usize) -> Self {
        Self(self.0.iter().take(depth).cloned().collect())
    }

    pub fn parent(&self) -> Self {
        self.prefix(self.0.len().saturating_sub(1))
    }

    pub fn last_field(&self) -> &str {
        self.0.last().map_or("", Step::field)
    }

    pub fn is_in_data(&self) -> bool {
        self.0.first().is_some_and(|step| step.field() == "data")
    }

    pub fn is_order(&self) -> bool {
        matches!(self.0.last(), Some(Step::Order(..)))
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.0.len() <= other.0.len() && self.0.iter().zip(&other.0).all(|(a, b)| a.may_be(b))
    }

    pub fn may_be(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.covers(other)
    }

    /// The port whose name, number or protocol is here.
    pub fn identified_port(&self) -> Option<Self> {
        let [.., list, _, field] = &self.0[..] else { return None };
        let identifies = matches!(field.field(), "name" | "port" | "containerPort" | "protocol");
        (list.field() == "ports" && identifies).then(|| self.parent())
    }

    /// What the object has here, as `leaf` gives it. Several ports may answer to an item's names.
    pub fn values_in(&self, object: &Value) -> Vec<Value> {
        let (mut parts, mut list) = (vec![object.clone()], "");
        for step in &self.0 {
            parts = parts.iter().flat_map(|part| parts_at(part, list, step)).collect();
            list = step.field();
        }
        if parts.is_empty() {
            return vec![Value::Null];
        }
        parts.iter().map(|part| self.leaf(part)).collect()
    }

    /// A part without its members, which have places of their own.
    pub fn leaf(&self, part: &Value) -> Value {
        match part {
            _ if self.0.last().is_some_and(Step::is_keyless_item) => part.clone(),
            Value::Object(_) => Value::Object(Default::default()),
            Value::Array(_) => Value::Array(Vec::new()),
            _ => part.clone(),
        }
    }

    /// Takes over the names that the items on the way have had in other places.
    pub fn learn_names<'a>(&mut self, others: impl Iterator<Item = &'a Self>) {
        for other in others {
            for steps in self.0.iter_mut().zip(&other.0).take_while(|(a, b)| a.may_be(b)) {
                if let (Step::Item(names), Step::Item(more)) = steps {
                    *names = united(names, more);
                }
            }
        }
    }

    /// Learns what the items on the way are called now, after a port was renamed or renumbered.
    pub fn follow(&mut self, object: &Value) {
        let (mut part, mut list) = (object, String::new());
        for step in &mut self.0 {
            let items = part.as_array().map_or(&[][..], Vec::as_slice);
            let all = names_of_items(&list, items);
            let learn = |names: &mut Names| {
                let by_first = all.iter().position(|it| names.contains(&it[0]));
                let index =
                    by_first.or_else(|| all.iter().position(|it| share_a_name(it, names)))?;
                *names = united(names, &all[index]);
                Some(&items[index])
            };
            match step {
                Step::Field(name) => (part, list) = (&part[&*name], name.clone()),
                Step::Item(names) => part = learn(names).unwrap_or(&Value::Null),
                Step::Order(first, second) => _ = [learn(first), learn(second)],
            }
        }
    }
}

pub fn united(one: &Names, other: &Names) -> Names {
    one.iter().chain(other.iter().filter(|name| !one.contains(name))).cloned().collect()
}

fn parts_at(part: &Value, list: &str, step: &Step) -> Vec<Value> {
    let items = part.as_array().map_or(&[][..], Vec::as_slice);
    let all = names_of_items(list, items);
    let positions = |names: &Names| -> Vec<usize> {
        (0..all.len()).filter(|index| share_a_name(&all[*index], names)).collect()
    };
    match step {
        Step::Field(name) => vec![part[name].clone()],
        Step::Item(names) => positions(names).into_iter().map(|it| items[it].clone()).collect(),
        Step::Order(first, second) => {
            let (firsts, seconds) = (positions(first), positions(second));
            let pairs = firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b)));
            pairs.filter(|(a, b)| a != b).map(|(a, b)| Value::Bool(a < b)).collect()
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|step| match step {
            Step::Field(name) => write!(formatter, "/{name}"),
            Step::Item(names) => write!(formatter, "/{}", names.join("|")),
            Step::Order(a, b) => write!(formatter, "/({} before {})", a.join("|"), b.join("|")),
        })
    }
}
