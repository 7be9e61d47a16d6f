//! Every form of RON: read as the `ron` crate reads it, and written back.

use fastrand::Rng;
use wgslive::scene::config::{
    ColorSpace, Key, Node, Setting, Tweak, Value, apply_tweaks, find, parse, parse_arguments,
};
use wgslive::source::Source;

use crate::support::{GREEN, Project, fragment};

const BLANKS: &[&str] = &[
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
const KEYS: &[&str] = &[
    "\"k\"", "r#\"l\"#", "'m'", "1", "-2.5", "true", "(1, 2)", "[]",
];
const ATTRIBUTES: &[&str] = &[
    "",
    "#![enable(implicit_some)]",
    "# ! [ enable ( unwrap_newtypes , explicit_struct_names , ) ]",
    "#![type = \"a::B\"] #![schema = r\"]\"]",
];

struct Author(Rng);

impl Author {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.0.usize(..choices.len())].into()
    }

    fn value(&mut self, depth: u32) -> String {
        let bare = match self.0.u8(..if depth == 0 { 4 } else { 9 }) {
            0 | 1 => self.pick(NUMBERS),
            2 => self.pick(QUOTED),
            3 => self.pick(&[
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
            ]),
            4 => format!(
                "Some{}({}{})",
                self.pick(BLANKS),
                self.value(depth - 1),
                self.pick(&["", ","])
            ),
            5 => format!("[{}]", self.items(depth, &[""; 4])),
            6 => format!("{{{}}}", self.items(depth, KEYS)),
            7 => format!("{}({})", self.struct_name(), self.items(depth, &[""; 4])),
            _ => format!("{}({})", self.struct_name(), self.items(depth, NAMES)),
        };
        format!("{}{bare}{}", self.pick(BLANKS), self.pick(BLANKS))
    }

    fn struct_name(&mut self) -> String {
        if self.0.bool() {
            self.pick(NAMES) + &self.pick(BLANKS)
        } else {
            String::new()
        }
    }

    /// An empty key gives an item without one.
    fn items(&mut self, depth: u32, keys: &[&str]) -> String {
        let count = self.0.usize(..4);
        let mut items = vec![];
        for key in self.0.choose_multiple(keys, count) {
            let start = if key.is_empty() {
                String::new()
            } else {
                format!("{key}{}:", self.pick(BLANKS))
            };
            items.push(self.pick(BLANKS) + &start + &self.value(depth - 1));
        }
        let last_comma = if items.is_empty() {
            String::new()
        } else {
            self.pick(&["", ","])
        };
        items.join(",") + &last_comma + &self.pick(BLANKS)
    }

    fn document(&mut self) -> String {
        let attributes = self.pick(BLANKS) + &self.pick(ATTRIBUTES);
        format!(
            "{attributes}(first: {}, second: {})",
            self.value(3),
            self.value(3)
        )
    }
}

fn read(text: &str) -> Node {
    parse(&Source::new("s.ron", text)).unwrap_or_else(|error| panic!("{error}\nin {text:?}"))
}

fn agrees(ours: &Node, theirs: &ron::Value) -> bool {
    use ron::Value as Ron;
    match (&ours.value, theirs) {
        (_, Ron::Option(Some(inner))) => agrees(ours, inner),
        (Value::Null, Ron::Option(None)) => true,
        (Value::Bool(a), Ron::Bool(b)) => a == b,
        (Value::Number(a), Ron::Number(b)) => {
            *a as f32 == b.into_f64() as f32 || a.is_nan() && b.into_f64().is_nan()
        }
        (Value::Text(a), Ron::String(b)) => a == b,
        (Value::Text(a), Ron::Char(b)) => *a == b.to_string(),
        // `ron::Value` forgets the word of a variant.
        (Value::Text(word), Ron::Unit) => ours.span.text().ends_with(word),
        (Value::List(items), Ron::Bytes(bytes)) => items
            .iter()
            .map(|item| item.value.clone())
            .eq(bytes.iter().map(|byte| Value::Number((*byte).into()))),
        (Value::List(a), Ron::Seq(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b))
        }
        (Value::Record(entries), Ron::Unit) => entries.is_empty(),
        (Value::Record(entries), Ron::Seq(items)) => entries.is_empty() && items.is_empty(),
        (Value::Record(entries), Ron::Map(map)) => {
            let has = |entry: &wgslive::scene::config::Entry| {
                let spelt: Option<Ron> = ron::from_str(entry.key_span.text()).ok();
                let mut keys = [Ron::String(entry.key.clone())].into_iter().chain(spelt);
                keys.any(|key| {
                    map.get(&key)
                        .is_some_and(|value| agrees(&entry.node, value))
                })
            };
            entries.len() == map.len() && entries.iter().all(has)
        }
        _ => false,
    }
}

/// The path of every value, and of one more in each record and list.
fn places(node: &Node, path: &[Key], found: &mut Vec<Vec<Key>>) {
    let below = |key: Key| [path, &[key]].concat();
    found.push(path.into());
    match &node.value {
        Value::Record(entries) => {
            found.push(below("added".into()));
            for entry in entries {
                places(&entry.node, &below(entry.key.as_str().into()), found);
            }
        }
        Value::List(items) => {
            found.push(below(Key::Index(items.len() + 1)));
            for (index, item) in items.iter().enumerate() {
                places(item, &below(Key::Index(index)), found);
            }
        }
        _ => {}
    }
}

#[test]
fn every_form_is_read_as_the_ron_crate_reads_it() {
    for seed in crate::properties::rounds(1000) {
        let text = Author(Rng::with_seed(seed)).document();
        let theirs =
            ron::from_str(&text).unwrap_or_else(|error| panic!("seed {seed}: {error} in {text:?}"));
        assert!(
            agrees(&read(&text), &theirs),
            "seed {seed}: {text:?} is {theirs:?}"
        );
    }
}

#[test]
fn a_mistyped_file_is_read_if_the_ron_crate_reads_it() {
    let mut compared = 0;
    for seed in crate::properties::rounds(4000) {
        let mut author = Author(Rng::with_seed(seed));
        let mut text = author.document();
        let place = text.floor_char_boundary(author.0.usize(..text.len()));
        if author.0.bool() {
            text.remove(place);
        } else {
            text.insert(
                place,
                author
                    .0
                    .choice("._e-+0rb#'\"\\/*,:()= f".chars().collect::<Vec<_>>())
                    .unwrap(),
            );
        }
        let ours = parse(&Source::new("s.ron", &text));
        let Ok(theirs) = ron::from_str(&text) else {
            continue;
        };
        match ours {
            Ok(ours) => assert!(
                agrees(&ours, &theirs),
                "seed {seed}: {text:?} is {theirs:?}"
            ),
            // `ron::Value` drops a repeated key in silence, and takes `Some 1` against its own grammar.
            Err(error)
                if error.message.contains("given twice")
                    || error.message.contains("after `Some`") => {}
            Err(error) => panic!("seed {seed}: {error} in {text:?}"),
        }
        compared += 1;
    }
    assert!(compared > 500);
}

#[test]
fn values_go_into_every_form() {
    for seed in crate::properties::rounds(1000) {
        let mut author = Author(Rng::with_seed(seed));
        let text = author.document();
        let mut paths = vec![];
        places(&read(&text), &[], &mut paths);
        let mut tweaks: Vec<Tweak> = vec![];
        for path in author.0.choose_multiple(&paths[1..], 4) {
            if !tweaks
                .iter()
                .any(|other| other.path.starts_with(path) || path.starts_with(&other.path))
            {
                tweaks.push(Tweak {
                    path: path.clone(),
                    setting: Setting::Float(tweaks.len() as f32 + 0.125),
                });
            }
        }
        let new = apply_tweaks(&Source::new("s.ron", &text), &tweaks).unwrap();
        assert!(
            ron::from_str::<ron::Value>(&new.text).is_ok(),
            "seed {seed}: {:?}",
            new.text
        );
        let root = read(&new.text);
        for tweak in tweaks {
            let found = find(&root, &tweak.path).unwrap().without_newtype();
            assert_eq!(
                found.value,
                Value::Number(tweak.setting.lanes()[0]),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn some_may_lend_its_brackets() {
    let text =
        "#![enable(unwrap_variant_newtypes)] (camera: Some(position: Some(1, 2, 3)), grid: Some())";
    assert!(agrees(&read(text), &ron::from_str(text).unwrap()));
    assert_eq!(
        find(&read(text), &["camera".into(), "position".into()])
            .unwrap()
            .vec3()
            .unwrap()
            .z,
        3.0
    );
}

#[test]
fn some_forms_that_the_ron_crate_refuses_are_read_too() {
    let loose = r#"#![tool = "C:\own"] #![enable(later)] #![flag] [300u8, 1.5e1, 5i128, "\xe9\\x\u{000000e9}"]"#;
    assert!(agrees(
        &read(loose),
        &ron::from_str(r#"[300, 15, 5, "é\\xé"]"#).unwrap()
    ));
}

#[test]
fn an_annotation_takes_short_floats() {
    let source = Source::new("s.wgsl", "(-.5, 5.)");
    assert_eq!(
        parse_arguments(&source.span(0..9))
            .unwrap()
            .array(Node::number)
            .unwrap(),
        [-0.5, 5.0]
    );
}

#[test]
fn a_mistake_is_named_at_its_place() {
    for (text, place, words) in [
        ("(a: 1 b: 2)", "b", "expected `,` or `)`, found `b`"),
        ("(a: 1.0f)", "1.0f", "`1.0f` is not a number"),
        ("(a:\u{a0}1)", "\u{a0}", "U+00A0"),
        ("(a: 1 /* /* */)", "/*", "never closed"),
        (r#"(a: "C:\maps")"#, r#""C:\maps""#, "escape"),
        ("(a: 1))", ")", "expected the end of the file"),
    ] {
        let error = parse(&Source::new("s.ron", text)).unwrap_err();
        assert!(error.message.contains(words), "{text}: {error}");
        assert_eq!(error.labels[0].span.text(), place);
    }
}

#[test]
fn newtypes_are_read_through() {
    let shader = fragment(
        "@group(0) @binding(0) var<uniform> paint: vec3f;",
        "return vec4f(paint, 1.0);",
    );
    let config = r#"Scene((ambient: Level(.5), mesh: Shape("cube"), uniforms: {"paint": Rgb((0, Unit(1), 0))}))"#;
    assert_eq!(Project::with(&shader, config).render("").center(), GREEN);
}

#[test]
fn a_newtype_stays_round_a_changed_value() {
    let source = Source::new(
        "s.ron",
        "Scene((ambient: Level(.5), background: Rgb((0, 0, 0))))",
    );
    let tweaks = [
        Tweak {
            path: vec!["ambient".into()],
            setting: Setting::Float(0.25),
        },
        Tweak {
            path: vec!["background".into()],
            setting: Setting::Color(vec![0.0, 1.0, 0.0], ColorSpace::Linear),
        },
        Tweak {
            path: vec!["srgb".into()],
            setting: Setting::Bool(true),
        },
    ];
    assert_eq!(
        apply_tweaks(&source, &tweaks).unwrap().text,
        "Scene((ambient: Level(0.25), background: Rgb((0, 1.0, 0)), srgb: true))"
    );
}
