//! Which format a text has, going by its name and by its looks.

use json::Json;

use super::yaml::{Form, Node, Source};

/// Base64 is wrapped at 60 to 76 characters, and no list of names has lines that are all so long.
const WRAPPED_WIDTH: usize = 60;

const PEM_START: &str = "-----BEGIN ";

/// The format that the name of a key gives away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Named {
    /// `.yaml` or `.yml`.
    Yaml,
    /// `.json`.
    Json,
    /// A shell script.
    Script,
    /// Some other language, which is merged as lines even where a YAML parser would take it.
    Lines,
    /// Only the text can tell.
    Unknown,
}

/// The format that `key_name` has by its extension, in any case.
pub fn by_name(key_name: &str) -> Named {
    let Some((_, extension)) = key_name.rsplit_once('.') else { return Named::Unknown };
    match extension.to_ascii_lowercase().as_str() {
        "yaml" | "yml" => Named::Yaml,
        "json" => Named::Json,
        "sh" | "bash" => Named::Script,
        // `conf` and `cfg` are not among these: kube-proxy's `config.conf` and cloud-init's
        // `cloud.cfg` are YAML, and a CNI's `10-bridge.conf` is JSON.
        "cnf" | "css" | "cue" | "hcl" | "hocon" | "html" | "ini" | "js" | "json5" | "jsonc"
        | "jsonnet" | "libsonnet" | "lua" | "md" | "plist" | "properties" | "py" | "rb"
        | "rego" | "sql" | "tf" | "toml" | "ts" | "xml" => Named::Lines,
        _ => Named::Unknown,
    }
}

/// Whether a text of unknown name, which a YAML parser has read as `tree`, was meant as YAML.
///
/// A parser takes much else: of `{ a = 1; b = 2; }` it makes one long key. In doubt the answer is no,
/// for YAML survives being merged as lines, and nothing else survives being merged as YAML.
pub fn is_yaml(text: &str, tree: &Json) -> bool {
    let Some(source) = Source::new(text, tree) else { return false };
    let is_document = |&(index, root): &(usize, &Node)| match root.form {
        Form::Block => {
            let members = source.members(index);
            members.iter().all(|(_, member)| is_setting(&source, member))
                && !members.iter().all(|(_, member)| is_sentence(&source, member))
        }
        // Without a `---`, this is some relative of JSON.
        _ => root.lead.is_some(),
    };
    source.members(0).iter().all(is_document)
        && !source.nodes.iter().any(|node| lacks_punctuation(&source, node))
}

/// Whether a member at the top level looks like YAML's. `def f(x):`, `// note: x` and `a: 1,` do not.
fn is_setting(source: &Source, member: &Node) -> bool {
    if !member.has_key() {
        return true;
    }
    let key = source.slice(member.entry, member.key_end);
    let is_name = key.starts_with(['"', '\''])
        || !(key.starts_with("//") || key.contains([' ', '\t', '=', '(', ';', '{', '"']));
    let is_code = plain_scalar(source, member).is_some_and(|value| {
        // Python's `try:` has its statements on the lines below.
        source.line_end(member.entry) < member.start
            || value.ends_with([',', ';', '{'])
            || value.contains(" // ")
            || value.contains(" = ")
    });
    is_name && !is_code
}

fn is_sentence(source: &Source, member: &Node) -> bool {
    plain_scalar(source, member).is_some_and(|value| value.split(' ').nth(2).is_some())
}

/// Between brackets, HOCON needs neither colons nor commas, and YAML then runs its lines together.
fn lacks_punctuation(source: &Source, node: &Node) -> bool {
    source.nodes.get(node.parent).is_some_and(|parent| parent.form == Form::Flow)
        && (node.lead.is_none()
            || source.slice(node.entry, node.key_end).contains('\n')
            || plain_scalar(source, node).is_some_and(|value| value.contains('\n')))
}

fn plain_scalar<'a>(source: &Source<'a>, node: &Node) -> Option<&'a str> {
    let spelling = source.slice(node.start, node.end);
    (node.form == Form::Scalar && !spelling.starts_with(['"', '\''])).then_some(spelling)
}

/// Whether a text is made of lines that mean something by themselves.
pub fn is_made_of_lines(text: &str) -> bool {
    text.trim_ascii().contains('\n') && !is_encoded(text)
}

/// Whether a text of unknown name is worth parsing. [`is_yaml`] has the last word.
pub fn may_be_yaml(text: &str) -> bool {
    is_made_of_lines(text) && !is_script(text)
}

/// PEM or base64, of which a mixture of two versions is worth nothing.
pub fn is_encoded(text: &str) -> bool {
    let is_base64 = |line: &str| {
        line.trim_ascii()
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+/=-_".contains(&byte))
    };
    let mut lines = text.trim_ascii().lines();
    let is_wrapped = lines.next_back().is_some_and(is_base64)
        && lines.clone().next().is_some()
        && lines.all(|line| line.len() >= WRAPPED_WIDTH && is_base64(line));
    is_wrapped || text.trim_ascii_start().starts_with(PEM_START) || text.contains("\n-----BEGIN ")
}

fn is_script(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').starts_with("#!")
}
