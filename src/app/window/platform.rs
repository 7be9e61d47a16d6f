//! What differs between window systems.

use winit::error::EventLoopError;
use winit::event_loop::EventLoop;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Window, WindowAttributes};

pub fn event_loop() -> Result<EventLoop<()>, EventLoopError> {
    let mut builder = EventLoop::with_user_event();
    // winit's menu takes Cmd+Q and ends the program at once. With no menu, Cmd+Q is a key
    // like any other, and the window can ask about unsaved values.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    builder.build()
}

/// On Linux, the window gets a name by which a compositor's rules can find it.
pub fn window_attributes() -> WindowAttributes {
    let attributes = Window::default_attributes();
    #[cfg(target_os = "linux")]
    let attributes = {
        use winit::platform::wayland::WindowAttributesExtWayland;
        attributes.with_name("wgslive", "wgslive")
    };
    attributes
}

pub fn is_on_wayland(window: &Window) -> bool {
    window
        .window_handle()
        .is_ok_and(|handle| matches!(handle.as_raw(), RawWindowHandle::Wayland(_)))
}
