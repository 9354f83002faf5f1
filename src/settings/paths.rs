//! The settings of a guard that hold paths: `follow`, `untilUpgrade`, `fields`, `listKeys`, `pins`.

use json::{Cursor, Json};
use merge::{
    Pin,
    formats::MAX_DEPTH,
    path::{Path, Pattern},
};

use super::{
    form::form,
    names,
    reader::{self, Error, Result},
};
use crate::wording;

form! {
    /// A path whose steps are globs.
    pub PathPattern -> Pattern {
        read: pattern,
        schema: with(super::form::Name::schema(), [path_schema()]),
    }

    /// An item of `fields`.
    pub GuardedField -> Pattern {
        read: guarded_field,
        schema: with(PathPattern::schema(), [guardable_schema()]),
    }

    /// `listKeys`.
    pub ListKeys -> Vec<(Pattern, Vec<String>)> {
        read: list_keys,
        schema: map_of(PathPattern::schema(), json!({
            "if": {"type": "array"},
            "then": with(list_of::<super::form::Name>(), [filled()]),
            "else": super::form::Name::schema(),
        })),
    }

    /// `pins` of a ConfigMap.
    pub ConfigMapPins -> Vec<Pin> {
        read: |value| pins(value, true),
        schema: with(
            pins_schema(json!({
                "pattern": "^/?([-A-Za-z0-9_.]{1,253}(/|$)|~metadata/(labels|annotations)/)",
                "mustBe": "a path that starts with one ConfigMap key, without a *; \
                           or with ~metadata/labels/ or ~metadata/annotations/",
            })),
            [json!({"patternProperties": {"^/?[^/]*$": {
                "anyOf": [text(), {"type": ["object", "array"]}],
                "mustBe": "a text, a map or a list; put a decimal or a very long number in quotes, or it loses digits",
            }}})],
        ),
    }

    /// `pins` of any other kind.
    pub ObjectPins -> Vec<Pin> {
        read: |value| pins(value, false),
        schema: pins_schema(guardable_schema()),
    }
}

/// What [`Path::parse`] and [`Pattern::parse`] take.
#[cfg(not(target_arch = "wasm32"))]
fn path_schema() -> serde_json::Value {
    use merge::path::MAX_STEPS;

    use super::schema::*;
    let character = "([^/~]|~[01+*])";
    let step = format!("(~metadata|~comment|~order={character}*|{character}+)");
    let too_deep = format!("^/?[^/]+(/[^/]*){{{MAX_STEPS}}}");
    let schema = json!({
        "allOf": [unlike(&too_deep, &format!("a path of at most {MAX_STEPS} steps"))],
        "pattern": format!("^/?{step}(/{step}?)*$"),
        "mustBe": "a path such as spec/replicas, with ~0 for a ~ in a name, ~1 for a slash and ~* for a star",
    });
    named("Path", schema)
}

/// What [`pins`] takes, if each path also meets `path`. The chart's templates find overlaps.
#[cfg(not(target_arch = "wasm32"))]
fn pins_schema(path: serde_json::Value) -> serde_json::Value {
    use super::schema::*;
    json!({
        "type": "object",
        "propertyNames": {"allOf": [path_schema(), path]},
        "additionalProperties": {
            "not": {"type": "null"},
            "mustBe": "a value, since a pin cannot remove a field; give one, or remove the pin",
        },
    })
}

/// What [`refuse_unguardable`] lets through.
#[cfg(not(target_arch = "wasm32"))]
fn guardable_schema() -> serde_json::Value {
    use super::schema::*;
    let schema = json!({
        "if": {"type": "string", "pattern": "^/?(status|apiVersion|kind|metadata)(/|$)"},
        "then": {
            "pattern": "^/?metadata/(labels|annotations)(/|$)",
            "mustBe": "a path outside status, apiVersion, kind and metadata, which are never kept; \
                       or name metadata/labels or metadata/annotations",
        },
    });
    named("GuardablePath", schema)
}

fn pattern(value: Cursor) -> Result<Pattern> {
    let text = reader::name(value)?;
    Pattern::parse(&text).map_err(|error| Error::new(wording::bad_path(&text, error)))
}

fn guarded_field(value: Cursor) -> Result<Pattern> {
    let pattern = pattern(value)?;
    refuse_unguardable(pattern.globs().iter().map(|glob| glob.as_str()))?;
    Ok(pattern)
}

fn list_keys(value: Cursor) -> Result<Vec<(Pattern, Vec<String>)>> {
    reader::map(
        value,
        "a list's path to the field that names its items, such as {clusters: clusterID}",
        |path, field| Ok((pattern(Json::string(path).cursor())?, list_key(field)?)),
    )
}

fn list_key(value: Cursor) -> Result<Vec<String>> {
    let fields = if value.is_list() {
        reader::list(value, reader::name)?
    } else {
        vec![reader::name(value)?]
    };
    if fields.is_empty() {
        Err(Error::new("is empty; name a field, or several"))
    } else {
        Ok(fields)
    }
}

fn pins(value: Cursor, is_config_map: bool) -> Result<Vec<Pin>> {
    if !value.is_object() {
        let expected = "a map from path to value, such as {logger/memoryLimit: 4Gi}";
        return Err(reader::wrong_type(value, expected));
    }
    let mut pins: Vec<Pin> = Vec::new();
    for value in value.members() {
        let path = &value.name();
        let pin = pin(path, value, is_config_map).map_err(|error| error.under(path))?;
        if let Some(other) = pins.iter().find(|other| other.path.overlaps(&pin.path)) {
            let other = wording::item(&other.path.pointer());
            let problem =
                format!("is a duplicate or a part of the pin {other}; keep one of the two");
            return Err(Error::new(problem).under(path));
        }
        pins.push(pin);
    }
    Ok(pins)
}

fn pin(typed_path: &str, value: Cursor, is_config_map: bool) -> Result<Pin> {
    let path = Path::parse(typed_path)
        .map_err(|error| Error::new(wording::bad_path(typed_path, error)))?;
    if !is_config_map {
        refuse_unguardable(path.iter().map(|step| step.text().as_str()))?;
    } else if let [first, section, _, ..] = &*path
        && first == merge::path::METADATA
    {
        refuse_unguardable(["metadata", section.text()].into_iter())?;
    } else if !path.first().is_some_and(|key| names::is_config_map_key(key.text())) {
        return Err(Error::new(
            "does not start with a valid ConfigMap key; name one key, without globs",
        ));
    }
    if value.is_null() {
        return Err(Error::new("is null; give the value to pin, or remove the pin"));
    }
    let too_deep = |_| Error::new("is nested too deeply; pin the whole key as a string");
    let json =
        Json::parse_within((*value.to_json().compact()).into(), MAX_DEPTH).map_err(too_deep)?;
    let value = match is_config_map && path.depth() == 1 {
        false => json,
        true if json.is_container() => Json::string(&json.text()),
        true => Json::string(&reader::text(value)?),
    };
    Ok(Pin { path, value, has_star: typed_path.replace("~*", "").contains('*') })
}

fn refuse_unguardable<'a>(mut tokens: impl Iterator<Item = &'a str>) -> Result<()> {
    match (tokens.next(), tokens.next()) {
        (Some("metadata"), Some("labels" | "annotations")) => Ok(()),
        (Some("metadata"), _) => Err(Error::new(
            "names a part of metadata that is never kept; name metadata/labels or metadata/annotations",
        )),
        (Some(field @ ("status" | "apiVersion" | "kind")), _) => Err(Error::new(format!(
            "names {field}, which is never kept; name a field such as spec"
        ))),
        _ => Ok(()),
    }
}
