//! WESL: WGSL with imports and `@if`. The wesl crate joins the files into one WGSL text.

mod errors;
mod origins;
mod resolver;

use std::collections::HashMap;
use std::sync::Arc;

use wesl::{CompileOptions, EscapeMangler, Mangler};

pub use resolver::package_root;

use super::{Dialect, parse_wgsl};
use crate::diagnostic::{Result, contain};
use crate::shader::linked::{Generated, Imported, MAIN_FILE};
use crate::shader::{Capabilities, Linked, Outline};
use crate::source::Files;
use origins::Origins;
use resolver::{Module, Resolver};

pub struct Wesl;

impl Dialect for Wesl {
    /// wesl is far slower than naga and knows fewer extensions, so it gets only the files
    /// that need it, whatever they are called.
    fn recognises(&self, file: &Outline) -> bool {
        file.has_wesl_syntax
    }

    fn link(&self, main: Arc<Outline>, files: &mut Files) -> Result<Linked> {
        contain("wesl", &main.source.path, || {
            compile(Resolver::new(main.clone(), files))
        })
    }

    fn parse(&self, linked: &Linked, capabilities: &Capabilities) -> Result<naga::Module> {
        parse_wgsl(linked, capabilities)
    }
}

fn compile(resolver: Resolver) -> Result<Linked> {
    let options = CompileOptions {
        // naga validates afterwards, with better messages.
        validate: false,
        keep_root: true,
        ..CompileOptions::default()
    };
    let compiled = wesl::compile(&resolver.main_path(), &resolver, &EscapeMangler, &options)
        .map_err(|error| errors::explain(&error, &resolver))?;
    let modules = resolver.into_modules();
    let generated = Generated {
        text: compiled.syntax.to_string(),
        imported: imported_declarations(&modules),
        places: Box::new(Origins::new(compiled.syntax)),
    };
    let files = modules.into_iter().map(|module| module.file).collect();
    Ok(Linked::generated(files, generated))
}

/// The declarations of the imported modules, by the names that wesl gives them.
fn imported_declarations(modules: &[Module]) -> HashMap<String, Imported> {
    let mut imported = HashMap::new();
    for (file, module) in modules.iter().enumerate() {
        // wesl keeps the names of the main file.
        if file == MAIN_FILE {
            continue;
        }
        for name in module.declared_names() {
            let linked_name = EscapeMangler.mangle(&module.path, name);
            let own_name = name.to_owned();
            imported.insert(linked_name, Imported { file, own_name });
        }
    }
    imported
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::load_files;

    const MAIN: &str = "import package::lib::color;
        @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
            return color(p);
        }";

    /// Checks the start of the error that `MAIN` has with this as `lib.wesl`.
    #[track_caller]
    fn assert_error(library: &str, expected: &str) {
        let error = load_files(&[("s.wgsl", MAIN), ("lib.wesl", library)]).unwrap_err();
        assert!(error.short().starts_with(expected), "{}", error.short());
    }

    #[test]
    fn an_invalid_expression_is_placed_in_the_library() {
        assert_error(
            "// a comment\n\nfn color(p: vec4f) -> vec4f {\n    let a = p.xy + p.xyz;\n    \
             return p;\n}",
            "lib.wesl:4:13: error[wgsl-invalid]: `+` does not work",
        );
    }

    #[test]
    fn an_unknown_name_is_placed_in_the_library() {
        assert_error(
            "fn color(p: vec4f) -> vec4f {\n\n    return missing(p);\n}",
            "lib.wesl:3:12: error[wgsl-syntax]: no definition in scope for identifier: \
             `missing`",
        );
    }

    #[test]
    fn a_syntax_error_is_placed_in_the_library() {
        assert_error(
            "fn color(p: vec4f) -> vec4f {\n    return p\n}",
            "lib.wesl:3:1: error[wgsl-syntax]",
        );
    }

    #[test]
    fn an_imported_function_has_its_own_name_in_a_message() {
        assert_error(
            "fn color(p: vec4f) -> vec4f {\n    return p.x;\n}",
            "lib.wesl:2:12: error[wgsl-invalid]: `color` must return vec4<f32>",
        );
    }

    #[test]
    fn a_failed_assertion_is_placed_in_the_library() {
        assert_error(
            "fn color(p: vec4f) -> vec4f { return p; }\nconst_assert 1 > 2;",
            "lib.wesl:2:",
        );
    }

    #[test]
    fn a_redefinition_is_placed_in_the_library() {
        assert_error(
            "fn color() {}\nfn color() {}",
            "lib.wesl:2:4: error[wgsl-syntax]: redefinition of `color`",
        );
    }

    #[test]
    fn a_name_that_the_library_lacks_is_placed_at_the_import() {
        assert_error(
            "fn colour(p: vec4f) -> vec4f { return p; }",
            "s.wgsl:1:22: error[import]: `package::lib` has no `color`",
        );
    }

    #[test]
    fn a_fix_edits_the_library() {
        let library = "fn color(p: vec4f) -> vec4f {\n    return frac(p);\n}";
        let error = load_files(&[("s.wgsl", MAIN), ("lib.wesl", library)]).unwrap_err();
        let fix = error.fixes().next().unwrap();
        let mended = fix.apply_to("lib.wesl".as_ref()).unwrap();
        assert_eq!(mended, library.replace("frac", "fract"));
        load_files(&[("s.wgsl", MAIN), ("lib.wesl", &mended)]).unwrap();
    }

    #[test]
    fn a_near_name_gets_no_edit_since_the_file_may_not_import_it() {
        let library = "fn color(p: vec4f) -> vec4f { return p * LEVEL; } const LEVEL = 1.0;";
        let main = format!("{MAIN} const OWN = LEVL;");
        let error = load_files(&[("s.wgsl", &main), ("lib.wesl", library)]).unwrap_err();
        let fix = error.fixes().next().unwrap();
        assert_eq!(fix.advice, "did you mean `LEVEL`?");
        assert_eq!(fix.edits, []);
    }
}
