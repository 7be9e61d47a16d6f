//! The overlay's colours and style, and the small widgets that its parts share.

use std::time::Duration;

use egui::{Color32, DragValue, Response, Ui};

use super::keys::tooltip;
use super::state::{Action, UiState};

/// The colour of whatever should catch the eye, and is no error.
pub const ACCENT: Color32 = Color32::from_rgb(255, 196, 92);
pub const RED: Color32 = Color32::from_rgb(255, 110, 110);
pub const GREEN: Color32 = Color32::from_rgb(130, 210, 140);
/// The background of text that lies over the picture.
pub const SHADE: Color32 = Color32::from_rgba_premultiplied(17, 17, 22, 240);

/// The gap between the edge of the picture and a box that floats over it.
pub const MARGIN: f32 = 8.0;

pub fn set_style(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        // A fade would take many frames of a shader that may be slow.
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.visuals.panel_fill = SHADE;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
        style.visuals.slider_trailing_fill = true;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
    });
}

/// A button that does what a shortcut does, and names the key in its tooltip.
pub fn action_button(ui: &mut Ui, state: &mut UiState, label: &str, action: Action) {
    if ui.button(label).on_hover_text(tooltip(action)).clicked() {
        state.act(action);
    }
}

/// A checkbox, with a number beside it while it is ticked. The number starts as
/// `initial`.
pub fn optional_number(
    ui: &mut Ui,
    label: &str,
    value: &mut Option<f64>,
    initial: f64,
    editor: fn(&mut f64) -> DragValue,
) {
    let mut is_ticked = value.is_some();
    let checkbox = ui.checkbox(&mut is_ticked, label);
    if is_ticked {
        let number = value.get_or_insert(initial);
        ui.add(editor(number)).labelled_by(checkbox.id);
    } else {
        *value = None;
    }
}

/// Gives a widget the name that assistive tools read out, and that tests find it by.
pub fn named(response: Response, name: &str) -> Response {
    let context = &response.ctx;
    context.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

pub fn format_milliseconds(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1000.0)
}
