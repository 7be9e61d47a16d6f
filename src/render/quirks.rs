//! The one table of which driver has which quirk.
//!
//! No other code looks at a driver's name or back end. [`Quirks`] says what each means.

use wgpu::Backend;

use crate::shader::Quirks;

pub fn of_adapter(adapter: &wgpu::AdapterInfo) -> Quirks {
    // Mesa's software driver has this name under OpenGL, and also under Vulkan, where it
    // is known as lavapipe.
    let is_llvmpipe = adapter.name.contains("llvmpipe");
    let is_direct_x = adapter.backend == Backend::Dx12;
    let is_metal = adapter.backend == Backend::Metal;
    let is_open_gl = adapter.backend == Backend::Gl;
    Quirks {
        cuts_long_loops: is_llvmpipe,
        compiles_large_arrays_slowly: is_llvmpipe,
        compiles_at_first_draw: is_llvmpipe,
        compiles_opaque_stages_twice: is_llvmpipe,
        // The compiler FXC is the strict one.
        needs_uniform_loops_for_derivatives: is_direct_x,
        spends_whole_loop_budget: is_direct_x,
        aborts_long_work_in_silence: is_metal,
        guesses_texture_kind_from_size: is_open_gl,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LLVMPIPE: &str = "llvmpipe (LLVM 19.1.7, 256 bits)";

    fn quirks(name: &str, backend: Backend) -> Quirks {
        of_adapter(&wgpu::AdapterInfo {
            name: name.into(),
            ..wgpu::AdapterInfo::new(wgpu::DeviceType::Other, backend)
        })
    }

    #[test]
    fn a_vulkan_driver_for_real_hardware_has_none() {
        assert_eq!(quirks("NVIDIA H100", Backend::Vulkan), Quirks::default());
    }

    #[test]
    fn the_software_driver_is_known_by_its_name() {
        let expected = Quirks {
            cuts_long_loops: true,
            compiles_large_arrays_slowly: true,
            compiles_at_first_draw: true,
            compiles_opaque_stages_twice: true,
            ..Quirks::default()
        };
        assert_eq!(quirks(LLVMPIPE, Backend::Vulkan), expected);
    }

    #[test]
    fn the_quirks_of_a_driver_and_of_its_back_end_add_up() {
        let expected = Quirks {
            guesses_texture_kind_from_size: true,
            ..quirks(LLVMPIPE, Backend::Vulkan)
        };
        assert_eq!(quirks(LLVMPIPE, Backend::Gl), expected);
    }

    #[test]
    fn direct_x_needs_care_with_loops() {
        let expected = Quirks {
            needs_uniform_loops_for_derivatives: true,
            spends_whole_loop_budget: true,
            ..Quirks::default()
        };
        assert_eq!(quirks("Any adapter", Backend::Dx12), expected);
    }

    #[test]
    fn metal_aborts_long_work() {
        let expected = Quirks {
            aborts_long_work_in_silence: true,
            ..Quirks::default()
        };
        assert_eq!(quirks("Apple M1", Backend::Metal), expected);
    }
}
