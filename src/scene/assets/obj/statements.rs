//! The statements of an OBJ or MTL file: a keyword and its arguments, on one line or continued with a backslash.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::source::{Source, Span};

pub struct Statement<'a> {
    text: Cow<'a, str>,
    source: &'a Arc<Source>,
    range: Range<usize>,
}

pub fn statements(source: &Arc<Source>) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = source.text.split_inclusive('\n');
    let mut offset = 0;
    std::iter::from_fn(move || {
        loop {
            let start = offset;
            let line = lines.next()?;
            offset += line.len();
            let mut text = Cow::Borrowed(without_comment(line));
            while text.ends_with('\\') {
                let next = lines.next().unwrap_or_default();
                offset += next.len();
                let joined = text.to_mut();
                joined.pop();
                joined.push(' ');
                joined.push_str(without_comment(next));
            }
            if !text.trim().is_empty() {
                let range = start..start + source.text[start..offset].trim_end().len();
                return Some(Statement {
                    text,
                    source,
                    range,
                });
            }
        }
    })
}

/// A `#` inside a word is no comment, and nor is one in a name: `Material #25` and `wood #2.png` are usual.
fn without_comment(line: &str) -> &str {
    if !line.contains('#') {
        return line.trim();
    }
    let keyword = first_word(line).0.to_ascii_lowercase();
    if ["usemtl", "newmtl"].contains(&keyword.as_str()) {
        return line.trim();
    }
    let names_file =
        keyword.starts_with("map_") || ["mtllib", "bump", "norm"].contains(&keyword.as_str());
    let starts_comment = |at: &usize| {
        let starts_word = *at == 0 || line[..*at].ends_with(char::is_whitespace);
        let rest = line[*at + 1..].trim_end();
        let ends_file_name =
            names_file && !rest.starts_with(char::is_whitespace) && rest.contains('.');
        starts_word && !ends_file_name
    };
    let end = line
        .match_indices('#')
        .map(|(at, _)| at)
        .find(starts_comment);
    line[..end.unwrap_or(line.len())].trim()
}

impl Statement<'_> {
    pub fn keyword(&self) -> &str {
        first_word(&self.text).0
    }

    /// All after the keyword, which for a name may have spaces in it.
    pub fn arguments(&self) -> &str {
        first_word(&self.text).1
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.arguments().split_ascii_whitespace()
    }

    /// The first `N` arguments as numbers, and how many there are of those. The rest are zero.
    pub fn numbers<const N: usize>(&self) -> Result<([f32; N], usize), String> {
        let mut numbers = [0.0; N];
        let mut count = 0;
        for (number, word) in numbers.iter_mut().zip(self.words()) {
            *number = word
                .parse()
                .map_err(|_| format!("`{word}` is not a number"))?;
            count += 1;
        }
        Ok((numbers, count))
    }

    pub fn span(&self) -> Span {
        self.source.span(self.range.clone())
    }
}

/// The first word, and what follows it.
pub fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii();
    let end = text
        .bytes()
        .position(|byte| byte.is_ascii_whitespace())
        .unwrap_or(text.len());
    (&text[..end], text[end..].trim_ascii_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        let source = Source::new("m.obj", text);
        let spelt = |one: Statement| {
            format!(
                "{}: {}",
                one.keyword(),
                one.words().collect::<Vec<_>>().join("|")
            )
        };
        statements(&source).map(spelt).collect()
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
