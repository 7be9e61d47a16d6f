//! What must hold whatever the order of saves, compiles, frames and failures.
//!
//! `WGSLIVE_ROUNDS=50` tries fifty times as many random orders.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use super::fake::*;
use super::world::World;
use crate::reload::{Event, Outcome};
use crate::seeds::seeds;
use crate::watch::Writing;

#[derive(Clone, Copy, Debug)]
enum Step {
    Save(&'static str, Text),
    /// The file is broken, and its writer has not finished.
    SaveFirstHalf(&'static str),
    SaveSameBytes(&'static str),
    /// Ends the compile at this index, counted round and round, if any is going on.
    FinishCompile(usize),
    DrawFrame,
    DeliverMessage,
    /// Draws frames and delivers messages until both sides agree.
    Show,
    Wait(Duration),
    LoseDevice,
}

/// A save as the user remembers it.
struct Save {
    path: &'static str,
    time: Instant,
    /// How many events had been told before it.
    told_before: usize,
    /// The next save of the file may stand for this one too.
    may_be_merged: bool,
}

/// Takes steps in a [`World`], and judges what the user sees.
struct Run {
    world: World,
    steps: Vec<Step>,
    saves: Vec<Save>,
    newest_shader: Saved,
    newest_config: Saved,
    /// The shaders that were running when a device was lost.
    set_aside: Vec<Saved>,
    /// A frame may fail or a device has been lost, so the picture may have to go back.
    may_go_back: bool,
    last_drawn: Option<Serials>,
}

/// Which saves a picture was made from.
#[derive(Clone, Copy, Debug)]
struct Serials {
    shader: usize,
    config: usize,
}

impl Run {
    fn new(world: World) -> Self {
        let saved = |serial: usize| Saved {
            text: world.executor.history[serial],
            serial,
        };
        Self {
            newest_shader: saved(0),
            newest_config: saved(1),
            world,
            steps: vec![],
            saves: vec![],
            set_aside: vec![],
            may_go_back: false,
            last_drawn: None,
        }
    }

    fn take(&mut self, step: Step) {
        self.steps.push(step);
        let world = &mut self.world;
        match step {
            Step::Save(path, text) => self.save(path, text, Writing::Finished),
            Step::SaveFirstHalf(path) => self.save(path, broken(), Writing::Unfinished),
            Step::SaveSameBytes(path) => {
                world.save_same_bytes(path);
                self.remember_save(path, true);
            }
            Step::FinishCompile(_) if world.executor.compiles.is_empty() => {}
            Step::FinishCompile(index) => {
                world.finish_compile(index % world.executor.compiles.len());
            }
            Step::DrawFrame => world.draw_frame(),
            Step::DeliverMessage => world.deliver_one_message(),
            Step::Show => world.show(),
            Step::Wait(time) => {
                world.writing = Writing::Finished;
                world.wait(time);
            }
            Step::LoseDevice => {
                self.set_aside.extend(world.lose_device());
                self.may_go_back = true;
            }
        }
        self.assert_the_picture_never_goes_back();
    }

    fn save(&mut self, path: &'static str, text: Text, writing: Writing) {
        let serial = self.world.executor.history.len();
        if path == SHADER {
            self.newest_shader = Saved { text, serial };
        } else {
            self.newest_config = Saved { text, serial };
        }
        self.may_go_back |= text.kind == Kind::FailsToDraw;
        self.world.writing = writing;
        self.world.save(path, text);
        // Beside an error, the reloader cannot tell a save from the first half of the
        // next.
        self.remember_save(path, !self.newest_files_are_good());
        if path == CONFIG && text.kind == Kind::Good {
            self.assert_the_value_waits_for_nothing();
        }
    }

    fn remember_save(&mut self, path: &'static str, may_be_merged: bool) {
        self.saves.push(Save {
            path,
            time: self.world.now,
            told_before: self.world.told.len(),
            may_be_merged,
        });
    }

    fn newest_files_are_good(&self) -> bool {
        is_good(self.newest_shader)
            && is_good(self.newest_config)
            && !self.set_aside.contains(&self.newest_shader)
    }

    /// Lets everything end, and judges the result.
    fn finish(mut self) {
        self.world.come_to_rest();
        self.assert_the_picture_never_goes_back();
        self.assert_the_newest_good_versions_run();
        self.assert_each_save_has_an_outcome();
        self.assert_no_save_has_two_outcomes();
        self.assert_a_new_shader_would_run();
    }

    /// Nothing late brings back an old version, and a bad save leaves the last good one.
    fn assert_the_picture_never_goes_back(&mut self) {
        let picture = self.world.picture().map(|scene| &scene.plan);
        let drawn = picture.map(|plan| Serials {
            shader: plan.shader.serial,
            config: plan.config.serial,
        });
        if let Some(before) = self.last_drawn
            && self.set_aside.is_empty()
        {
            let now = drawn.expect("a picture stays while the device does");
            let is_no_older = now.shader >= before.shader && now.config >= before.config;
            assert!(
                is_no_older || self.may_go_back,
                "{now:?} is drawn after {before:?}"
            );
        }
        self.last_drawn = drawn;
    }

    /// A good config is delivered in the round of its save, whatever the shader's state.
    fn assert_the_value_waits_for_nothing(&self) {
        if self.last_drawn.is_some() && !self.may_go_back {
            let update = self.world.executor.updates.back().unwrap();
            let loaded = update.loaded.as_ref().expect("the value has a scene");
            assert_eq!(loaded.scene.plan.config, self.newest_config);
        }
    }

    fn assert_the_newest_good_versions_run(&self) {
        let all_is_good = self.newest_files_are_good();
        assert_eq!(self.world.shows_error, !all_is_good, "an error shows");
        let Some(scene) = self.world.picture() else {
            assert!(!all_is_good, "good files have no picture");
            return;
        };
        let plan = &scene.plan;
        assert_eq!(
            scene.pipeline.key,
            plan.shader.text.exact_key(),
            "a preview stays"
        );
        assert!(
            !self.set_aside.contains(&plan.shader),
            "a shader that was set aside runs"
        );
        if is_good(self.newest_shader) && !self.set_aside.contains(&self.newest_shader) {
            assert_eq!(plan.shader, self.newest_shader);
        }
        if is_good(self.newest_config) {
            assert_eq!(plan.config, self.newest_config);
        }
    }

    fn assert_each_save_has_an_outcome(&self) {
        for (index, save) in self.saves.iter().enumerate() {
            let mut later = self.world.told[save.told_before..]
                .iter()
                .filter(|event| lists(event, save.path));
            // A refused save is merged into a later save of its file that still waits.
            let is_answered = if save.may_be_merged || self.may_go_back {
                later.next().is_some()
            } else {
                // An event dates from the first of the saves that share it.
                later.any(|event| event.since <= save.time)
            };
            assert!(is_answered, "save {index} has no outcome");
        }
    }

    fn assert_no_save_has_two_outcomes(&self) {
        // After a refusal, an event lists the files that come back beside its own save.
        if self.may_go_back {
            return;
        }
        let mut answered = HashSet::new();
        for event in &self.world.told {
            for (index, save) in self.saves.iter().enumerate() {
                if event.since == save.time && lists(event, save.path) {
                    assert!(answered.insert(index), "save {index} has two outcomes");
                }
            }
        }
    }

    /// No order leaves the reloader stuck, or with a lane that is never freed.
    fn assert_a_new_shader_would_run(&mut self) {
        let world = &mut self.world;
        world.save(CONFIG, config(99));
        world.save(SHADER, shader(99, 0));
        world.come_to_rest();
        assert_eq!(world.picture().unwrap().plan.shader.text, shader(99, 0));
        world.told.clear();
        world.save(SHADER, shader(99, 1));
        world.show();
        let outcomes: Vec<_> = world.told.iter().map(|event| &event.outcome).collect();
        assert!(
            matches!(outcomes[..], [Outcome::Applied { preview: true, .. }]),
            "a number edit gave {outcomes:?}"
        );
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("after these steps:");
            for step in &self.steps {
                println!("  {step:?}");
            }
        }
    }
}

fn is_good(saved: Saved) -> bool {
    !matches!(
        saved.text.kind,
        Kind::Broken | Kind::FailsToCompile | Kind::FailsToDraw
    )
}

fn lists(event: &Event, path: &str) -> bool {
    event.files.iter().any(|file| file == Path::new(path))
}

/// There are few texts, so that many saves undo an earlier one.
fn random_save(random: &mut fastrand::Rng, has_gpu_faults: bool) -> Step {
    let path = if random.bool() { SHADER } else { CONFIG };
    let text = match path {
        SHADER => shader(random.u32(..4), random.u32(..2)),
        _ => config(random.u32(..3)),
    };
    let kind = match random.u32(..12) {
        0 => return Step::SaveSameBytes(path),
        1 => return Step::SaveFirstHalf(path),
        2 | 3 => Kind::Broken,
        4 if has_gpu_faults => Kind::FailsToDraw,
        5 if path == SHADER => Kind::FailsToCompile,
        6 if path == SHADER => Kind::HasQuickPreview,
        7 if path == SHADER => Kind::LeavesTraces,
        _ => Kind::Good,
    };
    Step::Save(path, text.of_kind(kind))
}

fn random_step(random: &mut fastrand::Rng, has_gpu_faults: bool) -> Step {
    match random.u32(..20) {
        0..7 => random_save(random, has_gpu_faults),
        7..11 => Step::FinishCompile(random.usize(..8)),
        11..13 => Step::DrawFrame,
        13..15 => Step::DeliverMessage,
        15..17 => Step::Show,
        17 if has_gpu_faults && random.bool() => Step::LoseDevice,
        _ => Step::Wait(Duration::from_millis(random.u64(..700))),
    }
}

#[test]
fn random_orders_keep_the_invariants() {
    for seed in seeds(1000) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut run = Run::new(match random.u32(..4) {
            0 => World::starting(shader(0, 0)),
            _ => World::at_rest(),
        });
        // More can be asked of the picture where no frame fails.
        let has_gpu_faults = random.bool();
        for _ in 0..random.usize(..40) {
            run.take(random_step(&mut random, has_gpu_faults));
        }
        run.finish();
    }
}

#[test]
fn every_order_of_four_steps_keeps_the_invariants() {
    let steps = [
        Step::Save(SHADER, shader(1, 0)),
        Step::Save(SHADER, shader(0, 0)),
        Step::Save(SHADER, broken()),
        Step::Save(SHADER, shader(2, 0).of_kind(Kind::FailsToDraw)),
        Step::Save(CONFIG, config(1)),
        Step::Save(CONFIG, broken()),
        Step::FinishCompile(0),
        Step::Show,
        Step::LoseDevice,
    ];
    // The digits of `order`, in the base of the number of steps, say which are taken.
    for order in 0..steps.len().pow(4) {
        let mut run = Run::new(World::at_rest());
        for place in 0..4 {
            run.take(steps[order / steps.len().pow(place) % steps.len()]);
        }
        run.finish();
    }
}
