//! The commands and configs that the manual shows.

#![cfg(feature = "gpu")]

use crate::support::*;

fn pages() -> Vec<(String, String)> {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([root.join("README.md")]);
    pages
        .map(|path| {
            (
                path.display().to_string(),
                std::fs::read_to_string(path).unwrap(),
            )
        })
        .collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn every_config_in_the_manual_is_valid() {
    let mut count = 0;
    for (name, page) in pages() {
        for (language, block) in ["ron", "json"]
            .into_iter()
            .flat_map(|language| blocks(&page, language).map(move |block| (language, block)))
        {
            wgslive::scene::config::Config::read(&wgslive::source::Source::new(
                format!("{name}.{language}"),
                block,
            ))
            .unwrap_or_else(|error| panic!("{error}"));
            count += 1;
        }
    }
    assert!(count >= 4);
}

#[test]
fn every_command_in_the_manual_runs() {
    let (screen, mut count) = (Screen::new([320, 240]), 0);
    for (_, page) in pages() {
        for line in blocks(&page, "sh")
            .flat_map(str::lines)
            .filter_map(|line| line.strip_prefix("wgslive "))
        {
            let rust = "#[derive(ShaderType)] struct CameraUniforms { view_proj: glam::Mat4 }";
            let project = Project::new(&[
                ("shaders/lights.wgsl", LIGHTS_WGSL),
                ("config/lights.ron", LIGHTS_RON),
                ("src/lib.rs", rust),
                ("model.obj", crate::assets::SQUARE_OBJ),
            ]);
            let arguments = line.split(" #").next().unwrap();
            match arguments.split_whitespace().next().unwrap_or_default() {
                "check" if arguments.contains("--watch") => {
                    assert!(
                        Live::start(&mut project.command(arguments))
                            .line()
                            .contains("0 errors")
                    )
                }
                "render" if arguments.contains("--watch") => {
                    Live::start(&mut project.command(arguments)).says("config: ")
                }
                "render" if !arguments.contains("--size") => drop(
                    project
                        .run(&format!("{arguments} --size 32x32"))
                        .expect(0, "wrote"),
                ),
                "render" | "check" | "layout" | "completions" => {
                    drop(project.run(arguments).expect(0, ""))
                }
                _ => screen
                    .start(&mut project.command(arguments))
                    .says("config: "),
            }
            count += 1;
        }
    }
    assert!(count >= 8);
}

#[test]
fn the_manual_lists_every_key() {
    let page = pages()
        .into_iter()
        .find(|(name, _)| name.ends_with("window.md"))
        .unwrap()
        .1;
    assert!(
        wgslive::app::window::overlay::SHORTCUTS
            .iter()
            .all(|(key, _, what)| page.contains(&format!("| `{key}` | {what} |")))
    );
}
