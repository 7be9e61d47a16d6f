//! The layout of a compiled type, from the name that `std::any::type_name` gives it.

use std::sync::Arc;

use super::library::{Library, Value};
use super::syntax::{Argument, Expression, Type};
use crate::layout::{Layout, Rules, Scalar, Shape};

/// A compiled struct that has been measured already.
pub struct KnownStruct {
    pub type_name: &'static str,
    pub layout: Arc<Layout>,
}

/// The layout of a compiled field that has `size` bytes. A type that is not understood,
/// or that would have another size, is opaque.
pub fn compiled_type(
    type_name: &str,
    size: u64,
    rules: Rules,
    known: &[KnownStruct],
) -> Arc<Layout> {
    let name = short_name(type_name);
    if let Ok(parsed) = syn::parse_str::<syn::Type>(type_name)
        && let Some(layout) = type_layout(&Type::from(&parsed), rules, known)
        && layout.size == size
    {
        let layout = Arc::unwrap_or_clone(layout);
        return Arc::new(Layout { name, ..layout });
    }
    Arc::new(Layout::new(name, size, 1, Shape::Opaque))
}

fn type_layout(ty: &Type, rules: Rules, known: &[KnownStruct]) -> Option<Arc<Layout>> {
    match ty {
        Type::Array(element, Expression::Number(length)) => {
            let element = type_layout(element, rules, known)?;
            Some(Arc::new(Layout::array("", element, Some(*length))))
        }
        Type::Path {
            segments,
            arguments,
        } => path_layout(segments, arguments, rules, known),
        _ => None,
    }
}

fn path_layout(
    segments: &[String],
    arguments: &[Argument],
    rules: Rules,
    known: &[KnownStruct],
) -> Option<Arc<Layout>> {
    let (name, modules) = segments.split_last()?;
    let path = segments.join("::");
    for one in known {
        let without_arguments = one.type_name.split('<').next();
        if without_arguments == Some(&path) {
            return Some(one.layout.clone());
        }
    }
    // The compiler spells each of nalgebra's aliases as a `Matrix`, whose last argument
    // is the array that holds the numbers.
    if name == "Matrix"
        && let Some(Argument::Type(storage)) = arguments.last()
    {
        return type_layout(storage, rules, known);
    }

    let mut values = vec![];
    for argument in arguments {
        values.push(match argument {
            Argument::Type(ty) => Value::Type(type_layout(ty, rules, known)?),
            Argument::Const(Expression::Number(number)) => Value::Number(*number),
            Argument::Const(_) => return None,
        });
    }
    let layout = match Library::of(modules) {
        Some(library) => library.layout(name, &values, rules)?,
        None => Layout::scalar(Scalar::named(&path)?),
    };
    Some(Arc::new(layout))
}

/// A compiler's type name without its module paths.
pub fn short_name(type_name: &str) -> String {
    // A path may lead through a closure, which the compiler spells `{{closure}}`.
    let is_in_module_name = |c: char| c.is_alphanumeric() || "_{}".contains(c);
    let mut short = String::new();
    for piece in type_name.split_inclusive("::") {
        short += match piece.strip_suffix("::") {
            Some(before) => before.trim_end_matches(is_in_module_name),
            None => piece,
        };
    }
    short
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_name_has_no_paths_at_any_depth() {
        let name = "[a::b::Pair<c::{{closure}}::X, f32>; 2]";
        assert_eq!(short_name(name), "[Pair<X, f32>; 2]");
    }

    #[test]
    fn a_known_type_of_another_size_is_opaque() {
        let vector = |size| compiled_type("glam::f32::vec3::Vec3", size, Rules::ReprC, &[]);
        assert!(matches!(vector(12).shape, Shape::Vector { lanes: 3, .. }));
        assert_eq!(vector(16).shape, Shape::Opaque);
    }
}
