//! Normals for the corners of an OBJ file that have none.

use std::collections::HashMap;

use glam::Vec3;

use super::{Element, Model, Smoothing};
use crate::assets::Topology;

/// A face that leans further than this from its corner's smooth normal is at an edge.
const EDGE_RADIANS: f32 = 0.6;
/// A file that says nothing of smoothing is flat if more of its faces than this are at an edge.
const MOST_EDGES_IN_A_SCAN: f32 = 0.1;

pub fn fill_in(model: &mut Model) {
    let lacks_normals = |face: &&Element| model.corners[face.corners.clone()].iter().any(|one| one.normal.is_none());
    let faces = model.elements.iter().filter(|element| element.topology == Topology::Triangles).filter(lacks_normals);
    let faces: Vec<_> = faces.map(|face| (face, area_normal(model, face))).collect();

    // Faces of one group share a normal where they share a position, even across a seam of the texture.
    let mut smooth = HashMap::<(u32, Smoothing), Vec3>::new();
    for (face, normal) in &faces {
        for corner in &model.corners[face.corners.clone()] {
            *smooth.entry((corner.position, face.smoothing)).or_default() += *normal;
        }
    }

    // A box is meant to have edges, and a scan is not.
    let unstated = faces.iter().filter(|(face, _)| face.smoothing == Smoothing::Unstated);
    let is_at_edge = |(face, normal): &&(&Element, Vec3)| {
        let first = model.corners[face.corners.start].position;
        normal.angle_between(smooth[&(first, face.smoothing)]) > EDGE_RADIANS
    };
    let is_angular =
        unstated.clone().filter(is_at_edge).count() as f32 > MOST_EDGES_IN_A_SCAN * unstated.count() as f32;

    let mut listed = HashMap::new();
    for (face, face_normal) in faces {
        let is_flat = face.smoothing == Smoothing::Flat || (face.smoothing == Smoothing::Unstated && is_angular);
        let mut list = |normal: Vec3| {
            model.normals.push(normal);
            model.normals.len() as u32 - 1
        };
        let flat = is_flat.then(|| list(face_normal));
        for corner in model.corners[face.corners.clone()].iter_mut().filter(|corner| corner.normal.is_none()) {
            let place = (corner.position, face.smoothing);
            corner.normal = flat.or_else(|| Some(*listed.entry(place).or_insert_with(|| list(smooth[&place]))));
        }
    }
}

/// As long as twice the face's area. It holds for concave faces too.
pub fn area_normal(model: &Model, face: &Element) -> Vec3 {
    let corners = &model.corners[face.corners.clone()];
    let at = |index: usize| model.positions[corners[index].position as usize];
    (2..corners.len()).map(|index| (at(index - 1) - at(0)).cross(at(index) - at(0))).sum()
}
