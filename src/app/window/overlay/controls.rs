//! Sliders, pickers and toggles for the lights and for each field that the user owns.

use egui::{Color32, DragValue, Sense, Slider, SliderClamping};
use glam::Vec3;

use super::{ACCENT, Action, Desk};
use crate::layout::Kind;
use crate::scene::config::{ColorSpace, Key, LightConfig};
use crate::scene::plan::{Camera, Control, Plan};

const NAME_WIDTH: f32 = 96.0;
/// With the gap before each. A row that overflows widens all the rows below it.
const RESET_WIDTH: f32 = 34.0;
const NUMBER_WIDTH: f32 = 68.0;

pub(super) fn save_buttons(desk: &mut Desk, ui: &mut egui::Ui) {
    ui.add_enabled_ui(!desk.tuning.is_empty(), |ui| {
        desk.button(ui, "Save", Action::Save);
        if ui.button("Reset all").clicked() {
            desk.tuning.reset(&[]);
        }
    });
}

pub(super) fn show(desk: &mut Desk, ui: &mut egui::Ui, plan: &Plan, camera: Camera) {
    let mut heading = "";
    let controls = plan
        .facts
        .inputs
        .iter()
        .filter_map(|supply| Some((&supply.name, supply.control.as_ref()?)));
    for (name, control) in controls.clone() {
        let (holder, own) = name.split_once('.').unwrap_or(("", name));
        if std::mem::replace(&mut heading, holder) != holder {
            ui.add_space(4.0);
            ui.strong(holder);
        }
        row(desk, ui, own, name, control);
    }
    if let Some((lights, ambient)) = &plan.facts.lights {
        for (index, light) in lights.iter().enumerate() {
            ui.separator();
            self::light(
                desk,
                ui,
                index,
                light,
                &camera,
                plan.facts.screen_colors.space,
            );
        }
        ui.separator();
        row(
            desk,
            ui,
            "ambient",
            "ambient",
            &floats(vec!["ambient".into()], &[*ambient], Some([0.0, 1.0])),
        );
    }
    if plan.facts.lights.is_none() && controls.count() == 0 {
        ui.weak(
            "Each field of a uniform that wgslive does not fill by itself gets a control here.",
        );
    }
}

fn floats(path: Vec<Key>, lanes: &[f32], range: Option<[f64; 2]>) -> Control {
    Control {
        path,
        kind: Kind::Float,
        lanes: lanes.iter().map(|lane| f64::from(*lane)).collect(),
        range,
        color_space: None,
    }
}

fn light(
    desk: &mut Desk,
    ui: &mut egui::Ui,
    index: usize,
    light: &LightConfig,
    camera: &Camera,
    space: ColorSpace,
) {
    let path = |key: &str| vec!["lights".into(), Key::Index(index), key.into()];
    let name = |key: &str| format!("light {} {key}", index + 1);
    let direction = floats(path("direction"), &light.direction.to_array(), None);
    ui.horizontal(|ui| {
        let lanes = lanes(desk, &direction);
        let way = Vec3::from_array([0, 1, 2].map(|lane| lanes[lane] as f32));
        if let Some(new) = sphere(ui, &name("sphere"), way, light.color, camera) {
            desk.tuning.set(
                &direction.path,
                direction.setting(&new.to_array().map(|lane| tidy(lane.into()))),
            );
        }
        ui.vertical(|ui| {
            ui.strong(format!("Light {}", index + 1));
            ui.spacing_mut().interact_size.x = 32.0;
            compact_row(desk, ui, "direction", &name("direction"), &direction, 58.0);
            compact_row(
                desk,
                ui,
                "color",
                &name("color"),
                &Control {
                    color_space: Some(space),
                    ..floats(path("color"), &light.color.to_array(), None)
                },
                58.0,
            );
            compact_row(
                desk,
                ui,
                "intensity",
                &name("intensity"),
                &floats(path("intensity"), &[light.intensity], Some([0.0, 4.0])),
                58.0,
            );
        });
    });
}

/// The panel's own value, which the plan has only a moment later.
fn lanes(desk: &Desk, control: &Control) -> Vec<f64> {
    desk.tuning
        .get(&control.path)
        .filter(|setting| control.fits(setting))
        .map_or(control.lanes.clone(), |setting| setting.lanes())
}

/// Three digits are all that a hand can set, and all that a file should show.
fn tidy(lane: f64) -> f64 {
    (lane * 1000.0).round() / 1000.0
}

fn row(desk: &mut Desk, ui: &mut egui::Ui, label: &str, name: &str, control: &Control) {
    compact_row(desk, ui, label, name, control, NAME_WIDTH);
}

/// `name` is the one that assistive tools read out.
fn compact_row(
    desk: &mut Desk,
    ui: &mut egui::Ui,
    label: &str,
    name: &str,
    control: &Control,
    label_width: f32,
) {
    let (mut lanes, is_changed) = (
        lanes(desk, control),
        desk.tuning.get(&control.path).is_some(),
    );
    ui.push_id(&control.path, |ui| {
        ui.horizontal_top(|ui| {
            let text = egui::RichText::new(label).color(if is_changed {
                ACCENT
            } else {
                ui.visuals().text_color()
            });
            ui.allocate_ui_with_layout(
                egui::vec2(label_width, 18.0),
                egui::Layout::left_to_right(egui::Align::Center),
                |ui| {
                    ui.set_min_width(label_width);
                    ui.add(egui::Label::new(text).truncate());
                },
            );
            let width = ui.available_width() - RESET_WIDTH;
            let editor = ui.allocate_ui(egui::vec2(width, 18.0), |ui| {
                ui.set_min_width(width);
                edit(ui, name, control, &mut lanes, is_changed)
            });
            // A direction of zero would be an error in the config.
            if editor.inner
                && !(label == "direction" && lanes.iter().all(|lane| *lane == 0.0))
                && lanes.iter().all(|lane| (*lane as f32).is_finite())
            {
                desk.tuning.set(&control.path, control.setting(&lanes));
            }
            if is_changed
                && named(
                    ui.small_button("×")
                        .on_hover_text("Back to the value in the file"),
                    &format!("reset {name}"),
                )
                .clicked()
            {
                desk.tuning.reset(&control.path);
            }
        });
    });
}

fn named(response: egui::Response, name: &str) -> egui::Response {
    response
        .ctx
        .accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// Says whether the user has changed a lane.
fn edit(
    ui: &mut egui::Ui,
    name: &str,
    control: &Control,
    lanes: &mut [f64],
    is_changed: bool,
) -> bool {
    let is_whole = control.kind != Kind::Float;
    let is_switch = control.kind == Kind::Bool
        || (is_whole
            && control
                .range
                .map_or(sounds_like_a_switch(name), |range| range == [0.0, 1.0]));
    let least = if control.kind == Kind::Unsigned {
        0.0
    } else {
        f64::NEG_INFINITY
    };
    let changed = match lanes {
        [lane] if is_switch => {
            let mut is_on = *lane != 0.0;
            let changed = named(ui.checkbox(&mut is_on, ""), name).changed();
            *lane = u8::from(is_on).into();
            changed
        }
        [lane] => {
            // A range that followed the value would run away from the pointer, so it stays while it serves.
            let guessed = ui.data_mut(|data| {
                let [low, high] = data.get_temp_mut_or(
                    egui::Id::unique(&control.path),
                    range_around(*lane, is_whole),
                );
                let serves = (*low..=*high).contains(lane) && lane.abs() >= *high / 50.0;
                if !is_changed && !serves {
                    [*low, *high] = range_around(*lane, is_whole);
                }
                [*low, *high]
            });
            let [low, high] = control.range.unwrap_or(guessed);
            ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH).max(30.0);
            let clamping = if control.range.is_some() {
                SliderClamping::Edits
            } else {
                SliderClamping::Never
            };
            let slider = Slider::new(lane, low..=high)
                .clamping(clamping)
                .custom_formatter(|lane, _| short(lane));
            named(
                ui.add(if is_whole {
                    slider.step_by(1.0)
                } else {
                    slider
                }),
                name,
            )
            .changed()
        }
        [red, green, blue, rest @ ..] if let Some(space) = control.color_space => {
            // The picker works in linear numbers.
            let linear = space.convert_to(
                ColorSpace::Linear,
                [*red, *green, *blue, 1.0].map(|lane| lane as f32),
            );
            let mut rgb = [linear[0], linear[1], linear[2]];
            let row = ui.horizontal(|ui| {
                let picked = named(ui.color_edit_button_rgb(&mut rgb), name).changed();
                let alpha = rest.iter_mut().any(|alpha| {
                    named(
                        ui.add(DragValue::new(alpha).speed(0.01).prefix("alpha ")),
                        &format!("{name} alpha"),
                    )
                    .changed()
                });
                (picked, alpha)
            });
            let (rgb_changed, alpha_changed) = row.inner;
            if rgb_changed {
                let picked = ColorSpace::Linear.convert_to(space, [rgb[0], rgb[1], rgb[2], 1.0]);
                [*red, *green, *blue, _] = picked.map(|lane| tidy(lane.into()));
            }
            rgb_changed || alpha_changed
        }
        _ => {
            let (per_row, mut changed) = (
                if lanes.len() > 4 && lanes.len().is_multiple_of(3) {
                    3
                } else {
                    4
                },
                false,
            );
            ui.vertical(|ui| {
                for (row, lanes) in lanes.chunks_mut(per_row).enumerate() {
                    ui.horizontal(|ui| {
                        ui.spacing_mut().item_spacing.x = 3.0;
                        for (column, lane) in lanes.iter_mut().enumerate() {
                            let [low, high] = control.range.unwrap_or([least, f64::INFINITY]);
                            let drag = DragValue::new(lane)
                                .speed(if is_whole { 0.1 } else { 0.01 })
                                .range(low..=high)
                                .clamp_existing_to_range(false);
                            changed |= named(
                                ui.add(drag.custom_formatter(|lane, _| {
                                    short((lane * 100.0).round() / 100.0)
                                })),
                                &format!("{name} {}", row * per_row + column),
                            )
                            .changed();
                        }
                    });
                }
            });
            changed
        }
    };
    lanes
        .iter_mut()
        .filter(|_| is_whole)
        .for_each(|lane| *lane = lane.round().max(least));
    changed
}

fn range_around(lane: f64, is_whole: bool) -> [f64; 2] {
    let reach = match lane.abs() {
        size if is_whole => (size * 2.0).max(16.0),
        ..1.0 => 1.0,
        size => size * 2.0,
    };
    [if lane < 0.0 { -reach } else { 0.0 }, reach]
}

fn short(lane: f64) -> String {
    if lane != 0.0 && lane.abs() < 0.01 {
        format!("{lane:.1e}")
    } else {
        format!("{}", tidy(lane) as f32)
    }
}

fn sounds_like_a_switch(name: &str) -> bool {
    let own = name.rsplit('.').next().unwrap_or(name);
    crate::layout::words(own).iter().any(|word| {
        [
            "use", "has", "is", "show", "enable", "enabled", "on", "invert", "flip",
        ]
        .contains(&word.as_str())
    })
}

/// A ball as the camera sees it, with a dot where the light comes from. Past its rim, a drag goes round the back.
fn sphere(
    ui: &mut egui::Ui,
    name: &str,
    direction: Vec3,
    color: Vec3,
    camera: &Camera,
) -> Option<Vec3> {
    const RADIUS: f32 = 30.0;
    let (rect, response) = ui.allocate_exact_size(
        egui::Vec2::splat(2.0 * RADIUS + 4.0),
        Sense::click_and_drag(),
    );
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, name));
    let view_from_world = glam::Mat3::from_mat4(camera.view_from_world());
    let toward = view_from_world * -direction.normalize();
    let tint = color / color.max_element().max(1.0);
    let lit = |normal: Vec3| {
        Color32::from(
            egui::Rgba::from_rgb(0.015, 0.015, 0.02)
                + egui::Rgba::from_rgb(tint.x, tint.y, tint.z) * normal.dot(toward).max(0.0),
        )
    };
    let on_screen = |point: Vec3| rect.center() + egui::vec2(point.x, -point.y) * RADIUS;
    let (mut mesh, rings, spokes) = (egui::Mesh::default(), 8, 32);
    for (ring, spoke) in (0..=rings).flat_map(|ring| (0..spokes).map(move |spoke| (ring, spoke))) {
        let (tilt, turn) = (
            ring as f32 / rings as f32 * std::f32::consts::FRAC_PI_2,
            spoke as f32 / spokes as f32 * std::f32::consts::TAU,
        );
        let normal = (glam::Vec2::from_angle(turn) * tilt.sin()).extend(tilt.cos());
        mesh.colored_vertex(on_screen(normal), lit(normal).to_opaque());
        if ring < rings {
            let (here, next) = (ring * spokes + spoke, ring * spokes + (spoke + 1) % spokes);
            mesh.indices.extend([
                here,
                next,
                here + spokes,
                next,
                next + spokes,
                here + spokes,
            ]);
        }
    }
    let painter = ui.painter();
    painter.add(mesh);
    painter.circle_stroke(rect.center(), RADIUS, (1.0, Color32::from_gray(90)));
    let (fill, rim) = if toward.z >= 0.0 {
        (Color32::WHITE, Color32::BLACK)
    } else {
        (Color32::TRANSPARENT, Color32::WHITE)
    };
    painter.circle(on_screen(toward), 3.5, fill, (1.0, rim));
    let from_center = (response
        .on_hover_text("Drag the light around; past the rim it goes behind")
        .interact_pointer_pos()?
        - rect.center())
        / RADIUS;
    let flat = glam::Vec2::new(from_center.x, -from_center.y);
    let (reach, side) = if flat.length() <= 1.0 {
        (flat.length(), 1.0)
    } else {
        ((2.0 - flat.length()).max(0.0), -1.0)
    };
    Some(
        view_from_world.transpose()
            * -(flat.normalize_or_zero() * reach).extend(side * (1.0 - reach * reach).sqrt()),
    )
}
