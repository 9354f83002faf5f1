//! Edits, as rows of a table or of JSON.

use anstyle::Style;
use anyhow::Result;
use guard::inspect::{Side, Standing, State};
use jiff::Timestamp;
use json::Json;
use merge::formats::yaml::VERBATIM;
use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::value::RawValue;
use similar::{Algorithm, ChangeTag, utils::diff_slices};

use super::{
    Console, GREEN, RED, YELLOW,
    table::{self, Cell},
};
use crate::{cli::FailOn, cluster::ObjectName};

/// It holds text alone: a `Json` would keep the whole of its object in memory.
#[derive(Serialize)]
pub struct EditRow {
    #[serde(flatten)]
    pub object: ObjectName,
    pub path: String,
    #[serde(serialize_with = "state_name")]
    pub state: State,
    by: Option<String>,
    at: Option<String>,
    reason: Option<String>,
    #[serde(flatten)]
    values: Values,
}

/// The editor's value and the operator's.
pub struct Values([Value; 2]);

enum Value {
    Json(Box<RawValue>),
    /// A word for why there is none.
    Missing(&'static str),
}

impl EditRow {
    /// One row for each edit of the object.
    pub fn all(object: &ObjectName, standings: &[Standing]) -> Result<Vec<Self>> {
        let row = |Standing { path, state, editors, operators, author }: &Standing| {
            let [by, at, reason] = [&author.by, &author.at, &author.reason]
                .map(|text| text.as_deref().map(String::from));
            let values = Values::new(editors, operators)?;
            Ok(Self {
                object: object.clone(),
                path: path.pointer(),
                state: *state,
                by,
                at,
                reason,
                values,
            })
        };
        standings.iter().map(row).collect()
    }

    fn cells(&self) -> [Cell; 9] {
        let style = match self.state {
            State::Steady | State::Shipped => GREEN,
            State::Conflict | State::Lost | State::Unguarded => RED,
            State::Moved | State::Dormant | State::Pending => YELLOW,
            State::Unknown => Style::new(),
        };
        let time = self.at.as_ref().and_then(|time| time.parse::<Timestamp>().ok());
        let age = time.map(|time| age(Timestamp::now().as_second() - time.as_second()));
        let [yours, shipped] = self.values.cells();
        [
            Cell::plain(&self.object.namespace),
            Cell::tail(self.object.short()),
            Cell::tail(&self.path),
            Cell::styled(self.state.name(), style),
            Cell::plain(age.unwrap_or_default()).optional(),
            Cell::tail(self.by.as_deref().unwrap_or_default()).optional(),
            Cell::value(self.reason.as_deref().unwrap_or_default(), "").optional(),
            yours,
            shipped,
        ]
    }
}

/// The table of `status`.
pub fn print_table(console: &Console, rows: &[EditRow]) -> Result<()> {
    let head = ["NAMESPACE", "OBJECT", "PATH", "STATE", "AGE", "BY", "REASON", "YOURS", "SHIPPED"];
    table::print(console, head, rows.iter().map(EditRow::cells))
}

/// Sets the exit status for a state that `--fail-on` names.
pub fn judge(console: &Console, rows: &[EditRow], fail_on: &FailOn) {
    if rows.iter().any(|row| fail_on.states.contains(&row.state)) {
        console.fail();
    }
}

impl Values {
    /// Copies both out of their object.
    pub fn new(editors: &Side, operators: &Side) -> Result<Self> {
        let value = |side: &Side| -> Result<Value> {
            Ok(match side {
                Side::Value(value) => Value::Json(RawValue::from_string(value.compact().into())?),
                Side::Nothing => Value::Missing("nothing"),
                Side::Unknown => Value::Missing("unknown"),
                Side::Hidden => Value::Missing("hidden"),
            })
        };
        Ok(Self([value(editors)?, value(operators)?]))
    }

    /// The cells of `YOURS` and `SHIPPED`.
    pub fn cells(&self) -> [Cell; 2] {
        let [yours, shipped] = self.texts();
        [Cell::value(&yours, &shipped), Cell::value(&shipped, &yours)]
    }

    /// A text is reduced to the lines that the other lacks.
    fn texts(&self) -> [String; 2] {
        match self.0.each_ref().map(Value::lines) {
            [Some(yours), Some(shipped)] if yours != shipped => own_lines(&yours, &shipped),
            _ => self.0.each_ref().map(Value::text),
        }
    }
}

impl Value {
    fn text(&self) -> String {
        match self {
            Self::Missing(why) => format!("({why})"),
            Self::Json(json) => {
                let string = Json::from_valid(json.get()).as_str().map(String::from);
                string
                    .as_ref()
                    .and_then(|text| text.strip_prefix(VERBATIM))
                    .unwrap_or(json.get())
                    .to_owned()
            }
        }
    }

    fn lines(&self) -> Option<Vec<String>> {
        let Self::Json(json) = self else { return None };
        let text: String = serde_json::from_str(json.get()).ok()?;
        text.contains('\n').then(|| text.lines().map(String::from).collect())
    }
}

fn own_lines(editors: &[String], operators: &[String]) -> [String; 2] {
    let changes = diff_slices(Algorithm::Myers, operators, editors);
    [(ChangeTag::Insert, "+"), (ChangeTag::Delete, "-")].map(|(wanted, sign)| {
        let lines = changes.iter().filter(|(tag, _)| *tag == wanted).flat_map(|(_, lines)| *lines);
        let lines = Vec::from_iter(lines.map(|line| format!("{sign} {}", line.trim())));
        if lines.is_empty() { "(no other line)".to_owned() } else { lines.join(" ") }
    })
}

/// `null` is a value too, so each side says in a field of its own whether it has one.
impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        let names = [("editorHas", "value"), ("operatorHas", "operatorValue")];
        for ((has, name), value) in names.into_iter().zip(&self.0) {
            match value {
                Value::Missing(why) => fields.serialize_entry(has, why)?,
                Value::Json(json) => {
                    fields.serialize_entry(has, "value")?;
                    fields.serialize_entry(name, json)?;
                }
            }
        }
        fields.end()
    }
}

fn state_name<S: Serializer>(state: &State, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(state.name())
}

/// In the largest unit of which it has two.
fn age(seconds: i64) -> String {
    let units = [(365 * 86400, 'y'), (86400, 'd'), (3600, 'h'), (60, 'm')];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= 2 * size).unwrap_or((1, 's'));
    format!("{}{unit}", seconds.max(0) / size)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(editors: &str, operators: &str) -> [String; 2] {
        let [editors, operators] = [editors, operators].map(|text| Side::Value(Json::string(text)));
        Values::new(&editors, &operators).unwrap().texts()
    }

    #[test]
    fn a_text_shows_the_lines_that_the_other_lacks() {
        assert_eq!(
            texts("a\n  cache 120\nb\n", "a\n  cache 30\nb\n"),
            ["+ cache 120", "- cache 30"]
        );
        assert_eq!(texts("a\nlog\n", "a\n"), ["+ log", "(no other line)"]);
    }

    #[test]
    fn a_yaml_scalar_shows_in_its_own_spelling() {
        assert_eq!(texts("!yaml 0644", "0600"), ["0644", "\"0600\""]);
    }

    #[test]
    fn an_age_has_one_unit() {
        assert_eq!([-5, 119, 120, 7200, 3 * 86400].map(age), ["0s", "119s", "2m", "2h", "3d"]);
    }
}
