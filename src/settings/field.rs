//! The one thing in which the sections `labels` and `annotations` differ.

use crate::request::{Metadata, Pairs};

/// A map in an object's metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Field {
    /// `metadata.labels`
    Labels,
    /// `metadata.annotations`
    Annotations,
}

impl Field {
    /// Its name in `metadata`, which is also that of its section.
    pub fn name(self) -> &'static str {
        match self {
            Self::Labels => "labels",
            Self::Annotations => "annotations",
        }
    }

    /// The word for one of its entries.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Labels => "label",
            Self::Annotations => "annotation",
        }
    }

    /// kubectl's command that sets one.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Labels => "label",
            Self::Annotations => "annotate",
        }
    }

    pub(crate) fn own_path(self) -> &'static str {
        match self {
            Self::Labels => "metadata.labels",
            Self::Annotations => "metadata.annotations",
        }
    }

    pub(crate) fn of<'a>(self, metadata: &Metadata<'a>) -> Pairs<'a> {
        match self {
            Self::Labels => metadata.labels,
            Self::Annotations => metadata.annotations,
        }
    }
}
