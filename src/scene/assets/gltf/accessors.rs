//! The numbers behind an accessor. The gltf crate's own readers take neither quantised data nor an accessor of zeros.

use std::path::Path;
use std::sync::Arc;

use gltf::Accessor;
use gltf::accessor::DataType;
use gltf::accessor::sparse::IndexType;

use crate::diagnostic::{Diagnostic, Result};
use crate::scene::assets::mesh::{MOST_INDICES, MOST_VERTICES, broken, too_large};
use crate::source::File;

pub struct Buffers<'a> {
    /// Of the glTF file.
    pub path: &'a Path,
    pub files: Vec<Arc<File>>,
}

impl Buffers<'_> {
    pub fn view(&self, view: &gltf::buffer::View) -> Option<&[u8]> {
        self.files[view.buffer().index()]
            .bytes
            .get(view.offset()..view.offset().checked_add(view.length())?)
    }

    /// Each element as `N` floats. A lane that the accessor lacks, such as a colour's alpha, is 1.
    pub fn floats<T: From<[f32; N]> + Clone, const N: usize>(
        &self,
        accessor: &Accessor,
    ) -> Result<Vec<T>> {
        let data_type = accessor.data_type();
        let is_normalized = accessor.normalized();
        self.elements(accessor, MOST_VERTICES, |element| {
            let mut lanes = [1.0; N];
            for (lane, bytes) in lanes.iter_mut().zip(element.chunks_exact(data_type.size())) {
                *lane = float(bytes, data_type, is_normalized);
            }
            T::from(lanes)
        })
    }

    pub fn indices(&self, accessor: &Accessor) -> Result<Vec<u32>> {
        if accessor.size() > 4 || accessor.data_type() == DataType::F32 {
            return Err(broken(self.path, "its indices are not whole numbers"));
        }
        self.elements(accessor, MOST_INDICES, unsigned)
    }

    fn elements<T: Clone>(
        &self,
        accessor: &Accessor,
        most: usize,
        read: impl Fn(&[u8]) -> T,
    ) -> Result<Vec<T>> {
        let (count, size) = (accessor.count(), accessor.size());
        if count > most {
            return Err(too_large(self.path));
        }
        let mut elements = match accessor.view() {
            Some(view) => self
                .run(&view, accessor.offset(), size, count)?
                .map(&read)
                .collect(),
            None => vec![read(&vec![0; size]); count],
        };
        if let Some(sparse) = accessor.sparse() {
            let (indices, values) = (sparse.indices(), sparse.values());
            let index_size = match indices.index_type() {
                IndexType::U8 => 1,
                IndexType::U16 => 2,
                IndexType::U32 => 4,
            };
            let places = self.run(
                &indices.view(),
                indices.offset(),
                index_size,
                sparse.count(),
            )?;
            let values = self.run(&values.view(), values.offset(), size, sparse.count())?;
            for (place, value) in places.zip(values) {
                *elements
                    .get_mut(unsigned(place) as usize)
                    .ok_or_else(|| self.past_the_end())? = read(value);
            }
        }
        Ok(elements)
    }

    /// The bytes of `count` elements, each `size` long.
    fn run<'b>(
        &'b self,
        view: &gltf::buffer::View,
        offset: usize,
        size: usize,
        count: usize,
    ) -> Result<impl Iterator<Item = &'b [u8]> + use<'b>> {
        let stride = view.stride().unwrap_or(size);
        let length = count
            .checked_sub(1)
            .map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = self
            .view(view)
            .and_then(|bytes| bytes.get(offset..)?.get(..length));
        let bytes = bytes.ok_or_else(|| self.past_the_end())?;
        Ok((0..count).map(move |index| &bytes[index * stride..][..size]))
    }

    fn past_the_end(&self) -> Diagnostic {
        broken(self.path, "an accessor reaches past the end of its buffer")
    }
}

/// One to four bytes, the lowest first.
fn unsigned(bytes: &[u8]) -> u32 {
    bytes
        .iter()
        .rev()
        .fold(0, |number, byte| number << 8 | u32::from(*byte))
}

fn float(bytes: &[u8], data_type: DataType, is_normalized: bool) -> f32 {
    let bits = unsigned(bytes);
    let (value, largest) = match data_type {
        DataType::F32 => return f32::from_bits(bits),
        DataType::I8 => (f32::from(bits as i8), f32::from(i8::MAX)),
        DataType::U8 => (bits as f32, f32::from(u8::MAX)),
        DataType::I16 => (f32::from(bits as i16), f32::from(i16::MAX)),
        DataType::U16 => (bits as f32, f32::from(u16::MAX)),
        DataType::U32 => (bits as f32, u32::MAX as f32),
    };
    if is_normalized {
        (value / largest).max(-1.0)
    } else {
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_normalized_number_runs_from_minus_one_to_one() {
        assert_eq!(float(&[0x80], DataType::I8, true), -1.0);
        assert_eq!(float(&[0xff, 0x7f], DataType::I16, true), 1.0);
        assert_eq!(float(&[51], DataType::U8, true), 0.2);
    }

    #[test]
    fn any_other_whole_number_keeps_its_value() {
        assert_eq!(float(&[0xfe, 0xff], DataType::I16, false), -2.0);
    }
}
