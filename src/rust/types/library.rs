//! The layouts of the types of well-known crates, whose source is not at hand.

use std::sync::Arc;

use crate::layout::{Layout, Rules, Scalar, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    /// glam, and the engines that export it.
    Glam,
    /// Types with glam's names that are plain arrays of scalars.
    PlainVec,
    /// cgmath, nalgebra and mint, which take the scalar as a parameter.
    Generic,
    Basic,
}

/// A generic argument, resolved.
#[derive(Clone, Debug)]
pub enum Value {
    Type(Arc<Layout>),
    Number(u64),
}

impl Library {
    /// The crate that a path leads into, perhaps through another that exports it.
    pub fn of(path: &[String]) -> Option<Self> {
        path.iter()
            .rev()
            .find_map(|segment| match segment.as_str() {
                "glam" | "bevy" | "bevy_math" | "bevy_color" | "bevy_render" | "macroquad" => {
                    Some(Self::Glam)
                }
                "nalgebra_glm" | "ultraviolet" => Some(Self::PlainVec),
                "cgmath" | "nalgebra" | "mint" => Some(Self::Generic),
                "std" | "core" | "alloc" | "half" | "encase" => Some(Self::Basic),
                _ => None,
            })
    }

    pub fn layout(self, name: &str, arguments: &[Value], rules: Rules) -> Option<Layout> {
        let grid = match self {
            Self::Basic => return basic(name, arguments, rules),
            Self::Glam => glam_like(name, true),
            Self::PlainVec => glam_like(name, false),
            Self::Generic => generic(name, arguments),
        };
        grid.map(|grid| grid.layout(rules))
    }
}

/// A scalar, vector or matrix, and what SIMD does to it in memory.
struct Grid {
    scalar: Scalar,
    columns: u64,
    rows: u64,
    padded_columns: bool,
    simd: bool,
}

impl Grid {
    fn new(scalar: Scalar, columns: u64, rows: u64) -> Self {
        Self {
            scalar,
            columns,
            rows,
            padded_columns: false,
            simd: false,
        }
    }

    fn layout(self, rules: Rules) -> Layout {
        let Self {
            scalar,
            columns,
            rows,
            ..
        } = self;
        let mut layout = match (columns, rows) {
            (1, 1) => Layout::scalar(scalar),
            (1, _) => Layout::vector(scalar, rows),
            _ => Layout::matrix(scalar, columns, rows),
        };
        if rules == Rules::ReprC {
            let column = if self.padded_columns {
                16
            } else {
                rows * scalar.bytes
            };
            if let Shape::Matrix { stride, .. } = &mut layout.shape {
                *stride = column;
            }
            (layout.size, layout.align) =
                (column * columns, if self.simd { 16 } else { scalar.bytes });
        }
        layout
    }
}

fn dimension(digit: &str) -> Option<u64> {
    digit.parse().ok().filter(|n| (1..=4).contains(n))
}

fn glam_like(name: &str, has_simd: bool) -> Option<Grid> {
    let name = match name {
        "LinearRgba" | "Srgba" => return Some(Grid::new(Scalar::F32, 1, 4)),
        "Affine3A" => {
            return Some(Grid {
                padded_columns: true,
                simd: true,
                ..Grid::new(Scalar::F32, 4, 3)
            });
        }
        "Quat" => "Vec4",
        "DQuat" => "DVec4",
        other => other,
    };
    let (prefix, size, is_matrix) =
        [("Vec", false), ("Mat", true)]
            .iter()
            .find_map(|(word, is_matrix)| {
                name.split_once(word)
                    .map(|(prefix, size)| (prefix, size, *is_matrix))
            })?;
    let scalar = Scalar::named(&match prefix {
        "" => "f32".into(),
        "D" => "f64".into(),
        "I" | "U" => prefix.to_lowercase() + "32",
        sized => sized.to_lowercase(),
    })?;
    let padded_columns = size == "3A";
    let rows = if padded_columns { 3 } else { dimension(size)? };
    let columns = if is_matrix { rows } else { 1 };
    let simd = has_simd && scalar == Scalar::F32 && (rows * columns).is_multiple_of(4);
    Some(Grid {
        scalar,
        columns,
        rows,
        padded_columns,
        simd: simd || padded_columns,
    })
}

fn generic(name: &str, arguments: &[Value]) -> Option<Grid> {
    let Some(Value::Type(element)) = arguments.first() else {
        return None;
    };
    let Shape::Scalar(scalar) = element.shape else {
        return None;
    };
    let (rows, columns) = match (name, &arguments[1..]) {
        ("Quaternion" | "UnitQuaternion", _) => (4, 1),
        ("Rad" | "Deg", _) => (1, 1),
        ("SVector" | "Point", [Value::Number(rows)]) => (*rows, 1),
        ("SMatrix" | "ArrayStorage", [Value::Number(rows), Value::Number(columns)]) => {
            (*rows, *columns)
        }
        _ => {
            let (family, size) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
            let (rows, columns) = size.split_once('x').unwrap_or((size, size));
            let (rows, columns) = (dimension(rows)?, dimension(columns)?);
            match family {
                "Vector" | "UnitVector" | "Point" => (rows, 1),
                "Matrix" | "ColumnMatrix" => (rows, columns),
                "RowMatrix" => (columns, rows),
                _ => return None,
            }
        }
    };
    (1..=4)
        .contains(&rows.min(columns))
        .then_some(())
        .filter(|()| rows.max(columns) <= 4)?;
    Some(Grid::new(scalar, columns, rows))
}

fn basic(name: &str, arguments: &[Value], rules: Rules) -> Option<Layout> {
    match (name, arguments, rules) {
        ("Vec" | "VecDeque" | "LinkedList", [Value::Type(element)], Rules::Encase) => {
            Some(Layout::array("", element.clone(), None))
        }
        ("Box" | "Rc" | "Arc" | "Cow", [Value::Type(inner)], Rules::Encase)
        | ("Wrapping" | "Cell" | "NonZero", [Value::Type(inner)], _) => Some((**inner).clone()),
        ("Option", [Value::Type(inner)], _) if inner.name.starts_with("NonZero") => {
            Some((**inner).clone())
        }
        ("ArrayLength", [], Rules::Encase) => Scalar::named("u32").map(Layout::scalar),
        _ => {
            let plain = name
                .strip_prefix("NonZero")
                .or(name.strip_prefix("Atomic"))
                .map_or(name.into(), str::to_lowercase);
            Scalar::named(&plain).map(|scalar| Layout {
                name: name.into(),
                ..Layout::scalar(scalar)
            })
        }
    }
}
