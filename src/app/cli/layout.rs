//! `wgslive layout`: shows where the bytes of a shader's structs lie, or prints Rust
//! structs that match them.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::args::{EmitStyle, Layout as Arguments, MapFormat};
use super::{Outcome, Stop, require_all};
use crate::app::terminal::{eprint, print};
use crate::diagnostic::{Code, Diagnostic, Format, Result, Severity, has_errors, list};
use crate::layout::{
    Layout, Rules, Shape, byte_map, byte_map_json, emit, for_encase_uniform, smaller_order,
};
use crate::rust::{
    Auditor, Partner, Report, RustOptions, Shaders, Survey, Verdict, cannot_be_measured,
};
use crate::scene::built_in_partner;
use crate::shader::{Outline, Use, WgslStruct, link};
use crate::source::{Files, Role, printable};

pub(super) fn run(arguments: Arguments) -> Outcome {
    require_all(arguments.rust.paths.iter().chain([&arguments.shader]))?;
    let rust = RustOptions::from(arguments.rust);
    let mut files = Files::default();
    let mut auditor = Auditor::default();

    let outlines = read_with_imports(&arguments.shader, &mut files)?;
    let shaders = Shaders::WithNeighbours(outlines.clone());
    let survey = auditor.survey(shaders, &rust.exclude, &mut files);
    let mut selection = Selection::new(&survey, arguments.name.as_deref(), &arguments.shader)?;

    if let Some(rules) = arguments.emit.map(EmitStyle::rules) {
        selection.print_rust(rules, &survey.uniform_types())?;
    } else {
        let report = if rust.asks_for_audit() {
            auditor.run(&survey, &rust, &mut files)?
        } else {
            Report::default()
        };
        selection.print_maps(arguments.format, &report, &outlines, &mut files);
    }
    tell(&selection.diagnostics, arguments.format)
}

/// The outline of the shader, and then those of its imports.
fn read_with_imports(path: &Path, files: &mut Files) -> Result<Vec<Arc<Outline>>> {
    let source = files
        .read_text(path, Role::Shader)
        .map_err(|error| Diagnostic::unreadable(path, &error))?;
    Ok(match link(&source, files) {
        Ok(linked) => linked.files,
        // Its structs can be measured even if its imports cannot be found.
        Err(_) => vec![Outline::of(&source)],
    })
}

/// Rust structs for `layouts`. If only encase cannot express them, the error's advice is
/// the flag for the other style.
fn emit_rust(layouts: &[&Layout], rules: Rules) -> Result<String> {
    match emit(layouts, rules) {
        Err(mut error) if emit(layouts, Rules::ReprC).is_ok() => {
            error.notes.clear();
            Err(error.help("use `--emit bytemuck`"))
        }
        emitted => emitted,
    }
}

/// Prints the diagnostics, and fails if one of them is an error.
fn tell(diagnostics: &[Diagnostic], format: MapFormat) -> Outcome {
    let format = match format {
        MapFormat::Human => Format::Human,
        MapFormat::Json => Format::Json,
    };
    for diagnostic in diagnostics {
        eprint(&diagnostic.format(format));
    }
    if has_errors(diagnostics) {
        return Err(Stop::Findings);
    }
    Ok(())
}

/// A WGSL struct whose layout is known.
struct Measured<'a> {
    declared: &'a WgslStruct,
    layout: Arc<Layout>,
}

/// The structs that the command is about, and what there is to tell of them.
struct Selection<'a> {
    structs: Vec<Measured<'a>>,
    /// The user asked for one struct by its name.
    is_by_name: bool,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Selection<'a> {
    /// Selects the struct `name`, or else all that a buffer can hold.
    fn new(survey: &'a Survey, name: Option<&str>, shader: &Path) -> Result<Self> {
        let is_selected = |declared: &&WgslStruct| match name {
            Some(name) => declared.name.text() == name,
            None => declared.usage != Use::Varying,
        };
        let selected: Vec<_> = survey.structs().filter(is_selected).collect();
        if selected.is_empty() {
            return Err(no_such_struct(survey, name).in_file(shader));
        }
        let mut structs = vec![];
        let mut diagnostics = vec![];
        for declared in selected {
            match survey.layout_of(declared) {
                Ok(layout) => structs.push(Measured { declared, layout }),
                Err(reason) => diagnostics.push(cannot_be_measured(&declared.name, reason)),
            }
        }
        Ok(Self {
            structs,
            is_by_name: name.is_some(),
            diagnostics,
        })
    }

    /// `in_uniforms` are the names of the structs that uniforms hold.
    fn print_rust(&mut self, rules: Rules, in_uniforms: &HashSet<&str>) -> Result<()> {
        let mut layouts = vec![];
        for Measured { declared, layout } in &self.structs {
            // A struct that only functions use may hold what no buffer can, such as a
            // `bool`. That is no reason to refuse the others.
            let is_optional = !self.is_by_name && declared.usage < Use::Buffer;
            if is_optional && let Err(error) = emit_rust(&[layout], rules) {
                self.diagnostics.push(Diagnostic {
                    severity: Severity::Warning,
                    message: format!("`{}` is left out: {}", layout.name, error.message),
                    ..error
                });
                continue;
            }
            layouts.push(match rules {
                Rules::Encase => with_encase_uniforms(layout, in_uniforms),
                Rules::ReprC => layout.clone(),
            });
        }
        let layouts: Vec<&Layout> = layouts.iter().map(Arc::as_ref).collect();
        print(printable(&emit_rust(&layouts, rules)?).trim_end());
        Ok(())
    }

    /// Prints the byte map of each struct, beside that of its partner if it has one.
    fn print_maps(
        &mut self,
        format: MapFormat,
        report: &Report,
        outlines: &[Arc<Outline>],
        files: &mut Files,
    ) {
        let mut printed = vec![];
        for Measured { declared, layout } in &self.structs {
            let mut partner = None;
            match report.verdict(&declared.name) {
                Some(Verdict::Matches(found) | Verdict::Differs(found)) => {
                    partner = Some(found.clone());
                }
                Some(Verdict::Unjudged(_)) => {}
                Some(Verdict::NoPartner) | None => {
                    if let Some(built_in) = built_in_partner(layout, outlines, files) {
                        partner = Some(built_in.partner);
                        if let Some(mismatch) = built_in.mismatch {
                            self.diagnostics.push(mismatch);
                        }
                    }
                }
            }
            print(&match format {
                MapFormat::Human => map_as_text(layout, partner.as_ref()),
                MapFormat::Json => map_as_json(layout, partner.as_ref()),
            });
            if let Some(warning) = &declared.align_warning {
                self.diagnostics.push(warning.clone());
            }
            printed.push(layout.clone());
            if let Some(partner) = partner {
                printed.push(partner.layout);
            }
        }
        // A user who asks for one struct is not told about the others.
        let only = self.is_by_name.then_some(printed.as_slice());
        self.diagnostics.extend(report.comparison_diagnostics(only));
    }
}

fn no_such_struct(survey: &Survey, name: Option<&str>) -> Diagnostic {
    let message = match name {
        Some(name) => format!("the shader has no struct `{name}`"),
        None => "the shader has no struct that a buffer could hold".into(),
    };
    let names = survey.structs().map(|declared| declared.name.text());
    Diagnostic::error(Code::LayoutMissing, message).suggest(name.unwrap_or_default(), names)
}

/// The same type, with each struct that a uniform holds in the form that encase needs
/// there.
fn with_encase_uniforms(layout: &Layout, in_uniforms: &HashSet<&str>) -> Arc<Layout> {
    let mut adapted = layout.clone();
    match &mut adapted.shape {
        Shape::Struct(_) if in_uniforms.contains(layout.name.as_str()) => {
            return for_encase_uniform(layout);
        }
        Shape::Struct(fields) => {
            for field in fields {
                field.layout = with_encase_uniforms(&field.layout, in_uniforms);
            }
        }
        Shape::Array { element, .. } => *element = with_encase_uniforms(element, in_uniforms),
        _ => {}
    }
    Arc::new(adapted)
}

fn map_as_json(layout: &Layout, partner: Option<&Partner>) -> String {
    let smaller = smaller_order(layout).map(|(order, size)| json!({"order": order, "size": size}));
    let mut line = byte_map_json(layout);
    line["smaller"] = json!(smaller);
    line["rust"] = json!(partner.map(|partner| byte_map_json(&partner.layout)));
    line.to_string()
}

fn map_as_text(layout: &Layout, partner: Option<&Partner>) -> String {
    let mut text = format!("{}, aligned to {}\n", heading(layout), layout.align);
    if let Some(partner) = partner {
        text += &format!("{} in Rust\n", heading(&partner.layout));
    }
    text += &byte_map(
        layout,
        partner.map(|partner| (&*partner.layout, partner.rules)),
    );
    if let Some((order, size)) = smaller_order(layout) {
        text += &format!(
            "\nIn the order {} it would take {size} bytes.",
            list(&order)
        );
    }
    printable(&text) + "\n"
}

/// A struct's name, place and size, as in `Params (s.wgsl:1): 16 bytes`.
fn heading(layout: &Layout) -> String {
    let place = match &layout.span {
        Some(span) => span.to_string(),
        None => "built in".into(),
    };
    format!("{} ({place}): {} bytes", layout.name, layout.size)
}
