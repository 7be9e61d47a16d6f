//! Our wording for the faults of an expression.

use naga::common::wgsl::{ToWgsl, TryToWgsl, TypeContext};
use naga::valid::{ComposeError, ExpressionError, LiteralError, WidthError};
use naga::{Expression, Handle, TypeInner, UnaryOperator};

use super::Explained;
use super::debug_text::type_name;
use super::statements::InFunction;

const CONVERT: &str =
    "WGSL converts nothing by itself: write `f32(x)`, `u32(x)`, `vec3f(v)` or the like";

impl InFunction<'_> {
    /// `whole` is the expression at fault, unless a statement is.
    pub fn explain_expression(
        &self,
        error: &ExpressionError,
        whole: Option<Handle<Expression>>,
    ) -> Option<Explained> {
        let whole = whole.map(|handle| &self.function.expressions[handle]);
        let must_be = |what: &str, wanted: &str, value: &Handle<Expression>| {
            Some(Explained::new(format!(
                "{what} must be {wanted}, and this is {}",
                self.type_of(*value)?
            )))
        };
        match error {
            ExpressionError::InvalidBinaryOperandTypes { op, lhs_type, rhs_type, .. } => {
                Some(self.wrong_operands(naga::back::binary_operation_str(*op), lhs_type, rhs_type))
            }
            ExpressionError::InvalidUnaryOperandType(operator, operand) => {
                let symbol = match operator {
                    UnaryOperator::Negate => "-",
                    UnaryOperator::LogicalNot => "!",
                    UnaryOperator::BitwiseNot => "~",
                };
                Some(Explained::new(format!("`{symbol}` does not work on {}", self.type_of(*operand)?)))
            }
            ExpressionError::InvalidIndexType(index) => Some(must_be("an index", "an integer", index)?.help(CONVERT)),
            ExpressionError::InvalidBaseType(base) => must_be("what is indexed", "an array, a vector or a matrix", base),
            ExpressionError::NegativeIndex(_) => Some(Explained::new("an index cannot be negative")),
            ExpressionError::IndexOutOfBounds(_, index) => Some(Explained::new(format!("the index {index} is out of bounds"))),
            ExpressionError::InvalidArrayType(array) => {
                must_be("the argument of `arrayLength`", "a pointer to an array of no fixed length", array)
            }
            ExpressionError::InvalidSplatType(value) => must_be("the one value for all lanes", "a scalar", value),
            ExpressionError::InvalidVectorType(value) => must_be("what is swizzled", "a vector", value),
            ExpressionError::InvalidSwizzleComponent(lane, size) => {
                let lane = ["x", "y", "z", "w"][*lane as usize];
                Some(Explained::new(format!("a vector of {} lanes has no `{lane}`", *size as u8)))
            }
            ExpressionError::InvalidBooleanVector(value) => must_be("the argument of `all` or `any`", "a vector of `bool`", value),
            ExpressionError::InvalidArgumentType(function, index, value) => {
                let function = function.to_wgsl_for_diagnostics();
                Some(Explained::new(format!("argument {} of `{function}` cannot be {}", index + 1, self.type_of(*value)?)))
            }
            ExpressionError::Compose(error) => self.wrong_parts(error, whole?),
            ExpressionError::Literal(LiteralError::Width(WidthError::Abstract)) => Some(
                Explained::new("this number is used with a value that is not a number, a vector or a matrix")
                    .help("take a field of a struct or an element of an array, or write `*name` for a pointer's value"),
            ),
            ExpressionError::InvalidImageCoordinateType(dimension, value) => {
                let is_sampled = matches!(whole, Some(Expression::ImageSample { .. }));
                let scalar = if is_sampled { "f32" } else { "i32" };
                let wanted = match dimension {
                    naga::ImageDimension::D1 => scalar.into(),
                    naga::ImageDimension::D2 => format!("vec2<{scalar}>"),
                    _ => format!("vec3<{scalar}>"),
                };
                must_be(&format!("the coordinates in a {} texture", dimension.to_wgsl()), &wanted, value)
            }
            ExpressionError::InvalidImageArrayIndexType(value) => must_be("a texture's layer", "an integer", value),
            ExpressionError::InvalidImageOtherIndexType(value) => must_be("a mip level or a sample", "an integer", value),
            ExpressionError::InvalidDepthReference(value) => must_be("the depth to compare with", "f32", value),
            ExpressionError::InvalidSampleLevelExactType(value) => {
                must_be("a mip level", "f32, or an integer for a depth texture", value)
            }
            ExpressionError::InvalidSampleLevelBiasType(value) => must_be("a bias", "f32", value),
            ExpressionError::InvalidSampleLevelGradientType(_, value) => must_be("a gradient", "like the coordinates", value),
            ExpressionError::InvalidSampleOffset(_, value) => must_be("an offset", "`i32` in as many lanes as the coordinates", value),
            ExpressionError::ExpectedImageType(ty) => Some(self.wrong_resource("a texture", *ty)),
            ExpressionError::ExpectedSamplerType(ty) => Some(self.wrong_resource("a sampler", *ty)),
            ExpressionError::InvalidImageClass(_) => match whole? {
                Expression::ImageSample { image, .. } => Some(
                    Explained::new(format!("a {} cannot be sampled", self.type_of(*image)?)).help("use `textureLoad`"),
                ),
                Expression::ImageLoad { image, .. } | Expression::ImageQuery { image, .. } => {
                    Some(Explained::new(format!("this function does not work on a {}", self.type_of(*image)?)))
                }
                _ => None,
            },
            ExpressionError::ComparisonSamplingMismatch { .. } => Some(
                Explained::new("the texture, the sampler and the function do not agree on a depth comparison").help(
                    "`textureSampleCompare` takes a depth texture and a `sampler_comparison`, and the other functions a `sampler`",
                ),
            ),
            _ => None,
        }
    }

    fn wrong_operands(&self, operator: &str, left: &TypeInner, right: &TypeInner) -> Explained {
        let names = [left, right].map(|ty| type_name(ty, self.module));
        let explained = Explained::new(format!(
            "`{operator}` does not work on {} and {}",
            names[0], names[1]
        ));
        match (left.scalar(), right.scalar()) {
            (Some(left), Some(right)) if left != right => explained.help(CONVERT),
            (Some(left), _) if operator == "^" && left.kind == naga::ScalarKind::Float => {
                explained.help("for a power, write `pow(x, y)`")
            }
            _ => explained,
        }
    }

    fn wrong_parts(&self, error: &ComposeError, whole: &Expression) -> Option<Explained> {
        let Expression::Compose { ty, components } = whole else {
            return None;
        };
        let ty = self.module.to_ctx().type_to_string(*ty);
        Some(match error {
            ComposeError::ComponentCount { given, expected } => Explained::new(format!(
                "{ty} is made of {expected} values, and this has {given}"
            )),
            ComposeError::ComponentType { index } => {
                let given = self.type_of(*components.get(*index as usize)?)?;
                Explained::new(format!(
                    "argument {} of this {ty} cannot be {given}",
                    index + 1
                ))
                .help(CONVERT)
            }
            ComposeError::Type(_) => Explained::new(format!("a value of type {ty} cannot be made")),
        })
    }

    fn wrong_resource(&self, wanted: &str, ty: Handle<naga::Type>) -> Explained {
        Explained::new(format!(
            "{wanted} is needed where this has a {}",
            self.module.to_ctx().type_to_string(ty)
        ))
    }
}
