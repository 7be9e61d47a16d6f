//! The value of one scalar, vector or matrix in a buffer. The config goes first, then a
//! `// @default` comment, then a well-known name, and last a default.

use std::sync::Arc;

use glam::Mat4;

use super::{DISTINCT_ELEMENTS, Filler, ModelField, Place};
use crate::diagnostic::Result;
use crate::layout::{Kind, Layout, is_padding};
use crate::scene::config::{Key, Node, parse_arguments};
use crate::scene::conventions::defaults;
use crate::scene::conventions::uniforms::{self, Input, Meaning};
use crate::scene::plan::bytes::{
    Content, ModelMatrix, Models, NumberField, Piece, cut_to_fit, encode,
};
use crate::scene::plan::steps::values;
use crate::scene::plan::{Control, InputFact, Origin};

impl Filler<'_> {
    pub(super) fn fill_field(&mut self, layout: &Arc<Layout>, place: &Place) -> Result<()> {
        let Some((scalar, _)) = layout.lanes() else {
            return Ok(());
        };
        if let Some(given) = place.given {
            let numbers = values::numbers_for(layout, given.node, self.job.scene.color_space())?;
            let origin = if given.is_from_comment {
                Origin::Comment
            } else {
                Origin::Config
            };
            return self.fill_users_field(layout, scalar.kind, place, numbers, origin);
        }

        let has_range = self.range(place)?.is_some();
        if !has_range && self.is_padding(place) {
            return Ok(());
        }
        match meaning_of(layout, place, has_range) {
            Some(meaning) => {
                self.fill_well_known_field(layout, place, meaning);
                Ok(())
            }
            None => {
                let numbers = numbers_of_type(layout, &defaults::value(place.name, layout));
                self.fill_users_field(layout, scalar.kind, place, numbers, Origin::Default)
            }
        }
    }

    /// Fills a field whose value is the user's to change, and gives it a control.
    fn fill_users_field(
        &mut self,
        layout: &Layout,
        kind: Kind,
        place: &Place,
        numbers: Vec<f64>,
        mut origin: Origin,
    ) -> Result<()> {
        self.put_numbers(layout, place, &numbers);
        if !is_listed(place, &origin) {
            return Ok(());
        }
        if origin == Origin::Default && !self.job.reads(place) {
            origin = Origin::Known("nothing, as it is not read".into());
        }
        let is_color = kind == Kind::Float
            && matches!(numbers.len(), 3 | 4)
            && (defaults::is_color(place.name) || self.job.annotation(place, "color").is_some());
        let control = Control {
            path: place.path.clone(),
            kind,
            lanes: numbers,
            range: self.range(place)?,
            color_space: is_color.then_some(self.job.scene.color_space()),
        };
        self.list(place, origin, Some(control));
        Ok(())
    }

    fn fill_well_known_field(&mut self, layout: &Arc<Layout>, place: &Place, meaning: Meaning) {
        let is_read = self.job.reads(place);
        let mut origin = Origin::Known(meaning.describe());
        match meaning {
            Meaning::Live(input) => {
                self.put_live(layout, place, input);
                if let Some(guess) = uniforms::guess_behind(place.holder, place.name) {
                    origin = Origin::Guessed(guess);
                }
            }
            Meaning::LiveWithModel(input) => self.put_camera_and_model(layout, place, input),
            Meaning::Model | Meaning::InverseModel => self.put_model(layout, place, meaning),
            Meaning::Scene(value) => {
                let numbers = numbers_of_type(layout, &self.job.scene.value(value, place.index));
                self.put_numbers(layout, place, &numbers);
                self.reads_lights |= is_read && value.is_of_lights();
            }
        }
        if is_read && is_listed(place, &origin) {
            self.list(place, origin, None);
        }
    }

    fn put(&mut self, place: &Place, content: Content) {
        self.pieces.push(Piece {
            offset: place.offset,
            content,
            is_read: self.job.reads(place),
        });
    }

    fn put_numbers(&mut self, layout: &Layout, place: &Place, numbers: &[f64]) {
        // Negative zero has a bit set, so this goes by the bits.
        if numbers.iter().any(|number| number.to_bits() != 0) {
            self.put(place, Content::Bytes(encode(layout, numbers)));
        }
    }

    fn put_live(&mut self, layout: &Arc<Layout>, place: &Place, input: Input) {
        let field = NumberField(layout.clone());
        self.put(place, Content::Live { input, field });
    }

    /// Puts `model` or its inverse, which does not change from frame to frame.
    fn put_model(&mut self, layout: &Arc<Layout>, place: &Place, meaning: Meaning) {
        let is_inverse = meaning == Meaning::InverseModel;
        let offset = self.job.scene.instance_offset(place.index);
        let model = Mat4::from_translation(if is_inverse { -offset } else { offset });
        self.put_numbers(
            layout,
            place,
            &numbers_of_type(layout, &model.to_cols_array()),
        );
        self.model_fields.push(ModelField {
            offset: place.offset,
            field: NumberField(layout.clone()),
            matrix: ModelMatrix {
                camera: None,
                is_inverse,
            },
        });
    }

    /// Puts a matrix such as `mvp`, which in an array includes the place of its instance.
    fn put_camera_and_model(&mut self, layout: &Arc<Layout>, place: &Place, camera: Input) {
        let Some(instance) = self.job.scene.instance(place.index) else {
            return self.put_live(layout, place, camera);
        };
        let field = NumberField(layout.clone());
        let matrix = ModelMatrix {
            camera: Some(camera),
            is_inverse: camera.is_inverse(),
        };
        self.model_fields.push(ModelField {
            offset: place.offset,
            field: field.clone(),
            matrix,
        });
        let models = Models {
            // It is this element alone, so there is no next one.
            stride: 0,
            instances: instance..instance + 1,
            grid: self.job.scene.grid(),
            matrix,
            field,
        };
        self.put(place, Content::Models(models));
    }

    /// Adds the field to those that the panel lists.
    fn list(&mut self, place: &Place, origin: Origin, control: Option<Control>) {
        let name = Key::join(&place.path[self.name_depth..]);
        self.inputs.push(InputFact {
            name,
            origin,
            control,
            is_in_later_element: place.is_in_later_element,
        });
    }

    /// What a `// @range` comment on the field says.
    fn range(&self, place: &Place) -> Result<Option<[f64; 2]>> {
        let Some(arguments) = self.job.annotation(place, "range") else {
            return Ok(None);
        };
        parse_arguments(&arguments)?.array(Node::number).map(Some)
    }

    /// Whether a field is padding. Its name is not enough: `padding_x` may be a margin
    /// that the shader draws.
    fn is_padding(&self, place: &Place) -> bool {
        let mut usages = self.job.stages.iter().map(|stage| &stage.built.usage);
        place.holder.is_some()
            && is_padding(place.name)
            && !usages.any(|usage| usage.picked_fields.contains(place.name))
    }
}

/// The well-known meaning of a field, unless the field is the user's own after all.
fn meaning_of(layout: &Layout, place: &Place, has_range: bool) -> Option<Meaning> {
    let meaning = uniforms::meaning(place.holder, place.name, layout)?;
    if has_range && uniforms::yields_to_range(meaning) {
        return None;
    }
    if place.index.is_some() && uniforms::yields_in_array(meaning, layout) {
        return None;
    }
    Some(meaning)
}

/// Whether the panel lists a field. Of an array it lists the first few elements, and only the
/// very first if the array is long and nothing sets it.
fn is_listed(place: &Place, origin: &Origin) -> bool {
    match place.index {
        None | Some(0) => true,
        Some(index) if index >= DISTINCT_ELEMENTS => false,
        Some(_) => *origin != Origin::Default || place.elements <= DISTINCT_ELEMENTS,
    }
}

/// One number for each component of `layout`, from a value of four or of four by four.
fn numbers_of_type(layout: &Layout, value: &[f32]) -> Vec<f64> {
    let numbers: Vec<f64> = value.iter().copied().map(f64::from).collect();
    cut_to_fit(layout, &numbers)
}
