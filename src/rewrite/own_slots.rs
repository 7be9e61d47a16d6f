//! The bindings that wgslive adds to a shader. They end group 0, since every device has 1,000 bindings in a group and
//! people count from 0.
//!
//! | Bindings | Hold |
//! |---|---|
//! | 960 to 991 | Copies of samplers, if the shader leaves these free |
//! | 993, 994 | Tables that were moved out of the code, if the shader leaves these free |
//! | 995 | The camera of wgslive's own vertex stage |
//! | 996, 997 | A twin's numbers |
//! | 998, 999 | Reports of loops |

use std::ops::Range;

use crate::shader::{Slot, StageKind};

/// A shader may use none from this one on.
pub const FIRST_RESERVED: u32 = 995;

pub const CAMERA_BINDING: u32 = FIRST_RESERVED;

/// A shader may use these itself, and then does without the rewrites that need them.
pub const OPTIONAL: Range<u32> = 960..FIRST_RESERVED;

/// The two stages of a pass share their copies if they are from one file, and else each takes a half.
pub fn sampler_bindings(is_apart_from_fragment: bool) -> Range<u32> {
    if is_apart_from_fragment {
        976..992
    } else {
        960..976
    }
}

pub fn tables_slot(kind: StageKind) -> Slot {
    of_pair(993, kind)
}

pub fn numbers_slot(kind: StageKind) -> Slot {
    of_pair(996, kind)
}

/// Where a stage reports a loop that ran out of its budget.
pub fn report_slot(kind: StageKind) -> Slot {
    of_pair(998, kind)
}

/// A pass has a fragment stage and one other at most.
fn of_pair(first: u32, kind: StageKind) -> Slot {
    (0, first + u32::from(kind == StageKind::Fragment))
}
