//! Emitted Rust compiles, and has the offsets of the WGSL that it was made from.

use wgslive::internals::{Layout, Rules, emit};

use super::compiler::{compile_and_run, print_size_and_offsets, size_and_offsets};
use super::wgsl::{layouts, random_structs};
use crate::support::Project;

#[test]
fn emitted_structs_compile_and_match() {
    let mut wgsl = random_structs(5, 50) + "struct Wide { a: u32, @align(32) r: vec2f }\n";
    let layouts = layouts(&wgsl);
    let layouts: Vec<&Layout> = layouts.iter().map(AsRef::as_ref).collect();
    // In an array, the size has to match too.
    for Layout { name, .. } in &layouts {
        wgsl += &format!("var<storage> b{name}: array<{name}>;\n");
    }

    let mut blocks = String::new();
    let mut expected = String::new();
    for rules in [Rules::Encase, Rules::ReprC] {
        let emitted = emit(&layouts, rules).unwrap();
        Project::new(&[("s.wgsl", &wgsl), ("lib.rs", &emitted)])
            .run("check . --rust . --layout-only --deny-unjudged")
            .expect(0, "51 match");

        let mut statements = String::new();
        for layout in &layouts {
            let names: Vec<_> = layout
                .fields()
                .iter()
                .map(|field| field.name.clone())
                .collect();
            statements += &print_size_and_offsets(&layout.name, &names, rules);
            expected += &size_and_offsets(layout);
        }
        blocks += &format!("{{ {emitted} {statements} }}\n");
    }
    assert_eq!(
        compile_and_run(&format!("fn main() {{ {blocks} }}")),
        expected
    );
}
