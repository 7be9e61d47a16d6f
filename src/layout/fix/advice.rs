//! A fix of the Rust source, as one line of help.

use std::fmt;
use std::sync::Arc;

use super::steps::{Change, FixPlan, Place, Step};
use crate::diagnostic::{join, list};
use crate::layout::emit::{
    Declarations, Writer, field_attributes, identifier, needs_const_generics, size_attribute,
};
use crate::layout::{Field, Layout};

/// The advice to carry out a plan. `outermost` names the Rust struct that the finding is
/// about.
pub fn for_plan(plan: &FixPlan, outermost: &str, writer: Writer) -> String {
    let mut parts = vec![];
    match plan.changes.as_slice() {
        [only] if only.rust.name == outermost => parts.push(for_only_change(&only.steps)),
        changes => {
            for Change { rust, steps } in changes {
                parts.push(format!("in Rust's `{}`, {}", rust.name, for_steps(steps)));
            }
        }
    }
    if let Ok(source) = plan.new_structs.source(writer)
        && !source.is_empty()
    {
        parts.push(format!(
            "where Rust lacks it, declare `{}`",
            on_one_line(&source)
        ));
    }
    let mut written = plan.changes.iter().flat_map(Change::written_fields);
    if writer != Writer::Encase && written.any(|field| needs_const_generics(&field.layout)) {
        parts.push("an array of that length needs bytemuck's `min_const_generics` feature".into());
    }
    parts.join("; ")
}

/// The struct needs no naming when it is the only one to change.
fn for_only_change(steps: &[Step]) -> String {
    match steps {
        [Step::Retype(field)] => format!("make it `{}` in Rust", name_and_type(field)),
        _ => format!("in Rust, {}", for_steps(steps)),
    }
}

fn for_steps(steps: &[Step]) -> String {
    let mut phrases = vec![];
    let mut follows_add = false;
    for step in steps {
        phrases.push(match step {
            Step::Remove(names) => format!("remove {}", list(names)),
            Step::RemoveReprAlign => "take `align` out of the `repr`".into(),
            Step::RemoveAttributes(name) => {
                format!("take the size and alignment attributes off `{name}`")
            }
            Step::SetSize { name, size } => format!("put `{}` on `{name}`", size_attribute(*size)),
            Step::Retype(field) => {
                format!("give `{}` the type `{}`", field.name, field.layout.name)
            }
            Step::Move { name, place } => match place {
                Place::End => format!("move `{name}` to the end"),
                Place::Before(_) => format!("move `{name}` {place}"),
            },
            Step::Add { fields, place } => {
                // Several additions in a row share their verb.
                let verb = if follows_add { "" } else { "add " };
                let declarations: Vec<_> = fields.iter().map(declaration).collect();
                format!("{verb}`{}` {place}", declarations.join(", "))
            }
        });
        follows_add = matches!(step, Step::Add { .. });
    }
    join(&phrases)
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Before(name) => write!(f, "before `{name}`"),
            Self::End => f.write_str("at the end"),
        }
    }
}

fn declaration(field: &Field) -> String {
    let mut parts = field_attributes(field);
    parts.push(name_and_type(field));
    parts.join(" ")
}

fn name_and_type(field: &Field) -> String {
    format!("{}: {}", identifier(&field.name), field.layout.name)
}

/// Advises to replace a Rust struct with one that is written from `wgsl`, which has been
/// given the Rust struct's name.
pub fn for_replacement(wgsl: &Arc<Layout>, writer: Writer) -> String {
    let name = &wgsl.name;
    let mut declarations = Declarations::default();
    let source = declarations.add(wgsl).and_then(|()| {
        // bytemuck can write types that encase cannot, such as `f16`.
        let source = declarations.source(writer);
        source.or_else(|_| declarations.source(Writer::Bytemuck))
    });
    let source = match source {
        Ok(source) => on_one_line(&source),
        Err(error) => return format!("change the shader first: {}", error.message),
    };
    let mut field_types = wgsl.fields().iter().map(|field| field.layout.innermost());
    if field_types.any(|ty| ty.has_fields()) {
        format!("in Rust, replace `{name}` and the structs inside it with `{source}`")
    } else {
        format!("in Rust, replace `{name}` with `{source}`")
    }
}

/// Emitted source without its comments and line ends.
fn on_one_line(source: &str) -> String {
    let code: Vec<_> = source
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("//"))
        .collect();
    code.join(" ")
}
