//! An item of `labels.required` or `labels.constrained`: what one label's value may be, and where.

use json::Cursor;

use super::{
    Action, names,
    pattern::Pattern,
    reader::{self, Error, Result, Section},
    source::Source,
};
use crate::{
    glob::Globs,
    selector::Selector,
    wording::{self, quoted},
};

#[derive(Debug)]
pub struct Rule {
    pub key: String,
    pub is_required: bool,
    pub selector: Selector,
    /// Replaces `labels.inherit`.
    pub from: Option<Vec<Source>>,
    pub must_match: bool,
    pattern: Option<Pattern>,
    values: Option<Vec<String>>,
    allow_empty: bool,
    pub default: Option<String>,
    pub action: Action,
    pub message: Option<String>,
}

/// How a value breaks its rule.
#[derive(Clone, Copy, Debug)]
pub enum Violation<'a> {
    Empty,
    Malformed,
    NotListed(&'a [String]),
    NoMatch(&'a str),
}

impl Rule {
    pub fn violation(&self, value: &str) -> Option<Violation<'_>> {
        if value.is_empty() {
            return (!self.allow_empty).then_some(Violation::Empty);
        }
        if !names::is_label_value(value) {
            return Some(Violation::Malformed);
        }
        let unlisted = self.values.as_deref().filter(|values| values.iter().all(|v| v != value));
        unlisted.map(Violation::NotListed).or_else(|| {
            let unmatched = self.pattern.as_ref().filter(|pattern| !pattern.matches(value));
            unmatched.map(|pattern| Violation::NoMatch(pattern.as_str()))
        })
    }

    /// An inherited default would hide a real value further up.
    pub fn may_inherit(&self, value: &str) -> bool {
        self.violation(value).is_none() && self.default.as_deref() != Some(value)
    }

    /// Whether an object that is created without the label gets it from a source.
    pub fn is_inherited(&self) -> bool {
        self.is_required || self.from.is_some()
    }

    pub(super) fn read(value: Cursor, action: Action) -> Result<Self> {
        if !value.is_object() {
            return Ok(Self::bare(names::label_key(value)?, action));
        }
        let keys = [
            "key",
            "namespaces",
            "from",
            "mustMatch",
            "pattern",
            "values",
            "allowEmpty",
            "default",
            "action",
            "message",
        ];
        let section = Section::open(value, &keys)?;
        let namespaces = section.filled_list("namespaces", names::name_glob)?;
        let rule = Self {
            key: section.required("key", names::label_key)?,
            is_required: true,
            selector: Selector::in_namespaces(namespaces.map_or(Globs::ALL, Globs::from)),
            from: section.optional("from", |value| reader::list(value, Source::read))?,
            must_match: section.optional("mustMatch", reader::boolean)?.unwrap_or(false),
            pattern: section.optional("pattern", Pattern::read)?,
            values: section.filled_list("values", names::label_value)?,
            allow_empty: section.optional("allowEmpty", reader::boolean)?.unwrap_or(false),
            default: section.optional("default", names::label_value)?,
            action: section.optional("action", Action::read)?.unwrap_or(action),
            message: section.optional("message", reader::prose)?.flatten(),
        };
        if !rule.allow_empty && rule.values.iter().flatten().any(String::is_empty) {
            let problem = "lists the empty value, which fails; set allowEmpty: true or remove it";
            return Err(Error::new(problem).under("values"));
        }
        if let Some(default) = &rule.default
            && let Some(violation) = rule.violation(default)
        {
            let (default, cure) = (quoted(default), violation.cure());
            let problem = format!("{default} breaks its own rule; {cure}, or change the rule");
            return Err(Error::new(problem).under("default"));
        }
        Ok(rule)
    }

    pub(super) fn read_constraint(value: Cursor, action: Action) -> Result<Self> {
        if value.get("default").is_some_and(|default| !default.is_null()) {
            let problem =
                "a constrained label is never added by default; move the rule to labels.required";
            return Err(Error::new(problem).under("default"));
        }
        Ok(Self { is_required: false, ..Self::read(value, action)? })
    }

    fn bare(key: String, action: Action) -> Self {
        Self {
            key,
            is_required: true,
            selector: Selector::default(),
            from: None,
            must_match: false,
            pattern: None,
            values: None,
            allow_empty: false,
            default: None,
            action,
            message: None,
        }
    }
}

impl Violation<'_> {
    pub fn cure(self) -> String {
        match self {
            Self::Empty => "use a value that is not empty".to_owned(),
            Self::Malformed => format!("use {}", names::LABEL_VALUE_FORM),
            Self::NotListed(values) => format!("use one of {}", wording::list(values)),
            Self::NoMatch(pattern) => {
                format!("use a value that matches {}", wording::item(pattern))
            }
        }
    }
}
