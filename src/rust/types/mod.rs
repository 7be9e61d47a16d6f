//! Layouts of Rust types, read from source with syn, or from the names that the compiler gives them.

mod attributes;
mod library;
mod measure;
mod project;
mod scan;
mod syntax;

use std::sync::Arc;

pub use measure::{Measurer, Unknown};
pub use project::{ItemId, Member, Package, Project};
pub use scan::RustFile;

use crate::layout::{Layout, Rules, Scalar, Shape};
use library::{Library, Value};
use syntax::{Argument, Expression, Type};

type Known<'a> = [(&'a str, Arc<Layout>)];

/// The layout of a compiled field. A type that is not understood, to the byte, is only a size.
pub(super) fn compiled_type(
    type_name: &str,
    size: u64,
    rules: Rules,
    known: &Known,
) -> Arc<Layout> {
    let parsed = syn::parse_str::<syn::Type>(type_name)
        .ok()
        .map(|ty| Type::from(&ty));
    let understood = parsed
        .and_then(|ty| understand(&ty, rules, known))
        .filter(|layout| layout.size == size);
    let layout = understood.map_or(
        Layout::new("", size, 1, Shape::Opaque),
        Arc::unwrap_or_clone,
    );
    Arc::new(Layout {
        name: short_name(type_name),
        ..layout
    })
}

fn understand(ty: &Type, rules: Rules, known: &Known) -> Option<Arc<Layout>> {
    let (segments, arguments) = match ty {
        Type::Array(element, Expression::Number(length)) => {
            return Some(Arc::new(Layout::array(
                "",
                understand(element, rules, known)?,
                Some(*length),
            )));
        }
        Type::Path {
            segments,
            arguments,
        } => (segments, arguments),
        _ => return None,
    };
    let (name, modules) = segments.split_last()?;
    let path = segments.join("::");
    if let Some((_, layout)) = known
        .iter()
        .find(|(type_name, _)| type_name.split('<').next() == Some(&path))
    {
        return Some(layout.clone());
    }
    // nalgebra's aliases are gone by now. Its last argument is the array that holds the numbers.
    if let ("Matrix", Some(Argument::Type(storage))) = (name.as_str(), arguments.last()) {
        return understand(storage, rules, known);
    }
    let value = |argument: &Argument| match argument {
        Argument::Type(ty) => understand(ty, rules, known).map(Value::Type),
        Argument::Const(Expression::Number(number)) => Some(Value::Number(*number)),
        Argument::Const(_) => None,
    };
    let arguments = arguments.iter().map(value).collect::<Option<Vec<_>>>()?;
    let layout = match Library::of(modules) {
        Some(library) => library.layout(name, &arguments, rules),
        None => Scalar::named(&path).map(Layout::scalar),
    };
    layout.map(Arc::new)
}

/// A compiler's type name without its module paths.
pub(super) fn short_name(type_name: &str) -> String {
    let mut pieces = type_name.split("::").peekable();
    let mut short = String::new();
    while let Some(piece) = pieces.next() {
        let is_module = |c: char| c.is_alphanumeric() || "_{}".contains(c);
        short += if pieces.peek().is_some() {
            piece.trim_end_matches(is_module)
        } else {
            piece
        };
    }
    short
}
