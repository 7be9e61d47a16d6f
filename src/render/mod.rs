//! A plan as wgpu objects, and frames drawn with them.

mod bindings;
mod completion;
mod device;
mod download;
mod encode;
mod live;
mod mipmaps;
mod pipeline;
mod quirks;
mod renderer;
mod scene;
mod schedule;
mod state;
mod stores;
mod stretch;
mod textures;
mod warm;

pub use device::{Gpu, NoGpu, Presence};
pub use download::{Download, Downloader, Image};
pub use live::{Loaded, News, Player};
pub use pipeline::Pipeline;
pub(crate) use pipeline::covering_pipeline;
pub use renderer::Renderer;
pub use scene::Scene;
pub use warm::Warmer;
