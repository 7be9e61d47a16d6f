//! Fills a buffer field by field: from the config, a `@default` comment, a well-known name, or a value that shows.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::Geometry;
use super::bytes::{Filled, Piece, conform, encode};
use super::camera::light_clip_from_world;
use super::inputs::{self, Meaning};
use crate::config::{Key, LightConfig, Node, Setting, Value, parse_arguments};
use crate::diagnostic::{Diagnostic, Result, count};
use crate::layout::{Kind, Layout, Shape, is_padding};
use crate::shader::{Global, Shader};
use crate::source::Span;

/// Elements past these are copies of one another, unless the config lists them.
const ELEMENTS_TOLD_APART: u64 = 16;
const MOST_FIELDS: usize = 200_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Config,
    Comment,
    /// With what wgslive supplies.
    Known(String),
    Default,
}

/// Where one input gets its value.
#[derive(Clone, Debug)]
pub struct Supply {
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
    pub is_color: bool,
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
            _ if self.is_color => Setting::Color(lanes.iter().map(|lane| *lane as f32).collect()),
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

/// The values that well-known names take from the config.
pub struct Surroundings<'a> {
    pub lights: &'a [LightConfig],
    pub ambient: f32,
    pub background: [f32; 4],
    pub geometry: &'a Geometry,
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
    given: Option<(Node, Origin)>,
}

pub struct Filler<'a> {
    pub shader: &'a Shader,
    pub surroundings: &'a Surroundings<'a>,
    /// Whether the stage reads a member of the variable.
    pub reads: &'a dyn Fn(Option<u32>) -> bool,
    pub open_length: u64,
    pub supplies: Vec<Supply>,
    pub warnings: Vec<Diagnostic>,
    pub reads_lights: bool,
    pub pieces: Vec<Piece>,
    pub visited: usize,
}

impl Filler<'_> {
    /// `path` leads to the variable's value in the config, which is `given` if it is there.
    pub fn fill(
        &mut self,
        global: &Global,
        layout: &Arc<Layout>,
        path: Vec<Key>,
        given: Option<&Node>,
    ) -> Result<Arc<Filled>> {
        let given = given.map(|node| (node.clone(), Origin::Config));
        let place = Place {
            name: &global.name,
            span: global.span.as_ref(),
            holders: ["", ""],
            offset: 0,
            path,
            index: None,
            elements: 1,
            member: None,
            given,
        };
        let depth = place.path.len() - 1;
        self.visit(layout, place, depth)?;
        Ok(Arc::new(Filled { size: size_with(layout, self.open_length), pieces: std::mem::take(&mut self.pieces) }))
    }

    fn annotation(&self, place: &Place, name: &str) -> Option<Span> {
        self.shader.linked.annotation(place.span?, name)
    }

    fn visit(&mut self, layout: &Arc<Layout>, mut place: Place, depth: usize) -> Result<()> {
        self.visited += 1;
        if self.visited > MOST_FIELDS {
            return Err(Diagnostic::error("limit", format!("the buffer has more than {MOST_FIELDS} fields to fill"))
                .at(place.span.cloned(), "")
                .help("nest fewer arrays and structs"));
        }
        place.given.take_if(|(node, _)| node.value == Value::Null);
        if let (None, Some(Key::Name(_)), Some(comment)) =
            (&place.given, place.path.last(), self.annotation(&place, "default"))
        {
            place.given = Some((parse_arguments(&comment)?, Origin::Comment));
        }
        let declared = place.span.cloned();
        let pointing_at_both = |error: Diagnostic| error.at(declared.clone(), format!("it fills this {}", layout.name));
        let inner = |node: Option<&Node>| node.cloned().zip(place.given.as_ref().map(|(_, origin)| origin.clone()));
        let node = place.given.as_ref().map(|(node, _)| node);
        match &layout.shape {
            Shape::Struct(fields) => {
                let names: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
                let entries = node.map(Node::entries).transpose().map_err(pointing_at_both)?.unwrap_or_default();
                // A field that is renamed while the shader is edited must not stop the reload.
                for entry in entries.iter().filter(|entry| !names.contains(&entry.key.as_str())) {
                    let unused =
                        Diagnostic::warning("config-unused", format!("`{}` has no field `{}`", layout.name, entry.key));
                    self.warnings
                        .push(unused.at(entry.key_span.clone(), "").suggest(&entry.key, names.iter().copied()));
                }
                for (member, field) in (0..).zip(fields) {
                    let next = Place {
                        name: &field.name,
                        span: field.span.as_ref(),
                        holders: [place.name, &layout.name],
                        offset: place.offset + field.offset,
                        path: [&place.path[..], &[Key::Name(field.name.clone())]].concat(),
                        index: place.index,
                        elements: place.elements,
                        member: place.member.or(Some(member).filter(|_| place.index.is_none())),
                        given: inner(entries.iter().find(|entry| entry.key == field.name).map(|entry| &entry.node)),
                    };
                    self.visit(&field.layout, next, depth)?;
                }
            }
            Shape::Array { element, stride, length } => {
                let items = node.map(Node::items).transpose().map_err(pointing_at_both)?.unwrap_or_default();
                let length = length.unwrap_or(self.open_length);
                if let Some(extra) = items.get(length as usize) {
                    return Err(pointing_at_both(extra.invalid(
                        format!("the array has room for {}", count(length as usize, "value")),
                        "remove the rest, or lengthen the array",
                    )));
                }
                let has_models = element.fields().len() < 8
                    && self.surroundings.geometry.count() <= 1024
                    && matches!(element.size, 64..=256);
                let told_apart = if has_models {
                    ELEMENTS_TOLD_APART.max(self.surroundings.geometry.count().into())
                } else {
                    ELEMENTS_TOLD_APART
                };
                let distinct = length.min(told_apart.max(items.len() as u64) + 1);
                let mut before_last = 0;
                for index in 0..distinct {
                    before_last = self.pieces.len();
                    let path = [&place.path[..], &[Key::Index(index as usize)]].concat();
                    let given = inner(items.get(index as usize));
                    self.visit(
                        element,
                        Place {
                            offset: place.offset + index * stride,
                            path,
                            index: Some(index),
                            elements: place.elements.saturating_mul(length),
                            given,
                            ..place.clone()
                        },
                        depth,
                    )?;
                }
                if length > distinct && self.pieces.len() > before_last {
                    self.pieces.push(Piece::Repeat {
                        offset: place.offset + (distinct - 1) * stride,
                        stride: *stride,
                        copies: length - distinct,
                    });
                }
            }
            _ => self.leaf(layout, &place, depth).map_err(pointing_at_both)?,
        }
        Ok(())
    }

    fn leaf(&mut self, layout: &Arc<Layout>, place: &Place, depth: usize) -> Result<()> {
        let Some((scalar, _)) = layout.lanes() else { return Ok(()) };
        let is_read = (self.reads)(place.member);
        let range =
            self.annotation(place, "range").map(|span| parse_arguments(&span)?.array(Node::number)).transpose()?;
        // A `width` with a range is the user's own.
        let meaning = inputs::meaning(&place.holders, place.name, layout)
            .filter(|meaning| range.is_none() || !matches!(meaning, Meaning::Live(_)));
        let (lanes, origin) = match (&place.given, meaning) {
            (Some((node, origin)), _) => (lanes_of(node, layout)?, origin.clone()),
            (None, _) if is_padding(place.name) => return Ok(()),
            // An array's elements are things in the scene, and those have no `time` or `width` of the picture's.
            (None, Some(Meaning::Live(input)))
                if place.index.is_none() || matches!(layout.shape, Shape::Matrix { .. }) =>
            {
                self.pieces.push(Piece::Live { offset: place.offset, input, layout: layout.clone(), is_read });
                (vec![], Origin::Known(describe(&input)))
            }
            (None, Some(meaning)) if !matches!(meaning, Meaning::Live(_)) => {
                self.reads_lights |= is_read && !matches!(meaning, Meaning::Model | Meaning::Background);
                (widen(layout, self.surroundings.value(meaning, place.index)), Origin::Known(describe(&meaning)))
            }
            _ => (widen(layout, inputs::fallback(place.name, layout)), Origin::Default),
        };
        if lanes.iter().any(|lane| lane.to_bits() != 0) {
            self.pieces.push(Piece::Bytes { offset: place.offset, bytes: encode(layout, &lanes) });
        }
        let is_listed = place.index.is_none_or(|index| {
            index < ELEMENTS_TOLD_APART
                && (index == 0 || origin != Origin::Default || place.elements <= ELEMENTS_TOLD_APART)
        });
        if is_listed && (is_read || !matches!(origin, Origin::Known(_))) {
            let is_color = matches!(lanes.len(), 3 | 4)
                && scalar.kind == Kind::Float
                && (inputs::is_color(place.name) || self.annotation(place, "color").is_some());
            let owned = !matches!(origin, Origin::Known(_));
            let control =
                owned.then(|| Control { path: place.path.clone(), kind: scalar.kind, lanes, range, is_color });
            let origin = if is_read || origin != Origin::Default {
                origin
            } else {
                Origin::Known("nothing, as it is not read".into())
            };
            self.supplies.push(Supply { name: Key::join(&place.path[depth..]), origin, control });
        }
        Ok(())
    }
}

pub fn size_with(layout: &Layout, open_length: u64) -> u64 {
    layout.open_tail().map_or(layout.size, |(offset, stride)| {
        layout.size.max(offset.saturating_add(stride.saturating_mul(open_length)))
    })
}

fn describe(meaning: &impl std::fmt::Debug) -> String {
    format!("wgslive's own {}", crate::layout::words(&format!("{meaning:?}")).join(" "))
}

fn widen(layout: &Layout, lanes: Vec<f32>) -> Vec<f64> {
    conform(layout, &lanes.into_iter().map(f64::from).collect::<Vec<_>>())
}

/// A config value as the lanes of a scalar, vector or matrix.
pub fn lanes_of(node: &Node, layout: &Layout) -> Result<Vec<f64>> {
    let Some((scalar, offsets)) = layout.lanes() else { return Ok(vec![]) };
    let lane = |node: &Node| {
        let bits = (scalar.bytes * 8) as i32;
        let (least, most) = match (scalar.kind, &node.value) {
            (_, Value::Bool(on)) => return Ok(f64::from(u8::from(*on))),
            (Kind::Bool, _) => return Err(node.expected("`true` or `false`")),
            (Kind::Float, _) if bits == 16 => return node.float_within(-65504.0, 65504.0).map(f64::from),
            (Kind::Float, _) => return node.number(),
            (Kind::Signed, _) => (-(2_f64.powi(bits - 1)), 2_f64.powi(bits - 1) - 1.0),
            (Kind::Unsigned, _) => (0.0, 2_f64.powi(bits) - 1.0),
        };
        let number = node.number()?;
        let fits = number.fract() == 0.0 && (least..=most).contains(&number);
        fits.then_some(number).ok_or_else(|| node.expected(&format!("a whole number from {least} to {most}")))
    };
    match (&layout.shape, &node.value) {
        (Shape::Scalar(_), _) => Ok(vec![lane(node)?]),
        (Shape::Vector { lanes: 3.., .. }, Value::Text(_)) if scalar.kind == Kind::Float => {
            Ok(widen(layout, node.color()?.into()))
        }
        (Shape::Matrix { columns, rows, .. }, Value::List(items)) if items.len() as u64 == *columns => {
            let column = Layout::vector(scalar, *rows);
            Ok(items.iter().map(|item| lanes_of(item, &column)).collect::<Result<Vec<_>>>()?.concat())
        }
        (_, Value::List(items)) if items.len() == offsets.len() => items.iter().map(lane).collect(),
        _ => Err(node.expected(&format!("{} numbers", offsets.len()))),
    }
}

impl Surroundings<'_> {
    /// `index` picks the light or the instance, in an array of them.
    fn value(&self, meaning: Meaning, index: Option<u64>) -> Vec<f32> {
        let dark = LightConfig { direction: Vec3::NEG_Y, color: Vec3::ZERO, intensity: 1.0 };
        let light = self.lights.get(index.unwrap_or(0) as usize).unwrap_or(&dark).light();
        let (center, radius) = self.geometry.bounds();
        let way = light.direction.normalize();
        match meaning {
            Meaning::Model => {
                let shift = index
                    .filter(|index| *index < self.geometry.count().into())
                    .map(|index| self.geometry.offset(index as u32));
                Mat4::from_translation(shift.unwrap_or_default()).to_cols_array().into()
            }
            Meaning::LightDirection => way.extend(0.0).to_array().into(),
            // A default light also leans towards the camera, so that it is in view and lights the near faces.
            Meaning::LightPosition if self.lights == crate::config::default_lights() => (center
                + (super::camera::USUAL_POSITION.normalize() - way).normalize() * radius * 1.35)
                .extend(1.0)
                .to_array()
                .into(),
            Meaning::LightPosition => (center - way * radius * 1.5).extend(1.0).to_array().into(),
            Meaning::LightColor => light.color.extend(1.0).to_array().into(),
            Meaning::LightCount => vec![self.lights.len() as f32],
            Meaning::LightViewProjection => light_clip_from_world(way, center, radius).to_cols_array().into(),
            Meaning::Ambient => vec![self.ambient, self.ambient, self.ambient, 1.0],
            Meaning::Background => self.background.into(),
            Meaning::Live(_) => vec![],
        }
    }
}
