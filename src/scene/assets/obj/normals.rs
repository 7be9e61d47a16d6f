//! Computes normals for the corners of an OBJ file that have none.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use glam::Vec3;

use super::model::{Model, Smoothing};
use crate::scene::assets::surface::Topology;

/// A face that leans further than this from the smooth normal at its corner is at an
/// edge.
const EDGE_RADIANS: f32 = 0.6;
/// A model is angular if more than this share of its faces are at an edge.
const MAX_SHARE_AT_EDGES: f32 = 0.1;

/// A face with a corner that has no normal.
struct Face {
    corners: Range<usize>,
    smoothing: Smoothing,
    /// It is as long as twice the face's area, so that large faces count for more.
    normal: Vec3,
}

/// Gives each corner of a face a normal, flat or smooth as the face's `s` statement says.
pub fn fill_in(model: &mut Model) {
    let faces = faces_that_lack_normals(model);
    if faces.is_empty() {
        return;
    }
    let smooth = SmoothNormals::of(model, &faces);
    let is_angular = is_angular(&faces, &smooth);
    let first_smooth_normal = model.normals.len() as u32;
    model.normals.extend(smooth.normals);

    for face in faces {
        let is_flat = match face.smoothing {
            Smoothing::Flat => true,
            Smoothing::Group(_) => false,
            Smoothing::Unstated => is_angular,
        };
        if is_flat {
            let index = model.normals.len() as u32;
            model.normals.push(face.normal);
            for corner in face.corners {
                model.corners[corner].normal.get_or_insert(index);
            }
        } else {
            for corner in face.corners {
                let index = first_smooth_normal + smooth.index_of_corner[corner];
                model.corners[corner].normal.get_or_insert(index);
            }
        }
    }
}

fn faces_that_lack_normals(model: &Model) -> Vec<Face> {
    let mut faces = vec![];
    for element in &model.elements {
        let corners = model.corners_of(element);
        let lacks_a_normal = corners.iter().any(|corner| corner.normal.is_none());
        if element.topology == Topology::Triangles && lacks_a_normal {
            faces.push(Face {
                corners: element.corners.clone(),
                smoothing: element.smoothing,
                normal: model.area_normal(element),
            });
        }
    }
    faces
}

/// The faces of one smoothing group share a normal where they share a position, even
/// across a seam of the texture.
struct SmoothNormals {
    normals: Vec<Vec3>,
    /// An index into `normals` for each corner of the model whose face may be smooth.
    index_of_corner: Vec<u32>,
}

impl SmoothNormals {
    fn of(model: &Model, faces: &[Face]) -> Self {
        let mut normals = vec![];
        let mut index_of_corner = vec![0; model.corners.len()];
        let mut indices = HashMap::with_capacity(model.positions.len());
        for face in faces {
            if face.smoothing == Smoothing::Flat {
                continue;
            }
            for corner in face.corners.clone() {
                let shared_by = (model.corners[corner].position, face.smoothing);
                let index = *indices.entry(shared_by).or_insert_with(|| {
                    normals.push(Vec3::ZERO);
                    normals.len() as u32 - 1
                });
                normals[index as usize] += face.normal;
                index_of_corner[corner] = index;
            }
        }
        Self {
            normals,
            index_of_corner,
        }
    }

    fn at(&self, corner: usize) -> Vec3 {
        self.normals[self.index_of_corner[corner] as usize]
    }
}

/// Decides for the faces that no `s` statement covers. A box is meant to have edges, and
/// a scan is meant to be smooth.
fn is_angular(faces: &[Face], smooth: &SmoothNormals) -> bool {
    let mut unstated = 0_usize;
    let mut at_edges = 0_usize;
    for face in faces {
        if face.smoothing != Smoothing::Unstated {
            continue;
        }
        unstated += 1;
        if face.normal.angle_between(smooth.at(face.corners.start)) > EDGE_RADIANS {
            at_edges += 1;
        }
    }
    at_edges as f32 > MAX_SHARE_AT_EDGES * unstated as f32
}
