//! A value in the config as the numbers of a WGSL scalar, vector or matrix.

use crate::diagnostic::Result;
use crate::layout::{Kind, Layout, Scalar, Shape};
use crate::scene::config::{ColorSpace, Node, Value};
use crate::scene::plan::bytes::cut_to_fit;

const LARGEST_F16: f32 = 65504.0;

/// One number for each component of `layout`. A hex colour is converted into `space`.
pub fn numbers_for(layout: &Layout, node: &Node, space: ColorSpace) -> Result<Vec<f64>> {
    let Some((scalar, offsets)) = layout.lanes() else {
        return Ok(vec![]);
    };
    let node = node.without_newtype();
    match (&layout.shape, &node.value) {
        (Shape::Scalar(_), _) => Ok(vec![number_for(scalar, node)?]),
        (Shape::Vector { lanes: 3.., .. }, Value::Text(_)) if scalar.kind == Kind::Float => {
            Ok(cut_to_fit(layout, &node.color(space)?.map(f64::from)))
        }
        (Shape::Matrix { columns, rows, .. }, Value::List(items))
            if items.len() as u64 == *columns =>
        {
            let column = Layout::vector(scalar, *rows);
            let mut numbers = vec![];
            for item in items {
                numbers.extend(numbers_for(&column, item, space)?);
            }
            Ok(numbers)
        }
        (_, Value::List(items)) if items.len() == offsets.len() => {
            items.iter().map(|item| number_for(scalar, item)).collect()
        }
        _ => Err(node.expected(&format!("{} numbers", offsets.len()))),
    }
}

fn number_for(scalar: Scalar, node: &Node) -> Result<f64> {
    // A buffer cannot hold a `bool`, so shaders use numbers for their switches.
    if let Value::Bool(is_on) = node.value {
        return Ok(f64::from(u8::from(is_on)));
    }
    let bits = (scalar.bytes * 8) as i32;
    match scalar.kind {
        Kind::Bool => Err(node.expected("`true` or `false`")),
        Kind::Float if bits == 16 => node.float_within(-LARGEST_F16, LARGEST_F16).map(f64::from),
        Kind::Float => node.number(),
        Kind::Signed => {
            let half_range = 2_f64.powi(bits - 1);
            whole_number(node, -half_range, half_range - 1.0)
        }
        Kind::Unsigned => whole_number(node, 0.0, 2_f64.powi(bits) - 1.0),
    }
}

fn whole_number(node: &Node, least: f64, most: f64) -> Result<f64> {
    let number = node.number()?;
    if number.fract() != 0.0 || !(least..=most).contains(&number) {
        return Err(node.expected(&format!("a whole number from {least} to {most}")));
    }
    Ok(number)
}
