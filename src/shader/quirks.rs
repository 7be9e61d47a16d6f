//! The ways in which a driver may differ from the specification. `render/quirks.rs` says which driver has which.

/// Code asks for the quirk that it works round, and never for a driver's name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quirks {
    /// It ends an invocation's loops after 65,535 iterations in all, and says nothing.
    pub cuts_long_loops: bool,
    /// Its compile time grows fast with the size of an array that is indexed by a computed number.
    pub compiles_large_arrays_slowly: bool,
    /// It compiles a pipeline at its first draw, on the queue, where that stalls the frames.
    pub compiles_at_first_draw: bool,
    /// It compiles a fragment stage twice if that is sure to cover its pixels, and once if it may blend.
    pub compiles_opaque_stages_twice: bool,
    /// Its compiler refuses derivatives in a loop that neighbouring pixels may leave at different times.
    pub needs_uniform_loops_for_derivatives: bool,
    /// Every pixel may use up its whole loop budget, so a runaway loop costs much at full size.
    pub spends_whole_loop_budget: bool,
    /// It aborts a command buffer that runs for too long, and reports no error.
    pub aborts_long_work_in_silence: bool,
    /// It fixes the kind of a texture when that is made, and wgpu guesses the kind from the size.
    pub guesses_texture_kind_from_size: bool,
}
