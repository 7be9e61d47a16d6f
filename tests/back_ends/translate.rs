//! Passes a module through naga's writers for DirectX 12, Metal and OpenGL.

use std::error::Error;

use naga::back::{glsl, hlsl, msl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{EntryPoint, Module};

type Outcome = Result<(), Box<dyn Error>>;

/// Panics unless the module is valid and every writer takes it. `what` names the module.
pub fn assert_translates(what: &str, module: &Module) {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = match validator.validate(module) {
        Ok(info) => info,
        Err(error) => panic!("{what} is not valid: {error:?}"),
    };
    if let Err(error) = write_hlsl(module, &info) {
        panic!("{what} as HLSL: {error}");
    }
    if let Err(error) = write_msl(module, &info) {
        panic!("{what} as MSL: {error}");
    }
    for entry in &module.entry_points {
        for version in [glsl::Version::Desktop(450), glsl::Version::new_gles(310)] {
            if let Err(error) = write_glsl(module, &info, entry, version) {
                panic!("{what} as GLSL {version}: {error}");
            }
        }
    }
}

/// Writes for naga's default shader model, 5.1, which is that of the compiler FXC.
fn write_hlsl(module: &Module, info: &ModuleInfo) -> Outcome {
    let options = hlsl::Options {
        force_loop_bounding: false,
        ..Default::default()
    };
    let mut text = String::new();
    let reflection =
        hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None)?;
    // An entry point that fails is left out, and an error stands in place of its name.
    for name in reflection.entry_point_names {
        name?;
    }
    Ok(())
}

fn write_msl(module: &Module, info: &ModuleInfo) -> Outcome {
    let options = msl::Options {
        lang_version: (2, 3),
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Restrict,
            buffer: BoundsCheckPolicy::Restrict,
            image_load: BoundsCheckPolicy::Restrict,
            binding_array: BoundsCheckPolicy::Unchecked,
        },
        force_loop_bounding: false,
        ..Default::default()
    };
    let (_, translation) = msl::write_string(module, info, &options, &Default::default())?;
    for name in translation.entry_point_names {
        name?;
    }
    Ok(())
}

fn write_glsl(
    module: &Module,
    info: &ModuleInfo,
    entry: &EntryPoint,
    version: glsl::Version,
) -> Outcome {
    let options = glsl::Options {
        version,
        ..Default::default()
    };
    let stage = glsl::PipelineOptions {
        shader_stage: entry.stage,
        entry_point: entry.name.clone(),
        multiview: None,
    };
    let mut text = String::new();
    let policies = BoundsCheckPolicies::default();
    glsl::Writer::new(&mut text, module, info, &options, &stage, policies)?.write()?;
    Ok(())
}
