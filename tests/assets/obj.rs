//! OBJ and MTL, statement by statement.

use image::{GrayImage, RgbImage};

use super::{LEFT, RIGHT, showing};
use crate::support::*;

const CORNERS: &str =
    "mtllib m.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
const FACE: &str = "usemtl m\nf 1/1 2/2 3/3 4/4\n";

/// `two.png` is red on the left and green on the right.
fn project(value: &str, obj: &str, mtl: &str) -> Project {
    let project = showing(value, "m.obj");
    project.write("m.obj", obj);
    project.write("m.mtl", format!("newmtl m\n{mtl}"));
    RgbImage::from_fn(8, 8, |x, _| if x < 4 { RED } else { GREEN }.into())
        .save(project.path("two.png"))
        .unwrap();
    project
}

fn square(value: &str, mtl: &str) -> Project {
    project(value, &format!("{CORNERS}{FACE}"), mtl)
}

fn halves(project: &Project) -> [[u8; 3]; 2] {
    let picture = project.render("");
    [LEFT, RIGHT].map(|x| picture.at(x, 16))
}

#[test]
fn a_concave_face_keeps_its_notch_across_continued_lines() {
    let obj = "v -1 1 0\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv 0 -0.5 0 # the notch\nf 1 2 \\\r\n -3 -2 \\\n -1";
    let picture = project("vec4f(1)", obj, "").render("");
    assert_eq!(
        [picture.at(16, 8), picture.at(16, 28), picture.at(2, 16)],
        [[0; 3], [255; 3], [255; 3]]
    );
}

#[test]
fn a_fault_is_named_with_its_line() {
    project("vec4f(1)", "v 0 0 0\nv 1 zero 0", "")
        .run("check s.wgsl")
        .expect(1, "m.obj:2:1")
        .expect(1, "`zero` is not a number");
    project("vec4f(1)", "v 0 0 0\nf 1 1 1\n\nf 1 1 7", "")
        .run("check s.wgsl")
        .expect(1, "m.obj:4:1")
        .expect(1, "vertex 7");
}

#[test]
fn smoothing_groups_decide_the_normals() {
    let roof = |smoothing: &str| {
        let obj = format!(
            "v -1 -1 0\nv 0 -1 1\nv 1 -1 0\nv -1 1 0\nv 0 1 1\nv 1 1 0\n{smoothing}\nf 1 2 5 4\nf 2 3 6 5"
        );
        project("vec4f(abs(in.normal), 1)", &obj, "")
            .render("")
            .at(15, 16)[0]
    };
    assert!(roof("s 1") < 20);
    assert!(roof("s off").abs_diff(180) <= 1);
}

#[test]
fn a_face_without_normals_or_uvs_leaves_those_of_the_others() {
    let obj = format!("{CORNERS}vn 0 1 0\nf 1/1/1 2/2/1 3/3/1\nf 1 3 4");
    let picture = project("vec4f(in.uv.x, in.normal.yz, 1)", &obj, "").render("");
    assert_near(picture.at(28, 28), [227, 255, 0]);
    assert_eq!(picture.at(4, 4), BLUE);
}

#[test]
fn lines_and_points_are_drawn_beside_the_faces() {
    let obj = "v -1 -1 0\nv 1 -1 0\nv 0 -0.5 0\nv -1 0.03 0\nv 1 0.03 0\nv 0.53 0.53 0\nf 1 2 3\nl 4 5\np 6";
    let picture = project("vec4f(1)", obj, "").render("");
    assert!(
        [(16, 30), (16, 15), (24, 7)]
            .iter()
            .all(|(x, y)| picture.at(*x, *y)[0] > 100)
    );
    assert_eq!(picture.at(8, 7), [0; 3]);
}

#[test]
fn a_map_is_moved_scaled_and_clamped() {
    assert_eq!(
        halves(&square("read(base_color)", "map_Kd two.png")),
        [RED, GREEN]
    );
    assert_eq!(
        halves(&square("read(base_color)", "map_Kd -o 0.5 0 0 two.png")),
        [GREEN, RED]
    );
    assert_eq!(
        halves(&square("read(base_color)", "map_Kd -s 0.4 1 two.png")),
        [RED, RED]
    );
    assert_eq!(
        halves(&square(
            "read(base_color)",
            "map_kd -clamp on -o 0.5 two.png"
        )),
        [GREEN, GREEN]
    );
}

#[test]
fn a_colour_is_multiplied_into_its_map_unless_it_is_black() {
    assert_eq!(
        halves(&square("read(base_color)", "Kd 0.216 1 1\nmap_Kd two.png")),
        [[128, 0, 0], GREEN]
    );
    assert_eq!(
        halves(&square("read(base_color)", "Kd 0 0 0\nmap_Kd two.png")),
        [RED, GREEN]
    );
}

#[test]
fn each_statement_reaches_its_map() {
    let cases = [
        ("read(base_color).aaaa", "Kd 1 1 1\nd 0.4", [102; 3]),
        ("read(base_color).aaaa", "Tr 0.4", [153; 3]),
        ("read(base_color).aaaa", "map_d -imfchan g two.png", [0; 3]),
        ("read(emissive)", "Ke 0 0 1", BLUE),
        ("read(emissive)", "map_Ke two.png", RED),
        ("read(specular)", "Ks 0.216", [128; 3]),
        ("read(metallic_roughness)", "Pr 0.2\nPm 0.4", [255, 51, 102]),
        ("read(metallic_roughness)", "Ns 250", [255, 128, 0]),
        (
            "read(roughness)",
            "map_Pr -imfchan r -mm 0.2 0.2 two.png",
            [102, 102, 0],
        ),
    ];
    for (value, mtl, expected) in cases {
        let found = halves(&square(value, mtl))[0];
        assert!(near(found, expected), "{mtl}: {found:?}");
    }
}

#[test]
fn a_bump_map_may_hold_normals_or_heights() {
    let project = square("read(normal_map)", "map_Bump -bm 0.5 b.png");
    RgbImage::from_pixel(4, 4, [228, 128, 220].into())
        .save(project.path("b.png"))
        .unwrap();
    assert_near(project.render("").center(), [178, 128, 220]);
    GrayImage::from_pixel(4, 4, [30].into())
        .save(project.path("b.png"))
        .unwrap();
    assert_near(project.render("").center(), [128, 128, 255]);
}

#[test]
fn tga_is_read_and_a_map_that_cannot_be_is_a_warning_only_if_it_is_wanted() {
    let project = square(
        "read(base_color)",
        "Kd 0 1 1\nmap_Kd a.tga\nmap_Ks missing.png",
    );
    RgbImage::from_pixel(2, 2, [255, 255, 0].into())
        .save(project.path("a.tga"))
        .unwrap();
    project.run("check s.wgsl").expect(0, "0 warnings");
    assert_eq!(project.render("").center(), GREEN);
    project.write("a.tga", "broken");
    project
        .run("check s.wgsl")
        .expect(0, "warning[asset]: cannot read the image in `a.tga`");
    assert_eq!(project.render("").center(), [0, 255, 255]);
}

#[test]
fn what_is_left_out_is_named() {
    square("vec4f(1)", "disp two.png")
        .run("check s.wgsl")
        .expect(0, "`m.obj` is drawn without `disp`");
    square("vec4f(1)", "Kd spectral sun.rfl")
        .run("check s.wgsl")
        .expect(0, "m.mtl:2:1");
    let renamed = project("vec4f(1)", &format!("{CORNERS}usemtl other\nf 1 2 3"), "");
    renamed
        .run("check s.wgsl")
        .expect(0, "no library has the material `other`");
}
