//! Tables in kubectl's manner, made to fit the terminal.

use std::fmt::Write;

use anstyle::Style;
use anyhow::Result;

use super::{Console, text};

const GAP: usize = 3;
/// Where the terminal is too narrow for the usual gap.
const TIGHT_GAP: usize = 2;

/// A column is cut to this width before an optional one is dropped.
const READABLE_WIDTH: usize = 24;
/// Any narrower, and a cell would say nothing.
const LEAST_WIDTH: usize = 8;

/// Text in which control characters are escaped.
#[derive(Clone)]
pub struct Cell {
    text: String,
    style: Style,
    /// The character that stays in view when the cell is cut.
    focus: usize,
    /// Values can be of any length, so they are cut in a pipe too.
    is_long: bool,
    is_optional: bool,
}

struct Column {
    cells: Vec<Cell>,
    width: usize,
}

/// How much room a table has.
#[derive(Clone, Copy)]
pub enum Room {
    /// A terminal of this many columns.
    Terminal(usize),
    /// A pipe or a file, where only long values are cut.
    Pipe,
    /// `-o wide`
    Unlimited,
}

impl Cell {
    /// The width of a long value where there is no terminal to fit.
    const LONG_WIDTH: usize = 48;

    /// A cell that loses its end if it has to be cut.
    pub fn plain(content: impl AsRef<str>) -> Self {
        Self::styled(content, Style::new())
    }

    /// The same in a colour.
    pub fn styled(content: impl AsRef<str>, style: Style) -> Self {
        let content = Some(content.as_ref()).filter(|text| !text.is_empty()).unwrap_or("-");
        Self { text: text::escaped(content), style, focus: 0, is_long: false, is_optional: false }
    }

    /// A cell that loses its start, as a path or `deployment.apps/web` can.
    pub fn tail(content: impl AsRef<str>) -> Self {
        Self { focus: usize::MAX, ..Self::plain(content) }
    }

    /// A value of any length, which shows where it differs from `other`.
    pub fn value(content: &str, other: &str) -> Self {
        let cell = Self::plain(content);
        let other = text::escaped(other);
        let shared = cell.text.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        Self { focus: shared, is_long: true, ..cell }
    }

    /// Lets a narrow terminal drop the cell's column.
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    fn cut_to(&self, width: usize) -> String {
        text::excerpt(&self.text, self.focus.saturating_sub(width / 4), width)
    }
}

/// Prints nothing where there are no rows.
pub fn print<const N: usize>(
    console: &Console,
    head: [&str; N],
    rows: impl IntoIterator<Item = [Cell; N]>,
) -> Result<()> {
    console.print(&lay_out(head, rows, console.room())?);
    Ok(())
}

fn lay_out<const N: usize>(
    head: [&str; N],
    rows: impl IntoIterator<Item = [Cell; N]>,
    room: Room,
) -> Result<String> {
    let mut cells = head.map(|title| vec![Cell::plain(title)]);
    let mut lines = 1;
    for row in rows {
        lines += 1;
        for (column, cell) in cells.iter_mut().zip(row) {
            column.push(cell);
        }
    }
    if lines == 1 {
        return Ok(String::new());
    }
    let mut columns = Vec::from(cells.map(|cells| Column::new(cells, room)));
    let gap = match room {
        Room::Terminal(width) => fit(&mut columns, width),
        Room::Pipe | Room::Unlimited => GAP,
    };

    let mut table = String::new();
    for line in 0..lines {
        let mut padding = 0;
        for Column { cells, width } in &columns {
            let Some(cell) = cells.get(line) else { continue };
            let (style, text) = (cell.style, cell.cut_to(*width));
            write!(table, "{:padding$}{style}{text}{style:#}", "")?;
            padding = width.saturating_sub(text.chars().count()) + gap;
        }
        table.push('\n');
    }
    Ok(table)
}

/// Narrows and drops columns until they fit, and returns the gap between them.
fn fit(columns: &mut Vec<Column>, room: usize) -> usize {
    let width = |columns: &[Column], gap: usize, limit: usize| {
        let cut = columns.iter().map(|column| column.width.min(limit) + gap);
        cut.sum::<usize>() - gap
    };
    if width(columns, GAP, usize::MAX) <= room {
        return GAP;
    }
    columns.retain(|column| !(column.is_optional() && column.is_empty()));
    while width(columns, TIGHT_GAP, READABLE_WIDTH) > room
        && let Some(last) = columns.iter().rposition(Column::is_optional)
    {
        columns.remove(last);
    }
    while width(columns, TIGHT_GAP, usize::MAX) > room
        && let Some(widest) = columns.iter_mut().max_by_key(|column| column.width)
        && widest.width > LEAST_WIDTH
    {
        widest.width -= 1;
    }
    TIGHT_GAP
}

impl Column {
    fn new(cells: Vec<Cell>, room: Room) -> Self {
        let width = |cell: &Cell| match room {
            Room::Pipe | Room::Terminal(_) if cell.is_long => {
                cell.text.chars().take(Cell::LONG_WIDTH).count()
            }
            _ => cell.text.chars().count(),
        };
        Self { width: cells.iter().map(width).max().unwrap_or_default(), cells }
    }

    fn is_optional(&self) -> bool {
        self.cells.iter().any(|cell| cell.is_optional)
    }

    fn is_empty(&self) -> bool {
        self.cells.iter().skip(1).all(|cell| cell.text == "-")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(room: Room) -> String {
        let image = |tag| format!("registry.test/a-long-name-for-a-team/and-for-its-image:{tag}");
        let (yours, shipped) = (image("mine"), image("v2"));
        let row = [
            Cell::tail("/spec/template/spec/containers/name=server/image"),
            Cell::plain("alice").optional(),
            Cell::value(&yours, &shipped),
            Cell::value(&shipped, &yours),
        ];
        lay_out(["PATH", "BY", "YOURS", "SHIPPED"], [row], room).unwrap()
    }

    #[test]
    fn fits_any_terminal_and_shows_where_values_differ() {
        for width in 30..200 {
            let table = table(Room::Terminal(width));
            assert!(table.lines().all(|line| line.chars().count() <= width), "{width}\n{table}");
            assert!(["/image ", ":mine", ":v2"].iter().all(|part| table.contains(part)), "{table}");
        }
    }

    #[test]
    fn drops_an_optional_column_before_the_others_become_unreadable() {
        assert!(table(Room::Terminal(90)).contains("alice"));
        assert_eq!(
            table(Room::Terminal(60)),
            "PATH                 YOURS                SHIPPED\n\
             …/name=server/image  …for-its-image:mine  …-for-its-image:v2\n"
        );
    }

    #[test]
    fn a_pipe_gets_whole_paths_and_a_wide_table_whole_values() {
        let piped = table(Room::Pipe);
        assert!(piped.contains("/spec/template") && !piped.contains("registry.test"), "{piped}");
        assert!(table(Room::Unlimited).contains("registry.test"));
    }
}
