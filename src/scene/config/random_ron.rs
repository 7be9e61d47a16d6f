//! Writes random RON in every form that the language has, for the seeded tests.

use fastrand::Rng;

const TRIVIA: &[&str] = &[
    "",
    "",
    " ",
    "\n  ",
    "\r\n",
    "\u{b}",
    "\u{2028}",
    "/* ), /* \" */ */",
    "// ] é\n",
    "/**/",
];
const NUMBERS: &[&str] = &[
    "7",
    "+7",
    "-1_000",
    "007",
    ".5",
    "-.25",
    "5.",
    "+5.",
    "5.e1",
    ".5E-1",
    "1_0.2_5",
    "1e_2",
    "2f32",
    "2.f64",
    "0.1f32",
    "1_u8",
    "-8i64",
    "0xFFu8",
    "-0x1f32",
    "0b1_01",
    "0o17i16",
    "inf",
    "-inff32",
    "NaNf64",
    "b'a'",
    r"b'\xff'",
    "b')'",
    "123456789012345678901234567890",
];
const QUOTED: &[&str] = &[
    r#""""#,
    r#""a, // )""#,
    r#""\"\\\n\t\0\'""#,
    r#""\x41\xc3\xa9\u{1F600}""#,
    "\"a\\\n   b\"",
    "\"two\nlines\"",
    r#"r"C:\x""#,
    r###"r##"a"#b"##"###,
    "r##########\"x\"##########",
    "'a'",
    "'\"'",
    r"'\''",
    "'''",
    r"'\u{e9}'",
    "'}'",
    r#"b"a\xff""#,
    r##"br#"é"#"##,
    r#"b"""#,
];
const NAMES: &[&str] = &[
    "a",
    "_b",
    "größe",
    "r",
    "br",
    "infinite",
    "Somewhere",
    "r#type",
    "r#x.y+z-1",
];
const MAP_KEYS: &[&str] = &[
    "\"k\"", "r#\"l\"#", "'m'", "1", "-2.5", "true", "(1, 2)", "[]",
];
const ATTRIBUTES: &[&str] = &[
    "",
    "#![enable(implicit_some)]",
    "# ! [ enable ( unwrap_newtypes , explicit_struct_names , ) ]",
    "#![type = \"a::B\"] #![schema = r\"]\"]",
];

const WORDS_AND_RANGES: &[&str] = &[
    "true",
    "false",
    "None",
    "1..2",
    "-.5..=b'a'",
    "3..",
    "..inf",
    "..=4.",
    "..",
    "Word",
];
/// A record or a list has fewer items than this.
const ITEM_LIMIT: usize = 4;
/// The keys of a list or a tuple. An empty key gives an item without one.
const NO_KEYS: &[&str] = &[""; ITEM_LIMIT];
/// The characters that mean something to RON, which a typing mistake may add.
const STRAY_CHARACTERS: &str = "._e-+0rb#'\"\\/*,:()= f";

pub struct RandomRon {
    pub random: Rng,
}

impl RandomRon {
    pub fn with_seed(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
        }
    }

    /// A valid document, which is a struct with two fields.
    pub fn document(&mut self) -> String {
        let attributes = self.pick(TRIVIA) + &self.pick(ATTRIBUTES);
        let first = self.value(3);
        let second = self.value(3);
        format!("{attributes}(first: {first}, second: {second})")
    }

    /// A document with one character too few or too many. It may still be valid.
    pub fn mistyped_document(&mut self) -> String {
        let mut text = self.document();
        let position = text.floor_char_boundary(self.random.usize(..text.len()));
        if self.random.bool() {
            text.remove(position);
        } else {
            let stray = self.random.choice(STRAY_CHARACTERS.as_bytes()).unwrap();
            text.insert(position, char::from(*stray));
        }
        text
    }

    /// A value that nests at most `depth` brackets deep, with trivia round it.
    fn value(&mut self, depth: u32) -> String {
        // The first four kinds have no brackets.
        let kinds = if depth == 0 { 4 } else { 9 };
        let value = match self.random.u8(..kinds) {
            0 | 1 => self.pick(NUMBERS),
            2 => self.pick(QUOTED),
            3 => self.pick(WORDS_AND_RANGES),
            4 => {
                let trivia = self.pick(TRIVIA);
                let inner = self.value(depth - 1);
                format!("Some{trivia}({inner}{})", self.pick(&["", ","]))
            }
            5 => format!("[{}]", self.items(depth, NO_KEYS)),
            6 => format!("{{{}}}", self.items(depth, MAP_KEYS)),
            7 => format!("{}({})", self.struct_name(), self.items(depth, NO_KEYS)),
            _ => format!("{}({})", self.struct_name(), self.items(depth, NAMES)),
        };
        format!("{}{value}{}", self.pick(TRIVIA), self.pick(TRIVIA))
    }

    fn struct_name(&mut self) -> String {
        if self.random.bool() {
            self.pick(NAMES) + &self.pick(TRIVIA)
        } else {
            String::new()
        }
    }

    /// What stands between two brackets. Each of `keys` is used at most once.
    fn items(&mut self, depth: u32, keys: &[&str]) -> String {
        let count = self.random.usize(..ITEM_LIMIT);
        let mut items = vec![];
        for key in self.random.choose_multiple(keys, count) {
            let label = if key.is_empty() {
                String::new()
            } else {
                format!("{key}{}:", self.pick(TRIVIA))
            };
            items.push(self.pick(TRIVIA) + &label + &self.value(depth - 1));
        }
        let mut text = items.join(",");
        if !items.is_empty() {
            text += &self.pick(&["", ","]);
        }
        text + &self.pick(TRIVIA)
    }

    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.random.usize(..choices.len())].into()
    }
}
