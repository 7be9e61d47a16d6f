//! What is drawn on the picture itself: the probe's magnifier, and the handle and labels of a comparison.

use egui::{Align2, Color32, Rect, Sense, vec2};

use super::{ACCENT, Comparison, Desk, Shown, total_time};

pub const PATCH_SIDE: u32 = 11;
const CELL: f32 = 12.0;

/// The exact values around the pointer.
pub struct Patch {
    pub texel: [u32; 2],
    pub origin: [u32; 2],
    pub size: [u32; 2],
    pub values: Vec<[f32; 4]>,
}

pub(super) fn magnifier(ui: &egui::Ui, patch: &Patch) {
    let room = ui.available_rect_before_wrap();
    let Some(pointer) = ui
        .ctx()
        .pointer_latest_pos()
        .filter(|pointer| room.contains(*pointer))
    else {
        return;
    };
    let [x, y] = [0, 1].map(|axis| patch.texel[axis] - patch.origin[axis]);
    // On the side of the pointer that has more room.
    let away = vec2(
        (room.center().x - pointer.x).signum(),
        (room.center().y - pointer.y).signum(),
    );
    let pivot = Align2([away.x, away.y].map(|sign| {
        if sign > 0.0 {
            egui::Align::Min
        } else {
            egui::Align::Max
        }
    }));
    let area = egui::Area::new(egui::Id::unique("probe"))
        .order(egui::Order::Tooltip)
        .interactable(false);
    area.pivot(pivot)
        .fixed_pos(pointer + away * 16.0)
        .show(ui.ctx(), |ui| {
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                let (rect, _) = ui.allocate_exact_size(
                    vec2(patch.size[0] as f32, patch.size[1] as f32) * CELL,
                    Sense::hover(),
                );
                let cell = |x: u32, y: u32| {
                    Rect::from_min_size(
                        rect.min + vec2(x as f32, y as f32) * CELL,
                        vec2(CELL, CELL),
                    )
                };
                for (index, value) in (0..).zip(&patch.values) {
                    let [red, green, blue, _] = value.map(|lane| lane.clamp(0.0, 1.0));
                    let color = if value.iter().any(|lane| lane.is_nan()) {
                        Color32::MAGENTA
                    } else {
                        egui::Rgba::from_rgb(red, green, blue).into()
                    };
                    ui.painter().rect_filled(
                        cell(index % patch.size[0], index / patch.size[0]),
                        0.0,
                        color,
                    );
                }
                ui.painter().rect_stroke(
                    cell(x, y),
                    0.0,
                    (1.0, Color32::BLACK),
                    egui::StrokeKind::Inside,
                );
                ui.painter().rect_stroke(
                    cell(x, y),
                    0.0,
                    (1.0, Color32::WHITE),
                    egui::StrokeKind::Outside,
                );
                ui.monospace(format!("pixel {}, {}", patch.texel[0], patch.texel[1]));
                for (name, lane) in ["r", "g", "b", "a"]
                    .iter()
                    .zip(patch.values[(y * patch.size[0] + x) as usize])
                {
                    let color = if (0.0..=1.0).contains(&lane) {
                        ui.visuals().text_color()
                    } else {
                        ACCENT
                    };
                    ui.label(
                        egui::RichText::new(format!("{name} {lane:?}"))
                            .monospace()
                            .color(color),
                    );
                }
            });
        });
}

pub(super) fn wipe_handle(desk: &mut Desk, ui: &egui::Ui, picture: Rect, shown: &Shown) {
    let Some(comparison) = desk.comparison else {
        return;
    };
    let (room, x) = (
        ui.available_rect_before_wrap(),
        picture.left() + desk.wipe * picture.width(),
    );
    if comparison == Comparison::Wipe {
        let grip = Rect::from_x_y_ranges(x - 6.0..=x + 6.0, room.y_range()).intersect(room);
        let response = ui
            .interact(grip, egui::Id::unique("wipe"), Sense::drag())
            .on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, "wipe handle"));
        desk.wipe = response
            .interact_pointer_pos()
            .map_or(desk.wipe, |pointer| {
                ((pointer.x - picture.left()) / picture.width()).clamp(0.0, 1.0)
            });
        ui.painter()
            .with_clip_rect(room)
            .vline(x, room.y_range(), (1.5, Color32::WHITE));
    }
    let sides = [
        ("Pinned", shown.pinned_times, Align2::LEFT_TOP),
        ("Current", shown.times, Align2::RIGHT_TOP),
    ];
    for (name, times, corner) in sides {
        let area = egui::Area::new(egui::Id::unique(name))
            .interactable(false)
            .pivot(corner)
            .fixed_pos(corner.pos_in_rect(&room.shrink(8.0)));
        let text = total_time(times).map_or(name.into(), |time| format!("{name}: {time}"));
        area.show(ui.ctx(), |ui| {
            egui::Frame::popup(ui.style()).show(ui, |ui| ui.add(egui::Label::new(text).extend()))
        });
    }
}
