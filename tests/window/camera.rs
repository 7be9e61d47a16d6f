//! The camera under real input. The shader paints the camera's position as a colour.

use crate::support::*;

const CONFIG: &str = "(srgb: false, camera: (position: (0, 0, 5)))";

/// The colour for the position in [`CONFIG`].
const HOME: [u8; 3] = [128, 128, 191];

struct Window {
    live: Live,
    screen: Screen,
    project: Project,
}

impl Window {
    fn open() -> Self {
        let shader = fragment(
            "@group(0) @binding(0) var<uniform> view_pos: vec3f;",
            "return vec4f(view_pos / 20.0 + 0.5, 1.0);",
        );
        let project = Project::with(&shader, CONFIG);
        let screen = Screen::new([320, 240]);
        let (live, _) = screen.open(&project, "s.wgsl");
        let window = Self {
            live,
            screen,
            project,
        };
        window.camera_comes_home();
        window
    }

    /// The camera's x, y and z, each with 128 for zero.
    fn position(&self) -> [u8; 3] {
        self.screen.at(300, 20)
    }

    #[track_caller]
    fn camera_comes_home(&self) {
        self.screen.shows(300, 20, HOME);
    }

    /// Gives input to the window, and waits for the camera to get somewhere.
    #[track_caller]
    fn move_until(&self, input: &str, has_arrived: fn([u8; 3]) -> bool) {
        self.screen.input(input);
        eventually(input, || has_arrived(self.position()));
    }

    /// Drags the camera round to the left.
    fn orbit(&self) {
        let drag = "mousemove 100 100 mousedown 1 mousemove 200 100";
        self.move_until(drag, |[x, _, _]| x < 90);
        self.screen.input("mouseup 1");
    }
}

#[test]
fn the_wheel_zooms_and_home_puts_the_camera_back() {
    let window = Window::open();
    window.move_until("mousemove 100 100 click 4 click 4", |[_, _, z]| z < 185);
    window.screen.input("key Home");
    window.camera_comes_home();
}

#[test]
fn w_flies_forward_and_space_flies_up() {
    let window = Window::open();
    window.move_until("keydown w", |[_, _, z]| z < 185);
    window.screen.input("keyup w key Home");
    window.camera_comes_home();
    window.move_until("keydown space", |[_, y, _]| y > 135);
    window.screen.input("keyup space key Home");
    window.camera_comes_home();
}

#[test]
fn a_right_drag_turns_the_direction_of_flight() {
    let window = Window::open();
    let look_right = "mousemove 100 100 mousedown 3 mousemove 300 100 mouseup 3";
    window.screen.input(look_right);
    window.move_until("keydown w", |[x, _, _]| x > 132);
}

#[test]
fn a_moved_camera_jumps_only_when_its_own_config_changes() {
    let window = Window::open();
    let project = &window.project;
    window.orbit();
    let orbited = window.position();
    project.edit("s.ron", "srgb", "ambient: 1, srgb");
    window.live.event();
    assert_eq!(window.position(), orbited);

    window.screen.input("key c key ctrl+s");
    window.live.says("saved s.ron");
    assert_near(project.render("").center(), orbited);

    project.save("s.ron", CONFIG);
    window.camera_comes_home();
}

#[test]
fn typing_a_question_mark_takes_back_the_flight_that_shift_began() {
    let window = Window::open();
    window.move_until("keydown shift", |[_, y, _]| y < 120);
    window.screen.input("key slash keyup shift key Escape");
    window.camera_comes_home();
}

#[test]
fn shortcuts_work_in_any_script() {
    let window = Window::open();
    window.screen.input("exec --sync setxkbmap ru");
    // 54 is the code of the key that has C on it.
    window.screen.input("key 54");
    window.live.says("the camera is among the changed values");
}
