//! Follows the tutorial from its first code block to its last, as a reader would.
//!
//! The opening fence of a block says what to do with it:
//!
//! | Fence | Meaning |
//! |---|---|
//! | `sh` | Run these commands. |
//! | `console` | Run the command after the `$`. It must print the rest of the block. |
//! | `wgsl FILE`, `ron FILE` | Write this file. |
//! | `diff FILE` | Edit this file. The project must be clean afterwards. |
//! | `diff FILE CODE` | Edit this file. That must cause an error with this code. |

use super::pages::{Block, Page};
use crate::support::Project;

pub const PATH: &str = "docs/tutorial.md";

const CHECK: &str = "check demo/shaders";

/// What the tutorial leaves to the test that follows it, because it needs a GPU.
#[cfg_attr(
    not(feature = "gpu"),
    expect(dead_code, reason = "only the test that draws reads the fields")
)]
pub enum Step<'a> {
    /// The reader runs `wgslive` with these arguments, which open a window or render.
    Command(&'a str),
    /// The reader has saved this file, and `check` has found the project clean.
    Saved(&'a str),
}

/// Does every step that needs no GPU, and passes the others to `draw`.
pub fn follow(mut draw: impl FnMut(&Project, Step)) {
    let project = Project::new(&[]);
    for block in Page::read(PATH).blocks() {
        match (block.language, block.tags.as_slice()) {
            ("sh", []) => {
                for arguments in block.commands() {
                    if arguments.starts_with("new ") {
                        let without_window = format!("{arguments} --no-open");
                        project.run(&without_window).expect(0, "wrote");
                    } else {
                        draw(&project, Step::Command(arguments));
                    }
                }
            }
            ("console", []) => assert_quotes_the_output(&project, &block),
            ("diff", [file, code]) => {
                apply_diff(&project, file, block.text);
                project.run(CHECK).expect(1, &format!("error[{code}]"));
            }
            ("diff" | "wgsl" | "ron", [file]) => {
                if block.language == "diff" {
                    apply_diff(&project, file, block.text);
                } else {
                    project.write(file, block.text);
                }
                project.run(CHECK).expect(0, "0 errors, 0 warnings");
                draw(&project, Step::Saved(file));
            }
            _ => panic!(
                "this block's fence does not say what to do:\n{}",
                block.text
            ),
        }
    }
}

fn assert_quotes_the_output(project: &Project, block: &Block) {
    let (command, quoted) = block.text.split_once('\n').unwrap();
    let arguments = command.strip_prefix("$ wgslive ").unwrap();
    let printed = project.run(arguments).stdout;
    assert!(
        printed.trim_end() == quoted.trim_end(),
        "{PATH} quotes other output for `{command}`, which now prints:\n{printed}"
    );
}

/// The lines that the diff keeps or removes must be in the file exactly once, or a reader
/// could not tell where to edit.
fn apply_diff(project: &Project, file: &str, diff: &str) {
    let mut old = String::new();
    let mut new = String::new();
    for line in diff.split_inclusive('\n') {
        let (sign, text) = line.split_at(1);
        if sign != "+" {
            old.push_str(text);
        }
        if sign != "-" {
            new.push_str(text);
        }
    }
    let places = project.read(file).matches(&old).count();
    assert!(places == 1, "{file} has this {places} times:\n{old}");
    project.edit(file, &old, &new);
}

#[test]
fn every_edit_has_the_outcome_that_the_tutorial_describes() {
    follow(|_, _| {});
}
