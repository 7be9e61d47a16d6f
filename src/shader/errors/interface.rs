//! Our wording for the faults of an entry point's inputs, outputs and resources.

use naga::common::wgsl::{ToWgsl, TryToWgsl, TypeContext};
use naga::valid::{EntryPointError, GlobalUse, VaryingError};
use naga::{BuiltIn, EntryPoint, GlobalVariable, Handle, Module, ShaderStage, Type, TypeInner};

use super::{Wording, type_name};

pub fn explain_entry_point(
    error: &EntryPointError,
    entry: &EntryPoint,
    module: &Module,
) -> Option<Wording> {
    match error {
        EntryPointError::BindingCollision(second) => {
            binding_collision(&module.global_variables[*second], module)
        }
        EntryPointError::InvalidGlobalUsage(variable, usage) => {
            forbidden_access(entry, &module.global_variables[*variable], *usage)
        }
        EntryPointError::ForbiddenStageOperations => Some(forbidden_operation(entry)),
        EntryPointError::Argument(index, error) => {
            let argument = entry.function.arguments.get(*index as usize)?;
            let parameter = Value {
                phrase: format!("`{}`", argument.name.as_ref()?),
                ty: argument.ty,
                stage: entry.stage,
            };
            explain_varying(error, &parameter, module)
        }
        EntryPointError::Result(error) => {
            let result = Value {
                phrase: format!("the result of `{}`", entry.name),
                ty: entry.function.result.as_ref()?.ty,
                stage: entry.stage,
            };
            explain_varying(error, &result, module)
        }
        _ => None,
    }
}

fn binding_collision(second: &GlobalVariable, module: &Module) -> Option<Wording> {
    let mut variables = module.global_variables.iter();
    let (_, first) = variables.find(|(_, other)| other.binding == second.binding)?;
    Some(Wording::new(format!(
        "`{}` has the group and binding of `{}`: give it another `@binding`",
        second.name.as_ref()?,
        first.name.as_ref()?
    )))
}

fn forbidden_access(
    entry: &EntryPoint,
    variable: &GlobalVariable,
    usage: GlobalUse,
) -> Option<Wording> {
    let function = &entry.name;
    let variable = variable.name.as_ref()?;
    let is_write = usage.intersects(GlobalUse::WRITE | GlobalUse::ATOMIC);
    let verb = if is_write { "writes" } else { "reads" };
    let message = format!("`{function}` {verb} `{variable}`, which its access mode does not allow");
    Some(Wording::new(message).help("declare it with `read_write`"))
}

fn forbidden_operation(entry: &EntryPoint) -> Wording {
    let stage = stage_name(entry.stage);
    let message = format!(
        "`{}` uses something that a {stage} stage cannot",
        entry.name
    );
    let help = match entry.stage {
        ShaderStage::Fragment => "barriers and `var<workgroup>` are for compute stages only",
        _ => {
            "`textureSample`, `dpdx`, `fwidth` and `discard` are for fragment stages only, and \
             barriers for compute stages; `textureSampleLevel` works in all"
        }
    };
    Wording::new(message).help(help)
}

/// A parameter or the result of an entry point.
struct Value {
    /// How a message names the value.
    phrase: String,
    ty: Handle<Type>,
    stage: ShaderStage,
}

fn explain_varying(error: &VaryingError, value: &Value, module: &Module) -> Option<Wording> {
    let message = match *error {
        VaryingError::MissingBinding => {
            format!("{} needs a `@location` or a `@builtin`", value.phrase)
        }
        VaryingError::MemberMissingBinding(index) => {
            let TypeInner::Struct { members, .. } = &module.types[value.ty].inner else {
                return None;
            };
            let field = members.get(index as usize)?.name.as_ref()?;
            format!("the field `{field}` needs a `@location` or a `@builtin`")
        }
        VaryingError::NotIOShareableType(ty) | VaryingError::InvalidType(ty) => {
            let ty = module.to_ctx().type_to_string(ty);
            format!("a `@location` holds a number or a vector of numbers, and not {ty}")
        }
        VaryingError::InvalidInterpolationForInteger => {
            "an integer that passes between stages needs `@interpolate(flat)`".into()
        }
        VaryingError::InvalidInterpolationSamplingCombination {
            interpolation,
            sampling,
        } => format!(
            "there is no `@interpolate({}, {})`",
            interpolation.to_wgsl(),
            sampling.to_wgsl()
        ),
        VaryingError::InvalidBuiltInStage(built_in) => format!(
            "a {} stage cannot have {} in {}",
            stage_name(value.stage),
            attribute(built_in),
            value.phrase
        ),
        VaryingError::DuplicateBuiltIn(built_in) => {
            format!("{} is there twice", attribute(built_in))
        }
        VaryingError::InvalidBuiltInType(built_in, ref found) => {
            return Some(wrong_built_in_type(built_in, found, module));
        }
        _ => return None,
    };
    Some(Wording::new(message))
}

fn wrong_built_in_type(built_in: BuiltIn, found: &TypeInner, module: &Module) -> Wording {
    let found = type_name(found, module);
    let wording = Wording::new(format!("{} cannot be {found}", attribute(built_in)));
    match required_type(built_in) {
        Some(ty) => wording.help(format!("declare it as `{ty}`")),
        None => wording,
    }
}

fn attribute(built_in: BuiltIn) -> String {
    format!("`@builtin({})`", built_in.to_wgsl_for_diagnostics())
}

/// The type that "Built-in Inputs and Outputs" in the WGSL specification gives a value.
fn required_type(built_in: BuiltIn) -> Option<&'static str> {
    Some(match built_in {
        BuiltIn::Position { .. } => "vec4f",
        BuiltIn::FragDepth => "f32",
        BuiltIn::FrontFacing => "bool",
        BuiltIn::VertexIndex
        | BuiltIn::InstanceIndex
        | BuiltIn::LocalInvocationIndex
        | BuiltIn::SampleIndex
        | BuiltIn::SampleMask => "u32",
        BuiltIn::GlobalInvocationId
        | BuiltIn::LocalInvocationId
        | BuiltIn::WorkGroupId
        | BuiltIn::NumWorkGroups => "vec3u",
        _ => return None,
    })
}

fn stage_name(stage: ShaderStage) -> &'static str {
    match stage {
        ShaderStage::Vertex => "vertex",
        ShaderStage::Fragment => "fragment",
        ShaderStage::Compute => "compute",
        ShaderStage::Task => "task",
        ShaderStage::Mesh => "mesh",
        ShaderStage::RayGeneration => "ray generation",
        ShaderStage::Miss => "miss",
        ShaderStage::AnyHit => "any-hit",
        ShaderStage::ClosestHit => "closest-hit",
    }
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::assert_error_says;

    #[test]
    fn a_built_in_value_of_the_wrong_type_is_spelt_as_in_wgsl() {
        assert_error_says(
            "@fragment fn f(@builtin(position) p: vec2f) {}",
            "`@builtin(position)` cannot be vec2<f32>",
        );
    }

    #[test]
    fn a_built_in_value_of_another_stage_names_this_stage() {
        assert_error_says(
            "@fragment fn f(@builtin(vertex_index) i: u32) {}",
            "a fragment stage cannot have `@builtin(vertex_index)` in `i`",
        );
    }
}
