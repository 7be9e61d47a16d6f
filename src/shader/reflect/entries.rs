//! Entry points, with their inputs and outputs.

use std::sync::Arc;

use naga::common::wgsl::ToWgsl;
use naga::{Binding, BuiltIn, EntryPoint, Handle, Interpolation, Sampling, ShaderStage, TypeInner};

use super::Reflector;
use crate::layout::Layout;
use crate::source::Span;

/// The shader stages that wgslive runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StageKind {
    Vertex,
    Fragment,
    Compute,
}

impl StageKind {
    fn of(stage: ShaderStage) -> Option<Self> {
        match stage {
            ShaderStage::Vertex => Some(Self::Vertex),
            ShaderStage::Fragment => Some(Self::Fragment),
            ShaderStage::Compute => Some(Self::Compute),
            _ => None,
        }
    }
}

/// The name of the stage's attribute, without the `@`.
impl std::fmt::Display for StageKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Vertex => "vertex",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        })
    }
}

/// An entry point.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    /// Where the name is declared.
    pub span: Option<Span>,
    pub kind: StageKind,
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    /// Whether the result has `@builtin(frag_depth)`.
    pub writes_depth: bool,
    /// An index into the entry points of the naga module.
    pub index: usize,
}

/// An input or output of an entry point that has a `@location`.
#[derive(Clone, Debug)]
pub struct Varying {
    /// The name of the parameter or field. A result that is no struct is "the result".
    pub name: String,
    pub span: Option<Span>,
    pub location: u32,
    pub layout: Arc<Layout>,
    /// The arguments of `@interpolate`, with the defaults filled in, such as
    /// `perspective, center`.
    pub interpolation: String,
}

/// A parameter or a result of an entry point, or a field of either.
struct Value<'a> {
    name: &'a str,
    span: Option<Span>,
    ty: Handle<naga::Type>,
    binding: Option<&'a Binding>,
}

/// The inputs of an entry point, or its outputs.
#[derive(Default)]
struct Interface {
    varyings: Vec<Varying>,
    has_depth: bool,
}

impl Reflector<'_> {
    /// The entry points of the stages that wgslive runs.
    pub fn entries(&mut self) -> Vec<Entry> {
        let mut entries = vec![];
        for (index, point) in self.module.entry_points.iter().enumerate() {
            let Some(kind) = StageKind::of(point.stage) else {
                continue;
            };
            let inputs = self.inputs(point);
            let outputs = self.outputs(point);
            entries.push(Entry {
                name: point.name.clone(),
                span: self.linked.name_span(&point.name),
                kind,
                inputs: inputs.varyings,
                outputs: outputs.varyings,
                writes_depth: outputs.has_depth,
                index,
            });
        }
        entries
    }

    fn inputs(&mut self, point: &EntryPoint) -> Interface {
        let function = self.linked.declaration(&point.name);
        let mut inputs = Interface::default();
        for argument in &point.function.arguments {
            let name = argument.name.as_deref().unwrap_or_default();
            let parameter = Value {
                name,
                span: function.and_then(|found| found.file.parameter(found.declaration, name)),
                ty: argument.ty,
                binding: argument.binding.as_ref(),
            };
            self.add_value(parameter, &mut inputs);
        }
        inputs
    }

    fn outputs(&mut self, point: &EntryPoint) -> Interface {
        let mut outputs = Interface::default();
        if let Some(result) = &point.function.result {
            let result = Value {
                name: "the result",
                span: self.linked.name_span(&point.name),
                ty: result.ty,
                binding: result.binding.as_ref(),
            };
            self.add_value(result, &mut outputs);
        }
        outputs
    }

    /// Adds a value to an interface. A struct adds each of its fields.
    fn add_value(&mut self, value: Value, interface: &mut Interface) {
        let layout = self.layout(value.ty);
        match value.binding {
            Some(&Binding::Location {
                location,
                interpolation,
                sampling,
                ..
            }) => interface.varyings.push(Varying {
                name: value.name.into(),
                span: value.span,
                location,
                layout,
                interpolation: interpolate_arguments(interpolation, sampling),
            }),
            Some(Binding::BuiltIn(BuiltIn::FragDepth)) => interface.has_depth = true,
            Some(Binding::BuiltIn(_)) => {}
            None => {
                let TypeInner::Struct { members, .. } = &self.module.types[value.ty].inner else {
                    return;
                };
                for (member, field) in members.iter().zip(layout.fields()) {
                    let field = Value {
                        name: &field.name,
                        span: field.span.clone(),
                        ty: member.ty,
                        binding: member.binding.as_ref(),
                    };
                    self.add_value(field, interface);
                }
            }
        }
    }
}

fn interpolate_arguments(
    interpolation: Option<Interpolation>,
    sampling: Option<Sampling>,
) -> String {
    let arguments = [
        interpolation.map(ToWgsl::to_wgsl),
        sampling.map(ToWgsl::to_wgsl),
    ];
    let present: Vec<_> = arguments.into_iter().flatten().collect();
    present.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shader::testing::load;

    fn entry() -> Entry {
        let shader = load(
            "struct In { @builtin(position) p: vec4f, @location(1) @interpolate(flat) id: u32 }
             struct Out { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }
             @fragment fn main(@location(0) uv: vec2f, rest: In) -> Out { return Out(); }",
        );
        shader.unwrap().entries[0].clone()
    }

    #[test]
    fn the_inputs_are_the_parameters_and_fields_with_a_location() {
        let inputs = entry().inputs;
        let places: Vec<_> = inputs
            .iter()
            .map(|one| one.span.as_ref().unwrap().text())
            .collect();
        assert_eq!(places, ["uv", "id"]);
    }

    #[test]
    fn interpolation_is_spelt_as_in_wgsl() {
        let inputs = entry().inputs;
        assert_eq!(inputs[0].interpolation, "perspective, center");
        assert_eq!(inputs[1].interpolation, "flat");
    }

    #[test]
    fn depth_is_an_output_but_no_varying() {
        let entry = entry();
        assert!(entry.writes_depth);
        assert_eq!(entry.outputs.len(), 1);
    }
}
