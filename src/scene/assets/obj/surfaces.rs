//! Turns the faces, lines and points of an OBJ file into vertices and indices.

use foldhash::{HashMap, HashMapExt};
use glam::{Vec2, Vec3};

use super::model::{Corner, Element, Model};
use crate::scene::assets::surface::{Surface, Topology};

/// OBJ's coordinate (0, 0), which is at the bottom left, for a corner that has none.
const MISSING_UV: Vec2 = Vec2::Y;

/// Makes one surface of `elements`, which all have this topology.
pub fn surface(model: &Model, topology: Topology, elements: &[&Element]) -> Surface {
    let IndexedCorners { vertices, indices } = index_corners(model, topology, elements);

    let position = |corner: &Corner| model.position(corner);
    // Only the corners of lines and points can still lack a normal.
    let normal = |corner: &Corner| match corner.normal {
        Some(index) => model.normals[index as usize],
        None => Vec3::Y,
    };
    let uv = |corner: &Corner| match corner.uv {
        Some(index) => model.uvs[index as usize],
        None => MISSING_UV,
    };
    let color = |corner: &Corner| {
        let color = model.colors.get(corner.position as usize);
        color.copied().unwrap_or(Vec3::ONE).extend(1.0)
    };

    let mut surface = Surface {
        topology,
        positions: vertices.iter().map(position).collect(),
        normals: vertices.iter().map(normal).collect(),
        indices,
        ..Surface::default()
    };
    if vertices.iter().any(|corner| corner.uv.is_some()) {
        surface.uv_sets.push(vertices.iter().map(uv).collect());
    }
    if !model.colors.is_empty() {
        surface.colors = vertices.iter().map(color).collect();
    }
    surface
}

/// OBJ has an index for each attribute of a corner, and a GPU has one for a whole vertex.
/// So each distinct corner becomes a vertex.
struct IndexedCorners {
    vertices: Vec<Corner>,
    indices: Vec<u32>,
}

fn index_corners(model: &Model, topology: Topology, elements: &[&Element]) -> IndexedCorners {
    let mut vertices = vec![];
    let mut indices = vec![];
    let mut vertex_of_corner = HashMap::with_capacity(elements.len());
    for element in elements {
        let corners = model.corners_of(element);
        let drawing_order = match topology {
            Topology::Triangles => triangulate_face(model, element),
            Topology::Lines => (1..corners.len()).flat_map(|end| [end - 1, end]).collect(),
            Topology::Points => (0..corners.len()).collect(),
        };
        for corner_index in drawing_order {
            let corner = corners[corner_index];
            let vertex = *vertex_of_corner.entry(corner).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            });
            indices.push(vertex);
        }
    }
    IndexedCorners { vertices, indices }
}

/// Three indices into the face's corners for each of its triangles.
fn triangulate_face(model: &Model, face: &Element) -> Vec<usize> {
    match face.corners.len() {
        0..3 => vec![],
        3 => vec![0, 1, 2],
        _ => triangulate(&flatten(model, face)),
    }
}

/// The outline of a face as it is seen from its front.
fn flatten(model: &Model, face: &Element) -> Vec<Vec2> {
    let normal = model.area_normal(face).normalize_or(Vec3::Z);
    let right = normal.any_orthonormal_vector();
    let up = normal.cross(right);
    let project = |corner: &Corner| {
        let position = model.position(corner);
        Vec2::new(position.dot(right), position.dot(up))
    };
    model.corners_of(face).iter().map(project).collect()
}

/// Covers a counter-clockwise outline with counter-clockwise triangles.
fn triangulate(outline: &[Vec2]) -> Vec<usize> {
    // Other programs make a fan of a convex face. A face that is not flat would show it
    // if its triangles were different here.
    let fan = (2..outline.len()).map(|last| [0, last - 1, last]);
    if fan
        .clone()
        .all(|triangle| signed_area(outline, triangle) >= 0.0)
    {
        return fan.flatten().collect();
    }
    let points = outline.iter().map(|point| point.to_array().map(f64::from));
    let holes = [];
    let mut indices = vec![];
    earcut::Earcut::new().earcut(points, &holes, &mut indices);
    let (triangles, _) = indices.as_chunks_mut();
    for triangle in triangles {
        if signed_area(outline, *triangle) < 0.0 {
            triangle.swap(1, 2);
        }
    }
    indices
}

/// It is positive for a counter-clockwise triangle.
fn signed_area(outline: &[Vec2], [a, b, c]: [usize; 3]) -> f32 {
    (outline[b] - outline[a]).perp_dot(outline[c] - outline[a]) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_concave_outline_is_covered_once_and_nothing_else() {
        let arrow = [[0.0, 0.0], [2.0, 1.0], [4.0, 0.0], [2.0, 4.0]].map(Vec2::from);
        let indices = triangulate(&arrow);
        let (triangles, _) = indices.as_chunks();
        let area = |triangle: &[usize; 3]| signed_area(&arrow, *triangle);
        assert_eq!(triangles.iter().map(area).collect::<Vec<_>>(), [3.0, 3.0]);
    }

    #[test]
    fn a_convex_outline_is_a_fan() {
        assert_eq!(
            triangulate(&[Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]),
            [0, 1, 2, 0, 2, 3]
        );
    }
}
