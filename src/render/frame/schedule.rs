//! Chooses the passes of a plan that run in a frame.
//!
//! Draws always run. A compute pass rests while its simulation is paused, and a *set-up
//! pass*, which is one that runs once, runs again only when there is a reason to.

use std::collections::BTreeSet;

use crate::render::state::{Carried, Step, Stores};
use crate::scene::plan::{Binding, Dispatch, Pass, Plan, TargetKind, Work};

/// A storage buffer or a storage texture, by its index in the plan.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Storage {
    Buffer(usize),
    Texture(usize),
}

/// Says for each pass whether it runs.
///
/// `last_plan` is the plan of the last frame on these stores.
pub fn passes_to_run(
    plan: &Plan,
    last_plan: Option<&Plan>,
    stores: &Stores,
    step: Step,
) -> Vec<bool> {
    // This is the storage that is new, or that a set-up pass has written in this frame.
    let mut fresh = storage_that_is(Carried::New, stores);
    // A simulation must not move on while it is paused. But new storage would show
    // nothing until the simulation had run once.
    let may_compute = step == Step::Next || !fresh.is_empty() || !plan.has_state();

    let mut runs = vec![];
    for pass in &plan.passes {
        if !pass.runs_once() {
            runs.push(may_compute || matches!(pass.work, Work::Draw(_)));
            continue;
        }
        let has_run = last_plan.is_some_and(|last_plan| has_run_in(last_plan, pass, plan));
        let must_set_up = !has_run
            || touched(pass, plan).any(|storage| fresh.contains(&storage))
            || must_repaint(pass, plan, stores);
        if must_set_up {
            fresh.extend(written(pass));
        }
        runs.push(must_set_up);
    }
    runs
}

/// A texture that only a set-up pass paints is painted again at a new size. But what
/// other passes have worked on since must stay.
fn must_repaint(set_up: &Pass, plan: &Plan, stores: &Stores) -> bool {
    let painted: BTreeSet<_> = written(set_up).collect();
    if painted.is_disjoint(&storage_that_is(Carried::Stretched, stores)) {
        return false;
    }
    let run_each_frame = plan.passes.iter().filter(|pass| !pass.runs_once());
    let mut written_each_frame = run_each_frame.flat_map(written);
    !written_each_frame.any(|storage| painted.contains(&storage))
}

fn storage_that_is(carried: Carried, stores: &Stores) -> BTreeSet<Storage> {
    let mut found = BTreeSet::new();
    for (index, store) in stores.buffers.iter().enumerate() {
        if store.carried == carried {
            found.insert(Storage::Buffer(index));
        }
    }
    for (index, store) in stores.targets.iter().enumerate() {
        if store.carried == carried && store.target.kind == TargetKind::Storage {
            found.insert(Storage::Texture(index));
        }
    }
    found
}

fn storage_of(binding: &Binding) -> Option<Storage> {
    match binding {
        Binding::Buffer(index) => Some(Storage::Buffer(*index)),
        Binding::Target { index, .. } => Some(Storage::Texture(*index)),
        _ => None,
    }
}

fn written(pass: &Pass) -> impl Iterator<Item = Storage> {
    pass.written().filter_map(storage_of)
}

/// What a pass reads or writes, and the buffers that follow those that it writes.
fn touched(pass: &Pass, plan: &Plan) -> impl Iterator<Item = Storage> {
    let bound = pass.bindings.values().filter_map(storage_of);
    let followers = (0..plan.buffers.len())
        .filter(|index| plan.is_fed_by(*index, pass))
        .map(Storage::Buffer);
    bound.chain(followers)
}

/// Whether `old_plan` has a set-up pass that runs the same code on the same inputs as
/// `pass` does in `plan`.
fn has_run_in(old_plan: &Plan, pass: &Pass, plan: &Plan) -> bool {
    if std::ptr::eq(old_plan, plan) {
        return true;
    }
    old_plan.passes.iter().any(|old| {
        let mut bindings = old.bindings.values().zip(pass.bindings.values());
        old.runs_once()
            && old.exact.key == pass.exact.key
            && fixed_workgroup_counts(old) == fixed_workgroup_counts(pass)
            && bindings.all(|(old, new)| is_same_input(old, old_plan, new, plan))
    })
}

fn fixed_workgroup_counts(pass: &Pass) -> Option<[u32; 3]> {
    match pass.work {
        Work::Dispatch {
            size: Dispatch::Workgroups(counts),
            ..
        } => Some(counts),
        _ => None,
    }
}

/// Stores are compared by name, since an index moves when an unrelated store comes or
/// goes.
fn is_same_input(old: &Binding, old_plan: &Plan, new: &Binding, new_plan: &Plan) -> bool {
    match (old, new) {
        (Binding::Bytes(old), Binding::Bytes(new)) => old.reads_the_same_as(new),
        (Binding::Buffer(old), Binding::Buffer(new)) => {
            old_plan.buffers[*old].name == new_plan.buffers[*new].name
        }
        (Binding::Target { index: old, .. }, Binding::Target { index: new, .. }) => {
            let old = &old_plan.targets[*old];
            let new = &new_plan.targets[*new];
            let are_blank = old.kind == TargetKind::Blank && new.kind == TargetKind::Blank;
            old.name == new.name || are_blank
        }
        _ => old == new,
    }
}
