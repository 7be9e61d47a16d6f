//! Lists, counts and tables for the text of messages.

/// Names in backticks, as in "`a`, `b` and `c`".
pub fn list(names: &[impl AsRef<str>]) -> String {
    let quoted: Vec<_> = names
        .iter()
        .map(|name| format!("`{}`", name.as_ref()))
        .collect();
    join(&quoted)
}

/// Phrases with commas between them, and "and" before the last.
pub fn join(phrases: &[String]) -> String {
    match phrases {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// A number and its noun, as in "1 light" and "2 lights".
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// Sets rows in left-aligned columns. A column whose cells are all empty is left out.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let mut widths = [0; N];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    let mut lines = vec![];
    for row in rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(widths) {
            if width > 0 {
                line += &format!("{cell:width$}  ");
            }
        }
        lines.push(line.trim_end().to_owned());
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_has_and_before_its_last_name() {
        assert_eq!(list(&["a"]), "`a`");
        assert_eq!(list(&["a", "b", "c"]), "`a`, `b` and `c`");
    }

    #[test]
    fn only_a_count_of_one_is_singular() {
        let counts = [0, 1, 2].map(|number| count(number, "light"));
        assert_eq!(counts, ["0 lights", "1 light", "2 lights"]);
    }

    #[test]
    fn a_table_aligns_its_columns_and_drops_empty_ones() {
        let rows = [["größe", "", "f32"], ["a", "", "u32"]].map(|row| row.map(String::from));
        assert_eq!(table(&rows), "größe  f32\na      u32");
    }
}
