//! An item of `required` or `constrained`: what one label's or annotation's value may be, and where.

use std::borrow::Cow;

use json::Cursor;

use super::{
    Action, ActionName, Field,
    form::{Boolean, Form, Prose, form, section},
    names::{self, KindGlob, LabelValue, NameGlob},
    pattern::{LongRegularExpression, Pattern, RegularExpression},
    reader::{self, Error, Result},
    source::{Source, SourceList},
};
use crate::{
    glob::{Glob, Globs},
    wording::{self, quoted},
};

/// A glob in a rule never matches these. They describe one object, and may hold a Secret's data.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const OWN_PREFIX: &str = "operator-guard/";

/// A rule for one key, or for all that a glob matches.
#[derive(Debug)]
pub struct Rule {
    pub field: Field,
    /// Among all the rules of its section.
    pub position: usize,
    pub key: String,
    /// The key, if it has a `*`.
    glob: Option<Glob>,
    pub is_required: bool,
    pub namespaces: Globs,
    /// Sorted by key.
    pub namespace_labels: Vec<(String, Glob)>,
    /// With these, the section's `scope` plays no part.
    pub kinds: Option<Globs>,
    /// Replaces the section's `inherit`.
    pub from: Option<Cow<'static, [Source]>>,
    pub must_match: bool,
    pub is_immutable: bool,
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
    /// The keys of a rule that both sections read alike.
    struct RuleKeys {
        /// The key. Under constrained, * stands for any text.
        "key" => required key: RuleKey,
        /// Globs of namespaces. The default is all of them.
        "namespaces" => filled_list namespaces: NameGlob,
        /// Labels that the namespace must have. In a value, * stands for any text.
        "namespaceLabels" => optional namespace_labels: NamespaceLabels,
        /// The kinds whose own metadata the rule is for. Pod covers pod templates too.
        "kinds" => filled_list kinds: KindGlob,
        /// Where the value may come from, in order. It replaces inherit.
        "from" => optional from: SourceList,
        /// Whether a value that is present must equal the one that the sources give.
        "mustMatch" => optional must_match: Boolean,
        /// Whether an update must leave the value as it is.
        "immutable" => optional immutable: Boolean,
        /// Whether an empty value passes.
        "allowEmpty" => optional allow_empty: Boolean,
        /// Replaces the section's action.
        "action" => optional action: ActionName,
        /// Added to each finding for this key.
        "message" => optional message: Prose,
    }
}

section! {
    /// A rule for a label that is more than a key.
    struct LabelRuleKeys: RuleKeys {
        /// A regular expression that searches the value. Anchor it to match the whole.
        "pattern" => optional pattern: RegularExpression,
        /// The allowed values. The default is any.
        "values" => filled_list values: LabelValue,
        /// Added when no source has the label.
        "default" => optional default: LabelValue,
    }
}

section! {
    /// The same for an annotation, whose value can be any text.
    struct AnnotationRuleKeys: RuleKeys {
        /// A regular expression that searches the value. Anchor it to match the whole.
        "pattern" => optional pattern: LongRegularExpression,
        /// The allowed values. The default is any.
        "values" => filled_list values: AnnotationValue,
        /// Added when no source has the annotation.
        "default" => optional default: AnnotationValue,
    }
}

form! {
    /// An item of `labels.required`.
    pub RequiredLabel -> Rule {
        read: |value| Rule::read(value, Field::Labels)?.required(value),
        schema: required_schema(named("LabelRule", rule_schema(LabelRuleKeys::schema()))),
    }

    /// An item of `labels.constrained`.
    pub ConstrainedLabel -> Rule {
        read: |value| Rule::read(value, Field::Labels)?.constrained(),
        schema: constrained_schema(named("LabelRule", rule_schema(LabelRuleKeys::schema()))),
    }

    /// An item of `annotations.required`.
    pub RequiredAnnotation -> Rule {
        read: |value| Rule::read(value, Field::Annotations)?.required(value),
        schema: required_schema(named("AnnotationRule", rule_schema(AnnotationRuleKeys::schema()))),
    }

    /// An item of `annotations.constrained`.
    pub ConstrainedAnnotation -> Rule {
        read: |value| Rule::read(value, Field::Annotations)?.constrained(),
        schema: constrained_schema(named("AnnotationRule", rule_schema(AnnotationRuleKeys::schema()))),
    }

    /// A key, or a glob of keys.
    RuleKey -> String {
        read: names::key_with_stars,
        schema: names::LabelKeyGlob::schema(),
    }

    /// Any text.
    AnnotationValue -> String {
        read: reader::text,
        schema: text(),
    }

    /// `namespaceLabels`.
    NamespaceLabels -> Vec<(String, Glob)> {
        read: names::labels_with_globs,
        schema: map_of(
            names::LabelKey::schema(),
            json!({
                "allOf": [text()],
                "pattern": "^([A-Za-z0-9*]([-A-Za-z0-9_.*]{0,61}[A-Za-z0-9*])?)?$",
                "minimum": 0,
                "mustBe": "a label value, in which * stands for any text",
            }),
        ),
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn rule_schema(keys: serde_json::Value) -> serde_json::Value {
    use super::schema::*;
    let empty_values = json!({
        "if": has("allowEmpty", json!({"const": true})),
        "else": at("values", json!({
            "items": unlike("^$", "a value that is not empty; set allowEmpty: true, or remove it"),
        })),
    });
    json!({"if": {"type": "object"}, "then": with(keys, [empty_values]), "else": RuleKey::schema()})
}

#[cfg(not(target_arch = "wasm32"))]
fn required_schema(rule: serde_json::Value) -> serde_json::Value {
    use super::schema::*;
    let exact = unlike(r"\*", "one exact key; move a rule with a * to constrained");
    with(rule, [at("key", exact.clone()), exact])
}

#[cfg(not(target_arch = "wasm32"))]
fn constrained_schema(rule: serde_json::Value) -> serde_json::Value {
    use super::schema::*;
    let no_default = json!({
        "type": "null",
        "mustBe": "left out, since nothing constrained is added by default; or move the rule to required",
    });
    let bare_sources = json!({
        "if": has("key", json!({"type": "string", "pattern": r"\*"})),
        "then": at("from", json!({"items": {"enum": ["owner", "namespace", null]}})),
    });
    with(rule, [at("default", no_default), bare_sources])
}

impl Rule {
    /// Whether the rule is about this key.
    pub fn is_for(&self, key: &str) -> bool {
        match &self.glob {
            None => json::same_text(&self.key, key),
            Some(glob) => glob.matches(key) && key != LAST_APPLIED && !key.starts_with(OWN_PREFIX),
        }
    }

    /// Whether its key has a `*`.
    pub fn is_glob(&self) -> bool {
        self.glob.is_some()
    }

    /// Whether a namespace has the rule's `namespaceLabels`, given a way to read one of its own.
    pub fn accepts_namespace<'a>(&self, label: &dyn Fn(&str) -> Option<Cow<'a, str>>) -> bool {
        let has =
            |(key, glob): &(String, Glob)| label(key).is_some_and(|value| glob.matches(&value));
        self.namespace_labels.iter().all(has)
    }

    /// Whether a later rule for the same key is left no object.
    pub fn hides(&self, later: &Self) -> bool {
        self.is_for(&later.key)
            && self.namespaces.covers(&later.namespaces)
            && self.namespace_labels.iter().all(|label| later.namespace_labels.contains(label))
            && self.covers_kinds(later)
    }

    /// Whether it is for each kind that `other` is for.
    pub fn covers_kinds(&self, other: &Self) -> bool {
        match (&self.kinds, &other.kinds) {
            (None, _) => true,
            (Some(own), Some(others)) => own.covers(others),
            (Some(_), None) => false,
        }
    }

    /// How a value breaks the rule, if it does.
    pub fn violation(&self, value: &str) -> Option<Violation<'_>> {
        if value.is_empty() {
            return (!self.allow_empty).then_some(Violation::Empty);
        }
        if self.field == Field::Labels && !names::is_label_value(value) {
            return Some(Violation::Malformed);
        }
        let unlisted = self.values.as_deref().filter(|values| values.iter().all(|v| v != value));
        unlisted.map(Violation::NotListed).or_else(|| {
            let unmatched = self.pattern.as_ref().filter(|pattern| !pattern.matches(value));
            unmatched.map(|pattern| Violation::NoMatch(pattern.as_str()))
        })
    }

    /// The default is never inherited, because it would hide a real value further up.
    pub fn is_default(&self, value: &str) -> bool {
        self.default.as_deref() == Some(value)
    }

    /// Whether an object that is created without the label gets it from a source.
    pub fn is_inherited(&self) -> bool {
        self.is_required || self.from.is_some()
    }

    /// Whether both are for the very same key and objects.
    pub(super) fn repeats(&self, other: &Self) -> bool {
        self.key == other.key
            && self.namespaces == other.namespaces
            && self.namespace_labels == other.namespace_labels
            && self.kinds == other.kinds
    }

    /// Gives it its position, and the section's action if it names none.
    pub(super) fn place_in_section(&mut self, position: usize, action: Action) {
        self.position = position;
        self.action = self.own_action.unwrap_or(action);
    }

    fn read(value: Cursor, field: Field) -> Result<Self> {
        if !value.is_object() {
            return Ok(Self::bare(field, RuleKey::read(value)?));
        }
        let (keys, pattern, values, default) = match field {
            Field::Labels => {
                let keys = LabelRuleKeys::open(value)?;
                (keys.shared(), keys.pattern()?, keys.values()?, keys.default()?)
            }
            Field::Annotations => {
                let keys = AnnotationRuleKeys::open(value)?;
                (keys.shared(), keys.pattern()?, keys.values()?, keys.default()?)
            }
        };
        let bare = Self::bare(field, keys.key()?);
        let rule = Self {
            namespaces: keys.namespaces()?.map_or(Globs::ALL, Globs::from),
            namespace_labels: keys.namespace_labels()?.unwrap_or_default(),
            kinds: keys.kinds()?.map(Globs::from),
            from: keys.from()?,
            must_match: keys.must_match()?.unwrap_or(false),
            is_immutable: keys.immutable()?.unwrap_or(false),
            pattern,
            values,
            allow_empty: keys.allow_empty()?.unwrap_or(false),
            default,
            own_action: keys.action()?,
            message: keys.message()?.flatten(),
            ..bare
        };
        if !rule.allow_empty && rule.values.iter().flatten().any(String::is_empty) {
            let problem = "lists the empty value, which fails; set allowEmpty: true or remove it";
            return Err(Error::new(problem).under("values"));
        }
        Ok(rule)
    }

    fn required(self, typed: Cursor) -> Result<Self> {
        if self.is_glob() {
            let error = Error::new("a key with * cannot be required; move the rule to constrained");
            return Err(if typed.is_object() { error.under("key") } else { error });
        }
        if let Some(default) = &self.default
            && let Some(violation) = self.violation(default)
        {
            let (default, cure) = (quoted(default), violation.cure());
            let problem = format!("{default} breaks its own rule; {cure}, or change the rule");
            return Err(Error::new(problem).under("default"));
        }
        Ok(self)
    }

    fn constrained(self) -> Result<Self> {
        if self.default.is_some() {
            let (noun, section) = (self.field.noun(), self.field.name());
            let problem = format!(
                "a constrained {noun} is never added by default; move the rule to {section}.required"
            );
            return Err(Error::new(problem).under("default"));
        }
        if self.is_glob() && !self.from.as_deref().unwrap_or_default().iter().all(Source::is_bare) {
            let problem = "a key with * is inherited under its own name; use owner or namespace";
            return Err(Error::new(problem).under("from"));
        }
        Ok(Self { is_required: false, ..self })
    }

    fn bare(field: Field, key: String) -> Self {
        let glob = if key.bytes().any(|byte| byte == b'*') { Some(Glob::new(&key)) } else { None };
        Self {
            field,
            position: 0,
            key,
            glob,
            is_required: true,
            namespaces: Globs::ALL,
            namespace_labels: Vec::new(),
            kinds: None,
            from: None,
            must_match: false,
            is_immutable: false,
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
    /// What to use instead.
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
