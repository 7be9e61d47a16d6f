//! Does what a line of help says, word by word, as a user would.

use super::drift::{Case, Field, Struct};

pub fn follow(case: &Case, help: &str) -> Case {
    let mut case = case.clone();
    let is_in_shader = help.starts_with("in the shader");
    let mut current = "Outer";
    let mut verb = "";
    // Plain words and code take turns.
    let pieces: Vec<_> = help.split('`').collect();
    let mut at = 0;
    while at + 1 < pieces.len() {
        let words = pieces[at]
            .trim_start_matches([',', ';'])
            .trim()
            .trim_start_matches("and")
            .trim();
        let code = pieces[at + 1];
        let after = pieces.get(at + 2).copied().unwrap_or_default();
        let second = pieces.get(at + 3).copied().unwrap_or_default();
        let verbs = [
            "Rust's",
            "remove",
            "add",
            "make it",
            "give",
            "move",
            "put",
            "take",
            "attributes off",
            "declare",
            "replace",
        ];
        // A list goes on without its verb.
        verb = verbs
            .into_iter()
            .find(|verb| words.ends_with(verb))
            .unwrap_or(verb);
        at += 2;
        if verb == "Rust's" {
            current = code;
            continue;
        }
        if verb == "declare" || verb == "replace" {
            declare(
                &mut case,
                if verb == "declare" { code } else { second },
                verb == "replace",
            );
            at += 2;
            continue;
        }
        let structs = if is_in_shader {
            &mut case.wgsl
        } else {
            &mut case.rust
        };
        let edited = structs.iter_mut().find(|one| one.name == current).unwrap();
        let before = after.starts_with(" before").then_some(second);
        match verb {
            "remove" => drop(edited.take(code)),
            "add" => code
                .split(", ")
                .for_each(|declaration| edited.insert(parse(declaration), before)),
            "move" => {
                let field = edited.take(code);
                edited.insert(field, before);
            }
            "make it" => edited.field(&parse(code).name).ty = parse(code).ty,
            "give" => edited.field(code).ty = second.into(),
            "put" => edited.field(second).attributes += code,
            "take" => edited.attributes = edited.attributes.replace(", align(16)", ""),
            "attributes off" => edited.field(code).attributes.clear(),
            _ => panic!("cannot follow: {help}"),
        }
        if before.is_some() || ["give", "put", "take"].contains(&verb) {
            at += 2;
        }
    }
    case
}

/// Adds the structs in `source`. Those that Rust has already stay, unless they are to be replaced.
fn declare(case: &mut Case, source: &str, replaces: bool) {
    for declaration in source.split_inclusive('}') {
        let is_it = |one: &Struct| declaration.contains(&format!("struct {} ", one.name));
        if replaces {
            case.rust.retain(|one| !is_it(one));
        }
        if !case.rust.iter().any(is_it) {
            case.declared += declaration;
        }
    }
}

fn parse(declaration: &str) -> Field {
    let (start, ty) = declaration.split_once(": ").unwrap();
    let (attributes, name) = start.rsplit_once(' ').unwrap_or(("", start));
    Field {
        attributes: attributes.into(),
        name: name.into(),
        ty: ty.into(),
    }
}

impl Struct {
    fn index(&self, name: &str) -> usize {
        self.fields
            .iter()
            .position(|field| field.name == name)
            .unwrap_or_else(|| panic!("no field {name}"))
    }

    fn field(&mut self, name: &str) -> &mut Field {
        let index = self.index(name);
        &mut self.fields[index]
    }

    fn take(&mut self, name: &str) -> Field {
        self.fields.remove(self.index(name))
    }

    fn insert(&mut self, field: Field, before: Option<&str>) {
        self.fields.insert(
            before.map_or(self.fields.len(), |name| self.index(name)),
            field,
        );
    }
}
