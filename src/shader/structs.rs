//! A file's structs and how buffers use them, for any file: naga gets only the types, written out afresh, so that
//! preprocessor lines, old syntax and missing pieces elsewhere in the file do not matter.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;
use std::sync::Arc;

use naga::keywords::wgsl::BUILTIN_IDENTIFIER_SET;

use super::outline::{Declaration, Keyword, Outline};
use super::tokens::code_tokens;
use super::{Capabilities, Linked, reflect};
use crate::diagnostic::{Code, Diagnostic, contain};
use crate::layout::{Layout, Shape, round_up};
use crate::source::{Source, Span};

/// How a struct is used, from the least demanding to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// It passes between stages or comes from a vertex buffer, where buffer rules do not apply.
    Varying,
    /// Nothing in this file has it, though another file may.
    Unused,
    /// Only functions and private variables have it.
    Local,
    Buffer,
    ArrayElement,
}

#[derive(Clone, Debug)]
pub struct BufferStruct {
    pub name: Span,
    pub fields: Vec<String>,
    pub usage: Use,
    /// A `var<uniform>` in its own file holds it.
    pub in_uniform: bool,
    /// The variables that have it as their type, or as their array's.
    pub variables: Vec<String>,
    /// Or why it cannot be known.
    pub layout: Result<Arc<Layout>, String>,
    /// naga and the specification disagree on it.
    pub dispute: Option<Diagnostic>,
}

type Found<'a> = (&'a Arc<Outline>, &'a Declaration);

/// The structs of `outline`. `elsewhere` gives the files that may declare a name which it does not.
pub fn buffer_structs<'a>(
    outline: &'a Arc<Outline>,
    elsewhere: &dyn Fn(&str) -> Vec<&'a Arc<Outline>>,
) -> Vec<BufferStruct> {
    let uses = type_uses(outline);
    let in_uniforms = uniform_types(outline);
    let mut variables = HashMap::<&str, Vec<String>>::new();
    for variable in outline
        .declarations
        .iter()
        .filter(|variable| variable.space.is_some())
    {
        for word in outline.words(&variable.rest) {
            variables
                .entry(word)
                .or_default()
                .push(outline.text(&variable.name).into());
        }
    }
    let one = |declaration: &'a Declaration| {
        let name = outline.text(&declaration.name);
        let is_varying = declaration.members.iter().any(|m| {
            outline
                .attribute(m, "location")
                .or(outline.attribute(m, "builtin"))
                .is_some()
        });
        let usage = uses.get(name).copied().unwrap_or(Use::Unused);
        let measured = measure((outline, declaration), elsewhere);
        BufferStruct {
            name: outline.span(&declaration.name),
            fields: declaration
                .members
                .iter()
                .map(|member| outline.text(&member.name).into())
                .collect(),
            usage: if is_varying && usage < Use::Buffer {
                Use::Varying
            } else {
                usage
            },
            in_uniform: in_uniforms.contains(name),
            variables: variables.get(name).cloned().unwrap_or_default(),
            dispute: measured
                .as_ref()
                .ok()
                .and_then(|(_, dispute)| dispute.clone()),
            layout: measured.map(|(layout, _)| layout),
        }
    };
    outline
        .declarations
        .iter()
        .filter(|declaration| declaration.keyword == Keyword::Struct)
        .map(one)
        .collect()
}

/// The structs of one text that needs no other.
pub fn declared_structs(source: &Arc<Source>) -> Vec<BufferStruct> {
    buffer_structs(&Outline::of(source), &|_| vec![])
}

/// How the file uses each type that it names, whether it declares the type or not.
pub fn type_uses(outline: &Outline) -> HashMap<&str, Use> {
    let mut uses = HashMap::new();
    for variable in &outline.declarations {
        let in_buffer = variable.space.as_ref().is_some_and(|space| {
            ["uniform", "storage", "push_constant", "immediate"].contains(&outline.text(space))
        });
        if in_buffer {
            mark(outline, &variable.rest, Use::Buffer, &mut uses);
        } else if matches!(variable.keyword, Keyword::Fn | Keyword::Var) {
            mark(outline, &variable.extent, Use::Local, &mut uses);
        }
    }
    uses
}

/// The types that the file's uniforms hold, at any depth, whether it declares them or not.
pub fn uniform_types(outline: &Outline) -> HashSet<&str> {
    let mut uses = HashMap::new();
    for variable in &outline.declarations {
        if variable
            .space
            .as_ref()
            .is_some_and(|space| outline.text(space) == "uniform")
        {
            mark(outline, &variable.rest, Use::Buffer, &mut uses);
        }
    }
    uses.into_keys().collect()
}

/// Notes the use of each type in `range`, and of the types inside those.
fn mark<'a>(
    outline: &'a Outline,
    range: &std::ops::Range<usize>,
    usage: Use,
    uses: &mut HashMap<&'a str, Use>,
) {
    let mut ranges = vec![(range, usage)];
    while let Some((range, mut usage)) = ranges.pop() {
        for word in outline.words(range) {
            if word == "array" && usage == Use::Buffer {
                usage = Use::ArrayElement;
            }
            let ty = outline
                .declaration(word)
                .filter(|ty| matches!(ty.keyword, Keyword::Struct | Keyword::Alias));
            if (ty.is_some() || usage >= Use::Buffer)
                && uses.get(word).is_none_or(|known| *known < usage)
            {
                uses.insert(word, usage);
                let Some(ty) = ty else { continue };
                ranges.extend(
                    ty.members
                        .iter()
                        .map(|member| (&member.ty, usage.min(Use::Buffer))),
                );
                ranges.push((&ty.rest, usage));
            }
        }
    }
}

fn measure<'a>(
    wanted: Found<'a>,
    elsewhere: &dyn Fn(&str) -> Vec<&'a Arc<Outline>>,
) -> Result<(Arc<Layout>, Option<Diagnostic>), String> {
    let own_name = wanted.0.text(&wanted.1.name);
    let (mut text, mut parts) = (
        "enable f16;\n".to_owned(),
        HashMap::from([(own_name, wanted)]),
    );
    let mut queue = vec![wanted];
    while let Some((outline, declaration)) = queue.pop() {
        let rewritten = rewrite(outline, declaration)?;
        let mut ranges = vec![&declaration.rest];
        for member in &declaration.members {
            ranges.push(&member.ty);
            let moving = member
                .attributes
                .iter()
                .filter(|(name, _)| ["size", "align"].contains(&outline.text(name)));
            ranges.extend(moving.map(|(_, arguments)| arguments));
        }
        let words: BTreeSet<_> = ranges
            .into_iter()
            .flat_map(|range| outline.words(range))
            .collect();
        for word in words {
            if !parts.contains_key(word)
                && let Some(found) = look_up(word, outline, elsewhere)?
            {
                parts.insert(word, found);
                queue.push(found);
            }
        }
        text += &rewritten;
    }
    let source = Source::new(&wanted.0.source.path, text);
    let measured = contain("naga", &source.path, || {
        let linked = Linked::alone(&source)?;
        let module = super::parse(&linked, &Capabilities::desktop())?;
        Ok(reflect::Types::new(&module, &linked)
            .structs()
            .into_iter()
            .find(|layout| layout.name == own_name))
    });
    let layout = measured
        .map_err(|error| error.message)?
        .ok_or("it has no members")?;
    let layout = place(&layout, &parts, &mut HashMap::new());
    let dispute = dispute(&layout, &|name| {
        parts
            .get(name)
            .map(|(outline, declaration)| (&***outline, *declaration))
    });
    Ok((layout, dispute))
}

fn look_up<'a>(
    name: &str,
    outline: &'a Arc<Outline>,
    elsewhere: &dyn Fn(&str) -> Vec<&'a Arc<Outline>>,
) -> Result<Option<Found<'a>>, String> {
    let is_part = |declaration: &Declaration| {
        matches!(
            declaration.keyword,
            Keyword::Struct | Keyword::Alias | Keyword::Const
        )
    };
    let files = match outline.declaration(name) {
        Some(_) => vec![outline],
        None if is_built_in(name) => vec![],
        None => elsewhere(name),
    };
    let all = files.into_iter().flat_map(|file| {
        file.declarations_of(name)
            .map(move |declaration| (file, declaration))
    });
    let found: Vec<_> = all
        .filter(|(_, declaration)| is_part(declaration))
        .collect();
    let versions: BTreeSet<_> = found
        .iter()
        .map(|(file, declaration)| rewrite(file, declaration))
        .collect();
    if versions.len() > 1 {
        Err(format!("`{name}` has several definitions that differ"))
    } else {
        Ok(found.first().copied())
    }
}

/// Whether a word is a number, or a name that WGSL declares.
pub(super) fn is_built_in(word: &str) -> bool {
    let is_listed = |word: &str| BUILTIN_IDENTIFIER_SET.contains(word);
    let is_short_name = (word.starts_with("vec") || word.starts_with("mat"))
        && word
            .strip_suffix(['f', 'h', 'i', 'u'])
            .is_some_and(is_listed);
    word.starts_with(|c: char| c.is_ascii_digit()) || is_listed(word) || is_short_name
}

/// A declaration in today's syntax, with only the attributes that move bytes, and no module paths.
fn rewrite(outline: &Outline, declaration: &Declaration) -> Result<String, String> {
    let name = outline.text(&declaration.name);
    let clean = |range| {
        let text: String = code_tokens(outline.text(range))
            .map(|token| token.text)
            .collect();
        match text.contains(['#', '$', '{']) {
            true => Err(format!("`{name}` has a part that is filled in at run time")),
            false => Ok(without_paths(&text)),
        }
    };
    match declaration.keyword {
        Keyword::Struct if declaration.varies => {
            Err(format!("the members of `{name}` depend on a preprocessor"))
        }
        Keyword::Struct => {
            let mut text = format!("struct {name} {{\n");
            for member in &declaration.members {
                for (attribute, arguments) in member
                    .attributes
                    .iter()
                    .filter(|(name, _)| ["size", "align"].contains(&outline.text(name)))
                {
                    let _ = write!(text, "@{}({}) ", outline.text(attribute), clean(arguments)?);
                }
                let _ = writeln!(
                    text,
                    "{}: {},",
                    outline.text(&member.name),
                    clean(&member.ty)?
                );
            }
            Ok(text + "}\n")
        }
        Keyword::Alias => Ok(format!("alias {name} {};\n", clean(&declaration.rest)?)),
        _ => Ok(format!(
            "const {name} {};\n",
            clean(&declaration.rest)?.replace(">=", "> =")
        )),
    }
}

fn without_paths(text: &str) -> String {
    let mut pieces: Vec<_> = text.split("::").collect();
    let last = pieces.pop().unwrap_or_default();
    pieces
        .into_iter()
        .map(|piece| piece.trim_end_matches(|c: char| c == '_' || c.is_alphanumeric()))
        .chain([last])
        .collect()
}

/// The same layout, with the places of the real files.
fn place(
    layout: &Arc<Layout>,
    parts: &HashMap<&str, Found>,
    done: &mut HashMap<String, Arc<Layout>>,
) -> Arc<Layout> {
    if let Some(done) = done.get(&layout.name) {
        return done.clone();
    }
    let mut placed = (**layout).clone();
    match (&mut placed.shape, parts.get(layout.name.as_str())) {
        (Shape::Array { element, .. }, _) => *element = place(element, parts, done),
        (Shape::Struct(fields), Some((outline, declaration))) => {
            placed.span = Some(outline.span(&declaration.name));
            for (field, member) in fields.iter_mut().zip(&declaration.members) {
                (field.span, field.layout) = (
                    Some(outline.span(&member.name)),
                    place(&field.layout, parts, done),
                );
                field.attributes.is_placed_in_wgsl = outline
                    .attribute(member, "size")
                    .or(outline.attribute(member, "align"))
                    .is_some();
            }
        }
        _ => {}
    }
    done.entry(layout.name.clone())
        .or_insert(Arc::new(placed))
        .clone()
}

/// By the specification, `@align` on a member raises its struct's alignment. naga forgets that where the struct is used.
pub(super) fn dispute<'a>(
    layout: &Layout,
    declared: &dyn Fn(&str) -> Option<(&'a Outline, &'a Declaration)>,
) -> Option<Diagnostic> {
    let largest_align = |name: &str| {
        let (outline, declaration) = declared(name)?;
        let written = declaration
            .members
            .iter()
            .filter_map(|member| outline.attribute(member, "align"));
        written
            .filter_map(|align| align.trim_end_matches(['u', 'i']).parse::<u64>().ok())
            .max()
    };
    let mut known = HashMap::new();
    layout.fields().iter().find_map(|field| {
        let inner = &field.layout.innermost().name;
        let align = (*known.entry(inner).or_insert_with(|| largest_align(inner)))?;
        if field.offset.is_multiple_of(align.max(1)) {
            return None;
        }
        let by_the_book = round_up(field.offset, align);
        let message =
            format!("naga puts `{}` at byte {}, and the WGSL specification at {by_the_book}", field.name, field.offset);
        let diagnostic = Diagnostic::warning(Code::LayoutAlign, message).at(field.span.clone(), "");
        Some(
            diagnostic
                .note(format!("naga drops the `@align({align})` inside `{inner}` here; browsers and encase keep it"))
                .help(format!("put `@align({align})` before `{}` too", field.name)),
        )
    })
}
