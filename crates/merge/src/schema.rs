//! What is known of one kind of document, as data.

use json::Json;

use crate::{
    path::{Path, Step},
    versions::Versions,
};

/// The end of a path, such as `*Probe/httpGet`. A step may start with `*`, and `/` is the root.
pub type Tail = &'static str;

/// What is known of one kind of document.
#[derive(Clone, Copy, Debug)]
pub struct Schema {
    /// The schema of what lies in this document's texts, unless that is this one.
    pub of_texts: Option<&'static Schema>,
    /// Whether each member of the root is a text, as a ConfigMap's keys are.
    pub has_only_texts: bool,
    /// Whether it describes a text, which no server checks. An edit there keeps an object that the
    /// operator drops, where any other lies dormant.
    pub is_text: bool,
    /// Whether every document has been through a server that fills in the defaults, leaves out
    /// empty values and respells numbers, and that puts nothing else into an item.
    pub is_normalised: bool,
    /// The fields that tell the items of a list apart.
    pub keys: &'static [&'static [(Tail, &'static [&'static str])]],
    /// Lists that have no key, each with the fields in which no item ever changes.
    pub keyless: &'static [(Tail, &'static [&'static str])],
    /// Lists that are arguments even without a flag, and between which a flag can move.
    pub argument_lists: &'static [&'static str],
    /// Lists whose items are alternatives, and that allow everything where they are missing.
    pub alternatives: &'static [Tail],
    /// Objects in which each field narrows what they match, so that an empty one matches everything.
    pub selectors: &'static [Tail],
    /// Values whose edits end once the operator's value changes.
    pub hotfixes: &'static [Tail],
    /// Makes a hotfix again on the operator's new value, where it is one that can last.
    pub rebase: Option<Rebase>,
    /// Parts whose fields make sense only together.
    pub whole: &'static [Tail],
    /// Tells how many of the server's rules a part breaks.
    pub count_faults: Option<fn(&Path, &Json) -> usize>,
    /// Maps that are missing where they are empty, as every list outside a text is.
    pub vanishing: &'static [Tail],
    /// Values that also move by ways that the merge never sees, so that the stored one counts.
    pub kept_by_path: &'static [Tail],
    /// Values whose changes are nobody's edit.
    pub never_edits: &'static [Tail],
    /// Older names, each with the field that the server copies into it where that is there.
    pub aliases: &'static [(Tail, &'static str)],
    /// Values that the server gives out, and takes back by itself.
    pub allocated: &'static [Tail],
    /// Values that the server fills in.
    pub defaults: &'static [&'static [DefaultValue]],
    /// Values that the server respells.
    pub numbers: Option<Numbers>,
}

/// Values of which the server has a spelling of its own, and what each spelling means.
pub type Numbers = (&'static [Tail], fn(&Json) -> Option<u128>);

/// `base, mine and theirs → mine for theirs`
pub type Rebase = fn(Versions<&str>) -> Option<String>;

/// Where the server fills in a value, and which.
pub type DefaultValue = (Tail, Fill);

/// A value that the server fills in.
#[derive(Clone, Copy, Debug)]
pub enum Fill {
    /// It always has this text.
    Json(&'static str),
    /// It depends on the other fields of its object.
    Computed(fn(&Json) -> Option<Json>),
}

impl Schema {
    /// Knows nothing.
    pub const PLAIN: Self = Self {
        of_texts: None,
        has_only_texts: false,
        is_text: false,
        is_normalised: false,
        keys: &[],
        keyless: &[],
        argument_lists: &[],
        alternatives: &[],
        selectors: &[],
        hotfixes: &[],
        rebase: None,
        whole: &[],
        count_faults: None,
        vanishing: &[],
        kept_by_path: &[],
        never_edits: &[],
        aliases: &[],
        allocated: &[],
        defaults: &[],
        numbers: None,
    };

    /// Whether `path` has this end.
    #[inline(always)]
    pub fn ends_in(path: &[Step], tail: Tail) -> bool {
        // A path is held against hundreds of tails, and its last letter rules out nearly all.
        let last = path.last().and_then(|step| step.text().as_bytes().last());
        match tail.as_bytes().last() {
            Some(letter) if Some(letter) != last && !matches!(letter, b'*' | b'/') => false,
            _ => Self::has_steps_of(path, tail),
        }
    }

    fn has_steps_of(path: &[Step], tail: Tail) -> bool {
        let mut steps = path.iter().rev();
        tail.as_bytes().rsplit(|&byte| byte == b'/').all(|part| match (part, steps.next()) {
            (_, None) => part.is_empty(),
            ([b'*', end @ ..], Some(step)) => step.text().as_bytes().ends_with(end),
            (_, Some(step)) => !part.is_empty() && step.text().as_bytes() == part,
        })
    }

    /// Whether `path` has one of these ends.
    pub fn ends_in_any(path: &[Step], tails: &[Tail]) -> bool {
        tails.iter().any(|tail| Self::ends_in(path, tail))
    }

    /// The fields by which the server knows the items of a list.
    pub fn key(&self, list: &[Step]) -> Option<&'static [&'static str]> {
        let mut keys = self.keys.iter().copied().flatten();
        keys.find(|(tail, _)| Self::ends_in(list, tail)).map(|(_, key)| *key)
    }

    /// Whether `path` is a field by which the server knows an item.
    pub fn is_key(&self, path: &[Step]) -> bool {
        let [list @ .., _, field] = path else { return false };
        self.key(list).is_some_and(|key| key.iter().any(|name| field == *name))
    }

    /// Whether `path` is an item whose fields make sense only together.
    pub fn is_whole(&self, path: &[Step]) -> bool {
        path.last().is_some_and(Step::is_item) && Self::ends_in_any(path, self.whole)
    }

    /// Whether the stored value counts at `path`, and none is recorded.
    pub fn is_kept_by_path(&self, path: &[Step]) -> bool {
        Self::ends_in_any(path, self.kept_by_path)
    }

    /// Whether a missing `container` is an empty one, so that dropping it only drops its members.
    pub fn vanishes_when_empty(&self, path: &[Step], container: &Json) -> bool {
        !self.is_text
            && (container.is_list()
                || (container.is_object() && Self::ends_in_any(path, self.vanishing)))
    }

    /// Whether leaving `value` out of `parent` would say the same.
    pub fn is_default(&self, path: &[Step], value: &Json, parent: Option<&Json>) -> bool {
        self.fills(path).any(|fill| match fill {
            Fill::Json(text) => *value == Json::from_valid(text),
            Fill::Computed(compute) => parent.and_then(compute).as_ref() == Some(value),
        })
    }

    /// The same, for a parent that is not known.
    pub fn may_be_default(&self, path: &[Step], value: &Json) -> bool {
        self.is_default(path, value, None)
            || self.fills(path).any(|fill| matches!(fill, Fill::Computed(_)))
    }

    fn fills(&self, path: &[Step]) -> impl Iterator<Item = Fill> {
        let defaults = self.defaults.iter().copied().flatten();
        defaults.filter(move |(tail, _)| Self::ends_in(path, tail)).map(|(_, fill)| *fill)
    }

    /// Whether a change from one value to the other is none of the writer's doing.
    pub fn is_no_edit(
        &self,
        path: &[Step],
        values: [Option<&Json>; 2],
        parent: Option<&Json>,
    ) -> bool {
        let is_copy = |&(alias, source): &(Tail, &str)| {
            let source = || parent.and_then(|parent| parent.get(source));
            Self::ends_in(path, alias) && (source().is_some() || values[1].is_none())
        };
        Self::ends_in_any(path, self.never_edits)
            || self.aliases.iter().any(is_copy)
            || (matches!(values, [Some(_), None]) && Self::ends_in_any(path, self.allocated))
    }

    /// Whether the server would store both values alike.
    pub fn is_same(&self, path: &Path, a: Option<&Json>, b: Option<&Json>) -> bool {
        a == b || (self.is_normalised && self.is_stored_alike(path, [a, b], None))
    }

    fn is_stored_alike(
        &self,
        path: &Path,
        values: [Option<&Json>; 2],
        parent: Option<&Json>,
    ) -> bool {
        match values {
            [Some(a), Some(b)] if a.is_spelled_like(b) => true,
            [Some(a), Some(b)] if a.is_object() && b.is_object() => {
                a.paired_fields(b).all(|(name, x, y)| {
                    let parent = if x.is_some() { a } else { b };
                    x.zip(y).is_some_and(|(x, y)| x.is_spelled_like(y))
                        || self.is_stored_alike(&path.child(name.clone()), [x, y], Some(parent))
                })
            }
            [Some(a), Some(b)] => match a.items().zip(b.items()) {
                Some((a, b)) => {
                    let item = path.child(Step::any_item());
                    let is_alike = |(a, b)| self.is_stored_alike(&item, [Some(a), Some(b)], None);
                    a.len() == b.len() && a.iter().zip(b).all(is_alike)
                }
                None => {
                    let numbers =
                        self.numbers.filter(|(at, _)| a != b && Self::ends_in_any(path, at));
                    a == b
                        || numbers.is_some_and(|(_, read)| read(a).is_some() && read(a) == read(b))
                }
            },
            [Some(value), None] | [None, Some(value)] => {
                let is_empty =
                    value.is_empty_object() || value.items().is_some_and(<[_]>::is_empty);
                (is_empty && self.vanishes_when_empty(path, value))
                    || self.is_default(path, value, parent)
            }
            [None, None] => true,
        }
    }
}
