//! An item of `inherit` or `from`: one place where a label's value may be found.

use std::borrow::Cow;

use json::Cursor;

use super::{
    Field,
    form::{Form, List, form, section},
    names::{AnnotationKey, LabelKey},
    reader::{self, Error, Result},
};

/// One place where a value may be found.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub origin: Origin,
    /// `None` stands for the rule's own field.
    pub field: Option<Field>,
    /// `None` stands for the rule's own key.
    pub key: Option<String>,
}

/// The object that a source reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The nearest owner that has the key.
    Owner,
    Namespace,
    /// The topmost owner, whose name is the value.
    OwnerName,
}

const BY_SAME_KEY: [(&str, Origin); 2] =
    [("owner", Origin::Owner), ("namespace", Origin::Namespace)];
const BY_WORD: [(&str, Origin); 3] =
    [("owner", Origin::Owner), ("namespace", Origin::Namespace), ("ownerName", Origin::OwnerName)];

section! {
    /// A source that has the value under another key than the rule's.
    struct SourceKeys {
        /// This label of the owner.
        "ownerLabel" => optional owner_label: LabelKey,
        /// This label of the namespace.
        "namespaceLabel" => optional namespace_label: LabelKey,
        /// This annotation of the namespace.
        "namespaceAnnotation" => optional namespace_annotation: AnnotationKey,
    }
}

form! {
    /// `owner` or `namespace`, which are all that `inherit` takes.
    pub BareSource -> Source {
        read: |value| reader::choice(value, &BY_SAME_KEY).map(Source::bare),
        schema: one_of(&BY_SAME_KEY),
    }

    /// `from`.
    pub SourceList -> Cow<'static, [Source]> {
        read: read_list,
        schema: List::<AnySource>::schema(),
    }

    /// An item of `from`.
    AnySource -> Source {
        read: Source::read,
        schema: json!({
            "if": {"type": "object"},
            "then": with(SourceKeys::schema(), [json!({
                "oneOf": Vec::from_iter(SourceKeys::KEYS.iter().map(|key| has(key, given()))),
                "mustBe": format!(
                    "a map with just one of {}; give each source an item of its own",
                    SourceKeys::KEYS.join(", "),
                ),
            })]),
            "else": one_of(&BY_WORD),
        }),
    }
}

/// Every Pod pays for reading every rule, so the usual lists are known by their text as the engine sends it.
fn read_list(value: Cursor) -> Result<Cow<'static, [Source]>> {
    const OWNER: Source = Source::bare(Origin::Owner);
    const NAMESPACE: Source = Source::bare(Origin::Namespace);
    const USUAL: [(&str, &[Source]); 3] = [
        (r#"["owner"]"#, &[OWNER]),
        (r#"["namespace"]"#, &[NAMESPACE]),
        (r#"["owner","namespace"]"#, &[OWNER, NAMESPACE]),
    ];
    let typed = value.text();
    match USUAL.iter().find(|(text, _)| json::same_text(text, typed)) {
        Some(&(_, sources)) => Ok(Cow::Borrowed(sources)),
        None => List::<AnySource>::read(value).map(Cow::Owned),
    }
}

impl Origin {
    /// Whether it takes reading the owners.
    pub fn is_owners(self) -> bool {
        self != Self::Namespace
    }
}

impl Source {
    const fn bare(origin: Origin) -> Self {
        Self { origin, field: None, key: None }
    }

    /// Whether it is `owner` or `namespace`, which read the rule's own key.
    pub(super) fn is_bare(&self) -> bool {
        self.key.is_none() && self.origin != Origin::OwnerName
    }

    fn read(value: Cursor) -> Result<Self> {
        if !value.is_object() {
            return reader::choice(value, &BY_WORD).map(Self::bare);
        }
        let keys = SourceKeys::open(value)?;
        let sources = [
            Self { origin: Origin::Owner, field: Some(Field::Labels), key: keys.owner_label()? },
            Self {
                origin: Origin::Namespace,
                field: Some(Field::Labels),
                key: keys.namespace_label()?,
            },
            Self {
                origin: Origin::Namespace,
                field: Some(Field::Annotations),
                key: keys.namespace_annotation()?,
            },
        ];
        let mut given = sources.into_iter().filter(|source| source.key.is_some());
        match (given.next(), given.next()) {
            (Some(source), None) => Ok(source),
            _ => Err(Error::new(
                "must name one source, such as {namespaceLabel: team}; give each an item of its own",
            )),
        }
    }

    /// The key to look under, for a rule about `label`.
    pub fn key_for<'a>(&'a self, label: &'a str) -> &'a str {
        self.key.as_deref().unwrap_or(label)
    }
}
