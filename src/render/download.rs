//! Reads textures and buffers back from the GPU.

use std::sync::mpsc;

use wgpu::{BufferUsages, TextureFormat};

use super::{Gpu, textures};
use crate::diagnostic::Result;

/// In the staging buffer, a download's serial number follows its texels, on every driver.
/// Metal can drop a copy with no error, and the buffer would then still hold an earlier
/// picture.
const SERIAL_BYTES: u64 = size_of::<u64>() as u64;

/// A picture that has been read back.
#[derive(Clone, Debug)]
pub struct Image {
    pub size: [u32; 2],
    pub format: TextureFormat,
    /// Rows of texels, with no padding between them.
    pub bytes: Vec<u8>,
}

impl Image {
    /// Red, green, blue and alpha for each pixel of a float image. A channel that the
    /// format lacks is 0, or 1 for alpha.
    pub fn floats(&self) -> Vec<[f32; 4]> {
        let channels: Vec<f32> = if self.format == TextureFormat::Rgba16Float {
            self.numbers::<half::f16>().map(f32::from).collect()
        } else {
            self.numbers::<f32>().collect()
        };
        let pixels = channels.chunks(self.format.components().into());
        pixels.map(padded_to_rgba).collect()
    }

    fn numbers<T: bytemuck::Pod>(&self) -> impl Iterator<Item = T> {
        let chunks = self.bytes.chunks(size_of::<T>());
        chunks.map(bytemuck::pod_read_unaligned)
    }

    fn row_bytes(&self) -> u32 {
        let [width, _] = self.size;
        width * textures::texel_bytes(self.format)
    }

    /// The bytes of a row in a staging buffer, where wgpu wants each row aligned.
    fn padded_row_bytes(&self) -> u32 {
        let alignment = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT;
        self.row_bytes().next_multiple_of(alignment)
    }

    fn padded_bytes(&self) -> u64 {
        let [_, height] = self.size;
        u64::from(self.padded_row_bytes()) * u64::from(height)
    }

    /// Takes the image's bytes from a staging buffer, and leaves the padding behind.
    fn fill_from(&mut self, staged: &[u8]) {
        let [_, height] = self.size;
        let row_bytes = self.row_bytes() as usize;
        let padded_rows = staged.chunks(self.padded_row_bytes() as usize);
        self.bytes.reserve_exact(row_bytes * height as usize);
        for padded_row in padded_rows.take(height as usize) {
            self.bytes.extend_from_slice(&padded_row[..row_bytes]);
        }
    }
}

fn padded_to_rgba(channels: &[f32]) -> [f32; 4] {
    const OPAQUE_BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
    std::array::from_fn(|index| channels.get(index).copied().unwrap_or(OPAQUE_BLACK[index]))
}

/// A picture that is on its way from the GPU.
pub struct Download {
    serial: u64,
    pending: PendingRead,
    /// The image that it will be, with no bytes yet.
    image: Image,
}

/// Reads pictures back, and keeps the staging buffers of finished downloads for later
/// ones.
pub struct Downloader {
    gpu: Gpu,
    spare_buffers: Vec<wgpu::Buffer>,
    /// The serial number of the last download, counted from 1.
    serial: u64,
    /// A buffer to copy that number from.
    serial_source: wgpu::Buffer,
}

impl Downloader {
    pub fn new(gpu: &Gpu) -> Self {
        let usage = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Self {
            gpu: gpu.clone(),
            spare_buffers: vec![],
            serial: 0,
            serial_source: gpu.empty_buffer(SERIAL_BYTES, usage),
        }
    }

    /// Waits for the bytes of a buffer. Gives `None` if the device is lost.
    #[cfg(feature = "internals")]
    pub fn buffer(&self, source: &wgpu::Buffer) -> Option<Vec<u8>> {
        read_buffer(&self.gpu, source, self.gpu.new_encoder())
    }

    /// Waits for the whole of a texture's first level.
    pub fn whole(&mut self, texture: &wgpu::Texture) -> Result<Image> {
        let download = self.start(texture, [0, 0], [texture.width(), texture.height()])?;
        self.finish(download)
    }

    /// Submits the copy of a rectangle of a texture, and does not wait for it.
    pub fn start(
        &mut self,
        texture: &wgpu::Texture,
        origin: [u32; 2],
        size: [u32; 2],
    ) -> Result<Download> {
        let image = Image {
            size,
            format: texture.format(),
            bytes: vec![],
        };
        let serial_offset = image.padded_bytes();
        let buffer_size = serial_offset + SERIAL_BYTES;
        let spare = self.spare_buffers.pop();
        self.serial += 1;

        let gpu = &self.gpu;
        gpu.guarded(|| {
            let staging = match spare {
                Some(buffer) if buffer.size() == buffer_size => buffer,
                _ => staging_buffer(gpu, buffer_size),
            };
            let mut encoder = gpu.new_encoder();
            copy_texels(texture, origin, &image, &staging, &mut encoder);
            let source = &self.serial_source;
            gpu.queue
                .write_buffer(source, 0, &self.serial.to_ne_bytes());
            encoder.copy_buffer_to_buffer(source, 0, &staging, serial_offset, SERIAL_BYTES);
            Ok(Download {
                serial: self.serial,
                pending: PendingRead::submit(gpu, encoder, staging),
                image,
            })
        })
    }

    /// Waits for a download. If the copy has not happened, the device counts as lost.
    pub fn finish(&mut self, download: Download) -> Result<Image> {
        let Download {
            serial,
            pending,
            mut image,
        } = download;
        match pending.wait(&self.gpu) {
            Some(staged) if staged.ends_with(&serial.to_ne_bytes()) => image.fill_from(&staged),
            _ => {
                let message = "the GPU stopped before the picture was read back";
                return Err(self.gpu.give_up(message));
            }
        }
        pending.staging.unmap();
        self.spare_buffers.push(pending.staging);
        Ok(image)
    }
}

/// Records the copy of the texels for `image`, which start at `[x, y]` in the texture.
fn copy_texels(
    texture: &wgpu::Texture,
    [x, y]: [u32; 2],
    image: &Image,
    staging: &wgpu::Buffer,
    encoder: &mut wgpu::CommandEncoder,
) {
    let destination = wgpu::TexelCopyBufferInfo {
        buffer: staging,
        layout: wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(image.padded_row_bytes()),
            ..Default::default()
        },
    };
    let size = textures::one_layer(image.size);
    encoder.copy_texture_to_buffer(textures::at(texture, x, y), destination, size);
}

/// Submits `encoder`, and waits for the bytes that `source` holds after it. Gives `None`
/// if the device is lost.
pub fn read_buffer(
    gpu: &Gpu,
    source: &wgpu::Buffer,
    mut encoder: wgpu::CommandEncoder,
) -> Option<Vec<u8>> {
    let outcome = gpu.guarded(|| {
        let staging = staging_buffer(gpu, source.size());
        encoder.copy_buffer_to_buffer(source, 0, &staging, 0, source.size());
        let pending = PendingRead::submit(gpu, encoder, staging);
        Ok(pending.wait(gpu).map(|bytes| bytes.to_vec()))
    });
    outcome.ok()?
}

fn staging_buffer(gpu: &Gpu, size: u64) -> wgpu::Buffer {
    gpu.empty_buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
}

/// A staging buffer that is being filled, and will then be mapped.
struct PendingRead {
    staging: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    mapping: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl PendingRead {
    /// `encoder` has the commands that fill `staging`.
    fn submit(gpu: &Gpu, encoder: wgpu::CommandEncoder, staging: wgpu::Buffer) -> Self {
        let submission = gpu.queue.submit([encoder.finish()]);
        let (sender, mapping) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| {
            // Nobody listens if the download has been given up.
            let _ = sender.send(outcome);
        });
        Self {
            staging,
            submission,
            mapping,
        }
    }

    /// Gives `None` if the buffer could not be mapped, as when the device is lost.
    fn wait(&self, gpu: &Gpu) -> Option<wgpu::BufferView> {
        gpu.wait_for(Some(self.submission.clone()));
        match self.mapping.try_recv() {
            Ok(Ok(())) => self.staging.get_mapped_range(..).ok(),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_channels_are_those_of_opaque_black() {
        let image = Image {
            size: [2, 1],
            format: TextureFormat::R32Float,
            bytes: bytemuck::bytes_of(&[0.5_f32, 2.0]).to_vec(),
        };
        assert_eq!(image.floats(), [[0.5, 0.0, 0.0, 1.0], [2.0, 0.0, 0.0, 1.0]]);
    }

    #[test]
    fn a_buffer_that_still_holds_an_earlier_download_is_an_error() {
        let gpu = Gpu::headless(None).unwrap();
        let texture = textures::for_test(&gpu, [3, 2], 1);
        let mut downloader = Downloader::new(&gpu);
        assert_eq!(downloader.whole(&texture).unwrap().bytes, [0; 3 * 2 * 4]);

        let earlier = downloader.start(&texture, [0, 0], [3, 2]).unwrap();
        let dropped = Download {
            serial: earlier.serial + 1,
            ..earlier
        };
        let error = downloader.finish(dropped).unwrap_err();
        assert_eq!(
            error.message,
            "the GPU stopped before the picture was read back"
        );
    }
}
