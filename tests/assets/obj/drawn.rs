//! What each statement of OBJ and MTL does to the picture.

use image::{GrayImage, RgbImage};

use super::{obj_project, tga_project};
use crate::assets::{MATERIAL_SHADER, SQUARE_OBJ, halves};
use crate::support::*;

const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];

#[track_caller]
fn render(color: &str, obj: &str) -> Picture {
    obj_project(color, obj, "").render("")
}

#[test]
fn a_concave_face_keeps_its_notch_across_continued_lines() {
    let corners = "v -1 1 0\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv 0 -0.5 0 # the notch\n";
    let face = "f 1 2 \\\r\n -3 -2 \\\n -1";
    let picture = render("vec4f(1)", &format!("{corners}{face}"));
    assert_eq!(picture.at(16, 8), BLACK, "in the notch");
    assert_eq!(picture.at(16, 28), WHITE, "below it");
    assert_eq!(picture.at(2, 16), WHITE, "beside it");
}

#[test]
fn smoothing_groups_decide_the_normals() {
    let normal_x_near_the_ridge = |smoothing: &str| {
        let roof = format!(
            "v -1 -1 0\nv 0 -1 1\nv 1 -1 0\nv -1 1 0\nv 0 1 1\nv 1 1 0
            {smoothing}\nf 1 2 5 4\nf 2 3 6 5"
        );
        let [x, ..] = render("vec4f(abs(in.normal), 1)", &roof).at(15, 16);
        x
    };
    assert!(normal_x_near_the_ridge("s 1") < 20);
    assert!(normal_x_near_the_ridge("s off").abs_diff(180) <= 1);
}

#[test]
fn a_face_without_normals_or_uvs_leaves_those_of_the_others() {
    let (corners, _) = SQUARE_OBJ.split_once("usemtl").unwrap();
    let obj = format!("{corners}vn 0 1 0\nf 1/1/1 2/2/1 3/3/1\nf 1 3 4");
    let picture = render("vec4f(in.uv.x, in.normal.yz, 1)", &obj);
    assert_near(picture.at(28, 28), [227, 255, 0]);
    assert_eq!(picture.at(4, 4), BLUE);
}

#[test]
fn lines_and_points_are_drawn_beside_the_faces() {
    let obj = "v -1 -1 0\nv 1 -1 0\nv 0 -0.5 0\nv -1 0.03 0\nv 1 0.03 0\nv 0.53 0.53 0
        f 1 2 3\nl 4 5\np 6";
    let picture = render("vec4f(1)", obj);
    assert!(picture.at(16, 30)[0] > 100, "the face");
    assert!(picture.at(16, 15)[0] > 100, "the line");
    assert!(picture.at(24, 7)[0] > 100, "the point");
    assert_eq!(picture.at(8, 7), BLACK);
}

#[test]
fn a_map_is_the_right_way_up() {
    let project = Project::new(&[
        ("s.wgsl", MATERIAL_SHADER),
        ("s.ron", r#"(mesh: "models\\a.obj")"#),
        ("models/a.obj", SQUARE_OBJ),
        ("models/m.mtl", "newmtl m\nmap_Kd -bm 1 top down.png"),
    ]);
    RgbImage::from_fn(16, 16, |_, y| if y < 8 { RED } else { BLUE }.into())
        .save(project.path("models/top down.png"))
        .unwrap();
    let picture = project.render("--size 64x64");
    assert_eq!([picture.at(32, 24), picture.at(32, 40)], [RED, BLUE]);
}

/// The base colour of the two halves of a square with the material `mtl`.
#[track_caller]
fn base_colors(mtl: &str) -> [[u8; 3]; 2] {
    halves(&obj_project("read(base_color)", SQUARE_OBJ, mtl))
}

#[test]
fn a_map_is_moved_scaled_and_clamped() {
    assert_eq!(base_colors("map_Kd two.png"), [RED, GREEN]);
    assert_eq!(base_colors("map_Kd -o 0.5 0 0 two.png"), [GREEN, RED]);
    assert_eq!(base_colors("map_Kd -s 0.4 1 two.png"), [RED, RED]);
    assert_eq!(
        base_colors("map_kd -clamp on -o 0.5 two.png"),
        [GREEN, GREEN]
    );
}

#[test]
fn a_colour_is_multiplied_into_its_map_unless_it_is_black() {
    assert_eq!(
        base_colors("Kd 0.216 1 1\nmap_Kd two.png"),
        [[128, 0, 0], GREEN]
    );
    assert_eq!(base_colors("Kd 0 0 0\nmap_Kd two.png"), [RED, GREEN]);
}

/// The expression `color` on the left half of a square with the material `mtl`.
#[track_caller]
fn left_half(color: &str, mtl: &str) -> [u8; 3] {
    let [left, _] = halves(&obj_project(color, SQUARE_OBJ, mtl));
    left
}

#[test]
fn the_opacity_is_the_alpha_of_the_base_colour() {
    let alpha = "read(base_color).aaaa";
    assert_near(left_half(alpha, "Kd 1 1 1\nd 0.4"), [102; 3]);
    assert_near(left_half(alpha, "Tr 0.4"), [153; 3]);
    assert_near(left_half(alpha, "map_d -imfchan g two.png"), [0; 3]);
}

#[test]
fn ke_and_its_map_are_emissive() {
    assert_near(left_half("read(emissive)", "Ke 0 0 1"), BLUE);
    assert_near(left_half("read(emissive)", "map_Ke two.png"), RED);
}

#[test]
fn one_number_stands_for_a_grey() {
    assert_near(left_half("read(specular)", "Ks 0.216"), [128; 3]);
}

#[test]
fn roughness_and_metalness_are_packed_as_in_gltf() {
    assert_near(
        left_half("read(metallic_roughness)", "Pr 0.2\nPm 0.4"),
        [255, 51, 102],
    );
}

#[test]
fn shininess_becomes_roughness() {
    assert_near(
        left_half("read(metallic_roughness)", "Ns 250"),
        [255, 128, 0],
    );
}

#[test]
fn a_roughness_map_takes_the_channel_and_the_range_of_its_options() {
    let mtl = "map_Pr -imfchan r -mm 0.2 0.2 two.png";
    assert_near(left_half("read(roughness)", mtl), [102, 102, 0]);
}

#[test]
fn a_bump_map_may_hold_normals_or_heights() {
    let project = obj_project("read(normal_map)", SQUARE_OBJ, "map_Bump -bm 0.5 b.png");
    let normals = RgbImage::from_pixel(4, 4, [228, 128, 220].into());
    normals.save(project.path("b.png")).unwrap();
    assert_near(project.render("").center(), [178, 128, 220]);

    let heights = GrayImage::from_pixel(4, 4, [30].into());
    heights.save(project.path("b.png")).unwrap();
    assert_near(project.render("").center(), [128, 128, 255]);
}

#[test]
fn a_tga_map_is_read_and_a_broken_one_leaves_its_colour() {
    let project = tga_project();
    assert_eq!(project.render("").center(), GREEN);
    project.write("a.tga", "broken");
    assert_eq!(project.render("").center(), [0, 255, 255]);
}
