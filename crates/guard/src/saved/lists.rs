//! The order of the lists that edits add to or rearrange. A record leaves that to its object.

use json::Json;
use merge::{
    Edits, Rules, Walker, members_of,
    path::{Path, Step},
};

use crate::pins;

/// Each list as the editor had it, outer ones first. An item that a path can name has only its keys.
#[derive(Clone, Default)]
pub struct Lists(Vec<(Path, Json)>);

impl Lists {
    /// `document` shows the edits.
    pub fn of(rules: &Rules, edits: &Edits, document: &Json) -> Self {
        let mut paths = Vec::new();
        for (path, edit) in edits.iter() {
            let holds_own_item =
                |depth: &usize| edit.owns(depth + 1) && path.get(*depth).is_some_and(Step::is_item);
            paths.extend((0..path.depth()).filter(holds_own_item).map(|it| path.ancestor(it)));
            if edit.change.items().is_some_and(|it| !(it.added.is_empty() && it.moved.is_empty())) {
                paths.push(list_at(path));
            }
        }
        json::sort_by(&mut paths, Path::cmp);
        paths.dedup();
        let mut document = Walker::new(document);
        let with_list = |path: Path| {
            let list = document.get(&path).filter(Json::is_list)?;
            let named = || members_of(rules, edits, &path, &list).into_iter().map(keys_of);
            let list = if edits.get(&path).is_some() { list.clone() } else { Json::list(named()) };
            Some((path, list))
        };
        Self(paths.into_iter().filter_map(with_list).collect())
    }

    pub fn read(rules: &Rules, lists: Option<&Json>, document: &Json) -> Option<Self> {
        let (mut read, mut document) = (Vec::new(), Walker::new(document));
        for (path, list) in lists.into_iter().flat_map(Json::fields) {
            let path = pins::typed(rules, Path::parse(path).ok()?, &mut document);
            read.push((path, list.is_list().then(|| list.clone())?));
        }
        json::sort_by(&mut read, |a, b| a.0.cmp(&b.0));
        Some(Self(read))
    }

    pub fn to_json(&self) -> Option<Json> {
        let mut json = Json::empty_object();
        self.0.iter().for_each(|(path, list)| json.set_at(&[&path.pointer()], Some(list.clone())));
        (!self.0.is_empty()).then_some(json)
    }

    /// Whether it has the list whose items, or whose order, the edit at `path` is about.
    pub fn tells_order_at(&self, path: &Path) -> bool {
        self.0.iter().any(|(list, _)| *list == list_at(path))
    }

    /// `document` with these lists in place of its own: what stands in for the editor's object.
    pub fn put_into(&self, document: &Json) -> Json {
        let mut document = Walker::new(document);
        for (path, list) in &self.0 {
            document.get(path).is_some().then(|| document.set(path, Some(list.clone())));
        }
        document.finish()
    }
}

fn list_at(edit: &Path) -> Path {
    if matches!(edit.last(), Some(Step::Order(_))) { edit.parent() } else { edit.clone() }
}

fn keys_of((name, item): (Step, &Json)) -> Json {
    let mut keys = Json::empty_object();
    name.key_fields().into_iter().for_each(|field| keys.set_at(&[field], item.get(field).cloned()));
    keys
}
