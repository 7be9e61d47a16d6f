//! A file's structs, their layouts, and how buffers use them.
//!
//! This works on any file, even one that naga rejects, so that the structs of an engine's
//! shaders can be compared with Rust as they are.

mod alignment;
mod measure;
mod uses;

use std::sync::Arc;

pub use alignment::align_warning;
pub use uses::{Use, type_uses, uniform_types};

use super::syntax::{Declared, Keyword, Outline};
use crate::diagnostic::{Diagnostic, Result};
use crate::layout::Layout;
#[cfg(feature = "internals")]
use crate::source::Source;
use crate::source::Span;
use measure::{Elsewhere, measure};
use uses::{has_stage_attributes, variables_by_type};

/// A WGSL struct, with what the comparison with Rust needs to know of it. Only its
/// [`usage`](Self::usage) says whether a buffer really holds it.
#[derive(Clone, Debug)]
pub struct WgslStruct {
    /// The name, where it is declared.
    pub name: Span,
    /// The names of the fields, which are known even if the layout is not.
    pub fields: Vec<String>,
    /// How the struct's own file uses it.
    pub usage: Use,
    /// Whether a `var<uniform>` in the struct's own file holds it, at any depth.
    pub in_uniform: bool,
    /// The variables that have the struct as their type, or as their array's element.
    pub variables: Vec<String>,
    /// The layout, or an error with no place whose message says why it cannot be known.
    pub layout: Result<Arc<Layout>>,
    /// A warning, if naga and the specification put a field at different offsets.
    pub align_warning: Option<Diagnostic>,
}

/// The structs of `file`. For a name that the file uses and does not declare, `elsewhere`
/// gives the files that may declare it.
pub fn wgsl_structs<'a>(file: &'a Arc<Outline>, elsewhere: &Elsewhere<'a, '_>) -> Vec<WgslStruct> {
    let uses = type_uses(file);
    let in_uniforms = uniform_types(file);
    let variables = variables_by_type(file);
    let mut structs = vec![];
    for declaration in &file.declarations {
        if declaration.keyword != Keyword::Struct {
            continue;
        }
        let declared = Declared { file, declaration };
        let name = declared.name();
        let mut usage = uses.get(name).copied().unwrap_or(Use::Unused);
        if usage < Use::Buffer && has_stage_attributes(declared) {
            usage = Use::Varying;
        }
        let (layout, align_warning) = match measure(declared, elsewhere) {
            Ok(measured) => (Ok(measured.layout), measured.align_warning),
            Err(cause) => (Err(cause), None),
        };
        let members = declaration.members.iter();
        structs.push(WgslStruct {
            name: declared.name_span(),
            fields: members
                .map(|member| file.text(&member.name).into())
                .collect(),
            usage,
            in_uniform: in_uniforms.contains(name),
            variables: variables.get(name).cloned().unwrap_or_default(),
            layout,
            align_warning,
        });
    }
    structs
}

/// The structs of a text that needs no other.
#[cfg(feature = "internals")]
pub fn declared_structs(source: &Arc<Source>) -> Vec<WgslStruct> {
    wgsl_structs(&Outline::of(source), &|_| vec![])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usage(text: &str) -> Use {
        declared_structs(&Source::new("s.wgsl", text))[0].usage
    }

    #[test]
    fn a_struct_with_locations_is_a_varying() {
        assert_eq!(
            usage("struct S { @location(0) a: f32 } fn f(s: S) {}"),
            Use::Varying
        );
    }

    #[test]
    fn a_struct_with_locations_is_no_varying_if_a_buffer_holds_it() {
        assert_eq!(
            usage("struct S { @location(0) a: f32 } var<storage> s: S;"),
            Use::Buffer
        );
    }
}
