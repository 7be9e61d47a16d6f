//! A tweak changes the characters of its value and no others.

use fastrand::Rng;

use super::*;
use crate::diagnostic::Code;
use crate::scene::config::random_ron::RandomRon;
use crate::scene::config::{ColorSpace, Value};
use crate::seeds::seeds;

/// A tweak at a path with dots between its keys, such as `lights.0.color`.
fn tweak(path: &str, setting: Setting) -> Tweak {
    let key = |step: &str| match step.parse() {
        Ok(index) => Key::Index(index),
        Err(_) => Key::from(step),
    };
    Tweak {
        path: path.split('.').map(key).collect(),
        setting,
    }
}

fn float(path: &str, value: f32) -> Tweak {
    tweak(path, Setting::Float(value))
}

fn color(path: &str, rgb: [f32; 3]) -> Tweak {
    tweak(path, Setting::Color(rgb.into(), ColorSpace::Linear))
}

#[track_caller]
fn tweaked(file_name: &str, text: &str, tweaks: &[Tweak]) -> String {
    let new = apply_tweaks(&Source::new(file_name, text), tweaks).unwrap();
    new.text.clone()
}

#[track_caller]
fn ron(text: &str, tweaks: &[Tweak]) -> String {
    tweaked("s.ron", text, tweaks)
}

#[track_caller]
fn json(text: &str, tweaks: &[Tweak]) -> String {
    tweaked("s.json", text, tweaks)
}

#[test]
fn a_number_that_keeps_its_value_keeps_its_spelling() {
    assert_eq!(ron("(a: 5e-1)", &[float("a", 0.5)]), "(a: 5e-1)");
}

#[test]
fn a_tuple_changes_number_by_number() {
    let new = tweak("a", Setting::floats(&[1.0, 3.0]));
    assert_eq!(ron("(a: [1, /* y */ 2])", &[new]), "(a: [1, /* y */ 3.0])");
}

#[test]
fn a_boolean_stays_a_boolean() {
    assert_eq!(
        ron("(a: false)", &[tweak("a", Setting::Whole(1))]),
        "(a: true)"
    );
}

#[test]
fn a_hex_colour_stays_a_hex_colour() {
    let new = ron(r##"(a: "#000")"##, &[color("a", [1.0, 0.0, 0.0])]);
    assert_eq!(new, r##"(a: "#ff0000")"##);
}

#[test]
fn a_colour_that_is_too_bright_for_hex_becomes_numbers() {
    let new = ron(r##"(a: "#000")"##, &[color("a", [2.0, 0.0, 0.0])]);
    assert_eq!(new, "(a: (2.0, 0.0, 0.0))");
}

#[test]
fn a_newtype_stays_round_a_changed_value() {
    let old = "Scene((ambient: Level(.5), background: Rgb((0, 0, 0))))";
    let tweaks = [
        float("ambient", 0.25),
        color("background", [0.0, 1.0, 0.0]),
        tweak("srgb", Setting::Bool(true)),
    ];
    assert_eq!(
        ron(old, &tweaks),
        "Scene((ambient: Level(0.25), background: Rgb((0, 1.0, 0)), srgb: true))"
    );
}

#[test]
fn the_later_of_two_overlapping_tweaks_wins() {
    let whole = tweak("a", Setting::floats(&[1.0, 2.0]));
    let part = float("a.1", 3.0);
    let old = "(a: (0, 0))";
    assert_eq!(ron(old, &[whole.clone(), part.clone()]), "(a: (1.0, 3.0))");
    assert_eq!(ron(old, &[part, whole]), "(a: (1.0, 2.0))");
}

#[test]
fn variables_are_added_as_a_map_and_their_fields_as_a_struct() {
    let new = ron("()", &[float("uniforms.look.melt", 0.5)]);
    assert_eq!(new, r#"(uniforms: {"look": (melt: 0.5)})"#);
}

#[test]
fn the_gaps_in_a_list_keep_their_defaults() {
    let tweaks = [float("a.2", 0.5)];
    assert_eq!(ron("(a: [1])", &tweaks), "(a: [1, None, 0.5])");
    assert_eq!(json(r#"{"a": [1]}"#, &tweaks), r#"{"a": [1, null, 0.5]}"#);
}

#[test]
fn none_makes_way_for_a_record() {
    assert_eq!(ron("(a: None)", &[float("a.b", 0.5)]), "(a: (b: 0.5))");
}

#[test]
fn a_range_becomes_a_struct_to_take_a_new_key() {
    let new = ron("(a: 1..2)", &[float("a.step", 0.5)]);
    assert_eq!(new, "(a: (start: 1, end: 2, step: 0.5))");
}

#[test]
fn a_new_key_goes_after_the_some_of_the_last_value() {
    assert_eq!(
        ron("(a: Some(1))", &[float("b", 0.5)]),
        "(a: Some(1), b: 0.5)"
    );
}

#[test]
fn a_new_line_has_the_indent_the_line_end_and_the_comma_of_the_last() {
    let tweaks = [float("b", 0.5)];
    assert_eq!(ron("(\n\ta: 1,\n)", &tweaks), "(\n\ta: 1,\n\tb: 0.5,\n)");
    assert_eq!(
        ron("(\r\n  a: 1\r\n)", &tweaks),
        "(\r\n  a: 1,\r\n  b: 0.5\r\n)"
    );
}

#[test]
fn json_gains_no_trailing_comma() {
    assert_eq!(json("{\n}", &[float("a", 0.5)]), "{\n    \"a\": 0.5\n}");
}

#[test]
fn json_comments_do_not_nest() {
    assert_eq!(
        json(
            "{\n  \"srgb\": true /* a/*b */,\n}",
            &[float("ambient", 0.5)]
        ),
        "{\n  \"srgb\": true /* a/*b */,\n  \"ambient\": 0.5,\n}"
    );
}

#[test]
fn a_path_that_does_not_fit_the_config_is_an_error() {
    let source = Source::new("s.ron", "(number: 1, list: [1], record: (a: 1))");
    for path in ["number.a", "list.a", "record.0"] {
        let error = apply_tweaks(&source, &[float(path, 0.5)]).unwrap_err();
        assert_eq!(error.code, Code::ConfigType, "{path}");
    }
}

#[test]
fn a_tweak_is_in_a_config_that_says_the_same_in_any_spelling() {
    let root = parse(&Source::new("s.ron", "(a: 5e-1)")).unwrap();
    assert!(float("a", 0.5).is_in(&root));
    assert!(!float("a", 0.25).is_in(&root));
    assert!(!float("b", 0.5).is_in(&root));
}

#[test]
fn a_path_is_shown_as_code_would_write_it() {
    assert_eq!(
        Key::join(&float("lights.0.color", 0.0).path),
        "lights[0].color"
    );
}

/// With a pass over the text for each tweak, this would not end.
#[test]
fn a_large_config_takes_a_tweak_for_each_of_its_values() {
    const COUNT: usize = 80_000;
    let config = |value: &str, map_length: usize| {
        let list = vec![value; COUNT].join(", ");
        let entries: Vec<String> = (0..map_length)
            .map(|index| format!("\"k{index}\": {value}"))
            .collect();
        format!("(list: [{list}], map: {{{}}})", entries.join(", "))
    };
    let mut tweaks = vec![];
    for index in 0..COUNT {
        tweaks.push(float(&format!("list.{index}"), 0.5));
        tweaks.push(float(&format!("map.k{index}"), 0.5));
    }
    // `assert_eq!` would print megabytes.
    assert!(ron(&config("1", COUNT / 2), &tweaks) == config("0.5", COUNT));
}

/// In a template, `~` stands for trivia, `?` for an optional comma and `#` for a number.
const RON_TEMPLATE: &str =
    r#"~(~ambient~:~#~,~uniforms:~{"m":~M(a:~Some(#),~v:~(~#~,#,~#~)~?)~?}~?)~"#;
const JSON_TEMPLATE: &str =
    r#"{~"ambient"~:~#~,~"uniforms":~{"m":~{"a":~#,~"v":~[~#~,#,~#~]~?}~?}~?}~"#;
/// The path of each `#`.
const NUMBER_PATHS: [&str; 5] = [
    "ambient",
    "uniforms.m.a",
    "uniforms.m.v.0",
    "uniforms.m.v.1",
    "uniforms.m.v.2",
];
const TRIVIA: [&str; 7] = [
    "",
    " ",
    "\t",
    "\n",
    "\n    ",
    " /* é, ) */ ",
    " // 光 }, \n",
];

/// A config with random trivia, tweaks to some of its numbers, and the text they must
/// give.
struct RandomCase {
    source: Arc<Source>,
    tweaks: Vec<Tweak>,
    expected: String,
}

fn random_case(seed: u64) -> RandomCase {
    let mut random = Rng::with_seed(seed);
    let (file_name, template) = if random.bool() {
        ("s.json", JSON_TEMPLATE)
    } else {
        ("s.ron", RON_TEMPLATE)
    };
    let line_end = random.choice(["\n", "\r\n"]).unwrap();
    let mut number_paths = NUMBER_PATHS.iter();
    let mut text = String::new();
    let mut expected = String::new();
    let mut tweaks = vec![];
    for symbol in template.chars() {
        let mut piece = match symbol {
            '~' => random.choice(TRIVIA).unwrap().replace('\n', line_end),
            '?' => random.choice(["", ","]).unwrap().into(),
            '#' => random.choice(["1", "0.50", "-2e1"]).unwrap().into(),
            other => other.into(),
        };
        text += &piece;
        if symbol == '#' {
            let path = number_paths.next().unwrap();
            if random.bool() {
                let value = random.f32() + 2.0;
                tweaks.push(float(path, value));
                piece = format!("{value:?}");
            }
        }
        expected += &piece;
    }
    RandomCase {
        source: Source::new(file_name, text),
        tweaks,
        expected,
    }
}

#[test]
fn only_the_changed_numbers_change() {
    for seed in seeds(200) {
        let case = random_case(seed);
        let new = apply_tweaks(&case.source, &case.tweaks).unwrap();
        assert_eq!(new.text, case.expected, "seed {seed}");
    }
}

#[test]
fn new_keys_are_added_and_no_character_is_lost() {
    let paths = ["uniforms.m.b", "uniforms.n.list.2.x", "camera.fov_degrees"];
    let tweaks = paths.map(|path| float(path, 0.125));
    for seed in seeds(200) {
        let old = random_case(seed).source;
        let new = apply_tweaks(&old, &tweaks).unwrap();

        let root = parse(&new).unwrap();
        for tweak in &tweaks {
            let added = find(&root, &tweak.path).unwrap();
            assert_eq!(added.value, Value::Number(0.125), "seed {seed}");
        }
        let mut unmatched = new.text.chars();
        for character in old.text.chars() {
            assert!(
                unmatched.any(|kept| kept == character),
                "seed {seed} lost text"
            );
        }
    }
}

/// Collects the path of every value, and of a new entry in each record and list.
fn collect_paths(node: &Node, path: &[Key], paths: &mut Vec<Vec<Key>>) {
    let below = |key: Key| [path, &[key]].concat();
    if !path.is_empty() {
        paths.push(path.into());
    }
    match &node.value {
        Value::Record(entries) => {
            paths.push(below("added".into()));
            for entry in entries {
                collect_paths(&entry.node, &below(entry.key.as_str().into()), paths);
            }
        }
        Value::List(items) => {
            paths.push(below(Key::Index(items.len() + 1)));
            for (index, item) in items.iter().enumerate() {
                collect_paths(item, &below(Key::Index(index)), paths);
            }
        }
        _ => {}
    }
}

/// Up to four tweaks that do not overlap, each with a value of its own.
fn random_tweaks(root: &Node, random: &mut Rng) -> Vec<Tweak> {
    let mut paths = vec![];
    collect_paths(root, &[], &mut paths);
    let mut tweaks: Vec<Tweak> = vec![];
    for path in random.choose_multiple(paths, 4) {
        let overlaps =
            |other: &Tweak| other.path.starts_with(&path) || path.starts_with(&other.path);
        if !tweaks.iter().any(overlaps) {
            let setting = Setting::Float(tweaks.len() as f32 + 0.125);
            tweaks.push(Tweak { path, setting });
        }
    }
    tweaks
}

#[test]
fn values_go_into_every_form_of_ron() {
    for seed in seeds(1000) {
        let mut generator = RandomRon::with_seed(seed);
        let old = Source::new("s.ron", generator.document());
        let tweaks = random_tweaks(&parse(&old).unwrap(), &mut generator.random);
        let new = apply_tweaks(&old, &tweaks).unwrap();

        let is_valid = ron::from_str::<ron::Value>(&new.text).is_ok();
        assert!(is_valid, "seed {seed}: {:?}", new.text);
        let root = parse(&new).unwrap();
        for tweak in tweaks {
            let found = find(&root, &tweak.path).unwrap().without_newtype();
            let expected = Value::Number(tweak.setting.lanes()[0]);
            assert_eq!(found.value, expected, "seed {seed}");
        }
    }
}
