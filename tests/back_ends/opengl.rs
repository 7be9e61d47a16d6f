//! Pictures from Mesa's software OpenGL, beside those from its software Vulkan.

use std::process::Command;

use crate::support::*;

#[derive(Clone, Copy)]
enum BackEnd {
    Vulkan,
    OpenGl,
}

impl BackEnd {
    /// A command that asks for this back end. The other one's drivers are hidden, so a
    /// picture cannot have come from those.
    fn command(self, project: &Project, arguments: &str) -> Command {
        let no_driver = project.path("no-driver.json");
        let mut command = project.command(arguments);
        match self {
            Self::Vulkan => command
                .env("WGPU_BACKEND", "vulkan")
                .env("__EGL_VENDOR_LIBRARY_FILENAMES", &no_driver),
            Self::OpenGl => command
                .env("WGPU_BACKEND", "gl")
                .env("VK_DRIVER_FILES", &no_driver)
                .env("VK_ICD_FILENAMES", &no_driver),
        };
        command
    }

    /// Renders the tenth frame, so that feedback and storage count.
    fn render(self, project: &Project, shader: &str) -> Picture {
        let arguments = format!("render {shader} -o out.png --size 160x120 --frames 9..10");
        finish(&mut self.command(project, &arguments)).expect(0, "wrote");
        project.picture("out.png")
    }
}

/// Without this, the other tests could pass with both pictures from one back end.
#[test]
fn hidden_drivers_cannot_draw() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    for (back_end, hidden) in [(BackEnd::Vulkan, "gl"), (BackEnd::OpenGl, "vulkan")] {
        let mut command = back_end.command(&project, "render s.wgsl -o out.png");
        finish(command.env("WGPU_BACKEND", hidden)).expect(2, "no graphics adapter");
    }
}

#[test]
fn each_template_looks_as_it_does_on_vulkan() {
    for template in TEMPLATES {
        let project = Project::new(&[]);
        let new = format!("new . --no-open --template {template}");
        project.run(&new).expect(0, "wrote");
        let shader = format!("shaders/{template}.wgsl");
        let expected = BackEnd::Vulkan.render(&project, &shader);
        let found = BackEnd::OpenGl.render(&project, &shader);

        let corner = expected.at(0, 0);
        assert!(
            expected.count(|color| color != corner) > 100,
            "{shader} is blank"
        );
        // The two filter textures a little differently, and a ray may just miss an edge
        // in one of them.
        let unlike = found.count_differing(&expected, 8);
        assert!(unlike <= 10, "{shader} differs in {unlike} pixels");
    }
}

#[test]
fn the_window_shows_what_render_writes() {
    let project = Project::with(LIGHTS_WGSL, LIGHTS_RON);
    let screen = Screen::new([160, 120]);
    let _window = screen.start(&mut BackEnd::OpenGl.command(&project, "s.wgsl --size 160x120"));
    let expected = BackEnd::OpenGl
        .render(&project, "s.wgsl")
        .above_status_line();
    eventually("the same picture", || {
        let shown = screen.picture().above_status_line();
        shown.largest_difference(&expected) <= 1
    });
}

/// By its size, an array of one layer would pass for a plain texture, and one of six for
/// a cube.
#[test]
fn an_array_is_read_whatever_its_number_of_layers() {
    let declarations = "@group(0) @binding(0) var layers: texture_2d_array<f32>;
        @group(0) @binding(1) var s: sampler;";
    for count in [1, 2, 6] {
        let last_layer = count - 1;
        let body = format!("return textureSample(layers, s, uv, {last_layer});");
        let red_layers = r#""red.png", "#.repeat(last_layer);
        let config = format!(r#"(textures: {{"layers": [{red_layers} "green.png"]}})"#);
        let project = Project::with(&fragment(declarations, &body), &config);
        for (name, color) in [("red.png", RED), ("green.png", GREEN)] {
            let image = image::RgbImage::from_pixel(4, 4, color.into());
            image.save(project.path(name)).unwrap();
        }
        let picture = BackEnd::OpenGl.render(&project, "s.wgsl");
        assert_eq!(picture.center(), GREEN, "{count} layers");
    }
}
