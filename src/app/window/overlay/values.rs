//! The Values tab: a row for each value that the user owns, and the lights.

use egui::{Align, Label, Layout, RichText, Ui, vec2};
use glam::Vec3;

use super::editors::{edit_lanes, round_for_file};
use super::light_ball;
use super::widgets::{ACCENT, named};
use crate::app::window::tuning::Tuning;
use crate::layout::Kind;
use crate::scene::config::{Key, LightConfig};
use crate::scene::plan::{Camera, Control, Facts, Lighting};

const ROW_HEIGHT: f32 = 18.0;
const LABEL_WIDTH: f32 = 96.0;
/// A light's rows share their width with its ball, so their parts are narrower.
const LIGHT_LABEL_WIDTH: f32 = 58.0;
const LIGHT_NUMBER_WIDTH: f32 = 32.0;
/// The room for the reset button and the gap before it. It is always kept free, because
/// a row that overflows widens all the rows below it.
const RESET_WIDTH: f32 = 34.0;

const NO_CONTROLS: &str =
    "Each field of a uniform that wgslive does not fill by itself gets a control here.";

pub fn show(ui: &mut Ui, tuning: &mut Tuning, facts: &Facts, camera: &Camera) {
    input_rows(ui, tuning, facts);
    if let Some(Lighting { lights, ambient }) = &facts.lighting {
        for (index, light) in lights.iter().enumerate() {
            ui.separator();
            let controls = LightControls::new(index, light, facts);
            ui.horizontal(|ui| controls.show(ui, tuning, camera));
        }
        ui.separator();
        let control = Control {
            range: Some([0.0, 1.0]),
            ..float_control(vec!["ambient".into()], &[*ambient])
        };
        Row::new("ambient", "ambient", &control).show(ui, tuning);
    } else if facts.inputs.iter().all(|input| input.control.is_none()) {
        ui.weak(NO_CONTROLS);
    }
}

/// The fields of one variable stand together, under the variable's name.
fn input_rows(ui: &mut Ui, tuning: &mut Tuning, facts: &Facts) {
    let mut heading = "";
    for input in &facts.inputs {
        let Some(control) = &input.control else {
            continue;
        };
        let (variable, field) = input.name.split_once('.').unwrap_or(("", &input.name));
        if variable != heading {
            heading = variable;
            ui.add_space(4.0);
            ui.strong(heading);
        }
        Row::new(field, &input.name, control).show(ui, tuning);
    }
}

fn float_control(path: Vec<Key>, lanes: &[f32]) -> Control {
    Control {
        path,
        kind: Kind::Float,
        lanes: lanes.iter().copied().map(f64::from).collect(),
        range: None,
        color_space: None,
    }
}

/// The value to show. A change in the panel comes first, because the plan has that change
/// only a moment later.
fn current_lanes(tuning: &Tuning, control: &Control) -> Vec<f64> {
    match tuning.get(&control.path) {
        Some(setting) if control.fits(setting) => setting.lanes(),
        _ => control.lanes.clone(),
    }
}

/// The controls for one of the config's lights.
struct LightControls {
    /// Counted from 1.
    number: usize,
    ball_color: Vec3,
    direction: Control,
    color: Control,
    intensity: Control,
}

impl LightControls {
    fn new(index: usize, light: &LightConfig, facts: &Facts) -> Self {
        let control = |key: &str, lanes: &[f32]| {
            float_control(vec!["lights".into(), Key::Index(index), key.into()], lanes)
        };
        Self {
            number: index + 1,
            ball_color: light.color,
            direction: control("direction", &light.direction.to_array()),
            color: Control {
                color_space: Some(facts.screen_colors.space),
                ..control("color", &light.color.to_array())
            },
            intensity: Control {
                range: Some([0.0, 4.0]),
                ..control("intensity", &[light.intensity])
            },
        }
    }

    fn show(&self, ui: &mut Ui, tuning: &mut Tuning, camera: &Camera) {
        self.ball(ui, tuning, camera);
        ui.vertical(|ui| {
            ui.strong(format!("Light {}", self.number));
            ui.spacing_mut().interact_size.x = LIGHT_NUMBER_WIDTH;
            for (label, control) in [
                ("direction", &self.direction),
                ("color", &self.color),
                ("intensity", &self.intensity),
            ] {
                let name = format!("light {} {label}", self.number);
                let row = Row {
                    label_width: LIGHT_LABEL_WIDTH,
                    may_be_zero: control.path != self.direction.path,
                    ..Row::new(label, &name, control)
                };
                row.show(ui, tuning);
            }
        });
    }

    fn ball(&self, ui: &mut Ui, tuning: &mut Tuning, camera: &Camera) {
        let name = format!("light {} sphere", self.number);
        let lanes = current_lanes(tuning, &self.direction);
        let direction = Vec3::new(lanes[0] as f32, lanes[1] as f32, lanes[2] as f32);
        if let Some(dragged) = light_ball::show(ui, &name, direction, self.ball_color, camera) {
            let lanes = dragged.to_array().map(|lane| round_for_file(lane.into()));
            tuning.set(&self.direction.path, self.direction.setting(&lanes));
        }
    }
}

/// A label, an editor, and a reset button while the value is changed.
struct Row<'a> {
    label: &'a str,
    /// The full name, which assistive tools read out.
    name: &'a str,
    control: &'a Control,
    label_width: f32,
    /// This is false for a light's direction, where zero is an error in the config.
    may_be_zero: bool,
}

impl<'a> Row<'a> {
    fn new(label: &'a str, name: &'a str, control: &'a Control) -> Self {
        Self {
            label,
            name,
            control,
            label_width: LABEL_WIDTH,
            may_be_zero: true,
        }
    }

    fn show(&self, ui: &mut Ui, tuning: &mut Tuning) {
        ui.push_id(&self.control.path, |ui| {
            ui.horizontal_top(|ui| {
                let was_changed = self.is_changed(tuning);
                self.label(ui, tuning);
                self.editor(ui, tuning);
                if was_changed {
                    self.reset_button(ui, tuning);
                }
            });
        });
    }

    fn is_changed(&self, tuning: &Tuning) -> bool {
        tuning.get(&self.control.path).is_some()
    }

    fn label(&self, ui: &mut Ui, tuning: &Tuning) {
        let color = if self.is_changed(tuning) {
            ACCENT
        } else {
            ui.visuals().text_color()
        };
        let size = vec2(self.label_width, ROW_HEIGHT);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(self.label_width);
            ui.add(Label::new(RichText::new(self.label).color(color)).truncate());
        });
    }

    fn editor(&self, ui: &mut Ui, tuning: &mut Tuning) {
        let width = ui.available_width() - RESET_WIDTH;
        ui.allocate_ui(vec2(width, ROW_HEIGHT), |ui| {
            ui.set_min_width(width);
            let mut lanes = current_lanes(tuning, self.control);
            let is_edited = edit_lanes(ui, self.name, self.control, tuning, &mut lanes);
            if is_edited && self.config_accepts(&lanes) {
                tuning.set(&self.control.path, self.control.setting(&lanes));
            }
        });
    }

    fn config_accepts(&self, lanes: &[f64]) -> bool {
        let is_zero = lanes.iter().all(|lane| *lane == 0.0);
        if is_zero && !self.may_be_zero {
            return false;
        }
        lanes.iter().all(|lane| (*lane as f32).is_finite())
    }

    fn reset_button(&self, ui: &mut Ui, tuning: &mut Tuning) {
        let button = ui.small_button("×");
        let button = button.on_hover_text("Back to the value in the file");
        if named(button, &format!("reset {}", self.name)).clicked() {
            tuning.reset(&self.control.path);
        }
    }
}
