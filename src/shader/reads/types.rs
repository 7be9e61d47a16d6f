//! Works out which structs a name or a field may stand for, across files.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::record::DeclarationId;
use crate::shader::syntax::{
    Declared, FileSet, Keyword, Member, Outline, Token, follows_path_separator, is_built_in, tokens,
};

/// At most this many aliases and constants are followed in a row, which also ends a
/// cycle.
const LONGEST_CHAIN: usize = 32;

/// What is known of a value's type. An array or a pointer counts as the type inside it.
/// The default stands for a type with no fields, such as a number or a vector.
#[derive(Clone, Default)]
pub struct Type<'a> {
    /// The structs that the type may be.
    pub structs: Vec<Declared<'a>>,
    /// Whether it may also be any other struct.
    pub is_unknown: bool,
    /// Whether the value lies in a buffer that the shader can write.
    pub is_writable: bool,
}

impl<'a> Type<'a> {
    pub fn unknown() -> Self {
        Self {
            is_unknown: true,
            ..Self::default()
        }
    }

    /// Makes this a type that may also be `other`.
    pub fn widen(&mut self, other: Type<'a>) {
        self.structs.extend(other.structs);
        self.structs.sort_by_key(|structure| id_of(*structure));
        self.structs.dedup_by_key(|structure| id_of(*structure));
        self.is_unknown |= other.is_unknown;
        self.is_writable |= other.is_writable;
    }
}

pub fn id_of(declared: Declared) -> DeclarationId {
    DeclarationId::new(&declared.file.source, declared.declaration.name.start)
}

/// Finds the types of module-scope names for one file, and remembers them.
///
/// In the private methods, `depth` counts the declarations that have been followed.
pub struct Types<'a, 'set> {
    file: &'a Arc<Outline>,
    set: &'set FileSet<'a>,
    of_declarations: HashMap<DeclarationId, Type<'a>>,
    /// Each struct's members by name. With a preprocessor, a name may have several.
    members: HashMap<DeclarationId, HashMap<&'a str, Vec<&'a Member>>>,
    /// Whether an answer has depended on another file.
    pub has_used_other_files: bool,
}

impl<'a, 'set> Types<'a, 'set> {
    pub fn new(file: &'a Arc<Outline>, set: &'set FileSet<'a>) -> Self {
        Self {
            file,
            set,
            of_declarations: HashMap::new(),
            members: HashMap::new(),
            has_used_other_files: false,
        }
    }

    /// The type of a module-scope name in the file. For a function, that is its result.
    pub fn of_name(&mut self, name: &str) -> Type<'a> {
        self.name_in(self.file, name, 0)
    }

    /// The type of a name that ends a module path, such as `lib::lights`.
    pub fn of_path_to(&mut self, name: &str) -> Type<'a> {
        self.path_to(name, 0)
    }

    /// The type that these tokens of the file spell.
    pub fn of_tokens(&mut self, code: &[Token]) -> Type<'a> {
        self.tokens_in(self.file, code, 0)
    }

    pub fn of_member(&mut self, structure: Declared<'a>, member: &Member) -> Type<'a> {
        self.range_in(structure.file, &member.ty, 0)
    }

    pub fn members_named(&mut self, structure: Declared<'a>, name: &str) -> Vec<&'a Member> {
        let by_name = self.members.entry(id_of(structure)).or_insert_with(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            for member in &structure.declaration.members {
                let name = structure.file.text(&member.name);
                by_name.entry(name).or_default().push(member);
            }
            by_name
        });
        by_name.get(name).cloned().unwrap_or_default()
    }

    /// The type that `name` has where the file `user` writes it.
    fn name_in(&mut self, user: &'a Arc<Outline>, name: &str, depth: usize) -> Type<'a> {
        if user.declaration(name).is_some() {
            return self.declared_in(&[user], name, depth);
        }
        if is_built_in(name) || is_keyword(name) {
            return Type::default();
        }
        let mut files = self.set.declaring(name).to_vec();
        // If a library has the name, then a second file with an entry point and the same
        // name is another program.
        let is_library = |file: &&Arc<Outline>| !file.has_entry_point;
        if user.has_entry_point && files.iter().any(is_library) {
            files.retain(is_library);
        }
        let mut ty = self.declared_in(&files, name, depth);
        // After `import a as name`, the name may stand for anything.
        ty.is_unknown |= user.imports_as(name);
        ty
    }

    /// A path is not resolved, so the name may be that of any file.
    fn path_to(&mut self, name: &str, depth: usize) -> Type<'a> {
        self.declared_in(self.set.declaring(name), name, depth)
    }

    /// The type that `name` has in any of `files`.
    fn declared_in(&mut self, files: &[&'a Arc<Outline>], name: &str, depth: usize) -> Type<'a> {
        if files.is_empty() || depth > LONGEST_CHAIN {
            return Type::unknown();
        }
        let mut ty = Type::default();
        for &file in files {
            self.has_used_other_files |= !Arc::ptr_eq(file, self.file);
            for declaration in file.declarations_of(name) {
                ty.widen(self.declaration(Declared { file, declaration }, depth));
            }
        }
        ty
    }

    fn declaration(&mut self, declared: Declared<'a>, depth: usize) -> Type<'a> {
        if declared.declaration.keyword == Keyword::Struct {
            return Type {
                structs: vec![declared],
                ..Type::default()
            };
        }
        if let Some(known) = self.of_declarations.get(&id_of(declared)) {
            return known.clone();
        }
        let mut ty = self.range_in(declared.file, &type_range(declared), depth + 1);
        ty.is_writable = is_writable_buffer(declared);
        self.of_declarations.insert(id_of(declared), ty.clone());
        ty
    }

    fn range_in(&mut self, file: &'a Arc<Outline>, range: &Range<usize>, depth: usize) -> Type<'a> {
        let code: Vec<_> = tokens(file.text(range)).collect();
        self.tokens_in(file, &code, depth)
    }

    /// The union of the types of all the names in `code`.
    fn tokens_in(&mut self, file: &'a Arc<Outline>, code: &[Token], depth: usize) -> Type<'a> {
        let mut ty = Type::default();
        for (index, token) in code.iter().enumerate() {
            let is_module = code.get(index + 1).is_some_and(|next| next.text == ":");
            if !token.is_word() || is_module {
                continue;
            }
            let named = if follows_path_separator(code, index) {
                self.path_to(token.text, depth)
            } else {
                self.name_in(file, token.text, depth)
            };
            ty.widen(named);
        }
        // Beside a struct, an unknown name can only be the length of an array.
        if !ty.structs.is_empty() {
            ty.is_unknown = false;
        }
        ty
    }
}

/// The text that tells a declaration's type. For a function, that is its result.
fn type_range(declared: Declared) -> Range<usize> {
    let after_name = declared.declaration.after_name.clone();
    if declared.declaration.keyword != Keyword::Fn {
        return after_name;
    }
    match declared.file.text(&after_name).rfind("->") {
        Some(arrow) => after_name.start + arrow..after_name.end,
        None => after_name.end..after_name.end,
    }
}

fn is_writable_buffer(declared: Declared) -> bool {
    let Declared { file, declaration } = declared;
    let before_name = declaration.extent.start..declaration.name.start;
    file.words(&before_name)
        .any(|word| matches!(word, "read_write" | "write"))
}

/// Whether a word is one of the keywords that occur in the body of a function.
pub fn is_keyword(word: &str) -> bool {
    matches!(word, "let" | "var" | "true" | "false")
        || matches!(word, "if" | "else" | "switch" | "case" | "default")
        || matches!(word, "for" | "while" | "loop" | "continuing")
        || matches!(word, "return" | "break" | "continue" | "discard")
}
