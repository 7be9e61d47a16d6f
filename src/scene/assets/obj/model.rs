//! The geometry that an OBJ file lists, before its corners become vertices.
//!
//! An error that is a `String` here is a cause for a message.

use std::ops::Range;

use glam::{Vec2, Vec3};

use super::statements::{Numbers, Statement};
use crate::diagnostic::count;
use crate::scene::assets::surface::Topology;

/// A file with a vertex colour above this has its colours from 0 to 255.
const MAX_UNIT_COLOR: f32 = 2.0;

#[derive(Default)]
pub struct Model {
    pub positions: Vec<Vec3>,
    /// The colour of each position. The list ends with the last position that has one.
    pub colors: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    /// The corners of all the elements, one element after another.
    pub corners: Vec<Corner>,
    pub elements: Vec<Element>,
}

/// One vertex of an element, such as `1/2/3`, as indices into the model's lists.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Corner {
    pub position: u32,
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

/// A face, a line through several corners, or some points.
pub struct Element {
    pub topology: Topology,
    /// A range of [`Model::corners`].
    pub corners: Range<usize>,
    /// Which of the file's `usemtl` statements applies.
    pub material_use: Option<usize>,
    pub smoothing: Smoothing,
}

/// What the last `s` statement has said.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Smoothing {
    #[default]
    Unstated,
    Flat,
    Group(u32),
}

impl Smoothing {
    pub fn parse(argument: &str) -> Self {
        match argument {
            "off" | "0" => Self::Flat,
            // Some exporters write `on` in place of a number.
            _ => Self::Group(argument.parse().unwrap_or(1)),
        }
    }
}

/// An element that names a position, a texture coordinate or a normal that is not there.
pub struct IndexError {
    /// An index into [`Model::elements`].
    pub element: usize,
    pub cause: String,
}

impl Model {
    pub fn corners_of(&self, element: &Element) -> &[Corner] {
        &self.corners[element.corners.clone()]
    }

    pub fn position(&self, corner: &Corner) -> Vec3 {
        self.positions[corner.position as usize]
    }

    /// The normal of a face, as long as twice the face's area. The face may be concave.
    pub fn area_normal(&self, face: &Element) -> Vec3 {
        let corners = self.corners_of(face);
        let from_first = |index: usize| self.position(&corners[index]) - self.position(&corners[0]);
        (2..corners.len())
            .map(|index| from_first(index - 1).cross(from_first(index)))
            .sum()
    }
}

/// Reading the statements.
impl Model {
    /// Reads a `v` statement.
    pub fn add_position(&mut self, statement: &Statement) -> Result<(), String> {
        let numbers = vertex_data(statement, 3)?;
        let [x, y, z, red, green, blue] = numbers.values;
        let position = Vec3::new(x, y, z);
        if !position.is_finite() {
            return Err("a position is not a finite number".into());
        }
        // Scanners put a colour after the position. A fourth number alone is a weight,
        // which is for curves.
        if numbers.count == 6 {
            self.colors.resize(self.positions.len(), Vec3::ONE);
            self.colors.push(Vec3::new(red, green, blue));
        }
        self.positions.push(position);
        Ok(())
    }

    /// Reads a `vt` statement.
    pub fn add_uv(&mut self, statement: &Statement) -> Result<(), String> {
        let [u, v, ..] = vertex_data(statement, 1)?.values;
        // OBJ counts `v` from the bottom.
        self.uvs.push(Vec2::new(u, 1.0 - v));
        Ok(())
    }

    /// Reads a `vn` statement.
    pub fn add_normal(&mut self, statement: &Statement) -> Result<(), String> {
        let [x, y, z, ..] = vertex_data(statement, 3)?.values;
        self.normals.push(Vec3::new(x, y, z));
        Ok(())
    }

    /// Reads the corners of an element, and gives their range.
    pub fn add_corners(&mut self, statement: &Statement) -> Result<Range<usize>, String> {
        let first = self.corners.len();
        for word in statement.words() {
            let corner = self.parse_corner(word)?;
            self.corners.push(corner);
        }
        Ok(first..self.corners.len())
    }

    /// Parses `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    fn parse_corner(&self, word: &str) -> Result<Corner, String> {
        let mut fields = word.split('/');
        let Some(position) = parse_index(fields.next(), self.positions.len())? else {
            return Err(format!("`{word}` names no vertex"));
        };
        Ok(Corner {
            position,
            uv: parse_index(fields.next(), self.uvs.len())?,
            normal: parse_index(fields.next(), self.normals.len())?,
        })
    }
}

/// After the last statement.
impl Model {
    /// Repairs what exporters are known to get wrong, and checks every index. The check
    /// has to wait until now, since a face may come before its vertices.
    pub fn finish(&mut self) -> Result<(), IndexError> {
        self.drop_placeholder_indices();
        self.check_indices()?;
        if self.elements.is_empty() {
            self.make_point_cloud();
        }
        self.scale_byte_colors();
        Ok(())
    }

    /// Exporters write `1/1/1` even where they list no texture coordinates, no normals,
    /// or only normals of zero.
    fn drop_placeholder_indices(&mut self) {
        for corner in &mut self.corners {
            if self.uvs.is_empty() {
                corner.uv = None;
            }
            let normal = corner
                .normal
                .and_then(|index| self.normals.get(index as usize));
            if self.normals.is_empty() || normal == Some(&Vec3::ZERO) {
                corner.normal = None;
            }
        }
    }

    fn check_indices(&self) -> Result<(), IndexError> {
        for (index, element) in self.elements.iter().enumerate() {
            for corner in self.corners_of(element) {
                self.check_corner(corner).map_err(|cause| IndexError {
                    element: index,
                    cause,
                })?;
            }
        }
        Ok(())
    }

    fn check_corner(&self, corner: &Corner) -> Result<(), String> {
        check_index(Some(corner.position), self.positions.len(), "vertex")?;
        check_index(corner.uv, self.uvs.len(), "texture coordinate")?;
        check_index(corner.normal, self.normals.len(), "normal")
    }

    /// A file with nothing but vertices is a point cloud.
    fn make_point_cloud(&mut self) {
        let has_normals = self.normals.len() == self.positions.len();
        let corner = |index: u32| Corner {
            position: index,
            uv: None,
            normal: has_normals.then_some(index),
        };
        self.corners = (0..self.positions.len() as u32).map(corner).collect();
        self.elements.push(Element {
            topology: Topology::Points,
            corners: 0..self.corners.len(),
            material_use: None,
            smoothing: Smoothing::Flat,
        });
    }

    /// Some scanners write colours from 0 to 255.
    fn scale_byte_colors(&mut self) {
        if self
            .colors
            .iter()
            .any(|color| color.max_element() > MAX_UNIT_COLOR)
        {
            for color in &mut self.colors {
                *color /= 255.0;
            }
        }
    }
}

/// The numbers of a `v`, `vt` or `vn` statement, which must have at least `min_count`.
fn vertex_data(statement: &Statement, min_count: usize) -> Result<Numbers<6>, String> {
    let numbers = statement.numbers()?;
    if numbers.count < min_count {
        let needed = count(min_count, "number");
        return Err(format!("`{}` needs {needed}", statement.keyword()));
    }
    Ok(numbers)
}

/// Parses one field of a corner, which may be missing or empty. OBJ counts from 1, or
/// backwards from the end of a list, which has `length` entries so far.
fn parse_index(field: Option<&str>, length: usize) -> Result<Option<u32>, String> {
    let text = match field {
        None | Some("") => return Ok(None),
        Some(text) => text,
    };
    let index = match text.parse::<i64>() {
        Ok(forwards) if forwards > 0 => forwards - 1,
        Ok(backwards) if backwards < 0 => length as i64 + backwards,
        _ => return Err(format!("`{text}` is not an index, which counts from 1")),
    };
    match u32::try_from(index) {
        Ok(index) => Ok(Some(index)),
        Err(_) => Err(format!("index {text} is out of range")),
    }
}

fn check_index(index: Option<u32>, length: usize, noun: &str) -> Result<(), String> {
    match index {
        Some(index) if index as usize >= length => {
            let as_written = u64::from(index) + 1;
            Err(format!(
                "it names {noun} {as_written}, and there are {length}"
            ))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_counts_from_one_or_backwards_from_the_end() {
        assert_eq!(parse_index(Some("1"), 5), Ok(Some(0)));
        assert_eq!(parse_index(Some("-1"), 5), Ok(Some(4)));
    }

    #[test]
    fn an_index_before_the_first_entry_is_refused() {
        assert!(parse_index(Some("0"), 5).is_err());
        assert!(parse_index(Some("-6"), 5).is_err());
    }

    #[test]
    fn a_corner_may_have_a_normal_and_no_texture_coordinate() {
        let corner = Model::default().parse_corner("1//2").unwrap();
        assert_eq!(corner.uv, None);
        assert_eq!(corner.normal, Some(1));
    }
}
