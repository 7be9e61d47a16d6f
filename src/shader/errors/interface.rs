//! Our wording for the faults of types, global variables and the inputs and outputs of entry points.

use naga::common::wgsl::{ToWgsl, TryToWgsl, TypeContext, address_space_str};
use naga::valid::{EntryPointError, GlobalUse, GlobalVariableError, TypeError, VaryingError};
use naga::{AddressSpace, BuiltIn, EntryPoint, GlobalVariable, Module, ShaderStage, TypeInner};

use super::Explained;
use super::debug_text::type_name;

pub fn of_type(error: &TypeError, module: &Module) -> Option<Explained> {
    let types = module.to_ctx();
    let message = match error {
        TypeError::InvalidDynamicArray(field, _) => {
            format!(
                "`{field}` has no fixed length, so it must be the last field of the outermost struct"
            )
        }
        TypeError::InvalidData(ty) => {
            format!("a struct cannot hold a {}", types.type_to_string(*ty))
        }
        TypeError::InvalidArrayBaseType(ty) => {
            format!("an array cannot hold {}", types.type_to_string(*ty))
        }
        TypeError::InvalidPointerBase(ty) => {
            format!("a pointer cannot point to {}", types.type_to_string(*ty))
        }
        TypeError::InvalidPointerToUnsized { base, .. } => {
            format!(
                "{} has no fixed length, so it can only be in `storage`",
                types.type_to_string(*base)
            )
        }
        _ => return None,
    };
    Some(Explained::new(message))
}

pub fn of_variable(
    error: &GlobalVariableError,
    variable: &GlobalVariable,
    module: &Module,
) -> Option<Explained> {
    let name = variable.name.as_deref()?;
    let ty = module.to_ctx().type_to_string(variable.ty);
    let declared = address_space_str(variable.space)
        .0
        .map_or("var".into(), |space| format!("var<{space}>"));
    Some(match error {
        GlobalVariableError::InvalidType(AddressSpace::Handle) => {
            let space = if variable.binding.is_some() {
                "`var<uniform>` or `var<storage>`"
            } else {
                "`var<private>`"
            };
            Explained::new(format!("`{name}` is {ty}, so it needs an address space"))
                .help(format!("write {space}"))
        }
        GlobalVariableError::MissingTypeFlags { .. } | GlobalVariableError::InvalidType(_) => {
            let help = match module.types[variable.ty].inner {
                TypeInner::Image { .. } | TypeInner::Sampler { .. } => {
                    "declare textures and samplers with a plain `var`"
                }
                _ => {
                    "atomics need `var<storage, read_write>` or `var<workgroup>`, and an array of no fixed length `var<storage>`"
                }
            };
            Explained::new(format!(
                "`{name}` is {ty}, which a `{declared}` cannot hold"
            ))
            .help(help)
        }
        GlobalVariableError::InvalidBinding if variable.binding.is_some() => Explained::new(
            format!("`{name}` is a `{declared}`, which takes no `@group` or `@binding`"),
        ),
        GlobalVariableError::InvalidBinding => {
            Explained::new(format!("`{name}` needs a `@group` and a `@binding`"))
        }
        GlobalVariableError::InitializerNotAllowed(_) => Explained::new(format!(
            "`{name}` is a `{declared}`, which cannot have an initial value"
        )),
        GlobalVariableError::StorageAddressSpaceWriteOnlyNotSupported => {
            Explained::new("a storage buffer cannot be write-only")
                .help("write `var<storage, read_write>`")
        }
        _ => return None,
    })
}

pub fn of_entry_point(
    error: &EntryPointError,
    entry: &EntryPoint,
    module: &Module,
) -> Option<Explained> {
    match error {
        EntryPointError::BindingCollision(second) => {
            let second = &module.global_variables[*second];
            let (_, first) = module
                .global_variables
                .iter()
                .find(|(_, other)| other.binding == second.binding)?;
            let (first, second) = (first.name.as_ref()?, second.name.as_ref()?);
            Some(Explained::new(format!(
                "`{second}` has the group and binding of `{first}`: give it another `@binding`"
            )))
        }
        EntryPointError::InvalidGlobalUsage(variable, usage) => {
            let name = module.global_variables[*variable].name.as_ref()?;
            let verb = if usage.intersects(GlobalUse::WRITE | GlobalUse::ATOMIC) {
                "writes"
            } else {
                "reads"
            };
            let message = format!(
                "`{}` {verb} `{name}`, which its access mode does not allow",
                entry.name
            );
            Some(Explained::new(message).help("declare it with `read_write`"))
        }
        EntryPointError::ForbiddenStageOperations => {
            let message = format!(
                "`{}` uses something that a {} stage cannot",
                entry.name,
                stage_name(entry.stage)
            );
            let help = match entry.stage {
                ShaderStage::Fragment => {
                    "barriers and `var<workgroup>` are for compute stages only"
                }
                _ => {
                    "`textureSample`, `dpdx`, `fwidth` and `discard` are for fragment stages only, and barriers for compute stages; `textureSampleLevel` works in all"
                }
            };
            Some(Explained::new(message).help(help))
        }
        EntryPointError::Argument(index, error) => {
            let argument = entry.function.arguments.get(*index as usize)?;
            of_varying(
                error,
                &format!("`{}`", argument.name.as_ref()?),
                argument.ty,
                entry,
                module,
            )
        }
        EntryPointError::Result(error) => of_varying(
            error,
            &format!("the result of `{}`", entry.name),
            entry.function.result.as_ref()?.ty,
            entry,
            module,
        ),
        _ => None,
    }
}

/// `what` names the parameter or the result, and `ty` is its type.
fn of_varying(
    error: &VaryingError,
    what: &str,
    ty: naga::Handle<naga::Type>,
    entry: &EntryPoint,
    module: &Module,
) -> Option<Explained> {
    let attribute =
        |built_in: &BuiltIn| format!("`@builtin({})`", built_in.to_wgsl_for_diagnostics());
    let needs_binding =
        |what: &str| Explained::new(format!("{what} needs a `@location` or a `@builtin`"));
    Some(match error {
        VaryingError::MissingBinding => needs_binding(what),
        VaryingError::MemberMissingBinding(index) => {
            let TypeInner::Struct { members, .. } = &module.types[ty].inner else {
                return None;
            };
            needs_binding(&format!(
                "the field `{}`",
                members.get(*index as usize)?.name.as_ref()?
            ))
        }
        VaryingError::NotIOShareableType(ty) | VaryingError::InvalidType(ty) => {
            let ty = module.to_ctx().type_to_string(*ty);
            Explained::new(format!(
                "a `@location` holds a number or a vector of numbers, and not {ty}"
            ))
        }
        VaryingError::InvalidInterpolationForInteger => {
            Explained::new("an integer that passes between stages needs `@interpolate(flat)`")
        }
        VaryingError::InvalidInterpolationSamplingCombination {
            interpolation,
            sampling,
        } => Explained::new(format!(
            "there is no `@interpolate({}, {})`",
            interpolation.to_wgsl(),
            sampling.to_wgsl()
        )),
        VaryingError::InvalidBuiltInStage(built_in) => Explained::new(format!(
            "a {} stage cannot have {} in {what}",
            stage_name(entry.stage),
            attribute(built_in)
        )),
        VaryingError::DuplicateBuiltIn(built_in) => {
            Explained::new(format!("{} is there twice", attribute(built_in)))
        }
        VaryingError::InvalidBuiltInType(built_in, found) => {
            let explained = Explained::new(format!(
                "{} cannot be {}",
                attribute(built_in),
                type_name(found, module)
            ));
            match type_of(built_in) {
                Some(ty) => explained.help(format!("declare it as `{ty}`")),
                None => explained,
            }
        }
        _ => return None,
    })
}

fn stage_name(stage: ShaderStage) -> String {
    format!("{stage:?}").to_lowercase()
}

fn type_of(built_in: &BuiltIn) -> Option<&'static str> {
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
