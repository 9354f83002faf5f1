//! What an editor has done to the comments at one path, and its form in the record.

use json::{Json, Map};

use crate::{
    edits::{Base, Edit, Mine},
    formats::yaml::{Comment, Place},
};

/// The lines that she added and removed, each as [`line_of`] gives it.
#[derive(Default)]
pub struct Change {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// Her lines were too many to record, so all comments in that value stay as they are stored.
    pub is_stored: bool,
}

impl Change {
    pub fn of(edit: &Edit) -> Self {
        let is_stored = edit.mine == Mine::Stored || edit.base == Base::Unknown;
        Self { added: lines_in(edit.mine.value()), removed: lines_in(edit.base.value()), is_stored }
    }

    pub fn to_edit(&self) -> Edit {
        if self.is_stored {
            return Edit::new(Mine::Stored, Base::Unknown);
        }
        let list = |lines: &[String]| Json::list(lines.iter().map(|line| Json::string(line)));
        Edit::new(Mine::Value(list(&self.added)), Base::Value(list(&self.removed)))
    }

    pub fn reversed(self) -> Self {
        Self { added: self.removed, removed: self.added, is_stored: false }
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && !self.is_stored
    }

    /// Forgets each line that has been both added and removed.
    pub fn cancel_out(&mut self) {
        let mut surplus = Map::<String, isize>::default();
        for (lines, sign) in [(&self.added, 1), (&self.removed, -1)] {
            for line in lines {
                *surplus.entry(line.clone()).or_default() += sign;
            }
        }
        for (lines, sign) in [(&mut self.added, 1), (&mut self.removed, -1)] {
            lines.retain(|line| match surplus.get_mut(line) {
                Some(count) if count.signum() == sign => {
                    *count -= sign;
                    true
                }
                _ => false,
            });
        }
    }
}

/// A comment as the record has it: one that stands beside its value starts with a space.
pub fn line_of(comment: &Comment) -> String {
    let space = if comment.place == Place::Beside { " " } else { "" };
    [space, &comment.text].concat()
}

/// Saved edits are anybody's text, and a line break in one would start a value.
fn lines_in(list: Option<&Json>) -> Vec<String> {
    let is_comment = |line: &str| {
        line.trim_start().starts_with('#') && !line.contains(|c: char| c.is_control() && c != '\t')
    };
    let lines = list.and_then(Json::items).unwrap_or_default().iter().filter_map(Json::as_str);
    lines.filter(|line| is_comment(line)).map(String::from).collect()
}
