//! The ways in which a driver may differ from the specification. `render/quirks.rs` says
//! which driver has which.

/// The quirks of one driver. Code asks for the quirk that it works round, and never for
/// a driver's name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quirks {
    /// The driver silently ends an invocation's loops after 65,535 iterations in all.
    pub cuts_long_loops: bool,
    /// Compile time grows fast with the size of an array that has a computed index.
    pub compiles_large_arrays_slowly: bool,
    /// The driver compiles a pipeline at its first draw. That happens on the queue, where
    /// it stalls the frames.
    pub compiles_at_first_draw: bool,
    /// The driver compiles a fragment stage twice if the stage is sure to cover its
    /// pixels, and once if the stage may blend.
    pub compiles_opaque_stages_twice: bool,
    /// The compiler refuses derivatives in a loop that neighbouring pixels may leave at
    /// different times.
    pub needs_uniform_loops_for_derivatives: bool,
    /// Every pixel may use up its whole loop budget, so a runaway loop costs much at full
    /// size.
    pub spends_whole_loop_budget: bool,
    /// The driver aborts a command buffer that runs for too long, and reports no error.
    pub aborts_long_work_in_silence: bool,
    /// The driver fixes the kind of a texture when the texture is made, and wgpu guesses
    /// that kind from the size.
    pub guesses_texture_kind_from_size: bool,
}
