//! Carries a texture's content over to another size. Each texel takes the nearest old one as it is, since it may be a
//! simulation's state and no colour. Plain copies do that for every format, and need no shader to be compiled.

use wgpu::{Extent3d, Origin3d};

use super::{Gpu, textures};

/// Both are 2D, with one layer and the same format.
pub fn stretch(
    gpu: &Gpu,
    from: &wgpu::Texture,
    to: &wgpu::Texture,
    encoder: &mut wgpu::CommandEncoder,
) {
    let widened = textures::scratch_like(
        gpu,
        from,
        Extent3d {
            width: to.width(),
            ..from.size()
        },
        1,
    );
    for Run {
        from: old,
        to: new,
        length,
    } in runs(from.width(), to.width())
    {
        encoder.copy_texture_to_texture(
            at(from, old, 0),
            at(&widened, new, 0),
            Extent3d {
                width: length,
                ..from.size()
            },
        );
    }
    for Run {
        from: old,
        to: new,
        length,
    } in runs(from.height(), to.height())
    {
        encoder.copy_texture_to_texture(
            at(&widened, 0, old),
            at(to, 0, new),
            Extent3d {
                height: length,
                ..to.size()
            },
        );
    }
}

fn at(texture: &wgpu::Texture, x: u32, y: u32) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo {
        origin: Origin3d { x, y, z: 0 },
        ..texture.as_image_copy()
    }
}

/// Columns or rows that are side by side both before and after.
#[derive(Debug, PartialEq, Eq)]
struct Run {
    from: u32,
    to: u32,
    length: u32,
}

fn runs(old_side: u32, new_side: u32) -> Vec<Run> {
    let mut runs: Vec<Run> = vec![];
    for to in 0..new_side {
        // The old texel under the middle of the new one.
        let from = (2 * to + 1) * old_side / (2 * new_side);
        match runs.last_mut() {
            Some(run) if run.from + run.length == from => run.length += 1,
            _ => runs.push(Run {
                from,
                to,
                length: 1,
            }),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_size_is_one_copy() {
        assert_eq!(
            runs(640, 640),
            [Run {
                from: 0,
                to: 0,
                length: 640
            }]
        );
    }

    #[test]
    fn one_more_column_repeats_one() {
        assert_eq!(
            runs(4, 5),
            [
                Run {
                    from: 0,
                    to: 0,
                    length: 3
                },
                Run {
                    from: 2,
                    to: 3,
                    length: 2
                }
            ]
        );
    }

    #[test]
    fn half_the_size_takes_every_other() {
        assert_eq!(
            runs(4, 2),
            [
                Run {
                    from: 1,
                    to: 0,
                    length: 1
                },
                Run {
                    from: 3,
                    to: 1,
                    length: 1
                }
            ]
        );
    }
}
