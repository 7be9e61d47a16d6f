//! Holds the manual to the program: its examples are run, and its tables are compared with
//! the code.

#[cfg(feature = "gpu")]
mod drawing;
mod pages;
mod tutorial;

use std::collections::BTreeSet;

use wgslive::internals::{Code, Config, Source};

use crate::support::{LIGHTS_RON, LIGHTS_WGSL, Live, Project};
use pages::Page;

/// The files that the commands in the manual refer to.
fn example_project() -> Project {
    let rust = "#[derive(ShaderType)] struct CameraUniforms { view_proj: glam::Mat4 }";
    let triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    Project::new(&[
        ("shaders/lights.wgsl", LIGHTS_WGSL),
        ("config/lights.ron", LIGHTS_RON),
        ("src/lib.rs", rust),
        ("model.obj", triangle),
    ])
}

/// The arguments of each `wgslive` command in the manual. The tutorial is left out,
/// because its commands need the files of its earlier steps.
fn example_commands() -> Vec<String> {
    let mut commands = vec![];
    for page in Page::all() {
        if page.path == tutorial::PATH {
            continue;
        }
        for block in page.blocks() {
            commands.extend(block.commands().map(String::from));
        }
    }
    commands
}

fn needs_gpu(arguments: &str) -> bool {
    let command = arguments.split_whitespace().next();
    !matches!(command, Some("check" | "layout" | "completions"))
}

#[test]
fn every_command_that_needs_no_gpu_runs() {
    let mut commands = example_commands();
    commands.retain(|arguments| !needs_gpu(arguments));
    assert!(commands.len() >= 6, "found only {commands:?}");
    for arguments in commands {
        let project = example_project();
        if arguments.contains("--watch") {
            let summary = Live::start(&mut project.command(&arguments)).line();
            assert!(summary.contains("0 errors"), "{arguments}: {summary}");
        } else {
            project.run(&arguments).expect(0, "");
        }
    }
}

#[test]
fn every_config_is_valid() {
    let mut count = 0;
    for page in Page::all() {
        for block in page.blocks() {
            if !["ron", "json"].contains(&block.language) {
                continue;
            }
            let name = format!("{}.{}", page.path, block.language);
            if let Err(error) = Config::read(&Source::new(name, block.text)) {
                panic!("{error}");
            }
            count += 1;
        }
    }
    assert!(count >= 4, "found only {count} configs");
}

#[test]
fn every_whole_shader_passes_check() {
    let mut count = 0;
    for page in Page::all() {
        for block in page.blocks() {
            let is_whole = block.text.contains("@fragment") || block.text.contains("@compute");
            if block.language == "wgsl" && is_whole {
                let project = Project::new(&[("s.wgsl", block.text)]);
                project.run("check s.wgsl").expect(0, "0 warnings");
                count += 1;
            }
        }
    }
    assert!(count >= 4, "found only {count} shaders");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for page in Page::all() {
        for link in page.local_links() {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path = page.resolve(file);
            assert!(
                pages::root().join(&path).exists(),
                "{} links to {link}, which is no file",
                page.path
            );
            assert!(
                anchor.is_empty() || Page::read(&path).has_anchor(anchor),
                "{} links to {link}, which is no heading",
                page.path
            );
        }
    }
}

#[test]
fn every_path_in_the_code_map_exists() {
    let page = Page::read("docs/code.md");
    let in_backticks = page.text.split('`');
    let is_path = |text: &&str| text.starts_with("src/") || text.starts_with("tests/");
    let paths: Vec<&str> = in_backticks.filter(is_path).collect();
    assert!(paths.len() >= 20, "found only {paths:?}");
    for path in paths {
        assert!(pages::root().join(path).exists(), "there is no {path}");
    }
}

/// The first column of the tables under "Codes".
fn documented_codes() -> BTreeSet<String> {
    let page = Page::read("docs/diagnostics.md");
    let mut codes = BTreeSet::new();
    for line in page.section("Codes").lines() {
        if let Some(row) = line.strip_prefix("| `") {
            let (code, _) = row.split_once('`').unwrap();
            assert!(codes.insert(code.to_owned()), "`{code}` has two rows");
        }
    }
    codes
}

#[test]
fn every_diagnostic_code_is_documented() {
    let documented = documented_codes();
    for code in Code::ALL {
        assert!(
            documented.contains(code.name()),
            "docs/diagnostics.md has no row for `{code}`"
        );
    }
}

#[test]
fn every_documented_diagnostic_code_exists() {
    for name in documented_codes() {
        assert!(
            Code::ALL.iter().any(|code| code.name() == name),
            "docs/diagnostics.md has a row for `{name}`, which is no code"
        );
    }
}

#[test]
#[cfg(feature = "gpu")]
fn every_shortcut_is_documented() {
    let page = Page::read("docs/window.md");
    for (key, _, description) in wgslive::internals::SHORTCUTS {
        let row = format!("| `{key}` | {description} |");
        assert!(page.text.contains(&row), "docs/window.md lacks {row}");
    }
}
