//! Reads textures and buffers back from the GPU.

use std::sync::mpsc;

use wgpu::{BufferUsages, TextureFormat};

use super::Gpu;
use crate::diagnostic::{Diagnostic, Result};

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
            TextureFormat::Rgba16Float => {
                self.bytes.chunks(2).map(|half| bytemuck::pod_read_unaligned::<half::f16>(half).into()).collect()
            }
            _ => self.bytes.chunks(4).map(bytemuck::pod_read_unaligned).collect(),
        };
        let pixel =
            |lanes: &[f32]| std::array::from_fn(|index| lanes.get(index).copied().unwrap_or(f32::from(index == 3)));
        lanes.chunks(self.format.components().into()).map(pixel).collect()
    }
}

/// A copy that is on its way.
pub struct Download {
    buffer: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    mapped: mpsc::Receiver<bool>,
    image: Image,
}

/// Keeps the staging buffers of finished downloads for the next ones.
pub struct Downloader {
    gpu: Gpu,
    spare: Vec<wgpu::Buffer>,
}

fn staging(gpu: &Gpu, size: u64) -> wgpu::Buffer {
    let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

fn submit(
    gpu: &Gpu,
    encoder: wgpu::CommandEncoder,
    buffer: &wgpu::Buffer,
) -> (wgpu::SubmissionIndex, mpsc::Receiver<bool>) {
    let (sender, mapped) = mpsc::channel();
    let submission = gpu.queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result.is_ok()).unwrap_or_default());
    (submission, mapped)
}

/// None if the device is lost.
pub(super) fn read_buffer(gpu: &Gpu, source: &wgpu::Buffer, mut encoder: wgpu::CommandEncoder) -> Option<Vec<u8>> {
    let read = || {
        let buffer = staging(gpu, source.size());
        encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, source.size());
        let (submission, mapped) = submit(gpu, encoder, &buffer);
        gpu.wait_for(Some(submission));
        Ok(mapped.try_recv().ok().and_then(|_| Some(buffer.get_mapped_range(..).ok()?.to_vec())))
    };
    gpu.guarded(read).ok().flatten()
}

impl Downloader {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), spare: vec![] }
    }

    pub fn buffer(&self, source: &wgpu::Buffer) -> Option<Vec<u8>> {
        read_buffer(&self.gpu, source, self.gpu.device.create_command_encoder(&Default::default()))
    }

    pub fn whole(&mut self, texture: &wgpu::Texture) -> Result<Image> {
        let download = self.start(texture, [0, 0], [texture.width(), texture.height()])?;
        self.finish(download)
    }

    pub fn start(&mut self, texture: &wgpu::Texture, [x, y]: [u32; 2], size: [u32; 2]) -> Result<Download> {
        let image = Image { size, format: texture.format(), bytes: vec![] };
        let row = row_bytes(&image).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = u64::from(row) * u64::from(size[1]);
        let spare = self.spare.pop().filter(|buffer| buffer.size() == bytes);
        self.gpu.guarded(|| {
            let buffer = spare.unwrap_or_else(|| staging(&self.gpu, bytes));
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() },
                wgpu::TexelCopyBufferInfo {
                    buffer: &buffer,
                    layout: wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() },
                },
                wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            );
            let (submission, mapped) = submit(&self.gpu, encoder, &buffer);
            Ok(Download { buffer, submission, mapped, image })
        })
    }

    pub fn finish(&mut self, Download { buffer, submission, mapped, mut image }: Download) -> Result<Image> {
        self.gpu.wait_for(Some(submission));
        let view = mapped.try_recv().ok().filter(|done| *done).and_then(|_| buffer.get_mapped_range(..).ok());
        let view = view.ok_or_else(|| {
            Diagnostic::error("device-lost", "the GPU stopped before the picture was read back")
                .help("try a smaller size, or a lighter shader")
        })?;
        let row = row_bytes(&image) as usize;
        image.bytes.reserve_exact(row * image.size[1] as usize);
        view.chunks(view.len() / image.size[1] as usize)
            .for_each(|padded| image.bytes.extend_from_slice(&padded[..row]));
        drop(view);
        buffer.unmap();
        self.spare.push(buffer);
        Ok(image)
    }
}

fn row_bytes(image: &Image) -> u32 {
    image.size[0] * image.format.block_copy_size(None).unwrap_or(4)
}
