//! Pictures from Mesa's software OpenGL, beside those from its software Vulkan.

use super::TEMPLATES;
use crate::support::*;

/// The tenth frame, so that feedback and storage count.
fn render(project: &Project, shader: &str, back_end: &str) -> Picture {
    let mut command = project.command(&format!(
        "render {shader} -o out.png --size 160x120 --frames 9..10"
    ));
    command
        .env("WGPU_BACKEND", back_end)
        .env("RUST_LOG", "off,wgslive=debug");
    finish(&mut command).expect(0, &format!("({back_end})"));
    project.picture("out.png")
}

fn unlike_pixels(a: &Picture, b: &Picture, tolerance: u8) -> usize {
    let pairs = a.0.pixels().zip(b.0.pixels());
    pairs
        .filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > tolerance))
        .count()
}

#[test]
fn each_template_looks_as_it_does_on_vulkan() {
    for template in TEMPLATES {
        let project = Project::new(&[]);
        project
            .run(&format!("new . --no-open --template {template}"))
            .expect(0, "wrote");
        let shader = &format!("shaders/{template}.wgsl");
        let expected = render(&project, shader, "vulkan");
        let found = render(&project, shader, "gl");
        assert!(
            expected.count(|color| color != expected.at(0, 0)) > 100,
            "{shader} is blank"
        );
        // The two filter textures a little differently, and a ray may just miss an edge in one of them.
        let unlike = unlike_pixels(&found, &expected, 8);
        assert!(unlike <= 10, "{shader} differs in {unlike} pixels");
    }
}

#[test]
fn the_window_shows_what_render_writes() {
    let project = Project::with(LIGHTS_WGSL, LIGHTS_RON);
    let screen = Screen::new([160, 120]);
    let live = screen.start(
        project
            .command("s.wgsl --size 160x120")
            .env("WGPU_BACKEND", "gl"),
    );
    live.says("(gl)");
    let above_status = |picture: Picture| {
        Picture(image::imageops::crop_imm(&picture.0, 0, 0, 160, 100).to_image())
    };
    let expected = above_status(render(&project, "s.wgsl", "gl"));
    eventually("the same picture", || {
        above_status(screen.picture()).largest_difference(&expected) <= 1
    });
}

#[test]
fn an_array_is_read_whatever_its_number_of_layers() {
    let declarations = "@group(0) @binding(0) var layers: texture_2d_array<f32>; @group(0) @binding(1) var s: sampler;";
    for count in [1, 2, 6] {
        let shader = fragment(
            declarations,
            &format!("return textureSample(layers, s, uv, {});", count - 1),
        );
        let files = r#""red.png", "#.repeat(count - 1);
        let project = Project::with(
            &shader,
            &format!(r#"(textures: {{"layers": [{files} "green.png"]}})"#),
        );
        for (name, color) in [("red.png", RED), ("green.png", GREEN)] {
            image::RgbImage::from_pixel(4, 4, color.into())
                .save(project.path(name))
                .unwrap();
        }
        assert_eq!(
            render(&project, "s.wgsl", "gl").center(),
            GREEN,
            "{count} layers"
        );
    }
}
