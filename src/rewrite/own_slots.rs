//! The bindings that wgslive adds to a shader.
//!
//! They are at the end of group 0, since every device allows 1,000 bindings in a group,
//! and people number theirs from 0.
//!
//! | Bindings | What they hold |
//! |---|---|
//! | 960 to 991 | Copies of samplers (optional) |
//! | 993, 994 | Tables that were moved out of the code (optional) |
//! | 995 | The camera of wgslive's own vertex stage |
//! | 996, 997 | A twin's numbers |
//! | 998, 999 | Reports of loops |
//!
//! A shader may use the optional bindings itself. It then does without the rewrites that
//! need them.

use std::ops::Range;

use crate::shader::{Shader, Slot, StageKind};

/// A shader may use no binding of group 0 from this one on.
pub const FIRST_RESERVED: u32 = 995;

/// The binding of the camera in wgslive's own vertex stage.
pub const CAMERA_BINDING: u32 = FIRST_RESERVED;

/// The bindings for copies of samplers. Two stages from one file share their copies.
pub const SAMPLER_BINDINGS: Range<u32> = 960..976;

/// The bindings for the copies of a vertex stage whose pass has a fragment stage from
/// another file.
pub const SEPARATE_VERTEX_SAMPLER_BINDINGS: Range<u32> = 976..992;

const OPTIONAL_BINDINGS: Range<u32> = SAMPLER_BINDINGS.start..FIRST_RESERVED;

/// Whether a shader leaves all the optional bindings to wgslive.
pub fn optional_bindings_are_free(shader: &Shader) -> bool {
    let mut slots = shader.globals.iter().filter_map(|global| global.slot);
    !slots.any(|(group, binding)| group == 0 && OPTIONAL_BINDINGS.contains(&binding))
}

/// Where a stage reads the tables that were moved out of its code.
pub fn tables_slot(kind: StageKind) -> Slot {
    slot_in_pair(993, kind)
}

/// Where a stage's twin reads its numbers.
pub fn numbers_slot(kind: StageKind) -> Slot {
    slot_in_pair(996, kind)
}

/// Where a stage reports a loop that has spent its budget.
pub fn report_slot(kind: StageKind) -> Slot {
    slot_in_pair(998, kind)
}

/// Two bindings are enough, since a pass has at most a fragment stage and one other.
fn slot_in_pair(first_binding: u32, kind: StageKind) -> Slot {
    match kind {
        StageKind::Vertex | StageKind::Compute => (0, first_binding),
        StageKind::Fragment => (0, first_binding + 1),
    }
}
