//! The grammar of the settings. One declaration gives both a reader and a JSON Schema.
//!
//! [`section!`] declares the keys of a map, and [`form!`] what a value may be. The schemas and the
//! doc comments are left out of the module, where a key costs one call of a [`Section`] method.
//!
//! [`Section`]: super::reader::Section

use std::marker::PhantomData;

use json::Cursor;

use super::reader::{self, Result};
use crate::glob::Glob;

/// What a value in the settings may be.
pub trait Form {
    /// What the policy makes of it.
    type Value;

    /// Reads it, or says what is wrong with it.
    fn read(value: Cursor) -> Result<Self::Value>;

    /// All that a JSON Schema can tell of what [`Form::read`] takes.
    #[cfg(not(target_arch = "wasm32"))]
    fn schema() -> serde_json::Value;
}

/// Declares [`Form`]s, each of which becomes a definition of the schema under its own name.
///
/// `schema` may use all that is public in [`super::schema`].
macro_rules! form {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis $name:ident -> $value:ty { read: $read:expr, schema: $schema:expr, }
    )+) => {$(
        $(#[$attribute])*
        $visibility enum $name {}

        impl $crate::settings::form::Form for $name {
            type Value = $value;

            #[inline]
            fn read(value: json::Cursor) -> $crate::settings::reader::Result<$value> {
                let read: fn(json::Cursor) -> _ = $read;
                read(value)
            }

            #[cfg(not(target_arch = "wasm32"))]
            fn schema() -> serde_json::Value {
                use $crate::settings::schema::*;
                named(stringify!($name), $schema)
            }
        }
    )+};
}

/// Declares the keys of a map, and makes a type with one method to read each.
///
/// A line `"clusterWide" => optional cluster_wide: Boolean,` has the key, the method of `Section`
/// that reads it (`optional`, `required`, `list` or `filled_list`), the name of the new method, and
/// the [`Form`] of the value or of its items. Its doc comment is its description in the schema.
/// `struct Name: Other` has the keys of `Other` too, which `shared` leads to.
macro_rules! section {
    (
        $(#[$attribute:meta])*
        struct $name:ident $(: $shared:ident)? {$(
            $(#[doc = $description:literal])+
            $key:literal => $presence:ident $method:ident: $form:ty,
        )+}
    ) => {
        $(#[$attribute])*
        struct $name<'a>($crate::settings::reader::Section<'a>);

        impl<'a> $name<'a> {
            const KEYS: &'static [&'static str] = &[$($key),+];

            /// Refuses anything but a map with these keys.
            #[allow(dead_code, reason = "shared keys are opened by the sections that have them")]
            fn open(value: json::Cursor<'a>) -> $crate::settings::reader::Result<Self> {
                const KNOWN: &[&[&str]] = &[$($shared::KEYS,)? $name::KEYS];
                $crate::settings::reader::Section::open(value, KNOWN).map(Self)
            }

            $(
                fn shared(&self) -> $shared<'a> {
                    $shared(self.0)
                }
            )?

            #[cfg(not(target_arch = "wasm32"))]
            fn schema() -> serde_json::Value {
                use $crate::settings::schema;
                let keys = [$(schema::$presence::<$form>($key, concat!($($description),+))),+];
                schema::section([$($shared::schema())?], keys)
            }
        }

        impl $name<'_> {$(
            $(#[doc = $description])+
            #[inline(always)]
            fn $method(&self) -> $crate::settings::reader::Result<
                section!(@$presence <$form as $crate::settings::form::Form>::Value)
            > {
                section!(@skip $presence self $key);
                self.0.$presence($key, <$form as $crate::settings::form::Form>::read)
            }
        )+}
    };
    (@skip required $section:ident $key:literal) => {};
    (@skip $presence:ident $section:ident $key:literal) => {
        if !$section.0.may_have($key) {
            return Ok(Default::default());
        }
    };
    (@optional $value:ty) => { Option<$value> };
    (@required $value:ty) => { $value };
    (@list $value:ty) => { Vec<$value> };
    (@filled_list $value:ty) => { Option<Vec<$value>> };
}

pub(super) use {form, section};

/// A list, for an `optional` key whose default an empty one replaces.
pub struct List<Item>(PhantomData<Item>);

impl<Item: Form> Form for List<Item> {
    type Value = Vec<Item::Value>;

    fn read(value: Cursor) -> Result<Self::Value> {
        reader::list(value, Item::read)
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn schema() -> serde_json::Value {
        super::schema::list_of::<Item>()
    }
}

form! {
    /// `true` or `false`.
    pub Boolean -> bool {
        read: reader::boolean,
        schema: json!({"type": "boolean"}),
    }

    /// Text for people. A blank one is absent.
    pub Prose -> Option<String> {
        read: reader::prose,
        schema: text(),
    }

    /// Text that is compared with a name.
    pub Name -> String {
        read: reader::name,
        schema: text_like(r"^\S(.*\S)?$", "one line that is not empty, and has no white space at either end"),
    }

    /// A [`Name`] in which `*` stands for any text.
    pub AnyGlob -> Glob {
        read: reader::glob,
        schema: Name::schema(),
    }
}
