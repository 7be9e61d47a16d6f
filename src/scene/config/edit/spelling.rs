//! New values as text, in the format and with the line ends of the file that they go into.

use super::{Group, Key, Setting};
use crate::scene::config::is_json;
use crate::source::Source;

pub const INDENT: &str = "    ";

const SQUARE: [char; 2] = ['[', ']'];

pub struct Style {
    pub is_json: bool,
    pub line_end: &'static str,
}

impl Style {
    pub fn of(source: &Source) -> Self {
        let first_line = source.text.split_inclusive('\n').next().unwrap_or_default();
        Self {
            is_json: is_json(source),
            line_end: if first_line.ends_with("\r\n") {
                "\r\n"
            } else {
                "\n"
            },
        }
    }

    /// A value for a place that has none, in as many brackets as its tweaks take. `indent` is that of its line.
    pub(super) fn new_value(&self, group: &Group, indent: Option<&str>) -> String {
        match group.whole() {
            Some(Setting::List(items)) => {
                return self.enclose(SQUARE, &self.spell_each(&items), indent);
            }
            Some(setting) => return self.spell(&setting),
            None => {}
        }
        let parts = group.parts();
        if matches!(parts.first(), Some((Key::Index(_), _))) {
            return self.enclose(SQUARE, &self.new_entries(&parts, 0, false, None), None);
        }
        // Variables are keys of a map, and fields are those of a struct.
        let holds_variables =
            matches!(group.path, [Key::Name(key)] if key == "uniforms" || key == "overrides");
        let is_map = self.is_json || holds_variables;
        let deeper = indent.map(|indent| format!("{indent}{INDENT}"));
        self.enclose(
            record_brackets(is_map),
            &self.new_entries(&parts, 0, is_map, deeper.as_deref()),
            indent,
        )
    }

    /// The entries that follow the `count` that a record or a list has. A list gets defaults in its gaps.
    pub(super) fn new_entries(
        &self,
        parts: &[(&Key, Group)],
        count: usize,
        is_map: bool,
        indent: Option<&str>,
    ) -> Vec<String> {
        let mut entries = vec![];
        for (key, part) in parts {
            let value = self.new_value(part, indent);
            match key {
                Key::Name(name) => entries.push(entry(name, &value, is_map)),
                Key::Index(index) => {
                    while count + entries.len() < *index {
                        entries.push(self.spell(&Setting::Nothing));
                    }
                    entries.push(value);
                }
            }
        }
        entries
    }

    /// All in one line.
    pub fn spell(&self, setting: &Setting) -> String {
        match setting {
            Setting::Float(number) => format!("{number:?}"),
            Setting::Whole(number) => number.to_string(),
            Setting::Bool(on) => on.to_string(),
            Setting::Nothing if self.is_json => "null".into(),
            Setting::Nothing => "None".into(),
            Setting::Color(lanes, _) => self.spell(&Setting::floats(lanes)),
            Setting::Tuple(parts) if !self.is_json => {
                self.enclose(['(', ')'], &self.spell_each(parts), None)
            }
            Setting::Tuple(parts) | Setting::List(parts) => {
                self.enclose(SQUARE, &self.spell_each(parts), None)
            }
            Setting::Record(fields) => {
                let entries: Vec<_> = fields
                    .iter()
                    .map(|(name, part)| entry(name, &self.spell(part), self.is_json))
                    .collect();
                self.enclose(record_brackets(self.is_json), &entries, None)
            }
        }
    }

    fn spell_each(&self, settings: &[Setting]) -> Vec<String> {
        settings.iter().map(|setting| self.spell(setting)).collect()
    }

    /// With an indent, each part gets a line.
    fn enclose(&self, [open, close]: [char; 2], parts: &[String], indent: Option<&str>) -> String {
        let Some(indent) = indent else {
            return format!("{open}{}{close}", parts.join(", "));
        };
        let new_line = format!("{}{indent}", self.line_end);
        let lines = parts.join(&format!(",{new_line}{INDENT}"));
        format!(
            "{open}{new_line}{INDENT}{lines}{}{new_line}{close}",
            self.last_comma()
        )
    }

    pub fn last_comma(&self) -> &'static str {
        if self.is_json { "" } else { "," }
    }
}

fn entry(name: &str, value: &str, is_map: bool) -> String {
    if is_map {
        format!("\"{name}\": {value}")
    } else {
        format!("{name}: {value}")
    }
}

fn record_brackets(is_map: bool) -> [char; 2] {
    if is_map { ['{', '}'] } else { ['(', ')'] }
}
