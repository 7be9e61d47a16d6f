//! The little of Rust's syntax that decides a layout. Unlike syn's tree, it can cross threads.

use std::ops::Range;

#[derive(Clone, Debug)]
pub enum Type {
    Path {
        segments: Vec<String>,
        arguments: Vec<Argument>,
    },
    Array(Box<Type>, Expression),
    Slice(Box<Type>),
    Reference(Box<Type>),
    /// With what it is, for a message.
    Unsupported(&'static str),
}

#[derive(Clone, Debug)]
pub enum Argument {
    /// A bare name may yet turn out to be a constant.
    Type(Type),
    Const(Expression),
}

#[derive(Clone, Debug)]
pub enum Expression {
    Number(u64),
    Path(Vec<String>),
    Binary(fn(u64, u64) -> Option<u64>, Box<[Expression; 2]>),
    SizeOf(Box<Type>),
    Unsupported,
}

/// What the attributes of a struct say about its bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub encase: bool,
    pub repr_c: bool,
    /// It derives a trait that casts it to bytes.
    pub pod: bool,
    pub align: Option<u64>,
    pub packed: Option<u64>,
    /// A `cfg_attr` decides some of this.
    pub conditional: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub span: Range<usize>,
    pub ty: Type,
    pub ty_span: Range<usize>,
    pub size: Option<u64>,
    pub align: Option<u64>,
    /// The number in Bevy's `#[uniform(n)]`.
    pub binding: Option<u64>,
    pub conditional: bool,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub traits: Traits,
    pub fields: Vec<Field>,
    /// The macro call around it, whose definition may add attributes.
    pub in_macro: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Definition {
    Struct(Struct),
    /// A type alias, or an enum as its integer.
    Alias(Type),
    Const(Expression),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    pub span: Range<usize>,
    /// The modules, functions and `impl` blocks around it in its file.
    pub scope: Vec<String>,
    /// Generic parameters, with their defaults.
    pub parameters: Vec<(String, Option<Argument>)>,
    pub definition: Definition,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub path: Vec<String>,
    /// None for a glob.
    pub name: Option<String>,
    pub public: bool,
}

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
    let Some(syn::PathArguments::AngleBracketed(list)) =
        path.segments.last().map(|last| &last.arguments)
    else {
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
        match ty {
            syn::Type::Path(ty) if ty.qself.is_none() => Self::Path {
                segments: segments(&ty.path),
                arguments: last_arguments(&ty.path),
            },
            syn::Type::Array(array) => {
                Self::Array(Box::new((&*array.elem).into()), (&array.len).into())
            }
            syn::Type::Slice(slice) => Self::Slice(Box::new((&*slice.elem).into())),
            syn::Type::Reference(reference) => Self::Reference(Box::new((&*reference.elem).into())),
            syn::Type::Group(syn::TypeGroup { elem, .. })
            | syn::Type::Paren(syn::TypeParen { elem, .. }) => (&**elem).into(),
            syn::Type::Tuple(_) => Self::Unsupported("a tuple, whose layout Rust leaves open"),
            _ => Self::Unsupported("not a kind of type that wgslive can measure"),
        }
    }
}

impl From<&syn::Expr> for Expression {
    fn from(expression: &syn::Expr) -> Self {
        match expression {
            syn::Expr::Lit(syn::ExprLit {
                lit: syn::Lit::Int(number),
                ..
            }) => number
                .base10_parse()
                .map_or(Self::Unsupported, Self::Number),
            syn::Expr::Path(path) => Self::Path(segments(&path.path)),
            syn::Expr::Paren(syn::ExprParen { expr, .. })
            | syn::Expr::Group(syn::ExprGroup { expr, .. })
            | syn::Expr::Cast(syn::ExprCast { expr, .. }) => (&**expr).into(),
            syn::Expr::Block(block) => match block.block.stmts.as_slice() {
                [syn::Stmt::Expr(only, None)] => only.into(),
                _ => Self::Unsupported,
            },
            syn::Expr::Binary(binary) => {
                let operation: fn(u64, u64) -> Option<u64> = match binary.op {
                    syn::BinOp::Add(_) => u64::checked_add,
                    syn::BinOp::Sub(_) => u64::checked_sub,
                    syn::BinOp::Mul(_) => u64::checked_mul,
                    syn::BinOp::Div(_) => u64::checked_div,
                    syn::BinOp::Rem(_) => u64::checked_rem,
                    syn::BinOp::Shl(_) => |a, b| a.checked_shl(b.try_into().ok()?),
                    syn::BinOp::Shr(_) => |a, b| a.checked_shr(b.try_into().ok()?),
                    _ => return Self::Unsupported,
                };
                Self::Binary(
                    operation,
                    Box::new([(&*binary.left).into(), (&*binary.right).into()]),
                )
            }
            syn::Expr::Call(call) => match &*call.func {
                syn::Expr::Path(path)
                    if segments(&path.path)
                        .last()
                        .is_some_and(|name| name == "size_of") =>
                {
                    match last_arguments(&path.path).pop() {
                        Some(Argument::Type(ty)) => Self::SizeOf(Box::new(ty)),
                        _ => Self::Unsupported,
                    }
                }
                _ => Self::Unsupported,
            },
            _ => Self::Unsupported,
        }
    }
}
