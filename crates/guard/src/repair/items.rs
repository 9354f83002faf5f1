//! Items that the API server checks against others: mounts, ports and containers. Where an edited
//! one no longer fits in, it gives way, because the operator's release relies on its own.

use json::{Json, Map, Set};
use merge::{
    Mine, Walker,
    path::{Path, Step},
};

use super::repairer::{Cause, Repairer};
use crate::decision::Repair;

/// The fields that tell an item apart. An item that lacks the first takes no part.
pub type Identity = &'static [&'static str];

const CONTAINER_LISTS: [&str; 2] = ["initContainers", "containers"];

impl Repairer<'_> {
    pub(super) fn repair_pod(&mut self, pod: &Path) {
        let lists = CONTAINER_LISTS.map(|list| pod.child(list));
        self.keep_distinct(&lists, &["name"]);
        let containers = self.items(&lists);
        let ports: Vec<Path> = containers.iter().map(|(path, _)| path.child("ports")).collect();
        for list in ports.chunks(1) {
            self.keep_distinct(list, &["name"]);
            self.keep_distinct(list, &["containerPort", "protocol"]);
        }
        self.keep_distinct(&ports, &["hostPort", "protocol", "hostIP"]);
        let mut mounts = Vec::new();
        for (container, _) in &containers {
            self.keep_references(&container.child("env"));
            self.check_probes(container);
            self.keep_distinct(&[container.child("volumeMounts")], &["mountPath"]);
            mounts.extend(["volumeMounts", "volumeDevices"].map(|list| container.child(list)));
        }
        self.check_mounts(pod, &mounts);

        // The API server would take a removed name back from its older spelling.
        let [name, alias] = ["serviceAccountName", "serviceAccount"].map(|field| pod.child(field));
        if self.is_built_in() && self.is_held(&name) {
            let name = self.merged(&name).filter(|_| self.stored(&alias).is_some());
            self.set(&alias, name);
        }
    }

    /// Each item under the name that the record knows it by, or else by one of its own.
    pub(super) fn items(&mut self, lists: &[Path]) -> Vec<(Path, Json)> {
        let mut items = Vec::new();
        for (path, list) in
            lists.iter().filter_map(|path| Some((path, self.merged(path)?))).collect::<Vec<_>>()
        {
            let members = merge::members_of(&self.context.rules, &self.draft.edits, path, &list);
            items.extend(members.into_iter().map(|(name, item)| (path.child(name), item.clone())));
        }
        items
    }

    /// Two equal items have no name of their own, and make one edit of their list.
    fn items_and_twins(&mut self, list: &Path) -> Vec<(Path, Json)> {
        let Some(whole) = self.merged(list).filter(|_| self.draft.edits.get(list).is_some()) else {
            return self.items(std::slice::from_ref(list));
        };
        let items = whole.items().unwrap_or_default().iter();
        items.map(|item| (list.child(Step::any_item()), item.clone())).collect()
    }

    /// `$(NAME)` in a variable is expanded only if `NAME` comes before it. So an edited variable goes
    /// after those that it refers to, unless the editor had it before them.
    fn keep_references(&mut self, env: &Path) -> Option<()> {
        let (mut list, stored) =
            (self.merged(env).filter(|_| self.is_held(env))?, self.stored(env)?);
        let (mut items, stored) = (list.items()?.to_vec(), stored.items()?);
        let position = |items: &[Json], name: &str| {
            items.iter().position(|variable| Step::item("name", name).names(variable))
        };
        for variable in items.clone() {
            let Some((name, value)) = variable.get_str("name").zip(variable.get_str("value"))
            else {
                continue;
            };
            let references =
                value.split("$(").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
            let references =
                references.filter(|other| position(stored, other) < position(stored, &name));
            if let Some(last) = references.filter_map(|other| position(&items, other)).max()
                && let Some(at) = position(&items, &name).filter(|&at| at < last)
                && self.is_edited(&env.child(Step::item("name", &name)))
            {
                items.get_mut(at..=last)?.rotate_left(1);
            }
        }
        list.set_items(items);
        self.set(env, Some(list));
        Some(())
    }

    /// The API server knows a port by its number. So an apply or a patch leaves a stored one that
    /// nobody owns beside the operator's of that name, and the write would be refused.
    pub(super) fn drop_displaced_ports(&mut self, path: &Path, list: &Json) -> Option<()> {
        let stored =
            self.stored(path).filter(|_| self.cause == Cause::Merge && self.is_built_in())?;
        let stored: Set<String> = stored.items()?.iter().map(Json::canonical).collect();
        let (mut old, mut new_names) = (Set::default(), Set::default());
        for port in self.shipped(path)?.items()? {
            match port.canonical() {
                text if stored.contains(&text) => old.insert(text),
                _ => new_names.insert(key_of(port, &["name"]).unwrap_or_default()),
            };
        }
        let is_displaced = |port: &&Json| {
            let is_held = |key| {
                Step::naming(port, &[key]).is_some_and(|name| self.is_wanted(&path.child(name)))
            };
            let clashes = match key_of(port, &["name"]) {
                Some(name) => new_names.contains(&name),
                None => self.context.profile.is_service && !new_names.is_empty(),
            };
            clashes && old.contains(&port.canonical()) && !["name", "port"].into_iter().any(is_held)
        };
        let staying =
            Vec::from_iter(list.items()?.iter().filter(|port| !is_displaced(port)).cloned());
        (staying.len() < list.item_count()).then(|| self.set(path, Some(Json::list(staying))))
    }

    /// Where two items of `lists` have one identity, the edited one gives way.
    pub(super) fn keep_distinct(&mut self, lists: &[Path], identity: Identity) {
        if !lists.iter().any(|list| self.is_held(list)) {
            return;
        }
        let mut counts = Map::<String, usize>::default();
        for list in lists.iter().filter_map(|list| self.stored(list)) {
            for key in
                list.items().unwrap_or_default().iter().filter_map(|item| key_of(item, identity))
            {
                *counts.entry(key).or_default() += 1;
            }
        }
        let mut namesakes = Map::<String, Vec<Path>>::default();
        for (path, item) in lists.iter().flat_map(|list| self.items_and_twins(list)) {
            if let Some(key) = key_of(&item, identity) {
                namesakes.entry(key).or_default().push(path);
            }
        }
        for (key, paths) in namesakes {
            let room = counts.get(&key).map_or(1, |&count| count);
            if paths.len() > room {
                // An item that has given way before does not displace one that is stored.
                let (returning, others): (Vec<Path>, Vec<Path>) = (paths.iter().cloned())
                    .partition(|item| {
                        self.stored(item).is_none() && self.has_edited(item, identity)
                    });
                self.part_items(if others.len() > room { &paths } else { &returning }, identity);
            }
        }
    }

    /// For items that cannot all stay, because of what they have in `fields`.
    pub(super) fn part_items(&mut self, items: &[Path], fields: &[&str]) {
        for item in items {
            let list = item.parent();
            if self.cause == Cause::Release {
                self.keep_stored(&list);
            } else if self.draft.edits.covering(&list).is_some() {
                // The record cannot tell this list's items apart.
                self.keep_stored(&list);
                self.mark_conflict(&list);
                self.warn(Repair::Tied, &list);
            } else if self.has_edited(item, fields) {
                self.withdraw(item, Repair::Clash);
            }
        }
    }

    /// An edit that the operator has come to ship itself has nothing to give way to.
    fn has_edited(&self, item: &Path, fields: &[&str]) -> bool {
        let is_adopted = |field: &Path| {
            let edit = self.draft.edits.get(field);
            edit.is_some_and(|edit| {
                edit.mine.value().is_some() && edit.base.value() == edit.mine.value()
            })
        };
        fields
            .iter()
            .map(|&field| item.child(field))
            .any(|field| self.is_edited(&field) && !is_adopted(&field))
    }

    /// Puts the operator's version in the place of an item, or nothing if it is the editor's own.
    pub(super) fn withdraw(&mut self, item: &Path, repair: Repair) {
        if self.is_pinned(item) {
            return;
        }
        let mut theirs =
            self.shipped(item).map(|shipped| Walker::new(&self.context.rules, &shipped));
        // An apply or a patch leaves in what the editor has added, and a release all of her values.
        for (path, edit) in self.draft.edits.below(item) {
            let value = edit.base.value().filter(|base| !merge::marks::has_mark(base));
            let is_added = value.is_none() && edit.mine != Mine::Removed;
            if is_added || (value.is_some() && self.cause == Cause::Release) {
                theirs
                    .iter_mut()
                    .for_each(|theirs| _ = theirs.set(path.suffix(item.depth()), value.cloned()));
            }
        }
        self.set(
            item,
            theirs
                .map(Walker::finish)
                .filter(|theirs| item.last().is_some_and(|name| name.names(theirs))),
        );
        self.draft.withdraw(item);
        self.warn(repair, item);
    }

    fn check_mounts(&mut self, pod: &Path, lists: &[Path]) {
        let volumes = pod.child("volumes");
        let [merged, stored] = [self.merged(&volumes), self.stored(&volumes)].map(|volumes| {
            let volumes = volumes.as_ref().and_then(Json::items).unwrap_or_default();
            volumes.iter().filter_map(|volume| key_of(volume, &["name"])).collect::<Set<String>>()
        });
        // A StatefulSet's claims are volumes too.
        let claims = self.merged(&pod.parent().parent().child("volumeClaimTemplates"));
        let claims = claims.as_ref().and_then(Json::items).unwrap_or_default();
        let claims = claims.iter().filter_map(|claim| key_of(claim.get("metadata")?, &["name"]));
        let claims: Vec<String> = claims.collect();
        let lacks = |volumes: &Set<String>, mount: &Json| {
            key_of(mount, &["name"])
                .is_some_and(|name| !volumes.contains(&name) && !claims.contains(&name))
        };

        for (path, mount) in self.items(lists) {
            // The operator of a custom resource may supply a volume itself.
            if !lacks(&merged, &mount) || self.stored(&path).is_some_and(|old| lacks(&stored, &old))
            {
                continue;
            }
            if self.cause == Cause::Release && !self.is_edited(&path.child("name")) {
                self.keep_stored(&path);
                let name = self.stored(&path).and_then(|mount| Step::naming(&mount, &["name"]));
                let volume =
                    name.map(|name| volumes.child(name)).filter(|path| self.merged(path).is_none());
                volume.inspect(|volume| self.keep_stored(volume));
                continue;
            }
            if self.is_edited(&path.child("name")) {
                self.withdraw(&path, Repair::NoVolume);
            }
            let name =
                self.merged(&path).and_then(|mount| Some(mount.get_str("name")?.into_owned()));
            let volume = name.map(|name| volumes.child(Step::item("name", &name)));
            let is_orphan = self.merged(&path).is_some_and(|mount| lacks(&merged, &mount));
            if let Some(volume) = volume.filter(|volume| self.draft.edits.any_overlaps(volume))
                && is_orphan
                && !self.is_pinned(&path)
            {
                // The removal of the volume costs the operator its new mount.
                if !self.is_wanted(&volume) {
                    self.mark_conflict(&volume);
                }
                self.set(&path, None);
                self.draft.withdraw(&path);
                self.warn(Repair::NoVolume, &path);
            }
        }
    }
}

fn key_of(item: &Json, identity: Identity) -> Option<String> {
    item.get(identity.first()?)?;
    // A port that is made anew from the record has yet to get its default.
    let is_given =
        |value: &&Json| value.as_str().is_none_or(|text| text != "TCP" || identity.len() == 1);
    let values = identity.iter().map(|field| item.get(field).filter(is_given).map(Json::canonical));
    Some(values.map(Option::unwrap_or_default).collect::<Vec<_>>().join(" "))
}
