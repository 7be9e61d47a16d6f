//! Makes modules and shaders from short pieces of WGSL, for the tests in this folder.

use std::sync::Arc;

use naga::Module;
use naga::valid::ModuleInfo;

use super::ir::visit;
use crate::shader::{Capabilities, Quirks, Shader};
use crate::source::{Files, Role};

/// A shader with one fragment stage that runs `statements`. They can read the position
/// `p`, and change the float `x`, which becomes the colour.
pub fn fragment(declarations: &str, statements: &str) -> String {
    let head = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f";
    format!("{declarations}\n{head} {{\nvar x = p.x;\n{statements}\nreturn vec4f(x);\n}}")
}

/// A function named `heavy` that is large enough to be worth a draft.
pub fn heavy_function() -> String {
    let steps = "y = fract(y * 0.5 + x * 0.25);\n".repeat(40);
    format!("fn heavy(x: f32) -> f32 {{ var y = 0.0; {steps} return y; }}")
}

#[track_caller]
pub fn parse(wgsl: &str) -> Module {
    match naga::front::wgsl::parse_str(wgsl) {
        Ok(module) => module,
        Err(error) => panic!("{}", error.emit_to_string(wgsl)),
    }
}

/// A module as the previews get it, in which no `let` has a name any more.
#[track_caller]
pub fn parse_without_names(wgsl: &str) -> Module {
    let mut module = parse(wgsl);
    for function in visit::functions_mut(&mut module) {
        function.named_expressions.clear();
    }
    module
}

/// Panics if the module is not valid.
#[track_caller]
pub fn validate(module: &Module) -> ModuleInfo {
    let mut validator = Capabilities::desktop().validator();
    validator.validate(module).unwrap()
}

#[track_caller]
pub fn shader(wgsl: &str) -> Arc<Shader> {
    let path = "s.wgsl".as_ref();
    let mut files = Files::default();
    files.provide(path, Role::Shader, wgsl);
    Shader::load(path, &mut files, &Capabilities::desktop()).unwrap()
}

/// A device whose driver ends long loops by itself, as lavapipe does.
pub fn cutting_long_loops() -> Capabilities {
    Capabilities {
        quirks: Quirks {
            cuts_long_loops: true,
            ..Quirks::default()
        },
        ..Capabilities::desktop()
    }
}
