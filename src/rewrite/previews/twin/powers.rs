//! Keeps `pow` working in a twin as it does in the exact shader.
//!
//! Where a driver sees that an exponent is whole, it turns `pow(x, 2.0)` into `x * x`.
//! Unlike `pow`, that is defined below zero, and shaders rely on it. A twin hides its
//! numbers from the driver, so it must do as much by itself.

use std::collections::HashSet;

use naga::{Arena, BinaryOperator as Op, Expression, Literal, MathFunction, Span};

use crate::rewrite::ir::{Value, math, visit};

/// These are not lifted, since `x * x` is much faster than `pow`.
const COMMON_EXPONENTS: [f32; 4] = [1.0, 2.0, 3.0, 4.0];

/// The operands of a call of `pow`.
#[derive(Clone, Copy)]
struct Power {
    base: Value,
    exponent: Value,
}

impl Power {
    fn of(expression: &Expression) -> Option<Self> {
        match *expression {
            Expression::Math {
                fun: MathFunction::Pow,
                arg: base,
                arg1: Some(exponent),
                ..
            } => Some(Self { base, exponent }),
            _ => None,
        }
    }
}

/// The literals that are one of the [`COMMON_EXPONENTS`], alone or in a vector.
pub fn common_exponents(arena: &Arena<Expression>) -> HashSet<Value> {
    let mut unvisited: Vec<_> = arena
        .iter()
        .filter_map(|(_, expression)| Power::of(expression))
        .map(|power| power.exponent)
        .collect();
    let mut literals = HashSet::new();
    while let Some(value) = unvisited.pop() {
        match &arena[value] {
            Expression::Literal(Literal::F32(number)) if COMMON_EXPONENTS.contains(number) => {
                literals.insert(value);
            }
            vector @ (Expression::Splat { .. } | Expression::Compose { .. }) => {
                unvisited.extend(visit::operands(vector));
            }
            _ => {}
        }
    }
    literals
}

/// Rewrites a `pow` whose exponent is no literal, and leaves any other expression alone.
pub fn allow_negative_base(expression: Expression, arena: &mut Arena<Expression>) -> Expression {
    match Power::of(&expression) {
        Some(power) if !matches!(arena[power.exponent], Expression::Literal(_)) => {
            power_of_any_sign(power, arena)
        }
        _ => expression,
    }
}

/// ```wgsl
/// let power = pow(select(base, abs(base), is_whole), exponent);
/// select(power, power * sign(base), is_odd)
/// ```
fn power_of_any_sign(Power { base, exponent }: Power, arena: &mut Arena<Expression>) -> Expression {
    let mut add = |expression| arena.append(expression, Span::UNDEFINED);
    let binary = |left, op, right| Expression::Binary { op, left, right };

    let floor = add(math(MathFunction::Floor, exponent, None));
    let is_whole = add(binary(floor, Op::Equal, exponent));
    let magnitude = add(math(MathFunction::Abs, base, None));
    let usable_base = add(Expression::Select {
        condition: is_whole,
        accept: magnitude,
        reject: base,
    });
    let power = add(math(MathFunction::Pow, usable_base, Some(exponent)));

    // A literal 2 would need the exponent's type, which may be a vector. Twice the
    // exponent's sign is a 2 or a -2 of that type. An exponent of zero makes `half` a
    // NaN, which the comparison rightly takes as not odd.
    let exponent_sign = add(math(MathFunction::Sign, exponent, None));
    let signed_two = add(binary(exponent_sign, Op::Add, exponent_sign));
    let half = add(binary(exponent, Op::Divide, signed_two));
    let half_rounded = add(math(MathFunction::Floor, half, None));
    let is_odd = add(binary(half, Op::Greater, half_rounded));

    let base_sign = add(math(MathFunction::Sign, base, None));
    let signed_power = add(binary(power, Op::Multiply, base_sign));
    Expression::Select {
        condition: is_odd,
        accept: signed_power,
        reject: power,
    }
}
