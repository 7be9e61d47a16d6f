//! The layout of a Rust type in a project, by the rules of encase or of `repr(C)`.
//!
//! What is unknown is never guessed. It gives an [`Unknown`], which says why.

use std::collections::HashMap;
use std::sync::Arc;

use super::library::{Library, Value};
use super::project::{ItemId, Project};
use super::resolve::{Resolution, resolve};
use super::syntax::{self, Argument, Definition, Expression, Struct, StructAttributes, Type};
use crate::layout::{Field, FieldAttributes, Layout, Rules, Scalar, Shape, round_up};
use crate::source::Span;

/// How deeply types and constants may nest. This limit also ends a cycle.
const DEEPEST: usize = 64;

/// Why a type has no layout, or why it is not known which type to measure.
#[derive(Clone, Debug)]
pub struct Unknown {
    /// It completes the sentence "`S` is not judged: ".
    pub reason: String,
    /// The innermost field or item that is at fault.
    pub span: Option<Span>,
    /// The text of the `help:` line.
    pub help: &'static str,
}

impl Unknown {
    fn with_help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    /// Blames `span`, unless something inside it has been blamed already.
    fn or_at(self, span: Span) -> Self {
        let span = self.span.or(Some(span));
        Self { span, ..self }
    }
}

/// A reason with no place yet, and with the help that suits any type.
impl<T: Into<String>> From<T> for Unknown {
    fn from(reason: T) -> Self {
        Self {
            reason: reason.into(),
            span: None,
            help: "check the compiled type with `wgslive::assert_layout!`",
        }
    }
}

type Result<T> = std::result::Result<T, Unknown>;

/// Where a type or an expression is written.
#[derive(Clone)]
struct Context<'a> {
    /// The item around it.
    owner: ItemId,
    /// The values of that item's generic parameters, by name.
    parameters: Vec<(&'a str, Value)>,
    rules: Rules,
}

/// Measures the types of a project, and remembers the results.
pub struct Measurer<'a> {
    project: &'a Project,
    /// The items that have been evaluated with no generic arguments.
    done: HashMap<(ItemId, Rules), Result<Value>>,
    /// How many items are being evaluated, one inside another.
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

    /// The layout of a struct, an alias or an enum.
    pub fn layout(&mut self, id: ItemId, rules: Rules) -> Result<Arc<Layout>> {
        as_type(self.item(id, &[], rules)?)
    }

    /// What an item stands for with these generic arguments.
    fn item(&mut self, id: ItemId, arguments: &[Value], rules: Rules) -> Result<Value> {
        if arguments.is_empty()
            && let Some(done) = self.done.get(&(id, rules))
        {
            return done.clone();
        }
        if self.depth >= DEEPEST {
            return Err(format!("types nest more than {DEEPEST} deep").into());
        }
        self.depth += 1;
        let value = self.definition(id, arguments, rules);
        self.depth -= 1;

        let value = value.map_err(|unknown| unknown.or_at(self.project.span(id)));
        if arguments.is_empty() {
            self.done.insert((id, rules), value.clone());
        }
        value
    }

    fn definition(&mut self, id: ItemId, arguments: &[Value], rules: Rules) -> Result<Value> {
        let context = self.bind_parameters(id, arguments, rules)?;
        Ok(match &self.project.item(id).definition {
            Definition::Alias(ty) => Value::Type(self.ty(ty, &context)?),
            Definition::Const(expression) => Value::Number(self.number(expression, &context)?),
            Definition::Struct(declared) => Value::Type(self.structure(declared, &context)?),
        })
    }

    /// The context inside an item, where each parameter has its argument or its default.
    fn bind_parameters(
        &mut self,
        owner: ItemId,
        arguments: &[Value],
        rules: Rules,
    ) -> Result<Context<'a>> {
        let item = self.project.item(owner);
        let mut context = Context {
            owner,
            parameters: vec![],
            rules,
        };
        for (index, parameter) in item.parameters.iter().enumerate() {
            let name = parameter.name.as_str();
            let value = match (arguments.get(index), &parameter.default) {
                (Some(value), _) => value.clone(),
                (None, Some(default)) => self.argument(default, &context)?,
                (None, None) => {
                    return Err(format!("`{}` depends on its parameter `{name}`", item.name).into());
                }
            };
            context.parameters.push((name, value));
        }
        Ok(context)
    }

    /// Lays out the struct that owns `context`.
    fn structure(&mut self, declared: &Struct, context: &Context) -> Result<Arc<Layout>> {
        let name = self.project.name(context.owner);
        let attributes = self.project.attributes_of(declared);
        check_rules_apply(name, declared, attributes, context.rules)?;

        let largest_align = attributes.packed.unwrap_or(u64::MAX);
        let mut fields = vec![];
        let mut end = 0;
        let mut struct_align = match context.rules {
            Rules::Encase => 1,
            Rules::ReprC => attributes.align.unwrap_or(1).max(1),
        };
        for declared_field in &declared.fields {
            let mut field = self.field(declared_field, context)?;
            let size = field.attributes.size.unwrap_or(field.layout.size);
            let align = match context.rules {
                Rules::Encase => field.attributes.align.unwrap_or(field.layout.align),
                Rules::ReprC => field.layout.align.min(largest_align),
            };
            field.offset = round_up(end, align);
            end = field.offset.saturating_add(size);
            struct_align = struct_align.max(align);
            if size > 0 {
                fields.push(field);
            }
        }
        if end > u64::from(u32::MAX) {
            return Err(format!("`{name}` is larger than any buffer").into());
        }
        let size = round_up(end, struct_align);
        Ok(Arc::new(Layout {
            span: Some(self.project.span(context.owner)),
            ..Layout::new(name, size, struct_align, Shape::Struct(fields))
        }))
    }

    /// A field with its type and attributes. It has no offset yet.
    fn field(&mut self, declared: &syntax::Field, context: &Context) -> Result<Field> {
        let source = self.project.source(context.owner);
        let span = source.span(declared.span.clone());
        if declared.is_conditional {
            let reason = format!("the field `{}` is under `#[cfg]`", declared.name);
            return Err(Unknown::from(reason).or_at(span));
        }
        let mut layout = self
            .ty(&declared.ty, context)
            .map_err(|unknown| unknown.or_at(span.clone()))?;
        // A struct keeps its own name. Any other type is named as the user has spelt it.
        if !layout.has_fields() {
            let words: Vec<_> = source.text[declared.ty_span.clone()]
                .split_whitespace()
                .collect();
            Arc::make_mut(&mut layout).name = words.join(" ");
        }
        let mut field = Field::new(&declared.name, 0, layout, Some(span));
        if context.rules == Rules::Encase {
            field.attributes = FieldAttributes {
                size: declared.size,
                align: declared.align,
                binding: declared.binding,
                ..FieldAttributes::default()
            };
        }
        Ok(field)
    }

    fn ty(&mut self, ty: &Type, context: &Context) -> Result<Arc<Layout>> {
        match ty {
            Type::Array(element, length) => {
                let element = self.ty(element, context)?;
                let length = self.number(length, context)?;
                Ok(Arc::new(Layout::array("", element, Some(length))))
            }
            Type::Slice(element) => {
                let element = self.ty(element, context)?;
                Ok(Arc::new(Layout::array("", element, None)))
            }
            // encase writes what a reference points to.
            Type::Reference(inner) if context.rules == Rules::Encase => self.ty(inner, context),
            Type::Reference(_) => Err("a field's type is a reference".into()),
            Type::Unsupported(what) => Err(format!("a field's type is {what}").into()),
            Type::Path {
                segments,
                arguments,
            } => {
                // It has no bytes, so its argument need not be known.
                if segments.last().is_some_and(|name| name == "PhantomData") {
                    return Ok(Arc::new(Layout::new("", 0, 1, Shape::Opaque)));
                }
                as_type(self.path(segments, arguments, context)?)
            }
        }
    }

    fn number(&mut self, expression: &Expression, context: &Context) -> Result<u64> {
        let number = match expression {
            Expression::Number(number) => Some(*number),
            Expression::Path(segments) => match self.path(segments, &[], context)? {
                Value::Number(number) => Some(number),
                Value::Type(_) => None,
            },
            Expression::Binary(operation, operands) => {
                let [left, right] = &**operands;
                operation(self.number(left, context)?, self.number(right, context)?)
            }
            Expression::SizeOf(ty) => {
                // `size_of` measures a type in memory, even inside a struct for encase.
                let in_memory = Context {
                    rules: Rules::ReprC,
                    ..context.clone()
                };
                Some(self.ty(ty, &in_memory)?.size)
            }
            Expression::Unsupported => None,
        };
        number.ok_or_else(|| "an array's length is not a constant that wgslive can work out".into())
    }

    fn argument(&mut self, argument: &Argument, context: &Context) -> Result<Value> {
        match argument {
            Argument::Type(Type::Path {
                segments,
                arguments,
            }) => self.path(segments, arguments, context),
            Argument::Type(ty) => self.ty(ty, context).map(Value::Type),
            Argument::Const(expression) => self.number(expression, context).map(Value::Number),
        }
    }

    /// The type or the constant that a path stands for.
    fn path(
        &mut self,
        segments: &[String],
        arguments: &[Argument],
        context: &Context,
    ) -> Result<Value> {
        if let [name] = segments
            && let Some(value) = parameter_or_primitive(name, context)?
        {
            return Ok(value);
        }
        let mut values = vec![];
        for argument in arguments {
            values.push(self.argument(argument, context)?);
        }
        let meanings = self.meanings(segments, &values, context)?;
        let problem = match meanings.split_first() {
            Some((first, rest)) if rest.iter().all(|other| agree(first, other)) => {
                return Ok(first.clone());
            }
            Some(_) => "has several definitions that differ",
            None => "is not defined in the Rust source, or in a crate that wgslive knows",
        };
        Err(format!("`{}` {problem}", segments.join("::")).into())
    }

    /// The value of each item that a path may mean, in the project or in a library.
    fn meanings(
        &mut self,
        segments: &[String],
        arguments: &[Value],
        context: &Context,
    ) -> Result<Vec<Value>> {
        let package = &self.project.files[context.owner.file].package;
        let mut meanings = vec![];
        for resolution in resolve(self.project, segments, context.owner) {
            match resolution {
                Resolution::Item(id) => meanings.push(self.item(id, arguments, context.rules)?),
                Resolution::Library(mut library, name) => {
                    if library == Library::Glam && package.scalar_math {
                        library = Library::GlamWithoutSimd;
                    }
                    if let Some(layout) = library.layout(&name, arguments, context.rules) {
                        meanings.push(Value::Type(Arc::new(layout)));
                    }
                }
            }
        }
        Ok(meanings)
    }
}

/// Refuses a struct whose attributes do not promise a layout by `rules`.
fn check_rules_apply(
    name: &str,
    declared: &Struct,
    attributes: StructAttributes,
    rules: Rules,
) -> Result<()> {
    if rules == Rules::ReprC && attributes.has_conditional_repr {
        return Err(format!("the `repr` of `{name}` is under `#[cfg_attr]`").into());
    }
    let has_attribute = match rules {
        Rules::Encase => attributes.encase,
        Rules::ReprC => attributes.repr_c,
    };
    if has_attribute {
        return Ok(());
    }
    // A macro may do anything to the struct in its call. `bitflags!` never comes here,
    // since its input does not parse as a struct.
    if let Some(call) = &declared.in_macro {
        return Err(format!("`{name}` is made by `{call}!`, which wgslive cannot see into").into());
    }
    if rules == Rules::Encase {
        return Err(format!("`{name}` does not derive `ShaderType`").into());
    }
    let reason = format!("`{name}` has neither `#[repr(C)]` nor `#[derive(ShaderType)]`");
    Err(Unknown::from(reason).with_help(
        "if its bytes go to the GPU, add one of them, since Rust may reorder the fields; \
         or else name the partner with `// @rust(path::Type)`",
    ))
}

/// The value of a bare name that needs no looking up in the project, if `name` is one.
fn parameter_or_primitive(name: &str, context: &Context) -> Result<Option<Value>> {
    let mut parameters = context.parameters.iter();
    if let Some((_, value)) = parameters.find(|(parameter, _)| *parameter == name) {
        return Ok(Some(value.clone()));
    }
    if name == "usize" || name == "isize" {
        let reason = format!("the size of `{name}` depends on the target");
        return Err(Unknown::from(reason).with_help("use `u32` or `i32`"));
    }
    Ok(Scalar::named(name).map(|scalar| Value::Type(Arc::new(Layout::scalar(scalar)))))
}

/// Whether it makes no difference to a layout which of two definitions is meant.
fn agree(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Type(a), Value::Type(b)) => a.align == b.align && a.same_bytes(b),
        (Value::Number(a), Value::Number(b)) => a == b,
        _ => false,
    }
}

fn as_type(value: Value) -> Result<Arc<Layout>> {
    match value {
        Value::Type(layout) => Ok(layout),
        Value::Number(_) => Err("a constant stands where a type should".into()),
    }
}
