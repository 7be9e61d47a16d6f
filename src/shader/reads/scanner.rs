//! Goes through a file's functions token by token, and records each access to a field.

use std::collections::HashMap;

use super::record::{DeclarationId, Lanes, Reads};
use super::types::{Type, Types, id_of, is_keyword};
use crate::shader::syntax::{Token, follows_path_separator};

/// What `code` reads. It has no comments and no preprocessor lines.
pub fn scan<'a>(code: &[Token<'a>], types: Types<'a, '_>) -> Reads {
    let mut scanner = Scanner {
        code,
        position: 0,
        types,
        scopes: Scopes::default(),
        current: Type::default(),
        open_brackets: vec![],
        untyped_local: None,
        reads: Reads::default(),
    };
    while let Some(token) = code.get(scanner.position) {
        scanner.take(token);
        scanner.position += 1;
    }
    scanner.reads.needs_others |= scanner.types.has_used_other_files;
    scanner.reads
}

/// The parameters and local names that are in scope.
#[derive(Default)]
struct Scopes<'a> {
    /// The outermost scope comes first.
    open: Vec<HashMap<&'a str, Type<'a>>>,
    /// For each open `for`, the length that `open` had with the scope of its counter.
    for_loops: Vec<usize>,
}

impl<'a> Scopes<'a> {
    fn begin_function(&mut self) {
        self.open = vec![HashMap::new()];
    }

    fn begin_block(&mut self) {
        self.open.push(HashMap::new());
    }

    /// A `for` has a scope of its own round its body, for its counter.
    fn begin_for_loop(&mut self) {
        self.begin_block();
        self.for_loops.push(self.open.len());
    }

    fn end_block(&mut self) {
        self.open.pop();
        let ends_for_loop = self.for_loops.last() == Some(&self.open.len());
        if ends_for_loop {
            self.for_loops.pop();
            self.open.pop();
        }
    }

    /// If a scope has a name twice, a preprocessor chooses, and it may have either type.
    fn declare(&mut self, name: &'a str, ty: Type<'a>) {
        if let Some(scope) = self.open.last_mut() {
            scope.entry(name).or_default().widen(ty);
        }
    }

    fn get(&self, name: &str) -> Option<&Type<'a>> {
        self.open.iter().rev().find_map(|scope| scope.get(name))
    }
}

/// What the expression is once a bracket closes.
enum Bracket<'a> {
    /// The brackets only group, so it has the type of what is inside them.
    Transparent,
    /// The brackets index or call something, which gives this type.
    Gives(Type<'a>),
}

/// A `let`, `var` or `const` that takes its type from its value.
struct UntypedLocal<'a> {
    name: &'a str,
    /// A `var` holds a copy of its value, whereas a `let` may hold a pointer.
    is_copy: bool,
}

struct Scanner<'a, 'scan> {
    code: &'scan [Token<'a>],
    /// The index in `code` of the token that is being taken.
    position: usize,
    types: Types<'a, 'scan>,
    scopes: Scopes<'a>,
    /// The type of the expression, such as `lights[i]`, that ends at the previous token.
    current: Type<'a>,
    open_brackets: Vec<Bracket<'a>>,
    /// The local that is declared when its statement ends.
    untyped_local: Option<UntypedLocal<'a>>,
    reads: Reads,
}

impl<'a> Scanner<'a, '_> {
    fn take(&mut self, token: &Token<'a>) {
        match token.text {
            "fn" => self.scopes.begin_function(),
            "for" => self.scopes.begin_for_loop(),
            "{" => self.scopes.begin_block(),
            "}" => self.scopes.end_block(),
            // What comes before the first function only declares, and reads nothing.
            _ if self.scopes.open.is_empty() => {}
            word if token.is_word() => self.word(word),
            "." | "," => {}
            "[" => self
                .open_brackets
                .push(Bracket::Gives(self.current.clone())),
            "(" => self.open_brackets.push(self.round_bracket()),
            ")" | "]" => {
                if let Some(Bracket::Gives(ty)) = self.open_brackets.pop() {
                    self.current = ty;
                }
            }
            "=" => self.assignment(),
            ";" => self.end_statement(),
            _ => self.current = Type::default(),
        }
    }

    /// The text of the token this far from the current one, or "" outside the code.
    fn text_at(&self, distance: isize) -> &'a str {
        let index = self.position.checked_add_signed(distance);
        let token = index.and_then(|index| self.code.get(index));
        token.map_or("", |token| token.text)
    }

    fn word(&mut self, word: &'a str) {
        let previous = self.text_at(-1);
        let has_colon = self.text_at(1) == ":";
        if previous == "." {
            self.access_field(word);
        } else if has_colon && self.text_at(2) == ":" {
            // This is a module in a path, and only the path's last name has a type.
        } else if has_colon && may_precede_typed_name(previous) {
            self.declare_typed(word);
        } else if matches!(previous, "let" | "var" | "const") {
            self.untyped_local = Some(UntypedLocal {
                name: word,
                is_copy: previous == "var",
            });
            self.current = Type::default();
        } else if follows_path_separator(self.code, self.position) {
            self.current = self.types.of_path_to(word);
        } else if let Some(local) = self.scopes.get(word) {
            self.current = local.clone();
        } else {
            self.current = self.types.of_name(word);
        }
    }

    /// Takes the `name: type` of a parameter or a local.
    fn declare_typed(&mut self, name: &'a str) {
        let after_colon = self.position + 2;
        let end = end_of_type(self.code, after_colon);
        let ty = self.types.of_tokens(&self.code[after_colon..end]);
        self.scopes.declare(name, ty);
        self.current = Type::default();
        self.position = end - 1;
    }

    /// Records the read of the current expression's field `name`, and moves on to it.
    fn access_field(&mut self, name: &str) {
        let lanes = self.lanes_read();
        let base = std::mem::take(&mut self.current);
        if base.is_unknown {
            self.reads.add_field_name(name, lanes);
            self.reads.needs_others = true;
            self.current = Type::unknown();
        }
        for structure in base.structs {
            self.reads.structs_with_code.insert(id_of(structure));
            for member in self.types.members_named(structure, name) {
                let field = DeclarationId::new(&structure.file.source, member.name.start);
                self.reads.add_field(field, lanes);
                self.current.widen(self.types.of_member(structure, member));
            }
        }
        self.current.is_writable = base.is_writable;
    }

    /// Which components are read of the field that is the current token.
    fn lanes_read(&self) -> Lanes {
        match self.text_at(1) {
            "." => Lanes::of_swizzle(self.text_at(2)),
            // Which component an index picks is not followed.
            "[" => Lanes::NONE,
            _ => Lanes::ALL,
        }
    }

    /// The meaning of the `(` that is the current token.
    fn round_bracket(&self) -> Bracket<'a> {
        let before = &self.code[..self.position];
        let Some(previous) = before.last() else {
            return Bracket::Transparent;
        };
        if ends_with_array_type(before) {
            return Bracket::Gives(Type::unknown());
        }
        let is_call = previous.is_word() && !is_keyword(previous.text);
        // `array(a, b)` has the type of what is in it.
        if is_call && previous.text != "array" {
            Bracket::Gives(self.current.clone())
        } else {
            Bracket::Transparent
        }
    }

    /// Records the structs that an assignment to the current expression stores in a
    /// buffer.
    fn assignment(&mut self) {
        let target = std::mem::take(&mut self.current);
        if !target.is_writable {
            return;
        }
        let mut pending = target.structs;
        while let Some(structure) = pending.pop() {
            if self.reads.stored_structs.insert(id_of(structure)) {
                for member in &structure.declaration.members {
                    pending.extend(self.types.of_member(structure, member).structs);
                }
            }
        }
    }

    fn end_statement(&mut self) {
        let mut ty = std::mem::take(&mut self.current);
        if let Some(local) = self.untyped_local.take() {
            if local.is_copy {
                ty.is_writable = false;
            }
            self.scopes.declare(local.name, ty);
        }
    }
}

/// Whether `name:` after this token declares a variable or a parameter. Otherwise it is
/// the selector of a `case`.
fn may_precede_typed_name(token: &str) -> bool {
    matches!(token, "let" | "var" | "const" | ">" | "(" | ")" | "]" | ",")
}

/// The index of the token after the type that starts at `start`.
fn end_of_type(code: &[Token], start: usize) -> usize {
    let mut depth = 0_usize;
    for (index, token) in code.iter().enumerate().skip(start) {
        match token.text {
            "=" | ";" | "{" | "}" => return index,
            "," | ")" if depth == 0 => return index,
            "<" | "(" => depth += 1,
            ">" | ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    code.len()
}

/// Whether `code` ends with `array<...>`. No other type with a template list has a
/// constructor that can give a struct.
fn ends_with_array_type(code: &[Token]) -> bool {
    if code.last().is_none_or(|last| last.text != ">") {
        return false;
    }
    let mut depth = 0;
    for [previous, token] in code.array_windows().rev() {
        match token.text {
            ">" => depth += 1,
            "<" if depth == 1 => return previous.text == "array",
            "<" => depth -= 1,
            // The `>` was a comparison.
            ";" | "{" | "=" | "&" | "|" => return false,
            _ => {}
        }
    }
    false
}
