//! The probe's pop-up: the texels around the pointer, and the exact values under it.

use egui::{Align, Align2, Area, Color32, Frame, Id, Rect, RichText, Sense, StrokeKind, Ui, vec2};

use super::scene_info::Patch;
use super::widgets::ACCENT;

/// The width and height of a magnified texel, in points.
const CELL_SIDE: f32 = 12.0;
const DISTANCE_FROM_POINTER: f32 = 16.0;

pub fn show(ui: &Ui, patch: &Patch) {
    let room = ui.available_rect_before_wrap();
    let Some(pointer) = ui.ctx().pointer_latest_pos() else {
        return;
    };
    if !room.contains(pointer) {
        return;
    }
    // The pop-up opens on the side of the pointer that has more room.
    let to_center = room.center() - pointer;
    let side = vec2(to_center.x.signum(), to_center.y.signum());
    let near_edge = |sign: f32| if sign > 0.0 { Align::Min } else { Align::Max };
    let area = Area::new(Id::unique("probe"))
        .order(egui::Order::Tooltip)
        .interactable(false)
        .pivot(Align2([near_edge(side.x), near_edge(side.y)]))
        .fixed_pos(pointer + side * DISTANCE_FROM_POINTER);
    area.show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).show(ui, |ui| {
            cells(ui, patch);
            numbers(ui, patch);
        });
    });
}

/// The index in the patch's values of the texel under the pointer.
fn probed_index(patch: &Patch) -> usize {
    let column = patch.texel[0] - patch.origin[0];
    let row = patch.texel[1] - patch.origin[1];
    (row * patch.size[0] + column) as usize
}

fn cells(ui: &mut Ui, patch: &Patch) {
    let [columns, rows] = patch.size.map(|side| side as usize);
    let size = vec2(columns as f32, rows as f32) * CELL_SIDE;
    let (grid, _) = ui.allocate_exact_size(size, Sense::hover());
    let cell = |index: usize| {
        let offset = vec2((index % columns) as f32, (index / columns) as f32) * CELL_SIDE;
        Rect::from_min_size(grid.min + offset, vec2(CELL_SIDE, CELL_SIDE))
    };
    let painter = ui.painter();
    for (index, value) in patch.values.iter().enumerate() {
        painter.rect_filled(cell(index), 0.0, cell_color(*value));
    }
    // One of the two outlines shows on any colour.
    let probed = cell(probed_index(patch));
    painter.rect_stroke(probed, 0.0, (1.0, Color32::BLACK), StrokeKind::Inside);
    painter.rect_stroke(probed, 0.0, (1.0, Color32::WHITE), StrokeKind::Outside);
}

fn cell_color(value: [f32; 4]) -> Color32 {
    if value.iter().any(|lane| lane.is_nan()) {
        return Color32::MAGENTA;
    }
    let [red, green, blue, _] = value.map(|lane| lane.clamp(0.0, 1.0));
    egui::Rgba::from_rgb(red, green, blue).into()
}

fn numbers(ui: &mut Ui, patch: &Patch) {
    let [x, y] = patch.texel;
    ui.monospace(format!("pixel {x}, {y}"));
    let value = patch.values[probed_index(patch)];
    for (channel, lane) in ["r", "g", "b", "a"].into_iter().zip(value) {
        let color = if (0.0..=1.0).contains(&lane) {
            ui.visuals().text_color()
        } else {
            ACCENT
        };
        // `{:?}` gives a float the fewest digits that read back the same, with an
        // exponent if it is very large or small.
        let text = RichText::new(format!("{channel} {lane:?}"));
        ui.label(text.monospace().color(color));
    }
}
