//! Which entry points make up which passes: as the config says, or else as the shader suggests.

use std::sync::Arc;

use super::{Loader, stand_ins};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::{Kind, words};
use crate::scene::config::{MAX_PASSES, PassConfig, StageChoice};
use crate::shader::{Entry, Shader, StageKind, Varying};

#[derive(Clone)]
pub struct Chosen {
    pub shader: Arc<Shader>,
    pub entry: Entry,
    /// wgslive wrote it.
    pub is_stand_in: bool,
}

#[derive(Clone)]
pub struct Outline {
    pub name: String,
    pub config: PassConfig,
    /// A compute stage, or a vertex stage and perhaps a fragment stage.
    pub stages: Vec<Chosen>,
}

impl Outline {
    pub fn stage(&self, kind: StageKind) -> Option<&Chosen> {
        self.stages.iter().find(|chosen| chosen.entry.kind == kind)
    }
}

fn entries(shader: &Arc<Shader>, kind: StageKind) -> impl Iterator<Item = Chosen> {
    let all = shader
        .entries
        .iter()
        .filter(move |entry| entry.kind == kind);
    all.map(|entry| Chosen {
        shader: shader.clone(),
        entry: entry.clone(),
        is_stand_in: false,
    })
}

/// The words of a name that tell it from the other entry points of its kind.
fn own_words(entry: &Entry) -> Vec<String> {
    let common = [
        "vs", "fs", "cs", "vert", "frag", "vertex", "fragment", "main",
    ];
    words(&entry.name)
        .into_iter()
        .filter(|word| !common.contains(&word.as_str()))
        .collect()
}

fn main_of(shader: &Arc<Shader>, kind: StageKind) -> Option<Chosen> {
    entries(shader, kind).min_by_key(|chosen| {
        (
            !own_words(&chosen.entry).is_empty(),
            chosen.entry.outputs.is_empty(),
        )
    })
}

pub fn outlines(
    main: &Arc<Shader>,
    configs: &[PassConfig],
    loader: &mut Loader,
) -> Result<Vec<Outline>> {
    let mut outlines: Vec<Outline> = vec![];
    if configs.is_empty() {
        let compute = entries(main, StageKind::Compute).map(|chosen| Outline {
            name: chosen.entry.name.clone(),
            config: PassConfig::default(),
            stages: vec![chosen],
        });
        outlines.extend(compute);
        if let Some(fragment) = main_of(main, StageKind::Fragment) {
            let name = fragment.entry.name.clone();
            outlines.push(Outline {
                name,
                config: PassConfig::default(),
                stages: vec![vertex_for(&fragment, true, loader)?, fragment],
            });
        }
    }
    for config in configs {
        let mut find = |choice: &Option<StageChoice>, kind| {
            choice
                .as_ref()
                .map(|choice| find(choice, kind, main, loader))
                .transpose()
        };
        let (compute, vertex, fragment) = (
            find(&config.compute, StageKind::Compute)?,
            find(&config.vertex, StageKind::Vertex)?,
            find(&config.fragment, StageKind::Fragment)?,
        );
        let vertex = match (vertex, &fragment) {
            (Some(vertex), Some(fragment)) => {
                Some(check_interface(&vertex, fragment).map(|()| vertex)?)
            }
            (None, Some(fragment)) => Some(vertex_for(fragment, false, loader)?),
            (vertex, None) => vertex,
        };
        let stages: Vec<_> = [compute, vertex, fragment].into_iter().flatten().collect();
        let mut name = config
            .name
            .clone()
            .or(stages.last().map(|last| last.entry.name.clone()))
            .unwrap_or_default();
        if outlines.iter().any(|earlier| earlier.name == name) {
            if config.name.is_some() {
                return Err(Diagnostic::error(
                    Code::ConfigValue,
                    format!("two passes are named `{name}`"),
                )
                .at(config.span.clone(), "")
                .help("rename one"));
            }
            name = format!("{name} {}", outlines.len() + 1);
        }
        outlines.push(Outline {
            name,
            config: config.clone(),
            stages,
        });
    }
    if let Some(extra) = outlines.get(MAX_PASSES) {
        return Err(Diagnostic::error(
            Code::Limit,
            format!("the shader has more than {MAX_PASSES} passes"),
        )
        .at(
            extra
                .stages
                .last()
                .and_then(|chosen| chosen.entry.span.clone()),
            "",
        )
        .help("list those to run under `passes` in a config"));
    }
    if outlines.is_empty() {
        return Err(Diagnostic::error(
            Code::NoEntryPoint,
            "there is nothing to draw: the shader has no `@fragment` or `@compute` function",
        )
        .at(
            main.entries
                .first()
                .and_then(|entry| entry.span.clone())
                .unwrap_or(main.linked.files[0].source.span(0..0)),
            "",
        )
        .help("add `@fragment fn fs_main() -> @location(0) vec4f { return vec4f(1.0); }`"));
    }
    Ok(outlines)
}

fn find(
    choice: &StageChoice,
    kind: StageKind,
    main: &Arc<Shader>,
    loader: &mut Loader,
) -> Result<Chosen> {
    let shader = match &choice.file {
        Some(path) => loader
            .shader(path)
            .map_err(|error| super::named_here(error, &choice.span))?,
        None => main.clone(),
    };
    let found = match &choice.entry {
        Some(name) => entries(&shader, kind).find(|chosen| chosen.entry.name == *name),
        None => main_of(&shader, kind),
    };
    found.ok_or_else(|| {
        let name = choice
            .entry
            .as_ref()
            .map_or(String::new(), |name| format!(" `{name}`"));
        let known = shader
            .entries
            .iter()
            .filter(|entry| entry.kind == kind)
            .map(|entry| entry.name.as_str());
        let error = Diagnostic::error(
            Code::NoEntryPoint,
            format!(
                "`{}` has no `@{kind}` function{name}",
                crate::source::shown(shader.path())
            ),
        );
        error
            .at(choice.span.clone(), "")
            .suggest(choice.entry.as_deref().unwrap_or_default(), known)
    })
}

/// The vertex stage of the fragment stage's own file that fits it best, or else one of wgslive's.
fn vertex_for(fragment: &Chosen, is_only_pass: bool, loader: &mut Loader) -> Result<Chosen> {
    let stand_in = stand_ins::vertex_stage(&fragment.entry);
    let mut own: Vec<_> = entries(&fragment.shader, StageKind::Vertex).collect();
    let is_namesake = |vertex: &Chosen| own_words(&vertex.entry) == own_words(&fragment.entry);
    own.sort_by_key(|vertex| {
        (
            check_interface(vertex, fragment).is_err(),
            !is_namesake(vertex),
            vertex.entry.outputs.len(),
        )
    });
    // Among several passes, one that reads only a `uv` covers the picture, whatever else the file can draw.
    let covers_picture = !is_only_pass
        && fragment
            .entry
            .inputs
            .iter()
            .all(|input| input.layout.name == "vec2<f32>")
        && stand_in.is_ok();
    match own.into_iter().next() {
        Some(vertex) if is_only_pass || is_namesake(&vertex) || !covers_picture => {
            check_interface(&vertex, fragment).map(|()| vertex)
        }
        _ => loader.stand_in(stand_in?),
    }
}

fn check_interface(vertex: &Chosen, fragment: &Chosen) -> Result<()> {
    let names = (&vertex.entry.name, &fragment.entry.name);
    for input in &fragment.entry.inputs {
        let written = vertex
            .entry
            .outputs
            .iter()
            .find(|output| output.location == input.location);
        let spelt = |varying: &Varying| {
            format!(
                "`@interpolate({})` {}",
                varying.interpolation, varying.layout.name
            )
            .replace("`@interpolate(perspective, center)` ", "")
        };
        let error = match written {
            None => Diagnostic::error(
                Code::StageInterface,
                format!(
                    "`{}` reads `{}` at `@location({})`, which `{}` does not write",
                    names.1, input.name, input.location, names.0
                ),
            )
            .at(input.span.clone(), "")
            .help(format!("return it from `{}`, or remove the input", names.0)),
            Some(output) if spelt(output) != spelt(input) => Diagnostic::error(
                Code::StageInterface,
                format!(
                    "`@location({})` is {} in `{}` and {} in `{}`",
                    input.location,
                    spelt(output),
                    names.0,
                    spelt(input),
                    names.1
                ),
            )
            .at(input.span.clone(), "")
            .at(output.span.clone(), "written here")
            .help("give both the same type and interpolation"),
            Some(_) => continue,
        };
        return Err(error);
    }
    Ok(())
}

/// The number of float lanes in a colour output.
pub fn color_lanes(output: &Varying) -> Result<usize> {
    match output.layout.lanes() {
        Some((scalar, lanes)) if scalar.kind == Kind::Float && lanes.len() != 3 => Ok(lanes.len()),
        _ => Err(Diagnostic::error(
            Code::StageInterface,
            format!(
                "the colour at `@location({})` is {}, which no picture can hold",
                output.location, output.layout.name
            ),
        )
        .at(output.span.clone(), "")
        .help("return a `vec4f`")),
    }
}
