//! An item of `inherit` or `from`: one place where a label's value may be found.

use json::Cursor;

use super::{
    form::{Form, form, section},
    names::{AnnotationKey, LabelKey},
    reader::{self, Error, Result},
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub origin: Origin,
    /// `None` stands for the rule's own key.
    pub key: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    OwnerLabel,
    NamespaceLabel,
    NamespaceAnnotation,
}

const BY_SAME_KEY: [(&str, Origin); 2] =
    [("owner", Origin::OwnerLabel), ("namespace", Origin::NamespaceLabel)];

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
        read: |value| Ok(Source { origin: reader::choice(value, &BY_SAME_KEY)?, key: None }),
        schema: one_of(&BY_SAME_KEY),
    }

    /// An item of `from`.
    pub AnySource -> Source {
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
            "else": BareSource::schema(),
        }),
    }
}

impl Source {
    fn read(value: Cursor) -> Result<Self> {
        if !value.is_object() {
            return BareSource::read(value);
        }
        let keys = SourceKeys::open(value)?;
        let sources = [
            Self { origin: Origin::OwnerLabel, key: keys.owner_label()? },
            Self { origin: Origin::NamespaceLabel, key: keys.namespace_label()? },
            Self { origin: Origin::NamespaceAnnotation, key: keys.namespace_annotation()? },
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
