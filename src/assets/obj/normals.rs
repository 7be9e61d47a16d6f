//! Normals for the corners of an OBJ file that have none.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;

use super::{Element, Model, Smoothing};
use crate::assets::Topology;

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
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Joint {
    position: u32,
    smoothing: Smoothing,
}

pub fn fill_in(model: &mut Model) {
    let faces = faces_that_lack_normals(model);
    let smooth = smooth_normals(model, &faces);
    let is_angular = is_angular(model, &faces, &smooth);
    let mut index_of_joint = HashMap::new();
    for face in faces {
        let mut add_normal = |normal: Vec3| {
            model.normals.push(normal);
            model.normals.len() as u32 - 1
        };
        let is_flat = face.smoothing == Smoothing::Flat || (face.smoothing == Smoothing::Unstated && is_angular);
        let flat_index = is_flat.then(|| add_normal(face.normal));
        for corner in model.corners[face.corners].iter_mut().filter(|corner| corner.normal.is_none()) {
            let joint = Joint { position: corner.position, smoothing: face.smoothing };
            corner.normal = Some(match flat_index {
                Some(index) => index,
                None => *index_of_joint.entry(joint).or_insert_with(|| add_normal(smooth[&joint])),
            });
        }
    }
}

fn faces_that_lack_normals(model: &Model) -> Vec<Face> {
    let mut faces = vec![];
    for element in model.elements.iter().filter(|element| element.topology == Topology::Triangles) {
        let corners = element.corners.clone();
        if model.corners[corners.clone()].iter().any(|corner| corner.normal.is_none()) {
            faces.push(Face { corners, smoothing: element.smoothing, normal: area_normal(model, element) });
        }
    }
    faces
}

fn smooth_normals(model: &Model, faces: &[Face]) -> HashMap<Joint, Vec3> {
    let mut normals = HashMap::new();
    for face in faces {
        for corner in &model.corners[face.corners.clone()] {
            *normals.entry(Joint { position: corner.position, smoothing: face.smoothing }).or_default() += face.normal;
        }
    }
    normals
}

/// Of the faces that no `s` statement covers. A box is meant to have edges, and a scan is not.
fn is_angular(model: &Model, faces: &[Face], smooth: &HashMap<Joint, Vec3>) -> bool {
    let mut all = 0;
    let mut at_edges = 0;
    for face in faces.iter().filter(|face| face.smoothing == Smoothing::Unstated) {
        let joint = Joint { position: model.corners[face.corners.start].position, smoothing: face.smoothing };
        all += 1;
        at_edges += usize::from(face.normal.angle_between(smooth[&joint]) > EDGE_RADIANS);
    }
    at_edges as f32 > MOST_EDGES_IN_A_SCAN * all as f32
}

/// As long as twice the face's area. It holds for concave faces too.
pub fn area_normal(model: &Model, face: &Element) -> Vec3 {
    let corners = &model.corners[face.corners.clone()];
    let at = |index: usize| model.positions[corners[index].position as usize];
    (2..corners.len()).map(|index| (at(index - 1) - at(0)).cross(at(index) - at(0))).sum()
}
