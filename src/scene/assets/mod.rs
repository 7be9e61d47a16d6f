//! Meshes and images, from files or generated, as data that a GPU takes as it is.

mod bake;
mod decode;
mod gltf;
mod material;
mod mesh;
mod mipmaps;
mod obj;
pub mod patterns;
mod pixels;
mod shapes;
mod surface;
mod uv_choice;

pub use bake::{BakedMap, bake_map};
pub use decode::load_picture;
pub use material::{Map, Material, Sampling};
pub use mesh::{Mesh, Part, Topology, Vertex};
pub use pixels::{ImageOptions, Layers, Pixels};
pub use uv_choice::UvNeeds;
