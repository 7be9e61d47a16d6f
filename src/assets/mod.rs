//! Meshes and images, from files or generated, as data that a GPU takes as it is.

mod decode;
mod gltf_file;
mod mesh;
mod obj_file;
pub mod patterns;
mod pixels;
mod shapes;

pub use decode::load_picture;
pub use mesh::{Map, Mesh, Part, Vertex};
pub use pixels::{Layers, Pixels, Treatment};
