//! The names that lines go by. A block can hold most names only once: nginx does not start with
//! two `client_max_body_size` lines in one `server`.

use json::Set;

use super::outline::Unit;
use super::syntax::{self, first_word, has_letters, split_where};
use crate::Versions;

/// Words that stand before the name in an assignment.
const DECLARATIONS: [&str; 8] =
    ["export", "local", "readonly", "const", "let", "var", "ENV", "ARG"];
/// First words that give an order in any syntax, and so name nothing.
const STATEMENTS: [&str; 14] = [
    "import", "from", "include", "@include", "require", "if", "elif", "except", "for", "while",
    "with", "return", "raise", "assert",
];
/// Settings that tell the items of a list apart.
const ITEM_NAMES: [&str; 6] = ["name", "Name", "id", "job_name", "alert", "record"];
/// An unindented line that starts so shows a script of the shell, of Docker or of SQL.
const SCRIPT_STARTS: [&str; 15] = [
    "#!/", "set -", "echo ", "exec ", "cd ", "cp ", "mkdir ", "chmod ", "curl ", "if [", "RUN ",
    "CREATE ", "ALTER ", "GRANT ", "INSERT ",
];

/// How a unit gives its name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// It has none, as a comment, `import os` or `p, dev, get`.
    Nameless,
    /// `name value`, or `name` alone. In a script, that is a command.
    Directive,
    /// `name=value`, `"name": value`, `export name=value` or `<name>value</name>`.
    Setting,
    /// The first line of a block, such as `[name]`, `name {` or `<name>`.
    Heading,
}

/// The form of a unit that starts with `code`, and its name unless that is all of `code`.
pub(super) fn read(code: &str, is_block: bool) -> (Form, Option<&str>) {
    let is_bare_tag = code.starts_with('<') && !code.contains([' ', '/']);
    let is_section = syntax::is_section(code) && !code.starts_with("[[");
    if matches!(code, "" | "try:") || syntax::closes(code).is_some() {
        (Form::Nameless, None)
    } else if is_bare_tag
        || is_section
        || syntax::is_property_key(code)
        || syntax::keyword(code) == "else"
    {
        (Form::Heading, None)
    } else if let Some(name) = setting(code).or_else(|| element(code)) {
        (Form::Setting, Some(name))
    } else if let Some(name) = heading(code) {
        (Form::Heading, Some(name))
    } else if let Some(name) = directive(code) {
        // HAProxy's `backend a` and `backend b` are two blocks.
        (Form::Directive, if is_block { None } else { Some(name) })
    } else {
        (Form::Nameless, None)
    }
}

/// Whether `code` gives the name of the list item that it stands in.
pub(super) fn names_item(code: &str) -> bool {
    let code = code.trim_start_matches(['-', ' ', '"', '<']);
    let (name, rest) = split_where(code, |byte| !is_in_name(byte));
    ITEM_NAMES.contains(&name) && has_letters(rest)
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b'/' | b'@' | b'$' | 0x80..)
}

fn setting(code: &str) -> Option<&str> {
    if let Some(quoted) = code.strip_prefix(['"', '\'']) {
        let (name, rest) = quoted.split_once(['"', '\''])?;
        return rest.trim_ascii_start().starts_with(['=', ':']).then_some(name);
    }
    let code = match code.split_once(' ') {
        Some((first, rest)) if DECLARATIONS.contains(&first) && !rest.starts_with('=') => rest,
        _ => code,
    };
    // Python's `OPTIONS["mail.host"] = …` has brackets and quotes in its name.
    let (padded, rest) =
        split_where(code, |byte| !is_in_name(byte) && !b" \t[]\"'".contains(&byte));
    let name = padded.trim_ascii_end();
    let is_one_word = !name.contains([' ', '\t']);
    let has_sign = match rest.as_bytes() {
        [b'=', b'=', ..] => false,
        // nginx's `location = /health {` is one of many.
        [b'=', b' ', b'/', .., b'{'] => false,
        // Samba's `log level = 1` is a setting, and nginx's `listen 80 backlog=9` is none.
        [b'=', ..] => is_one_word || padded != name,
        [b':'] | [b':', b' ' | b'\t', ..] => is_one_word,
        _ => false,
    };
    (has_sign && has_letters(name) && !name.starts_with("- ")).then_some(name)
}

/// The name of an XML element in one line: its tag, with a first attribute that tells it from
/// others, as in `<logger name="a" level="info"/>`.
fn element(code: &str) -> Option<&str> {
    let is_whole = code.ends_with("/>") || code.ends_with('>') && code.contains("</");
    let (tag, rest) = split_where(code.strip_prefix('<')?, |byte| b" />".contains(&byte));
    let mut length = 1 + tag.len();
    if rest.starts_with('>') {
        length += 1;
    } else if [" name=", " id=", " key=", " ref="].iter().any(|start| rest.starts_with(start)) {
        length += rest.match_indices(['"', '\'']).nth(1)?.0;
    }
    code.get(..length).filter(|_| is_whole && has_letters(tag))
}

/// What stands before the brace of `location /a {`, also where the line closes it again.
fn heading(code: &str) -> Option<&str> {
    let name = match code.split_once(" { ") {
        Some((name, body)) if body.ends_with('}') => name,
        _ => code.strip_suffix('{')?,
    };
    Some(name.trim_ascii_end()).filter(|name| has_letters(name))
}

fn directive(code: &str) -> Option<&str> {
    let (name, rest) = split_where(code, |byte| !is_in_name(byte));
    let is_word = has_letters(name) && !name.starts_with(|first: char| first.is_ascii_digit());
    // HOCON's `name += value` adds to a list.
    let stands_alone = matches!(rest.as_bytes(), [] | [b' ' | b'\t' | b';', ..]);
    let is_statement = STATEMENTS.iter().any(|word| word.eq_ignore_ascii_case(name));
    // A decorator and logrotate's `endscript` belong to their neighbours.
    let is_attached = rest.is_empty() && (name.starts_with('@') || name.starts_with("end"));
    if is_word && stands_alone && !is_statement && !is_attached && !rest.starts_with(" +=") {
        Some(syntax::newest_name(name))
    } else {
        None
    }
}

/// Whether a text shows by itself that it is a script.
pub(super) fn is_script(lines: &[&str]) -> bool {
    let starts_script = |line: &&str| SCRIPT_STARTS.iter().any(|start| line.starts_with(start));
    lines.first().is_some_and(|line| line.starts_with("#!")) || lines.iter().any(starts_script)
}

/// Which names a block can hold only once, as far as the three texts show.
pub(super) struct Names<'a> {
    is_script: bool,
    /// The names that some version repeats within any one block.
    repeated: Set<&'a str>,
}

impl<'a> Names<'a> {
    /// Learns from the units of each text.
    pub(super) fn of(texts: Versions<&[Unit<'a>]>, is_script: bool) -> Self {
        let mut names = Self { is_script, repeated: Set::default() };
        let clashes: Vec<Clash> = texts.each().flat_map(|units| names.clashes(units)).collect();
        names.repeated.extend(clashes.iter().map(|clash| clash.name));
        names
    }

    /// Whether a second unit with the name of `unit` would clash with it.
    pub(super) fn is_sole(&self, unit: &Unit) -> bool {
        let is_named = match unit.form {
            Form::Nameless => false,
            Form::Directive => !self.is_script,
            Form::Setting | Form::Heading => true,
        };
        is_named && !self.repeated.contains(unit.label)
    }

    /// The units, at any depth, whose name another in their block has too.
    pub(super) fn clashes<'u>(&self, units: &[Unit<'u>]) -> Vec<Clash<'u>> {
        let mut clashes = Vec::new();
        let mut levels = vec![units];
        while let Some(level) = levels.pop() {
            let mut seen = Set::default();
            for unit in level.iter().filter(|unit| self.is_sole(unit)) {
                if !seen.insert(unit.label) {
                    clashes.push(Clash { at: unit.at, name: unit.label });
                }
            }
            for block in level.iter().filter(|unit| unit.is_block()) {
                // `cache 30 {` clashes with `cache 60`, though not with `cache 60 {`.
                let name = first_word(block.code);
                if block.form == Form::Heading && name != block.label && seen.contains(name) {
                    clashes.push(Clash { at: block.at, name });
                }
                levels.push(block.body());
            }
        }
        clashes
    }
}

/// A name that is given again in one block.
pub(super) struct Clash<'a> {
    /// The index of the line that gives it.
    pub at: usize,
    pub name: &'a str,
}
