//! Reads the numbers behind an accessor.
//!
//! The readers of the `gltf` crate take neither quantised data nor an accessor of zeros.

use gltf::Accessor;
use gltf::accessor::DataType;
use gltf::accessor::sparse::{IndexType, Sparse};
use gltf::buffer::View;

use super::buffers::Buffers;
use crate::diagnostic::{Diagnostic, Result};
use crate::scene::assets::mesh_errors::{MAX_INDICES, MAX_VERTICES, invalid_mesh, mesh_too_large};

impl Buffers<'_> {
    /// Reads each element as `N` floats. A component that the accessor lacks, such as the
    /// alpha of a colour, is 1.
    pub fn floats<T: From<[f32; N]> + Clone, const N: usize>(
        &self,
        accessor: &Accessor,
    ) -> Result<Vec<T>> {
        let data_type = accessor.data_type();
        let is_normalized = accessor.normalized();
        self.elements(accessor, MAX_VERTICES, |element| {
            let mut components = [1.0; N];
            let stored = element.chunks_exact(data_type.size());
            for (component, bytes) in components.iter_mut().zip(stored) {
                *component = if is_normalized {
                    normalized_float(bytes, data_type)
                } else {
                    float(bytes, data_type)
                };
            }
            T::from(components)
        })
    }

    /// Reads the indices of a primitive.
    pub fn indices(&self, accessor: &Accessor) -> Result<Vec<u32>> {
        if accessor.size() > size_of::<u32>() || accessor.data_type() == DataType::F32 {
            return Err(invalid_mesh(self.path, "its indices are not whole numbers"));
        }
        self.elements(accessor, MAX_INDICES, unsigned)
    }

    /// Converts the bytes of each element with `convert`.
    fn elements<T: Clone>(
        &self,
        accessor: &Accessor,
        max_count: usize,
        convert: impl Fn(&[u8]) -> T,
    ) -> Result<Vec<T>> {
        let count = accessor.count();
        let size = accessor.size();
        if count > max_count {
            return Err(mesh_too_large(self.path));
        }
        let mut elements = match accessor.view() {
            Some(view) => {
                let stored = self.element_bytes(&view, accessor.offset(), size, count)?;
                stored.map(&convert).collect()
            }
            // The specification fills an accessor that has no buffer view with zeros.
            None => vec![convert(&vec![0; size]); count],
        };
        if let Some(sparse) = accessor.sparse() {
            self.apply_sparse(&sparse, size, convert, &mut elements)?;
        }
        Ok(elements)
    }

    /// Replaces the elements that a sparse accessor lists, each of which is `size` long.
    fn apply_sparse<T>(
        &self,
        sparse: &Sparse,
        size: usize,
        convert: impl Fn(&[u8]) -> T,
        elements: &mut [T],
    ) -> Result<()> {
        let count = sparse.count();
        let indices = sparse.indices();
        let values = sparse.values();
        let index_size = match indices.index_type() {
            IndexType::U8 => 1,
            IndexType::U16 => 2,
            IndexType::U32 => 4,
        };
        let indices = self.element_bytes(&indices.view(), indices.offset(), index_size, count)?;
        let values = self.element_bytes(&values.view(), values.offset(), size, count)?;
        for (index, value) in indices.zip(values) {
            let Some(element) = elements.get_mut(unsigned(index) as usize) else {
                return Err(self.past_the_end());
            };
            *element = convert(value);
        }
        Ok(())
    }

    /// The bytes of `count` elements that are each `size` long, from `offset` in a view.
    fn element_bytes<'b>(
        &'b self,
        view: &View,
        offset: usize,
        size: usize,
        count: usize,
    ) -> Result<impl Iterator<Item = &'b [u8]> + use<'b>> {
        let stride = view.stride().unwrap_or(size);
        // The last element need not be followed by the rest of a stride.
        let length = match count.checked_sub(1) {
            Some(last) => last.saturating_mul(stride).saturating_add(size),
            None => 0,
        };
        let range = offset..offset.saturating_add(length);
        let Some(bytes) = self.view(view).and_then(|bytes| bytes.get(range)) else {
            return Err(self.past_the_end());
        };
        Ok((0..count).map(move |index| &bytes[index * stride..][..size]))
    }

    fn past_the_end(&self) -> Diagnostic {
        invalid_mesh(self.path, "an accessor reaches past the end of its buffer")
    }
}

/// Reads one to four bytes as a little-endian number.
fn unsigned(bytes: &[u8]) -> u32 {
    let mut number = 0;
    for &byte in bytes.iter().rev() {
        number = (number << 8) | u32::from(byte);
    }
    number
}

/// Reads one component. A whole number keeps its value.
fn float(bytes: &[u8], data_type: DataType) -> f32 {
    let bits = unsigned(bytes);
    match data_type {
        DataType::F32 => f32::from_bits(bits),
        DataType::I8 => f32::from(bits as i8),
        DataType::I16 => f32::from(bits as i16),
        DataType::U8 | DataType::U16 | DataType::U32 => bits as f32,
    }
}

/// Reads one component of a normalized accessor, in which the largest whole number is 1.
fn normalized_float(bytes: &[u8], data_type: DataType) -> f32 {
    let value = float(bytes, data_type);
    let largest = match data_type {
        DataType::F32 => return value,
        DataType::I8 => f32::from(i8::MAX),
        DataType::U8 => f32::from(u8::MAX),
        DataType::I16 => f32::from(i16::MAX),
        DataType::U16 => f32::from(u16::MAX),
        DataType::U32 => u32::MAX as f32,
    };
    // A signed type has one more negative value, which the specification makes -1 too.
    (value / largest).max(-1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_normalized_number_runs_from_minus_one_to_one() {
        assert_eq!(normalized_float(&[0x80], DataType::I8), -1.0);
        assert_eq!(normalized_float(&[0xff, 0x7f], DataType::I16), 1.0);
        assert_eq!(normalized_float(&[51], DataType::U8), 0.2);
    }

    #[test]
    fn any_other_whole_number_keeps_its_value() {
        assert_eq!(float(&[0xfe, 0xff], DataType::I16), -2.0);
    }
}
