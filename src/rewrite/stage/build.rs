//! The steps from a valid shader to one of its stages.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use naga::Module;
use naga::back::{PipelineConstants, pipeline_constants::process_overrides};

use super::{Stage, StageCode, StageOptions, Twin};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::rewrite::ir::size::InlinedSizes;
use crate::rewrite::ir::{self, visit};
use crate::rewrite::previews::{self, LiftedNumbers};
use crate::rewrite::usage::Usage;
use crate::rewrite::{loops, own_slots, samplers, show, tables, zeros};
use crate::shader::{self, Capabilities, Entry, Shader, Slot, StageKind};
use crate::source::Span;

/// The largest entry point, with its calls inlined.
const LARGEST_INLINED: u64 = 2_000_000;
/// The largest sum over all functions. A driver inlines the calls in every function, so a
/// long chain of calls costs the square of its length.
const LARGEST_TOTAL: u64 = 4_000_000;

/// Builds the stage for one entry point. The comments say why the steps have this order.
pub fn build_stage(
    shader: &Shader,
    entry: &Entry,
    options: &StageOptions,
    capabilities: &Capabilities,
) -> Result<Arc<Stage>> {
    let steps = Steps {
        shader,
        entry,
        options,
        capabilities,
    };
    let mut module = shader.module.clone();

    // 1. `@show` finds its value by the names and handles of the untouched module.
    let shown = steps.show_marked_value(&mut module)?;

    // 2. All later steps rely on a module with one entry point and no `override`.
    keep_only_entry_point(&mut module, entry.index);
    steps.resolve_overrides(&mut module)?;
    steps.check_inlined_size(&module)?;
    zeros::spell_out_zero_vectors(&mut module);

    // 3. The usage tells a pass what to bind. It must see the copies of samplers, but
    //    none of the variables that the later steps add.
    let sampler_copies = steps.copy_shared_samplers(&mut module);
    let usage = steps.read_usage(&module)?;

    // 4. Tables leave the code before the twin would lift each number in them.
    let tables = steps.move_tables(&mut module);

    // 5. The guard comes after all other changes, so that it sees every loop.
    let budget = options.loop_budget;
    let loops = loops::guard_loops(&mut module, entry.kind, &usage, budget, capabilities);

    // 6. The twin is made from the guarded module. So an edit to a number that makes a
    //    plain loop endless changes the twin's code too.
    let twin = make_twin(&module, entry.kind);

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

/// What the steps read. None of it changes while a stage is built.
struct Steps<'a> {
    shader: &'a Shader,
    entry: &'a Entry,
    options: &'a StageOptions,
    capabilities: &'a Capabilities,
}

impl Steps<'_> {
    fn show_marked_value(&self, module: &mut Module) -> Result<Option<Span>> {
        if !self.options.show || self.entry.kind != StageKind::Fragment {
            return Ok(None);
        }
        show::show(module, self.shader, self.entry.index)
    }

    /// Turns each `override` into a constant.
    fn resolve_overrides(&self, module: &mut Module) -> Result<()> {
        if module.overrides.is_empty() {
            return Ok(());
        }
        let mut validator = self.capabilities.validator();
        let info = validator
            .validate(module)
            .map_err(|error| self.override_error(error))?;
        let values = self.override_values(module);
        let (resolved, _) = process_overrides(module, &info, None, &values).map_err(|error| {
            self.override_error(error)
                .help("check the values under `overrides`")
        })?;
        *module = resolved.into_owned();
        // wgpu would ask for a value for any `override` that stayed in the module.
        remove_unused_with_constants(module);
        Ok(())
    }

    /// The values from the options, for those overrides that the entry point uses.
    fn override_values(&self, module: &Module) -> PipelineConstants {
        let mut values = PipelineConstants::default();
        for (index, bits) in &self.options.overrides {
            let key = &self.shader.overrides[*index].key;
            let mut used = module.overrides.iter();
            if used.any(|(_, declaration)| has_key(declaration, key)) {
                values.insert(key.clone(), f64::from_bits(*bits));
            }
        }
        values
    }

    fn override_error(&self, cause: impl Display) -> Diagnostic {
        let message = format!("`{}` cannot be built: {cause}", self.entry.name);
        Diagnostic::error(Code::Override, message).at(self.entry.span.clone(), "")
    }

    /// Thirty functions that each call the last one twice would keep a driver busy for
    /// ever.
    fn check_inlined_size(&self, module: &Module) -> Result<()> {
        let sizes = InlinedSizes::of(module);
        let message = if sizes.of_entry_point() > LARGEST_INLINED {
            format!(
                "with its calls written out, the stage has more than {LARGEST_INLINED} \
                 expressions"
            )
        } else if sizes.total() > LARGEST_TOTAL {
            format!(
                "the calls nest so deep that, written out, the stage's functions have more \
                 than {LARGEST_TOTAL} expressions"
            )
        } else {
            return Ok(());
        };
        let help = "a driver copies a function into each call: use a loop in place of \
                    repeated calls";
        Err(Diagnostic::error(Code::Limit, message)
            .at(self.entry.span.clone(), "")
            .help(help))
    }

    /// Gives the slot of each copy, with the slot of its original.
    fn copy_shared_samplers(&self, module: &mut Module) -> BTreeMap<Slot, Slot> {
        if !own_slots::optional_bindings_are_free(self.shader) {
            return BTreeMap::new();
        }
        let bindings = if self.options.is_apart_from_fragment {
            own_slots::SEPARATE_VERTEX_SAMPLER_BINDINGS
        } else {
            own_slots::SAMPLER_BINDINGS
        };
        let most_samplers = self.capabilities.limits.max_samplers_per_shader_stage;
        let copies = samplers::plan_copies(&self.shader.module, bindings, most_samplers);
        samplers::use_copies(module, &copies);
        let originals = copies.into_iter().map(|(pair, copy)| (copy, pair.sampler));
        originals.collect()
    }

    fn read_usage(&self, module: &Module) -> Result<Usage> {
        match self.capabilities.validator().validate(module) {
            Ok(info) => Ok(Usage::of(module, &info)),
            Err(error) => Err(shader::explain_invalid(&error, module, &self.shader.linked)),
        }
    }

    /// Gives the slot and the bytes of the buffer, if any table was moved there.
    fn move_tables(&self, module: &mut Module) -> Option<(Slot, Vec<u8>)> {
        let is_worth_it = self.capabilities.quirks.compiles_large_arrays_slowly;
        if !is_worth_it || !own_slots::optional_bindings_are_free(self.shader) {
            return None;
        }
        let slot = own_slots::tables_slot(self.entry.kind);
        let bytes = tables::move_tables(module, slot)?;
        Some((slot, bytes))
    }
}

/// Removes all that cannot change what the entry point does, so that edits to such things
/// leave the key as it is.
fn keep_only_entry_point(module: &mut Module, index: usize) {
    module.entry_points = vec![module.entry_points.swap_remove(index)];
    for function in visit::functions_mut(module) {
        function.named_expressions.clear();
    }
    remove_unused_with_constants(module);
}

/// naga keeps every constant that has a name, and its value would then count as code.
fn remove_unused_with_constants(module: &mut Module) {
    for (_, constant) in module.constants.iter_mut() {
        constant.name = None;
    }
    ir::remove_unused(module);
}

/// An `override` goes by its `@id` if it has one, and else by its name.
fn has_key(declaration: &naga::Override, key: &str) -> bool {
    match declaration.id {
        Some(id) => id.to_string() == key,
        None => declaration.name.as_deref() == Some(key),
    }
}

fn make_twin(module: &Module, kind: StageKind) -> Option<Twin> {
    let slot = own_slots::numbers_slot(kind);
    let LiftedNumbers { module, numbers } = previews::lift_numbers(module, slot)?;
    Some(Twin {
        code: StageCode::new(kind, module),
        numbers,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::snippets::{cutting_long_loops, fragment, heavy_function, shader};

    fn options() -> StageOptions {
        StageOptions {
            loop_budget: loops::SOFTWARE_LOOP_LIMIT,
            ..StageOptions::default()
        }
    }

    /// Builds the stage for the shader's last entry point.
    fn build(wgsl: &str, options: &StageOptions) -> Result<Arc<Stage>> {
        let shader = shader(wgsl);
        let entry = shader.entries.last().unwrap();
        build_stage(&shader, entry, options, &Capabilities::desktop())
    }

    fn stage(declarations: &str, statements: &str) -> Arc<Stage> {
        build(&fragment(declarations, statements), &options()).unwrap()
    }

    fn twin_key(declarations: &str, statements: &str) -> u64 {
        let stage = stage(declarations, statements);
        stage.twin.as_ref().unwrap().code.key
    }

    #[test]
    fn comments_and_unused_code_leave_the_key_as_it_is() {
        let unused = "const UNUSED = 3; fn unused() {}
            @compute @workgroup_size(1) fn other() {}";
        let with_extras = stage(unused, "// A comment.\nx *= 0.5;");
        assert_eq!(with_extras.exact.key, stage("", "x *= 0.5;").exact.key);
    }

    #[test]
    fn an_edit_to_a_constant_changes_the_key_but_not_the_twin() {
        let (old, new) = ("const TINT = vec2f(0.5, 1);", "const TINT = vec2f(0.7, 1);");
        let code = "x = dot(p.xy, TINT);";
        assert_ne!(stage(old, code).exact.key, stage(new, code).exact.key);
        assert_eq!(twin_key(old, code), twin_key(new, code));
    }

    #[test]
    fn a_number_that_makes_a_loop_endless_changes_the_twin() {
        let with_step =
            |step: &str| twin_key("", &format!("for (var t = 0.0; t < 4.0; t += {step}) {{}}"));
        assert_eq!(with_step("0.5"), with_step("0.25"));
        assert_ne!(with_step("0.5"), with_step("0.0"));
    }

    #[test]
    fn an_override_counts_as_a_constant_bound() {
        let wgsl = fragment("override count = 4;", "for (var i = 0; i < count; i++) {}");
        let is_guarded = |count: f64| {
            let options = StageOptions {
                overrides: vec![(0, count.to_bits())],
                ..options()
            };
            build(&wgsl, &options).unwrap().loops.is_some()
        };
        assert!(!is_guarded(100.0));
        assert!(is_guarded(1e9));
    }

    #[test]
    fn calls_that_double_at_each_level_are_refused() {
        let mut functions = String::from("fn f0() {}");
        for level in 1..30 {
            functions += &format!("fn f{level}() {{ f{0}(); f{0}(); }}", level - 1);
        }
        let error = build(&fragment(&functions, "f29();"), &options()).unwrap_err();
        assert_eq!(error.code, Code::Limit);
    }

    #[test]
    fn there_is_no_draft_whose_own_loop_the_driver_might_cut() {
        let stage = stage(
            &heavy_function(),
            "for (var i = 0; i < 20000; i++) { x = heavy(heavy(heavy(x))); }",
        );
        assert!(stage.exact.draft(&Capabilities::desktop()).is_some());
        assert!(stage.exact.draft(&cutting_long_loops()).is_none());
    }
}
