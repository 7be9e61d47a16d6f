//! What a comparison with the pinned version draws: the wipe's handle, and two labels.

use std::time::Duration;

use egui::{Align2, Area, Color32, CursorIcon, Frame, Id, Label, Rect, Sense, Ui, WidgetInfo};

use super::scene_info::SceneInfo;
use super::state::{Comparison, UiState};
use super::widgets::{MARGIN, format_milliseconds};

/// How far from the wipe's line the pointer can take hold of it.
const GRIP_REACH: f32 = 6.0;

/// `picture` is the rectangle of the whole picture, of which the panel may hide a part.
pub fn show(ui: &Ui, state: &mut UiState, scene: &SceneInfo, picture: Rect) {
    let Some(comparison) = state.comparison else {
        return;
    };
    if comparison == Comparison::Wipe {
        wipe_handle(ui, &mut state.wipe, picture);
    }
    corner_label(ui, "Pinned", scene.pinned_times, Align2::LEFT_TOP);
    corner_label(ui, "Current", scene.times, Align2::RIGHT_TOP);
}

fn wipe_handle(ui: &Ui, wipe: &mut f32, picture: Rect) {
    let room = ui.available_rect_before_wrap();
    let x = picture.left() + *wipe * picture.width();
    let grip = Rect::from_x_y_ranges(x - GRIP_REACH..=x + GRIP_REACH, room.y_range());
    let response = ui
        .interact(grip.intersect(room), Id::unique("wipe"), Sense::drag())
        .on_hover_cursor(CursorIcon::ResizeHorizontal);
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Slider, true, "wipe handle"));
    if let Some(pointer) = response.interact_pointer_pos() {
        *wipe = ((pointer.x - picture.left()) / picture.width()).clamp(0.0, 1.0);
    }
    let painter = ui.painter().with_clip_rect(room);
    painter.vline(x, room.y_range(), (1.5, Color32::WHITE));
}

/// Names a version, with the GPU time of all its passes if they were measured.
fn corner_label(ui: &Ui, name: &str, times: &[Option<Duration>], corner: Align2) {
    let text = if times.iter().any(Option::is_some) {
        let total = times.iter().flatten().sum();
        format!("{name}: {}", format_milliseconds(total))
    } else {
        name.into()
    };
    let room = ui.available_rect_before_wrap().shrink(MARGIN);
    let area = Area::new(Id::unique(name))
        .interactable(false)
        .pivot(corner)
        .fixed_pos(corner.pos_in_rect(&room));
    area.show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).show(ui, |ui| ui.add(Label::new(text).extend()));
    });
}
