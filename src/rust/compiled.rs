//! Layouts of compiled Rust types, measured and not calculated.
//!
//! [`layout_of!`](crate::layout_of) expands in the user's crate, and reaches all that it
//! needs through this module. Nothing here is meant to be called by hand.
//!
//! encase has no public way to ask for a field's offset. So it is made to read a value
//! from a buffer in which each word holds its own index. When one field of that value is
//! written out again, its first word tells where in the buffer the field lay.

use std::sync::Arc;

pub use crate::layout::Rules;

use super::types::{KnownStruct, compiled_type, short_name};
use crate::layout::{Field, Layout, Shape};

/// Where the bytes of a compiled type lie. [`layout_of!`](crate::layout_of) measures it,
/// and [`check_layout`](crate::check_layout) takes it.
#[derive(Clone, Debug)]
pub struct CompiledLayout {
    #[doc(hidden)]
    pub layout: Arc<Layout>,
    #[doc(hidden)]
    pub rules: Rules,
}

/// What the macro measures of a struct.
#[doc(hidden)]
pub struct MeasuredStruct {
    pub type_name: &'static str,
    pub size: usize,
    pub fields: Vec<MeasuredField>,
}

/// What the macro measures of a field.
#[doc(hidden)]
pub struct MeasuredField {
    pub name: &'static str,
    pub type_name: &'static str,
    pub offset: usize,
    pub size: usize,
}

impl MeasuredField {
    /// A field of a `repr(C)` struct. `_access` is never called. It only names the
    /// field's type, and gives a raw pointer since a packed field allows no reference.
    pub fn in_memory<S, F>(
        name: &'static str,
        offset: usize,
        _access: impl Fn(&S) -> *const F,
    ) -> Self {
        Self {
            name,
            type_name: std::any::type_name::<F>(),
            offset,
            size: size_of::<F>(),
        }
    }

    /// A field of an encase struct. `written` is the field as encase writes it, for the
    /// two values that were read from [`numbered_bytes`].
    pub fn written(name: &'static str, type_name: &'static str, written: [Vec<u8>; 2]) -> Self {
        let first_word = |bytes: &[u8]| usize::from(u16::from_le_bytes([bytes[0], bytes[1]]));
        let [low, high] = &written;
        let word_index = (first_word(high) << u16::BITS) | first_word(low);
        Self {
            name,
            type_name,
            offset: word_index * size_of::<u16>(),
            size: low.len(),
        }
    }
}

/// Two buffers of 16-bit words. In the first, each word holds the low half of its own
/// index, and in the second the high half.
pub fn numbered_bytes(size: usize) -> [Vec<u8>; 2] {
    let word_count = size.div_ceil(size_of::<u16>());
    [0, u16::BITS].map(|shift| {
        (0..word_count)
            .flat_map(|index| ((index >> shift) as u16).to_le_bytes())
            .collect()
    })
}

/// The layout of the first struct, with `rules`. The other structs are those inside it,
/// each listed before the ones that it holds itself.
pub fn from_measurements(structs: Vec<MeasuredStruct>, rules: Rules) -> CompiledLayout {
    let mut known = vec![];
    for measured in structs.iter().rev() {
        known.push(KnownStruct {
            type_name: measured.type_name,
            layout: Arc::new(struct_layout(measured, rules, &known)),
        });
    }
    let outermost = known.pop().expect("the macro takes at least one struct");
    CompiledLayout {
        layout: outermost.layout,
        rules,
    }
}

fn struct_layout(measured: &MeasuredStruct, rules: Rules, known: &[KnownStruct]) -> Layout {
    let mut fields = vec![];
    let mut align = 1;
    for field in &measured.fields {
        let name = field.name.trim_start_matches("r#");
        let layout = compiled_type(field.type_name, field.size as u64, rules, known);
        align = align.max(layout.align);
        fields.push(Field::new(name, field.offset as u64, layout, None));
    }
    fields.sort_by_key(|field| field.offset);
    let name = short_name(measured.type_name);
    Layout::new(name, measured.size as u64, align, Shape::Struct(fields))
}

/// Measures a compiled type, and gives a [`CompiledLayout`].
///
/// See [`assert_layout!`](crate::assert_layout) for the syntax.
#[macro_export]
macro_rules! layout_of {
    // The calls to encase stand here, so that they go to the user's own version of it.
    (encase $($ty:path { $($field:ident),+ $(,)? }),+) => {{
        use $crate::macro_support as __compiled;
        let structs = vec![$({
            $crate::layout_of!(@require_all_fields $ty, $($field)+);
            let size = <$ty as ::encase::ShaderType>::min_size().get() as usize;
            let values = __compiled::numbered_bytes(size).map(|bytes| {
                let buffer = ::encase::StorageBuffer::new(bytes);
                buffer.create::<$ty>().expect("encase reads its own size")
            });
            let fields = vec![$({
                let written = values.each_ref().map(|value| {
                    let mut buffer = ::encase::StorageBuffer::new(Vec::<u8>::new());
                    buffer.write(&value.$field).expect("a vector grows");
                    buffer.into_inner()
                });
                let type_name = ::std::any::type_name_of_val(&values[0].$field);
                __compiled::MeasuredField::written(stringify!($field), type_name, written)
            }),+];
            let type_name = ::std::any::type_name::<$ty>();
            __compiled::MeasuredStruct { type_name, size, fields }
        }),+];
        __compiled::from_measurements(structs, __compiled::Rules::Encase)
    }};
    (repr_c $($ty:path { $($field:ident),+ $(,)? }),+) => {{
        use $crate::macro_support as __compiled;
        let structs = vec![$({
            $crate::layout_of!(@require_all_fields $ty, $($field)+);
            let size = ::std::mem::size_of::<$ty>();
            let fields = vec![$(
                __compiled::MeasuredField::in_memory(
                    stringify!($field),
                    ::std::mem::offset_of!($ty, $field),
                    |value: &$ty| &raw const value.$field,
                )
            ),+];
            let type_name = ::std::any::type_name::<$ty>();
            __compiled::MeasuredStruct { type_name, size, fields }
        }),+];
        __compiled::from_measurements(structs, __compiled::Rules::ReprC)
    }};
    // This pattern does not compile if the list leaves a field out.
    (@require_all_fields $ty:path, $($field:ident)+) => {
        let _ = |value: $ty| {
            let $ty { $($field: _),+ } = value;
        };
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_tells_its_offset_even_past_the_range_of_one_word() {
        let offset = 200_000;
        let written = numbered_bytes(offset + 4).map(|bytes| bytes[offset..].to_vec());
        let field = MeasuredField::written("a", "u32", written);
        assert_eq!((field.offset, field.size), (offset, 4));
    }

    #[test]
    fn a_packed_struct_is_measured_with_its_fields_in_any_order() {
        #[repr(C, packed)]
        struct Packed {
            r#type: u8,
            value: f32,
        }
        let CompiledLayout { layout, .. } = crate::layout_of!(repr_c Packed { value, r#type });
        let fields = layout.fields().iter();
        let places: Vec<_> = fields.map(|field| (&*field.name, field.offset)).collect();
        assert_eq!(places, [("type", 0), ("value", 1)]);
    }
}
