//! Each test edits the struct `S` in a piece of source, and compares the whole result.

use super::*;
use crate::diagnostic::Fix;
use crate::layout::fix::steps::Place;
use crate::source::Source;

fn name_in(text: &str) -> Span {
    let start = text.find("struct S").unwrap() + "struct ".len();
    Source::new("file", text).span(start..start + 1)
}

fn apply(edit: Edit) -> String {
    let fix = Fix {
        advice: String::new(),
        edits: vec![edit],
    };
    fix.apply_to("file".as_ref()).unwrap()
}

fn edited(text: &str, change: impl FnOnce(&mut Body) -> Option<()>) -> Option<String> {
    let mut body = Body::read(&name_in(text), Language::Rust)?;
    change(&mut body)?;
    Some(apply(body.edit()))
}

fn before(name: &str) -> Place {
    Place::Before(name.into())
}

fn with_new_field(text: &str, place: Place) -> Option<String> {
    edited(text, |body| body.add(&[], "new", "u32", &place))
}

fn without_repr_align(text: &str) -> Option<String> {
    remove_repr_align(&name_in(text), &mut SourceCache::default()).map(apply)
}

#[test]
fn a_body_with_no_changes_is_the_same_text() {
    let text = "struct S /* é */ { // head\r\n\t#[a = \"},\"] /* , */ \
        pub (in a::b) r#x : A<B, C> ,y: [u8; 1 << 2] // y\r\n\r\n\t// end\r\n}";
    assert_eq!(edited(text, |_| Some(())).unwrap(), text);
}

#[test]
fn a_new_field_goes_above_the_comments_of_the_next_one() {
    let text = "struct S {\n  a: f32, // A\n  /// B\n  b: f32,\n}";
    let expected = "struct S {\n  a: f32, // A\n  new: u32,\n  /// B\n  b: f32,\n}";
    assert_eq!(with_new_field(text, before("b")).unwrap(), expected);
}

#[test]
fn a_new_field_copies_the_visibility_indentation_and_line_ends() {
    let text = "struct S {\r\n\tpub(crate) a: f32,\r\n}";
    let expected = "struct S {\r\n\tpub(crate) a: f32,\r\n\tpub(crate) new: u32,\r\n}";
    assert_eq!(with_new_field(text, Place::End).unwrap(), expected);
}

#[test]
fn a_struct_on_one_line_stays_on_one_line() {
    let expected = "struct S { a: f32, new: u32 }";
    assert_eq!(
        with_new_field("struct S { a: f32 }", Place::End).unwrap(),
        expected
    );
}

#[test]
fn a_missing_comma_goes_before_the_comment() {
    let text = "struct S {\n  a: f32 // A\n}";
    let expected = "struct S {\n  a: f32, // A\n  new: u32\n}";
    assert_eq!(with_new_field(text, Place::End).unwrap(), expected);
}

#[test]
fn a_name_that_the_struct_has_is_not_added_again() {
    assert_eq!(with_new_field("struct S { new: () }", Place::End), None);
}

#[test]
fn a_generic_struct_is_not_edited() {
    assert_eq!(with_new_field("struct S<T> { a: T }", Place::End), None);
}

#[test]
fn a_field_moves_with_its_comments_and_attributes() {
    let text = "struct S {\n  /// A\n  #[x]\n  pub a: f32, // a\n  b: f32, // b\n}";
    let expected = "struct S {\n  b: f32, // b\n  /// A\n  #[x]\n  pub a: f32, // a\n}";
    let moved = edited(text, |body| body.move_to("a", &Place::End));
    assert_eq!(moved.unwrap(), expected);
}

#[test]
fn a_moved_comment_does_not_swallow_the_next_field() {
    let text = "struct S {\n  a: f32, b: f32,\n  c: f32, // C\n}";
    let expected = "struct S {\n  a: f32,\n  c: f32, // C\n  b: f32,\n}";
    let moved = edited(text, |body| body.move_to("c", &before("b")));
    assert_eq!(moved.unwrap(), expected);
}

#[test]
fn a_moved_comment_does_not_swallow_the_brace() {
    let text = "struct S {a: f32, // A\n b: f32}";
    let moved = edited(text, |body| body.move_to("a", &Place::End));
    assert_eq!(moved.unwrap(), "struct S {\n b: f32,a: f32 // A\n }");
}

#[test]
fn a_removed_field_takes_its_doc_comment_and_leaves_its_other_comments() {
    let text = "struct S {\n  // Part\n  /// A\n  #[x]\n  a: f32, // a\n  b: f32,\n}";
    let expected = "struct S {\n  // Part\n  // a\n  b: f32,\n}";
    assert_eq!(edited(text, |body| body.remove("a")).unwrap(), expected);
}

#[test]
fn a_new_type_changes_only_its_own_line() {
    let text = "struct S {\n  a: f32,\n  pub b : i32, // B\n  c: f32,\n}";
    let mut body = Body::read(&name_in(text), Language::Rust).unwrap();
    body.retype("b", "u32").unwrap();
    assert_eq!(body.edit().span.text(), "  pub b : i32, // B\n");
    assert_eq!(body.edit().replacement, "  pub b : u32, // B\n");
}

#[test]
fn a_type_with_a_comment_in_it_is_not_replaced() {
    let text = "struct S { a: [f32; 3 /* rgb */] }";
    assert_eq!(edited(text, |body| body.retype("a", "u32")), None);
}

#[test]
fn only_the_attributes_of_encase_are_taken_off() {
    let text = "struct S {\n  #[size(8)]\n  #[x]\n  #[shader(align(8))] // why\n  a: f32,\n}";
    let expected = "struct S {\n  #[x]\n  // why\n  a: f32,\n}";
    let changed = edited(text, |body| body.remove_size_and_align("a"));
    assert_eq!(changed.unwrap(), expected);
}

#[test]
fn a_runtime_size_is_never_lost_or_left_on_a_fixed_array() {
    let text = "struct S { #[shader(align(32), size(runtime))] a: Vec<f32> }";
    assert_eq!(edited(text, |body| body.remove_size_and_align("a")), None);
    assert_eq!(edited(text, |body| body.retype("a", "[f32; 2]")), None);
}

#[test]
fn a_doc_comment_after_a_field_stops_edits_only_in_rust() {
    let name = name_in("struct S { a: f32, /// A\n b: f32 }");
    assert!(Body::read(&name, Language::Rust).is_none());
    assert!(Body::read(&name, Language::Wgsl).is_some());
}

#[test]
fn old_wgsl_keeps_its_semicolons() {
    let name = name_in("struct S { [[location(0)]] a: array<f32, 2>; };");
    let mut body = Body::read(&name, Language::Wgsl).unwrap();
    body.add(&[], "b", "u32", &Place::End).unwrap();
    let expected = "struct S { [[location(0)]] a: array<f32, 2>; b: u32; };";
    assert_eq!(apply(body.edit()), expected);
}

#[test]
fn new_items_go_below_the_line_of_the_closing_brace() {
    let body = Body::read(&name_in("struct S { a: A } // S\r\n"), Language::Rust).unwrap();
    let edit = body.insert_after("struct A {\n}\n").unwrap();
    assert_eq!(
        apply(edit),
        "struct S { a: A } // S\r\n\r\nstruct A {\r\n}\r\n"
    );
}

#[test]
fn align_is_taken_out_of_each_form_of_repr() {
    for repr in [
        "#[repr(C, align(16))]",
        "#[repr(align(16), C)]",
        "#[repr(align(16))]\n#[repr(C)]",
    ] {
        let changed = without_repr_align(&format!("{repr}\npub struct S {{}}"));
        assert_eq!(changed.unwrap(), "#[repr(C)]\npub struct S {}", "{repr}");
    }
}

#[test]
fn the_align_of_another_struct_is_left_alone() {
    let text = "#[repr(C, align(16))] struct A {} #[repr(C)] struct S {}";
    assert_eq!(without_repr_align(text), None);
}

fn uses_name(text: &str, name: &str) -> bool {
    let mut sources = SourceCache::default();
    sources
        .surroundings(&name_in(text))
        .unwrap()
        .uses_name(name)
}

fn is_at_top_level(text: &str) -> bool {
    let mut sources = SourceCache::default();
    sources
        .surroundings(&name_in(text))
        .unwrap()
        .is_at_top_level()
}

#[test]
fn a_name_behind_a_path_or_in_a_comment_is_not_in_use() {
    let text = "struct S { a: lights::Light, b: Fog } // Light";
    assert!(uses_name(text, "Fog"));
    assert!(!uses_name(text, "Light"));
}

#[test]
fn only_the_names_of_the_same_module_are_in_use() {
    let text = "struct A; mod m { struct S {} mod n { struct B; } fn f() { C } }";
    let used = ["A", "B", "C"].map(|name| uses_name(text, name));
    assert_eq!(used, [false, false, true]);
}

#[test]
fn a_struct_in_a_module_is_not_at_the_top_level() {
    assert!(is_at_top_level("fn f() { '{'; } struct S {}"));
    assert!(!is_at_top_level("mod m { struct S {} }"));
}
