//! The window's surface, and all that draws on it. It is made anew with each device.

use std::sync::Arc;
use std::time::Duration;

use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::event::WindowEvent;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::overlay::set_style;
use super::present::{Layers, Presenter};
use crate::render::Gpu;
use crate::shader::Capabilities;

/// The formats to draw in, with the best first. None of them encodes sRGB, because the
/// picture is encoded already and egui blends encoded colours.
const FORMATS: [TextureFormat; 3] = [
    TextureFormat::Bgra8Unorm,
    TextureFormat::Rgba8Unorm,
    TextureFormat::Rgb10a2Unorm,
];

/// What shows while there is no picture.
const BACKGROUND: wgpu::Color = wgpu::Color {
    r: 0.063,
    g: 0.063,
    b: 0.078,
    a: 1.0,
};

const LONGEST_FONT_ATLAS_SIDE: u32 = 2048;

/// How often a texture is asked for in one frame, if the surface is outdated or lost.
const ACQUIRE_TRIES: usize = 3;
/// How soon a frame that could not be presented is tried again.
const RETRY_DELAY: Duration = Duration::from_millis(250);

const UNFIT_ADAPTER: &str = "the graphics adapter cannot draw into this window; \
    `wgslive render --watch` needs none";

pub struct Surface {
    pub gpu: Gpu,
    egui_input: egui_winit::State,
    window: Arc<Window>,
    /// None once it is lost, until it is made again.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    presenter: Presenter,
    egui_renderer: egui_wgpu::Renderer,
}

/// One frame of the overlay, as egui has laid it out.
struct OverlayFrame {
    primitives: Vec<egui::ClippedPrimitive>,
    textures: egui::TexturesDelta,
    pixels_per_point: f32,
    /// How soon egui wants another frame.
    repaint_delay: Duration,
}

impl Surface {
    /// Opens a device that can draw into `window`.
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
        let surface = surface.ok_or(UNFIT_ADAPTER)?;
        let configuration = configuration_for(&surface, &gpu.adapter).ok_or(UNFIT_ADAPTER)?;
        let format = configuration.format;
        let egui_options = egui_wgpu::RendererOptions {
            dithering: false,
            ..Default::default()
        };
        Ok(Self {
            egui_input: start_egui(window, &gpu),
            window: window.clone(),
            surface: Some(surface),
            configuration,
            is_configured: false,
            presenter: Presenter::new(&gpu, format),
            egui_renderer: egui_wgpu::Renderer::new(&gpu.device, format, egui_options),
            gpu,
        })
    }

    /// The size in pixels. None for a window that has no width or no height.
    pub fn size(&self) -> Option<[u32; 2]> {
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            return None;
        }
        let longest_side = self.gpu.device.limits().max_texture_dimension_2d;
        Some(size.map(|side| side.min(longest_side)))
    }

    /// Passes an event to egui, and says whether a widget has consumed it.
    pub fn offer_to_widgets(&mut self, event: &WindowEvent) -> bool {
        let response = self.egui_input.on_window_event(&self.window, event);
        response.consumed
    }

    /// Whether the user is typing into a widget, or has a pop-up open.
    pub fn widgets_want_keys(&self) -> bool {
        let context = self.egui_input.egui_ctx();
        context.egui_wants_keyboard_input() || egui::Popup::is_any_open(context)
    }

    /// Presents the layers with the overlay over them, and says how soon another frame is
    /// wanted.
    pub fn present(
        &mut self,
        size: [u32; 2],
        layers: Option<&Layers>,
        show_overlay: impl FnMut(&mut egui::Ui),
    ) -> Duration {
        let mut overlay = self.lay_out(show_overlay);
        let textures_to_set = std::mem::take(&mut overlay.textures.set);
        let textures_to_free = std::mem::take(&mut overlay.textures.free);
        let gpu = self.gpu.clone();
        let delay = gpu.guarded(|| {
            for (id, deltas) in textures_to_set {
                for delta in &deltas {
                    self.egui_renderer
                        .update_texture(&gpu.device, &gpu.queue, id, delta);
                }
            }
            let Some(target) = self.acquire(size) else {
                return Ok(RETRY_DELAY);
            };
            self.draw(&target.texture, size, layers, &overlay);
            self.window.pre_present_notify();
            gpu.queue.present(target);
            for id in &textures_to_free {
                self.egui_renderer.free_texture(id);
            }
            Ok(overlay.repaint_delay)
        });
        delay.unwrap_or_else(|error| {
            log::debug!("a frame was not presented: {}", error.short());
            RETRY_DELAY
        })
    }

    /// Runs the overlay's widgets on the input that has come since the last frame.
    fn lay_out(&mut self, show_overlay: impl FnMut(&mut egui::Ui)) -> OverlayFrame {
        let context = self.egui_input.egui_ctx().clone();
        let input = self.egui_input.take_egui_input(&self.window);
        let output = context.run_ui(input, show_overlay);
        self.egui_input
            .handle_platform_output(&self.window, output.platform_output);
        let viewports = output.viewport_output.values();
        let repaint_delay = viewports.map(|viewport| viewport.repaint_delay).min();
        OverlayFrame {
            primitives: context.tessellate(output.shapes, output.pixels_per_point),
            textures: output.textures_delta,
            pixels_per_point: output.pixels_per_point,
            repaint_delay: repaint_delay.unwrap_or(Duration::MAX),
        }
    }

    /// The texture to draw the next frame into, if the window can take a frame now.
    fn acquire(&mut self, size: [u32; 2]) -> Option<wgpu::SurfaceTexture> {
        for _ in 0..ACQUIRE_TRIES {
            match self.configured_surface(size)?.get_current_texture() {
                CurrentSurfaceTexture::Success(texture) => return Some(texture),
                CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return None,
                CurrentSurfaceTexture::Suboptimal(texture) => {
                    self.is_configured = false;
                    return Some(texture);
                }
                CurrentSurfaceTexture::Validation => {
                    self.is_configured = false;
                    return None;
                }
                CurrentSurfaceTexture::Outdated => self.is_configured = false,
                CurrentSurfaceTexture::Lost => {
                    self.is_configured = false;
                    self.surface = None;
                }
            }
        }
        None
    }

    /// Makes the surface again if it was lost, and configures it for `size` if need be.
    fn configured_surface(&mut self, size: [u32; 2]) -> Option<&wgpu::Surface<'static>> {
        if self.surface.is_none() {
            self.surface = self.gpu.instance.create_surface(self.window.clone()).ok();
        }
        let surface = self.surface.as_ref()?;
        let configuration = &mut self.configuration;
        if !self.is_configured || [configuration.width, configuration.height] != size {
            [configuration.width, configuration.height] = size;
            surface.configure(&self.gpu.device, configuration);
            self.is_configured = true;
        }
        Some(surface)
    }

    fn draw(
        &mut self,
        target: &wgpu::Texture,
        size: [u32; 2],
        layers: Option<&Layers>,
        overlay: &OverlayFrame,
    ) {
        let gpu = &self.gpu;
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: size,
            pixels_per_point: overlay.pixels_per_point,
        };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut commands = self.egui_renderer.update_buffers(
            &gpu.device,
            &gpu.queue,
            &mut encoder,
            &overlay.primitives,
            &screen,
        );
        let mut pass = begin_pass(&mut encoder, target);
        if let Some(layers) = layers {
            self.presenter.draw(gpu, &mut pass, layers, size);
        }
        self.egui_renderer
            .render(&mut pass, &overlay.primitives, &screen);
        // The pass must end before the encoder is finished.
        drop(pass);
        commands.push(encoder.finish());
        gpu.queue.submit(commands);
    }
}

/// None if the adapter cannot draw into the surface. The size is set at the first frame.
fn configuration_for(
    surface: &wgpu::Surface,
    adapter: &wgpu::Adapter,
) -> Option<wgpu::SurfaceConfiguration> {
    let offered = surface.get_capabilities(adapter).formats;
    let format = FORMATS
        .into_iter()
        .find(|format| offered.contains(format))?;
    Some(wgpu::SurfaceConfiguration {
        format,
        present_mode: wgpu::PresentMode::AutoVsync,
        desired_maximum_frame_latency: 1,
        ..surface.get_default_config(adapter, 1, 1)?
    })
}

fn start_egui(window: &Window, gpu: &Gpu) -> egui_winit::State {
    let context = egui::Context::default();
    set_style(&context);
    let longest_side = gpu.device.limits().max_texture_dimension_2d;
    let pixels_per_point = window.scale_factor() as f32;
    egui_winit::State::new(
        context,
        egui::ViewportId::ROOT,
        window,
        Some(pixels_per_point),
        None,
        Some(longest_side.min(LONGEST_FONT_ATLAS_SIDE) as usize),
    )
}

/// Begins a pass that clears `target`. For egui, the pass must not borrow its encoder.
fn begin_pass(
    encoder: &mut wgpu::CommandEncoder,
    target: &wgpu::Texture,
) -> wgpu::RenderPass<'static> {
    let attachment = wgpu::RenderPassColorAttachment {
        view: &target.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations {
            load: wgpu::LoadOp::Clear(BACKGROUND),
            store: wgpu::StoreOp::Store,
        },
    };
    let descriptor = wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}
