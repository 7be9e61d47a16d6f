//! Reads the values in a glTF file's JSON that the `gltf` crate has no types for. Each
//! function gives `None` for a value that is missing or of another type.

use serde_json::Value;

pub fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32)
}

/// An array of exactly `N` numbers.
pub fn numbers<const N: usize>(value: &Value) -> Option<[f32; N]> {
    let numbers: Vec<f32> = value
        .as_array()?
        .iter()
        .map(number)
        .collect::<Option<_>>()?;
    numbers.try_into().ok()
}

pub fn index(value: &Value) -> Option<usize> {
    value.as_u64().map(|index| index as usize)
}
