//! Where one value lies in a text.

/// One value, as byte offsets: `entry` key `key_end` colon `lead` space `start` value `end`.
#[derive(Clone, Default)]
pub struct Node {
    pub form: Form,
    /// Where its key, its dash or its `---` starts.
    pub entry: usize,
    /// Zero where there is no key.
    pub key_end: usize,
    /// Just past its colon, dash or `---`. A key without a value, or a document, may have none.
    pub lead: Option<usize>,
    pub start: usize,
    /// Where a comment could follow: past a block scalar's header, or else at `end`.
    pub head_end: usize,
    /// A block scalar or collection ends with its last line, before the line break.
    pub end: usize,
    /// Where its key starts in the JSON text.
    pub json_key: usize,
    /// Where it starts in the JSON text.
    pub json_start: usize,
    /// The index of its collection. That of a document is zero.
    pub parent: usize,
    /// The index of the first node past its own members.
    pub next: usize,
}

impl Node {
    /// Whether it is a member of a mapping.
    pub fn has_key(&self) -> bool {
        self.key_end > 0
    }
}

/// How a value is written.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Form {
    #[default]
    Scalar,
    /// A scalar after `|` or `>`.
    BlockScalar,
    /// A collection whose indentation shows its members.
    Block,
    /// A collection between brackets.
    Flow,
    /// A mapping without braces in a flow sequence: `[a: b]`.
    Pair,
    /// The whole text, as the list of its documents.
    Documents,
    /// The mapping that a text of nothing but comments stands for.
    Blank,
}
