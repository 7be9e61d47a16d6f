//! Our wording for the faults of an expression.

use naga::common::wgsl::{ToWgsl, TryToWgsl};
use naga::valid::{ComposeError, ExpressionError, LiteralError, WidthError};
use naga::{
    BinaryOperator, Expression, Handle, ImageDimension, ScalarKind, TypeInner, UnaryOperator,
};

use super::function::InFunction;
use super::{Wording, type_name};

const HOW_TO_CONVERT: &str =
    "WGSL converts nothing by itself: write `f32(x)`, `u32(x)`, `vec3f(v)` or the like";

impl InFunction<'_> {
    /// Our wording for an error, if we have one. `whole` is the expression at fault. It
    /// is `None` if the error is in the arguments of a statement, such as `textureStore`.
    pub fn explain_expression(
        &self,
        error: &ExpressionError,
        whole: Option<Handle<Expression>>,
    ) -> Option<Wording> {
        let whole = whole.map(|handle| &self.function.expressions[handle]);
        self.explain_operation(error, whole)
            .or_else(|| self.explain_access(error))
            .or_else(|| self.explain_texture_call(error, whole))
            .or_else(|| self.explain_texture_argument(error))
    }

    /// The errors of operators, constructors and built-in functions.
    fn explain_operation(
        &self,
        error: &ExpressionError,
        whole: Option<&Expression>,
    ) -> Option<Wording> {
        match *error {
            ExpressionError::InvalidBinaryOperandTypes {
                op,
                ref lhs_type,
                ref rhs_type,
                ..
            } => Some(self.wrong_operands(op, lhs_type, rhs_type)),
            ExpressionError::InvalidUnaryOperandType(operator, operand) => {
                let symbol = match operator {
                    UnaryOperator::Negate => "-",
                    UnaryOperator::LogicalNot => "!",
                    UnaryOperator::BitwiseNot => "~",
                };
                let ty = self.type_of(operand)?;
                Some(Wording::new(format!("`{symbol}` does not work on {ty}")))
            }
            ExpressionError::InvalidSplatType(value) => {
                self.must_be("the one value for all lanes", "a scalar", value)
            }
            ExpressionError::InvalidBooleanVector(value) => self.must_be(
                "the argument of `all` or `any`",
                "a vector of `bool`",
                value,
            ),
            ExpressionError::InvalidArgumentType(function, index, value) => {
                let function = function.to_wgsl_for_diagnostics();
                let ty = self.type_of(value)?;
                let number = index + 1;
                Some(Wording::new(format!(
                    "argument {number} of `{function}` cannot be {ty}"
                )))
            }
            ExpressionError::Compose(ref error) => self.wrong_constructor(error, whole?),
            // A literal stays abstract if the other operand gives it no type to take.
            ExpressionError::Literal(LiteralError::Width(WidthError::Abstract)) => {
                let message =
                    "this number is used with a value that is not a number, a vector or a matrix";
                let help = "take a field of a struct or an element of an array, or write \
                            `*name` for a pointer's value";
                Some(Wording::new(message).help(help))
            }
            _ => None,
        }
    }

    /// The errors of indices, swizzles and `arrayLength`.
    fn explain_access(&self, error: &ExpressionError) -> Option<Wording> {
        match *error {
            ExpressionError::InvalidIndexType(index) => Some(
                self.must_be("an index", "an integer", index)?
                    .help(HOW_TO_CONVERT),
            ),
            ExpressionError::InvalidBaseType(base) => {
                self.must_be("what is indexed", "an array, a vector or a matrix", base)
            }
            ExpressionError::NegativeIndex(_) => Some(Wording::new("an index cannot be negative")),
            ExpressionError::IndexOutOfBounds(_, index) => {
                Some(Wording::new(format!("the index {index} is out of bounds")))
            }
            ExpressionError::InvalidArrayType(array) => {
                let wanted = "a pointer to an array of no fixed length";
                self.must_be("the argument of `arrayLength`", wanted, array)
            }
            ExpressionError::InvalidVectorType(value) => {
                self.must_be("what is swizzled", "a vector", value)
            }
            ExpressionError::InvalidSwizzleComponent(component, size) => {
                let letter = ["x", "y", "z", "w"][component as usize];
                let size = size as u8;
                Some(Wording::new(format!(
                    "a vector of {size} lanes has no `{letter}`"
                )))
            }
            _ => None,
        }
    }

    /// The errors in which a texture function does not suit its texture or its sampler.
    fn explain_texture_call(
        &self,
        error: &ExpressionError,
        whole: Option<&Expression>,
    ) -> Option<Wording> {
        let wrong_resource = |wanted: &str, found| {
            let found = self.spell(found);
            Wording::new(format!("{wanted} is needed where this has a {found}"))
        };
        match *error {
            ExpressionError::ExpectedImageType(ty) => Some(wrong_resource("a texture", ty)),
            ExpressionError::ExpectedSamplerType(ty) => Some(wrong_resource("a sampler", ty)),
            ExpressionError::InvalidImageClass(_) => self.wrong_kind_of_texture(whole?),
            ExpressionError::InvalidImageCoordinateType(dimension, value) => {
                let is_sampled = matches!(whole, Some(Expression::ImageSample { .. }));
                let scalar = if is_sampled { "f32" } else { "i32" };
                let wanted = match dimension {
                    ImageDimension::D1 => scalar.into(),
                    ImageDimension::D2 => format!("vec2<{scalar}>"),
                    ImageDimension::D3 | ImageDimension::Cube => format!("vec3<{scalar}>"),
                };
                let what = format!("the coordinates in a {} texture", dimension.to_wgsl());
                self.must_be(&what, &wanted, value)
            }
            ExpressionError::ComparisonSamplingMismatch { .. } => {
                let message =
                    "the texture, the sampler and the function do not agree on a depth comparison";
                let help = "`textureSampleCompare` takes a depth texture and a \
                            `sampler_comparison`, and the other functions a `sampler`";
                Some(Wording::new(message).help(help))
            }
            _ => None,
        }
    }

    /// The errors in the type of one of a texture function's further arguments.
    fn explain_texture_argument(&self, error: &ExpressionError) -> Option<Wording> {
        match *error {
            ExpressionError::InvalidImageArrayIndexType(value) => {
                self.must_be("a texture's layer", "an integer", value)
            }
            ExpressionError::InvalidImageOtherIndexType(value) => {
                self.must_be("a mip level or a sample", "an integer", value)
            }
            ExpressionError::InvalidDepthReference(value) => {
                self.must_be("the depth to compare with", "f32", value)
            }
            ExpressionError::InvalidSampleLevelExactType(value) => self.must_be(
                "a mip level",
                "f32, or an integer for a depth texture",
                value,
            ),
            ExpressionError::InvalidSampleLevelBiasType(value) => {
                self.must_be("a bias", "f32", value)
            }
            ExpressionError::InvalidSampleLevelGradientType(_, value) => {
                self.must_be("a gradient", "like the coordinates", value)
            }
            ExpressionError::InvalidSampleOffset(_, value) => self.must_be(
                "an offset",
                "`i32` in as many lanes as the coordinates",
                value,
            ),
            _ => None,
        }
    }

    /// Says that `value`, which serves as `what`, does not have the type that is
    /// `wanted`.
    fn must_be(&self, what: &str, wanted: &str, value: Handle<Expression>) -> Option<Wording> {
        let found = self.type_of(value)?;
        Some(Wording::new(format!(
            "{what} must be {wanted}, and this is {found}"
        )))
    }

    fn wrong_operands(
        &self,
        operator: BinaryOperator,
        left: &TypeInner,
        right: &TypeInner,
    ) -> Wording {
        let wording = Wording::new(format!(
            "`{}` does not work on {} and {}",
            naga::back::binary_operation_str(operator),
            type_name(left, self.module),
            type_name(right, self.module)
        ));
        let Some(left) = left.scalar() else {
            return wording;
        };
        if right.scalar().is_some_and(|right| right != left) {
            wording.help(HOW_TO_CONVERT)
        } else if operator == BinaryOperator::ExclusiveOr && left.kind == ScalarKind::Float {
            wording.help("for a power, write `pow(x, y)`")
        } else {
            wording
        }
    }

    fn wrong_constructor(&self, error: &ComposeError, whole: &Expression) -> Option<Wording> {
        let Expression::Compose { ty, components } = whole else {
            return None;
        };
        let ty = self.spell(*ty);
        Some(match *error {
            ComposeError::ComponentCount { given, expected } => Wording::new(format!(
                "{ty} is made of {expected} values, and this has {given}"
            )),
            ComposeError::ComponentType { index } => {
                let given = self.type_of(*components.get(index as usize)?)?;
                let number = index + 1;
                Wording::new(format!("argument {number} of this {ty} cannot be {given}"))
                    .help(HOW_TO_CONVERT)
            }
            ComposeError::Type(_) => Wording::new(format!("a value of type {ty} cannot be made")),
        })
    }

    fn wrong_kind_of_texture(&self, call: &Expression) -> Option<Wording> {
        match *call {
            Expression::ImageSample { image, .. } => {
                let ty = self.type_of(image)?;
                Some(Wording::new(format!("a {ty} cannot be sampled")).help("use `textureLoad`"))
            }
            Expression::ImageLoad { image, .. } | Expression::ImageQuery { image, .. } => {
                let ty = self.type_of(image)?;
                Some(Wording::new(format!(
                    "this function does not work on a {ty}"
                )))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::assert_error_says;

    const TEXTURE: &str =
        "@group(0) @binding(0) var t: texture_2d<u32>; @group(0) @binding(1) var s: sampler;";

    #[test]
    fn a_struct_as_an_operand_has_its_name() {
        let text = "struct S { a: f32 } fn f(s: S) { _ = s + s; }";
        assert_error_says(text, "`+` does not work on S and S");
    }

    #[test]
    fn a_unary_operator_is_spelt_as_in_wgsl() {
        assert_error_says("fn f(a: u32) { _ = -a; }", "`-` does not work on u32");
    }

    #[test]
    fn a_caret_on_floats_points_to_pow() {
        assert_error_says("fn f(a: f32) { _ = a ^ a; }", "`pow(x, y)`");
    }

    #[test]
    fn the_wrong_argument_of_a_constructor_is_counted_from_one() {
        let text = "fn f(a: i32) { _ = vec2f(a, a); }";
        assert_error_says(text, "argument 1 of this vec2<f32> cannot be i32");
    }

    #[test]
    fn a_texture_of_integers_cannot_be_sampled() {
        let text = format!("{TEXTURE} fn f() {{ _ = textureSample(t, s, vec2f()); }}");
        assert_error_says(&text, "a texture_2d<u32> cannot be sampled");
    }

    #[test]
    fn a_load_needs_integer_coordinates() {
        let text = format!("{TEXTURE} fn f() {{ _ = textureLoad(t, vec2f(), 0); }}");
        assert_error_says(&text, "must be vec2<i32>, and this is vec2<f32>");
    }
}
