//! OBJ and MTL files. The tests here need no GPU, and the submodules draw.

#[cfg(feature = "gpu")]
mod drawn;

use image::RgbImage;

use super::{SQUARE_OBJ, mesh_project};
use crate::support::*;

/// A project that draws `obj`. `mtl` holds the statements of its material `m`.
fn obj_project(color: &str, obj: &str, mtl: &str) -> Project {
    let project = mesh_project(color, "m.obj");
    project.write("m.obj", obj);
    project.write("m.mtl", format!("newmtl m\n{mtl}"));
    project
}

fn check(obj: &str, mtl: &str) -> Output {
    obj_project("vec4f(1)", obj, mtl).run("check s.wgsl")
}

/// A square whose base colour is cyan times a yellow image, `a.tga`. Its specular map
/// does not exist.
fn tga_project() -> Project {
    let mtl = "Kd 0 1 1\nmap_Kd a.tga\nmap_Ks missing.png";
    let project = obj_project("read(base_color)", SQUARE_OBJ, mtl);
    RgbImage::from_pixel(2, 2, [255, 255, 0].into())
        .save(project.path("a.tga"))
        .unwrap();
    project
}

#[test]
fn a_bad_number_is_named_with_its_line() {
    check("v 0 0 0\nv 1 zero 0", "")
        .expect(1, "m.obj:2:1")
        .expect(1, "`zero` is not a number");
}

#[test]
fn a_vertex_that_is_not_there_is_named_with_the_line_of_its_face() {
    check("v 0 0 0\nf 1 1 1\n\nf 1 1 7", "")
        .expect(1, "m.obj:4:1")
        .expect(1, "vertex 7");
}

#[test]
fn a_broken_mesh_is_named_with_forward_slashes() {
    let project = mesh_project("vec4f(1)", r"models\\a.obj");
    project.write("models/a.obj", "v 0 0 0\nf 1 2 3");
    project
        .run("check s.wgsl")
        .expect(1, "cannot read the mesh in `models/a.obj`");
}

#[test]
fn a_missing_map_that_no_shader_reads_gets_no_warning() {
    tga_project().run("check s.wgsl").expect(0, "0 warnings");
}

#[test]
fn a_broken_map_that_a_shader_reads_is_a_warning() {
    let project = tga_project();
    project.write("a.tga", "broken");
    project
        .run("check s.wgsl")
        .expect(0, "warning[asset]: cannot read the image in `a.tga`");
}

#[test]
fn a_map_that_is_not_drawn_is_named() {
    check(SQUARE_OBJ, "disp two.png").expect(0, "`m.obj` is drawn without `disp`");
}

#[test]
fn a_line_of_a_material_that_cannot_be_read_is_named() {
    check(SQUARE_OBJ, "Kd spectral sun.rfl").expect(0, "m.mtl:2:1");
}

#[test]
fn a_material_that_no_library_has_is_named() {
    let obj = SQUARE_OBJ.replace("usemtl m", "usemtl other");
    check(&obj, "").expect(0, "no library has the material `other`");
}
