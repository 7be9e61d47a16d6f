//! The *twin* of a stage: the same code, with its float literals read from a buffer.
//!
//! A literal is either *lifted* into the buffer or stays in the twin's IR. So two
//! versions have the same twin exactly when they differ only in lifted numbers, and no
//! edit can be lost: any other edit changes the twin, and is compiled.

mod powers;

use std::num::NonZeroU32;

use naga::{
    AddressSpace, Arena, ArraySize, Expression, Function, Handle, Literal, LocalVariable, Module,
    Type, TypeInner,
};

use crate::rewrite::ir::{self, Global, Rebuild, Value, Writer, visit};
use crate::shader::Slot;

/// More would be a table of data, and its twin slower to compile than any edit is worth.
const MOST_NUMBERS: usize = 4096;

/// The buffer is an array of `vec4f`, since a uniform array needs a stride of 16 bytes.
const NUMBERS_PER_ROW: u32 = 4;

/// A twin's module, and the numbers that make it compute what the exact module does.
pub struct LiftedNumbers {
    pub module: Module,
    pub numbers: Vec<f32>,
}

/// Makes the twin of a module, which reads its numbers from a uniform buffer at `slot`.
/// Gives `None` if the module has no numbers to lift, or too many.
pub fn lift_numbers(exact: &Module, slot: Slot) -> Option<LiftedNumbers> {
    let mut module = exact.clone();
    let row_type = ir::add_vec4(&mut module);
    // The code needs this variable first. Its real type is known only afterwards.
    let table = ir::add_private(&mut module, "numbers", row_type);
    let mut lifter = Lifter {
        exact,
        table,
        numbers: vec![],
    };
    for function in visit::functions_mut(&mut module) {
        lifter.lift_in(function);
    }

    let mut numbers = lifter.numbers;
    if numbers.len() > MOST_NUMBERS {
        return None;
    }
    let rows = NonZeroU32::new((numbers.len() as u32).div_ceil(NUMBERS_PER_ROW))?;
    numbers.resize((rows.get() * NUMBERS_PER_ROW) as usize, 0.0);
    let table_type = add_table_type(&mut module, row_type, rows);
    module.global_variables[table].ty = table_type;
    fill_from_buffer(&mut module, table, slot);

    // The constants that were lifted are dead now, and their values must not count as
    // code.
    ir::remove_unused(&mut module);
    Some(LiftedNumbers { module, numbers })
}

fn add_table_type(module: &mut Module, row_type: Handle<Type>, rows: NonZeroU32) -> Handle<Type> {
    let array = TypeInner::Array {
        base: row_type,
        size: ArraySize::Constant(rows),
        stride: ir::size_of_type(module, row_type),
    };
    ir::add_type(module, array)
}

/// Adds the buffer, and copies it into `table` at the start of the entry point. One copy
/// there keeps the loads out of the loops, which halves the frame time on lavapipe.
fn fill_from_buffer(module: &mut Module, table: Global, slot: Slot) {
    let ty = module.global_variables[table].ty;
    let buffer = ir::add_global(
        module,
        "number_buffer",
        AddressSpace::Uniform,
        Some(slot),
        ty,
    );
    let entry = &mut module.entry_points[0].function;
    ir::prepend(&mut entry.expressions, &mut entry.body, |code| {
        let all_numbers = code.load_global(buffer);
        code.store_global(table, all_numbers);
    });
}

/// Replaces float literals by reads from the table, and collects their values.
struct Lifter<'a> {
    exact: &'a Module,
    /// The private variable that holds the numbers.
    table: Global,
    numbers: Vec<f32>,
}

impl Lifter<'_> {
    fn lift_in(&mut self, function: &mut Function) {
        let values = self.values_to_lift(&function.expressions);
        let initialisers = self.take_initialisers(function);

        let mut rebuild = Rebuild::start(function);
        for value in values {
            let lifted = rebuild.write_prologue(|code, old| self.lift(code, old, value));
            rebuild.replace(value, lifted);
        }
        // An initialiser must be constant, so `var x = 0.5` becomes a store.
        for (variable, init) in initialisers {
            rebuild.write_prologue(|code, old| {
                let lifted = self.lift(code, old, init);
                let pointer = code.local_pointer(variable);
                code.store(pointer, lifted);
            });
        }
        rebuild.finish_with(|_, expression, arena| powers::allow_negative_base(expression, arena));
    }

    /// A function's float literals, and its uses of constants that hold floats.
    fn values_to_lift(&self, arena: &Arena<Expression>) -> Vec<Value> {
        let kept = powers::common_exponents(arena);
        let mut values = vec![];
        for (value, expression) in arena.iter() {
            let is_leaf = expression.needs_pre_emit();
            if is_leaf && !kept.contains(&value) && self.has_floats(arena, value) {
                values.push(value);
            }
        }
        values
    }

    /// Takes the initialisers that hold floats away from the function's variables.
    fn take_initialisers(&self, function: &mut Function) -> Vec<(Handle<LocalVariable>, Value)> {
        let mut taken = vec![];
        for (handle, variable) in function.local_variables.iter_mut() {
            if let Some(init) = variable.init
                && self.has_floats(&function.expressions, init)
            {
                variable.init = None;
                taken.push((handle, init));
            }
        }
        taken
    }

    fn has_floats(&self, arena: &Arena<Expression>, value: Value) -> bool {
        match &arena[value] {
            Expression::Literal(literal) => matches!(literal, Literal::F32(_)),
            Expression::Constant(constant) => {
                let init = self.exact.constants[*constant].init;
                self.has_floats(&self.exact.global_expressions, init)
            }
            other => visit::operands(other)
                .into_iter()
                .any(|operand| self.has_floats(arena, operand)),
        }
    }

    /// Writes a constant expression out again, reading each float in it from the table.
    fn lift(&mut self, code: &mut Writer, arena: &Arena<Expression>, value: Value) -> Value {
        if self.numbers.len() > MOST_NUMBERS {
            // This twin will be thrown away, so any value will do.
            return code.float(0.0);
        }
        match &arena[value] {
            Expression::Literal(Literal::F32(number)) => {
                let index = self.numbers.len() as u32;
                self.numbers.push(*number);
                let table = code.global_pointer(self.table);
                let row = code.component(table, index / NUMBERS_PER_ROW);
                let pointer = code.component(row, index % NUMBERS_PER_ROW);
                code.load(pointer)
            }
            Expression::Constant(constant) => {
                let init = self.exact.constants[*constant].init;
                self.lift(code, &self.exact.global_expressions, init)
            }
            other => {
                let copy = visit::map_operands(other, |operand| self.lift(code, arena, operand));
                code.add(copy)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::snippets::{fragment, parse_without_names, validate};

    /// The twin of a fragment stage, which must be valid.
    fn twin(declarations: &str, statements: &str) -> Option<LiftedNumbers> {
        let exact = parse_without_names(&fragment(declarations, statements));
        let twin = lift_numbers(&exact, (0, 997))?;
        validate(&twin.module);
        Some(twin)
    }

    fn numbers(declarations: &str, statements: &str) -> Vec<f32> {
        twin(declarations, statements).unwrap().numbers
    }

    fn have_the_same_twin(first: &str, second: &str) -> bool {
        let bytes = |statements| postcard::to_allocvec(&twin("", statements).unwrap().module);
        bytes(first) == bytes(second)
    }

    #[test]
    fn the_numbers_come_in_order_and_fill_their_last_row() {
        assert_eq!(numbers("", "x = x * 0.5 + 0.25;"), [0.5, 0.25, 0.0, 0.0]);
    }

    #[test]
    fn the_numbers_in_a_constant_are_lifted() {
        let numbers = numbers("const SKY = vec3f(0.1, 0.2, 0.3);", "x = dot(p.xyz, SKY);");
        assert_eq!(numbers, [0.1, 0.2, 0.3, 0.0]);
    }

    #[test]
    fn the_initialiser_of_a_variable_is_lifted() {
        assert!(have_the_same_twin(
            "var y = 0.5; x *= y;",
            "var y = 0.7; x *= y;"
        ));
    }

    #[test]
    fn an_edit_to_a_float_leaves_the_twin_as_it_is() {
        assert!(have_the_same_twin("x *= 0.5;", "x *= 0.7;"));
    }

    #[test]
    fn an_edit_to_an_integer_or_an_operator_changes_the_twin() {
        assert!(!have_the_same_twin(
            "x = 0.5 * f32(i32(x) % 2);",
            "x = 0.5 * f32(i32(x) % 3);"
        ));
        assert!(!have_the_same_twin("x *= 0.5;", "x += 0.5;"));
    }

    #[test]
    fn only_the_commonest_exponents_stay_in_the_code() {
        assert_eq!(numbers("", "x = pow(x, 2.0) * 0.5;"), [0.5, 0.0, 0.0, 0.0]);
        assert_eq!(numbers("", "x = pow(x, 2.2) * 0.5;"), [2.2, 0.5, 0.0, 0.0]);
    }

    #[test]
    fn code_with_no_floats_has_no_twin() {
        assert!(twin("", "x *= x;").is_none());
    }

    #[test]
    fn code_with_too_many_floats_has_no_twin() {
        let has_twin = |count: usize| {
            let table = format!(
                "const TABLE = array<f32, {count}>({});",
                "0.5,".repeat(count)
            );
            twin(&table, "x = TABLE[u32(x)];").is_some()
        };
        assert!(has_twin(MOST_NUMBERS));
        assert!(!has_twin(MOST_NUMBERS + 1));
    }
}
