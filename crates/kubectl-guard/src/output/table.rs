//! Tables in kubectl's manner.

use std::io::Write;

use anstyle::Style;
use anyhow::Result;
use tabwriter::TabWriter;

use super::{Console, text};

/// Text in which control characters are escaped, and only a style is not.
pub struct Cell(String);

impl Cell {
    pub fn plain(content: impl AsRef<str>) -> Self {
        Self::styled(content, Style::new())
    }

    pub fn styled(content: impl AsRef<str>, style: Style) -> Self {
        let content = Some(content.as_ref()).filter(|it| !it.is_empty()).unwrap_or("-");
        Self(format!("{style}{}{style:#}", text::escaped(content)))
    }
}

/// Prints nothing where there are no rows.
pub fn print<const N: usize>(
    console: &Console,
    head: [&str; N],
    rows: impl IntoIterator<Item = [Cell; N]>,
) -> Result<()> {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_some() {
        let mut table = TabWriter::new(Vec::new()).padding(3).ansi(true);
        for row in [head.map(Cell::plain)].into_iter().chain(rows) {
            writeln!(table, "{}", row.map(|cell| cell.0).join("\t"))?;
        }
        console.print(&String::from_utf8(table.into_inner()?)?);
    }
    Ok(())
}
