//! The first step: which entry points make up which passes, and which mesh they draw. The
//! config says so, or else the shader suggests it.

mod interface;

use std::sync::Arc;

use glam::UVec3;

use super::context::{Notes, named_mesh};
use super::stages::StagedPass;
use super::stand_ins;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::config::{Config, MAX_PASSES, MeshChoice, PassConfig, Primitive, StageChoice};
use crate::scene::conventions::fragment_inputs::FragmentInputs;
use crate::scene::conventions::{Guess, entry_points, vertex_inputs};
use crate::scene::plan::loader::named_here;
use crate::scene::plan::{Geometry, Grid, Loader, Request};
use crate::shader::{Entry, Shader, StageKind};
use crate::source::shown;

/// A built-in mesh is repeated this often along each axis for a shader that takes instances.
const DEFAULT_CELLS: u32 = 3;
/// The distance between instances, in lengths of the mesh's longest side.
const DEFAULT_SPACING: f32 = 1.6;

/// The result of this step.
pub struct ChosenPasses {
    pub(super) passes: Vec<ChosenPass>,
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

/// Whether a draw is the only one in the frame.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Company {
    Alone,
    AmongPasses,
}

/// `main` is the shader that the request names.
pub fn choose_passes(
    request: &Request,
    config: &Config,
    main: &Arc<Shader>,
    loader: &mut Loader,
) -> Result<ChosenPasses> {
    let passes = if config.passes.is_empty() {
        suggested_passes(main, loader)?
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
    let wanted = config.grid.unwrap_or_default();
    let grid = Grid {
        cells: wanted
            .count
            .map_or_else(|| default_cells(&passes, &mesh_choice), UVec3::from),
        spacing: wanted
            .spacing
            .unwrap_or(DEFAULT_SPACING * mesh.size.max_element()),
    };
    Ok(ChosenPasses {
        passes,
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

/// Without `passes` in the config, only one fragment stage of the shader is drawn.
pub(super) fn note_undrawn_stages<'a>(
    mut passes: impl Iterator<Item = &'a StagedPass>,
    config: &Config,
    notes: &mut Notes,
) {
    if !config.passes.is_empty() {
        return;
    }
    let Some(drawn) = passes.find_map(|pass| pass.stage(StageKind::Fragment)) else {
        return;
    };
    let others: Vec<String> = entries_of_kind(&drawn.shader, StageKind::Fragment)
        .map(|entry| entry.name.clone())
        .filter(|name| *name != drawn.entry.name)
        .collect();
    if !others.is_empty() {
        let drawn = drawn.entry.name.clone();
        notes.guessed("passes", Guess::DrawnStage { drawn, others });
    }
}

/// Every compute stage in its order, and then the main fragment stage.
fn suggested_passes(main: &Arc<Shader>, loader: &mut Loader) -> Result<Vec<ChosenPass>> {
    let mut passes = vec![];
    for entry in entries_of_kind(main, StageKind::Compute) {
        passes.push(ChosenPass {
            name: entry.name.clone(),
            config: PassConfig::default(),
            entry_points: vec![users_entry_point(main, entry)],
        });
    }
    if let Some(entry) = main_entry(main, StageKind::Fragment) {
        let fragment = users_entry_point(main, entry);
        let vertex = vertex_for(&fragment, Company::Alone, loader)?;
        passes.push(ChosenPass {
            name: entry.name.clone(),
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
    let mut entry_points = vec![];
    if let Some(choice) = &config.compute {
        entry_points.push(find(choice, StageKind::Compute, main, loader)?);
    }
    if let Some(choice) = &config.vertex {
        entry_points.push(find(choice, StageKind::Vertex, main, loader)?);
    }
    if let Some(choice) = &config.fragment {
        let fragment = find(choice, StageKind::Fragment, main, loader)?;
        // The config's parser lets no pass have both a compute stage and a fragment stage.
        match entry_points.last() {
            Some(vertex) => interface::check(&vertex.entry, &fragment.entry)?,
            None => entry_points.push(vertex_for(&fragment, Company::AmongPasses, loader)?),
        }
        entry_points.push(fragment);
    }
    Ok(entry_points)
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
        Some(name) => entries_of_kind(&shader, kind).find(|entry| entry.name == *name),
        None => main_entry(&shader, kind),
    };
    if let Some(entry) = found {
        return Ok(users_entry_point(&shader, entry));
    }

    let mut message = format!("`{}` has no `@{kind}` function", shown(shader.path()));
    if let Some(name) = &choice.entry {
        message += &format!(" `{name}`");
    }
    let known = entries_of_kind(&shader, kind).map(|entry| entry.name.as_str());
    Err(Diagnostic::error(Code::NoEntryPoint, message)
        .at(choice.span.clone(), "")
        .suggest(choice.entry.as_deref().unwrap_or_default(), known))
}

/// A name such as `fs_main` goes first, and then a stage that has an output.
fn main_entry(shader: &Shader, kind: StageKind) -> Option<&Entry> {
    entries_of_kind(shader, kind).min_by_key(|entry| {
        (
            !entry_points::is_main(&entry.name),
            entry.outputs.is_empty(),
        )
    })
}

/// The vertex stage in the fragment stage's own file that fits it best, or else a stand-in.
fn vertex_for(fragment: &EntryPoint, company: Company, loader: &mut Loader) -> Result<EntryPoint> {
    let belongs =
        |vertex: &Entry| entry_points::belong_together(&vertex.name, &fragment.entry.name);
    // A stage that fits goes first, then one of the same name, then the one with the least to spare.
    let best = entries_of_kind(&fragment.shader, StageKind::Vertex).min_by_key(|vertex| {
        let fits = interface::check(vertex, &fragment.entry).is_ok();
        (!fits, !belongs(vertex), vertex.outputs.len())
    });
    let Some(vertex) = best else {
        return EntryPoint::stand_in_vertex(&fragment.entry, loader);
    };
    // Among several passes, such a stage is an effect, whatever else the file can draw.
    if company == Company::AmongPasses && !belongs(vertex) && reads_only_uvs(&fragment.entry) {
        return EntryPoint::stand_in_vertex(&fragment.entry, loader);
    }
    interface::check(vertex, &fragment.entry)?;
    Ok(users_entry_point(&fragment.shader, vertex))
}

fn reads_only_uvs(fragment: &Entry) -> bool {
    let has_only_pairs = fragment
        .inputs
        .iter()
        .all(|input| input.layout.name == "vec2<f32>");
    has_only_pairs && FragmentInputs::of(fragment).is_ok()
}

fn default_cells(passes: &[ChosenPass], mesh: &MeshChoice) -> UVec3 {
    let takes_instances = users_entry_points(passes).any(|point| {
        point.entry.kind == StageKind::Vertex
            && vertex_inputs::has_instance_inputs(&point.entry.inputs)
    });
    if takes_instances && matches!(mesh, MeshChoice::Primitive(_)) {
        UVec3::splat(DEFAULT_CELLS)
    } else {
        UVec3::ONE
    }
}

fn entries_of_kind(shader: &Shader, kind: StageKind) -> impl Iterator<Item = &Entry> {
    shader
        .entries
        .iter()
        .filter(move |entry| entry.kind == kind)
}

fn users_entry_point(shader: &Arc<Shader>, entry: &Entry) -> EntryPoint {
    EntryPoint {
        shader: shader.clone(),
        entry: entry.clone(),
        is_stand_in: false,
    }
}

fn users_entry_points(passes: &[ChosenPass]) -> impl Iterator<Item = &EntryPoint> {
    let all = passes.iter().flat_map(|pass| &pass.entry_points);
    all.filter(|point| !point.is_stand_in)
}
