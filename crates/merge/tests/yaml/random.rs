//! Random documents, and the many ways in which people write one down.

use fastrand::Rng;

/// Each row holds spellings of one value. A line break is followed by the indentation of its place.
const SCALARS: &[&[&str]] = &[
    &["a", "'a'", "\"a\"", "|-\n a", ">-\n   a"],
    &["b c", "'b c'", "b\n c", "\"b\n  c\"", ">-\n b\n c"],
    &["\"x\\n\\n z\\n\"", "|\n x\n\n  z", "|2\n  x\n\n   z"],
    &["\"k\\n\\n\"", "|+\n k\n"],
    &["'é: #ü, [ß]'"],
    &["\"on\"", "'on'"],
    &["null", "~", ""],
    &["'!yaml on'"],
    &["on"],
    &["0644"],
    &["1.10"],
    &["!!str 1"],
    &["true"],
    &["1"],
    &["2"],
];
const KEYS: &[&str] = &["a", "b", "c", "d", "e", "name", "80", "'k k'", "\"é\""];

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Scalar(usize),
    Mapping(Vec<(&'static str, Value)>),
    List(Vec<Value>),
}

impl Value {
    pub fn random(rng: &mut Rng, depth: usize) -> Self {
        match rng.u8(..4) {
            0 if depth > 0 => Self::mapping(rng, depth),
            1 if depth > 0 => {
                Self::List((0..rng.u8(..4)).map(|_| Self::random(rng, depth - 1)).collect())
            }
            _ => Self::Scalar(rng.usize(..SCALARS.len())),
        }
    }

    pub fn mapping(rng: &mut Rng, depth: usize) -> Self {
        let mut keys = KEYS.to_vec();
        rng.shuffle(&mut keys);
        keys.truncate(rng.usize(..5));
        Self::Mapping(keys.into_iter().map(|key| (key, Self::random(rng, depth - 1))).collect())
    }

    /// Adds, removes, moves or replaces one member, at any depth.
    pub fn change(&mut self, rng: &mut Rng) {
        match self {
            Self::Scalar(_) => *self = Self::random(rng, 2),
            Self::Mapping(fields) => {
                let key = KEYS[rng.usize(..KEYS.len())];
                match fields.iter().position(|field| field.0 == key) {
                    _ if !fields.is_empty() && rng.bool() => {
                        rng.choice(fields).unwrap().1.change(rng)
                    }
                    None => fields.insert(rng.usize(..=fields.len()), (key, Self::random(rng, 2))),
                    Some(at) if rng.bool() => fields[at].1 = Self::random(rng, 2),
                    Some(at) => drop(fields.remove(at)),
                }
            }
            Self::List(items) => match rng.u8(..5) {
                0 => rng.shuffle(items),
                1 if !items.is_empty() => drop(items.remove(rng.usize(..items.len()))),
                2 | 3 if !items.is_empty() => rng.choice(items).unwrap().change(rng),
                _ => items.insert(rng.usize(..=items.len()), Self::random(rng, 2)),
            },
        }
    }

    /// One line, always the same.
    pub fn plainly(&self) -> String {
        self.flow(&mut |spellings| spellings[0], ", ")
    }

    /// In random styles, with comments, and saved with or without CRLF, a mark and a final newline.
    pub fn written(&self, rng: &mut Rng) -> String {
        let mut text = ["", "", "\u{feff}", "---\n", "# top\n"][rng.usize(..5)].to_owned();
        if self.members().is_empty() || rng.u8(..10) == 0 {
            text += &self.plainly();
        } else {
            self.block(rng, 0, &mut text);
        }
        if rng.u8(..4) > 0 || text.ends_with('\n') {
            text.push('\n');
        }
        if rng.u8(..4) == 0 { text.replace('\n', "\r\n") } else { text }
    }

    fn members(&self) -> Vec<(Option<&str>, &Self)> {
        match self {
            Self::Scalar(_) => Vec::new(),
            Self::Mapping(fields) => {
                fields.iter().map(|(key, value)| (Some(*key), value)).collect()
            }
            Self::List(items) => items.iter().map(|item| (None, item)).collect(),
        }
    }

    pub fn flow(
        &self,
        pick: &mut dyn FnMut(&[&'static str]) -> &'static str,
        comma: &str,
    ) -> String {
        let members = self.members().into_iter().map(|(key, value)| {
            key.map_or(String::new(), |key| format!("{key}: ")) + &value.flow(pick, comma)
        });
        let members = members.collect::<Vec<_>>().join(comma);
        match self {
            Self::Scalar(row) => pick(SCALARS[*row]).to_owned(),
            Self::Mapping(_) => format!("{{{members}}}"),
            Self::List(_) => format!("[{members}]"),
        }
    }

    fn block(&self, rng: &mut Rng, column: usize, text: &mut String) {
        let line = |column| format!("\n{}", " ".repeat(column));
        for (count, (key, value)) in self.members().into_iter().enumerate() {
            if count > 0 {
                // A blank line would join a `|+` scalar.
                if rng.u8(..6) == 0 && !text.ends_with('\n') {
                    text.push('\n');
                }
                if rng.u8(..6) == 0 {
                    *text += &format!("{}# above {}", line(column), rng.u32(..));
                }
                *text += &line(column);
            }
            *text += &key.map_or("-".to_owned(), |key| format!("{key}:"));
            let comment =
                if rng.u8(..5) == 0 { format!(" # beside {}", rng.u32(..)) } else { String::new() };
            if let Self::Scalar(row) = value {
                let spelling = rng.choice(SCALARS[*row]).unwrap().replace("\n ", &line(column + 1));
                *text +=
                    &match spelling.split_once('\n').filter(|_| spelling.starts_with(['|', '>'])) {
                        Some((header, body)) => format!(" {header}{comment}\n{body}"),
                        None => format!(" {spelling}{comment}"),
                    };
            } else if value.members().is_empty() || rng.u8(..4) == 0 {
                let comma =
                    if rng.bool() { ", ".to_owned() } else { format!(",{}", line(column + 2)) };
                let mut pick = |spellings: &[&'static str]| {
                    let spelling = *rng.choice(spellings).unwrap();
                    if spelling.is_empty() || spelling.contains('\n') {
                        spellings[0]
                    } else {
                        spelling
                    }
                };
                *text += &format!(" {}{comment}", value.flow(&mut pick, &comma));
            } else if key.is_none() && comment.is_empty() {
                text.push(' ');
                value.block(rng, column + 2, text);
            } else {
                let may_be_level = key.is_some() && matches!(value, Self::List(_));
                let column = column + rng.usize(usize::from(!may_be_level)..5);
                *text += &(comment + &line(column));
                value.block(rng, column, text);
            }
        }
    }
}

/// What libyaml, which shares no code with the module's parser, takes a text for.
pub fn libyaml(text: &str) -> yaml_serde::Value {
    // Without a final newline it drops the one that ends a block scalar.
    let text = if text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
    yaml_serde::from_str(text.trim_start_matches('\u{feff}'))
        .unwrap_or_else(|error| panic!("{error}: {text:?}"))
}
