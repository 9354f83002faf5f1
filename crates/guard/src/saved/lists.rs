//! The order of the lists that edits add named items to. A record leaves that to its object.

use json::Json;
use merge::{Edits, Rules, Walker, path::Path};

use crate::pins;

/// Each list as the editor had it, outer ones first, with only the keys of its items.
#[derive(Clone, Default)]
pub struct Lists(Vec<(Path, Json)>);

impl Lists {
    /// `document` shows the edits.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn of(rules: &Rules, edits: &Edits, document: &Json) -> Self {
        let mut paths = Vec::new();
        for (path, edit) in edits.iter() {
            let holds_own_item = |depth: &usize| {
                edit.owns(depth + 1) && path.get(*depth).is_some_and(|step| step.is_item())
            };
            paths
                .extend((0..path.depth()).filter(holds_own_item).map(|depth| path.ancestor(depth)));
        }
        json::sort_by(&mut paths, Path::cmp);
        paths.dedup();
        let mut document = Walker::new(rules, document);
        let keys_of = |(name, item): (merge::path::Step, &Json)| {
            let mut keys = Json::empty_object();
            for field in name.key_fields() {
                let place = Vec::from_iter(field.split('.'));
                keys.set_at(&place, item.at(&place).cloned());
            }
            keys
        };
        let with_list = |path: Path| {
            let list = document.get(&path).filter(Json::is_list)?;
            let items = merge::members_of(&document.rules_at(&path), edits, &path, &list);
            Some((path, Json::list(items.into_iter().map(keys_of))))
        };
        Self(paths.into_iter().filter_map(with_list).collect())
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn to_json(&self) -> Option<Json> {
        let mut json = Json::empty_object();
        for (path, list) in &self.0 {
            json.set_at(&[&path.pointer()], Some(list.clone()));
        }
        (!self.0.is_empty()).then_some(json)
    }

    pub fn read(rules: &Rules, lists: Option<&Json>, document: &Json) -> Option<Self> {
        let (mut read, mut document) = (Vec::new(), Walker::new(rules, document));
        for (path, list) in lists.into_iter().flat_map(Json::fields) {
            let path = pins::typed(rules, Path::parse(path).ok()?, &mut document);
            read.push((path, list.is_list().then(|| list.clone())?));
        }
        json::sort_by(&mut read, |a, b| a.0.cmp(&b.0));
        Some(Self(read))
    }

    /// `mine`, with each of the editor's added items after the one that it followed in her list.
    pub fn arrange(&self, rules: &Rules, edits: &Edits, mine: &Json) -> Json {
        let mut document = Walker::new(rules, mine);
        for (path, saved) in &self.0 {
            let Some(mut list) = document.get(path).filter(Json::is_list) else { continue };
            let mut items = list.items().unwrap_or_default().to_vec();
            let mut next = 0;
            for (name, _) in merge::members_of(&document.rules_at(path), edits, path, saved) {
                let Some(at) = items.iter().position(|item| name.names(item)) else { continue };
                let item = path.child(name);
                if edits.below(&item).any(|(_, edit)| {
                    edit.base.lacked_depth().is_some_and(|depth| depth <= item.depth())
                }) {
                    let added = items.remove(at);
                    next -= usize::from(at < next);
                    items.insert(next, added);
                    next += 1;
                } else {
                    next = at + 1;
                }
            }
            list.set_items(items);
            document.set(path, Some(list));
        }
        document.finish()
    }
}
