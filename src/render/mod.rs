//! A plan as wgpu objects, and frames drawn with them.
//!
//! A [`Scene`] is a plan with its pipelines and assets on a [`Gpu`]. A [`Renderer`] draws
//! frames of it: `frame/` records one frame, and `state/` holds what lasts until the
//! next. `live/` keeps the newest good scene running while files change.

mod device;
mod download;
mod frame;
mod live;
mod mesh;
mod pipeline;
mod quirks;
mod renderer;
mod scene;
mod state;
mod textures;
mod upload;
mod warm;

pub use device::{Gpu, NoGpu};
pub use download::{Downloader, Image};
pub use live::{Loaded, Player};
pub use pipeline::{Pipeline, covering_pipeline};
pub use renderer::Renderer;
pub use scene::Scene;
pub use state::Step;
