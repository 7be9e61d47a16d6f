//! Fills a buffer. This file walks down its structs and arrays, with the user's values
//! alongside, and `fields` finds the value of each scalar, vector and matrix.

mod fields;
mod scene_values;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

pub use scene_values::SceneValues;

use super::given::GivenBuffer;
use crate::diagnostic::{Code, Diagnostic, FirstWarnings, Result, count};
use crate::layout::{Layout, OpenTail, Shape};
use crate::scene::config::{Entry, Key, Node, Value, parse_arguments};
use crate::scene::conventions::uniforms::Holder;
use crate::scene::plan::bytes::{Content, ModelMatrix, Models, NumberField, Piece};
use crate::scene::plan::steps::context::MORE_UNKNOWN;
use crate::scene::plan::steps::stages::PassStage;
use crate::scene::plan::{BufferRecipe, InputFact};
use crate::shader::{Global, Shader};
use crate::source::Span;

/// So many elements of an array are filled one by one, or as many as the config lists. The
/// rest are copies of one another.
const DISTINCT_ELEMENTS: u64 = 16;
/// Nested arrays multiply, so this limits the fields that are visited in one buffer.
const MAX_FIELDS: usize = 200_000;
/// Each value in the config makes room for this many more fields, so that only the file's
/// size limits its lists.
const FIELDS_PER_VALUE: usize = 16;

/// One variable to fill.
pub struct Job<'a> {
    pub shader: &'a Shader,
    pub global: &'a Global,
    /// All stages of the pass, since any of them may read a field.
    pub stages: &'a [PassStage],
    pub scene: SceneValues<'a>,
    /// The length of its runtime-sized array, if it has one.
    pub runtime_length: u64,
}

/// What filling one variable gives.
pub struct Filling {
    pub recipe: Arc<BufferRecipe>,
    pub inputs: Vec<InputFact>,
    pub warnings: Vec<Diagnostic>,
    pub reads_lights: bool,
}

/// A variable, a field or an element, on the way down.
#[derive(Clone)]
struct Place<'a> {
    /// An element has the name and the span of its array.
    name: &'a str,
    span: Option<&'a Span>,
    holder: Option<Holder<'a>>,
    offset: u64,
    /// Where its value is in the config, or would be.
    path: Vec<Key>,
    /// Its index in the nearest array around it.
    index: Option<u64>,
    /// Its index is not 0 in some array around it.
    is_in_later_element: bool,
    /// The product of the lengths of all arrays around it.
    elements: u64,
    /// Which member of the variable it is, or is inside.
    member: Option<u32>,
    given: Option<Given<'a>>,
}

/// A value that the user wrote.
#[derive(Clone, Copy)]
struct Given<'a> {
    node: &'a Node,
    /// It is from a `// @default` comment, and not from the config.
    is_from_comment: bool,
}

/// The state of one walk.
struct Filler<'a> {
    job: &'a Job<'a>,
    /// The index of the variable's own name in a place's path.
    name_depth: usize,
    pieces: Vec<Piece>,
    given_elements: BTreeMap<Option<u32>, u64>,
    /// The model matrices in the element that is being filled.
    model_fields: Vec<ModelField>,
    inputs: Vec<InputFact>,
    unknown_fields: FirstWarnings,
    reads_lights: bool,
    /// How many more fields may be visited.
    fields_left: usize,
}

/// A matrix in an array's element that differs from instance to instance, such as `model`.
struct ModelField {
    offset: u64,
    field: NumberField,
    matrix: ModelMatrix,
}

/// The shape of an array, with its length settled.
#[derive(Clone, Copy)]
struct Array<'a> {
    element: &'a Arc<Layout>,
    stride: u64,
    length: u64,
}

impl Job<'_> {
    /// `layout` is the variable's type.
    pub fn fill(&self, layout: &Arc<Layout>, given: GivenBuffer) -> Result<Filling> {
        let mut filler = Filler {
            job: self,
            name_depth: given.path.len() - 1,
            pieces: vec![],
            given_elements: BTreeMap::new(),
            model_fields: vec![],
            inputs: vec![],
            unknown_fields: FirstWarnings::default(),
            reads_lights: false,
            fields_left: MAX_FIELDS,
        };
        let node = given.node.as_ref().filter(|node| is_set(node));
        let variable = Place {
            name: &self.global.name,
            span: self.global.span.as_ref(),
            holder: None,
            offset: 0,
            path: given.path,
            index: None,
            is_in_later_element: false,
            elements: 1,
            member: None,
            given: node.map(|node| Given {
                node,
                is_from_comment: false,
            }),
        };
        filler.visit(layout, variable)?;
        Ok(Filling {
            recipe: Arc::new(BufferRecipe {
                size: size_with(layout, self.runtime_length),
                pieces: filler.pieces,
                given_elements: filler.given_elements,
            }),
            inputs: filler.inputs,
            warnings: filler.unknown_fields.finish(MORE_UNKNOWN),
            reads_lights: filler.reads_lights,
        })
    }

    /// The arguments of an annotation such as `// @range(0, 1)` on a place.
    fn annotation(&self, place: &Place, name: &str) -> Option<Span> {
        self.shader.linked.annotation(place.span?, name)
    }

    /// Whether any stage reads the member of the variable that the place is in.
    fn reads(&self, place: &Place) -> bool {
        let mut usages = self.stages.iter().map(|stage| &stage.built.usage);
        usages.any(|usage| usage.reads_member(self.global.slot, place.member))
    }
}

impl Filler<'_> {
    fn visit(&mut self, layout: &Arc<Layout>, place: Place) -> Result<()> {
        self.count_field(&place)?;
        let in_comment = self.default_in_comment(&place)?;
        let given = match &in_comment {
            Some(node) => Some(Given {
                node,
                is_from_comment: true,
            }),
            None => place.given,
        };
        let place = Place { given, ..place };
        match &layout.shape {
            Shape::Struct(_) => self.visit_fields(layout, &place),
            Shape::Array {
                element,
                stride,
                length,
            } => {
                let array = Array {
                    element,
                    stride: *stride,
                    length: length.unwrap_or(self.job.runtime_length),
                };
                self.visit_elements(layout, array, &place)
            }
            _ => self
                .fill_field(layout, &place)
                .map_err(|error| place.point_at_shader(error, layout)),
        }
    }

    fn count_field(&mut self, place: &Place) -> Result<()> {
        if place.given.is_some() {
            self.fields_left += FIELDS_PER_VALUE;
        }
        if self.fields_left == 0 {
            let message = format!("the buffer has more than {MAX_FIELDS} fields to fill");
            return Err(Diagnostic::error(Code::Limit, message)
                .at(place.span.cloned(), "")
                .help("nest fewer arrays and structs"));
        }
        self.fields_left -= 1;
        Ok(())
    }

    /// The value of a `// @default` comment, unless the place has a value already.
    fn default_in_comment(&self, place: &Place) -> Result<Option<Node>> {
        // An element has its array's place in the text, but not its comment.
        let is_element = matches!(place.path.last(), Some(Key::Index(_)));
        if place.given.is_some() || is_element {
            return Ok(None);
        }
        let Some(arguments) = self.job.annotation(place, "default") else {
            return Ok(None);
        };
        parse_arguments(&arguments).map(Some)
    }

    fn visit_fields(&mut self, layout: &Layout, place: &Place) -> Result<()> {
        let entries = match place.given {
            Some(given) => given
                .node
                .entries()
                .map_err(|error| place.point_at_shader(error, layout))?,
            None => &[],
        };
        self.warn_of_unknown_fields(layout, entries);
        let nodes: HashMap<&str, &Node> = entries
            .iter()
            .map(|entry| (entry.key.as_str(), &entry.node))
            .collect();
        let is_variable = place.member.is_none() && place.index.is_none();
        for (member, field) in (0..).zip(layout.fields()) {
            let inner = Place {
                name: &field.name,
                span: field.span.as_ref(),
                holder: Some(Holder {
                    name: place.name,
                    type_name: &layout.name,
                }),
                offset: place.offset + field.offset,
                path: place.path_to(Key::Name(field.name.clone())),
                member: if is_variable {
                    Some(member)
                } else {
                    place.member
                },
                given: place.given_part(nodes.get(field.name.as_str()).copied()),
                ..*place
            };
            self.visit(&field.layout, inner)?;
        }
        Ok(())
    }

    /// An unknown field is no error, because a field that is being renamed must not stop
    /// the reload.
    fn warn_of_unknown_fields(&mut self, layout: &Layout, entries: &[Entry]) {
        let names = || layout.fields().iter().map(|field| field.name.as_str());
        let known: HashSet<&str> = names().collect();
        for entry in entries
            .iter()
            .filter(|entry| !known.contains(entry.key.as_str()))
        {
            self.unknown_fields.add(|| {
                let message = format!("`{}` has no field `{}`", layout.name, entry.key);
                Diagnostic::warning(Code::ConfigUnused, message)
                    .at(entry.key_span.clone(), "")
                    .suggest(&entry.key, names())
            });
        }
    }

    fn visit_elements(&mut self, layout: &Layout, array: Array, place: &Place) -> Result<()> {
        let items = given_items(place, array.length)
            .map_err(|error| place.point_at_shader(error, layout))?;
        if place.index.is_none() {
            self.given_elements.insert(place.member, items.len() as u64);
        }
        // The last of these has no value of its own, and stands for all that follow it.
        let visited = array
            .length
            .min(DISTINCT_ELEMENTS.max(items.len() as u64) + 1);
        let outer_model_fields = std::mem::take(&mut self.model_fields);
        let mut last_is_zero = true;
        for index in 0..visited {
            let pieces_before = self.pieces.len();
            self.model_fields.clear();
            let element = Place {
                offset: place.offset + index * array.stride,
                path: place.path_to(Key::Index(index as usize)),
                index: Some(index),
                is_in_later_element: place.is_in_later_element || index > 0,
                elements: place.elements.saturating_mul(array.length),
                given: place.given_part(items.get(index as usize)),
                ..*place
            };
            self.visit(array.element, element)?;
            last_is_zero = self.pieces.len() == pieces_before;
        }
        let model_fields = std::mem::replace(&mut self.model_fields, outer_model_fields);
        if array.length > visited && !last_is_zero {
            self.repeat_last_element(array, visited, model_fields, place);
        }
        Ok(())
    }

    /// Fills the elements after the `visited` ones with copies of the last of those.
    fn repeat_last_element(
        &mut self,
        array: Array,
        visited: u64,
        model_fields: Vec<ModelField>,
        place: &Place,
    ) {
        let Array { stride, length, .. } = array;
        let is_read = self.job.reads(place);
        self.pieces.push(Piece {
            offset: place.offset + (visited - 1) * stride,
            content: Content::Repeat {
                stride,
                copies: length - visited,
            },
            is_read,
        });

        // Each instance has a place of its own, however many there are.
        let grid = self.job.scene.grid();
        let instances = visited as u32..length.min(grid.instances().into()) as u32;
        if instances.is_empty() {
            return;
        }
        for model in model_fields {
            let models = Models {
                stride,
                instances: instances.clone(),
                grid,
                matrix: model.matrix,
                field: model.field,
            };
            self.pieces.push(Piece {
                offset: model.offset + stride,
                content: Content::Models(models),
                is_read,
            });
        }
    }
}

impl<'a> Place<'a> {
    fn path_to(&self, key: Key) -> Vec<Key> {
        let mut path = Vec::with_capacity(self.path.len() + 1);
        path.extend_from_slice(&self.path);
        path.push(key);
        path
    }

    /// A field or an element of the value that the user gave to this place.
    fn given_part(&self, part: Option<&'a Node>) -> Option<Given<'a>> {
        let node = part.filter(|node| is_set(node))?;
        Some(Given {
            node,
            ..self.given?
        })
    }

    /// Makes an error in the user's value point at the shader too.
    fn point_at_shader(&self, error: Diagnostic, layout: &Layout) -> Diagnostic {
        error.at(self.span.cloned(), format!("it fills this {}", layout.name))
    }
}

/// `None` in RON and `null` in JSON keep the default.
fn is_set(node: &Node) -> bool {
    node.value != Value::Null
}

/// The values that the user has listed for an array of this length.
fn given_items<'a>(place: &Place<'a>, length: u64) -> Result<&'a [Node]> {
    let Some(given) = place.given else {
        return Ok(&[]);
    };
    let items = given.node.items()?;
    if let Some(extra) = items.get(length as usize) {
        let message = format!("the array has room for {}", count(length as usize, "value"));
        return Err(extra.invalid(message, "remove the rest, or lengthen the array"));
    }
    Ok(items)
}

/// The size of a type whose runtime-sized array, if it has one, has this length.
pub fn size_with(layout: &Layout, runtime_length: u64) -> u64 {
    let Some(OpenTail { offset, stride }) = layout.open_tail() else {
        return layout.size;
    };
    let end = offset.saturating_add(stride.saturating_mul(runtime_length));
    end.max(layout.size)
}
