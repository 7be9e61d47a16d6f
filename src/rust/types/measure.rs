//! The layout of a Rust type in a project, by encase's rules or by `repr(C)`'s. What is unknown is never guessed.

use std::collections::HashMap;
use std::sync::Arc;

use super::library::{Library, Value};
use super::project::{ItemId, Project, Target};
use super::syntax::{Argument, Definition, Expression, Type};
use crate::layout::{Field, Layout, Rules, Scalar, Shape, round_up};
use crate::source::Span;

/// Types and constants inside one another, at most. It also ends a cycle.
const DEEPEST: usize = 64;

/// Why a type has no layout.
#[derive(Clone, Debug)]
pub struct Unknown {
    pub reason: String,
    pub span: Option<Span>,
    pub help: &'static str,
}

impl Unknown {
    fn with_help(reason: String, help: &'static str) -> Self {
        Self {
            help,
            ..reason.into()
        }
    }
}

impl<T: Into<String>> From<T> for Unknown {
    fn from(reason: T) -> Self {
        Self {
            reason: reason.into(),
            span: None,
            help: "check the compiled type with `wgslive::assert_layout!`",
        }
    }
}

type Measured<T> = Result<T, Unknown>;

/// Where a type is written: in which item, and with what for that item's parameters.
struct Context {
    owner: ItemId,
    bound: Vec<(String, Value)>,
    rules: Rules,
}

pub struct Measurer<'a> {
    project: &'a Project,
    done: HashMap<(ItemId, Rules), Measured<Value>>,
    depth: usize,
}

impl<'a> Measurer<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self {
            project,
            done: HashMap::new(),
            depth: 0,
        }
    }

    pub fn layout(&mut self, id: ItemId, rules: Rules) -> Measured<Arc<Layout>> {
        self.item(id, &[], rules).and_then(as_type)
    }

    fn item(&mut self, id: ItemId, arguments: &[Value], rules: Rules) -> Measured<Value> {
        if let (true, Some(done)) = (arguments.is_empty(), self.done.get(&(id, rules))) {
            return done.clone();
        }
        if self.depth >= DEEPEST {
            return Err(format!("types nest more than {DEEPEST} deep").into());
        }
        self.depth += 1;
        let value = self
            .define(id, arguments, rules)
            .map_err(|unknown| Unknown {
                span: unknown.span.or(Some(self.project.span(id))),
                ..unknown
            });
        self.depth -= 1;
        if arguments.is_empty() {
            self.done.insert((id, rules), value.clone());
        }
        value
    }

    fn define(&mut self, id: ItemId, arguments: &[Value], rules: Rules) -> Measured<Value> {
        let item = self.project.item(id);
        let mut context = Context {
            owner: id,
            bound: vec![],
            rules,
        };
        for (index, (name, default)) in item.parameters.iter().enumerate() {
            let value = match (arguments.get(index), default) {
                (Some(value), _) => value.clone(),
                (None, Some(default)) => self.argument(default, &context)?,
                (None, None) => {
                    return Err(format!("`{}` depends on its parameter `{name}`", item.name).into());
                }
            };
            context.bound.push((name.clone(), value));
        }
        match &item.definition {
            Definition::Alias(ty) => self.ty(ty, &context).map(Value::Type),
            Definition::Const(expression) => self.number(expression, &context).map(Value::Number),
            Definition::Struct(_) => self
                .lay_out_struct(&context)
                .map(|layout| Value::Type(Arc::new(layout))),
        }
    }

    fn lay_out_struct(&mut self, context: &Context) -> Measured<Layout> {
        let (project, id) = (self.project, context.owner);
        let (name, source) = (project.name(id), &project.members[id.file].file.source);
        let (declared, traits) = project.as_struct(id).ok_or("not a struct")?;
        let encase = context.rules == Rules::Encase;
        match &declared.in_macro {
            _ if traits.conditional && !encase => {
                return Err(format!("the `repr` of `{name}` is under `#[cfg_attr]`").into());
            }
            _ if if encase { traits.encase } else { traits.repr_c } => {}
            // bitflags' structs are not found here, and other macros may do anything.
            Some(call) => {
                return Err(format!(
                    "`{name}` is made by `{call}!`, which wgslive cannot see into"
                )
                .into());
            }
            None if encase => return Err(format!("`{name}` does not derive `ShaderType`").into()),
            None => {
                return Err(Unknown::with_help(
                    format!("`{name}` has neither `#[repr(C)]` nor `#[derive(ShaderType)]`"),
                    "if its bytes go to the GPU, add one of them, since Rust may reorder the fields; or else name the partner with `// @rust(path::Type)`",
                ));
            }
        }
        let (mut fields, mut end, mut align) = (vec![], 0, 1);
        for field in &declared.fields {
            let span = Some(source.span(field.span.clone()));
            if field.conditional {
                return Err(Unknown {
                    span,
                    ..format!("the field `{}` is under `#[cfg]`", field.name).into()
                });
            }
            let measured = self.ty(&field.ty, context).map_err(|unknown| Unknown {
                span: unknown.span.or(span.clone()),
                ..unknown
            })?;
            let spelling = source.text[field.ty_span.clone()]
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            let layout = if measured.fields().is_empty() {
                Arc::new(Layout {
                    name: spelling,
                    ..(*measured).clone()
                })
            } else {
                measured
            };
            let (size, field_align) = match traits.packed {
                _ if encase => (
                    field.size.unwrap_or(layout.size),
                    field.align.unwrap_or(layout.align),
                ),
                packed => (layout.size, layout.align.min(packed.unwrap_or(u64::MAX))),
            };
            let offset = round_up(end, field_align);
            (end, align) = (offset.saturating_add(size), align.max(field_align));
            if size > 0 {
                let mut placed = Field::new(&field.name, offset, layout, span);
                if encase {
                    placed.attributes.size = field.size;
                    placed.attributes.align = field.align;
                    placed.attributes.binding = field.binding;
                }
                fields.push(placed);
            }
        }
        let align = if encase {
            align
        } else {
            align.max(traits.align.unwrap_or(1))
        };
        if end > u64::from(u32::MAX) {
            return Err(format!("`{name}` is larger than any buffer").into());
        }
        Ok(Layout {
            span: Some(project.span(id)),
            ..Layout::new(name, round_up(end, align), align, Shape::Struct(fields))
        })
    }

    fn ty(&mut self, ty: &Type, context: &Context) -> Measured<Arc<Layout>> {
        let array = |element, length| Ok(Arc::new(Layout::array("", element, length)));
        match ty {
            Type::Array(element, length) => array(
                self.ty(element, context)?,
                Some(self.number(length, context)?),
            ),
            Type::Slice(element) => array(self.ty(element, context)?, None),
            // encase writes what a reference points to.
            Type::Reference(inner) if context.rules == Rules::Encase => self.ty(inner, context),
            Type::Reference(_) => Err("a field's type is a reference".into()),
            Type::Unsupported(what) => Err(format!("a field's type is {what}").into()),
            Type::Path { segments, .. }
                if segments.last().is_some_and(|name| name == "PhantomData") =>
            {
                Ok(Arc::new(Layout::new("", 0, 1, Shape::Opaque)))
            }
            Type::Path {
                segments,
                arguments,
            } => self.path(segments, arguments, context).and_then(as_type),
        }
    }

    fn number(&mut self, expression: &Expression, context: &Context) -> Measured<u64> {
        let unknown =
            || Unknown::from("an array's length is not a constant that wgslive can work out");
        match expression {
            Expression::Number(number) => Ok(*number),
            Expression::Path(segments) => match self.path(segments, &[], context)? {
                Value::Number(number) => Ok(number),
                Value::Type(_) => Err(unknown()),
            },
            Expression::Binary(operation, operands) => operation(
                self.number(&operands[0], context)?,
                self.number(&operands[1], context)?,
            )
            .ok_or_else(unknown),
            Expression::SizeOf(ty) => Ok(self
                .ty(
                    ty,
                    &Context {
                        rules: Rules::ReprC,
                        bound: context.bound.clone(),
                        ..*context
                    },
                )?
                .size),
            Expression::Unsupported => Err(unknown()),
        }
    }

    fn argument(&mut self, argument: &Argument, context: &Context) -> Measured<Value> {
        match argument {
            Argument::Type(Type::Path {
                segments,
                arguments,
            }) => self.path(segments, arguments, context),
            Argument::Type(ty) => self.ty(ty, context).map(Value::Type),
            Argument::Const(expression) => self.number(expression, context).map(Value::Number),
        }
    }

    fn path(
        &mut self,
        segments: &[String],
        arguments: &[Argument],
        context: &Context,
    ) -> Measured<Value> {
        if let [name] = segments {
            if let Some((_, value)) = context
                .bound
                .iter()
                .find(|(parameter, _)| parameter == name)
            {
                return Ok(value.clone());
            }
            if name == "usize" || name == "isize" {
                return Err(Unknown::with_help(
                    format!("the size of `{name}` depends on the target"),
                    "use `u32` or `i32`",
                ));
            }
            if let Some(scalar) = Scalar::named(name) {
                return Ok(Value::Type(Arc::new(Layout::scalar(scalar))));
            }
        }
        let arguments = arguments
            .iter()
            .map(|argument| self.argument(argument, context))
            .collect::<Measured<Vec<_>>>()?;
        let (project, owner) = (self.project, context.owner);
        let scalar_math = project.members[owner.file].package.scalar_math;
        let mut values = vec![];
        for target in project.resolve(segments, owner.file, &project.item(owner).scope) {
            match target {
                Target::Item(id) => values.push(self.item(id, &arguments, context.rules)?),
                Target::Library(library, name) => {
                    let library = if library == Library::Glam && scalar_math {
                        Library::PlainVec
                    } else {
                        library
                    };
                    values.extend(
                        library
                            .layout(&name, &arguments, context.rules)
                            .map(|layout| Value::Type(Arc::new(layout))),
                    );
                }
            }
        }
        let agree = |a: &Value, b: &Value| match (a, b) {
            (Value::Type(a), Value::Type(b)) => a.align == b.align && a.same_bytes(b),
            (Value::Number(a), Value::Number(b)) => a == b,
            _ => false,
        };
        let name = segments.join("::");
        match values.split_first() {
            Some((first, rest)) if rest.iter().all(|other| agree(first, other)) => {
                Ok(first.clone())
            }
            Some(_) => Err(format!("`{name}` has several definitions that differ").into()),
            None => Err(format!(
                "`{name}` is not defined in the Rust source, or in a crate that wgslive knows"
            )
            .into()),
        }
    }
}

fn as_type(value: Value) -> Measured<Arc<Layout>> {
    match value {
        Value::Type(layout) => Ok(layout),
        Value::Number(_) => Err("a constant stands where a type should".into()),
    }
}
