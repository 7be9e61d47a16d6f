//! The little of Rust's syntax that decides a layout. Unlike syn's tree, it can cross
//! threads. Each range is in the bytes of the item's file.

use std::ops::Range;

#[derive(Clone, Debug)]
pub enum Type {
    Path {
        segments: Vec<String>,
        /// The generic arguments of the last segment, without the lifetimes.
        arguments: Vec<Argument>,
    },
    /// The element and the length.
    Array(Box<Type>, Expression),
    Slice(Box<Type>),
    Reference(Box<Type>),
    /// The text says what the type is, for a message.
    Unsupported(&'static str),
}

/// A generic argument.
#[derive(Clone, Debug)]
pub enum Argument {
    /// A bare name may yet turn out to be a constant.
    Type(Type),
    Const(Expression),
}

/// A constant expression of the kind that gives an array its length.
#[derive(Clone, Debug)]
pub enum Expression {
    Number(u64),
    Path(Vec<String>),
    Binary(Operation, Box<[Expression; 2]>),
    SizeOf(Box<Type>),
    Unsupported,
}

/// An arithmetic operator. It gives `None` on overflow.
pub type Operation = fn(u64, u64) -> Option<u64>;

/// What the attributes of a struct say about its bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct StructAttributes {
    /// The struct derives `ShaderType`.
    pub encase: bool,
    /// Its `repr` is `C` or `transparent`.
    pub repr_c: bool,
    /// It derives a trait that casts it to bytes.
    pub pod: bool,
    /// The number in `repr(align(n))`.
    pub align: Option<u64>,
    /// The number in `repr(packed(n))`.
    pub packed: Option<u64>,
    /// A `cfg_attr` decides its `repr`.
    pub has_conditional_repr: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// In a tuple struct, this is the field's index.
    pub name: String,
    /// The name, or in a tuple struct the type.
    pub span: Range<usize>,
    pub ty: Type,
    pub ty_span: Range<usize>,
    /// The number in encase's `size` attribute.
    pub size: Option<u64>,
    /// The number in encase's `align` attribute.
    pub align: Option<u64>,
    /// The number in Bevy's `#[uniform(n)]`.
    pub binding: Option<u64>,
    /// The field's presence or place depends on the build.
    pub is_conditional: bool,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub attributes: StructAttributes,
    pub fields: Vec<Field>,
    /// The name of the macro call around the struct. Its definition may add attributes.
    pub in_macro: Option<String>,
}

/// What an [`Item`] is.
#[derive(Clone, Debug)]
pub enum Definition {
    Struct(Struct),
    /// A type alias, or an enum as its integer.
    Alias(Type),
    Const(Expression),
}

/// A generic parameter that is not a lifetime.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub default: Option<Argument>,
}

/// A type or a constant that a file declares.
#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    /// The name.
    pub span: Range<usize>,
    /// The modules, functions and `impl` blocks around the item, from the outermost.
    pub scope: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub definition: Definition,
}

/// One name or glob of a `use` declaration, or a renamed `extern crate`.
#[derive(Clone, Debug)]
pub struct Import {
    pub path: Vec<String>,
    /// The name that the import gives. It is `None` for a glob.
    pub name: Option<String>,
    pub is_public: bool,
}

/// An identifier without its `r#`.
pub fn name_of(ident: &syn::Ident) -> String {
    ident.to_string().trim_start_matches("r#").into()
}

fn segments(path: &syn::Path) -> Vec<String> {
    path.segments
        .iter()
        .map(|segment| name_of(&segment.ident))
        .collect()
}

fn last_arguments(path: &syn::Path) -> Vec<Argument> {
    let last = path.segments.last().map(|segment| &segment.arguments);
    let Some(syn::PathArguments::AngleBracketed(list)) = last else {
        return vec![];
    };
    let argument = |argument: &syn::GenericArgument| match argument {
        syn::GenericArgument::Type(ty) => Some(Argument::Type(ty.into())),
        syn::GenericArgument::Const(value) => Some(Argument::Const(value.into())),
        _ => None,
    };
    list.args.iter().filter_map(argument).collect()
}

impl From<&syn::Type> for Type {
    fn from(ty: &syn::Type) -> Self {
        let boxed = |inner: &syn::Type| Box::new(Self::from(inner));
        match ty {
            syn::Type::Path(ty) if ty.qself.is_none() => Self::Path {
                segments: segments(&ty.path),
                arguments: last_arguments(&ty.path),
            },
            syn::Type::Array(array) => {
                Self::Array(boxed(&array.elem), Expression::from(&array.len))
            }
            syn::Type::Slice(slice) => Self::Slice(boxed(&slice.elem)),
            syn::Type::Reference(reference) => Self::Reference(boxed(&reference.elem)),
            syn::Type::Group(group) => Self::from(&*group.elem),
            syn::Type::Paren(paren) => Self::from(&*paren.elem),
            syn::Type::Tuple(_) => Self::Unsupported("a tuple, whose layout Rust leaves open"),
            _ => Self::Unsupported("not a kind of type that wgslive can measure"),
        }
    }
}

impl From<&syn::Expr> for Expression {
    fn from(expression: &syn::Expr) -> Self {
        supported(expression).unwrap_or(Self::Unsupported)
    }
}

fn supported(expression: &syn::Expr) -> Option<Expression> {
    match expression {
        syn::Expr::Lit(literal) => match &literal.lit {
            syn::Lit::Int(number) => number.base10_parse().ok().map(Expression::Number),
            _ => None,
        },
        syn::Expr::Path(path) => Some(Expression::Path(segments(&path.path))),
        syn::Expr::Paren(paren) => supported(&paren.expr),
        syn::Expr::Group(group) => supported(&group.expr),
        syn::Expr::Cast(cast) => supported(&cast.expr),
        syn::Expr::Block(block) => match block.block.stmts.as_slice() {
            [syn::Stmt::Expr(only, None)] => supported(only),
            _ => None,
        },
        syn::Expr::Binary(binary) => {
            let operation = operation(&binary.op)?;
            let operands = [&*binary.left, &*binary.right].map(Expression::from);
            Some(Expression::Binary(operation, Box::new(operands)))
        }
        syn::Expr::Call(call) => size_of_call(call),
        _ => None,
    }
}

fn operation(operator: &syn::BinOp) -> Option<Operation> {
    Some(match operator {
        syn::BinOp::Add(_) => u64::checked_add,
        syn::BinOp::Sub(_) => u64::checked_sub,
        syn::BinOp::Mul(_) => u64::checked_mul,
        syn::BinOp::Div(_) => u64::checked_div,
        syn::BinOp::Rem(_) => u64::checked_rem,
        syn::BinOp::Shl(_) => |value, bits| value.checked_shl(bits.try_into().ok()?),
        syn::BinOp::Shr(_) => |value, bits| value.checked_shr(bits.try_into().ok()?),
        _ => return None,
    })
}

/// `size_of::<T>()` is the only call that is understood.
fn size_of_call(call: &syn::ExprCall) -> Option<Expression> {
    let syn::Expr::Path(function) = &*call.func else {
        return None;
    };
    if name_of(&function.path.segments.last()?.ident) != "size_of" {
        return None;
    }
    match last_arguments(&function.path).pop()? {
        Argument::Type(ty) => Some(Expression::SizeOf(Box::new(ty))),
        Argument::Const(_) => None,
    }
}
