//! The analysis of many files at once, for `check`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::audit::{Auditor, Report};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Severity, count};
use crate::plan::{Analyser, Request, check_contract, find_config};
use crate::shader::{Outline, StageKind};
use crate::source::{Files, Memo, Role, Snapshot, extension};

#[derive(Clone, Debug)]
pub struct Options {
    pub paths: Vec<PathBuf>,
    /// Its shader is replaced by each file in turn.
    pub request: Request,
    pub layout_only: bool,
    pub deny_unjudged: bool,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    pub shaders: usize,
    pub report: Option<Report>,
}

impl Findings {
    pub fn summary(&self) -> String {
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let totals = format!(
            "{}: {}, {}",
            count(self.shaders, "shader"),
            count(errors, "error"),
            count(self.diagnostics.len() - errors, "warning")
        );
        self.report.as_ref().map_or(totals.clone(), |report| format!("{totals}; {}", report.summary()))
    }
}

/// Keeps what it knows of each file until that changes.
#[derive(Default)]
pub struct Checker {
    analyser: Analyser,
    auditor: Auditor,
    outlines: Memo<PathBuf, Result<Arc<Outline>, Diagnostic>>,
}

impl Checker {
    pub fn check(&mut self, options: &Options, files: &mut Files) -> (Findings, Snapshot) {
        let (found, snapshot) = files.with_pinned(Snapshot::default(), |files| self.check_all(options, files));
        self.analyser.sweep(true);
        self.outlines.sweep(true);
        (found.unwrap_or_else(|error| Findings { diagnostics: vec![error], ..Findings::default() }), snapshot)
    }

    fn check_all(&mut self, options: &Options, files: &mut Files) -> Result<Findings, Diagnostic> {
        let rust = &options.request.rust;
        let paths = self.analyser.gatherer.find(&options.paths, &["wgsl", "wesl"], &rust.exclude, files)?;
        let (configs, paths): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| ["ron", "json", "jsonc"].contains(&extension(path).as_str()));
        let mut findings = Findings { shaders: paths.len(), ..Findings::default() };
        for path in &configs {
            let source = files.read_text(path, Role::Config).map_err(|error| Diagnostic::unreadable(path, &error));
            findings.diagnostics.extend(source.and_then(|source| Config::read(&source)).err());
        }
        if paths.is_empty() && configs.is_empty() {
            return Err(Diagnostic::error("nothing-checked", "no .wgsl or .wesl file was found")
                .help("check the paths, .gitignore and `--exclude`"));
        }
        if !rust.paths.is_empty() {
            findings.report = Some(self.audit(&paths, options, files, &mut findings.diagnostics)?);
        }
        let mut requests: Vec<_> =
            paths.into_iter().map(|shader| Request { shader, ..options.request.clone() }).collect();
        // A file that is a pass of another shader's config is no picture on its own, so configs go first.
        let has_config = |request: &Request, files: &mut Files| !matches!(find_config(request, files), Ok(None));
        requests.sort_by_cached_key(|request| !has_config(request, files));
        let mut drawn = HashSet::new();
        for request in &requests {
            let (is_configured, report) = (has_config(request, files), findings.report.as_ref());
            // Beside `--rust`, a shader belongs to the user's own program, which need not draw as wgslive does.
            let is_ours = is_configured || (report.is_none() && !drawn.contains(&request.shader));
            let shader = self.analyser.shader(&request.shader, &request.capabilities, files);
            let can_draw = |shader: &Arc<crate::shader::Shader>| {
                shader.entries.iter().any(|entry| entry.kind != StageKind::Vertex)
            };
            let mut diagnostics = match shader {
                Ok(shader) if !(is_ours && (can_draw(&shader) || is_configured && request.config.is_none())) => {
                    // Which lights it gets is for the shader that imports it to say.
                    let config = find_config(request, files)
                        .ok()
                        .flatten()
                        .and_then(|source| Config::read(&source).ok())
                        .unwrap_or_default();
                    let broken =
                        check_contract(&shader, &config, report).err().filter(|_| !drawn.contains(&request.shader));
                    shader.disputes().chain(broken).collect()
                }
                _ => {
                    let analysis = self.analyser.analyse_with(request, report, files);
                    let shaders = analysis.plan.iter().flat_map(|plan| &plan.facts.shaders);
                    drawn.extend(
                        shaders.flat_map(|shader| &shader.linked.files).map(|outline| outline.source.path.clone()),
                    );
                    analysis.diagnostics
                }
            };
            diagnostics.retain(|diagnostic| {
                !options.layout_only || diagnostic.code.starts_with("layout") || diagnostic.code.starts_with("file")
            });
            findings.diagnostics.extend(diagnostics);
        }
        // An imported file's error comes from each file that imports it.
        let mut seen = HashSet::new();
        findings.diagnostics.retain(|diagnostic| seen.insert(diagnostic.short()));
        findings.diagnostics.sort_by_cached_key(|diagnostic| {
            (
                std::cmp::Reverse(diagnostic.severity),
                diagnostic.path().map(Path::to_path_buf),
                diagnostic.labels.first().map(|label| label.span.range.start),
            )
        });
        Ok(findings)
    }

    fn audit(
        &mut self,
        paths: &[PathBuf],
        options: &Options,
        files: &mut Files,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Report, Diagnostic> {
        let rust = &options.request.rust;
        let index = self.analyser.gatherer.index(rust, files)?;
        let outline = |path: &PathBuf| {
            let read = |files: &mut Files| {
                files
                    .read_text(path, Role::Shader)
                    .map(|source| Outline::of(&source))
                    .map_err(|error| Diagnostic::unreadable(path, &error))
            };
            self.outlines.get(path.clone(), files, read).ok()
        };
        let outlines: Vec<_> = paths.iter().filter_map(outline).collect();
        let report = self.auditor.audit(&outlines, &index, &rust.pairs);
        diagnostics.extend(report.diagnostics.iter().cloned().chain(self.auditor.idle_pairs(&rust.pairs)));
        let severity = if options.deny_unjudged { Severity::Error } else { Severity::Warning };
        diagnostics.extend(
            report.structs.iter().filter_map(|judged| judged.doubt()).map(|doubt| Diagnostic { severity, ..doubt }),
        );
        if report.totals()[..2] == [0, 0] {
            let error = Diagnostic::error("layout-nothing", "no WGSL struct was compared with a Rust one");
            diagnostics.push(error.help("check the paths; if the names are unlike, pass `--pair WGSL=RUST`"));
        }
        Ok(report)
    }
}
