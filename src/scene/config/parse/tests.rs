//! RON is read as the `ron` crate reads it, and a mistake is named at its place.

use ron::Value as Ron;

use super::*;
use crate::scene::config::find;
use crate::scene::config::random_ron::RandomRon;
use crate::seeds::seeds;

#[track_caller]
fn parse_ron(text: &str) -> Node {
    parse(&Source::new("s.ron", text)).unwrap_or_else(|error| panic!("{error}\nin {text:?}"))
}

/// Whether our parser and the `ron` crate have read the same data.
fn agrees(ours: &Node, theirs: &Ron) -> bool {
    match (&ours.value, theirs) {
        (_, Ron::Option(Some(inner))) => agrees(ours, inner),
        (Value::Null, Ron::Option(None)) => true,
        (Value::Bool(a), Ron::Bool(b)) => a == b,
        (Value::Number(a), Ron::Number(b)) => {
            let b = b.into_f64();
            *a as f32 == b as f32 || (a.is_nan() && b.is_nan())
        }
        (Value::Text(a), Ron::String(b)) => a == b,
        (Value::Text(a), Ron::Char(b)) => *a == b.to_string(),
        // `ron::Value` forgets the name of a variant.
        (Value::Text(name), Ron::Unit) => ours.span.text().ends_with(name),
        (Value::List(items), Ron::Bytes(bytes)) => {
            let numbers = bytes.iter().map(|&byte| Value::Number(byte.into()));
            items.iter().map(|item| item.value.clone()).eq(numbers)
        }
        (Value::List(a), Ron::Seq(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b))
        }
        (Value::Record(entries), Ron::Unit) => entries.is_empty(),
        (Value::Record(entries), Ron::Seq(items)) => entries.is_empty() && items.is_empty(),
        (Value::Record(entries), Ron::Map(map)) => {
            entries.len() == map.len() && entries.iter().all(|entry| has_entry(map, entry))
        }
        _ => false,
    }
}

/// Our keys are always text. In `map`, a key may also be a number or any other value.
fn has_entry(map: &ron::Map, entry: &Entry) -> bool {
    let is_under = |key: Ron| {
        map.get(&key)
            .is_some_and(|value| agrees(&entry.node, value))
    };
    is_under(Ron::String(entry.key.clone()))
        || ron::from_str(entry.key_span.text()).is_ok_and(is_under)
}

#[test]
fn every_form_is_read_as_the_ron_crate_reads_it() {
    for seed in seeds(1000) {
        let text = RandomRon::with_seed(seed).document();
        let theirs =
            ron::from_str(&text).unwrap_or_else(|error| panic!("seed {seed}: {error} in {text:?}"));
        let ours = parse_ron(&text);
        assert!(
            agrees(&ours, &theirs),
            "seed {seed}: {text:?} is {theirs:?}"
        );
    }
}

#[test]
fn a_mistyped_file_is_read_if_the_ron_crate_reads_it() {
    // `ron::Value` drops a repeated key in silence, and takes `Some 1` against its own
    // grammar.
    let is_refused_on_purpose = |error: &Diagnostic| {
        error.code == Code::ConfigKey || error.message.contains("after `Some`")
    };
    let mut compared = 0;
    for seed in seeds(4000) {
        let text = RandomRon::with_seed(seed).mistyped_document();
        // This comes first, so that our parser meets the invalid files too.
        let ours = parse(&Source::new("s.ron", &text));
        let Ok(theirs) = ron::from_str(&text) else {
            continue;
        };
        match ours {
            Ok(ours) => assert!(
                agrees(&ours, &theirs),
                "seed {seed}: {text:?} is {theirs:?}"
            ),
            Err(error) => assert!(
                is_refused_on_purpose(&error),
                "seed {seed}: {error} in {text:?}"
            ),
        }
        compared += 1;
    }
    assert!(compared > 500);
}

#[test]
fn a_struct_or_a_tuple_may_share_the_brackets_of_some() {
    let text = "#![enable(unwrap_variant_newtypes)]
        (camera: Some(position: Some(1, 2, 3)), grid: Some())";
    let root = parse_ron(text);
    assert!(agrees(&root, &ron::from_str(text).unwrap()));
    let position = find(&root, &["camera".into(), "position".into()]).unwrap();
    assert_eq!(position.vec3().unwrap().z, 3.0);
}

#[test]
fn some_forms_that_the_ron_crate_refuses_are_read_too() {
    let loose = r#"#![tool = "C:\own"] #![enable(later)] #![flag]
        [300u8, 1.5e1, 5i128, "\xe9\\x\u{000000e9}"]"#;
    let strict = r#"[300, 15, 5, "é\\xé"]"#;
    assert!(agrees(&parse_ron(loose), &ron::from_str(strict).unwrap()));
}

#[test]
fn the_span_of_a_value_leaves_out_its_trivia_and_its_some() {
    let root = parse_ron("(a: /* one */ Some( Word /* two */ ))");
    assert_eq!(find(&root, &["a".into()]).unwrap().span.text(), "Word");
}

#[test]
fn json_may_have_comments_and_trailing_commas() {
    let json = parse(&Source::new("s.jsonc", "{\"a\": [1, null,], // two\n}")).unwrap();
    assert!(agrees(&json, &ron::from_str("(a: [1, None])").unwrap()));
}

/// Checks that parsing the RON `text` fails at `place`, with `words` in the message.
#[track_caller]
fn assert_refused(text: &str, place: &str, words: &str) {
    let error = parse(&Source::new("s.ron", text)).unwrap_err();
    assert!(error.message.contains(words), "{error}");
    assert_eq!(error.labels[0].span.text(), place);
}

#[test]
fn a_missing_comma_is_named_at_what_follows_it() {
    assert_refused("(a: 1 b: 2)", "b", "expected `,` or `)`, found `b`");
}

#[test]
fn a_misspelt_number_is_named_whole() {
    assert_refused("(a: 1.0f)", "1.0f", "`1.0f` is not a number");
}

#[test]
fn an_invisible_character_is_named_by_its_code() {
    assert_refused("(a:\u{a0}1)", "\u{a0}", "U+00A0");
}

#[test]
fn a_comment_that_is_never_closed_is_named_at_its_start() {
    assert_refused("(a: 1 /* /* */)", "/*", "never closed");
}

#[test]
fn a_bad_escape_is_named_with_its_string() {
    assert_refused(r#"(a: "C:\maps")"#, r#""C:\maps""#, "escape");
}

#[test]
fn nothing_may_follow_the_value() {
    assert_refused("(a: 1))", ")", "expected the end of the file");
}

#[test]
fn deep_nesting_is_refused_before_the_stack_runs_out() {
    assert_refused(&"[".repeat(100_000), "[", "more than 128 brackets deep");
}

fn arguments(text: &str) -> Result<Node> {
    parse_arguments(&Source::new("s.wgsl", text).span(0..text.len()))
}

#[test]
fn an_annotation_takes_short_floats() {
    let range = arguments("(-.5, 5.)").unwrap();
    assert_eq!(range.array(Node::number), Ok([-0.5, 5.0]));
}

#[test]
fn a_single_argument_is_not_a_list() {
    assert_eq!(arguments("(2)").unwrap().value, Value::Number(2.0));
}

#[test]
fn a_hex_colour_as_an_argument_needs_no_quotes() {
    assert_eq!(
        arguments("(#f80)").unwrap().value,
        Value::Text("#f80".into())
    );
}

#[test]
fn a_range_is_not_taken_for_two_arguments() {
    assert_eq!(arguments("(0..1)").unwrap_err().code, Code::ConfigSyntax);
}
