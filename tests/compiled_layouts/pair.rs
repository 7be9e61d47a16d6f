//! A shader and a Rust file, checked and fixed in memory.

use std::fmt;

use wgslive::internals::{Capabilities, Checker, Diagnostic, Files, Fix, Options, Request, Role};

const WGSL_PATH: &str = "s.wgsl";
const RUST_PATH: &str = "lib.rs";

/// The texts of the two files.
#[derive(Clone)]
pub struct Pair {
    pub wgsl: String,
    pub rust: String,
}

impl Pair {
    pub fn new(wgsl: &str, rust: &str) -> Self {
        Self {
            wgsl: wgsl.into(),
            rust: rust.into(),
        }
    }

    /// The findings of `check --rust --deny-unjudged`.
    pub fn findings(&self) -> Vec<Diagnostic> {
        let mut files = Files::default();
        files.provide(WGSL_PATH.as_ref(), Role::Shader, &self.wgsl);
        files.provide(RUST_PATH.as_ref(), Role::Rust, &self.rust);
        let mut request = Request::new("", Capabilities::desktop());
        request.rust.paths = vec![RUST_PATH.into()];
        let options = Options {
            paths: vec![WGSL_PATH.into()],
            request,
            layout_only: false,
            deny_unjudged: true,
        };
        let (checked, ..) = Checker::default().check(&options, &mut files);
        checked.diagnostics
    }

    /// The fixes that the findings offer, in order.
    pub fn fixes(&self) -> Vec<Fix> {
        let findings = self.findings();
        let fixes = findings.iter().flat_map(Diagnostic::fixes);
        fixes.cloned().collect()
    }

    /// The files after the edits of `fix`.
    pub fn with(&self, fix: &Fix) -> Self {
        Self {
            wgsl: fix
                .apply_to(WGSL_PATH.as_ref())
                .unwrap_or(self.wgsl.clone()),
            rust: fix
                .apply_to(RUST_PATH.as_ref())
                .unwrap_or(self.rust.clone()),
        }
    }

    /// `story` tells how the files came about.
    #[track_caller]
    pub fn assert_matches(&self, story: &str) {
        if let Some(finding) = self.findings().first() {
            panic!("{story}\ngives\n{self}\n{finding}");
        }
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.wgsl, self.rust)
    }
}
