//! The rules of reloading, one to a test.

use std::time::Duration;

use super::fake::*;
use super::world::{PARALLELISM, World};
use crate::diagnostic::Code;
use crate::reload::pipelines::{MOST_ABANDONED, PATIENCE};
use crate::reload::{Input, Key, Next, Outcome, Task};
use crate::watch::Writing;

const LONG: Duration = PATIENCE.saturating_mul(2);

fn milliseconds(count: u64) -> Duration {
    Duration::from_millis(count)
}

impl World {
    /// Draws, and gives the events since the last call in a few words each.
    fn events(&mut self) -> Vec<String> {
        self.show();
        let mut lines = vec![];
        for event in self.told.drain(..) {
            let outcome = match event.outcome {
                Outcome::Applied { change, preview } => {
                    let how = if preview { "previewed" } else { "applied" };
                    format!("{how} {}", change.name())
                }
                Outcome::Rejected(errors) => format!("rejected {}", errors[0].code),
                Outcome::Unchanged => "unchanged".into(),
                Outcome::Superseded => "superseded".into(),
            };
            let files: Vec<_> = event
                .files
                .iter()
                .map(|path| path.to_string_lossy())
                .collect();
            lines.push(format!("{}: {outcome}", files.join(" ")));
        }
        lines
    }

    #[track_caller]
    fn assert_shows(&mut self, shader: Text, config: Text) {
        self.show();
        let plan = &self.picture().expect("there is a picture").plan;
        assert_eq!((plan.shader.text, plan.config.text), (shader, config));
    }

    /// The compiles that are going on, the oldest first.
    fn compiles(&self) -> Vec<(Task, Key)> {
        let started = self.executor.compiles.iter();
        started.map(|one| (one.job.task, one.job.key)).collect()
    }

    /// Saves a shader with new code, and lets it compile and show.
    fn run(&mut self, shader: Text) {
        self.save(SHADER, shader);
        self.finish_compile(0);
        self.show();
        self.told.clear();
    }
}

mod events {
    use super::*;

    #[test]
    fn the_first_load_is_applied_once_it_has_compiled() {
        let mut world = World::starting(shader(0, 0));
        assert!(world.events().is_empty());
        world.finish_compile(0);
        assert_eq!(world.events(), ["s.ron s.wgsl: applied code"]);
    }

    #[test]
    fn a_save_that_draws_the_same_is_unchanged() {
        let mut world = World::at_rest();
        world.save(SHADER, shader(0, 0));
        world.save_same_bytes(CONFIG);
        assert_eq!(world.events(), ["s.wgsl: unchanged", "s.ron: unchanged"]);
    }

    #[test]
    fn a_save_that_only_clears_an_error_is_applied() {
        let mut world = World::at_rest();
        world.save(CONFIG, broken());
        world.save(CONFIG, config(0));
        let expected = ["s.ron: rejected wgsl-syntax", "s.ron: applied values"];
        assert_eq!(world.events(), expected);
    }

    #[test]
    fn a_save_that_is_overtaken_while_it_compiles_is_superseded() {
        let mut world = World::at_rest();
        world.save(SHADER, shader(1, 0));
        world.save(SHADER, shader(2, 0));
        assert_eq!(world.events(), ["s.wgsl: superseded"]);
    }

    #[test]
    fn a_save_that_is_overtaken_before_its_frame_is_superseded() {
        let mut world = World::at_rest();
        world.save(CONFIG, config(1));
        world.save(CONFIG, config(2));
        assert_eq!(
            world.events(),
            ["s.ron: superseded", "s.ron: applied values"]
        );
    }

    #[test]
    fn an_error_stays_until_the_picture_that_replaces_it_is_there() {
        let mut world = World::at_rest();
        world.save(SHADER, broken());
        world.save(SHADER, shader(1, 0));
        world.show();
        assert!(world.shows_error);
        world.finish_compile(0);
        world.show();
        assert!(!world.shows_error);
    }

    #[test]
    fn the_two_halves_of_a_save_give_one_event_and_no_error() {
        let mut world = World::at_rest();
        world.writing = Writing::Unfinished;
        world.save(CONFIG, broken());
        assert!(world.events().is_empty() && !world.shows_error);
        world.save(CONFIG, config(1));
        assert_eq!(world.events(), ["s.ron: applied values"]);
    }

    #[test]
    fn a_held_error_is_told_once_the_save_is_finished() {
        let mut world = World::at_rest();
        world.writing = Writing::Unfinished;
        world.save(CONFIG, broken());
        world.writing = Writing::Finished;
        world.wait(Duration::ZERO);
        assert_eq!(world.events(), ["s.ron: rejected wgsl-syntax"]);
    }
}

mod fallback {
    use super::*;

    #[test]
    fn a_value_shows_while_the_shader_still_compiles() {
        let mut world = World::at_rest();
        world.save(SHADER, shader(1, 0));
        world.save(CONFIG, config(7));
        world.assert_shows(shader(0, 0), config(7));
        assert_eq!(world.events(), ["s.ron: applied values"]);
        world.finish_compile(0);
        world.assert_shows(shader(1, 0), config(7));
        assert_eq!(world.events(), ["s.wgsl: applied code"]);
    }

    #[test]
    fn a_value_shows_beside_a_broken_shader() {
        let mut world = World::at_rest();
        world.save(SHADER, broken());
        world.save(CONFIG, config(7));
        world.assert_shows(shader(0, 0), config(7));
        assert!(world.shows_error);
    }

    #[test]
    fn a_shader_beside_a_broken_config_is_not_rejected_while_it_compiles() {
        let mut world = World::at_rest();
        world.save(CONFIG, broken());
        world.events();
        world.save(SHADER, shader(1, 0));
        assert!(world.events().is_empty());
        world.finish_compile(0);
        assert_eq!(world.events(), ["s.wgsl: applied code"]);
        world.assert_shows(shader(1, 0), config(0));
    }

    #[test]
    fn a_failed_compile_is_rejected_and_leaves_the_picture() {
        let mut world = World::at_rest();
        world.save(SHADER, shader(1, 0));
        world.fail_compile(0);
        assert_eq!(world.events(), ["s.wgsl: rejected device"]);
        world.assert_shows(shader(0, 0), config(0));
    }

    #[test]
    fn a_compile_that_ends_late_does_not_bring_back_its_shader() {
        let mut world = World::at_rest();
        world.save(SHADER, shader(1, 0));
        world.save(SHADER, shader(2, 0));
        world.finish_compile(1);
        world.finish_compile(0);
        world.assert_shows(shader(2, 0), config(0));
    }
}

mod refusals {
    use super::*;

    #[test]
    fn a_save_whose_frame_fails_is_rejected_and_never_applied() {
        let mut world = World::at_rest();
        world.save(CONFIG, config(1).of_kind(Kind::FailsToDraw));
        assert_eq!(world.events(), ["s.ron: rejected endless-loop"]);
        world.assert_shows(shader(0, 0), config(0));
    }

    /// A world whose only scene was refused for a reason that has since gone away.
    fn refused_with(code: Code) -> World {
        let mut world = World::at_rest();
        world.frames_fail_with = Some(code);
        assert_eq!(world.events(), [format!("s.wgsl: rejected {code}")]);
        world.frames_fail_with = None;
        world
    }

    #[test]
    fn saving_the_same_bytes_gives_a_refused_scene_another_try() {
        let mut world = refused_with(Code::EndlessLoop);
        world.save_same_bytes(SHADER);
        world.assert_shows(shader(0, 0), config(0));
    }

    #[test]
    fn an_edit_to_the_request_gives_a_refused_scene_another_try() {
        let mut world = refused_with(Code::EndlessLoop);
        let shader_path = SHADER.into();
        world.input(Input::RequestEdited {
            shader: shader_path,
        });
        world.assert_shows(shader(0, 0), config(0));
    }

    #[test]
    fn a_new_size_gives_another_try_only_to_what_was_too_large() {
        for (code, is_tried) in [(Code::GpuMemory, true), (Code::EndlessLoop, false)] {
            let mut world = refused_with(code);
            world.input(Input::Resized);
            world.show();
            assert_eq!(world.picture().is_some(), is_tried, "{code}");
        }
    }

    #[test]
    fn after_a_lost_device_the_shader_before_comes_back() {
        let mut world = World::at_rest();
        world.run(shader(1, 0));
        world.lose_device();
        world.come_to_rest();
        assert_eq!(world.events(), ["s.wgsl: rejected device-lost"]);
        world.assert_shows(shader(0, 0), config(0));
    }

    #[test]
    fn a_shader_that_lost_the_device_is_set_aside_until_it_changes() {
        let mut world = World::at_rest();
        world.lose_device();
        world.save_same_bytes(SHADER);
        world.save(CONFIG, config(1));
        world.come_to_rest();
        assert!(world.picture().is_none());
        world.save(SHADER, shader(0, 0));
        world.come_to_rest();
        world.assert_shows(shader(0, 0), config(1));
    }
}

mod previews {
    use super::*;

    #[test]
    fn a_number_edit_shows_with_no_compile() {
        let mut world = World::at_rest();
        world.save(SHADER, shader(0, 1));
        assert_eq!(world.events(), ["s.wgsl: previewed number"]);
        assert_eq!(world.compiles(), []);
    }

    #[test]
    fn the_exact_pipeline_takes_over_after_a_pause_and_with_no_event() {
        let mut world = World::at_rest();
        let edited = shader(0, 1);
        world.save(SHADER, edited);
        world.events();
        world.wait(milliseconds(299));
        assert_eq!(world.compiles(), []);
        world.wait(milliseconds(1));
        assert_eq!(world.compiles(), [(Task::Background, edited.exact_key())]);
        world.finish_compile(0);
        assert!(world.events().is_empty());
        assert_eq!(world.picture().unwrap().pipeline.key, edited.exact_key());
    }

    #[test]
    fn each_edit_starts_the_pause_again() {
        let mut world = World::at_rest();
        for number in 1..=3 {
            world.save(SHADER, shader(0, number));
            world.show();
            world.wait(milliseconds(200));
        }
        assert_eq!(world.compiles(), []);
    }

    #[test]
    fn nothing_is_prepared_before_the_first_frame_of_a_save() {
        let mut world = World::at_rest();
        let edited = shader(1, 0);
        world.save(SHADER, edited);
        world.finish_compile(0);
        world.wait(LONG);
        assert_eq!(world.compiles(), []);
        world.show();
        assert_eq!(world.next, Next::WaitUntil(world.now + milliseconds(30)));
        world.wait(milliseconds(30));
        assert_eq!(world.compiles(), [(Task::Background, edited.ahead_key())]);
    }

    #[test]
    fn a_number_edit_during_a_compile_starts_its_preview_at_once() {
        let mut world = World::at_rest();
        let edited = shader(1, 1);
        world.save(SHADER, shader(1, 0));
        world.save(SHADER, edited);
        assert_eq!(world.compiles()[2], (Task::Background, edited.ahead_key()));
    }

    #[test]
    fn a_preview_from_a_save_draws_until_the_exact_pipeline_is_there() {
        let mut world = World::at_rest();
        let edited = shader(1, 0).of_kind(Kind::HasQuickPreview);
        world.save(SHADER, edited);
        world.finish_compile(0);
        assert_eq!(world.events(), ["s.wgsl: previewed code"]);
        world.wait(milliseconds(30));
        world.finish_compile(0);
        world.show();
        let drawn_by = |world: &World| world.picture().unwrap().pipeline.key;
        assert_eq!(
            drawn_by(&world),
            edited.quick_key(),
            "it is the more faithful"
        );
        world.come_to_rest();
        assert_eq!(drawn_by(&world), edited.exact_key());
    }

    #[test]
    fn a_first_scene_that_leaves_traces_gets_no_preview() {
        let first = shader(0, 0).of_kind(Kind::LeavesTraces);
        let world = World::starting(first);
        assert_eq!(world.compiles(), [(Task::Exact, first.exact_key())]);
    }

    #[test]
    fn a_preview_that_fails_to_compile_is_no_error_and_is_not_tried_again() {
        let mut world = World::at_rest();
        world.run(shader(1, 0));
        world.wait(LONG);
        world.fail_compile(0);
        assert_eq!(world.next, Next::Rest);
        assert!(world.events().is_empty() && !world.shows_error);
    }
}

mod lanes {
    use super::*;

    /// Saves this many shaders with new code, and lets none of them compile.
    fn save_new_code(world: &mut World, count: usize, pause: Duration) {
        for code in 1..=count {
            world.save(SHADER, shader(code as u32, 0));
            world.wait(pause);
        }
    }

    #[test]
    fn quick_saves_wait_for_a_lane_and_only_the_newest_gets_it() {
        let mut world = World::at_rest();
        save_new_code(&mut world, 5, Duration::ZERO);
        assert_eq!(world.compiles().len(), PARALLELISM);
        world.finish_compile(0);
        let started = world.compiles().pop();
        assert_eq!(started, Some((Task::Soonest, shader(5, 0).exact_key())));
    }

    #[test]
    fn long_compiles_that_are_no_longer_wanted_give_up_their_lanes() {
        let mut world = World::at_rest();
        save_new_code(&mut world, PARALLELISM + 1, Duration::ZERO);
        world.wait(LONG);
        assert_eq!(world.compiles().len(), PARALLELISM + 1);
    }

    #[test]
    fn only_so_many_compiles_are_abandoned() {
        let mut world = World::at_rest();
        save_new_code(&mut world, 30, LONG);
        assert_eq!(world.compiles().len(), PARALLELISM + MOST_ABANDONED);
    }

    #[test]
    fn a_save_does_not_wait_for_its_program_in_the_background() {
        let mut world = World::at_rest();
        let edited = shader(1, 0).of_kind(Kind::LeavesTraces);
        world.run(edited);
        world.wait(LONG);
        world.finish_compile(0);
        assert_eq!(world.compiles(), [(Task::Background, edited.exact_key())]);
        // With no scene running, no preview may draw it, so a save needs that pipeline.
        world.frames_fail_with = Some(Code::EndlessLoop);
        world.show();
        world.save_same_bytes(SHADER);
        assert_eq!(world.compiles()[1], (Task::Exact, edited.exact_key()));
        assert_eq!(world.executor.background_threads_replaced, 1);
    }

    #[test]
    fn undo_needs_no_compile() {
        let mut world = World::at_rest();
        world.run(shader(1, 0));
        world.save(SHADER, shader(0, 0));
        assert_eq!(world.events(), ["s.wgsl: applied code"]);
    }

    #[test]
    fn old_pipelines_are_dropped_in_the_end() {
        let mut world = World::at_rest();
        for code in 1..30 {
            world.run(shader(code, 0));
        }
        world.save(SHADER, shader(0, 0));
        assert_eq!(world.compiles().len(), 1);
    }
}
