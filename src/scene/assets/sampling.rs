//! The settings of a sampler.

use wgpu_types::{AddressMode, FilterMode};

/// How a sampler reads a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampling {
    pub magnify: FilterMode,
    pub minify: FilterMode,
    /// The filter between mip levels. With `None`, only the full-size level is read.
    pub between_levels: Option<FilterMode>,
    /// The address modes along `u` and along `v`.
    pub wrap: [AddressMode; 2],
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            magnify: FilterMode::Linear,
            minify: FilterMode::Linear,
            between_levels: Some(FilterMode::Linear),
            wrap: [AddressMode::Repeat; 2],
        }
    }
}

impl Sampling {
    /// Sets every filter. A sampler that reads no mipmaps still reads none.
    pub fn with_filter(mut self, filter: FilterMode) -> Self {
        self.magnify = filter;
        self.minify = filter;
        if self.between_levels.is_some() {
            self.between_levels = Some(filter);
        }
        self
    }

    /// Sets the address mode of both axes.
    pub fn with_wrap(mut self, wrap: AddressMode) -> Self {
        self.wrap = [wrap; 2];
        self
    }
}
