//! Reads the manual's pages, with as much of Markdown as the tests need.

use std::path::Path;

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Page {
    /// The path from the root of the repository.
    pub path: String,
    pub text: String,
}

/// A fenced code block.
pub struct Block<'a> {
    pub language: &'a str,
    /// The words after the language on the opening fence, which readers do not see.
    pub tags: Vec<&'a str>,
    pub text: &'a str,
}

impl Page {
    pub fn read(path: &str) -> Self {
        Self {
            path: path.into(),
            text: std::fs::read_to_string(root().join(path)).unwrap(),
        }
    }

    /// The README, the changelog and every page in docs/.
    pub fn all() -> Vec<Self> {
        let mut pages = vec![Self::read("README.md"), Self::read("CHANGELOG.md")];
        for entry in std::fs::read_dir(root().join("docs")).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            if name.ends_with(".md") {
                pages.push(Self::read(&format!("docs/{name}")));
            }
        }
        pages
    }

    pub fn blocks(&self) -> Vec<Block<'_>> {
        let mut blocks = vec![];
        // Between the fences, prose and code take turns.
        for fenced in self.text.split("```").skip(1).step_by(2) {
            let (opening, text) = fenced.split_once('\n').unwrap();
            let mut words = opening.split_whitespace();
            blocks.push(Block {
                language: words.next().unwrap_or_default(),
                tags: words.collect(),
                text,
            });
        }
        blocks
    }

    /// The text under a second-level heading, up to the next such heading.
    pub fn section(&self, heading: &str) -> &str {
        let Some((_, rest)) = self.text.split_once(&format!("\n## {heading}\n")) else {
            panic!("{} has no heading {heading:?}", self.path);
        };
        rest.split("\n## ").next().unwrap()
    }

    /// The targets of the links and images that stay inside the repository.
    pub fn local_links(&self) -> Vec<&str> {
        let mut links = vec![];
        for prose in self.text.split("```").step_by(2) {
            for after_label in prose.split("](").skip(1) {
                let (target, _) = after_label.split_once(')').unwrap();
                if !target.contains("://") {
                    links.push(target);
                }
            }
        }
        links
    }

    /// The path from the root to a file that this page links to. A link with no file is
    /// a link to this page.
    pub fn resolve(&self, file: &str) -> String {
        if file.is_empty() {
            return self.path.clone();
        }
        let path = Path::new(&self.path).with_file_name(file);
        path.display().to_string()
    }

    pub fn has_anchor(&self, anchor: &str) -> bool {
        let mut headings = self.text.lines().filter(|line| line.starts_with('#'));
        headings.any(|heading| anchor_of(heading) == anchor)
    }
}

impl Block<'_> {
    /// The arguments of each `wgslive` command in a shell block, without comments.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        let script = if self.language == "sh" { self.text } else { "" };
        script
            .lines()
            .filter_map(|line| line.strip_prefix("wgslive "))
            .map(|line| line.split(" #").next().unwrap().trim())
    }
}

/// The anchor that GitHub gives a heading: lower case, with hyphens for spaces and with
/// no other punctuation.
fn anchor_of(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim();
    let mut anchor = title.to_lowercase().replace(' ', "-");
    anchor.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
    anchor
}
