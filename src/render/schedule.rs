//! Which passes of a plan run in a frame. Draws always do, but a compute pass may only set things up.

use std::collections::BTreeSet;

use super::stores::{Carried, Stores};
use crate::scene::plan::{Binding, Dispatch, Pass, Plan, TargetKind, Work};

/// A storage buffer or a storage texture, by its index in the plan.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Storage {
    Buffer(usize),
    Texture(usize),
}

/// `last` is the plan of the last frame on these stores. Without `advance`, that frame is drawn again.
pub fn passes_to_run(
    plan: &Plan,
    last: Option<&Plan>,
    stores: &Stores,
    advance: bool,
) -> Vec<bool> {
    let mut fresh = storage_that_is(stores, Carried::New);
    // A simulation must not move on while it is paused. But new storage would show nothing until it had.
    let may_compute = advance || !fresh.is_empty() || !plan.has_state();
    let mut runs = vec![];
    for pass in &plan.passes {
        if !pass.runs_once() {
            runs.push(may_compute || matches!(pass.work, Work::Draw(_)));
            continue;
        }
        let has_run = last.is_some_and(|last| {
            last.passes
                .iter()
                .any(|old| is_same_run(old, last, pass, plan))
        });
        let meets_fresh_storage = touched(pass, plan).any(|storage| fresh.contains(&storage));
        let sets_up = !has_run || meets_fresh_storage || must_repaint(pass, plan, stores);
        if sets_up {
            fresh.extend(written(pass));
        }
        runs.push(sets_up);
    }
    runs
}

/// What is only painted once is painted again at a new size. What other passes have worked on since must stay.
fn must_repaint(set_up: &Pass, plan: &Plan, stores: &Stores) -> bool {
    let own: BTreeSet<_> = written(set_up).collect();
    let mut written_each_frame = plan
        .passes
        .iter()
        .filter(|pass| !pass.runs_once())
        .flat_map(written);
    !own.is_disjoint(&storage_that_is(stores, Carried::Stretched))
        && !written_each_frame.any(|one| own.contains(&one))
}

fn storage_that_is(stores: &Stores, carried: Carried) -> BTreeSet<Storage> {
    let buffers = stores
        .buffers
        .iter()
        .enumerate()
        .filter(|(_, store)| store.carried == carried);
    let textures = stores.targets.iter().enumerate();
    let textures = textures
        .filter(|(_, store)| store.carried == carried && store.target.kind == TargetKind::Storage);
    buffers
        .map(|(index, _)| Storage::Buffer(index))
        .chain(textures.map(|(index, _)| Storage::Texture(index)))
        .collect()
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

/// What a pass reads or writes, and the buffers that follow those it writes.
fn touched(pass: &Pass, plan: &Plan) -> impl Iterator<Item = Storage> {
    let followers = (0..plan.buffers.len())
        .filter(|index| plan.is_fed_by(*index, pass))
        .map(Storage::Buffer);
    pass.bindings
        .values()
        .filter_map(storage_of)
        .chain(followers)
}

/// Whether two passes, each of its own plan, run the same code on the same inputs.
fn is_same_run(old: &Pass, old_plan: &Plan, new: &Pass, new_plan: &Plan) -> bool {
    let counts = |pass: &Pass| match pass.work {
        Work::Dispatch {
            size: Dispatch::Workgroups(counts),
            ..
        } => Some(counts),
        _ => None,
    };
    // An index moves when an unrelated store comes or goes, and a name does not.
    let is_same_input = |(before, now): (&Binding, &Binding)| match (before, now) {
        (Binding::Bytes(before), Binding::Bytes(now)) => before.reads_the_same_as(now),
        (Binding::Buffer(before), Binding::Buffer(now)) => {
            old_plan.buffers[*before].name == new_plan.buffers[*now].name
        }
        (Binding::Target { index: before, .. }, Binding::Target { index: now, .. }) => {
            let (before, now) = (&old_plan.targets[*before], &new_plan.targets[*now]);
            before.name == now.name
                || (before.kind == TargetKind::Blank && now.kind == TargetKind::Blank)
        }
        _ => before == now,
    };
    std::ptr::eq(old, new)
        || (old.runs_once()
            && old.exact.key == new.exact.key
            && counts(old) == counts(new)
            && old
                .bindings
                .values()
                .zip(new.bindings.values())
                .all(is_same_input))
}
