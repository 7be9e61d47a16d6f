//! A plan as wgpu objects, and frames drawn with them.

mod bindings;
mod device;
mod download;
mod pipeline;
mod renderer;
mod scene;
mod stores;
mod warm;

pub use device::{Gpu, NoGpu};
pub use download::{Download, Downloader, Image};
pub use pipeline::Pipeline;
pub use renderer::Renderer;
pub use scene::Scene;
pub use warm::Warmer;
