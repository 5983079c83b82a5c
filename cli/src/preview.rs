//! The first rows of each table, laid out for a terminal.

use std::fmt::Write;

use console::{Alignment, Term, measure_text_width, pad_str, style, truncate_str};
use pleach_core::diagnostic::{counted, printable};
use pleach_core::table::{Batch, Heading, Misfit, Table};

const ROWS: usize = 5;
const WIDEST_CELL: usize = 28;
const WIDTH_OF_A_PIPE: usize = 120;
const GAP: &str = "  ";

pub struct Preview<'a> {
    tables: &'a [Table],
    /// For each table, its first rows as they are shown.
    rows: Vec<Vec<Vec<String>>>,
}

impl<'a> Preview<'a> {
    pub fn new(tables: &'a [Table]) -> Self {
        Self { tables, rows: vec![Vec::new(); tables.len()] }
    }

    pub fn add(&mut self, batch: &Batch) {
        let (table, rows) = (&self.tables[batch.table], &mut self.rows[batch.table]);
        for row in 0..batch.len().min(ROWS - rows.len()) {
            let keys = table.keys().map(|key| shown(batch.key(key, row, &mut Default::default())));
            let fields = batch.columns.iter().enumerate().map(|(field, column)| {
                let cell = shown(column.get(row));
                if batch.misfits.contains(&Misfit { row, field }) {
                    style(format!("!{cell}")).red().to_string()
                } else {
                    cell
                }
            });
            rows.push(keys.chain(fields).collect());
        }
    }

    /// `counts` are the tables' full numbers of rows.
    pub fn render(&self, counts: &[u64]) -> String {
        let width = Term::stdout().size_checked().map_or(WIDTH_OF_A_PIPE, |(_, columns)| columns.into());
        let mut text = String::new();
        for ((table, rows), &count) in self.tables.iter().zip(&self.rows).zip(counts) {
            let parent = table.parent.map(|parent| format!(", in {}", printable(&self.tables[parent].name)));
            let size = format!("{}, {}", counted(count, "row"), counted(table.fields.len() as u64, "field"));
            _ = writeln!(text, "{}  {size}{}", style(printable(&table.name)).bold(), parent.unwrap_or_default());
            text += &grid(&table.headings().collect::<Vec<_>>(), rows, width);
            text.push('\n');
        }
        text + "This is a preview. To write the tables, add --out FOLDER or --format json.\n"
    }
}

fn shown(cell: Option<&str>) -> String {
    match cell {
        None => style("null").dim().italic().to_string(),
        Some("") => style("\"\"").dim().to_string(),
        Some(text) => cut(text),
    }
}

fn cut(text: &str) -> String {
    truncate_str(&printable(&text[..text.floor_char_boundary(WIDEST_CELL * 8)]), WIDEST_CELL, "…").into()
}

/// As many columns as fit in `width`, and then the names of the rest.
fn grid(headings: &[Heading], rows: &[Vec<String>], width: usize) -> String {
    let mut lines = vec![String::new(); rows.len() + 2];
    let mut fitted = 0;
    for (index, heading) in headings.iter().enumerate() {
        let head = [style(cut(&heading.name)).bold().to_string(), style(heading.kind).dim().to_string()];
        let cells: Vec<&String> = head.iter().chain(rows.iter().map(|row| &row[index])).collect();
        let widest = cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or_default();
        if index > 1 && measure_text_width(&lines[0]) + GAP.len() + widest > width {
            break;
        }
        let alignment = if heading.kind.is_number() { Alignment::Right } else { Alignment::Left };
        lines
            .iter_mut()
            .zip(cells)
            .for_each(|(line, cell)| line.extend([GAP, &pad_str(cell, widest, alignment, None)]));
        fitted += 1;
    }
    if fitted < headings.len() {
        let rest: Vec<String> = headings[fitted..].iter().take(width).map(|heading| cut(&heading.name)).collect();
        let more = format!("{GAP}and {} more: {}", headings.len() - fitted, rest.join(", "));
        lines.push(style(truncate_str(&more, width, "…")).dim().to_string());
    }
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
