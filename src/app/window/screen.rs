//! The window's surface, and all that is drawn on it. It is made anew with each device.

use std::sync::Arc;
use std::time::Duration;

use wgpu::CurrentSurfaceTexture;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::present::{Layers, Presenter};
use crate::render::Gpu;
use crate::shader::Capabilities;

pub struct Screen {
    pub gpu: Gpu,
    pub input: egui_winit::State,
    window: Arc<Window>,
    /// None once it is lost.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    presenter: Presenter,
    painter: egui_wgpu::Renderer,
}

impl Screen {
    pub fn open(
        window: &Arc<Window>,
        display: &OwnedDisplayHandle,
        restriction: Option<Capabilities>,
    ) -> Result<Self, String> {
        let descriptor =
            || wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display.clone()));
        let (gpu, surface) = Gpu::open(restriction, descriptor, |instance| {
            instance.create_surface(window.clone()).map(Some)
        })
        .map_err(|error| error.to_string())?;
        let unfit = || {
            "the graphics adapter cannot draw into this window; `wgslive render --watch` needs none"
                .to_owned()
        };
        let surface = surface.ok_or_else(unfit)?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        // The picture is encoded already, and egui blends encoded colours.
        let format = [
            wgpu::TextureFormat::Bgra8Unorm,
            wgpu::TextureFormat::Rgba8Unorm,
            wgpu::TextureFormat::Rgb10a2Unorm,
        ]
        .into_iter()
        .find(|plain| formats.contains(plain))
        .ok_or_else(unfit)?;
        let defaults = surface
            .get_default_config(&gpu.adapter, 1, 1)
            .ok_or_else(unfit)?;
        let configuration = wgpu::SurfaceConfiguration {
            format,
            present_mode: wgpu::PresentMode::AutoVsync,
            desired_maximum_frame_latency: 1,
            ..defaults
        };
        let context = egui::Context::default();
        super::overlay::style(&context);
        let longest_side = gpu.device.limits().max_texture_dimension_2d as usize;
        Ok(Self {
            input: egui_winit::State::new(
                context,
                egui::ViewportId::ROOT,
                window,
                Some(window.scale_factor() as f32),
                None,
                Some(longest_side.min(2048)),
            ),
            window: window.clone(),
            surface: Some(surface),
            configuration,
            is_configured: false,
            presenter: Presenter::new(&gpu, format),
            painter: egui_wgpu::Renderer::new(
                &gpu.device,
                format,
                egui_wgpu::RendererOptions {
                    dithering: false,
                    ..Default::default()
                },
            ),
            gpu,
        })
    }

    /// None for a window of no width or no height.
    pub fn size(&self) -> Option<[u32; 2]> {
        let (size, most) = (
            self.window.inner_size(),
            self.gpu.device.limits().max_texture_dimension_2d,
        );
        (size.width > 0 && size.height > 0).then(|| [size.width.min(most), size.height.min(most)])
    }

    fn acquire(&mut self, size: [u32; 2]) -> Option<wgpu::SurfaceTexture> {
        for _ in 0..3 {
            if self.surface.is_none() {
                self.surface = self.gpu.instance.create_surface(self.window.clone()).ok();
            }
            let surface = self.surface.as_ref()?;
            if !self.is_configured || [self.configuration.width, self.configuration.height] != size
            {
                [self.configuration.width, self.configuration.height] = size;
                surface.configure(&self.gpu.device, &self.configuration);
            }
            let current = surface.get_current_texture();
            self.is_configured = matches!(
                current,
                CurrentSurfaceTexture::Success(_)
                    | CurrentSurfaceTexture::Timeout
                    | CurrentSurfaceTexture::Occluded
            );
            match current {
                CurrentSurfaceTexture::Success(texture)
                | CurrentSurfaceTexture::Suboptimal(texture) => {
                    return Some(texture);
                }
                CurrentSurfaceTexture::Outdated => {}
                CurrentSurfaceTexture::Lost => self.surface = None,
                CurrentSurfaceTexture::Timeout
                | CurrentSurfaceTexture::Occluded
                | CurrentSurfaceTexture::Validation => return None,
            }
        }
        None
    }

    /// Presents the layers with the overlay over them, and says how soon the overlay wants another frame.
    pub fn present(
        &mut self,
        size: [u32; 2],
        layers: Option<&Layers>,
        overlay: impl FnMut(&mut egui::Ui),
    ) -> Duration {
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), overlay);
        self.input
            .handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        let shapes =
            context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        let (gpu, textures) = (self.gpu.clone(), &mut output.textures_delta);
        let (set, free) = (
            std::mem::take(&mut textures.set),
            std::mem::take(&mut textures.free),
        );
        let presented = gpu.guarded(|| {
            for (id, deltas) in set {
                deltas.iter().for_each(|delta| {
                    self.painter
                        .update_texture(&gpu.device, &gpu.queue, id, delta)
                });
            }
            let Some(frame) = self.acquire(size) else {
                return Ok(false);
            };
            let screen = egui_wgpu::ScreenDescriptor {
                size_in_pixels: size,
                pixels_per_point: output.pixels_per_point,
            };
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let uploads = self.painter.update_buffers(
                &gpu.device,
                &gpu.queue,
                &mut encoder,
                &shapes,
                &screen,
            );
            let view = frame.texture.create_view(&Default::default());
            let ops = wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color {
                    r: 0.063,
                    g: 0.063,
                    b: 0.078,
                    a: 1.0,
                }),
                store: wgpu::StoreOp::Store,
            };
            let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
                view: &view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })];
            let mut pass = encoder
                .begin_render_pass(&wgpu::RenderPassDescriptor {
                    color_attachments,
                    ..Default::default()
                })
                .forget_lifetime();
            layers.inspect(|layers| self.presenter.draw(&gpu, &mut pass, layers, size));
            self.painter.render(&mut pass, &shapes, &screen);
            drop(pass);
            gpu.queue
                .submit(uploads.into_iter().chain([encoder.finish()]));
            self.window.pre_present_notify();
            gpu.queue.present(frame);
            free.iter().for_each(|id| self.painter.free_texture(id));
            Ok(true)
        });
        let wanted = output
            .viewport_output
            .values()
            .map(|viewport| viewport.repaint_delay)
            .min()
            .unwrap_or(Duration::MAX);
        match presented
            .inspect_err(|error| log::debug!("a frame was not presented: {}", error.short()))
        {
            Ok(true) => wanted,
            _ => Duration::from_millis(250),
        }
    }
}
