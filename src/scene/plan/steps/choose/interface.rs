//! Whether a vertex stage writes what a fragment stage reads.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::shader::{Entry, Varying};

/// What WGSL takes for a float that has no `@interpolate`.
const DEFAULT_INTERPOLATION: &str = "perspective, center";

pub fn check(vertex: &Entry, fragment: &Entry) -> Result<()> {
    for input in &fragment.inputs {
        let written = vertex
            .outputs
            .iter()
            .find(|output| output.location == input.location);
        let Some(output) = written else {
            return Err(not_written(input, vertex, fragment));
        };
        if output.layout.name != input.layout.name || output.interpolation != input.interpolation {
            return Err(written_otherwise(output, input, vertex, fragment));
        }
    }
    Ok(())
}

fn not_written(input: &Varying, vertex: &Entry, fragment: &Entry) -> Diagnostic {
    let message = format!(
        "`{}` reads `{}` at `@location({})`, which `{}` does not write",
        fragment.name, input.name, input.location, vertex.name
    );
    Diagnostic::error(Code::StageInterface, message)
        .at(input.span.clone(), "")
        .help(format!(
            "return it from `{}`, or remove the input",
            vertex.name
        ))
}

fn written_otherwise(
    output: &Varying,
    input: &Varying,
    vertex: &Entry,
    fragment: &Entry,
) -> Diagnostic {
    let message = format!(
        "`@location({})` is {} in `{}` and {} in `{}`",
        input.location,
        describe(output),
        vertex.name,
        describe(input),
        fragment.name
    );
    Diagnostic::error(Code::StageInterface, message)
        .at(input.span.clone(), "")
        .at(output.span.clone(), "written here")
        .help("give both the same type and interpolation")
}

fn describe(varying: &Varying) -> String {
    let Varying {
        layout,
        interpolation,
        ..
    } = varying;
    if interpolation == DEFAULT_INTERPOLATION {
        layout.name.clone()
    } else {
        format!("`@interpolate({interpolation})` {}", layout.name)
    }
}
