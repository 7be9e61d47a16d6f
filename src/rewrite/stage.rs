//! One entry point as a module of its own, cut down to what it reaches and ready for a driver.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hasher};
use std::sync::{Arc, Weak};

use naga::compact::{KeepUnused, compact};
use naga::{Module, back::pipeline_constants::process_overrides};
use wgpu_types::{DownlevelFlags, Features};

use super::own_slots::{self, numbers_slot, report_slot, tables_slot};
use crate::diagnostic::{Code, Diagnostic, Result, contain};
use crate::rewrite::{self as ir, Usage};
use crate::shader::{Capabilities, Entry, Shader, Slot, StageKind};
use crate::source::Span;

/// lavapipe ends loops by itself after 65,535 iterations in all, and says nothing.
pub const SOFTWARE_LOOP_LIMIT: u32 = 60_000;
/// It also counts a pass through each loop that is not entered, so plain loops are trusted only well below that.
const SOFTWARE_PLAIN_LOOP_LIMIT: u32 = SOFTWARE_LOOP_LIMIT / 2;

/// A shader keeps this many stages, which is plenty for the passes of one config.
const STAGES_KEPT: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StageOptions {
    /// By the override's index, with the bits of an `f64`.
    pub overrides: Vec<(usize, u64)>,
    pub loop_budget: u32,
    /// Whether a `// @show` comment takes effect.
    pub show: bool,
    /// It is a vertex stage whose pass has a fragment stage from another file.
    pub is_apart_from_fragment: bool,
}

/// IR, and a key that is the same exactly when the IR is. Comments, spacing and unused code do not move it.
#[derive(Debug)]
pub struct StageCode {
    pub kind: StageKind,
    pub module: Module,
    pub key: u64,
}

/// The stage with its float literals read from a buffer, and this version's values for them.
#[derive(Debug)]
pub struct Twin {
    pub code: Arc<StageCode>,
    pub numbers: Vec<f32>,
}

/// The loops that got a budget, by the numbers under which they report.
#[derive(Debug, Default)]
pub struct Loops {
    spans: Vec<naga::Span>,
    /// The device lets this stage write to a buffer.
    pub can_report: bool,
}

#[derive(Debug)]
pub struct Stage {
    pub exact: Arc<StageCode>,
    pub twin: Option<Twin>,
    pub usage: Usage,
    pub loops: Option<Loops>,
    /// The line whose value has replaced the colour.
    pub shown: Option<Span>,
    /// For each sampler that wgslive has added, the slot of the one that it is a copy of.
    pub sampler_copies: BTreeMap<Slot, Slot>,
    /// A storage buffer with the large constants that were moved out of the code.
    pub tables: Option<(Slot, Vec<u8>)>,
}

/// naga keeps every constant that has a name, and its value would then count as code.
fn drop_unused(module: &mut Module) {
    module
        .constants
        .iter_mut()
        .for_each(|(_, constant)| constant.name = None);
    compact(module, KeepUnused::No);
}

impl StageCode {
    fn new(kind: StageKind, module: Module) -> Arc<Self> {
        let mut hasher = DefaultHasher::new();
        hasher.write(&postcard::to_allocvec(&module).expect("IR is plain data"));
        Arc::new(Self {
            kind,
            module,
            key: hasher.finish(),
        })
    }

    pub fn may_compile_slowly(&self) -> bool {
        ir::may_compile_slowly(&self.module)
    }

    /// A version that compiles sooner, if there is one.
    pub fn draft(&self, capabilities: &Capabilities) -> Option<Arc<Self>> {
        let validate = |module: &Module| capabilities.validator().validate(module).ok();
        let module = ir::draft(&self.module, &validate(&self.module)?)?;
        // Its own loops count against lavapipe's limit, and a barrier or a texel offset may not be valid in them.
        let is_sound = (!capabilities.quirks.cuts_long_loops
            || ir::plainly_ends(&module, SOFTWARE_PLAIN_LOOP_LIMIT))
            && validate(&module).is_some();
        is_sound.then(|| Self::new(self.kind, module))
    }
}

impl Loops {
    /// Whether a report says that the driver ended a loop, and not the budget.
    pub fn is_cut_by_driver(report: u32) -> bool {
        ir::reported_loop(report).is_none()
    }

    /// The head of the loop that a report names, or else of the last guarded one.
    pub fn place(&self, report: u32, shader: &Shader) -> Option<Span> {
        let span =
            ir::reported_loop(report).map_or(self.spans.last(), |number| self.spans.get(number));
        let range = span?.to_range()?;
        let keyword = range.end - shader.linked.text()[range].trim_start().len();
        let Span { source, range } = shader.linked.place(keyword..keyword + 1)?;
        let head = source.text[range.start..]
            .split(['{', '\n'])
            .next()
            .unwrap_or_default()
            .trim_end()
            .len();
        Some(source.span(range.start..range.start + head))
    }
}

/// The stages that have been built, for as long as their shaders are in use.
#[derive(Default)]
pub struct StageCache {
    /// By the address of the shader, which the weak pointer keeps from being used again.
    shaders: HashMap<usize, (Weak<Shader>, Stages)>,
}

/// By the entry point's index and the options.
type Stages = HashMap<(usize, StageOptions), Result<Arc<Stage>>>;

impl StageCache {
    pub fn get(
        &mut self,
        shader: &Arc<Shader>,
        entry: &Entry,
        options: StageOptions,
        capabilities: &Capabilities,
    ) -> Result<Arc<Stage>> {
        let (_, stages) = self
            .shaders
            .entry(Arc::as_ptr(shader).addr())
            .or_insert_with(|| (Arc::downgrade(shader), Stages::new()));
        if stages.len() >= STAGES_KEPT {
            stages.clear();
        }
        let build = |(_, options): &(usize, StageOptions)| {
            contain("naga", shader.path(), || {
                build_stage(shader, entry, options, capabilities)
            })
        };
        stages
            .entry((entry.index, options))
            .or_insert_with_key(build)
            .clone()
    }

    /// Forgets the stages of the shaders that are gone.
    pub fn sweep(&mut self) {
        self.shaders
            .retain(|_, (shader, _)| shader.strong_count() > 0);
    }
}

fn leaves_optional_bindings_free(shader: &Shader) -> bool {
    let mut slots = shader.globals.iter().filter_map(|global| global.slot);
    !slots.any(|(group, binding)| group == 0 && own_slots::OPTIONAL.contains(&binding))
}

fn build_stage(
    shader: &Shader,
    entry: &Entry,
    options: &StageOptions,
    capabilities: &Capabilities,
) -> Result<Arc<Stage>> {
    let mut module = shader.module.clone();
    let shown = if options.show && entry.kind == StageKind::Fragment {
        ir::show(&mut module, shader, entry.index)?
    } else {
        None
    };
    module.entry_points = vec![module.entry_points.swap_remove(entry.index)];
    for function in ir::functions_mut(&mut module) {
        function.named_expressions.clear();
    }
    drop_unused(&mut module);
    let failed = |cause: String| {
        Diagnostic::error(
            Code::Override,
            format!("`{}` cannot be built: {cause}", entry.name),
        )
        .at(entry.span.clone(), "")
    };
    if !module.overrides.is_empty() {
        let is_used = |key: &String| {
            module.overrides.iter().any(|(_, o)| {
                o.id.map(|id| id.to_string()).or(o.name.clone()).as_ref() == Some(key)
            })
        };
        let values = options
            .overrides
            .iter()
            .map(|(index, bits)| (shader.overrides[*index].key.clone(), f64::from_bits(*bits)));
        let values = values.filter(|(key, _)| is_used(key)).collect();
        let info = capabilities
            .validator()
            .validate(&module)
            .map_err(|error| failed(error.to_string()))?;
        let resolved = process_overrides(&module, &info, None, &values);
        module = resolved
            .map_err(|error| failed(error.to_string()).help("check the values under `overrides`"))?
            .0
            .into_owned();
        // They are constants now, and wgpu would ask for any that stayed.
        drop_unused(&mut module);
    }
    ir::refuse_explosive_calls(&module).map_err(|message| {
        Diagnostic::error(Code::Limit, message)
            .at(entry.span.clone(), "")
            .help(
                "a driver copies a function into each call: use a loop in place of repeated calls",
            )
    })?;
    ir::spell_out_zero_vectors(&mut module);
    let mut sampler_copies = BTreeMap::new();
    if leaves_optional_bindings_free(shader) {
        let bindings = own_slots::sampler_bindings(options.is_apart_from_fragment);
        let copies = ir::plan_copies(
            &shader.module,
            bindings,
            capabilities.limits.max_samplers_per_shader_stage,
        );
        ir::use_copies(&mut module, &copies);
        sampler_copies.extend(copies.into_iter().map(|(pair, copy)| (copy, pair.sampler)));
    }
    let info = capabilities
        .validator()
        .validate(&module)
        .map_err(|error| crate::shader::explain_invalid(&error, &module, &shader.linked))?;
    let usage = ir::usage(&module, &info);
    let mut tables = None;
    if capabilities.quirks.compiles_large_arrays_slowly && leaves_optional_bindings_free(shader) {
        let slot = tables_slot(entry.kind);
        tables = ir::move_tables(&mut module, slot).map(|bytes| (slot, bytes));
    }
    let loops = guard_loops(
        &mut module,
        entry.kind,
        &usage,
        options.loop_budget,
        capabilities,
    );
    let twin = ir::twin(&module, numbers_slot(entry.kind)).map(|(module, numbers)| Twin {
        code: StageCode::new(entry.kind, module),
        numbers,
    });
    Ok(Arc::new(Stage {
        exact: StageCode::new(entry.kind, module),
        twin,
        usage,
        loops,
        shown,
        sampler_copies,
        tables,
    }))
}

/// None if every loop plainly ends.
fn guard_loops(
    module: &mut Module,
    kind: StageKind,
    usage: &Usage,
    budget: u32,
    capabilities: &Capabilities,
) -> Option<Loops> {
    let can_report = match kind {
        StageKind::Vertex => capabilities
            .features
            .contains(Features::VERTEX_WRITABLE_STORAGE),
        StageKind::Fragment => capabilities
            .downlevel
            .contains(DownlevelFlags::FRAGMENT_WRITABLE_STORAGE),
        StageKind::Compute => true,
    };
    // Each `var<workgroup>` counts as 16 bytes or more.
    let has_room = usage.workgroup_bytes + 16
        <= capabilities
            .limits
            .max_compute_workgroup_storage_size
            .into();
    let options = ir::GuardOptions {
        budget,
        report: can_report.then(|| report_slot(kind)),
        most_unguarded: if capabilities.quirks.cuts_long_loops {
            budget.min(SOFTWARE_PLAIN_LOOP_LIMIT)
        } else {
            budget
        },
        lockstep: ir::Lockstep::of(
            module,
            has_room,
            capabilities.quirks.needs_uniform_loops_for_derivatives,
        ),
    };
    let spans = ir::guard(module, options);
    if spans.is_empty() {
        return None;
    }
    if capabilities.quirks.cuts_long_loops && can_report {
        ir::report_cut_loops(module, report_slot(kind));
    }
    Some(Loops { spans, can_report })
}
