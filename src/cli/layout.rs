//! `wgslive layout`.

use std::sync::Arc;

use serde_json::json;

use super::args::{Layout as Arguments, MapFormat};
use super::{Outcome, Stop, require_all};
use crate::audit::{Auditor, Gatherer, Partner, Report, RustOptions, Verdict};
use crate::diagnostic::{Diagnostic, Format, eprint, has_errors, list, print};
use crate::layout::{Layout, byte_map, byte_map_json, emit, smaller_order};
use crate::plan::{Request, built_in_partner};
use crate::shader::{BufferStruct, Capabilities, Linked, Outline, Use, buffer_structs};
use crate::source::{Files, Role, printable};

pub(super) fn run(arguments: Arguments) -> Outcome {
    require_all(arguments.rust.paths.iter().chain([&arguments.shader]))?;
    let (path, mut files) = (&arguments.shader, Files::default());
    let source = files.read_text(path, Role::Shader).map_err(|error| Diagnostic::unreadable(path, &error))?;
    // Its structs can be measured even if its imports cannot be found.
    let outlines = Linked::new(&source, &mut files).map_or_else(|_| vec![Outline::of(&source)], |linked| linked.files);
    let elsewhere = |name: &str| outlines.iter().filter(|outline| outline.declaration(name).is_some()).collect();
    let all: Vec<_> = outlines.iter().flat_map(|outline| buffer_structs(outline, &elsewhere)).collect();
    let chosen = choose(&all, arguments.name.as_deref(), &arguments.shader)?;
    let unknown = |one: &BufferStruct, reason: &String| {
        Diagnostic::error("layout-unjudged", format!("`{}` cannot be measured: {reason}", one.name.text()))
            .at(one.name.clone(), "")
    };
    let mut diagnostics: Vec<_> =
        chosen.iter().filter_map(|one| Some(unknown(one, one.layout.as_ref().err()?))).collect();
    let measured: Vec<_> = chosen.iter().filter_map(|one| Some((*one, one.layout.as_ref().ok()?))).collect();
    if let Some(rules) = arguments.emit {
        print(printable(&emit(&measured.iter().map(|(_, layout)| &***layout).collect::<Vec<_>>(), rules)?).trim_end());
    } else {
        let report = audit(&outlines, &arguments.rust.into(), &mut files)?;
        let request = Request::new(path, Capabilities::desktop());
        for (one, layout) in measured {
            let partner = match report.verdict(&one.name) {
                Some(Verdict::Matches(partner) | Verdict::Differs(partner)) => Some(partner.clone()),
                Some(Verdict::Unjudged(_)) => None,
                _ => built_in_partner(layout, &request, &mut files).map(|(partner, finding)| {
                    diagnostics.extend(finding);
                    partner
                }),
            };
            show(layout, partner.as_ref(), arguments.format);
            diagnostics.extend(one.dispute.clone());
        }
        let concerns_chosen = |diagnostic: &Diagnostic| {
            arguments.name.as_ref().is_none_or(|name| diagnostic.message.contains(&format!("`{name}`")))
        };
        let doubts = report.structs.iter().filter_map(|judged| judged.doubt());
        diagnostics.extend(
            report
                .diagnostics
                .iter()
                .cloned()
                .chain(doubts)
                .filter(|found| concerns_chosen(found) && found.code != "layout-align"),
        );
    }
    diagnostics.iter().for_each(|diagnostic| {
        eprint(&diagnostic.format(if arguments.format == MapFormat::Json { Format::Json } else { Format::Human }))
    });
    if has_errors(&diagnostics) { Err(Stop::Findings) } else { Ok(()) }
}

fn choose<'a>(
    all: &'a [BufferStruct],
    name: Option<&str>,
    path: &std::path::Path,
) -> Result<Vec<&'a BufferStruct>, Diagnostic> {
    let chosen: Vec<_> =
        all.iter().filter(|one| name.map_or(one.usage != Use::Varying, |name| one.name.text() == name)).collect();
    if !chosen.is_empty() {
        return Ok(chosen);
    }
    let message = name.map_or("the shader has no struct that a buffer could hold".into(), |name| {
        format!("the shader has no struct `{name}`")
    });
    Err(Diagnostic::error("layout-missing", message)
        .in_file(path)
        .suggest(name.unwrap_or_default(), all.iter().map(|one| one.name.text())))
}

fn audit(outlines: &[Arc<Outline>], rust: &RustOptions, files: &mut Files) -> Result<Report, Diagnostic> {
    if rust.paths.is_empty() {
        return Ok(Report::default());
    }
    let mut auditor = Auditor::default();
    let mut report = auditor.audit(outlines, &*Gatherer::default().index(rust, files)?, &rust.pairs);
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
    let place = |layout: &Layout| layout.span.as_ref().map_or("built in".into(), ToString::to_string);
    let mut text = format!("{} ({}): {} bytes, aligned to {}\n", layout.name, place(layout), layout.size, layout.align);
    if let Some(Partner { layout, .. }) = partner {
        text += &format!("{} ({}): {} bytes in Rust\n", layout.name, place(layout), layout.size);
    }
    text += &byte_map(layout, partner.map(|partner| (&*partner.layout, partner.rules)));
    if let Some((order, size)) = smaller {
        text += &format!("\nIn the order {} it would take {size} bytes.", list(&order));
    }
    print(&(printable(&text) + "\n"));
}
