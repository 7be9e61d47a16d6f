//! The faces, lines and points of an OBJ file as vertices and indices.

use foldhash::{HashMap, HashMapExt};
use glam::{Vec2, Vec3};

use super::normals::area_normal;
use super::{Corner, Element, Model};
use crate::scene::assets::Topology;
use crate::scene::assets::surface::Surface;

pub fn surface(model: &Model, topology: Topology, elements: &[&Element]) -> Surface {
    let mut distinct: Vec<Corner> = vec![];
    let mut vertex_of_corner = HashMap::with_capacity(elements.len());
    let mut indices = vec![];
    for element in elements {
        let corners = &model.corners[element.corners.clone()];
        let order = match topology {
            Topology::Triangles => triangles(model, element),
            Topology::Lines => (1..corners.len()).flat_map(|end| [end - 1, end]).collect(),
            Topology::Points => (0..corners.len()).collect(),
        };
        for corner in order.into_iter().map(|place| corners[place]) {
            let vertex = vertex_of_corner
                .entry((corner.position, corner.uv, corner.normal))
                .or_insert_with(|| {
                    distinct.push(corner);
                    distinct.len() as u32 - 1
                });
            indices.push(*vertex);
        }
    }

    let position = |corner: &Corner| model.positions[corner.position as usize];
    let normal = |corner: &Corner| {
        corner
            .normal
            .map_or(Vec3::Y, |index| model.normals[index as usize])
    };
    let uv = |corner: &Corner| corner.uv.map_or(Vec2::Y, |index| model.uvs[index as usize]);
    let mut surface = Surface {
        topology,
        positions: distinct.iter().map(position).collect(),
        normals: distinct.iter().map(normal).collect(),
        indices,
        ..Surface::default()
    };
    if distinct.iter().any(|corner| corner.uv.is_some()) {
        surface.uv_sets.push(distinct.iter().map(uv).collect());
    }
    if !model.colors.is_empty() {
        let color = |corner: &Corner| {
            model
                .colors
                .get(corner.position as usize)
                .copied()
                .unwrap_or(Vec3::ONE)
        };
        surface.colors = distinct
            .iter()
            .map(|corner| color(corner).extend(1.0))
            .collect();
    }
    surface
}

/// Three places among the face's corners for each triangle.
fn triangles(model: &Model, face: &Element) -> Vec<usize> {
    if face.corners.len() <= 3 {
        return if face.corners.len() == 3 {
            vec![0, 1, 2]
        } else {
            vec![]
        };
    }
    let normal = area_normal(model, face).normalize_or(Vec3::Z);
    let right = normal.any_orthonormal_vector();
    let up = normal.cross(right);
    let flatten = |corner: &Corner| {
        let position = model.positions[corner.position as usize];
        Vec2::new(position.dot(right), position.dot(up))
    };
    triangulate(
        &model.corners[face.corners.clone()]
            .iter()
            .map(flatten)
            .collect::<Vec<_>>(),
    )
}

/// The outline runs counter-clockwise, and so does each triangle.
fn triangulate(outline: &[Vec2]) -> Vec<usize> {
    let turn = |[a, b, c]: [usize; 3]| (outline[b] - outline[a]).perp_dot(outline[c] - outline[a]);
    // A fan is what other programs make of a convex face, and a face that is not flat shows the difference.
    let fan = (2..outline.len()).map(|last| [0, last - 1, last]);
    if fan.clone().all(|triangle| turn(triangle) >= 0.0) {
        return fan.flatten().collect();
    }
    let mut places = vec![];
    earcut::Earcut::new().earcut(
        outline
            .iter()
            .map(|point| [point.x, point.y].map(f64::from)),
        &[],
        &mut places,
    );
    for triangle in places.as_chunks_mut().0 {
        if turn(*triangle) < 0.0 {
            triangle.swap(1, 2);
        }
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_concave_outline_is_covered_once_and_nothing_else() {
        let arrow = [[0.0, 0.0], [2.0, 1.0], [4.0, 0.0], [2.0, 4.0]].map(Vec2::from);
        let places = triangulate(&arrow);
        let area =
            |[a, b, c]: &[usize; 3]| (arrow[*b] - arrow[*a]).perp_dot(arrow[*c] - arrow[*a]) / 2.0;
        assert_eq!(
            places.as_chunks().0.iter().map(area).collect::<Vec<_>>(),
            [3.0, 3.0]
        );
    }

    #[test]
    fn a_convex_outline_is_a_fan() {
        assert_eq!(
            triangulate(&[Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]),
            [0, 1, 2, 0, 2, 3]
        );
    }
}
