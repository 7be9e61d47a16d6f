//! Layouts of compiled Rust types, measured and not calculated.
//!
//! encase hides its offsets and gives them no names. So they are read off its work: it makes a value from bytes
//! that spell their own offsets, and each field, written out again, tells where it came from.

use std::sync::Arc;

use super::types;
use crate::layout::{Field, Layout, Rules, Shape};

/// What the macros measure of a struct.
#[doc(hidden)]
pub struct Measured {
    pub type_name: &'static str,
    pub size: usize,
    pub fields: Vec<MeasuredField>,
}

#[doc(hidden)]
pub struct MeasuredField {
    pub name: &'static str,
    pub type_name: &'static str,
    pub offset: usize,
    pub size: usize,
}

/// Two buffers whose 16-bit words hold the low and the high half of their own index.
#[doc(hidden)]
pub fn numbered_bytes(size: usize) -> [Vec<u8>; 2] {
    [0, 16].map(|shift| {
        (0..size.div_ceil(2))
            .flat_map(|word| ((word >> shift) as u16).to_le_bytes())
            .collect()
    })
}

/// The offset that a field's bytes had in [`numbered_bytes`].
#[doc(hidden)]
pub fn offset_of_bytes(written: &[Vec<u8>; 2]) -> usize {
    let [low, high] =
        [0, 1].map(|half| usize::from(u16::from_le_bytes([written[half][0], written[half][1]])));
    (high << 16 | low) * 2
}

#[doc(hidden)]
pub fn describe_field<S, F>(_: impl Fn(&S) -> *const F) -> (&'static str, usize) {
    (std::any::type_name::<F>(), size_of::<F>())
}

/// The layout of the first struct. The others are those that it holds, each before the ones that it holds itself.
#[doc(hidden)]
pub fn from_measurements(structs: Vec<Measured>, rules: Rules) -> (Arc<Layout>, Rules) {
    let mut known: Vec<(&str, Arc<Layout>)> = vec![];
    for measured in structs.into_iter().rev() {
        let field = |field: &MeasuredField| {
            let layout = types::compiled_type(field.type_name, field.size as u64, rules, &known);
            Field::new(
                field.name.trim_start_matches("r#"),
                field.offset as u64,
                layout,
                None,
            )
        };
        let mut fields: Vec<_> = measured.fields.iter().map(field).collect();
        fields.sort_by_key(|field| field.offset);
        let align = fields
            .iter()
            .map(|field| field.layout.align)
            .max()
            .unwrap_or(1);
        let name = types::short_name(measured.type_name);
        known.push((
            measured.type_name,
            Arc::new(Layout::new(
                name,
                measured.size as u64,
                align,
                Shape::Struct(fields),
            )),
        ));
    }
    (
        known.pop().expect("the macro takes at least one struct").1,
        rules,
    )
}

/// The [`Layout`] of a compiled type, and its [`Rules`]. See [`assert_layout!`](crate::assert_layout) for the syntax.
#[macro_export]
macro_rules! layout_of {
    (encase $($ty:path { $($field:ident),+ $(,)? }),+) => {
        $crate::rust::compiled::from_measurements(vec![$({
            let size = <$ty as ::encase::ShaderType>::min_size().get() as usize;
            let values = $crate::rust::compiled::numbered_bytes(size)
                .map(|bytes| ::encase::StorageBuffer::new(bytes).create::<$ty>().expect("encase reads its own size"));
            $crate::layout_of!(@all_named $ty, $($field)+);
            let fields = vec![$({
                let written = [0, 1].map(|half| {
                    let mut buffer = ::encase::StorageBuffer::new(Vec::<u8>::new());
                    buffer.write(&values[half].$field).expect("a vector grows");
                    buffer.into_inner()
                });
                $crate::rust::compiled::MeasuredField {
                    name: stringify!($field),
                    type_name: ::std::any::type_name_of_val(&values[0].$field),
                    offset: $crate::rust::compiled::offset_of_bytes(&written),
                    size: written[0].len(),
                }
            }),+];
            $crate::rust::compiled::Measured { type_name: ::std::any::type_name::<$ty>(), size, fields }
        }),+], $crate::layout::Rules::Encase)
    };
    (repr_c $($ty:path { $($field:ident),+ $(,)? }),+) => {
        $crate::rust::compiled::from_measurements(vec![$({
            $crate::layout_of!(@all_named $ty, $($field)+);
            let fields = vec![$({
                let (type_name, size) = $crate::rust::compiled::describe_field(|value: &$ty| &raw const value.$field);
                let offset = ::std::mem::offset_of!($ty, $field);
                $crate::rust::compiled::MeasuredField { name: stringify!($field), type_name, offset, size }
            }),+];
            let (type_name, size) = (::std::any::type_name::<$ty>(), ::std::mem::size_of::<$ty>());
            $crate::rust::compiled::Measured { type_name, size, fields }
        }),+], $crate::layout::Rules::ReprC)
    };
    // A field that the list leaves out is a compile error.
    (@all_named $ty:path, $($field:ident)+) => {
        let _ = |value: $ty| {
            let $ty { $($field: _),+ } = value;
        };
    };
}
