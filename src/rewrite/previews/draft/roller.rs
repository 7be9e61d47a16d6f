//! Copies a function statement by statement, and rolls each run of calls into a loop.

use std::collections::HashSet;

use naga::valid::FunctionInfo;
use naga::{
    Arena, BinaryOperator as Op, Block, Expression, Function, Handle, LocalVariable, Module, Span,
    Statement, SwitchCase, SwitchValue, Type,
};

use super::runs::{Run, RunFinder, fits_in_variable};
use crate::rewrite::ir::{self, Global, Value, Writer, visit};

/// Gives a copy of `old` with its runs rolled. The variables and types that the copy
/// needs are added to `draft`.
pub fn roll(old: &Function, info: &FunctionInfo, runs: RunFinder, draft: &mut Module) -> Function {
    let mut roller = Roller {
        exact: runs.module,
        draft,
        runs,
        old,
        info,
        expressions: Arena::new(),
        locals: old.local_variables.clone(),
        places: vec![Place::Nowhere; old.expressions.len()],
        in_scope: vec![],
        unread: HashSet::new(),
    };
    let mut body = Block::new();
    for (handle, variable) in old.local_variables.iter() {
        roller.locals[handle].init = variable.init.map(|init| roller.value(init, &mut body));
    }
    roller.copy_statements(&old.body, &mut body);
    roller.remove_unread_stores(&mut body);
    Function {
        expressions: roller.expressions,
        local_variables: roller.locals,
        body,
        ..old.clone()
    }
}

/// Where the new function has the value of an old expression.
#[derive(Clone, Copy)]
enum Place {
    /// The expression is written anew at each use, as constants and pointers are.
    Nowhere,
    Value(Value),
    /// The value was computed in a case that has ended, which kept it in this variable.
    Kept(Global),
}

/// The variables through which the cases of one run talk to the single call.
struct CallVariables {
    inputs: Vec<Global>,
    output: Option<Global>,
}

/// A copy of a function that is under way.
struct Roller<'a> {
    exact: &'a Module,
    draft: &'a mut Module,
    runs: RunFinder<'a>,
    old: &'a Function,
    info: &'a FunctionInfo,
    /// The new function's expressions.
    expressions: Arena<Expression>,
    /// The new function's variables.
    locals: Arena<LocalVariable>,
    /// By the index of the old expression.
    places: Vec<Place>,
    /// The old expressions that the open blocks have computed.
    in_scope: Vec<Value>,
    /// The variables that keep a value which nothing has asked for yet.
    unread: HashSet<Global>,
}

impl Roller<'_> {
    fn copy_statements(&mut self, mut rest: &[Statement], block: &mut Block) {
        while let Some(statement) = rest.first() {
            if let Some(run) = self.runs.leading_run(rest) {
                self.roll_run(run, block);
                rest = &rest[run.statements.len()..];
            } else {
                self.copy_statement(statement, block);
                rest = &rest[1..];
            }
        }
    }

    fn copy_statement(&mut self, statement: &Statement, block: &mut Block) {
        if let Statement::Emit(range) = statement {
            for old in range.clone() {
                self.compute(old, block);
            }
            return;
        }

        let mut copy = statement.clone();
        let outer_scope = self.in_scope.len();
        for inner in visit::blocks_mut(&mut copy) {
            let old_statements = std::mem::take(inner);
            self.copy_statements(&old_statements, inner);
        }
        if let Statement::Loop {
            continuing,
            break_if,
            ..
        } = &mut copy
        {
            // `break if` is evaluated at the end of `continuing`, and in its scope.
            *break_if = break_if.map(|condition| self.value(condition, continuing));
            self.in_scope.truncate(outer_scope);
        } else {
            self.in_scope.truncate(outer_scope);
            visit::map_values(&mut copy, |value| self.value(value, block));
        }
        block.push(copy, Span::UNDEFINED);
    }

    /// Computes an old expression at this point. A pointer is left to be written at each
    /// use, since no variable could keep it past the end of a case.
    fn compute(&mut self, old: Value, block: &mut Block) {
        if fits_in_variable(self.info[old].ty.inner_with(&self.exact.types)) {
            let new = self.value(old, block);
            self.define(old, new);
        }
    }

    /// The new expression for an old one. Any code that it takes is written to `block`.
    fn value(&mut self, old: Value, block: &mut Block) -> Value {
        match self.places[old.index()] {
            Place::Value(new) => new,
            Place::Kept(variable) => {
                self.unread.remove(&variable);
                self.writer(block).load_global(variable)
            }
            Place::Nowhere => {
                let expression = &self.old.expressions[old];
                if is_result_of_statement(expression) {
                    let new = self.writer(block).add_result(expression.clone());
                    self.define(old, new);
                    return new;
                }
                let copy = visit::map_operands(expression, |operand| self.value(operand, block));
                self.writer(block).add(copy)
            }
        }
    }

    fn define(&mut self, old: Value, new: Value) {
        self.places[old.index()] = Place::Value(new);
        self.in_scope.push(old);
    }

    /// Writes the loop for a run. Case `n` takes the result of call `n - 1`, and goes on
    /// up to the arguments of call `n`.
    fn roll_run(&mut self, run: Run, block: &mut Block) {
        let variables = self.declare_call_variables(run.callee);
        let is_call = |statement: &Statement| visit::callee(statement) == Some(run.callee);

        let mut cases = vec![];
        let mut last_result = None;
        for segment in run.statements.split_inclusive(is_call) {
            let [
                before_call @ ..,
                Statement::Call {
                    arguments, result, ..
                },
            ] = segment
            else {
                unreachable!("a run ends with a call");
            };
            let body = self.write_case(last_result, before_call, arguments, &variables);
            cases.push(switch_case(cases.len(), body));
            last_result = *result;
        }

        self.write_loop(cases, run.callee, &variables, block);
        self.take_result(last_result, &variables, block);
    }

    fn declare_call_variables(&mut self, callee: Handle<Function>) -> CallVariables {
        let callee = &self.exact.functions[callee];
        let arguments = callee.arguments.iter();
        CallVariables {
            inputs: arguments.map(|input| self.declare(input.ty)).collect(),
            output: callee.result.as_ref().map(|output| self.declare(output.ty)),
        }
    }

    /// The code from the end of one call to the start of the next.
    fn write_case(
        &mut self,
        last_result: Option<Value>,
        statements: &[Statement],
        next_arguments: &[Value],
        variables: &CallVariables,
    ) -> Block {
        let mut body = Block::new();
        let outer_scope = self.in_scope.len();
        self.take_result(last_result, variables, &mut body);
        self.copy_statements(statements, &mut body);
        for (argument, input) in next_arguments.iter().zip(&variables.inputs) {
            let value = self.value(*argument, &mut body);
            self.writer(&mut body).store_global(*input, value);
        }
        // The case's scope ends here, but later code may still use what it has computed.
        for old in self.in_scope.split_off(outer_scope) {
            self.keep(old, &mut body);
        }
        body
    }

    /// Writes a loop that runs each case in turn, and calls `callee` after each.
    fn write_loop(
        &mut self,
        cases: Vec<SwitchCase>,
        callee: Handle<Function>,
        variables: &CallVariables,
        block: &mut Block,
    ) {
        let declaration = &self.exact.functions[callee];
        let counter = ir::add_local(&mut self.locals, ir::add_u32(self.draft));
        let count = cases.len() as u32;
        write_for_loop(&mut self.writer(block), counter, count, |code, selector| {
            code.push(Statement::Switch { selector, cases });
            let inputs = variables.inputs.iter();
            let arguments = inputs.map(|input| code.load_global(*input)).collect();
            if let Some(result) = code.call(callee, declaration, arguments)
                && let Some(output) = variables.output
            {
                code.store_global(output, result);
            }
        });
    }

    /// Makes the old `result` of a call stand for what the call has just put out.
    fn take_result(&mut self, result: Option<Value>, variables: &CallVariables, block: &mut Block) {
        if let Some(old) = result
            && let Some(output) = variables.output
        {
            let new = self.writer(block).load_global(output);
            self.define(old, new);
        }
    }

    /// Stores the value of an old expression in a new variable.
    fn keep(&mut self, old: Value, block: &mut Block) {
        let resolution = &self.info[old].ty;
        let ty = match resolution.handle() {
            Some(ty) => ty,
            None => ir::add_type(self.draft, resolution.inner_with(&self.exact.types).clone()),
        };
        let variable = self.declare(ty);
        let value = self.value(old, block);
        self.writer(block).store_global(variable, value);
        self.places[old.index()] = Place::Kept(variable);
        self.unread.insert(variable);
    }

    /// Removes the stores of values that were kept and never needed.
    fn remove_unread_stores(&self, body: &mut Block) {
        visit::rewrite(body, &mut |statement, span, block| {
            if let Statement::Store { pointer, .. } = statement
                && let Expression::GlobalVariable(variable) = self.expressions[pointer]
                && self.unread.contains(&variable)
            {
                return;
            }
            block.push(statement, span);
        });
    }

    fn declare(&mut self, ty: Handle<Type>) -> Global {
        ir::add_private(self.draft, "kept", ty)
    }

    fn writer<'b>(&'b mut self, block: &'b mut Block) -> Writer<'b> {
        Writer {
            expressions: &mut self.expressions,
            block,
        }
    }
}

/// Whether the expression stands for the result of a statement, such as a call. Those
/// are the only ones that have no operands, and yet are not ready when the function
/// starts.
fn is_result_of_statement(expression: &Expression) -> bool {
    !expression.needs_pre_emit() && visit::operands(expression).is_empty()
}

/// A `switch` must have a default, so the first case serves as that.
fn switch_case(index: usize, body: Block) -> SwitchCase {
    let value = match index {
        0 => SwitchValue::Default,
        _ => SwitchValue::U32(index as u32),
    };
    SwitchCase {
        value,
        body,
        fall_through: false,
    }
}

/// Writes `for (counter = 0; counter < end; counter++) { … }` just as naga does, so that
/// the loop is seen to be plain. `write_body` gets the counter's value.
fn write_for_loop(
    code: &mut Writer,
    counter: Handle<LocalVariable>,
    end: u32,
    write_body: impl FnOnce(&mut Writer, Value),
) {
    let counter = code.local_pointer(counter);
    let zero = code.unsigned(0);
    let one = code.unsigned(1);
    let end = code.unsigned(end);
    code.store(counter, zero);

    let body = code.new_block(|code| {
        let count = code.load(counter);
        let condition = code.binary(count, Op::Less, end);
        code.push(Statement::If {
            condition,
            accept: Block::new(),
            reject: Block::from_vec(vec![Statement::Break]),
        });
        write_body(code, count);
    });
    let continuing = code.new_block(|code| {
        let count = code.load(counter);
        let next = code.binary(count, Op::Add, one);
        code.store(counter, next);
    });
    code.push(Statement::Loop {
        body,
        continuing,
        break_if: None,
    });
}
