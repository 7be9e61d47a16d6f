//! The analysis of many files at once, for `check`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Severity, count};
use crate::rust::{Auditor, Report, is_excluded, others_than};
use crate::scene::analysis::{Analyser, check_contract, find_config};
use crate::scene::config::Config;
use crate::scene::plan::Request;
use crate::shader::{Capabilities, Outline, StageKind};
use crate::source::{Files, Memo, Role, SHADER_EXTENSIONS, Snapshot, extension};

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
        let errors = self
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.is_error())
            .count();
        let totals = format!(
            "{}: {}, {}",
            count(self.shaders, "shader"),
            count(errors, "error"),
            count(self.diagnostics.len() - errors, "warning")
        );
        self.report.as_ref().map_or(totals.clone(), |report| {
            format!("{totals}; {}", report.summary())
        })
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
        let (found, snapshot) =
            files.with_pinned(Snapshot::default(), |files| self.check_all(options, files));
        self.analyser.sweep(true);
        self.outlines.sweep(true);
        (
            found.unwrap_or_else(|error| Findings {
                diagnostics: vec![error],
                ..Findings::default()
            }),
            snapshot,
        )
    }

    fn check_all(&mut self, options: &Options, files: &mut Files) -> Result<Findings, Diagnostic> {
        let rust = &options.request.rust;
        let paths = self.analyser.gatherer.find(
            &options.paths,
            &SHADER_EXTENSIONS,
            &rust.exclude,
            files,
        )?;
        let (configs, paths): (Vec<_>, Vec<_>) = paths
            .into_iter()
            .partition(|path| ["ron", "json", "jsonc"].contains(&extension(path).as_str()));
        let mut findings = Findings {
            shaders: paths.len(),
            ..Findings::default()
        };
        for path in &configs {
            let source = files
                .read_text(path, Role::Config)
                .map_err(|error| Diagnostic::unreadable(path, &error));
            findings
                .diagnostics
                .extend(source.and_then(|source| Config::read(&source)).err());
        }
        if paths.is_empty() && configs.is_empty() {
            return Err(Diagnostic::error(
                Code::NothingChecked,
                "no .wgsl or .wesl file was found",
            )
            .help("check the paths, .gitignore and `--exclude`"));
        }
        if !rust.paths.is_empty() {
            findings.report =
                Some(self.audit(&paths, options, files, &mut findings.diagnostics)?);
        }
        let mut requests: Vec<_> = paths
            .into_iter()
            .map(|shader| Request {
                shader,
                ..options.request.clone()
            })
            .collect();
        // A file that is a pass of another shader's config is no picture on its own, so configs go first.
        let has_config =
            |request: &Request, files: &mut Files| !matches!(find_config(request, files), Ok(None));
        requests.sort_by_cached_key(|request| !has_config(request, files));
        let mut drawn = HashSet::new();
        for request in &requests {
            let (is_configured, report) = (has_config(request, files), findings.report.as_ref());
            // Beside `--rust`, a shader belongs to the user's own program, which need not draw as wgslive does.
            let is_ours = is_configured || (report.is_none() && !drawn.contains(&request.shader));
            let shader = self
                .analyser
                .shader(&request.shader, &request.capabilities, files);
            let can_draw = |shader: &Arc<crate::shader::Shader>| {
                shader
                    .entries
                    .iter()
                    .any(|entry| entry.kind != StageKind::Vertex)
            };
            // The default device is only a guess at the user's own, so nothing is held against its limits.
            let has_named_device = request.capabilities != Capabilities::desktop();
            let over_limits = match &shader {
                // A config may set the overrides, and the analysis then judges by its values.
                Ok(shader)
                    if has_named_device && (!is_configured || shader.overrides.is_empty()) =>
                {
                    self.analyser
                        .over_device_limits(shader, &request.capabilities)
                }
                _ => vec![],
            };
            let mut diagnostics = match shader {
                Ok(shader)
                    if !(is_ours
                        && (can_draw(&shader) || is_configured && request.config.is_none())) =>
                {
                    // Which lights it gets is for the shader that imports it to say.
                    let config = find_config(request, files)
                        .ok()
                        .flatten()
                        .and_then(|source| Config::read(&source).ok())
                        .unwrap_or_default();
                    let broken = check_contract(&shader, &config, report)
                        .err()
                        .filter(|_| !drawn.contains(&request.shader));
                    shader.warnings().chain(broken).collect()
                }
                _ => {
                    let analysis = self.analyser.analyse_with(request, report, files);
                    let shaders = analysis.plan.iter().flat_map(|plan| &plan.facts.shaders);
                    drawn.extend(
                        shaders
                            .flat_map(|shader| &shader.linked.files)
                            .map(|outline| outline.source.path.clone()),
                    );
                    analysis.diagnostics
                }
            };
            diagnostics.extend(over_limits);
            diagnostics.retain(|diagnostic| {
                !options.layout_only
                    || diagnostic.code.is_about_layout()
                    || diagnostic.code.is_about_reading()
            });
            findings.diagnostics.extend(diagnostics);
        }
        // An imported file's error comes from each file that imports it.
        let mut seen = HashSet::new();
        findings
            .diagnostics
            .retain(|diagnostic| seen.insert(diagnostic.short()));
        findings.diagnostics.sort_by_cached_key(|diagnostic| {
            (
                std::cmp::Reverse(diagnostic.severity),
                diagnostic.path().map(Path::to_path_buf),
                diagnostic
                    .labels
                    .first()
                    .map(|label| label.span.range.start),
            )
        });
        Ok(findings)
    }

    /// The files that cannot be read are left out, and reported where they are checked or imported.
    fn outlines(&mut self, paths: &[PathBuf], files: &mut Files) -> Vec<Arc<Outline>> {
        let outline = |path: &PathBuf| {
            let read = |files: &mut Files| {
                files
                    .read_text(path, Role::Shader)
                    .map(|source| Outline::of(&source))
                    .map_err(|error| Diagnostic::unreadable(path, &error))
            };
            self.outlines.get(path.clone(), files, read).ok()
        };
        paths.iter().filter_map(outline).collect()
    }

    /// What the shaders that were named one by one import. Their structs are those shaders' too.
    fn imports(&mut self, paths: &[PathBuf], options: &Options, files: &mut Files) -> Vec<PathBuf> {
        let named: HashSet<_> = options.paths.iter().collect();
        let mut imports = vec![];
        for path in paths.iter().filter(|path| named.contains(path)) {
            if let Ok(shader) = self
                .analyser
                .shader(path, &options.request.capabilities, files)
            {
                imports.extend(
                    shader.linked.files[1..]
                        .iter()
                        .map(|outline| outline.source.path.clone()),
                );
            }
        }
        imports.retain(|path| !is_excluded(path, &options.request.rust.exclude));
        imports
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
        let mut outlines = self.outlines(paths, files);
        let imports = others_than(&outlines, self.imports(paths, options, files));
        outlines.extend(self.outlines(&imports, files));
        let neighbours = others_than(
            &outlines,
            self.analyser
                .gatherer
                .neighbours(&options.paths, &rust.exclude, files),
        );
        let neighbours = self.outlines(&neighbours, files);
        let report = self
            .auditor
            .audit_among(&outlines, &neighbours, &index, &rust.pairs);
        diagnostics.extend(
            report
                .diagnostics
                .iter()
                .cloned()
                .chain(self.auditor.idle_pairs(&rust.pairs)),
        );
        let severity = if options.deny_unjudged {
            Severity::Error
        } else {
            Severity::Warning
        };
        diagnostics.extend(
            report
                .structs
                .iter()
                .filter_map(|judged| judged.doubt())
                .map(|doubt| Diagnostic { severity, ..doubt }),
        );
        if report.totals()[..2] == [0, 0] {
            let error = Diagnostic::error(
                Code::LayoutNothing,
                "no WGSL struct was compared with a Rust one",
            );
            diagnostics.push(
                error.help("check the paths; if the names are unlike, pass `--pair WGSL=RUST`"),
            );
        }
        Ok(report)
    }
}
