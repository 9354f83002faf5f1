//! Whom the sentences are for, and how a path is shown to them.

use ::guard::Role;
use merge::path::Path;

use crate::wording;

#[derive(Clone, Copy, PartialEq)]
pub enum Instance {
    Mutating,
    /// It may not patch, so it denies what only a patch could mend.
    Validating,
}

#[derive(Clone, Copy)]
pub struct Audience {
    pub role: Role,
    pub instance: Instance,
    pub is_create: bool,
}

/// `/a, /b and 3 more`
pub fn paths<'a>(paths: impl IntoIterator<Item = &'a Path>) -> String {
    wording::list(Vec::from_iter(paths).into_iter().map(describe))
}

/// The empty pointer would be invisible.
pub fn describe(path: &Path) -> String {
    if path.depth() == 0 { "all data".to_owned() } else { path.pointer() }
}
