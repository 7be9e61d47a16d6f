//! The widget that edits one value: a checkbox, a slider, a colour picker or numbers.
//!
//! A value is a list of lanes, with one lane for each component of a vector or a matrix.
//! Each editor returns whether the user has changed a lane.

use egui::{DragValue, Id, Slider, SliderClamping, Ui};

use super::widgets::named;
use crate::app::window::tuning::Tuning;
use crate::layout::Kind;
use crate::scene::config::ColorSpace;
use crate::scene::conventions::defaults;
use crate::scene::plan::Control;

/// The room for the number beside a slider, and the gap before it.
const NUMBER_WIDTH: f32 = 68.0;
const LEAST_SLIDER_WIDTH: f32 = 30.0;

/// Shows the editor that suits the control. `name` is the value's full name.
pub fn edit_lanes(
    ui: &mut Ui,
    name: &str,
    control: &Control,
    tuning: &Tuning,
    lanes: &mut [f64],
) -> bool {
    let is_edited = match lanes {
        [lane] if is_switch(name, control) => checkbox(ui, name, lane),
        [lane] => {
            let range = match control.range {
                Some(range) => range,
                None => guessed_range(ui, control, tuning, *lane),
            };
            slider(ui, name, control, range, lane)
        }
        _ => match (control.color_space, lanes.split_first_chunk_mut()) {
            (Some(space), Some((rgb, alpha))) => {
                color_picker(ui, name, space, rgb, alpha.first_mut())
            }
            _ => number_grid(ui, name, control, lanes),
        },
    };
    if is_integer(control) {
        for lane in lanes {
            *lane = lane.round().max(least_value(control));
        }
    }
    is_edited
}

/// Three decimals are all that a hand can set, and all that a file should show.
pub fn round_for_file(lane: f64) -> f64 {
    (lane * 1000.0).round() / 1000.0
}

fn is_integer(control: &Control) -> bool {
    control.kind != Kind::Float
}

fn least_value(control: &Control) -> f64 {
    if control.kind == Kind::Unsigned {
        0.0
    } else {
        f64::NEG_INFINITY
    }
}

fn is_switch(name: &str, control: &Control) -> bool {
    match control.kind {
        Kind::Bool => true,
        Kind::Float => false,
        Kind::Signed | Kind::Unsigned => match control.range {
            Some(range) => range == [0.0, 1.0],
            None => defaults::is_switch(name.rsplit('.').next().unwrap_or(name)),
        },
    }
}

fn checkbox(ui: &mut Ui, name: &str, lane: &mut f64) -> bool {
    let mut is_on = *lane != 0.0;
    let response = named(ui.checkbox(&mut is_on, ""), name);
    *lane = f64::from(is_on);
    response.changed()
}

fn slider(
    ui: &mut Ui,
    name: &str,
    control: &Control,
    [low, high]: [f64; 2],
    lane: &mut f64,
) -> bool {
    ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH).max(LEAST_SLIDER_WIDTH);
    // The user may type a number outside a range that is only a guess.
    let clamping = match control.range {
        Some(_) => SliderClamping::Edits,
        None => SliderClamping::Never,
    };
    let mut slider = Slider::new(lane, low..=high)
        .clamping(clamping)
        .custom_formatter(|lane, _| format_short(lane));
    if is_integer(control) {
        slider = slider.step_by(1.0);
    }
    named(ui.add(slider), name).changed()
}

/// The range for a slider that has no `@range`. A range that followed the value would run
/// away from the pointer. So it is remembered, and is guessed again only when the file
/// brings a value that it does not suit.
fn guessed_range(ui: &Ui, control: &Control, tuning: &Tuning, value: f64) -> [f64; 2] {
    let guess = range_around(value, control.kind);
    let is_from_file = tuning.get(&control.path).is_none();
    ui.data_mut(|memory| {
        let range = memory.get_temp_mut_or(Id::unique(&control.path), guess);
        if is_from_file && !range_suits(*range, value) {
            *range = guess;
        }
        *range
    })
}

/// A range from zero to twice the value, or as far to both sides for a negative value.
fn range_around(value: f64, kind: Kind) -> [f64; 2] {
    let size = value.abs();
    let high = if kind != Kind::Float {
        (size * 2.0).max(16.0)
    } else if size < 1.0 {
        1.0
    } else {
        size * 2.0
    };
    let low = if value < 0.0 { -high } else { 0.0 };
    [low, high]
}

/// Whether the value is in the range, and not so small as to be lost in it.
fn range_suits([low, high]: [f64; 2], value: f64) -> bool {
    (low..=high).contains(&value) && value.abs() >= high / 50.0
}

fn color_picker(
    ui: &mut Ui,
    name: &str,
    space: ColorSpace,
    rgb: &mut [f64; 3],
    alpha: Option<&mut f64>,
) -> bool {
    let mut is_edited = false;
    ui.horizontal(|ui| {
        // egui's picker works in linear numbers.
        let mut linear = convert(rgb.map(|lane| lane as f32), space, ColorSpace::Linear);
        if named(ui.color_edit_button_rgb(&mut linear), name).changed() {
            let picked = convert(linear, ColorSpace::Linear, space);
            *rgb = picked.map(|lane| round_for_file(lane.into()));
            is_edited = true;
        }
        if let Some(alpha) = alpha {
            let editor = DragValue::new(alpha).speed(0.01).prefix("alpha ");
            is_edited |= named(ui.add(editor), &format!("{name} alpha")).changed();
        }
    });
    is_edited
}

fn convert([red, green, blue]: [f32; 3], from: ColorSpace, to: ColorSpace) -> [f32; 3] {
    let [red, green, blue, _] = from.convert_to(to, [red, green, blue, 1.0]);
    [red, green, blue]
}

/// A number for each lane. A matrix takes several rows.
fn number_grid(ui: &mut Ui, name: &str, control: &Control, lanes: &mut [f64]) -> bool {
    let per_row = numbers_per_row(lanes.len());
    let mut is_edited = false;
    ui.vertical(|ui| {
        for (row, row_lanes) in lanes.chunks_mut(per_row).enumerate() {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 3.0;
                for (column, lane) in row_lanes.iter_mut().enumerate() {
                    let lane_name = format!("{name} {}", row * per_row + column);
                    is_edited |= named(ui.add(number(control, lane)), &lane_name).changed();
                }
            });
        }
    });
    is_edited
}

fn numbers_per_row(lane_count: usize) -> usize {
    if lane_count > 4 && lane_count.is_multiple_of(3) {
        3
    } else {
        4
    }
}

fn number<'a>(control: &Control, lane: &'a mut f64) -> DragValue<'a> {
    let whole_range = [least_value(control), f64::INFINITY];
    let [low, high] = control.range.unwrap_or(whole_range);
    DragValue::new(lane)
        .speed(if is_integer(control) { 0.1 } else { 0.01 })
        .range(low..=high)
        .clamp_existing_to_range(false)
        // Four numbers fit into a row only with two decimals each.
        .custom_formatter(|lane, _| format_short((lane * 100.0).round() / 100.0))
}

fn format_short(lane: f64) -> String {
    if lane != 0.0 && lane.abs() < 0.01 {
        format!("{lane:.1e}")
    } else {
        (round_for_file(lane) as f32).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scalar(kind: Kind, range: Option<[f64; 2]>) -> Control {
        Control {
            path: vec![],
            kind,
            lanes: vec![0.0],
            range,
            color_space: None,
        }
    }

    #[test]
    fn an_integer_is_a_switch_by_a_whole_word_of_its_own_name() {
        let integer = scalar(Kind::Unsigned, None);
        assert!(is_switch("look.use_fog", &integer));
        assert!(!is_switch("look.users", &integer));
        assert!(!is_switch("show.count", &integer));
    }

    #[test]
    fn a_range_decides_before_the_name_does() {
        assert!(is_switch("mode", &scalar(Kind::Signed, Some([0.0, 1.0]))));
        assert!(!is_switch("show", &scalar(Kind::Signed, Some([0.0, 3.0]))));
    }

    #[test]
    fn a_float_is_never_a_switch() {
        assert!(!is_switch("show", &scalar(Kind::Float, Some([0.0, 1.0]))));
    }

    #[test]
    fn a_guessed_range_has_room_around_its_value() {
        assert_eq!(range_around(0.3, Kind::Float), [0.0, 1.0]);
        assert_eq!(range_around(-5.0, Kind::Float), [-10.0, 10.0]);
        assert_eq!(range_around(3.0, Kind::Unsigned), [0.0, 16.0]);
    }

    #[test]
    fn a_range_does_not_suit_a_value_that_is_lost_in_it() {
        assert!(range_suits([0.0, 100.0], 5.0));
        assert!(!range_suits([0.0, 100.0], 1.0));
    }

    #[test]
    fn a_tiny_number_is_not_shown_as_zero() {
        assert_eq!(format_short(0.0002), "2.0e-4");
        assert_eq!(format_short(0.123_456), "0.123");
    }
}
