//! Carries a texture's content over to another size.
//!
//! Each new texel takes the nearest old one as it is, since that may be a simulation's
//! state and no colour. Plain copies do that for every format, and need no shader to be
//! compiled.

use crate::render::Gpu;
use crate::render::textures::{at, one_layer, scratch_like};

/// Stretches first the columns and then the rows. Both textures must be 2D, with one
/// layer and the same format.
pub fn stretch(
    gpu: &Gpu,
    from: &wgpu::Texture,
    to: &wgpu::Texture,
    encoder: &mut wgpu::CommandEncoder,
) {
    let widened = scratch_like(gpu, from, one_layer([to.width(), from.height()]), 1);
    for columns in strips(from.width(), to.width()) {
        encoder.copy_texture_to_texture(
            at(from, columns.old_start, 0),
            at(&widened, columns.new_start, 0),
            one_layer([columns.count, from.height()]),
        );
    }
    for rows in strips(from.height(), to.height()) {
        encoder.copy_texture_to_texture(
            at(&widened, 0, rows.old_start),
            at(to, 0, rows.new_start),
            one_layer([to.width(), rows.count]),
        );
    }
}

/// Columns or rows that are side by side both before and after, and so take one copy.
#[derive(Debug, PartialEq, Eq)]
struct Strip {
    old_start: u32,
    new_start: u32,
    count: u32,
}

fn strips(old_side: u32, new_side: u32) -> Vec<Strip> {
    let mut strips: Vec<Strip> = vec![];
    for new in 0..new_side {
        // This is the old texel under the middle of the new one.
        let old = (2 * new + 1) * old_side / (2 * new_side);
        match strips.last_mut() {
            Some(strip) if strip.old_start + strip.count == old => strip.count += 1,
            _ => strips.push(Strip {
                old_start: old,
                new_start: new,
                count: 1,
            }),
        }
    }
    strips
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    fn copy(old: Range<u32>, new_start: u32) -> Strip {
        Strip {
            old_start: old.start,
            new_start,
            count: old.end - old.start,
        }
    }

    #[test]
    fn the_same_size_is_one_copy() {
        assert_eq!(strips(640, 640), [copy(0..640, 0)]);
    }

    #[test]
    fn one_more_column_repeats_one() {
        assert_eq!(strips(4, 5), [copy(0..3, 0), copy(2..4, 3)]);
    }

    #[test]
    fn half_the_size_takes_every_other() {
        assert_eq!(strips(4, 2), [copy(1..2, 0), copy(3..4, 1)]);
    }
}
