//! Images, whose edits are hotfixes.

use merge::{Tail, Versions};

/// The fields that hold an image. A chart's values have its version in a field of their own.
pub const FIELDS: &[Tail] = &["image", "*Image", "image/tag", "image/digest"];

/// The operator's new image in the editor's mirror, if a mirror is all that her edit asks for.
pub fn in_mirror(images: Versions<&str>) -> Option<String> {
    let (registry, shipped) = split_registry(images.base);
    let mirror = images.mine.strip_suffix(shipped).filter(|mirror| mirror.ends_with('/'))?;
    let (new_registry, new) = split_registry(images.theirs);
    // Nobody knows whether the mirror has another repository, or has it under that name.
    let is_same_repository = registry == new_registry && repository(shipped) == repository(new);
    (is_same_repository && !shipped.is_empty()).then(|| [mirror, new].concat())
}

/// Only a first part with a dot or a port, or `localhost`, is a registry.
fn split_registry(image: &str) -> (&str, &str) {
    match image.split_once('/') {
        Some((host, rest)) if host.contains(['.', ':']) || host == "localhost" => (host, rest),
        _ => ("", image),
    }
}

fn repository(image: &str) -> &str {
    image.split([':', '@']).next().unwrap_or(image)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_changed_registry_is_a_mirror() {
        for (base, mine, theirs, expected) in [
            ("quay.io/a/b:1", "m.corp/a/b:1", "quay.io/a/b:2", Some("m.corp/a/b:2")),
            (
                "a/b:1",
                "m.corp:5000/hub/a/b:1",
                "a/b@sha256:2",
                Some("m.corp:5000/hub/a/b@sha256:2"),
            ),
            ("quay.io/a/b:1", "m.corp/a/b:fix", "quay.io/a/b:2", None),
            ("quay.io/a/b:1", "m.corp/xa/b:1", "quay.io/a/b:2", None),
            ("quay.io/a/b:1", "m.corp/a/b:1", "quay.io/a/c:2", None),
            ("", "m.corp/", "a", None),
        ] {
            assert_eq!(in_mirror(Versions { base, mine, theirs }).as_deref(), expected, "{mine}");
        }
    }
}
