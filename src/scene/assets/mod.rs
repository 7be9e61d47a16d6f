//! Meshes and images, from files or generated, as data that a GPU takes as it is.
//!
//! [`Mesh::load`] hands a file to `gltf` or `obj`. Each gives surfaces and materials in
//! one form, and [`Mesh`] joins the surfaces and computes what they lack. The images of
//! a material are decoded only when a shader reads them, by [`bake_map`].
//!
//! An image from the config goes from [`load_image`] through [`Layers`] to [`Pixels`].

mod bake;
mod cube_map;
mod decode;
mod gltf;
mod load;
mod material;
mod mesh;
mod mesh_errors;
mod mipmaps;
mod obj;
pub mod patterns;
mod pixels;
mod sampling;
mod shapes;
mod surface;
mod texel;
mod texture;
mod uv_choice;

pub use bake::{BakedMap, bake_map};
pub use decode::load_image;
pub use material::Map;
pub use mesh::{Mesh, Vertex};
pub use pixels::{ImageOptions, Layers, Pixels};
pub use sampling::Sampling;
pub use surface::Topology;
pub use texel::Encoding;
pub use uv_choice::UvNeeds;
