//! Rows as a table for people.

use bunraku_model::Value;

use crate::jsonb;

/// Lays out the rows of an [`Answer`](crate::Answer) under their keys, one on each line.
pub fn table(rows: &Value) -> String {
    let rows = rows.items().iter().filter_map(Value::as_hash);
    let heading = rows.clone().take(1).map(|row| row.keys().map(cell).collect());
    let lines: Vec<Vec<_>> =
        heading.chain(rows.map(|row| row.values().map(cell).collect())).collect();
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let columns = lines.first().map_or(0, Vec::len);
    let widths: Vec<_> = (0..columns).filter_map(width).collect();
    let mut out = String::new();
    for line in &lines {
        let padded = |(cell, width): (&String, &usize)| {
            cell.clone() + &" ".repeat(width - cell.chars().count() + 2)
        };
        out += line.iter().zip(&widths).map(padded).collect::<String>().trim_end();
        out.push('\n');
    }
    out
}

/// A value on one line, with nothing in it that a terminal would act on.
fn cell(value: &Value) -> String {
    let visible = |char: char| match char {
        '"' | '\'' | '\\' => char.to_string(),
        _ => char.escape_debug().to_string(),
    };
    jsonb::text(value).unwrap_or_default().chars().map(visible).collect()
}
