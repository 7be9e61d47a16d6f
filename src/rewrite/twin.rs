//! The twin of a stage: the same code, with its float literals read from a buffer.
//!
//! A literal either gets a slot or stays in the twin's IR. So two versions have the same twin exactly when they
//! differ in slots alone, and no edit can be lost: any other one changes the twin, and is compiled.

use std::collections::HashSet;
use std::num::NonZeroU32;

use naga::{
    AddressSpace, Arena, ArraySize, BinaryOperator as Op, Constant, Expression, Function,
    GlobalVariable, Handle, Literal, MathFunction, Module, Span, TypeInner,
};

use super::build::{Writer, add_global, add_type, add_vec4, prepend};
use super::rebuild::Rebuild;
use super::visit::{self, Value};
use crate::shader::Slot;

/// More would be a table of data, and its twin slower to compile than any edit is worth.
const MOST_NUMBERS: usize = 4096;

pub fn twin(exact: &Module, slot: Slot) -> Option<(Module, Vec<f32>)> {
    let mut module = exact.clone();
    let row = add_vec4(&mut module);
    // The length is known only afterwards, and the code needs the variable first.
    let private = add_global(&mut module, "numbers", AddressSpace::Private, None, row);
    let mut lifter = Lifter {
        constants: &exact.constants,
        constant_values: &exact.global_expressions,
        private,
        numbers: vec![],
    };
    visit::functions_mut(&mut module).for_each(|function| lifter.lift(function));
    let mut numbers = lifter.numbers;
    if numbers.len() > MOST_NUMBERS {
        return None;
    }
    let rows = NonZeroU32::new(numbers.len().div_ceil(4) as u32)?;
    numbers.resize(rows.get() as usize * 4, 0.0);
    let table = add_type(
        &mut module,
        TypeInner::Array {
            base: row,
            size: ArraySize::Constant(rows),
            stride: 16,
        },
    );
    module.global_variables[private].ty = table;
    let buffer = add_global(
        &mut module,
        "number_buffer",
        AddressSpace::Uniform,
        Some(slot),
        table,
    );
    // One copy at the entry keeps the loads out of the loops, which halves the frame time on lavapipe.
    let Function {
        expressions, body, ..
    } = &mut module.entry_points[0].function;
    prepend(expressions, body, |code| {
        let all = code.read(buffer);
        code.write(private, all);
    });
    // Constants that were expanded are dead now, and their values must not count as code.
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    Some((module, numbers))
}

struct Lifter<'a> {
    constants: &'a Arena<Constant>,
    constant_values: &'a Arena<Expression>,
    private: Handle<GlobalVariable>,
    numbers: Vec<f32>,
}

impl Lifter<'_> {
    fn lift(&mut self, function: &mut Function) {
        let mut rebuild = Rebuild::start(function);
        let fixed = whole_exponents(&rebuild.old);
        let is_number = |(value, expression): &(Value, &Expression)| {
            expression.needs_pre_emit()
                && !fixed.contains(value)
                && self.has_floats(&rebuild.old, *value)
        };
        let numbers: Vec<_> = rebuild
            .old
            .iter()
            .filter(is_number)
            .map(|(value, _)| value)
            .collect();
        for value in numbers {
            let (old, mut code) = rebuild.prologue(function);
            let read = self.copy(old, value, &mut code);
            rebuild.replace(value, read);
        }
        // An initialiser must be constant, so `var x = 0.5` becomes a store.
        let mut initialisers = vec![];
        for (variable, declared) in function.local_variables.iter_mut() {
            let init = declared
                .init
                .take_if(|init| self.has_floats(&rebuild.old, *init));
            initialisers.extend(init.map(|init| (variable, init)));
        }
        for (variable, init) in initialisers {
            let (old, mut code) = rebuild.prologue(function);
            let value = self.copy(old, init, &mut code);
            let pointer = code.add(Expression::LocalVariable(variable));
            code.store(pointer, value);
        }
        rebuild.finish(function, |_, expression, expressions| match expression {
            Expression::Math {
                fun: MathFunction::Pow,
                arg: base,
                arg1: Some(exponent),
                ..
            } if !matches!(expressions[exponent], Expression::Literal(_)) => {
                power_of_any_sign(base, exponent, expressions)
            }
            other => other,
        });
    }

    fn has_floats(&self, arena: &Arena<Expression>, value: Value) -> bool {
        match &arena[value] {
            Expression::Literal(literal) => matches!(literal, Literal::F32(_)),
            Expression::Constant(constant) => {
                self.has_floats(self.constant_values, self.constants[*constant].init)
            }
            other => visit::operands(other)
                .into_iter()
                .any(|operand| self.has_floats(arena, operand)),
        }
    }

    /// Writes a constant expression out again, with a slot for each float in it.
    fn copy(&mut self, arena: &Arena<Expression>, value: Value, code: &mut Writer) -> Value {
        match &arena[value] {
            _ if self.numbers.len() > MOST_NUMBERS => code.float(0.0),
            Expression::Literal(Literal::F32(number)) => {
                let (slot, table) = (self.numbers.len() as u32, code.pointer(self.private));
                self.numbers.push(*number);
                let row = code.part(table, slot / 4);
                let lane = code.part(row, slot % 4);
                code.load(lane)
            }
            Expression::Constant(constant) => {
                self.copy(self.constant_values, self.constants[*constant].init, code)
            }
            other => {
                let mut expression = other.clone();
                visit::operands_mut(&mut expression)
                    .into_iter()
                    .for_each(|operand| *operand = self.copy(arena, *operand, code));
                code.add(expression)
            }
        }
    }
}

/// Where a driver sees that an exponent is whole, it turns `pow(x, 2.0)` into `x * x`. Unlike `pow`, that is defined
/// below zero, and shaders rely on it. A twin hides its numbers from the driver, so it must do as much by itself.
fn power_of_any_sign(
    base: Value,
    exponent: Value,
    expressions: &mut Arena<Expression>,
) -> Expression {
    let mut add = |expression| expressions.append(expression, Span::UNDEFINED);
    let math = |fun, arg| Expression::Math {
        fun,
        arg,
        arg1: None,
        arg2: None,
        arg3: None,
    };
    let binary = |left, op, right| Expression::Binary { op, left, right };

    let floor = add(math(MathFunction::Floor, exponent));
    let is_whole = add(binary(floor, Op::Equal, exponent));
    let magnitude = add(math(MathFunction::Abs, base));
    let arg = add(Expression::Select {
        condition: is_whole,
        accept: magnitude,
        reject: base,
    });
    let power = add(Expression::Math {
        fun: MathFunction::Pow,
        arg,
        arg1: Some(exponent),
        arg2: None,
        arg3: None,
    });

    // A literal would need the exponent's type, which may be a vector. Twice its sign is a 2 or a -2 of that type.
    // An exponent of zero makes `half` a NaN, which the comparison rightly takes for not odd.
    let exponent_sign = add(math(MathFunction::Sign, exponent));
    let signed_two = add(binary(exponent_sign, Op::Add, exponent_sign));
    let half = add(binary(exponent, Op::Divide, signed_two));
    let half_rounded = add(math(MathFunction::Floor, half));
    let is_odd = add(binary(half, Op::Greater, half_rounded));
    let sign = add(math(MathFunction::Sign, base));
    let signed = add(binary(power, Op::Multiply, sign));
    Expression::Select {
        condition: is_odd,
        accept: signed,
        reject: power,
    }
}

/// The commonest exponents stay in the code, since `x * x` is much faster than `pow`.
fn whole_exponents(arena: &Arena<Expression>) -> HashSet<Value> {
    let mut exponents: Vec<_> = arena
        .iter()
        .filter_map(|(_, expression)| {
            if let Expression::Math {
                fun: MathFunction::Pow,
                arg1,
                ..
            } = expression
            {
                *arg1
            } else {
                None
            }
        })
        .collect();
    let mut fixed = HashSet::new();
    while let Some(value) = exponents.pop() {
        match &arena[value] {
            Expression::Literal(Literal::F32(power)) if [1.0, 2.0, 3.0, 4.0].contains(power) => {
                fixed.extend([value])
            }
            parts @ (Expression::Splat { .. } | Expression::Compose { .. }) => {
                exponents.extend(visit::operands(parts))
            }
            _ => {}
        }
    }
    fixed
}
