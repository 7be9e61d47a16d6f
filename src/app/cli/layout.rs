//! `wgslive layout`.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::json;

use super::args::{Layout as Arguments, MapFormat};
use super::{Outcome, Stop, require_all};
use crate::app::terminal::{eprint, print};
use crate::diagnostic::{Code, Diagnostic, Format, Label, Severity, has_errors, list};
use crate::layout::{
    Layout, Rules, Shape, byte_map, byte_map_json, emit, for_encase_uniform, smaller_order,
};
use crate::rust::{Auditor, Gatherer, Partner, Report, RustOptions, Verdict, others_than};
use crate::scene::built_in_partner;
use crate::scene::plan::Request;
use crate::shader::{
    BufferStruct, Capabilities, FileSet, Linked, Outline, Reads, Use, buffer_structs, uniform_types,
};
use crate::source::{Files, Role, Span, printable};

pub(super) fn run(arguments: Arguments) -> Outcome {
    require_all(arguments.rust.paths.iter().chain([&arguments.shader]))?;
    let (path, mut files) = (&arguments.shader, Files::default());
    let source = files
        .read_text(path, Role::Shader)
        .map_err(|error| Diagnostic::unreadable(path, &error))?;
    // Its structs can be measured even if its imports cannot be found.
    let outlines = Linked::new(&source, &mut files)
        .map_or_else(|_| vec![Outline::of(&source)], |linked| linked.files);
    let rust = RustOptions::from(arguments.rust);
    let neighbours = neighbours(&outlines, &rust, &mut files);
    let in_sight = [&outlines[..], &neighbours].concat();
    let set = FileSet::new(&in_sight);
    let reads = Reads::of_files(&set);
    let mut all = vec![];
    for outline in &outlines {
        for one in buffer_structs(outline, &|name| set.sources_of(name, outline)) {
            all.push(BufferStruct {
                layout: one.layout.map(|layout| reads.mark(&layout)),
                ..one
            });
        }
    }
    let chosen = choose(&all, arguments.name.as_deref(), &arguments.shader)?;
    let unknown = |one: &BufferStruct, reason: &String| {
        Diagnostic::error(
            Code::LayoutUnjudged,
            format!("`{}` cannot be measured: {reason}", one.name.text()),
        )
        .at(one.name.clone(), "")
    };
    let mut diagnostics: Vec<_> = chosen
        .iter()
        .filter_map(|one| Some(unknown(one, one.layout.as_ref().err()?)))
        .collect();
    let measured: Vec<_> = chosen
        .iter()
        .filter_map(|one| Some((*one, one.layout.as_ref().ok()?)))
        .collect();
    if let Some(rules) = arguments.emit {
        let in_uniforms: HashSet<_> = in_sight
            .iter()
            .flat_map(|outline| uniform_types(outline))
            .collect();
        let mut layouts = vec![];
        for (one, layout) in measured {
            // A struct that only functions use may hold what no buffer can. It is no reason to refuse the others.
            if arguments.name.is_none()
                && one.usage < Use::Buffer
                && let Err(error) = emit(&[layout], rules)
            {
                let message = format!("`{}` is left out: {}", layout.name, error.message);
                diagnostics.push(Diagnostic {
                    severity: Severity::Warning,
                    message,
                    ..error
                });
            } else {
                layouts.push(layout.clone());
            }
        }
        let layouts: Vec<_> = layouts
            .iter()
            .map(|layout| as_bound(layout, &in_uniforms, rules))
            .collect();
        print(
            printable(&emit(
                &layouts.iter().map(|layout| &**layout).collect::<Vec<_>>(),
                rules,
            )?)
            .trim_end(),
        );
    } else {
        let report = audit(&outlines, &neighbours, &rust, &mut files)?;
        let request = Request::new(path, Capabilities::desktop());
        let mut places = vec![];
        for (one, layout) in measured {
            let partner = match report.verdict(&one.name) {
                Some(Verdict::Matches(partner) | Verdict::Differs(partner)) => {
                    Some(partner.clone())
                }
                Some(Verdict::Unjudged(_)) => None,
                _ => built_in_partner(layout, &request, &mut files).map(|(partner, finding)| {
                    diagnostics.extend(finding);
                    partner
                }),
            };
            show(layout, partner.as_ref(), arguments.format);
            diagnostics.extend(one.dispute.clone());
            places.push(layout.clone());
            places.extend(partner.map(|partner| partner.layout));
        }
        let concerns_chosen = |diagnostic: &Diagnostic| {
            let is_in_chosen =
                |label: &Label| places.iter().any(|layout| declares(layout, &label.span));
            arguments.name.is_none()
                || diagnostic.labels.iter().any(is_in_chosen)
                || diagnostic.code == Code::LayoutPair
        };
        let doubts = report.structs.iter().filter_map(|judged| judged.doubt());
        diagnostics.extend(
            report
                .diagnostics
                .iter()
                .cloned()
                .chain(doubts)
                .filter(|found| concerns_chosen(found) && found.code != Code::LayoutAlign),
        );
    }
    diagnostics.iter().for_each(|diagnostic| {
        eprint(&diagnostic.format(if arguments.format == MapFormat::Json {
            Format::Json
        } else {
            Format::Human
        }))
    });
    if has_errors(&diagnostics) {
        Err(Stop::Findings)
    } else {
        Ok(())
    }
}

/// A type in the shape to emit, given the names of the structs that uniforms hold.
fn as_bound(layout: &Layout, in_uniforms: &HashSet<&str>, rules: Rules) -> Arc<Layout> {
    let mut bound = layout.clone();
    match &mut bound.shape {
        _ if rules != Rules::Encase => {}
        Shape::Struct(_) if in_uniforms.contains(layout.name.as_str()) => {
            return for_encase_uniform(layout);
        }
        Shape::Struct(fields) => {
            for field in fields {
                field.layout = as_bound(&field.layout, in_uniforms, rules);
            }
        }
        Shape::Array { element, .. } => *element = as_bound(element, in_uniforms, rules),
        _ => {}
    }
    Arc::new(bound)
}

/// Whether `span` is the name of this struct, or of a field or a struct inside it.
fn declares(layout: &Layout, span: &Span) -> bool {
    let is_it = |own: &Option<Span>| {
        own.as_ref()
            .is_some_and(|own| own.range == span.range && own.source.path == span.source.path)
    };
    is_it(&layout.span)
        || layout
            .fields()
            .iter()
            .any(|field| is_it(&field.span) || declares(field.layout.innermost(), span))
}

fn choose<'a>(
    all: &'a [BufferStruct],
    name: Option<&str>,
    path: &std::path::Path,
) -> Result<Vec<&'a BufferStruct>, Diagnostic> {
    let chosen: Vec<_> = all
        .iter()
        .filter(|one| name.map_or(one.usage != Use::Varying, |name| one.name.text() == name))
        .collect();
    if !chosen.is_empty() {
        return Ok(chosen);
    }
    let message = name.map_or(
        "the shader has no struct that a buffer could hold".into(),
        |name| format!("the shader has no struct `{name}`"),
    );
    Err(Diagnostic::error(Code::LayoutMissing, message)
        .in_file(path)
        .suggest(
            name.unwrap_or_default(),
            all.iter().map(|one| one.name.text()),
        ))
}

/// The other shaders that may read or bind the structs of `outlines`, of which the first is the one that was named.
fn neighbours(
    outlines: &[Arc<Outline>],
    rust: &RustOptions,
    files: &mut Files,
) -> Vec<Arc<Outline>> {
    let named = std::slice::from_ref(&outlines[0].source.path);
    let paths = others_than(
        outlines,
        Gatherer::default().neighbours(named, &rust.exclude, files),
    );
    paths
        .iter()
        .filter_map(|path| files.read_text(path, Role::Shader).ok())
        .map(|source| Outline::of(&source))
        .collect()
}

fn audit(
    outlines: &[Arc<Outline>],
    neighbours: &[Arc<Outline>],
    rust: &RustOptions,
    files: &mut Files,
) -> Result<Report, Diagnostic> {
    if rust.paths.is_empty() {
        return Ok(Report::default());
    }
    let mut auditor = Auditor::default();
    let mut report = auditor.audit_among(
        outlines,
        neighbours,
        &*Gatherer::default().index(rust, files)?,
        &rust.pairs,
    );
    report.diagnostics.extend(auditor.idle_pairs(&rust.pairs));
    Ok(report)
}

fn show(layout: &Layout, partner: Option<&Partner>, format: MapFormat) {
    let smaller = smaller_order(layout);
    if format == MapFormat::Json {
        let mut line = byte_map_json(layout);
        line["smaller"] = json!(smaller.map(|(order, size)| json!({"order": order, "size": size})));
        line["rust"] = json!(partner.map(|partner| byte_map_json(&partner.layout)));
        return print(&line.to_string());
    }
    let place = |layout: &Layout| {
        layout
            .span
            .as_ref()
            .map_or("built in".into(), ToString::to_string)
    };
    let mut text = format!(
        "{} ({}): {} bytes, aligned to {}\n",
        layout.name,
        place(layout),
        layout.size,
        layout.align
    );
    if let Some(Partner { layout, .. }) = partner {
        text += &format!(
            "{} ({}): {} bytes in Rust\n",
            layout.name,
            place(layout),
            layout.size
        );
    }
    text += &byte_map(
        layout,
        partner.map(|partner| (&*partner.layout, partner.rules)),
    );
    if let Some((order, size)) = smaller {
        text += &format!(
            "\nIn the order {} it would take {size} bytes.",
            list(&order)
        );
    }
    print(&(printable(&text) + "\n"));
}
