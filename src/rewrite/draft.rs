//! The draft of a stage: the same arithmetic, in a form that a driver compiles sooner and runs slower.
//!
//! A driver copies a function into each call. So a run of calls to one large function becomes a loop with one call,
//! and the code between the calls becomes the cases of a `switch` in that loop.

use std::collections::HashSet;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    AddressSpace, Arena, BinaryOperator as Op, Block, Expression, Function, GlobalVariable, Handle,
    LocalVariable, Module, Scalar, Span, Statement, SwitchCase, SwitchValue, Type, TypeInner,
};

use super::build::{Writer, add_global, add_type};
use super::size::{inlined_sizes, weight};
use super::visit::{self, Value};

/// A function of fewer expressions is not worth a loop.
const SMALLEST_CALLEE: u64 = 100;

/// None unless it leaves a driver a third less to do, since the exact shader is compiled as well.
pub fn draft(exact: &Module, info: &ModuleInfo) -> Option<Module> {
    let (sizes, mut module) = (inlined_sizes(exact), exact.clone());
    let infos = exact
        .functions
        .iter()
        .map(|(handle, _)| &info[handle])
        .chain([info.get_entry_point(0)]);
    let rolled: Vec<_> = visit::functions(exact)
        .zip(infos)
        .map(|(old, info)| {
            let mut has_runs = starts_run(&old.body, exact, &sizes);
            visit::statements(&old.body, &mut |statement| {
                has_runs |= visit::blocks(statement)
                    .into_iter()
                    .any(|block| starts_run(block, exact, &sizes));
            });
            has_runs.then(|| Roller::new(&mut module, exact, &sizes, old, info).roll())
        })
        .collect();
    for (function, rolled) in visit::functions_mut(&mut module).zip(rolled) {
        if let Some(rolled) = rolled {
            *function = rolled;
        }
    }
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    (3 * inlined_sizes(&module).last()? < 2 * sizes.last()?).then_some(module)
}

fn starts_run(block: &[Statement], module: &Module, sizes: &[u64]) -> bool {
    (0..block.len()).any(|start| run(&block[start..], module, sizes).is_some())
}

/// The callee of the first statement, and the statements up to its last call that is worth rolling.
fn run<'a>(
    rest: &'a [Statement],
    module: &Module,
    sizes: &[u64],
) -> Option<(Handle<Function>, &'a [Statement])> {
    let Statement::Call {
        function: callee, ..
    } = rest[0]
    else {
        return None;
    };
    let takes_values = module.functions[callee]
        .arguments
        .iter()
        .all(|argument| is_data(&module.types[argument.ty].inner));
    // lavapipe runs every case in every pass, so together they may weigh no more than the callee.
    let mut room =
        Some(sizes[callee.index()]).filter(|size| takes_values && *size >= SMALLEST_CALLEE)?;
    let mut last = 0;
    for (index, statement) in rest.iter().enumerate() {
        match room.checked_sub(weight(statement, sizes)) {
            _ if calls(statement, callee) => last = index,
            Some(left) if !jumps_out(statement) => room = left,
            _ => break,
        }
    }
    (last > 0).then(|| (callee, &rest[..=last]))
}

fn calls(statement: &Statement, callee: Handle<Function>) -> bool {
    matches!(statement, Statement::Call { function, .. } if *function == callee)
}

/// Whether it may break or continue something around it, which would then be the new loop.
fn jumps_out(statement: &Statement) -> bool {
    match statement {
        Statement::Break | Statement::Continue => true,
        Statement::Loop { .. } => false,
        other => visit::blocks(other).into_iter().flatten().any(jumps_out),
    }
}

/// Whether a variable can hold it.
fn is_data(ty: &TypeInner) -> bool {
    ty.pointer_space().is_none() && !ty.is_handle()
}

type Variable = Handle<GlobalVariable>;

/// Where the new function has an expression of the old one.
#[derive(Clone, Copy)]
enum Place {
    /// It is written anew at each use, as constants and pointers are.
    Nowhere,
    Value(Value),
    /// It belongs to a case that has ended.
    Kept(Variable),
}

/// Copies a function, statement by statement.
struct Roller<'a> {
    module: &'a mut Module,
    exact: &'a Module,
    sizes: &'a [u64],
    old: &'a Function,
    info: &'a FunctionInfo,
    expressions: Arena<Expression>,
    locals: Arena<LocalVariable>,
    places: Vec<Place>,
    /// The old values that the open blocks have computed.
    in_scope: Vec<Value>,
    /// The variables that keep a value which nothing has asked for yet.
    unread: HashSet<Variable>,
}

impl<'a> Roller<'a> {
    fn new(
        module: &'a mut Module,
        exact: &'a Module,
        sizes: &'a [u64],
        old: &'a Function,
        info: &'a FunctionInfo,
    ) -> Self {
        let (locals, places) = (
            old.local_variables.clone(),
            vec![Place::Nowhere; old.expressions.len()],
        );
        let (expressions, in_scope, unread) = Default::default();
        Self {
            module,
            exact,
            sizes,
            old,
            info,
            expressions,
            locals,
            places,
            in_scope,
            unread,
        }
    }

    fn roll(mut self) -> Function {
        let mut body = Block::new();
        for (handle, variable) in self.old.local_variables.iter() {
            self.locals[handle].init = variable.init.map(|init| self.value(init, &mut body));
        }
        self.copy(&self.old.body, &mut body);
        let Self {
            expressions,
            locals,
            unread,
            old,
            ..
        } = self;
        visit::rewrite(&mut body, &mut |statement, span, block| match statement {
            Statement::Store { pointer, .. } if matches!(expressions[pointer], Expression::GlobalVariable(kept) if unread.contains(&kept)) =>
                {}
            _ => block.push(statement, span),
        });
        Function {
            expressions,
            local_variables: locals,
            body,
            ..old.clone()
        }
    }

    fn writer<'b>(&'b mut self, block: &'b mut Block) -> Writer<'b> {
        Writer {
            expressions: &mut self.expressions,
            block,
        }
    }

    fn variable(&mut self, ty: Handle<Type>) -> Variable {
        add_global(self.module, "kept", AddressSpace::Private, None, ty)
    }

    fn define(&mut self, old: Value, new: Value) {
        self.places[old.index()] = Place::Value(new);
        self.in_scope.push(old);
    }

    fn value(&mut self, old: Value, block: &mut Block) -> Value {
        match self.places[old.index()] {
            Place::Value(new) => new,
            Place::Kept(variable) => {
                self.unread.remove(&variable);
                self.writer(block).read(variable)
            }
            Place::Nowhere => {
                let mut expression = self.old.expressions[old].clone();
                let is_result =
                    !expression.needs_pre_emit() && visit::operands(&expression).is_empty();
                if is_result {
                    let new = self.expressions.append(expression, Span::UNDEFINED);
                    self.define(old, new);
                    return new;
                }
                visit::operands_mut(&mut expression)
                    .into_iter()
                    .for_each(|value| *value = self.value(*value, block));
                self.writer(block).add(expression)
            }
        }
    }

    fn copy(&mut self, mut rest: &[Statement], block: &mut Block) {
        while let Some(statement) = rest.first() {
            let run = run(rest, self.exact, self.sizes);
            match run {
                Some((callee, run)) => self.roll_run(callee, run, block),
                None => self.copy_one(statement, block),
            }
            rest = &rest[run.map_or(1, |(_, run)| run.len())..];
        }
    }

    fn copy_one(&mut self, statement: &Statement, block: &mut Block) {
        if let Statement::Emit(range) = statement {
            for old in range.clone() {
                if is_data(self.info[old].ty.inner_with(&self.exact.types)) {
                    let new = self.value(old, block);
                    self.define(old, new);
                }
            }
            return;
        }
        let (mut statement, outside) = (statement.clone(), self.in_scope.len());
        for inner in visit::blocks_mut(&mut statement) {
            self.copy(&std::mem::take(inner), inner);
        }
        if let Statement::Loop {
            continuing,
            break_if,
            ..
        } = &mut statement
        {
            *break_if = break_if.map(|condition| self.value(condition, continuing));
            self.in_scope.truncate(outside);
        } else {
            self.in_scope.truncate(outside);
            visit::values_mut(&mut statement)
                .into_iter()
                .for_each(|value| *value = self.value(*value, block));
        }
        block.push(statement, Span::UNDEFINED);
    }

    /// Case `n` takes the result of call `n - 1`, and runs up to the arguments of call `n`.
    fn roll_run(&mut self, callee: Handle<Function>, run: &[Statement], block: &mut Block) {
        let declared = &self.exact.functions[callee];
        let inputs: Vec<_> = declared
            .arguments
            .iter()
            .map(|argument| self.variable(argument.ty))
            .collect();
        let output = declared
            .result
            .as_ref()
            .map(|result| self.variable(result.ty));
        let (mut cases, mut last_result) = (vec![], None);
        for segment in run.split_inclusive(|statement| calls(statement, callee)) {
            let Some((
                Statement::Call {
                    arguments, result, ..
                },
                before,
            )) = segment.split_last()
            else {
                continue;
            };
            let (mut body, outside) = (Block::new(), self.in_scope.len());
            self.take_result(last_result.zip(output), &mut body);
            self.copy(before, &mut body);
            for (argument, input) in arguments.iter().zip(&inputs) {
                let value = self.value(*argument, &mut body);
                self.writer(&mut body).write(*input, value);
            }
            self.in_scope
                .split_off(outside)
                .into_iter()
                .for_each(|old| self.keep(old, &mut body));
            let value = if cases.is_empty() {
                SwitchValue::Default
            } else {
                SwitchValue::U32(cases.len() as u32)
            };
            cases.push(SwitchCase {
                value,
                body,
                fall_through: false,
            });
            last_result = *result;
        }
        let ty = add_type(self.module, TypeInner::Scalar(Scalar::U32));
        let counter = self.locals.append(
            LocalVariable {
                name: None,
                ty,
                init: None,
            },
            Span::UNDEFINED,
        );
        count_to(
            cases.len() as u32,
            counter,
            &mut self.writer(block),
            |code, selector| {
                code.push(Statement::Switch { selector, cases });
                let arguments = inputs.iter().map(|input| code.read(*input)).collect();
                let result = output.map(|_| {
                    code.expressions
                        .append(Expression::CallResult(callee), Span::UNDEFINED)
                });
                code.push(Statement::Call {
                    function: callee,
                    arguments,
                    result,
                });
                output
                    .into_iter()
                    .zip(result)
                    .for_each(|(output, result)| code.write(output, result));
            },
        );
        self.take_result(last_result.zip(output), block);
    }

    fn take_result(&mut self, result: Option<(Value, Variable)>, block: &mut Block) {
        if let Some((old, output)) = result {
            let new = self.writer(block).read(output);
            self.define(old, new);
        }
    }

    fn keep(&mut self, old: Value, block: &mut Block) {
        let ty = &self.info[old].ty;
        let ty = ty
            .handle()
            .unwrap_or_else(|| add_type(self.module, ty.inner_with(&self.exact.types).clone()));
        let (variable, value) = (self.variable(ty), self.value(old, block));
        self.writer(block).write(variable, value);
        self.places[old.index()] = Place::Kept(variable);
        self.unread.insert(variable);
    }
}

/// A loop as naga writes `for (counter = 0; counter < end; counter++)`, so that it is seen to end.
fn count_to(
    end: u32,
    counter: Handle<LocalVariable>,
    code: &mut Writer,
    write_body: impl FnOnce(&mut Writer, Value),
) {
    let counter = code.add(Expression::LocalVariable(counter));
    let [zero, one, end] = [0, 1, end].map(|number| code.unsigned(number));
    code.store(counter, zero);
    let (mut body, mut continuing) = (Block::new(), Block::new());
    let mut inside = Writer {
        expressions: code.expressions,
        block: &mut body,
    };
    let count = inside.load(counter);
    let condition = inside.binary(count, Op::Less, end);
    inside.push(Statement::If {
        condition,
        accept: Block::new(),
        reject: Block::from_vec(vec![Statement::Break]),
    });
    write_body(&mut inside, count);
    let mut step = Writer {
        expressions: code.expressions,
        block: &mut continuing,
    };
    let count = step.load(counter);
    let next = step.binary(count, Op::Add, one);
    step.store(counter, next);
    code.push(Statement::Loop {
        body,
        continuing,
        break_if: None,
    });
}
