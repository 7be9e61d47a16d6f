//! Fills a buffer field by field: from the config, a `@default` comment, a well-known name, or a value that shows.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::bytes::{Content, Filled, Lanes, ModelMatrix, Piece, conform, encode};
use super::inputs::{self, Input, Meaning};
use super::surroundings::Surroundings;
use super::unused::MORE_UNKNOWN;
use crate::diagnostic::{Code, Diagnostic, FirstWarnings, Result, count};
use crate::layout::{Kind, Layout, Shape, is_padding};
use crate::rewrite::Usage;
use crate::scene::config::{ColorSpace, Key, Node, Setting, Value, parse_arguments};
use crate::shader::{Global, Shader};
use crate::source::Span;

/// Elements past these are copies of one another, unless the config lists them.
const ELEMENTS_TOLD_APART: u64 = 16;
const MOST_FIELDS: usize = 200_000;
/// Each value in the config makes room for this many more, so that only a file's size limits its lists.
const FIELDS_PER_VALUE: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Config,
    Comment,
    /// With what wgslive supplies.
    Known(String),
    /// With what wgslive takes the input for. The log names each of these.
    Guessed(String),
    Default,
}

/// Where one input gets its value.
#[derive(Clone, Debug)]
pub struct InputFact {
    pub name: String,
    pub origin: Origin,
    /// For a value that the user owns.
    pub control: Option<Control>,
}

#[derive(Clone, Debug)]
pub struct Control {
    /// Its place in the config.
    pub path: Vec<Key>,
    pub kind: Kind,
    pub lanes: Vec<f64>,
    pub range: Option<[f64; 2]>,
    /// None unless it is a colour.
    pub color_space: Option<ColorSpace>,
}

impl Control {
    /// These lanes, as they are written into a config.
    pub fn setting(&self, lanes: &[f64]) -> Setting {
        let one = |lane: &f64| match self.kind {
            Kind::Float => Setting::Float(*lane as f32),
            Kind::Bool => Setting::Bool(*lane != 0.0),
            Kind::Signed | Kind::Unsigned => Setting::Whole(*lane as i64),
        };
        match lanes {
            [only] => one(only),
            _ if let Some(space) = self.color_space => {
                Setting::Color(lanes.iter().map(|lane| *lane as f32).collect(), space)
            }
            _ => Setting::Tuple(lanes.iter().map(one).collect()),
        }
    }

    pub fn fits(&self, setting: &Setting) -> bool {
        let lanes = setting.lanes();
        lanes.len() == self.lanes.len()
            && self.setting(&lanes).lanes() == lanes
            && (self.kind != Kind::Unsigned || lanes.iter().all(|lane| *lane >= 0.0))
    }
}

/// A variable, field or element on the way down.
#[derive(Clone)]
struct Place<'a> {
    name: &'a str,
    span: Option<&'a Span>,
    /// The variable or field around it, and that one's type.
    holders: [&'a str; 2],
    offset: u64,
    path: Vec<Key>,
    /// Of the nearest array around it.
    index: Option<u64>,
    /// Of all the arrays around it together.
    elements: u64,
    member: Option<u32>,
    given: Option<Given<'a>>,
}

/// A value that the user wrote.
#[derive(Clone, Copy)]
struct Given<'a> {
    node: &'a Node,
    is_from_comment: bool,
}

impl<'a> Given<'a> {
    /// A part of this value. `None` and `null` keep the default.
    fn part(self, node: Option<&'a Node>) -> Option<Self> {
        let node = node.filter(|node| node.value != Value::Null)?;
        Some(Self { node, ..self })
    }
}

/// What filling one variable gives.
pub struct Filling {
    pub filled: Arc<Filled>,
    pub inputs: Vec<InputFact>,
    pub warnings: Vec<Diagnostic>,
    pub reads_lights: bool,
}

/// What filling one variable goes by.
pub struct Source<'a> {
    pub shader: &'a Shader,
    pub global: &'a Global,
    pub surroundings: &'a Surroundings<'a>,
    /// Of each stage of the pass.
    pub usages: &'a [&'a Usage],
    pub open_length: u64,
}

/// `path` leads to the variable's value in the config, which is `given` if it is there.
pub fn fill(
    source: &Source,
    layout: &Arc<Layout>,
    path: Vec<Key>,
    given: Option<&Node>,
) -> Result<Filling> {
    let mut filler = Filler {
        source,
        depth: path.len() - 1,
        pieces: vec![],
        given_elements: BTreeMap::new(),
        models: vec![],
        inputs: vec![],
        unknown_fields: FirstWarnings::default(),
        reads_lights: false,
        room: MOST_FIELDS,
    };
    let place = Place {
        name: &source.global.name,
        span: source.global.span.as_ref(),
        holders: ["", ""],
        offset: 0,
        path,
        index: None,
        elements: 1,
        member: None,
        given: given.and_then(|node| {
            Given {
                node,
                is_from_comment: false,
            }
            .part(Some(node))
        }),
    };
    filler.visit(layout, place)?;
    let Filler {
        pieces,
        given_elements,
        inputs,
        unknown_fields,
        reads_lights,
        ..
    } = filler;
    let filled = Arc::new(Filled {
        size: size_with(layout, source.open_length),
        pieces,
        given_elements,
    });
    Ok(Filling {
        filled,
        inputs,
        warnings: unknown_fields.finish(MORE_UNKNOWN),
        reads_lights,
    })
}

struct Filler<'a> {
    source: &'a Source<'a>,
    /// Where the variable's own name is in a path.
    depth: usize,
    pieces: Vec<Piece>,
    given_elements: BTreeMap<Option<u32>, u64>,
    /// The model matrices in the array's element at hand.
    models: Vec<ModelField>,
    inputs: Vec<InputFact>,
    unknown_fields: FirstWarnings,
    reads_lights: bool,
    /// How many more fields may be visited.
    room: usize,
}

struct ModelField {
    offset: u64,
    slot: Lanes,
    matrix: ModelMatrix,
}

impl Filler<'_> {
    fn annotation(&self, place: &Place, name: &str) -> Option<Span> {
        self.source.shader.linked.annotation(place.span?, name)
    }

    fn is_read(&self, place: &Place) -> bool {
        self.source
            .usages
            .iter()
            .any(|usage| usage.reads_member(self.source.global.slot, place.member))
    }

    fn visit(&mut self, layout: &Arc<Layout>, place: Place) -> Result<()> {
        self.room += if place.given.is_some() {
            FIELDS_PER_VALUE
        } else {
            0
        };
        self.room = self.room.checked_sub(1).ok_or_else(|| {
            Diagnostic::error(
                Code::Limit,
                format!("the buffer has more than {MOST_FIELDS} fields to fill"),
            )
            .at(place.span.cloned(), "")
            .help("nest fewer arrays and structs")
        })?;
        // An element has its array's place in the text, but not that one's comment.
        let takes_comment =
            place.given.is_none() && matches!(place.path.last(), Some(Key::Name(_)));
        let comment = if takes_comment {
            self.annotation(&place, "default")
        } else {
            None
        };
        let default = comment.as_ref().map(parse_arguments).transpose()?;
        let given = place.given.or(default.as_ref().map(|node| Given {
            node,
            is_from_comment: true,
        }));
        let place = Place { given, ..place };
        match &layout.shape {
            Shape::Struct(_) => self.visit_fields(layout, &place),
            Shape::Array {
                element,
                stride,
                length,
            } => self.visit_elements(
                layout,
                element,
                *stride,
                length.unwrap_or(self.source.open_length),
                &place,
            ),
            _ => self
                .leaf(layout, &place)
                .map_err(|error| pointing_at_both(error, layout, &place)),
        }
    }

    fn visit_fields(&mut self, layout: &Layout, place: &Place) -> Result<()> {
        let entries = place.given.map(|given| given.node.entries()).transpose();
        let entries = entries
            .map_err(|error| pointing_at_both(error, layout, place))?
            .unwrap_or_default();
        let names: HashSet<_> = layout
            .fields()
            .iter()
            .map(|field| field.name.as_str())
            .collect();
        // A field that is renamed while the shader is edited must not stop the reload.
        for entry in entries
            .iter()
            .filter(|entry| !names.contains(entry.key.as_str()))
        {
            self.unknown_fields.add(|| {
                Diagnostic::warning(
                    Code::ConfigUnused,
                    format!("`{}` has no field `{}`", layout.name, entry.key),
                )
                .at(entry.key_span.clone(), "")
                .suggest(
                    &entry.key,
                    layout.fields().iter().map(|field| field.name.as_str()),
                )
            });
        }
        let nodes: HashMap<_, _> = entries
            .iter()
            .map(|entry| (entry.key.as_str(), &entry.node))
            .collect();
        let is_variable = place.member.is_none() && place.index.is_none();
        for (member, field) in (0..).zip(layout.fields()) {
            let next = Place {
                name: &field.name,
                span: field.span.as_ref(),
                holders: [place.name, &layout.name],
                offset: place.offset + field.offset,
                path: [&place.path[..], &[Key::Name(field.name.clone())]].concat(),
                member: if is_variable {
                    Some(member)
                } else {
                    place.member
                },
                given: place
                    .given
                    .and_then(|given| given.part(nodes.get(field.name.as_str()).copied())),
                ..*place
            };
            self.visit(&field.layout, next)?;
        }
        Ok(())
    }

    fn visit_elements(
        &mut self,
        layout: &Layout,
        element: &Arc<Layout>,
        stride: u64,
        length: u64,
        place: &Place,
    ) -> Result<()> {
        let items = place.given.map(|given| given.node.items()).transpose();
        let items = items
            .map_err(|error| pointing_at_both(error, layout, place))?
            .unwrap_or_default();
        if let Some(extra) = items.get(length as usize) {
            let message = format!("the array has room for {}", count(length as usize, "value"));
            return Err(pointing_at_both(
                extra.invalid(message, "remove the rest, or lengthen the array"),
                layout,
                place,
            ));
        }
        if place.index.is_none() {
            self.given_elements.insert(place.member, items.len() as u64);
        }
        let outer_models = std::mem::take(&mut self.models);
        // The last of these has nothing of its own, and stands for all that follow.
        let distinct = length.min(ELEMENTS_TOLD_APART.max(items.len() as u64) + 1);
        let mut pieces_before_last = 0;
        for index in 0..distinct {
            pieces_before_last = self.pieces.len();
            self.models.clear();
            let next = Place {
                offset: place.offset + index * stride,
                path: [&place.path[..], &[Key::Index(index as usize)]].concat(),
                index: Some(index),
                elements: place.elements.saturating_mul(length),
                given: place
                    .given
                    .and_then(|given| given.part(items.get(index as usize))),
                ..*place
            };
            self.visit(element, next)?;
        }
        let models = std::mem::replace(&mut self.models, outer_models);
        let is_read = self.is_read(place);
        if length > distinct && self.pieces.len() > pieces_before_last {
            let content = Content::Repeat {
                stride,
                copies: length - distinct,
            };
            self.pieces.push(Piece {
                offset: place.offset + (distinct - 1) * stride,
                content,
                is_read,
            });
            // Each instance has a place of its own, however many there are.
            let grid = self.source.surroundings.geometry.grid;
            let instances = distinct as u32..length.min(grid.instances().into()) as u32;
            for ModelField {
                offset,
                slot,
                matrix,
            } in models.into_iter().filter(|_| !instances.is_empty())
            {
                let content = Content::Models {
                    stride,
                    instances: instances.clone(),
                    grid,
                    matrix,
                    slot,
                };
                self.pieces.push(Piece {
                    offset: offset + stride,
                    content,
                    is_read,
                });
            }
        }
        Ok(())
    }

    fn leaf(&mut self, layout: &Arc<Layout>, place: &Place) -> Result<()> {
        if layout.lanes().is_none() {
            return Ok(());
        }
        let space = self.source.surroundings.color_space;
        let (lanes, origin) = match place.given {
            Some(Given {
                node,
                is_from_comment: true,
            }) => (lanes_of(node, layout, space)?, Origin::Comment),
            Some(Given {
                node,
                is_from_comment: false,
            }) => (lanes_of(node, layout, space)?, Origin::Config),
            None => {
                let has_range = self.range(place)?.is_some();
                if !has_range && self.is_padding(place) {
                    return Ok(());
                }
                self.guess(layout, place, has_range)
            }
        };
        if lanes.iter().any(|lane| lane.to_bits() != 0) {
            let content = Content::Bytes(encode(layout, &lanes));
            self.pieces.push(Piece {
                offset: place.offset,
                content,
                is_read: self.is_read(place),
            });
        }
        if is_listed(place, &origin) {
            self.note_supply(layout, place, lanes, origin)?;
        }
        Ok(())
    }

    /// Tells the panel where a field's value comes from, with a control if it is the user's to change.
    fn note_supply(
        &mut self,
        layout: &Layout,
        place: &Place,
        lanes: Vec<f64>,
        mut origin: Origin,
    ) -> Result<()> {
        let Some((scalar, _)) = layout.lanes() else {
            return Ok(());
        };
        let name = Key::join(&place.path[self.depth..]);
        if let Origin::Known(_) | Origin::Guessed(_) = origin {
            if self.is_read(place) {
                self.inputs.push(InputFact {
                    name,
                    origin,
                    control: None,
                });
            }
            return Ok(());
        }
        if origin == Origin::Default && !self.is_read(place) {
            origin = Origin::Known("nothing, as it is not read".into());
        }
        let is_color = matches!(lanes.len(), 3 | 4)
            && scalar.kind == Kind::Float
            && (inputs::is_color(place.name) || self.annotation(place, "color").is_some());
        let color_space = is_color.then_some(self.source.surroundings.color_space);
        let control = Control {
            path: place.path.clone(),
            kind: scalar.kind,
            lanes,
            range: self.range(place)?,
            color_space,
        };
        self.inputs.push(InputFact {
            name,
            origin,
            control: Some(control),
        });
        Ok(())
    }

    fn range(&self, place: &Place) -> Result<Option<[f64; 2]>> {
        self.annotation(place, "range")
            .map(|span| parse_arguments(&span)?.array(Node::number))
            .transpose()
    }

    /// A name is not enough: `padding_x` may be a margin that the shader draws.
    fn is_padding(&self, place: &Place) -> bool {
        let is_variable = place.holders[0].is_empty();
        let is_picked = self
            .source
            .usages
            .iter()
            .any(|usage| usage.picked_fields.contains(place.name));
        is_padding(place.name) && !is_variable && !is_picked
    }

    /// The value of a field that the user has given none, by its name.
    fn guess(
        &mut self,
        layout: &Arc<Layout>,
        place: &Place,
        has_range: bool,
    ) -> (Vec<f64>, Origin) {
        let is_read = self.is_read(place);
        // An array's elements are things in the scene, and those have no `time` or `width` of the picture's.
        let is_of_element = place.index.is_some() && !matches!(layout.shape, Shape::Matrix { .. });
        match inputs::meaning(&place.holders, place.name, layout) {
            // A `width` with a range is the user's own.
            Some(Meaning::Live(input)) if !has_range && !is_of_element => {
                let content = Content::Live {
                    input,
                    slot: Lanes(layout.clone()),
                };
                self.pieces.push(Piece {
                    offset: place.offset,
                    content,
                    is_read,
                });
                match inputs::guess_behind(&place.holders, place.name).filter(|_| is_read) {
                    Some(guess) => (vec![], Origin::Guessed(guess.into())),
                    None => (vec![], Origin::Known(describe(&input))),
                }
            }
            Some(Meaning::LiveWithModel(input)) if !has_range => {
                self.fill_with_camera_and_model(layout, place, input);
                (
                    vec![],
                    Origin::Known(format!("{}, with the model matrix", describe(&input))),
                )
            }
            Some(Meaning::Live(_) | Meaning::LiveWithModel(_)) | None => (
                widen(layout, inputs::fallback(place.name, layout)),
                Origin::Default,
            ),
            Some(meaning) => {
                match meaning {
                    Meaning::Model | Meaning::InverseModel => {
                        let matrix = ModelMatrix {
                            camera: None,
                            is_inverse: meaning == Meaning::InverseModel,
                        };
                        self.models.push(ModelField {
                            offset: place.offset,
                            slot: Lanes(layout.clone()),
                            matrix,
                        });
                    }
                    Meaning::NormalMatrix | Meaning::Background => {}
                    _ => self.reads_lights |= is_read,
                }
                (
                    widen(layout, self.source.surroundings.value(meaning, place.index)),
                    Origin::Known(describe(&meaning)),
                )
            }
        }
    }

    /// Fills a matrix such as `mvp`, which in an array includes the place of its instance.
    fn fill_with_camera_and_model(&mut self, layout: &Arc<Layout>, place: &Place, camera: Input) {
        let grid = self.source.surroundings.geometry.grid;
        let slot = Lanes(layout.clone());
        let content = match place.index.filter(|index| *index < grid.instances().into()) {
            Some(index) => {
                let matrix = ModelMatrix {
                    camera: Some(camera),
                    is_inverse: camera.is_inverse(),
                };
                self.models.push(ModelField {
                    offset: place.offset,
                    slot: slot.clone(),
                    matrix,
                });
                // This element alone, so there is no stride to a next one.
                let instances = index as u32..index as u32 + 1;
                Content::Models {
                    stride: 0,
                    instances,
                    grid,
                    matrix,
                    slot,
                }
            }
            None => Content::Live {
                input: camera,
                slot,
            },
        };
        self.pieces.push(Piece {
            offset: place.offset,
            content,
            is_read: self.is_read(place),
        });
    }
}

/// The panel has the first elements of an array. Of a long one that nothing fills, the very first stands for all.
fn is_listed(place: &Place, origin: &Origin) -> bool {
    match place.index {
        None | Some(0) => true,
        Some(index) if index >= ELEMENTS_TOLD_APART => false,
        Some(_) => *origin != Origin::Default || place.elements <= ELEMENTS_TOLD_APART,
    }
}

fn pointing_at_both(error: Diagnostic, layout: &Layout, place: &Place) -> Diagnostic {
    error.at(
        place.span.cloned(),
        format!("it fills this {}", layout.name),
    )
}

pub fn size_with(layout: &Layout, open_length: u64) -> u64 {
    layout.open_tail().map_or(layout.size, |(offset, stride)| {
        layout
            .size
            .max(offset.saturating_add(stride.saturating_mul(open_length)))
    })
}

fn describe(meaning: &impl std::fmt::Debug) -> String {
    format!(
        "wgslive's own {}",
        crate::layout::words(&format!("{meaning:?}")).join(" ")
    )
}

fn widen(layout: &Layout, lanes: Vec<f32>) -> Vec<f64> {
    conform(
        layout,
        &lanes.into_iter().map(f64::from).collect::<Vec<_>>(),
    )
}

/// A config value as the lanes of a scalar, vector or matrix.
pub fn lanes_of(node: &Node, layout: &Layout, space: ColorSpace) -> Result<Vec<f64>> {
    let Some((scalar, offsets)) = layout.lanes() else {
        return Ok(vec![]);
    };
    let node = node.without_newtype();
    let lane = |node: &Node| {
        let bits = (scalar.bytes * 8) as i32;
        let (least, most) = match (scalar.kind, &node.value) {
            (_, Value::Bool(on)) => return Ok(f64::from(u8::from(*on))),
            (Kind::Bool, _) => return Err(node.expected("`true` or `false`")),
            (Kind::Float, _) if bits == 16 => {
                return node.float_within(-65504.0, 65504.0).map(f64::from);
            }
            (Kind::Float, _) => return node.number(),
            (Kind::Signed, _) => (-(2_f64.powi(bits - 1)), 2_f64.powi(bits - 1) - 1.0),
            (Kind::Unsigned, _) => (0.0, 2_f64.powi(bits) - 1.0),
        };
        let number = node.number()?;
        let fits = number.fract() == 0.0 && (least..=most).contains(&number);
        fits.then_some(number)
            .ok_or_else(|| node.expected(&format!("a whole number from {least} to {most}")))
    };
    match (&layout.shape, &node.value) {
        (Shape::Scalar(_), _) => Ok(vec![lane(node)?]),
        (Shape::Vector { lanes: 3.., .. }, Value::Text(_)) if scalar.kind == Kind::Float => {
            Ok(widen(layout, node.color(space)?.into()))
        }
        (Shape::Matrix { columns, rows, .. }, Value::List(items))
            if items.len() as u64 == *columns =>
        {
            let column = Layout::vector(scalar, *rows);
            Ok(items
                .iter()
                .map(|item| lanes_of(item, &column, space))
                .collect::<Result<Vec<_>>>()?
                .concat())
        }
        (_, Value::List(items)) if items.len() == offsets.len() => items.iter().map(lane).collect(),
        _ => Err(node.expected(&format!("{} numbers", offsets.len()))),
    }
}
