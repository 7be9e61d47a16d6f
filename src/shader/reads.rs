//! Which fields of which structs the shaders read.
//!
//! It works on tokens, since it also serves files that naga rejects. It follows the type of each chain such as
//! `lights[i].color` far enough to tell which struct a field belongs to. Where it cannot tell, the read counts for
//! every field of that name.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::outline::{Declaration, Keyword, Member};
use super::structs::is_built_in;
use super::tokens::{Kind, Token, tokens};
use super::{FileSet, Outline};
use crate::layout::{Layout, Reading, Shape};
use crate::source::{Source, Span};

/// Aliases and constants that lead to others, at most. It also ends a cycle.
const DEEPEST: usize = 32;

/// Where a struct or a field is declared, in one version of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Place {
    source_address: usize,
    start: usize,
}

impl Place {
    fn new(source: &Arc<Source>, start: usize) -> Self {
        Self {
            source_address: Arc::as_ptr(source).addr(),
            start,
        }
    }

    fn of(span: &Span) -> Self {
        Self::new(&span.source, span.range.start)
    }
}

/// Which lanes of a field are read, if it is a vector.
#[derive(Clone, Copy, Debug, Default)]
struct Lanes([bool; 4]);

impl Lanes {
    /// The lanes that are read where `after` are the tokens that follow the field.
    fn read_before(after: &[Token]) -> Self {
        let swizzle = match after {
            [dot, swizzle, ..] if dot.text == "." => swizzle.text,
            // Which lane an index picks is not followed.
            [bracket, ..] if bracket.text == "[" => return Self::default(),
            _ => return Self([true; 4]),
        };
        Self(
            [['x', 'r'], ['y', 'g'], ['z', 'b'], ['w', 'a']]
                .map(|letters| swizzle.contains(letters)),
        )
    }

    fn add(&mut self, other: Self) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own |= other;
        }
    }
}

/// What one file does with structs, or several files together.
#[derive(Debug, Default)]
pub struct Reads {
    fields: HashMap<Place, Lanes>,
    /// The fields that are read from a value whose type is not known.
    names: HashMap<String, Lanes>,
    /// The structs for which there is code at hand. Of the others, it is not known what is read.
    with_code: HashSet<Place>,
    /// The structs that are stored whole in a buffer, where other code may read any field.
    copied_out: HashSet<Place>,
    /// A change to another file may change these.
    pub needs_others: bool,
}

impl Reads {
    pub fn of_file<'a>(outline: &'a Arc<Outline>, set: &FileSet<'a>) -> Self {
        let mut reads = Self::default();
        if outline
            .declarations
            .iter()
            .any(|declaration| declaration.keyword == Keyword::Fn)
        {
            let structs = outline
                .declarations
                .iter()
                .filter(|declaration| declaration.keyword == Keyword::Struct);
            reads.with_code = structs
                .map(|declaration| Place::new(&outline.source, declaration.name.start))
                .collect();
        }
        let code: Vec<_> = tokens(&outline.source.text)
            .filter(|token| matches!(token.kind, Kind::Word | Kind::Mark))
            .collect();
        let mut scanner = Scanner {
            outline,
            set,
            reads,
            globals: HashMap::new(),
            members: HashMap::new(),
            scopes: vec![],
            for_scopes: vec![],
        };
        scanner.scan(&code);
        scanner.reads
    }

    pub fn of_files(set: &FileSet) -> Self {
        let mut all = Self::default();
        for outline in set.files {
            all.add(&Self::of_file(outline, set));
        }
        all
    }

    pub fn add(&mut self, other: &Self) {
        for (place, lanes) in &other.fields {
            self.fields.entry(*place).or_default().add(*lanes);
        }
        for (name, lanes) in &other.names {
            self.names.entry(name.clone()).or_default().add(*lanes);
        }
        self.with_code.extend(&other.with_code);
        self.copied_out.extend(&other.copied_out);
    }

    /// For files that may be only a part of the program: no field then counts as unread.
    pub fn in_part(self) -> Self {
        Self {
            with_code: HashSet::new(),
            ..self
        }
    }

    /// The same layout, with each field's [`Reading`].
    pub fn mark(&self, layout: &Layout) -> Arc<Layout> {
        let mut marked = layout.clone();
        let place = layout.span.as_ref().map(Place::of);
        let has_code = place.is_some_and(|place| self.with_code.contains(&place));
        let is_copied_out = place.is_some_and(|place| self.copied_out.contains(&place));
        match &mut marked.shape {
            Shape::Array { element, .. } => *element = self.mark(element),
            Shape::Struct(fields) => {
                for field in fields {
                    let by_place = field
                        .span
                        .as_ref()
                        .and_then(|span| self.fields.get(&Place::of(span)));
                    let by_name = self.names.get(&field.name);
                    let mut lanes = by_place.copied().unwrap_or_default();
                    lanes.add(by_name.copied().unwrap_or_default());
                    field.lanes_read = lanes.0;
                    // A copy takes plain padding along too, but only into the padding of the copy.
                    if by_place.is_some()
                        || by_name.is_some()
                        || (is_copied_out && field.may_be_data())
                    {
                        field.reading = Reading::Read;
                    } else if has_code {
                        field.reading = Reading::Unread;
                    }
                    if !field.layout.innermost().fields().is_empty() {
                        field.layout = self.mark(&field.layout);
                    }
                }
            }
            _ => {}
        }
        Arc::new(marked)
    }
}

#[derive(Clone, Copy)]
struct Struct<'a> {
    outline: &'a Arc<Outline>,
    declaration: &'a Declaration,
}

impl Struct<'_> {
    fn place(&self) -> Place {
        Place::new(&self.outline.source, self.declaration.name.start)
    }
}

/// What is known of a value's type. Arrays and pointers are seen through.
#[derive(Clone, Default)]
struct Value<'a> {
    /// The structs that it may be. A number or a vector has none.
    structs: Vec<Struct<'a>>,
    may_be_anything: bool,
    /// It lies in a buffer that the shader can write.
    is_writable: bool,
}

impl<'a> Value<'a> {
    fn anything() -> Self {
        Self {
            may_be_anything: true,
            ..Self::default()
        }
    }

    /// Makes this a value that may also be `other`.
    fn widen(&mut self, other: Value<'a>) {
        self.structs.extend(other.structs);
        self.structs
            .sort_by_key(|one| (one.place().source_address, one.place().start));
        self.structs.dedup_by_key(|one| one.place());
        self.may_be_anything |= other.may_be_anything;
        self.is_writable |= other.is_writable;
    }
}

/// A `let`, `var` or `const` whose value is being read.
struct Binding<'a> {
    name: &'a str,
    /// A `var` is a copy, and a `let` may be a pointer.
    is_copy: bool,
}

struct Scanner<'a, 'b> {
    outline: &'a Arc<Outline>,
    set: &'b FileSet<'a>,
    reads: Reads,
    globals: HashMap<Place, Value<'a>>,
    /// Each struct's members by name. With a preprocessor, a name may come twice.
    members: HashMap<Place, HashMap<&'a str, Vec<&'a Member>>>,
    scopes: Vec<HashMap<&'a str, Value<'a>>>,
    /// The length that `scopes` had when each open `for` began.
    for_scopes: Vec<usize>,
}

impl<'a> Scanner<'a, '_> {
    fn scan(&mut self, code: &[Token<'a>]) {
        // The value of the chain that ends at the last token.
        let mut current = Value::default();
        // For each open bracket, the value after it closes. None for brackets that only group.
        let mut brackets: Vec<Option<Value>> = vec![];
        let mut binding: Option<Binding> = None;
        let mut at = 0;
        while let Some(token) = code.get(at) {
            let text_at = |index: usize| code.get(index).map_or("", |token| token.text);
            let before = text_at(at.wrapping_sub(1));
            let is_word = token.kind == Kind::Word;
            match token.text {
                "fn" => self.scopes = vec![HashMap::new()],
                "{" => self.scopes.push(HashMap::new()),
                // A `for` has a scope of its own round its body, for its counter.
                "for" => {
                    self.scopes.push(HashMap::new());
                    self.for_scopes.push(self.scopes.len());
                }
                "}" => self.close_scope(),
                // What comes before the first function declares, and reads nothing.
                _ if self.scopes.is_empty() => {}
                "." => {}
                _ if is_word && before == "." => {
                    current =
                        self.member(&current, token.text, Lanes::read_before(&code[at + 1..]));
                }
                _ if is_word && text_at(at + 1) == ":" && text_at(at + 2) == ":" => {}
                _ if is_word && text_at(at + 1) == ":" && is_declared_after(before) => {
                    let end = end_of_type(code, at + 2);
                    let value = self.type_in(self.outline, &code[at + 2..end], 0);
                    self.declare(token.text, value);
                    current = Value::default();
                    at = end - 1;
                }
                _ if is_word && ["let", "var", "const"].contains(&before) => {
                    binding = Some(Binding {
                        name: token.text,
                        is_copy: before == "var",
                    });
                    current = Value::default();
                }
                _ if is_word => {
                    current = self.named(
                        token.text,
                        before == ":" && text_at(at.wrapping_sub(2)) == ":",
                    )
                }
                "[" => brackets.push(Some(current.clone())),
                "(" if before == ">" && closes_array_type(code, at - 1) => {
                    brackets.push(Some(Value::anything()))
                }
                "(" if at > 0 && code[at - 1].kind == Kind::Word && !is_keyword(before) => {
                    // `array(a, b)` has the type of what is in it.
                    brackets.push(if before == "array" {
                        None
                    } else {
                        Some(current.clone())
                    });
                }
                "(" => brackets.push(None),
                ")" | "]" => current = brackets.pop().flatten().unwrap_or(current),
                "," => {}
                mark => {
                    let value = std::mem::take(&mut current);
                    if mark == "=" && value.is_writable {
                        self.copy_out(value);
                    } else if mark == ";"
                        && let Some(Binding { name, is_copy }) = binding.take()
                    {
                        self.declare(
                            name,
                            Value {
                                is_writable: value.is_writable && !is_copy,
                                ..value
                            },
                        );
                    }
                }
            }
            at += 1;
        }
    }

    fn close_scope(&mut self) {
        self.scopes.pop();
        if self
            .for_scopes
            .pop_if(|length| *length == self.scopes.len())
            .is_some()
        {
            self.scopes.pop();
        }
    }

    /// A name that a scope has twice is under a preprocessor, and may be either.
    fn declare(&mut self, name: &'a str, value: Value<'a>) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.entry(name).or_default().widen(value);
        }
    }

    /// A variable's value, or what a call of that name gives.
    fn named(&mut self, name: &str, has_path: bool) -> Value<'a> {
        if has_path {
            return self.declared_in(self.set.declaring(name).to_vec(), name, 0);
        }
        match self.scopes.iter().rev().find_map(|scope| scope.get(name)) {
            Some(local) => local.clone(),
            None => self.global(self.outline, name, 0),
        }
    }

    fn global(&mut self, user: &'a Arc<Outline>, name: &str, depth: usize) -> Value<'a> {
        if user.declaration(name).is_some() {
            return self.declared_in(vec![user], name, depth);
        }
        if is_built_in(name) || is_keyword(name) {
            return Value::default();
        }
        let mut files = self.set.declaring(name).to_vec();
        // A file with an entry point and that name of its own is another program, if a library has the name too.
        if files.iter().any(|file| !file.has_entry_point) && user.has_entry_point {
            files.retain(|file| !file.has_entry_point);
        }
        let mut value = self.declared_in(files, name, depth);
        // An import may give a name that some file has to something else.
        value.may_be_anything |= user.has_renamed(name);
        value
    }

    fn declared_in(&mut self, files: Vec<&'a Arc<Outline>>, name: &str, depth: usize) -> Value<'a> {
        if files.is_empty() || depth > DEEPEST {
            return Value::anything();
        }
        let mut value = Value::default();
        for outline in files {
            self.reads.needs_others |= !Arc::ptr_eq(outline, self.outline);
            for declaration in outline.declarations_of(name) {
                value.widen(self.value_of(outline, declaration, depth));
            }
        }
        value
    }

    fn value_of(
        &mut self,
        outline: &'a Arc<Outline>,
        declaration: &'a Declaration,
        depth: usize,
    ) -> Value<'a> {
        if declaration.keyword == Keyword::Struct {
            return Value {
                structs: vec![Struct {
                    outline,
                    declaration,
                }],
                ..Value::default()
            };
        }
        let place = Place::new(&outline.source, declaration.name.start);
        if let Some(known) = self.globals.get(&place) {
            return known.clone();
        }
        let mut range = declaration.rest.clone();
        if declaration.keyword == Keyword::Fn {
            range.start = outline
                .text(&range)
                .rfind("->")
                .map_or(range.end, |arrow| range.start + arrow);
        }
        let mut value = self.type_at(outline, &range, depth + 1);
        let head = declaration.extent.start..declaration.name.start;
        value.is_writable = outline
            .words(&head)
            .any(|word| word == "read_write" || word == "write");
        self.globals.insert(place, value.clone());
        value
    }

    fn type_at(
        &mut self,
        outline: &'a Arc<Outline>,
        range: &Range<usize>,
        depth: usize,
    ) -> Value<'a> {
        let code: Vec<_> = tokens(outline.text(range)).collect();
        self.type_in(outline, &code, depth)
    }

    fn type_in(&mut self, outline: &'a Arc<Outline>, code: &[Token], depth: usize) -> Value<'a> {
        let mut value = Value::default();
        for (index, token) in code.iter().enumerate() {
            let is_module = code.get(index + 1).is_some_and(|next| next.text == ":");
            let has_path = index >= 2
                && code[index - 2..index]
                    .iter()
                    .all(|before| before.text == ":");
            if token.kind != Kind::Word || is_module {
                continue;
            }
            value.widen(if has_path {
                self.declared_in(self.set.declaring(token.text).to_vec(), token.text, depth)
            } else {
                self.global(outline, token.text, depth)
            });
        }
        // Beside a struct, an unknown name is only an array's length.
        value.may_be_anything &= value.structs.is_empty();
        value
    }

    /// Notes the read of `base.name`, and gives its value.
    fn member(&mut self, base: &Value<'a>, name: &'a str, lanes: Lanes) -> Value<'a> {
        let mut value = Value::default();
        if base.may_be_anything {
            self.reads.names.entry(name.into()).or_default().add(lanes);
            self.reads.needs_others = true;
            value = Value::anything();
        }
        for holder in &base.structs {
            self.reads.with_code.insert(holder.place());
            for member in self.members_named(*holder, name) {
                self.reads
                    .fields
                    .entry(Place::new(&holder.outline.source, member.name.start))
                    .or_default()
                    .add(lanes);
                value.widen(self.type_at(holder.outline, &member.ty, 0));
            }
        }
        Value {
            is_writable: base.is_writable,
            ..value
        }
    }

    fn members_named(&mut self, holder: Struct<'a>, name: &str) -> Vec<&'a Member> {
        let by_name = self.members.entry(holder.place()).or_insert_with(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            for member in &holder.declaration.members {
                by_name
                    .entry(holder.outline.text(&member.name))
                    .or_default()
                    .push(member);
            }
            by_name
        });
        by_name.get(name).cloned().unwrap_or_default()
    }

    fn copy_out(&mut self, value: Value<'a>) {
        let mut queue = value.structs;
        while let Some(copied) = queue.pop() {
            if self.reads.copied_out.insert(copied.place()) {
                for member in &copied.declaration.members {
                    queue.extend(self.type_at(copied.outline, &member.ty, 0).structs);
                }
            }
        }
    }
}

/// Whether a name with a colon, after this token, is a variable or a parameter, and not the label of a `case`.
fn is_declared_after(before: &str) -> bool {
    ["let", "var", "const", ">", "(", ")", "]", ","].contains(&before)
}

fn is_keyword(word: &str) -> bool {
    let keywords = [
        "let",
        "var",
        "return",
        "if",
        "else",
        "for",
        "while",
        "loop",
        "switch",
        "case",
        "default",
        "break",
        "continue",
        "continuing",
        "discard",
        "true",
        "false",
    ];
    keywords.contains(&word)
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
    code.len().max(start)
}

/// Whether the `>` at `end` closes `array<...>`, which alone of the types with a template can hold a struct.
fn closes_array_type(code: &[Token], end: usize) -> bool {
    let mut depth = 0;
    for index in (1..=end).rev() {
        match code[index].text {
            ">" => depth += 1,
            "<" if depth == 1 => return code[index - 1].text == "array",
            "<" => depth -= 1,
            ";" | "{" | "=" | "&" | "|" => return false,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shader::buffer_structs;

    const DECLARED: &str = "struct Look { gain: f32 } struct Other { gain: f32 } struct All { looks: array<Look, 2> }
        var<uniform> look: Look; var<uniform> other: Other; var<storage, read_write> all_of: All; fn get() -> Look {}";

    /// How `Look::gain` is read, with this in another file.
    fn reading(user: &str) -> Reading {
        let files = [DECLARED, user].map(|text| Outline::of(&Source::new("s.wgsl", text)));
        let look = buffer_structs(&files[0], &|_| vec![])
            .remove(0)
            .layout
            .unwrap();
        Reads::of_files(&FileSet::new(&files)).mark(&look).fields()[0].reading
    }

    #[test]
    fn a_read_is_followed_through_every_kind_of_value() {
        let users = [
            "fn f() { _ = look /* it */ . gain; }",
            "fn f() { let copy = look; _ = copy.gain; }",
            "fn f(@location(0) a: f32, p: ptr<function, Look>) { _ = (*p).gain; }",
            "fn f() { _ = all_of.looks[u32(other.gain)].gain; }",
            "fn f() { _ = get().gain; }",
            "fn f() { _ = array(look, look)[0].gain; }",
            "fn f() { _ = array<Look, 1>(look)[0].gain; }",
            "fn f() { { let look = other; } _ = look.gain; }",
            "fn f() { _ = package::lib::look.gain; }",
            "import package::lib::look as other; fn f() { _ = other.gain; }",
            "fn f() { _ = declared_nowhere.gain; }",
        ];
        for user in users {
            assert_eq!(reading(user), Reading::Read, "{user}");
        }
    }

    #[test]
    fn another_structs_field_or_a_comment_is_no_read() {
        let users = [
            "fn f() { _ = other.gain; _ = look.gain_2; } // look.gain",
            "fn f(look: Other) { _ = look.gain; }",
            "struct Look { gain: f32 } var<uniform> look: Look; fn f() { _ = look.gain; }",
        ];
        for user in users {
            assert_eq!(reading(user), Reading::Unread, "{user}");
        }
    }

    #[test]
    fn what_is_stored_whole_may_be_read_by_anything() {
        assert_eq!(reading("fn f() { all_of.looks[0] = look; }"), Reading::Read);
        assert_eq!(
            reading("fn f() { let to = &all_of; *to = All(); }"),
            Reading::Read
        );
    }
}
