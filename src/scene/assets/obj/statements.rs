//! Splits an OBJ or MTL file into statements. A statement is a keyword and its arguments,
//! on one line or continued with a backslash.

use std::borrow::Cow;
use std::ops::Range;
use std::str::SplitInclusive;
use std::sync::Arc;

use crate::source::{Source, Span};

pub struct Statement<'a> {
    /// Its lines are joined, and their comments are left out.
    text: Cow<'a, str>,
    source: &'a Arc<Source>,
    range: Range<usize>,
}

/// The first arguments of a statement, as numbers.
pub struct Numbers<const N: usize> {
    /// Those that the statement lacks are zero.
    pub values: [f32; N],
    /// How many of the values the statement has.
    pub count: usize,
}

impl Statement<'_> {
    pub fn keyword(&self) -> &str {
        let (keyword, _) = split_first_word(&self.text);
        keyword
    }

    /// All the text after the keyword. That may be one name with spaces in it.
    pub fn arguments(&self) -> &str {
        let (_, arguments) = split_first_word(&self.text);
        arguments
    }

    /// The arguments, split at whitespace.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.arguments().split_ascii_whitespace()
    }

    /// Reads up to `N` arguments as numbers. The error is a cause for a message.
    pub fn numbers<const N: usize>(&self) -> Result<Numbers<N>, String> {
        let mut values = [0.0; N];
        let mut count = 0;
        for word in self.words().take(N) {
            let Ok(number) = word.parse() else {
                return Err(format!("`{word}` is not a number"));
            };
            values[count] = number;
            count += 1;
        }
        Ok(Numbers { values, count })
    }

    pub fn span(&self) -> Span {
        self.source.span(self.range.clone())
    }
}

/// The statements of a file, in their order.
pub fn statements(source: &Arc<Source>) -> impl Iterator<Item = Statement<'_>> {
    Statements {
        source,
        lines: source.text.split_inclusive('\n'),
        position: 0,
    }
}

struct Statements<'a> {
    source: &'a Arc<Source>,
    lines: SplitInclusive<'a, char>,
    /// Where the next line starts.
    position: usize,
}

impl<'a> Statements<'a> {
    /// The next line, without its comment.
    fn next_line(&mut self) -> Option<&'a str> {
        let line = self.lines.next()?;
        self.position += line.len();
        Some(without_comment(line).trim())
    }

    /// The next line, joined with each further line that a backslash asks for.
    fn next_joined_line(&mut self) -> Option<Cow<'a, str>> {
        let mut text = Cow::Borrowed(self.next_line()?);
        while text.ends_with('\\') {
            let joined = text.to_mut();
            joined.pop();
            joined.push(' ');
            joined.push_str(self.next_line().unwrap_or(""));
        }
        Some(text)
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Statement<'a>;

    fn next(&mut self) -> Option<Statement<'a>> {
        loop {
            let start = self.position;
            let text = self.next_joined_line()?;
            if text.trim().is_empty() {
                continue;
            }
            let length = self.source.text[start..self.position].trim_end().len();
            return Some(Statement {
                text,
                source: self.source,
                range: start..start + length,
            });
        }
    }
}

/// A `#` starts a comment, unless it is inside a word or belongs to a name. Names such as
/// `Material #25` and `wood #2.png` are common.
fn without_comment(line: &str) -> &str {
    if !line.contains('#') {
        return line;
    }
    let (keyword, _) = split_first_word(line);
    let names_a_file = match keyword.to_ascii_lowercase().as_str() {
        "usemtl" | "newmtl" => return line,
        "mtllib" | "bump" | "norm" => true,
        other => other.starts_with("map_"),
    };
    for (position, _) in line.match_indices('#') {
        let before = &line[..position];
        let after = &line[position + 1..];
        let starts_a_word = before.is_empty() || before.ends_with(char::is_whitespace);
        let is_in_a_file_name =
            names_a_file && !after.starts_with(char::is_whitespace) && after.contains('.');
        if starts_a_word && !is_in_a_file_name {
            return before;
        }
    }
    line
}

/// The first word, and what follows the whitespace after it.
pub fn split_first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii();
    let length = text
        .bytes()
        .position(|byte| byte.is_ascii_whitespace())
        .unwrap_or(text.len());
    let (word, rest) = text.split_at(length);
    (word, rest.trim_ascii_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each statement as `keyword: word|word`.
    fn read(text: &str) -> Vec<String> {
        let spell = |statement: Statement| {
            let words: Vec<&str> = statement.words().collect();
            format!("{}: {}", statement.keyword(), words.join("|"))
        };
        statements(&Source::new("m.obj", text)).map(spell).collect()
    }

    #[test]
    fn a_backslash_continues_the_line() {
        assert_eq!(read("f 1 2 \\\r\n  3\\\n4\nv 5"), ["f: 1|2|3|4", "v: 5"]);
    }

    #[test]
    fn comments_and_empty_lines_are_skipped() {
        assert_eq!(read("# from C:\\\n\n\tv 1 # first\n"), ["v: 1"]);
    }

    #[test]
    fn a_name_keeps_its_hash() {
        assert_eq!(
            read("usemtl Material #25\nmap_Kd a#1.png"),
            ["usemtl: Material|#25", "map_Kd: a#1.png"]
        );
        assert_eq!(
            read("map_Kd wood #2.png # oak.\nmtllib a.mtl #old"),
            ["map_Kd: wood|#2.png", "mtllib: a.mtl"]
        );
    }
}
