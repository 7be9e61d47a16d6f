//! The layouts of the types of well-known crates, whose source is not at hand.

use std::sync::Arc;

use crate::layout::{Layout, Rules, Scalar, Shape};

/// The size and the alignment of a SIMD register on x86-64.
const SIMD_BYTES: u64 = 16;

/// A family of crates whose types have the same names and layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    /// glam, and the engines that export it.
    Glam,
    /// Types with glam's names that are plain arrays of scalars.
    GlamWithoutSimd,
    /// cgmath, nalgebra and mint, which take the scalar as a parameter.
    Generic,
    /// The standard library, and the few types of half and encase.
    Standard,
}

/// What a path or a generic argument stands for.
#[derive(Clone, Debug)]
pub enum Value {
    Type(Arc<Layout>),
    Number(u64),
}

impl Library {
    /// The library that a path leads into, perhaps through another crate that exports it.
    pub fn of(path: &[String]) -> Option<Self> {
        path.iter().rev().find_map(|segment| Self::named(segment))
    }

    fn named(crate_name: &str) -> Option<Self> {
        match crate_name {
            "glam" | "bevy" | "bevy_math" | "bevy_color" | "bevy_render" | "macroquad" => {
                Some(Self::Glam)
            }
            "nalgebra_glm" | "ultraviolet" => Some(Self::GlamWithoutSimd),
            "cgmath" | "nalgebra" | "mint" => Some(Self::Generic),
            "std" | "core" | "alloc" | "half" | "encase" => Some(Self::Standard),
            _ => None,
        }
    }

    /// The layout of the library's type `name`, if it is known.
    pub fn layout(self, name: &str, arguments: &[Value], rules: Rules) -> Option<Layout> {
        let grid = match self {
            Self::Standard => return standard_type(name, arguments, rules),
            Self::Glam | Self::GlamWithoutSimd => glam_type(name, self)?,
            Self::Generic => generic_type(name, arguments)?,
        };
        Some(grid.layout(rules))
    }
}

/// A scalar, a vector or a matrix, as columns and rows of numbers.
struct Grid {
    scalar: Scalar,
    columns: u64,
    rows: u64,
    storage: Storage,
}

/// How the numbers of a [`Grid`] lie in memory.
#[derive(Clone, Copy, PartialEq)]
enum Storage {
    /// They are an array of scalars.
    Plain,
    /// They have no gaps, and are aligned as a SIMD register.
    Simd,
    /// Each column of three numbers has a SIMD register to itself, as in `Mat3A`.
    SimdColumns,
}

impl Grid {
    fn new(scalar: Scalar, columns: u64, rows: u64) -> Self {
        Self {
            scalar,
            columns,
            rows,
            storage: Storage::Plain,
        }
    }

    fn with_simd_columns(self) -> Self {
        let storage = Storage::SimdColumns;
        Self { storage, ..self }
    }

    fn layout(&self, rules: Rules) -> Layout {
        let mut layout = match (self.columns, self.rows) {
            (1, 1) => Layout::scalar(self.scalar),
            (1, rows) => Layout::vector(self.scalar, rows),
            (columns, rows) => Layout::matrix(self.scalar, columns, rows),
        };
        // encase writes the type as WGSL lays it out, whatever it is like in memory.
        if rules == Rules::Encase {
            return layout;
        }
        let column_size = match self.storage {
            Storage::Plain | Storage::Simd => self.rows * self.scalar.bytes,
            Storage::SimdColumns => SIMD_BYTES,
        };
        if let Shape::Matrix { stride, .. } = &mut layout.shape {
            *stride = column_size;
        }
        layout.size = column_size * self.columns;
        layout.align = match self.storage {
            Storage::Plain => self.scalar.bytes,
            Storage::Simd | Storage::SimdColumns => SIMD_BYTES,
        };
        layout
    }
}

/// A number of rows or columns.
fn dimension(digit: &str) -> Option<u64> {
    digit.parse().ok().filter(is_dimension)
}

fn is_dimension(count: &u64) -> bool {
    (1..=4).contains(count)
}

/// A type with one of glam's names, such as `Quat`, `UVec2` or `Mat3A`. `library` says
/// whether SIMD is in use.
fn glam_type(name: &str, library: Library) -> Option<Grid> {
    let name = match name {
        "LinearRgba" | "Srgba" => return Some(Grid::new(Scalar::F32, 1, 4)),
        "Affine3A" => return Some(Grid::new(Scalar::F32, 4, 3).with_simd_columns()),
        "Quat" => "Vec4",
        "DQuat" => "DVec4",
        other => other,
    };
    let (prefix, suffix) = name.split_once("Vec").or(name.split_once("Mat"))?;
    let scalar = match prefix {
        "" => Scalar::F32,
        "D" => Scalar::named("f64")?,
        "I" => Scalar::named("i32")?,
        "U" => Scalar::U32,
        with_width => Scalar::named(&with_width.to_lowercase())?,
    };
    let has_simd_columns = suffix == "3A";
    let rows = if has_simd_columns {
        3
    } else {
        dimension(suffix)?
    };
    let columns = if name.contains("Vec") { 1 } else { rows };

    let fills_registers = scalar == Scalar::F32 && (rows * columns).is_multiple_of(4);
    let mut grid = Grid::new(scalar, columns, rows);
    if has_simd_columns {
        grid.storage = Storage::SimdColumns;
    } else if fills_registers && library == Library::Glam {
        grid.storage = Storage::Simd;
    }
    Some(grid)
}

/// A type of cgmath, nalgebra or mint, such as `Vector3<f32>` or `SMatrix<f32, 4, 2>`.
fn generic_type(name: &str, arguments: &[Value]) -> Option<Grid> {
    let [Value::Type(element), numbers @ ..] = arguments else {
        return None;
    };
    let Shape::Scalar(scalar) = element.shape else {
        return None;
    };
    let grid = match (name, numbers) {
        ("Quaternion" | "UnitQuaternion", _) => Grid::new(scalar, 1, 4),
        ("Rad" | "Deg", _) => Grid::new(scalar, 1, 1),
        ("SVector" | "Point", [Value::Number(rows)]) => Grid::new(scalar, 1, *rows),
        ("SMatrix" | "ArrayStorage", [Value::Number(rows), Value::Number(columns)]) => {
            Grid::new(scalar, *columns, *rows)
        }
        _ => grid_from_digits(name, scalar)?,
    };
    (is_dimension(&grid.rows) && is_dimension(&grid.columns)).then_some(grid)
}

/// A type whose name ends in its size. These crates put the rows first, as in
/// `Matrix2x3`.
fn grid_from_digits(name: &str, scalar: Scalar) -> Option<Grid> {
    let (family, size) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let (rows, columns) = size.split_once('x').unwrap_or((size, size));
    let rows = dimension(rows)?;
    let columns = dimension(columns)?;
    match family {
        "Vector" | "UnitVector" | "Point" => Some(Grid::new(scalar, 1, rows)),
        "Matrix" | "ColumnMatrix" => Some(Grid::new(scalar, columns, rows)),
        // Its rows lie in memory where a shader expects columns.
        "RowMatrix" => Some(Grid::new(scalar, rows, columns)),
        _ => None,
    }
}

fn standard_type(name: &str, arguments: &[Value], rules: Rules) -> Option<Layout> {
    let is_encase = rules == Rules::Encase;
    match (name, arguments) {
        ("Vec" | "VecDeque" | "LinkedList", [Value::Type(element)]) if is_encase => {
            Some(Layout::array("", element.clone(), None))
        }
        // encase writes what a pointer points to.
        ("Box" | "Rc" | "Arc" | "Cow", [Value::Type(inner)]) if is_encase => {
            Some(Layout::clone(inner))
        }
        ("Wrapping" | "Cell" | "NonZero", [Value::Type(inner)]) => Some(Layout::clone(inner)),
        // Rust guarantees that such an `Option` keeps its `None` as zero.
        ("Option", [Value::Type(inner)]) if inner.name.starts_with("NonZero") => {
            Some(Layout::clone(inner))
        }
        ("ArrayLength", []) if is_encase => Some(Layout::scalar(Scalar::U32)),
        _ => standard_scalar(name),
    }
}

/// A scalar under a name such as `f16`, `NonZeroU32` or `AtomicI32`.
fn standard_scalar(name: &str) -> Option<Layout> {
    let scalar = match name.strip_prefix("NonZero").or(name.strip_prefix("Atomic")) {
        Some(inner) => Scalar::named(&inner.to_lowercase())?,
        None => Scalar::named(name)?,
    };
    Some(Layout {
        name: name.into(),
        ..Layout::scalar(scalar)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size_and_align(library: Library, name: &str, rules: Rules) -> (u64, u64) {
        let layout = library.layout(name, &[], rules).unwrap();
        (layout.size, layout.align)
    }

    #[test]
    fn a_vec3_is_aligned_to_16_only_by_encase() {
        assert_eq!(
            size_and_align(Library::Glam, "Vec3", Rules::Encase),
            (12, 16)
        );
        assert_eq!(size_and_align(Library::Glam, "Vec3", Rules::ReprC), (12, 4));
    }

    #[test]
    fn a_vec4_is_aligned_to_16_in_memory_only_with_simd() {
        assert_eq!(
            size_and_align(Library::Glam, "Vec4", Rules::ReprC),
            (16, 16)
        );
        assert_eq!(
            size_and_align(Library::GlamWithoutSimd, "Vec4", Rules::ReprC),
            (16, 4)
        );
    }

    #[test]
    fn a_mat3a_pads_each_column() {
        assert_eq!(
            size_and_align(Library::Glam, "Mat3A", Rules::ReprC),
            (48, 16)
        );
    }

    #[test]
    fn the_innermost_crate_in_a_path_decides() {
        let path = ["bevy", "encase", "internal"].map(String::from);
        assert_eq!(Library::of(&path), Some(Library::Standard));
    }
}
