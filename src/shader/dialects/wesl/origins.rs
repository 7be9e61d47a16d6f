//! Traces each piece of wesl's output back to the file that it came from.
//!
//! wesl gives no source map for places. But the syntax tree that it links keeps the spans
//! of the user's files, and its output parses to a tree of the same shape with spans in
//! the output. So the two trees are walked side by side.

use std::ops::Range;
use std::sync::OnceLock;

use wesl::syntax::{
    CompoundStatement, Expression, ExpressionNode, GlobalDeclaration, IfStatement, Statement,
    StatementNode, TranslationUnit,
};

use crate::shader::linked::{Linked, MAIN_FILE, Places};
use crate::shader::syntax::tokens;
use crate::source::Span;

/// The way back from wesl's output.
#[derive(Debug)]
pub struct Origins {
    /// The linked tree, whose spans are in the user's files.
    written: TranslationUnit,
    /// Tracing takes a second parse, so it waits until a place is asked for.
    traced: OnceLock<Vec<Origin>>,
}

/// Where one node of the syntax tree is, in the linked text and in the user's file.
#[derive(Debug)]
struct Origin {
    linked: Range<usize>,
    /// An index into [`Linked::files`].
    file: usize,
    written: Range<usize>,
}

impl Origins {
    pub fn new(written: TranslationUnit) -> Self {
        Self {
            written,
            traced: OnceLock::new(),
        }
    }
}

impl Places for Origins {
    fn place(&self, linked: &Linked, range: Range<usize>) -> Option<Span> {
        let origins = self.traced.get_or_init(|| trace(linked, &self.written));
        let origin = smallest_around(origins, &range)?;
        let node = linked.files[origin.file].span(&origin.written);
        // A name has no node of its own, so it is looked for in the node round it.
        let name = linked.own_name(linked.text().get(range)?);
        Some(find_token(&node, name).unwrap_or(node))
    }
}

/// The smallest node that holds all of `range`, or else the smallest that holds its
/// start.
fn smallest_around<'a>(origins: &'a [Origin], range: &Range<usize>) -> Option<&'a Origin> {
    origins
        .iter()
        .filter(|origin| origin.linked.contains(&range.start))
        .min_by_key(|origin| {
            let ends_too_soon = origin.linked.end < range.end;
            (ends_too_soon, origin.linked.len())
        })
}

fn find_token(within: &Span, text: &str) -> Option<Span> {
    let token = tokens(within.text()).find(|token| token.text == text)?;
    let start = within.range.start + token.start;
    Some(within.source.span(start..start + text.len()))
}

fn trace(linked: &Linked, written: &TranslationUnit) -> Vec<Origin> {
    let Ok(output) = linked.text().parse::<TranslationUnit>() else {
        return vec![];
    };
    let mut origins = vec![];
    for (in_output, in_file) in declarations(&output).into_iter().zip(declarations(written)) {
        let file = match &in_file.name {
            Some(name) => linked.file_declaring(name),
            None => file_with_assertion_at(linked, &in_file.whole),
        };
        let mut add = |linked, written| {
            origins.push(Origin {
                linked,
                file,
                written,
            });
        };
        add(in_output.whole, in_file.whole);
        // If the two trees differ after all, only the declaration as a whole is traced.
        if in_output.nodes.len() == in_file.nodes.len() {
            for (linked, written) in in_output.nodes.into_iter().zip(in_file.nodes) {
                add(linked, written);
            }
        }
    }
    origins
}

/// A `const_assert` has no name to tell its file by, so each file is tried at its span.
fn file_with_assertion_at(linked: &Linked, range: &Range<usize>) -> usize {
    let position = linked.files.iter().position(|file| {
        let text = file.source.text.get(range.clone());
        text.is_some_and(|text| text.trim_start().starts_with("const_assert"))
    });
    position.unwrap_or(MAIN_FILE)
}

/// The spans of one module-scope declaration.
struct DeclarationSpans {
    /// The linked name. A `const_assert` has none.
    name: Option<String>,
    whole: Range<usize>,
    /// The members, statements and expressions inside, in the order of the walk.
    nodes: Vec<Range<usize>>,
}

fn declarations(unit: &TranslationUnit) -> Vec<DeclarationSpans> {
    let mut declarations = vec![];
    for declaration in &unit.global_declarations {
        let mut walk = Walk::default();
        let name = match declaration.node() {
            GlobalDeclaration::Void => continue,
            GlobalDeclaration::ConstAssert(_) => None,
            GlobalDeclaration::TypeAlias(alias) => Some(&alias.ident),
            GlobalDeclaration::Declaration(value) => {
                walk.expressions(&value.initializer);
                Some(&value.ident)
            }
            GlobalDeclaration::Struct(structure) => {
                let members = structure.members.iter();
                walk.spans
                    .extend(members.map(|member| member.span().range()));
                Some(&structure.ident)
            }
            GlobalDeclaration::Function(function) => {
                walk.block(&function.body);
                Some(&function.ident)
            }
        };
        declarations.push(DeclarationSpans {
            name: name.map(ToString::to_string),
            whole: declaration.span().range(),
            nodes: walk.spans,
        });
    }
    declarations
}

/// Collects the spans of statements and expressions.
#[derive(Default)]
struct Walk {
    spans: Vec<Range<usize>>,
}

impl Walk {
    fn block(&mut self, block: &CompoundStatement) {
        for statement in &block.statements {
            self.statement(statement);
        }
    }

    fn statement(&mut self, node: &StatementNode) {
        if matches!(node.node(), Statement::Void) {
            return;
        }
        self.spans.push(node.span().range());
        match node.node() {
            Statement::Compound(block) => self.block(block),
            Statement::Assignment(assignment) => {
                self.expressions([&assignment.lhs, &assignment.rhs]);
            }
            Statement::If(statement) => self.if_statement(statement),
            Statement::Switch(statement) => {
                self.expression(&statement.expression);
                for clause in &statement.clauses {
                    self.block(&clause.body);
                }
            }
            Statement::Loop(statement) => {
                self.block(&statement.body);
                if let Some(continuing) = &statement.continuing {
                    self.block(&continuing.body);
                }
            }
            Statement::For(statement) => {
                for part in statement.initializer.iter().chain(&statement.update) {
                    self.statement(part);
                }
                self.expressions(&statement.condition);
                self.block(&statement.body);
            }
            Statement::While(statement) => {
                self.expression(&statement.condition);
                self.block(&statement.body);
            }
            Statement::Return(statement) => self.expressions(&statement.expression),
            Statement::FunctionCall(statement) => self.expressions(&statement.call.arguments),
            Statement::Declaration(value) => self.expressions(&value.initializer),
            // An error in any other statement points at the whole statement.
            _ => {}
        }
    }

    fn if_statement(&mut self, statement: &IfStatement) {
        self.expression(&statement.if_clause.expression);
        self.block(&statement.if_clause.body);
        for clause in &statement.else_if_clauses {
            self.expression(&clause.expression);
            self.block(&clause.body);
        }
        if let Some(clause) = &statement.else_clause {
            self.block(&clause.body);
        }
    }

    fn expressions<'a>(&mut self, nodes: impl IntoIterator<Item = &'a ExpressionNode>) {
        for node in nodes {
            self.expression(node);
        }
    }

    fn expression(&mut self, node: &ExpressionNode) {
        // wesl writes brackets round some conditions, so brackets count as no node.
        if !matches!(node.node(), Expression::Parenthesized(_)) {
            self.spans.push(node.span().range());
        }
        match node.node() {
            Expression::Parenthesized(inner) => self.expression(&inner.expression),
            Expression::NamedComponent(access) => self.expression(&access.base),
            Expression::Indexing(access) => self.expressions([&access.base, &access.index]),
            Expression::Unary(unary) => self.expression(&unary.operand),
            Expression::Binary(binary) => self.expressions([&binary.left, &binary.right]),
            Expression::FunctionCall(call) => self.expressions(&call.arguments),
            Expression::Literal(_) | Expression::TypeOrIdentifier(_) => {}
        }
    }
}
