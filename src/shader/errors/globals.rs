//! Our wording for the faults of types, module-scope variables and overrides.

use naga::common::wgsl::{TypeContext, address_space_str};
use naga::valid::{GlobalVariableError, OverrideError, TypeError};
use naga::{AddressSpace, GlobalVariable, Module, Override, TypeInner};

use super::Wording;

pub fn explain_type(error: &TypeError, module: &Module) -> Option<Wording> {
    let spell = |ty| module.to_ctx().type_to_string(ty);
    let message = match *error {
        TypeError::InvalidDynamicArray(ref field, _) => format!(
            "`{field}` has no fixed length, so it must be the last field of the outermost struct"
        ),
        TypeError::InvalidData(ty) => format!("a struct cannot hold a {}", spell(ty)),
        TypeError::InvalidArrayBaseType(ty) => format!("an array cannot hold {}", spell(ty)),
        TypeError::InvalidPointerBase(ty) => format!("a pointer cannot point to {}", spell(ty)),
        TypeError::InvalidPointerToUnsized { base, .. } => {
            format!(
                "{} has no fixed length, so it can only be in `storage`",
                spell(base)
            )
        }
        _ => return None,
    };
    Some(Wording::new(message))
}

pub fn explain_override(
    error: &OverrideError,
    constant: &Override,
    module: &Module,
) -> Option<Wording> {
    if !matches!(error, OverrideError::TypeNotScalar) {
        return None;
    }
    let name = constant.name.as_deref()?;
    let ty = module.to_ctx().type_to_string(constant.ty);
    Some(Wording::new(format!(
        "`{name}` is {ty}, and an `override` must be a number or a `bool`"
    )))
}

pub fn explain_variable(
    error: &GlobalVariableError,
    variable: &GlobalVariable,
    module: &Module,
) -> Option<Wording> {
    let name = variable.name.as_deref()?;
    let ty = module.to_ctx().type_to_string(variable.ty);
    let keyword = match address_space_str(variable.space) {
        (Some(space), _) => format!("var<{space}>"),
        (None, _) => "var".into(),
    };
    let has_binding = variable.binding.is_some();
    Some(match error {
        GlobalVariableError::InvalidType(AddressSpace::Handle) => {
            let help = if has_binding {
                "write `var<uniform>` or `var<storage>`"
            } else {
                "write `var<private>`"
            };
            Wording::new(format!("`{name}` is {ty}, so it needs an address space")).help(help)
        }
        GlobalVariableError::MissingTypeFlags { .. } | GlobalVariableError::InvalidType(_) => {
            Wording::new(format!("`{name}` is {ty}, which a `{keyword}` cannot hold"))
                .help(address_space_help(&module.types[variable.ty].inner))
        }
        GlobalVariableError::InvalidBinding if has_binding => Wording::new(format!(
            "`{name}` is a `{keyword}`, which takes no `@group` or `@binding`"
        )),
        GlobalVariableError::InvalidBinding => {
            Wording::new(format!("`{name}` needs a `@group` and a `@binding`"))
        }
        GlobalVariableError::InitializerNotAllowed(_) => Wording::new(format!(
            "`{name}` is a `{keyword}`, which cannot have an initial value"
        )),
        GlobalVariableError::StorageAddressSpaceWriteOnlyNotSupported => {
            Wording::new("a storage buffer cannot be write-only")
                .help("write `var<storage, read_write>`")
        }
        _ => return None,
    })
}

/// The help for a variable whose type does not suit its address space.
fn address_space_help(ty: &TypeInner) -> &'static str {
    match ty {
        TypeInner::Image { .. } | TypeInner::Sampler { .. } => {
            "declare textures and samplers with a plain `var`"
        }
        _ => {
            "atomics need `var<storage, read_write>` or `var<workgroup>`, and an array of no \
             fixed length `var<storage>`"
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::assert_error_says;

    #[test]
    fn a_type_that_does_not_suit_its_address_space_is_spelt_as_in_wgsl() {
        assert_error_says(
            "var<private> n: atomic<u32>;",
            "`n` is atomic<u32>, which a `var<private>` cannot hold",
        );
    }

    #[test]
    fn a_buffer_without_a_binding_is_named() {
        assert_error_says(
            "var<uniform> gain: f32;",
            "`gain` needs a `@group` and a `@binding`",
        );
    }
}
