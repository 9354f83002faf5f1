//! The look-ups of one request: each made once, as narrow as possible, and capped in number.

use std::{
    cell::{Cell, RefCell},
    fmt,
};

use super::{
    Access, Cluster, Decision, ObjectQuery,
    failure::{Failure, UNREADABLE_ANSWER},
};
use crate::{json::Json, wording};

/// At 10 ms each, a third of the second after which the engine may stop the policy.
pub const MAX_LOOKUPS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct ObjectId {
    pub api_version: String,
    pub kind: String,
    /// Empty where there is none to look in.
    pub namespace: String,
    pub name: String,
}

/// `Ok(None)` is an object that does not exist.
pub type Lookup = Result<Option<Json>, Failure>;

struct Fetched {
    id: ObjectId,
    bypassed_cache: bool,
    lookup: Lookup,
}

pub struct Lookups<'a> {
    cluster: &'a dyn Cluster,
    /// Known beforehand, so that an object which two checks need is still fetched once.
    kinds_with_conditions: Vec<&'a str>,
    made: Cell<usize>,
    objects: RefCell<Vec<Fetched>>,
    decisions: RefCell<Vec<(Access, Result<Decision, Failure>)>>,
}

impl ObjectId {
    pub fn new(api_version: &str, kind: &str, namespace: &str, name: &str) -> Self {
        Self {
            api_version: api_version.to_owned(),
            kind: kind.to_owned(),
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        }
    }

    /// The engine puts names into its URL unescaped, where these characters would redirect it.
    fn could_exist(&self) -> bool {
        let stays_text = |name: &str| {
            let is_special = |c: char| "/%?#\\".contains(c) || !c.is_ascii_graphic();
            name.len() <= 253 && name != "." && name != ".." && !name.contains(is_special)
        };
        !self.name.is_empty() && stays_text(&self.name) && stays_text(&self.namespace)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&wording::item(&match self.namespace.as_str() {
            "" => format!("{} {}", self.kind, self.name),
            namespace => format!("{} {namespace}/{}", self.kind, self.name),
        }))
    }
}

impl<'a> Lookups<'a> {
    pub fn new(cluster: &'a dyn Cluster, kinds_with_conditions: Vec<&'a str>) -> Self {
        Self {
            cluster,
            kinds_with_conditions,
            made: Cell::new(0),
            objects: RefCell::default(),
            decisions: RefCell::default(),
        }
    }

    pub fn get(&self, id: &ObjectId) -> Lookup {
        self.fetch(id, false)
    }

    /// For when the engine's cache, which goes by name, gave a predecessor of the object.
    pub fn get_uncached(&self, id: &ObjectId) -> Lookup {
        self.fetch(id, true)
    }

    pub fn can_i(&self, access: Access) -> Result<Decision, Failure> {
        let mut decisions = self.decisions.borrow_mut();
        if let Some((_, known)) = decisions.iter().find(|(asked, _)| *asked == access) {
            return known.clone();
        }
        self.spend()?;
        let decision = self.cluster.can_i(&access).map_err(|text| Failure::of_can_i(&text));
        decisions.push((access, decision.clone()));
        decision
    }

    fn fetch(&self, id: &ObjectId, disable_cache: bool) -> Lookup {
        if !id.could_exist() {
            return Ok(None);
        }
        let mut objects = self.objects.borrow_mut();
        let known = objects.iter().rfind(|fetched| fetched.id == *id);
        if let Some(known) = known.filter(|known| known.bypassed_cache || !disable_cache) {
            return known.lookup.clone();
        }
        self.spend()?;
        let lookup = self.ask(id, disable_cache);
        objects.push(Fetched {
            id: id.clone(),
            bypassed_cache: disable_cache,
            lookup: lookup.clone(),
        });
        lookup
    }

    fn ask(&self, id: &ObjectId, disable_cache: bool) -> Lookup {
        let field_masks: &[&str] = if self.kinds_with_conditions.contains(&id.kind.as_str()) {
            &["metadata", "status.conditions"]
        } else {
            &["metadata"]
        };
        let answer = self.cluster.get(&ObjectQuery {
            api_version: &id.api_version,
            kind: &id.kind,
            name: &id.name,
            namespace: Some(id.namespace.as_str()).filter(|namespace| !namespace.is_empty()),
            field_masks,
            disable_cache,
        });
        match answer.map(Json::from_valid) {
            Ok(object) if object.get("metadata").is_some_and(Json::is_object) => Ok(Some(object)),
            Ok(_) => Err(Failure::Outage(UNREADABLE_ANSWER.to_owned())),
            Err(text) => {
                let kind = wording::item(&format!("{}/{}", id.api_version, id.kind));
                Failure::of_get(&text, kind).map_or(Ok(None), Err)
            }
        }
    }

    fn spend(&self) -> Result<(), Failure> {
        if self.made.get() == MAX_LOOKUPS {
            return Err(Failure::Capped);
        }
        self.made.set(self.made.get() + 1);
        Ok(())
    }
}
