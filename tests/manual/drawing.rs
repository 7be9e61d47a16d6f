//! The manual's examples that need a GPU: those that render or open a window.

use super::tutorial::{self, Step};
use super::{example_commands, example_project, needs_gpu};
use crate::support::{Live, Picture, Project, Screen};

/// The log has these words once a scene is drawn.
const SCENE_IS_DRAWN: &str = "config: ";

/// Runs a command that renders or opens a window, until it has drawn.
fn assert_draws(project: &Project, screen: &Screen, arguments: &str) {
    if !arguments.starts_with("render ") {
        let window = screen.start(&mut project.command(arguments));
        window.says(SCENE_IS_DRAWN);
    } else if arguments.contains("--watch") {
        Live::start(&mut project.command(arguments)).says(SCENE_IS_DRAWN);
    } else if arguments.contains("--size") {
        project.run(arguments).expect(0, "wrote");
    } else {
        let small = format!("{arguments} --size 32x32");
        project.run(&small).expect(0, "wrote");
    }
}

#[test]
fn every_command_that_needs_a_gpu_draws() {
    let screen = Screen::new([320, 240]);
    let mut commands = example_commands();
    commands.retain(|arguments| needs_gpu(arguments));
    assert!(commands.len() >= 8, "found only {commands:?}");
    for arguments in commands {
        assert_draws(&example_project(), &screen, &arguments);
    }
}

/// Renders the shader that a file belongs to. A config has the name of its shader.
fn render_scene_of(project: &Project, file: &str) -> Picture {
    let name = std::path::Path::new(file).file_stem().unwrap().display();
    let arguments = format!("render demo/shaders/{name}.wgsl -o step.png --size 64x40");
    project.run(&arguments).expect(0, "wrote");
    project.picture("step.png")
}

#[test]
fn every_step_of_the_tutorial_draws() {
    // Four saves only prepare the next one, and the other eight each show something new.
    const DIFFERENT_PICTURES: usize = 8;

    let screen = Screen::new([320, 240]);
    let mut pictures = vec![];
    tutorial::follow(|project, step| match step {
        Step::Command(arguments) => assert_draws(project, &screen, arguments),
        Step::Saved(file) => {
            let picture = render_scene_of(project, file);
            let corner = picture.at(0, 0);
            let is_blank = picture.count(|color| color != corner) == 0;
            assert!(!is_blank, "the picture is blank after a save of {file}");
            if !pictures.contains(&picture) {
                pictures.push(picture);
            }
        }
    });
    assert_eq!(pictures.len(), DIFFERENT_PICTURES);
}
