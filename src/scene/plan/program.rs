//! A pipeline as plain data.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use wgpu_types as wgt;

use crate::rewrite::StageCode;

/// All that a driver compiles into one pipeline.
#[derive(Clone, Debug)]
pub struct Program {
    pub stages: Vec<Arc<StageCode>>,
    /// Each binding's entry, with its group.
    pub layout: Vec<(u32, wgt::BindGroupLayoutEntry)>,
    pub immediate_size: u32,
    /// It is `None` for a compute pipeline.
    pub raster: Option<Raster>,
    /// A hash of all the rest. Programs with the same key share a pipeline.
    pub key: u64,
}

/// The fixed-function state of a render pipeline.
#[derive(Clone, Debug, Hash)]
pub struct Raster {
    /// What is read from each vertex buffer: the mesh, the instances and the constants.
    pub attributes: [Vec<wgt::VertexAttribute>; 3],
    pub primitive: wgt::PrimitiveState,
    pub depth: Option<wgt::DepthStencilState>,
    pub samples: u32,
    pub colors: Vec<Option<wgt::ColorTargetState>>,
}

impl Program {
    pub fn new(
        stages: Vec<Arc<StageCode>>,
        layout: Vec<(u32, wgt::BindGroupLayoutEntry)>,
        immediate_size: u32,
        raster: Option<Raster>,
    ) -> Arc<Self> {
        let stage_keys: Vec<u64> = stages.iter().map(|code| code.key).collect();
        let mut hasher = DefaultHasher::new();
        (stage_keys, &layout, immediate_size, &raster).hash(&mut hasher);
        Arc::new(Self {
            stages,
            layout,
            immediate_size,
            raster,
            key: hasher.finish(),
        })
    }
}
