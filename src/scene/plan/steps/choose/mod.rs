//! The first step: which entry points make up which passes, and which mesh they draw. The
//! config says so, or else the shader suggests it.

mod interface;

use std::sync::Arc;

use glam::UVec3;

use super::context::named_mesh;
use super::stand_ins;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::config::{Config, MAX_PASSES, MeshChoice, PassConfig, Primitive, StageChoice};
use crate::scene::conventions::{Guess, draws, entry_points};
use crate::scene::plan::loader::named_here;
use crate::scene::plan::{Geometry, Grid, Loader, Request};
use crate::shader::{Entry, Shader, StageKind};
use crate::source::shown;

/// The result of this step.
pub struct ChosenPasses {
    pub(super) passes: Vec<ChosenPass>,
    /// It is there if the config lists no passes, and a fragment stage is left out.
    pub(super) guess: Option<Guess>,
    pub(super) mesh_choice: MeshChoice,
    pub(super) geometry: Geometry,
}

pub(super) struct ChosenPass {
    pub name: String,
    pub config: PassConfig,
    /// A compute stage, or a vertex stage and perhaps a fragment stage after it.
    pub entry_points: Vec<EntryPoint>,
}

/// An entry point, with the shader that it is in.
#[derive(Clone)]
pub(super) struct EntryPoint {
    pub shader: Arc<Shader>,
    pub entry: Entry,
    /// wgslive wrote it, because the user has none.
    pub is_stand_in: bool,
}

/// `main` is the shader that the request names.
pub fn choose_passes(
    request: &Request,
    config: &Config,
    main: &Arc<Shader>,
    loader: &mut Loader,
) -> Result<ChosenPasses> {
    let mut guess = None;
    let passes = if config.passes.is_empty() {
        let drawn = entry_points::main_entry(main, StageKind::Fragment);
        guess = drawn.and_then(|drawn| entry_points::guess_behind(drawn, main));
        suggested_passes(main, drawn, loader)?
    } else {
        listed_passes(&config.passes, main, loader)?
    };
    check_count(&passes, main)?;

    let cube = MeshChoice::Primitive(Primitive::Cube);
    let mesh_choice = named_mesh(request, config).cloned().unwrap_or(cube);
    let mesh = loader
        .mesh(&mesh_choice)
        .map_err(|error| match &config.mesh {
            Some(named) if request.mesh.is_none() => named_here(error, &named.span),
            _ => error,
        })?;
    let in_config = config.grid.unwrap_or_default();
    let cells = match in_config.count {
        Some(count) => UVec3::from(count),
        None => {
            let entries = users_entry_points(&passes).map(|point| &point.entry);
            draws::grid_cells(&mesh_choice, entries)
        }
    };
    let default_spacing = draws::GRID_SPACING * mesh.size.max_element();
    let spacing = in_config.spacing.unwrap_or(default_spacing);
    let grid = Grid { cells, spacing };
    Ok(ChosenPasses {
        passes,
        guess,
        mesh_choice,
        geometry: Geometry { mesh, grid },
    })
}

impl ChosenPasses {
    /// The user's shaders, each once, with `main` first.
    pub fn shaders(&self, main: &Arc<Shader>) -> Vec<Arc<Shader>> {
        let mut shaders = vec![main.clone()];
        for point in users_entry_points(&self.passes) {
            if !shaders
                .iter()
                .any(|known| Arc::ptr_eq(known, &point.shader))
            {
                shaders.push(point.shader.clone());
            }
        }
        shaders
    }
}

impl EntryPoint {
    fn users(shader: &Arc<Shader>, entry: &Entry) -> Self {
        Self {
            shader: shader.clone(),
            entry: entry.clone(),
            is_stand_in: false,
        }
    }

    /// The one entry point in WGSL that wgslive has written.
    pub fn stand_in(wgsl: &str, loader: &mut Loader) -> Result<Self> {
        let shader = loader.stand_in(wgsl)?;
        Ok(Self {
            entry: shader.entries[0].clone(),
            shader,
            is_stand_in: true,
        })
    }

    /// wgslive's own vertex stage for a fragment stage.
    pub fn stand_in_vertex(fragment: &Entry, loader: &mut Loader) -> Result<Self> {
        Self::stand_in(&stand_ins::vertex_stage(fragment)?, loader)
    }
}

/// The passes for a config that lists none: every compute stage in its order, and then the
/// fragment stage that is `drawn`.
fn suggested_passes(
    main: &Arc<Shader>,
    drawn: Option<&Entry>,
    loader: &mut Loader,
) -> Result<Vec<ChosenPass>> {
    let mut passes = vec![];
    for compute in entry_points::of_kind(main, StageKind::Compute) {
        passes.push(ChosenPass {
            name: compute.name.clone(),
            config: PassConfig::default(),
            entry_points: vec![EntryPoint::users(main, compute)],
        });
    }
    if let Some(drawn) = drawn {
        let fragment = EntryPoint::users(main, drawn);
        let vertex = vertex_stage(own_vertex_stage(&fragment), &fragment, loader)?;
        passes.push(ChosenPass {
            name: drawn.name.clone(),
            config: PassConfig::default(),
            entry_points: vec![vertex, fragment],
        });
    }
    Ok(passes)
}

fn listed_passes(
    configs: &[PassConfig],
    main: &Arc<Shader>,
    loader: &mut Loader,
) -> Result<Vec<ChosenPass>> {
    let mut passes = vec![];
    for config in configs {
        let entry_points = listed_entry_points(config, main, loader)?;
        let name = unique_name(config, &entry_points, &passes)?;
        passes.push(ChosenPass {
            name,
            config: config.clone(),
            entry_points,
        });
    }
    Ok(passes)
}

fn listed_entry_points(
    config: &PassConfig,
    main: &Arc<Shader>,
    loader: &mut Loader,
) -> Result<Vec<EntryPoint>> {
    let mut stages = vec![];
    if let Some(choice) = &config.compute {
        stages.push(find(choice, StageKind::Compute, main, loader)?);
    }
    if let Some(choice) = &config.vertex {
        stages.push(find(choice, StageKind::Vertex, main, loader)?);
    }
    if let Some(choice) = &config.fragment {
        let fragment = find(choice, StageKind::Fragment, main, loader)?;
        // The config's parser lets no pass have both a compute stage and a fragment stage.
        if let Some(vertex) = stages.last() {
            interface::check(&vertex.entry, &fragment.entry)?;
        } else {
            let own = own_vertex_stage(&fragment)
                .filter(|vertex| !entry_points::is_effect(&fragment.entry, vertex));
            stages.push(vertex_stage(own, &fragment, loader)?);
        }
        stages.push(fragment);
    }
    Ok(stages)
}

/// The name in the config, or else that of the pass's last entry point.
fn unique_name(
    config: &PassConfig,
    entry_points: &[EntryPoint],
    earlier: &[ChosenPass],
) -> Result<String> {
    let is_taken = |name: &str| earlier.iter().any(|pass| pass.name == name);
    if let Some(name) = &config.name {
        if is_taken(name) {
            let message = format!("two passes are named `{name}`");
            return Err(Diagnostic::error(Code::ConfigValue, message)
                .at(config.span.clone(), "")
                .help("rename one"));
        }
        return Ok(name.clone());
    }
    let name = entry_points.last().map_or("", |last| &last.entry.name);
    if is_taken(name) {
        return Ok(format!("{name} {}", earlier.len() + 1));
    }
    Ok(name.into())
}

fn check_count(passes: &[ChosenPass], main: &Shader) -> Result<()> {
    if let Some(extra) = passes.get(MAX_PASSES) {
        let place = extra
            .entry_points
            .last()
            .and_then(|last| last.entry.span.clone());
        let message = format!("the shader has more than {MAX_PASSES} passes");
        return Err(Diagnostic::error(Code::Limit, message)
            .at(place, "")
            .help("list those to run under `passes` in a config"));
    }
    if passes.is_empty() {
        let first_entry = main.entries.first().and_then(|entry| entry.span.clone());
        let place = first_entry.unwrap_or(main.linked.main_file().source.span(0..0));
        let message =
            "there is nothing to draw: the shader has no `@fragment` or `@compute` function";
        return Err(Diagnostic::error(Code::NoEntryPoint, message)
            .at(place, "")
            .help("add `@fragment fn fs_main() -> @location(0) vec4f { return vec4f(1.0); }`"));
    }
    Ok(())
}

/// The entry point that a pass in the config names.
fn find(
    choice: &StageChoice,
    kind: StageKind,
    main: &Arc<Shader>,
    loader: &mut Loader,
) -> Result<EntryPoint> {
    let shader = match &choice.file {
        Some(path) => loader
            .shader(path)
            .map_err(|error| named_here(error, &choice.span))?,
        None => main.clone(),
    };
    let found = match &choice.entry {
        Some(name) => entry_points::of_kind(&shader, kind).find(|entry| entry.name == *name),
        None => entry_points::main_entry(&shader, kind),
    };
    if let Some(entry) = found {
        return Ok(EntryPoint::users(&shader, entry));
    }

    let mut message = format!("`{}` has no `@{kind}` function", shown(shader.path()));
    if let Some(name) = &choice.entry {
        message += &format!(" `{name}`");
    }
    let known = entry_points::of_kind(&shader, kind).map(|entry| entry.name.as_str());
    Err(Diagnostic::error(Code::NoEntryPoint, message)
        .at(choice.span.clone(), "")
        .suggest(choice.entry.as_deref().unwrap_or_default(), known))
}

/// The vertex stage in a fragment stage's own file that suits it best.
fn own_vertex_stage(fragment: &EntryPoint) -> Option<&Entry> {
    let fits = |vertex: &Entry| interface::check(vertex, &fragment.entry).is_ok();
    entry_points::vertex_stage_for(&fragment.entry, &fragment.shader, fits)
}

/// The stage that runs before `fragment`: the one from its `own` file, or else a stand-in.
fn vertex_stage(
    own: Option<&Entry>,
    fragment: &EntryPoint,
    loader: &mut Loader,
) -> Result<EntryPoint> {
    let Some(vertex) = own else {
        return EntryPoint::stand_in_vertex(&fragment.entry, loader);
    };
    interface::check(vertex, &fragment.entry)?;
    Ok(EntryPoint::users(&fragment.shader, vertex))
}

fn users_entry_points(passes: &[ChosenPass]) -> impl Iterator<Item = &EntryPoint> {
    let all = passes.iter().flat_map(|pass| &pass.entry_points);
    all.filter(|point| !point.is_stand_in)
}
