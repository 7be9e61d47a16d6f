//! Spells new values, in the language and with the line ends of the file they go into.

use super::group::{Child, Group};
use super::tweak::{Key, Setting};
use crate::scene::config::parse::Language;
use crate::source::Source;

/// One level of indentation, where the file shows none to follow.
pub const INDENT: &str = "    ";

const ROUND: [char; 2] = ['(', ')'];
const SQUARE: [char; 2] = ['[', ']'];
const CURLY: [char; 2] = ['{', '}'];

/// The two ways to write a record. JSON has only maps.
#[derive(Clone, Copy)]
pub enum RecordForm {
    /// `(name: value)`
    Struct,
    /// `{"name": value}`
    Map,
}

impl RecordForm {
    fn brackets(self) -> [char; 2] {
        match self {
            Self::Struct => ROUND,
            Self::Map => CURLY,
        }
    }

    fn entry(self, name: &str, value: &str) -> String {
        match self {
            Self::Struct => format!("{name}: {value}"),
            Self::Map => format!("\"{name}\": {value}"),
        }
    }
}

/// How one file is written.
pub struct Style {
    pub language: Language,
    pub line_end: &'static str,
}

impl Style {
    pub fn of(source: &Source) -> Self {
        let line_end = match source.text.split_once('\n') {
            Some((first_line, _)) if first_line.ends_with('\r') => "\r\n",
            _ => "\n",
        };
        Self {
            language: Language::of(&source.path),
            line_end,
        }
    }

    /// Spells the value for a place that has none, with the records and lists that lead
    /// down to each tweak of `group`.
    ///
    /// `indent` is that of the line where the value starts. Without an indent, the whole
    /// value stays in that line.
    pub fn new_value(&self, group: &Group, indent: Option<&str>) -> String {
        if let Some(setting) = group.whole_value() {
            return match &setting {
                Setting::List(items) => self.enclose(SQUARE, &self.spell_each(items), indent),
                _ => self.spell(&setting),
            };
        }
        let children = group.children();
        let form = self.record_form_at(group.path);
        let is_list = children.first().is_some_and(|child| child.key.is_index());
        if is_list {
            let items = self.new_entries(&children, 0, form, None);
            return self.enclose(SQUARE, &items, None);
        }
        let entry_indent = indent.map(|indent| format!("{indent}{INDENT}"));
        let entries = self.new_entries(&children, 0, form, entry_indent.as_deref());
        self.enclose(form.brackets(), &entries, indent)
    }

    /// Spells an entry for each of `children`, to follow the `old_length` entries that a
    /// record or a list has. The gaps in a list get items that keep their defaults.
    pub fn new_entries(
        &self,
        children: &[Child],
        old_length: usize,
        form: RecordForm,
        indent: Option<&str>,
    ) -> Vec<String> {
        let mut entries = vec![];
        for child in children {
            let value = self.new_value(&child.group, indent);
            match child.key {
                Key::Name(name) => entries.push(form.entry(name, &value)),
                Key::Index(index) => {
                    while old_length + entries.len() < *index {
                        entries.push(self.spell(&Setting::Nothing));
                    }
                    entries.push(value);
                }
            }
        }
        entries
    }

    /// Spells a value in one line.
    pub fn spell(&self, setting: &Setting) -> String {
        let is_ron = self.language == Language::Ron;
        match setting {
            // This is the shortest literal that reads back the same, and unlike the
            // output of `{}` it always has a point or an exponent.
            Setting::Float(number) => format!("{number:?}"),
            Setting::Whole(number) => number.to_string(),
            Setting::Bool(value) => value.to_string(),
            Setting::Nothing if is_ron => "None".into(),
            Setting::Nothing => "null".into(),
            Setting::Color(channels, _) => self.spell(&Setting::floats(channels)),
            Setting::Tuple(items) if is_ron => self.enclose(ROUND, &self.spell_each(items), None),
            Setting::Tuple(items) | Setting::List(items) => {
                self.enclose(SQUARE, &self.spell_each(items), None)
            }
            Setting::Record(fields) => {
                let form = self.usual_record_form();
                let entries: Vec<String> = fields
                    .iter()
                    .map(|(name, value)| form.entry(name, &self.spell(value)))
                    .collect();
                self.enclose(form.brackets(), &entries, None)
            }
        }
    }

    /// What follows the last entry of a new record or list that has a line for each.
    pub fn trailing_comma(&self) -> &'static str {
        match self.language {
            Language::Ron => ",",
            Language::Json => "",
        }
    }

    fn spell_each(&self, settings: &[Setting]) -> Vec<String> {
        settings.iter().map(|setting| self.spell(setting)).collect()
    }

    /// Puts entries in brackets. With an indent, each entry gets a line of its own.
    fn enclose(&self, brackets: [char; 2], entries: &[String], indent: Option<&str>) -> String {
        let [open, close] = brackets;
        let Some(indent) = indent else {
            return format!("{open}{}{close}", entries.join(", "));
        };
        let new_line = format!("{}{indent}", self.line_end);
        let lines = entries.join(&format!(",{new_line}{INDENT}"));
        let comma = self.trailing_comma();
        format!("{open}{new_line}{INDENT}{lines}{comma}{new_line}{close}")
    }

    /// The shader's variables are written as the keys of a map, as the manual has them.
    fn record_form_at(&self, path: &[Key]) -> RecordForm {
        match path {
            [Key::Name(key)] if key == "uniforms" || key == "overrides" => RecordForm::Map,
            _ => self.usual_record_form(),
        }
    }

    fn usual_record_form(&self) -> RecordForm {
        match self.language {
            Language::Ron => RecordForm::Struct,
            Language::Json => RecordForm::Map,
        }
    }
}
