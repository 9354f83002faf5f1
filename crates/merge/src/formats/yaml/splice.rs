//! `text + edited tree → text`: what nobody changed is copied, and the rest is left to [`Writer`].

use std::ops::Range;

use json::{Json, Set};

use super::{
    Form, Node,
    source::Source,
    writer::{Care, Writer, is_filled, members_of},
};

/// The text of `own`, changed to mean `edited`. Only reading it again can show that it does.
pub fn splice<'a>(
    own: &'a Source,
    edited: &Json,
    donor: Option<&'a Source>,
    care: Care,
) -> Option<String> {
    let mut splicer = Splicer { own, out: Writer::new(own, donor, care) };
    if own.root == 0 {
        splicer.documents(edited)?;
    } else {
        splicer.document(own.root, own.tree, edited, 0..own.text.len())?;
    }
    Some(splicer.out.text)
}

struct Splicer<'a> {
    own: &'a Source<'a>,
    out: Writer<'a>,
}

/// A member of an edited collection, or the place of one that was removed.
enum Step<'a> {
    Own { position: usize, name: Option<&'a str>, old: &'a Json, new: &'a Json },
    Added(Option<&'a str>, &'a Json),
    Removed(usize),
}

impl Splicer<'_> {
    fn copy(&mut self, start: usize, end: usize) {
        self.out.text.push_str(self.own.slice(start, end));
    }

    /// A document moves with all lines from its `---` to the next document's.
    fn documents(&mut self, edited: &Json) -> Option<()> {
        let own = self.own;
        let members = own.members(0);
        let start_of = |at: usize| members.get(at).map_or(own.text.len(), |(_, node)| node.entry);
        let is_first_marked = members.first().is_some_and(|(_, node)| node.lead.is_some());
        self.copy(0, start_of(0));
        let mut needs_marker = is_first_marked;
        for step in self.steps(&members, own.tree, edited) {
            match step {
                Step::Own { position, old, new, .. } => {
                    let &(index, node) = members.get(position)?;
                    let mut start = node.entry;
                    self.start_document(needs_marker && node.lead.is_none());
                    if !needs_marker && own.slice(start, own.line_end(start)) == "---" {
                        start = own.next_line(start);
                    }
                    self.document(index, old, new, start..start_of(position + 1))?;
                }
                Step::Added(_, value) => {
                    self.start_document(needs_marker);
                    self.out.document(value);
                }
                Step::Removed(_) => continue,
            }
            needs_marker = true;
        }
        Some(())
    }

    fn start_document(&mut self, with_marker: bool) {
        self.out.end_line();
        if with_marker {
            self.out.text.push_str("---");
            self.out.new_line(0);
        }
    }

    /// Writes the document at `index`, with the rest of `lines` around it.
    fn document(
        &mut self,
        index: usize,
        old: &Json,
        new: &Json,
        lines: Range<usize>,
    ) -> Option<()> {
        let own = self.own;
        let root = own.nodes.get(index)?;
        self.copy(lines.start, root.start);
        if root.form == Form::Blank {
            if new != old {
                self.out.document(new);
            }
            return Some(());
        }
        // Where `{}` has a line to itself, a block can take its place.
        let line = own.slice(own.line_start(root.start), own.line_end(root.end));
        let is_in_block = root.form == Form::Block || matches!(line.trim_ascii_end(), "{}" | "[]");
        let mut end = root.end;
        if self.keep(index, old, new, is_in_block).is_none() {
            if !is_in_block || !is_filled(new) {
                self.out.flow(new);
            } else if root.form == Form::Block {
                self.out.block(new, own.column(root.start));
            } else {
                self.out.block(new, 0);
                self.out.new_line(0);
                end = own.next_line(end);
            }
        }
        self.copy(end, lines.end);
        Some(())
    }

    /// Whether `new` can be written by copying the text of `old`, whole or around its changes.
    fn can_keep(&self, node: &Node, old: &Json, new: &Json, is_in_block: bool) -> bool {
        if !new.has_origin_of(old) {
            return self.out.donated(new).is_none() && new == old;
        }
        match node.form {
            _ if !new.is_edited() => true,
            Form::Block => is_filled(new),
            Form::Flow if is_filled(old) => is_filled(new),
            Form::Flow => !is_in_block || !is_filled(new) || self.out.was_flow(new),
            _ => false,
        }
    }

    /// Writes the node at `index` from its start to its end, or nothing if it must be replaced.
    fn keep(&mut self, index: usize, old: &Json, new: &Json, is_in_block: bool) -> Option<()> {
        let node =
            self.own.nodes.get(index).filter(|node| self.can_keep(node, old, new, is_in_block))?;
        if !new.has_origin_of(old) || !new.is_edited() {
            self.copy(node.start, node.end);
            return Some(());
        }
        let members = self.own.members(index);
        let steps = self.steps(&members, old, new);
        match node.form {
            Form::Block => self.block(node, &members, steps),
            _ => self.flow(node, &members, steps),
        }
    }

    /// The members of `new` in their order, each with its position in `old` if it had one.
    fn steps<'j>(&self, members: &[(usize, &Node)], old: &'j Json, new: &'j Json) -> Vec<Step<'j>> {
        let (olds, news) = (members_of(old), members_of(new));
        let names: Set<&str> = olds.iter().filter_map(|&(name, _)| name).collect();
        let mut is_removed = vec![true; olds.len()];
        let mut position_of = |&(name, value): &(Option<&str>, &Json)| {
            let position = match name {
                Some(name) => names.get_index_of(name)?,
                None => members
                    .binary_search_by_key(&self.own.index_of(value)?, |&(index, _)| index)
                    .ok()?,
            };
            std::mem::take(is_removed.get_mut(position)?).then_some(position)
        };
        let positions: Vec<_> = news.iter().map(&mut position_of).collect();
        let removed = |at: usize| olds.get(at).filter(|_| is_removed.get(at) == Some(&true));
        let (mut steps, mut next) = (Vec::new(), 0);
        for ((name, new), position) in news.into_iter().zip(positions) {
            // A scalar item that stands where one was removed is that item, changed.
            let is_changed = |&(name, old): &(Option<&str>, &Json)| {
                name.is_none() && !old.is_container() && !new.is_container()
            };
            let position = position.or(removed(next).is_some_and(is_changed).then_some(next));
            while position != Some(next) && removed(next).is_some() {
                steps.push(Step::Removed(next));
                next += 1;
            }
            steps.push(match position.and_then(|at| Some((at, olds.get(at)?.1))) {
                Some((position, old)) => {
                    next = position + 1;
                    Step::Own { position, name, old, new }
                }
                None => Step::Added(name, new),
            });
        }
        steps.extend((next..).take_while(|&at| removed(at).is_some()).map(Step::Removed));
        steps
    }

    /// The comments and blank lines above a member move with it, and outlast its removal.
    fn block(&mut self, node: &Node, members: &[(usize, &Node)], steps: Vec<Step>) -> Option<()> {
        let own = self.own;
        let column = own.column(node.start);
        let mut is_first = true;
        let mut steps = steps.into_iter().peekable();
        while let Some(step) = steps.next() {
            if let Step::Own { position: at @ 1.., .. } | Step::Removed(at @ 1..) = step {
                let start = own.line_end(members.get(at - 1)?.1.end);
                let above = own.slice(start, own.line_start(members.get(at)?.1.entry));
                let above = above.strip_suffix('\n').unwrap_or(above);
                let above = above.strip_suffix('\r').unwrap_or(above);
                if !above.is_empty() {
                    self.out.comment_lines(above, std::mem::take(&mut is_first));
                }
            }
            if !matches!(step, Step::Removed(_)) && !std::mem::take(&mut is_first) {
                self.out.new_line(column);
            }
            match step {
                Step::Own { position, name, old, new } => {
                    let member = *members.get(position)?;
                    self.block_member(member, name, old, new, column);
                    let has_same_follower = match steps.peek() {
                        Some(Step::Own { position: next, .. }) => *next == position + 1,
                        next => next.is_none() && position + 1 == members.len(),
                    };
                    let last = own.nodes.get(member.1.next - 1)?;
                    if last.form == Form::BlockScalar && !has_same_follower {
                        self.out.close_block_scalar(column);
                    }
                }
                Step::Added(name, value) => self.out.block_member(name, value, column),
                Step::Removed(_) => {}
            }
        }
        Some(())
    }

    fn block_member(
        &mut self,
        (index, node): (usize, &Node),
        name: Option<&str>,
        old: &Json,
        new: &Json,
        column: usize,
    ) {
        let own = self.own;
        if self.can_keep(node, old, new, true) {
            self.copy(node.entry, node.start);
            self.keep(index, old, new, true);
            return self.copy(node.end, own.line_end(node.end));
        }
        let Some(lead) = node.lead else {
            return self.out.block_member(name, new, column);
        };
        let (was_block, is_block) = (node.form == Form::Block, self.out.is_block(new));
        if was_block && is_block && (own.column(node.start) > column || new.is_list()) {
            self.copy(node.entry, node.start);
            return self.out.block(new, own.column(node.start));
        }
        let comment = match own.line_end(lead) {
            end if was_block => own.slice(lead, if end < node.start { end } else { lead }),
            _ => own.slice(node.head_end, own.line_end(node.head_end)),
        };
        let space = own.slice(lead, node.start);
        let space = if was_block || space.is_empty() { " " } else { space };
        self.copy(node.entry, lead);
        self.out.block_value(new, node.has_key(), column, space, comment);
    }

    fn flow(&mut self, node: &Node, members: &[(usize, &Node)], steps: Vec<Step>) -> Option<()> {
        let own = self.own;
        let inside = node.start + 1;
        let first = members.first().map_or(inside, |(_, first)| first.entry);
        let last = members.last().map(|(_, last)| last);
        // Where the last member starts a line, a new one does too.
        let column = last
            .map(|last| own.slice(own.line_start(last.entry), last.entry))
            .filter(|indent| indent.trim_ascii().is_empty())
            .map(str::len);
        self.copy(node.start, first);
        let steps = steps.into_iter().filter(|step| !matches!(step, Step::Removed(_)));
        for (count, step) in steps.enumerate() {
            match (&step, column) {
                _ if count == 0 => {}
                (&Step::Own { position: at @ 1.., .. }, _) => {
                    self.follow_member(
                        own.slice(members.get(at - 1)?.1.end, members.get(at)?.1.entry),
                    );
                }
                (_, Some(column)) => {
                    self.follow_member(",");
                    self.out.new_line(column);
                }
                (_, None) => self.follow_member(", "),
            }
            match step {
                Step::Own { position, name, old, new } => {
                    self.flow_member(*members.get(position)?, name, old, new);
                }
                Step::Added(name, value) => self.out.flow_member(name, value),
                Step::Removed(_) => {}
            }
        }
        self.follow_member(own.slice(last.map_or(inside, |last| last.end), node.end));
        Some(())
    }

    /// libyaml refuses `{a:, b: 1}`, so a member without a value keeps a space after its colon.
    fn follow_member(&mut self, text: &str) {
        if self.out.text.ends_with(':') && text.starts_with([',', '}', ']']) {
            self.out.text.push(' ');
        }
        self.out.text.push_str(text);
    }

    fn flow_member(
        &mut self,
        (index, node): (usize, &Node),
        name: Option<&str>,
        old: &Json,
        new: &Json,
    ) {
        let can_keep = self.can_keep(node, old, new, false);
        if !can_keep && node.lead.is_none() {
            return self.out.flow_member(name, new);
        }
        self.copy(node.entry, node.start);
        if self.keep(index, old, new, false).is_none() {
            if node.has_key() && node.lead == Some(node.start) {
                self.out.text.push(' ');
            }
            self.out.flow(new);
        }
    }
}
