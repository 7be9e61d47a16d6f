//! Which fields of which structs the shaders read.
//!
//! This works on tokens, since it also serves files that naga rejects. It follows the
//! type of each expression such as `lights[i].color` far enough to tell which struct a
//! field belongs to. Where it cannot tell, the read counts for every field of that name.

mod record;
mod scanner;
mod types;

use std::sync::Arc;

pub use record::Reads;

use super::syntax::{Declared, FileSet, Keyword, Outline, TokenKind, tokens};
use types::{Types, id_of};

impl Reads {
    /// What one file reads. The structs may be declared anywhere in `set`.
    pub fn of_file<'a>(file: &'a Arc<Outline>, set: &FileSet<'a>) -> Self {
        let code: Vec<_> = tokens(&file.source.text)
            .filter(|token| matches!(token.kind, TokenKind::Word | TokenKind::Punctuation))
            .collect();
        let mut reads = scanner::scan(&code, Types::new(file, set));

        // If the file has a function, then the code that uses its structs is at hand,
        // even if that code reads no field.
        let declared_with = |keyword| {
            let declarations = file.declarations.iter();
            declarations.filter(move |declaration| declaration.keyword == keyword)
        };
        if declared_with(Keyword::Fn).next().is_some() {
            for declaration in declared_with(Keyword::Struct) {
                let structure = Declared { file, declaration };
                reads.structs_with_code.insert(id_of(structure));
            }
        }
        reads
    }

    /// What all the files of a set read.
    pub fn of_files(set: &FileSet) -> Self {
        let mut all = Self::default();
        for file in set.files {
            all.add(&Self::of_file(file, set));
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::{Field, Reading};
    use crate::shader::wgsl_structs;
    use crate::source::Source;

    const LIBRARY: &str = "
        struct Look { gain: vec4f }
        struct Other { gain: vec4f }
        struct All { looks: array<Look, 2> }
        var<uniform> look: Look;
        var<uniform> other: Other;
        var<storage, read_write> all_of: All;
        fn get() -> Look {}";

    /// The library's `Look::gain`, as it is marked with `user` in a second file.
    fn gain(user: &str) -> Field {
        let files = [LIBRARY, user].map(|text| Outline::of(&Source::new("s.wgsl", text)));
        let look = wgsl_structs(&files[0], &|_| vec![]).remove(0);
        let reads = Reads::of_files(&FileSet::new(&files));
        reads.mark(&look.layout.unwrap()).fields()[0].clone()
    }

    #[track_caller]
    fn assert_read(user: &str) {
        assert_eq!(gain(user).reading, Reading::Read);
    }

    #[track_caller]
    fn assert_unread(user: &str) {
        assert_eq!(gain(user).reading, Reading::Unread);
    }

    #[test]
    fn a_read_is_followed_past_a_comment() {
        assert_read("fn f() { _ = look /* it */ . gain; }");
    }

    #[test]
    fn a_read_is_followed_through_locals_and_pointers() {
        assert_read("fn f() { let copy = look; _ = copy.gain; }");
        assert_read("fn f(@location(0) a: f32, p: ptr<function, Look>) { _ = (*p).gain; }");
    }

    #[test]
    fn a_read_is_followed_through_indices_and_calls() {
        assert_read("fn f() { _ = all_of.looks[u32(other.gain)].gain; }");
        assert_read("fn f() { _ = get().gain; }");
    }

    #[test]
    fn a_read_is_followed_through_array_constructors() {
        assert_read("fn f() { _ = array(look, look)[0].gain; }");
        assert_read("fn f() { _ = array<Look, 1>(look)[0].gain; }");
    }

    #[test]
    fn a_read_is_followed_through_paths_and_imports() {
        assert_read("fn f() { _ = package::lib::look.gain; }");
        assert_read("import package::lib::look as other; fn f() { _ = other.gain; }");
    }

    #[test]
    fn a_local_hides_a_global_only_inside_its_scope() {
        assert_unread("fn f(look: Other) { _ = look.gain; }");
        assert_read("fn f() { { let look = other; } _ = look.gain; }");
        assert_read("fn f() { for (var look = 0; ; ) {} _ = look.gain; }");
    }

    #[test]
    fn a_read_from_an_unknown_type_counts_for_every_field_of_that_name() {
        assert_read("fn f() { _ = declared_nowhere.gain; }");
    }

    #[test]
    fn another_structs_field_or_a_comment_is_no_read() {
        assert_unread("fn f() { _ = other.gain; _ = look.gain_2; } // look.gain");
    }

    #[test]
    fn a_struct_of_the_same_name_in_another_file_is_another_struct() {
        assert_unread(
            "struct Look { gain: f32 } var<uniform> look: Look; fn f() { _ = look.gain; }",
        );
    }

    #[test]
    fn what_is_stored_whole_may_be_read_by_anything() {
        assert_read("fn f() { all_of.looks[0] = look; }");
        assert_read("fn f() { let to = &all_of; *to = All(); }");
    }

    #[test]
    fn a_store_into_a_copy_reaches_no_buffer() {
        assert_unread("fn f() { var copy = all_of; copy = All(); }");
    }

    #[test]
    fn a_swizzle_reads_only_its_lanes() {
        let gain = gain("fn f() { _ = look.gain.x + look.gain.b; }");
        assert_eq!(gain.lanes_read, [true, false, true, false]);
    }
}
