//! The window as the operating system knows it: its title, size and mode.

use std::path::Path;
use std::sync::Arc;

use winit::dpi::LogicalSize;
use winit::event_loop::{ActiveEventLoop, OwnedDisplayHandle};
use winit::window::{Fullscreen, UserAttentionType, Window, WindowLevel};

use super::overlay::WindowMode;
use super::platform;
use super::surface::Surface;
use crate::shader::Capabilities;
use crate::source::shown;

/// The part of the window that outlives a lost device.
pub struct OsWindow {
    window: Arc<Window>,
    display: OwnedDisplayHandle,
    is_on_wayland: bool,
    /// The mode that the system was last asked for.
    mode: WindowMode,
    /// The system has said that nothing of the window can be seen.
    pub is_occluded: bool,
    /// The last size that was not empty.
    last_size: [u32; 2],
}

impl OsWindow {
    /// `size` is in points.
    pub fn open(
        event_loop: &ActiveEventLoop,
        shader: &Path,
        size: [u32; 2],
    ) -> Result<Self, String> {
        let attributes = platform::window_attributes()
            .with_title(title(shader))
            .with_inner_size(LogicalSize::<u32>::from(size));
        let window = event_loop
            .create_window(attributes)
            .map_err(|error| format!("cannot open a window: {error}"))?;
        Ok(Self {
            is_on_wayland: platform::is_on_wayland(&window),
            window: Arc::new(window),
            display: event_loop.owned_display_handle(),
            mode: WindowMode::default(),
            is_occluded: false,
            last_size: size,
        })
    }

    /// Opens a device that can draw into this window.
    pub fn open_surface(&self, restriction: Option<Capabilities>) -> Result<Surface, String> {
        Surface::open(&self.window, &self.display, restriction)
    }

    pub fn is_on_wayland(&self) -> bool {
        self.is_on_wayland
    }

    pub fn pixels_per_point(&self) -> f32 {
        self.window.scale_factor() as f32
    }

    /// The refresh rate of the screen that the window is on.
    pub fn refresh_millihertz(&self) -> Option<u32> {
        self.window.current_monitor()?.refresh_rate_millihertz()
    }

    /// The surface's size, or the last size that it had if it has none now. On Windows, a
    /// minimised window has no width and no height.
    pub fn size_or_last(&mut self, size: Option<[u32; 2]>) -> [u32; 2] {
        if let Some(size) = size {
            self.last_size = size;
        }
        self.last_size
    }

    pub fn request_redraw(&self) {
        self.window.request_redraw();
    }

    pub fn set_title_for(&self, shader: &Path) {
        self.window.set_title(&title(shader));
    }

    /// Restores the window if it is minimised, and asks the desktop to point it out.
    pub fn request_attention(&self) {
        self.window.set_minimized(false);
        self.window
            .request_user_attention(Some(UserAttentionType::Informational));
    }

    pub fn set_mode(&mut self, mode: WindowMode) {
        if mode == self.mode {
            return;
        }
        self.mode = mode;
        let fullscreen = mode.fullscreen.then_some(Fullscreen::Borderless(None));
        self.window.set_fullscreen(fullscreen);
        self.window.set_window_level(if mode.on_top {
            WindowLevel::AlwaysOnTop
        } else {
            WindowLevel::Normal
        });
    }
}

fn title(shader: &Path) -> String {
    let name = Path::new(shader.file_name().unwrap_or_default());
    format!("{} - wgslive", shown(name))
}
