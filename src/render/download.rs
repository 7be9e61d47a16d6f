//! Reads textures and buffers back from the GPU.

use std::sync::mpsc;

use wgpu::{BufferUsages, TextureFormat};

use super::Gpu;
use crate::diagnostic::Result;

/// A download's number follows its texels. Metal can drop a copy with no error, and the staging buffer would then
/// still hold an earlier picture.
const NUMBER_BYTES: u64 = size_of::<u64>() as u64;

/// Rows of texels with nothing between them.
#[derive(Clone, Debug)]
pub struct Image {
    pub size: [u32; 2],
    pub format: TextureFormat,
    pub bytes: Vec<u8>,
}

impl Image {
    /// Red, green, blue and alpha of each pixel of a float image. Channels that it lacks are 0, 0 and 1.
    pub fn floats(&self) -> Vec<[f32; 4]> {
        let lanes: Vec<f32> = match self.format {
            TextureFormat::Rgba16Float => self
                .bytes
                .chunks(2)
                .map(|half| bytemuck::pod_read_unaligned::<half::f16>(half).into())
                .collect(),
            _ => self
                .bytes
                .chunks(4)
                .map(bytemuck::pod_read_unaligned)
                .collect(),
        };
        let pixel = |lanes: &[f32]| {
            std::array::from_fn(|index| lanes.get(index).copied().unwrap_or(f32::from(index == 3)))
        };
        lanes
            .chunks(self.format.components().into())
            .map(pixel)
            .collect()
    }
}

/// A copy that is on its way.
pub struct Download {
    number: u64,
    buffer: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    mapped: mpsc::Receiver<bool>,
    image: Image,
}

/// Keeps the staging buffers of finished downloads for the next ones.
pub struct Downloader {
    gpu: Gpu,
    spare: Vec<wgpu::Buffer>,
    /// The number of the last download, counted from 1, and a buffer to copy it from.
    number: u64,
    number_source: wgpu::Buffer,
}

fn staging(gpu: &Gpu, size: u64) -> wgpu::Buffer {
    let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
    gpu.empty_buffer(size, usage)
}

fn submit(
    gpu: &Gpu,
    encoder: wgpu::CommandEncoder,
    buffer: &wgpu::Buffer,
) -> (wgpu::SubmissionIndex, mpsc::Receiver<bool>) {
    let (sender, mapped) = mpsc::channel();
    let submission = gpu.queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., move |result| {
        sender.send(result.is_ok()).unwrap_or_default()
    });
    (submission, mapped)
}

/// None if the device is lost.
pub(super) fn read_buffer(
    gpu: &Gpu,
    source: &wgpu::Buffer,
    mut encoder: wgpu::CommandEncoder,
) -> Option<Vec<u8>> {
    let read = || {
        let buffer = staging(gpu, source.size());
        encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, source.size());
        let (submission, mapped) = submit(gpu, encoder, &buffer);
        gpu.wait_for(Some(submission));
        Ok(mapped
            .try_recv()
            .ok()
            .and_then(|_| Some(buffer.get_mapped_range(..).ok()?.to_vec())))
    };
    gpu.guarded(read).ok().flatten()
}

impl Downloader {
    pub fn new(gpu: &Gpu) -> Self {
        let number_source = gpu.empty_buffer(
            NUMBER_BYTES,
            BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        );
        Self {
            gpu: gpu.clone(),
            spare: vec![],
            number: 0,
            number_source,
        }
    }

    pub fn buffer(&self, source: &wgpu::Buffer) -> Option<Vec<u8>> {
        read_buffer(
            &self.gpu,
            source,
            self.gpu.device.create_command_encoder(&Default::default()),
        )
    }

    pub fn whole(&mut self, texture: &wgpu::Texture) -> Result<Image> {
        let download = self.start(texture, [0, 0], [texture.width(), texture.height()])?;
        self.finish(download)
    }

    pub fn start(
        &mut self,
        texture: &wgpu::Texture,
        [x, y]: [u32; 2],
        size: [u32; 2],
    ) -> Result<Download> {
        let image = Image {
            size,
            format: texture.format(),
            bytes: vec![],
        };
        let row = row_bytes(&image).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = u64::from(row) * u64::from(size[1]);
        let spare = self
            .spare
            .pop()
            .filter(|buffer| buffer.size() == bytes + NUMBER_BYTES);
        self.number += 1;
        self.gpu.guarded(|| {
            let buffer = spare.unwrap_or_else(|| staging(&self.gpu, bytes + NUMBER_BYTES));
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d { x, y, z: 0 },
                    ..texture.as_image_copy()
                },
                wgpu::TexelCopyBufferInfo {
                    buffer: &buffer,
                    layout: wgpu::TexelCopyBufferLayout {
                        bytes_per_row: Some(row),
                        ..Default::default()
                    },
                },
                wgpu::Extent3d {
                    width: size[0],
                    height: size[1],
                    depth_or_array_layers: 1,
                },
            );
            self.gpu
                .queue
                .write_buffer(&self.number_source, 0, &self.number.to_ne_bytes());
            encoder.copy_buffer_to_buffer(&self.number_source, 0, &buffer, bytes, NUMBER_BYTES);
            let (submission, mapped) = submit(&self.gpu, encoder, &buffer);
            Ok(Download {
                number: self.number,
                buffer,
                submission,
                mapped,
                image,
            })
        })
    }

    pub fn finish(&mut self, download: Download) -> Result<Image> {
        let Download {
            number,
            buffer,
            submission,
            mapped,
            mut image,
        } = download;
        self.gpu.wait_for(Some(submission));
        let view = mapped
            .try_recv()
            .ok()
            .filter(|done| *done)
            .and_then(|_| buffer.get_mapped_range(..).ok());
        let view = match view {
            Some(view) if view.ends_with(&number.to_ne_bytes()) => view,
            _ => {
                return Err(self
                    .gpu
                    .give_up("the GPU stopped before the picture was read back"));
            }
        };
        let texels = &view[..view.len() - NUMBER_BYTES as usize];
        let row = row_bytes(&image) as usize;
        image.bytes.reserve_exact(row * image.size[1] as usize);
        for padded in texels.chunks(texels.len() / image.size[1] as usize) {
            image.bytes.extend_from_slice(&padded[..row]);
        }
        drop(view);
        buffer.unmap();
        self.spare.push(buffer);
        Ok(image)
    }
}

fn row_bytes(image: &Image) -> u32 {
    image.size[0] * image.format.block_copy_size(None).unwrap_or(4)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_that_still_holds_an_earlier_download_is_an_error() {
        let gpu = Gpu::headless(None).unwrap();
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: 3,
                height: 2,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let mut downloader = Downloader::new(&gpu);
        assert_eq!(downloader.whole(&texture).unwrap().bytes, [0; 3 * 2 * 4]);

        let earlier = downloader.start(&texture, [0, 0], [3, 2]).unwrap();
        let dropped = Download {
            number: earlier.number + 1,
            ..earlier
        };
        let error = downloader.finish(dropped).unwrap_err();
        assert_eq!(
            error.message,
            "the GPU stopped before the picture was read back"
        );
    }
}
