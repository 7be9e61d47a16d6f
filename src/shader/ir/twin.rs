//! The twin of a stage: the same code, with its float literals read from a buffer.
//!
//! A literal either gets a slot or stays in the twin's IR. So two versions have the same twin exactly when they
//! differ in slots alone, and no edit can be lost: any other one changes the twin, and is compiled.

use std::collections::HashSet;
use std::num::NonZeroU32;

use naga::{
    AddressSpace, Arena, ArraySize, Block, Constant, Expression, Function, GlobalVariable, Handle, Literal,
    MathFunction, Module, Span, Statement, TypeInner,
};

use super::build::{Writer, add_global, add_type, add_vec4, prepend};
use super::visit::{self, Value};
use crate::shader::Slot;

/// More would be a table of data, and its twin slower to compile than any edit is worth.
const MOST_NUMBERS: usize = 4096;

pub fn twin(exact: &Module, slot: Slot) -> Option<(Module, Vec<f32>)> {
    let mut module = exact.clone();
    let row = add_vec4(&mut module);
    // The length is known only afterwards, and the code needs the variable first.
    let private = add_global(&mut module, "numbers", AddressSpace::Private, None, row);
    let mut lifter =
        Lifter { constants: &exact.constants, constant_values: &exact.global_expressions, private, numbers: vec![] };
    visit::functions_mut(&mut module).for_each(|function| lifter.lift(function));
    let mut numbers = lifter.numbers;
    if numbers.len() > MOST_NUMBERS {
        return None;
    }
    let rows = NonZeroU32::new(numbers.len().div_ceil(4) as u32)?;
    numbers.resize(rows.get() as usize * 4, 0.0);
    let table = add_type(&mut module, TypeInner::Array { base: row, size: ArraySize::Constant(rows), stride: 16 });
    module.global_variables[private].ty = table;
    let buffer = add_global(&mut module, "number_buffer", AddressSpace::Uniform, Some(slot), table);
    // One copy at the entry keeps the loads out of the loops, which halves the frame time on lavapipe.
    let Function { expressions, body, .. } = &mut module.entry_points[0].function;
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
    /// Builds the function's expressions anew, since an operand must come before its user.
    fn lift(&mut self, function: &mut Function) {
        let old = function.expressions.take();
        let fixed = whole_exponents(&old);
        let mut prologue = Block::new();
        let mut code = Writer { expressions: &mut function.expressions, block: &mut prologue };
        let mut lifted = vec![None; old.len()];
        for (value, expression) in old.iter() {
            if expression.needs_pre_emit() && !fixed.contains(&value) && self.has_floats(&old, value) {
                lifted[value.index()] = Some(self.copy(&old, value, &mut code));
            }
        }
        // An initialiser must be constant, so `var x = 0.5` becomes a store.
        for (variable, declared) in function.local_variables.iter_mut() {
            if let Some(init) = declared.init.take_if(|init| self.has_floats(&old, *init)) {
                let (value, pointer) =
                    (self.copy(&old, init, &mut code), code.add(Expression::LocalVariable(variable)));
                code.store(pointer, value);
            }
        }
        let mut moved: Vec<Value> = Vec::with_capacity(old.len());
        for (value, expression) in old.iter() {
            let new = lifted[value.index()].unwrap_or_else(|| {
                let mut expression = expression.clone();
                visit::operands_mut(&mut expression).into_iter().for_each(|operand| *operand = moved[operand.index()]);
                function.expressions.append(expression, Span::UNDEFINED)
            });
            moved.push(new);
        }
        let remap = |value: &mut Value| *value = moved[value.index()];
        function.local_variables.iter_mut().filter_map(|(_, declared)| declared.init.as_mut()).for_each(remap);
        visit::rewrite(&mut function.body, &mut |mut statement, span, block| {
            visit::values_mut(&mut statement).into_iter().for_each(remap);
            if let Statement::Emit(range) = &mut statement {
                let mut kept =
                    range.clone().filter(|value| lifted[value.index()].is_none()).map(|value| moved[value.index()]);
                let Some(first) = kept.next() else { return };
                *range = naga::Range::new_from_bounds(first, kept.last().unwrap_or(first));
            }
            block.push(statement, span);
        });
        prologue.extend_block(std::mem::take(&mut function.body));
        function.body = prologue;
    }

    fn has_floats(&self, arena: &Arena<Expression>, value: Value) -> bool {
        match &arena[value] {
            Expression::Literal(literal) => matches!(literal, Literal::F32(_)),
            Expression::Constant(constant) => self.has_floats(self.constant_values, self.constants[*constant].init),
            other => visit::operands(other).into_iter().any(|operand| self.has_floats(arena, operand)),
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
            Expression::Constant(constant) => self.copy(self.constant_values, self.constants[*constant].init, code),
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

/// Drivers turn `pow(x, 2.0)` into `x * x`, which unlike `pow` is defined below zero, and shaders rely on it.
fn whole_exponents(arena: &Arena<Expression>) -> HashSet<Value> {
    let mut exponents: Vec<_> =
        arena
            .iter()
            .filter_map(|(_, expression)| {
                if let Expression::Math { fun: MathFunction::Pow, arg1, .. } = expression { *arg1 } else { None }
            })
            .collect();
    let mut fixed = HashSet::new();
    while let Some(value) = exponents.pop() {
        match &arena[value] {
            Expression::Literal(Literal::F32(power)) if [1.0, 2.0, 3.0, 4.0].contains(power) => fixed.extend([value]),
            parts @ (Expression::Splat { .. } | Expression::Compose { .. }) => exponents.extend(visit::operands(parts)),
            _ => {}
        }
    }
    fixed
}
