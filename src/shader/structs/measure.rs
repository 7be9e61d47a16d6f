//! Measures one struct, whatever else its file holds.
//!
//! naga gets only the struct and its *parts*, which are the structs, aliases and
//! constants that it names, directly or not. They are written out afresh, so that
//! preprocessor lines, old syntax and missing pieces elsewhere in the file do not matter.
//! That text is called the *extract*.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use super::align_warning;
use crate::diagnostic::{Code, Diagnostic, Result, contain};
use crate::layout::{Layout, Shape};
use crate::shader::dialects::parse_wgsl;
use crate::shader::reflect::Reflector;
use crate::shader::syntax::{Declared, Keyword, Outline, code_tokens, is_built_in};
use crate::shader::{Capabilities, Linked};
use crate::source::Source;

/// Gives the files that may declare a name, for a file that does not declare it itself.
pub type Elsewhere<'files, 'closure> = dyn Fn(&str) -> Vec<&'files Arc<Outline>> + 'closure;

/// A struct and its parts, by name.
type Parts<'a> = HashMap<&'a str, Declared<'a>>;

pub struct Measured {
    /// The layout, whose spans are in the user's files.
    pub layout: Arc<Layout>,
    pub align_warning: Option<Diagnostic>,
}

/// The error has no place, and its message says why the struct cannot be measured.
pub fn measure<'a>(structure: Declared<'a>, elsewhere: &Elsewhere<'a, '_>) -> Result<Measured> {
    let Extract { text, parts } = extract(structure, elsewhere)?;
    let source = Source::new(&structure.file.source.path, text);
    let layout = layout_by_naga(&source, structure.name())?;
    let layout = with_real_places(&layout, &parts, &mut HashMap::new());
    let align_warning = align_warning(&layout, |name| parts.get(name).copied());
    Ok(Measured {
        layout,
        align_warning,
    })
}

fn unmeasurable(reason: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::LayoutUnjudged, reason)
}

/// A struct and its parts as a WGSL text of their own.
struct Extract<'a> {
    text: String,
    parts: Parts<'a>,
}

fn extract<'a>(structure: Declared<'a>, elsewhere: &Elsewhere<'a, '_>) -> Result<Extract<'a>> {
    let mut text = String::from("enable f16;\n");
    let mut parts = Parts::from([(structure.name(), structure)]);
    let mut pending = vec![structure];
    while let Some(part) = pending.pop() {
        text += &write_afresh(part)?;
        for name in names_in(part) {
            if !parts.contains_key(name)
                && let Some(found) = find_part(name, part.file, elsewhere)?
            {
                parts.insert(name, found);
                pending.push(found);
            }
        }
    }
    Ok(Extract { text, parts })
}

/// The words of a declaration on which a layout may depend.
fn names_in(part: Declared<'_>) -> BTreeSet<&str> {
    let Declared { file, declaration } = part;
    let mut names: BTreeSet<_> = file.words(&declaration.after_name).collect();
    for member in &declaration.members {
        names.extend(file.words(&member.ty));
        for attribute in file.layout_attributes(member) {
            names.extend(file.words(&attribute.arguments));
        }
    }
    names
}

/// The declaration that `user` means by `name`. It is `None` for a name that is built in,
/// and for one that is declared nowhere, which naga then reports.
fn find_part<'a>(
    name: &str,
    user: &'a Arc<Outline>,
    elsewhere: &Elsewhere<'a, '_>,
) -> Result<Option<Declared<'a>>> {
    let files = match user.declaration(name) {
        Some(_) => vec![user],
        None if is_built_in(name) => vec![],
        None => elsewhere(name),
    };
    let mut candidates = vec![];
    for file in files {
        for declaration in file.declarations_of(name) {
            if declaration.keyword.can_be_part_of_type() {
                candidates.push(Declared { file, declaration });
            }
        }
    }
    let Some((&first, others)) = candidates.split_first() else {
        return Ok(None);
    };
    let first_text = write_afresh(first);
    if others
        .iter()
        .any(|other| write_afresh(*other) != first_text)
    {
        let reason = format!("`{name}` has several definitions that differ");
        return Err(unmeasurable(reason));
    }
    Ok(Some(first))
}

/// A declaration in today's syntax, with no module paths, and with only the attributes
/// that move bytes.
fn write_afresh(part: Declared) -> Result<String> {
    let name = part.name();
    if part.declaration.keyword == Keyword::Struct {
        return Ok(format!("struct {name} {{\n{}}}\n", write_members(part)?));
    }
    let rest = plain_code(part, &part.declaration.after_name)?;
    if part.declaration.keyword == Keyword::Alias {
        return Ok(format!("alias {name} {rest};\n"));
    }
    // With the spaces gone, the `>` that ends the type would join the `=` after it.
    Ok(format!("const {name} {};\n", rest.replace(">=", "> =")))
}

fn write_members(structure: Declared) -> Result<String> {
    let Declared { file, declaration } = structure;
    if declaration.has_conditional_members {
        let name = structure.name();
        let reason = format!("the members of `{name}` depend on a preprocessor");
        return Err(unmeasurable(reason));
    }
    let mut text = String::new();
    for member in &declaration.members {
        for attribute in file.layout_attributes(member) {
            let arguments = plain_code(structure, &attribute.arguments)?;
            text.extend(["@", file.text(&attribute.name), "(", &arguments, ") "]);
        }
        let ty = plain_code(structure, &member.ty)?;
        text.extend([file.text(&member.name), ": ", &ty, ",\n"]);
    }
    Ok(text)
}

/// A range of a declaration, without white space, comments or module paths.
fn plain_code(part: Declared, range: &Range<usize>) -> Result<String> {
    let tokens = code_tokens(part.file.text(range));
    let code: String = tokens.map(|token| token.text).collect();
    // Engines and template languages mark their placeholders with these.
    if code.contains(['#', '$', '{']) {
        let name = part.name();
        let reason = format!("`{name}` has a part that is filled in at run time");
        return Err(unmeasurable(reason));
    }
    Ok(without_paths(&code))
}

/// Turns `array<lib::types::Light,4>` into `array<Light,4>`.
fn without_paths(code: &str) -> String {
    let mut plain = String::new();
    let mut rest = code;
    while let Some((before, after)) = rest.split_once("::") {
        plain += before.trim_end_matches(|c: char| c == '_' || c.is_alphanumeric());
        rest = after;
    }
    plain + rest
}

/// Parses an extract, and gives the layout of the struct `name` in it.
fn layout_by_naga(extract: &Arc<Source>, name: &str) -> Result<Arc<Layout>> {
    let structs = contain("naga", &extract.path, || {
        let linked = Linked::alone(extract)?;
        let module = parse_wgsl(&linked, &Capabilities::desktop())?;
        Ok(Reflector::new(&module, &linked).structs())
    });
    // The labels and the edits point into the extract, which the user has never seen.
    let structs = structs.map_err(|error| Diagnostic::error(error.code, error.message))?;
    let layout = structs.into_iter().find(|layout| layout.name == name);
    layout.ok_or_else(|| unmeasurable("it has no members"))
}

/// The same layout, with spans in the user's files in the place of those in the extract.
/// `done` holds the types that have been converted, so that each is converted once.
fn with_real_places(
    layout: &Arc<Layout>,
    parts: &Parts,
    done: &mut HashMap<String, Arc<Layout>>,
) -> Arc<Layout> {
    if let Some(converted) = done.get(&layout.name) {
        return converted.clone();
    }
    let mut placed = Layout::clone(layout);
    if let Shape::Array { element, .. } = &mut placed.shape {
        *element = with_real_places(element, parts, done);
    } else if let Shape::Struct(fields) = &mut placed.shape
        && let Some(&Declared { file, declaration }) = parts.get(layout.name.as_str())
    {
        placed.span = Some(file.span(&declaration.name));
        for (field, member) in fields.iter_mut().zip(&declaration.members) {
            field.span = Some(file.span(&member.name));
            field.layout = with_real_places(&field.layout, parts, done);
            field.attributes.is_placed_in_wgsl = file.layout_attributes(member).next().is_some();
        }
    }
    let placed = Arc::new(placed);
    done.insert(layout.name.clone(), placed.clone());
    placed
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size of `S` in the first text. The other texts may declare what that lacks.
    fn size_of_s(texts: &[&str]) -> Result<u64> {
        let outline = |text: &&str| Outline::of(&Source::new("s.wgsl", *text));
        let files: Vec<_> = texts.iter().map(outline).collect();
        let structure = Declared {
            file: &files[0],
            declaration: files[0].declaration("S").unwrap(),
        };
        let measured = measure(structure, &|_| files[1..].iter().collect())?;
        Ok(measured.layout.size)
    }

    #[test]
    fn the_rest_of_the_file_does_not_matter() {
        let text = "#import a::b\nstruct S { a: vec3f } fn broken( {";
        assert_eq!(size_of_s(&[text]), Ok(16));
    }

    #[test]
    fn constants_and_aliases_are_followed() {
        let text = "const N: u32 = 3; alias Row = vec4f; struct S { a: array<Row, N> }";
        assert_eq!(size_of_s(&[text]), Ok(48));
    }

    #[test]
    fn a_part_may_come_from_another_file_by_a_path() {
        let texts = ["struct S { a: array<lib::Row, 2> }", "alias Row = vec2f;"];
        assert_eq!(size_of_s(&texts), Ok(16));
    }

    #[test]
    fn definitions_that_differ_are_not_chosen_between() {
        let texts = [
            "struct S { a: Row }",
            "alias Row = f32;",
            "alias Row = vec2f;",
        ];
        assert_eq!(
            size_of_s(&texts).unwrap_err().message,
            "`Row` has several definitions that differ"
        );
    }

    #[test]
    fn a_placeholder_is_not_guessed() {
        let error = size_of_s(&["struct S { a: array<f32, #{COUNT}> }"]).unwrap_err();
        assert_eq!(
            error.message,
            "`S` has a part that is filled in at run time"
        );
    }

    #[test]
    fn an_error_of_naga_keeps_its_code_and_loses_its_place_in_the_extract() {
        let error = size_of_s(&["struct S { a: Missing }"]).unwrap_err();
        assert_eq!(error.code, Code::WgslSyntax);
        assert_eq!(error.path(), None);
    }
}
