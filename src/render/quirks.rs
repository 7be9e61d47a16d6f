//! The one table of which driver has which quirk.

use wgpu::Backend;

use crate::shader::Quirks;

pub fn of_adapter(adapter: &wgpu::AdapterInfo) -> Quirks {
    // Mesa's software driver has this name under Vulkan, where it is called lavapipe, and under OpenGL.
    let is_lavapipe = adapter.name.contains("llvmpipe");
    Quirks {
        cuts_long_loops: is_lavapipe,
        compiles_large_arrays_slowly: is_lavapipe,
        compiles_at_first_draw: is_lavapipe,
        compiles_opaque_stages_twice: is_lavapipe,
        needs_uniform_loops_for_derivatives: adapter.backend == Backend::Dx12,
        spends_whole_loop_budget: adapter.backend == Backend::Dx12,
        aborts_long_work_in_silence: adapter.backend == Backend::Metal,
        guesses_texture_kind_from_size: adapter.backend == Backend::Gl,
    }
}
