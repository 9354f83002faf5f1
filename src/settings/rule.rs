//! An item of `labels.required` or `labels.constrained`: what one label's value may be, and where.

use json::Cursor;

use super::{
    Action, ActionName,
    form::{Boolean, Form, List, Prose, form, section},
    names::{self, LabelKey, LabelValue, NameGlob},
    pattern::{Pattern, RegularExpression},
    reader::{Error, Result},
    source::{AnySource, Source},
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
    own_action: Option<Action>,
    /// Its own, or else the section's.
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

section! {
    /// A rule that is more than a key.
    struct RuleKeys {
        /// The label's key.
        "key" => required key: LabelKey,
        /// Globs of namespaces. The default is all of them.
        "namespaces" => filled_list namespaces: NameGlob,
        /// Where this label may come from, in order. It replaces inherit.
        "from" => optional from: List<AnySource>,
        /// Whether a value that is present must equal the one that the sources give.
        "mustMatch" => optional must_match: Boolean,
        /// A regular expression that searches the value. Anchor it to match the whole.
        "pattern" => optional pattern: RegularExpression,
        /// The allowed values. The default is any.
        "values" => filled_list values: LabelValue,
        /// Whether an empty value passes.
        "allowEmpty" => optional allow_empty: Boolean,
        /// Added when no source has the label.
        "default" => optional default: LabelValue,
        /// Replaces the section's action.
        "action" => optional action: ActionName,
        /// Added to each finding for this label.
        "message" => optional message: Prose,
    }
}

form! {
    /// An item of `required`.
    pub RequiredRule -> Rule {
        read: Rule::read,
        schema: json!({
            "if": {"type": "object"},
            "then": with(RuleKeys::schema(), [json!({
                "if": has("allowEmpty", json!({"const": true})),
                "else": at("values", json!({
                    "items": unlike("^$", "a value that is not empty; set allowEmpty: true, or remove it"),
                })),
            })]),
            "else": LabelKey::schema(),
        }),
    }

    /// An item of `constrained`.
    pub ConstrainedRule -> Rule {
        read: Rule::read_constraint,
        schema: with(RequiredRule::schema(), [at("default", json!({
            "type": "null",
            "mustBe": "left out, since a constrained label is never added; or move the rule to required",
        }))]),
    }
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

    /// Gives the section's action to a rule that names none.
    pub(super) fn default_to(&mut self, action: Action) {
        self.action = self.own_action.unwrap_or(action);
    }

    fn read(value: Cursor) -> Result<Self> {
        if !value.is_object() {
            return LabelKey::read(value).map(Self::bare);
        }
        let keys = RuleKeys::open(value)?;
        let rule = Self {
            key: keys.key()?,
            is_required: true,
            selector: Selector::in_namespaces(keys.namespaces()?.map_or(Globs::ALL, Globs::from)),
            from: keys.from()?,
            must_match: keys.must_match()?.unwrap_or(false),
            pattern: keys.pattern()?,
            values: keys.values()?,
            allow_empty: keys.allow_empty()?.unwrap_or(false),
            default: keys.default()?,
            own_action: keys.action()?,
            action: Action::Deny,
            message: keys.message()?.flatten(),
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

    fn read_constraint(value: Cursor) -> Result<Self> {
        if value.get("default").is_some_and(|default| !default.is_null()) {
            let problem =
                "a constrained label is never added by default; move the rule to labels.required";
            return Err(Error::new(problem).under("default"));
        }
        Ok(Self { is_required: false, ..Self::read(value)? })
    }

    fn bare(key: String) -> Self {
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
            own_action: None,
            action: Action::Deny,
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
