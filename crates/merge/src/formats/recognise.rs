//! What can be told of a text's format without parsing it.

/// Base64 is wrapped at 60 to 76 characters, and no list of names has lines that are all so long.
const WRAPPED_WIDTH: usize = 60;

const PEM_START: &str = "-----BEGIN ";

/// Whether a text is made of lines that mean something by themselves.
pub fn is_made_of_lines(text: &str) -> bool {
    text.trim_ascii().contains('\n') && !is_encoded(text)
}

pub fn may_be_yaml(text: &str) -> bool {
    is_made_of_lines(text) && !is_script(text)
}

/// PEM or base64, of which a mixture of two versions is worth nothing.
pub fn is_encoded(text: &str) -> bool {
    let is_base64 = |line: &str| {
        line.trim_ascii().bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=-_".contains(&it))
    };
    let mut lines = text.trim_ascii().lines();
    let is_wrapped = lines.next_back().is_some_and(is_base64)
        && lines.clone().next().is_some()
        && lines.all(|line| line.len() >= WRAPPED_WIDTH && is_base64(line));
    is_wrapped || text.trim_ascii_start().starts_with(PEM_START) || text.contains("\n-----BEGIN ")
}

/// Whether half of an upgrade could break it: a script, or a file with a certificate inside.
pub fn is_indivisible(text: &str) -> bool {
    is_script(text) || text.contains(PEM_START)
}

pub fn is_script(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').starts_with("#!")
}

pub fn names_script(name: &str) -> bool {
    name.ends_with(".sh")
}
