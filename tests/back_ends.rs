//! The back ends other than Vulkan: OpenGL for real, and the others as far as naga's
//! writers go.

#[cfg(feature = "gpu")]
mod opengl;
mod translate;
mod writers;
