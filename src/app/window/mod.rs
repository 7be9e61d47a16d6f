//! The window and its overlay. No other module uses winit or egui.
//!
//! `event_loop` hands each event to the one `Session`, which passes it between these:
//!
//! | Module | Job |
//! |---|---|
//! | `os_window`, `platform` | The window itself: its title, size and mode |
//! | `surface`, `present` | Putting the picture and the overlay into the window |
//! | `overlay` | The status line, errors and panel, and what the user has set in them |
//! | `input`, `keyboard` | The pointer and the keys, for the camera and for shaders |
//! | `pacing`, `clock`, `frame` | When to draw, and with which inputs |
//! | `request` | What the worker has been asked to load |
//! | `picture`, `pin` | Drawing the scene, and the version that is pinned beside it |
//! | `scene_info`, `probe` | What the overlay is told, and the values under the pointer |
//! | `tuning`, `save`, `write_back` | The panel's values, on their way into the config |
//! | `screenshot` | Saving the picture |

mod clock;
mod event_loop;
mod frame;
mod input;
mod keyboard;
mod os_window;
pub mod overlay;
mod pacing;
mod picture;
mod pin;
mod platform;
mod present;
mod probe;
mod request;
mod save;
mod scene_info;
mod screenshot;
mod session;
mod surface;
pub mod tuning;
pub mod write_back;

pub use event_loop::Display;

use crate::shader::Capabilities;

/// How the window starts.
pub struct Options {
    /// The width and height in points. On a dense screen, a point is more than a pixel.
    pub size: [u32; 2],
    /// If this is set, the device is opened with no more than these capabilities.
    pub restriction: Option<Capabilities>,
    /// Whether each outcome of a save is printed as a line of JSON.
    pub prints_events: bool,
    pub fullscreen: bool,
    pub on_top: bool,
    /// None follows the screen's refresh rate.
    pub max_fps: Option<f64>,
    /// The size of the picture, as a multiple of the window's.
    pub scale: f32,
}
