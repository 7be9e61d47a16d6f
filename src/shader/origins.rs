//! Where each piece of wesl's output came from. Its syntax tree keeps the files' spans, and its text parses to a
//! tree of the same shape with the output's spans, so the two are walked side by side.

use std::ops::Range;

use wesl::syntax::{
    CompoundStatement, Expression, ExpressionNode, GlobalDeclaration, Statement, StatementNode,
    TranslationUnit,
};

#[derive(Debug)]
pub struct Origin {
    pub linked: Range<usize>,
    pub file: usize,
    pub written: Range<usize>,
}

pub fn trace(
    text: &str,
    written: &TranslationUnit,
    file_of: impl Fn(Option<&str>, &Range<usize>) -> usize,
) -> Vec<Origin> {
    let linked: TranslationUnit = text.parse().unwrap_or_default();
    let declarations = |unit: &TranslationUnit| {
        let real = unit
            .global_declarations
            .iter()
            .filter(|node| !matches!(node.node(), GlobalDeclaration::Void));
        real.map(|node| {
            let mut spans = vec![node.span().range()];
            let name = declaration(node.node(), &mut spans);
            (name, spans)
        })
        .collect::<Vec<_>>()
    };
    let mut origins = vec![];
    for ((_, linked), (name, written)) in
        declarations(&linked).into_iter().zip(declarations(written))
    {
        let file = file_of(name.as_deref(), &written[0]);
        let trusted = if linked.len() == written.len() {
            linked.len()
        } else {
            1
        };
        origins.extend(
            linked
                .into_iter()
                .zip(written)
                .take(trusted)
                .map(|(linked, written)| Origin {
                    linked,
                    file,
                    written,
                }),
        );
    }
    origins
}

type Spans = Vec<Range<usize>>;

fn declaration(node: &GlobalDeclaration, spans: &mut Spans) -> Option<String> {
    let ident = match node {
        GlobalDeclaration::Declaration(value) => {
            value
                .initializer
                .iter()
                .for_each(|node| expression(node, spans));
            &value.ident
        }
        GlobalDeclaration::Struct(record) => {
            spans.extend(record.members.iter().map(|member| member.span().range()));
            &record.ident
        }
        GlobalDeclaration::Function(function) => {
            block(&function.body, spans);
            &function.ident
        }
        GlobalDeclaration::TypeAlias(alias) => &alias.ident,
        GlobalDeclaration::ConstAssert(_) | GlobalDeclaration::Void => return None,
    };
    Some(ident.to_string())
}

fn block(block: &CompoundStatement, spans: &mut Spans) {
    block
        .statements
        .iter()
        .for_each(|node| statement(node, spans));
}

fn statement(node: &StatementNode, spans: &mut Spans) {
    let (expressions, blocks): (Vec<&ExpressionNode>, Vec<&CompoundStatement>) = match node.node() {
        Statement::Void => return,
        Statement::Compound(inner) => (vec![], vec![inner]),
        Statement::Assignment(assignment) => (vec![&assignment.lhs, &assignment.rhs], vec![]),
        Statement::If(branches) => {
            let others = branches
                .else_if_clauses
                .iter()
                .map(|clause| (&clause.expression, &clause.body));
            let (conditions, mut bodies): (_, Vec<_>) =
                [(&branches.if_clause.expression, &branches.if_clause.body)]
                    .into_iter()
                    .chain(others)
                    .unzip();
            bodies.extend(branches.else_clause.iter().map(|clause| &clause.body));
            (conditions, bodies)
        }
        Statement::Switch(switch) => (
            vec![&switch.expression],
            switch.clauses.iter().map(|clause| &clause.body).collect(),
        ),
        Statement::Loop(endless) => (
            vec![],
            [&endless.body]
                .into_iter()
                .chain(endless.continuing.iter().map(|c| &c.body))
                .collect(),
        ),
        Statement::For(counted) => {
            counted
                .initializer
                .iter()
                .chain(&counted.update)
                .for_each(|node| statement(node, spans));
            (counted.condition.iter().collect(), vec![&counted.body])
        }
        Statement::While(checked) => (vec![&checked.condition], vec![&checked.body]),
        Statement::Return(result) => (result.expression.iter().collect(), vec![]),
        Statement::FunctionCall(call) => (call.call.arguments.iter().collect(), vec![]),
        Statement::Declaration(value) => (value.initializer.iter().collect(), vec![]),
        _ => (vec![], vec![]),
    };
    spans.push(node.span().range());
    expressions
        .into_iter()
        .for_each(|node| expression(node, spans));
    blocks.into_iter().for_each(|inner| block(inner, spans));
}

fn expression(node: &ExpressionNode, spans: &mut Spans) {
    let operands = match node.node() {
        // wesl writes brackets around some conditions, so they are no node here.
        Expression::Parenthesized(inner) => return expression(&inner.expression, spans),
        Expression::NamedComponent(access) => vec![&access.base],
        Expression::Indexing(access) => vec![&access.base, &access.index],
        Expression::Unary(unary) => vec![&unary.operand],
        Expression::Binary(binary) => vec![&binary.left, &binary.right],
        Expression::FunctionCall(call) => call.arguments.iter().collect(),
        Expression::Literal(_) | Expression::TypeOrIdentifier(_) => vec![],
    };
    spans.push(node.span().range());
    operands
        .into_iter()
        .for_each(|node| expression(node, spans));
}
