//! Normals for the corners of an OBJ file that have none.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use glam::Vec3;

use super::{Element, Model, Smoothing};
use crate::scene::assets::Topology;

/// A face that leans further than this from its corner's smooth normal is at an edge.
const EDGE_RADIANS: f32 = 0.6;
/// A file that says nothing of smoothing is flat if more of its faces than this are at an edge.
const MOST_EDGES_IN_A_SCAN: f32 = 0.1;

/// A face with a corner that has no normal.
struct Face {
    corners: Range<usize>,
    smoothing: Smoothing,
    normal: Vec3,
}

/// Faces of one group share a normal where they share a position, even across a seam of the texture.
struct Joints {
    normals: Vec<Vec3>,
    /// An index into `normals`, for each corner of the model that belongs to a smooth face.
    of_corner: Vec<u32>,
}

pub fn fill_in(model: &mut Model) {
    let faces = faces_that_lack_normals(model);
    if faces.is_empty() {
        return;
    }
    let joints = joints(model, &faces);
    let is_angular = is_angular(&faces, &joints);
    let first_joint = model.normals.len() as u32;
    model.normals.extend(joints.normals);
    for face in faces {
        let is_flat = face.smoothing == Smoothing::Flat
            || (face.smoothing == Smoothing::Unstated && is_angular);
        if is_flat {
            model.normals.push(face.normal);
        }
        for corner in face.corners {
            let index = if is_flat {
                model.normals.len() as u32 - 1
            } else {
                first_joint + joints.of_corner[corner]
            };
            model.corners[corner].normal.get_or_insert(index);
        }
    }
}

fn faces_that_lack_normals(model: &Model) -> Vec<Face> {
    let mut faces = vec![];
    for element in model
        .elements
        .iter()
        .filter(|element| element.topology == Topology::Triangles)
    {
        let corners = element.corners.clone();
        if model.corners[corners.clone()]
            .iter()
            .any(|corner| corner.normal.is_none())
        {
            faces.push(Face {
                corners,
                smoothing: element.smoothing,
                normal: area_normal(model, element),
            });
        }
    }
    faces
}

fn joints(model: &Model, faces: &[Face]) -> Joints {
    let mut joints = Joints {
        normals: vec![],
        of_corner: vec![0; model.corners.len()],
    };
    let mut known = HashMap::with_capacity(model.positions.len());
    for face in faces
        .iter()
        .filter(|face| face.smoothing != Smoothing::Flat)
    {
        for corner in face.corners.clone() {
            let joint = *known
                .entry((model.corners[corner].position, face.smoothing))
                .or_insert_with(|| {
                    joints.normals.push(Vec3::ZERO);
                    joints.normals.len() as u32 - 1
                });
            joints.normals[joint as usize] += face.normal;
            joints.of_corner[corner] = joint;
        }
    }
    joints
}

/// Of the faces that no `s` statement covers. A box is meant to have edges, and a scan is not.
fn is_angular(faces: &[Face], joints: &Joints) -> bool {
    let mut all = 0;
    let mut at_edges = 0;
    for face in faces
        .iter()
        .filter(|face| face.smoothing == Smoothing::Unstated)
    {
        let smooth = joints.normals[joints.of_corner[face.corners.start] as usize];
        all += 1;
        at_edges += usize::from(face.normal.angle_between(smooth) > EDGE_RADIANS);
    }
    at_edges as f32 > MOST_EDGES_IN_A_SCAN * all as f32
}

/// As long as twice the face's area. It holds for concave faces too.
pub fn area_normal(model: &Model, face: &Element) -> Vec3 {
    let corners = &model.corners[face.corners.clone()];
    let at = |index: usize| model.positions[corners[index].position as usize];
    (2..corners.len())
        .map(|index| (at(index - 1) - at(0)).cross(at(index) - at(0)))
        .sum()
}
