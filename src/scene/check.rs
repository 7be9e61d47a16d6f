//! The analysis of many files at once, for `wgslive check`.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::analysis::{Analyser, config_or_default, find_config};
use super::config::{self, Config};
use super::contract;
use super::plan::Request;
use crate::diagnostic::{Code, Diagnostic, Result, Severity, count};
use crate::rust::{Auditor, Doubts, Report, Shaders};
use crate::shader::{Capabilities, Shader, StageKind};
use crate::source::{Files, Role, Snapshot, extension};

/// What to check, and how strictly.
#[derive(Clone, Debug)]
pub struct Options {
    /// Shaders, configs, or folders of shaders.
    pub paths: Vec<PathBuf>,
    /// Its shader is replaced by each file in turn.
    pub request: Request,
    /// Of a shader's own errors, report only those about layout or an unreadable file.
    pub layout_only: bool,
    /// A struct that cannot be judged is an error, and not a warning.
    pub deny_unjudged: bool,
}

/// The outcome of one check.
#[derive(Debug, Default)]
pub struct Findings {
    /// The warnings come first, so that the errors end up nearest to the prompt.
    pub diagnostics: Vec<Diagnostic>,
    /// How many shaders were checked.
    pub shaders: usize,
    /// The audit against `--rust`, if there was one.
    pub report: Option<Report>,
}

impl Findings {
    /// One line that counts the shaders, the diagnostics and the verdicts.
    pub fn summary(&self) -> String {
        let errors = self
            .diagnostics
            .iter()
            .filter(|found| found.is_error())
            .count();
        let warnings = self.diagnostics.len() - errors;
        let totals = format!(
            "{}: {}, {}",
            count(self.shaders, "shader"),
            count(errors, "error"),
            count(warnings, "warning")
        );
        match &self.report {
            Some(report) => format!("{totals}; {}", report.summary()),
            None => totals,
        }
    }
}

/// Checks again and again, and keeps what it knows of each file until that changes.
#[derive(Default)]
pub struct Checker {
    analyser: Analyser,
    auditor: Auditor,
}

impl Checker {
    /// Checks the files as they are now. The snapshot has every file that this has read.
    pub fn check(&mut self, options: &Options, files: &mut Files) -> (Findings, Snapshot) {
        let (outcome, snapshot) =
            files.with_pinned(Snapshot::default(), |files| self.check_all(options, files));
        // No older version is ever gone back to, so each check counts as the good one.
        self.analyser.sweep(true);
        self.auditor.sweep(true);
        let findings = outcome.unwrap_or_else(|error| Findings {
            diagnostics: vec![error],
            ..Findings::default()
        });
        (findings, snapshot)
    }

    fn check_all(&mut self, options: &Options, files: &mut Files) -> Result<Findings> {
        let FoundFiles { configs, shaders } = self.find_files(options, files)?;
        let mut diagnostics = vec![];
        for path in &configs {
            if let Err(error) = read_config(path, files) {
                diagnostics.push(error);
            }
        }
        let mut report = None;
        if options.request.rust.asks_for_audit() {
            let audit = self.audit(&shaders, options, files)?;
            diagnostics.extend(audit_diagnostics(&audit, options));
            report = Some(audit);
        }
        diagnostics.extend(self.check_shaders(&shaders, options, report.as_ref(), files));
        put_in_order(&mut diagnostics);
        Ok(Findings {
            diagnostics,
            shaders: shaders.len(),
            report,
        })
    }

    fn find_files(&mut self, options: &Options, files: &mut Files) -> Result<FoundFiles> {
        let exclude = &options.request.rust.exclude;
        let paths = self.auditor.find_shaders(&options.paths, exclude, files)?;
        if paths.is_empty() {
            let error = Diagnostic::error(Code::NothingChecked, "no .wgsl or .wesl file was found");
            return Err(error.help("check the paths, .gitignore and `--exclude`"));
        }
        let (configs, shaders) = paths
            .into_iter()
            .partition(|path| config::EXTENSIONS.contains(&extension(path).as_str()));
        Ok(FoundFiles { configs, shaders })
    }

    /// One audit of all the shaders together.
    fn audit(
        &mut self,
        shaders: &[PathBuf],
        options: &Options,
        files: &mut Files,
    ) -> Result<Report> {
        let rust = &options.request.rust;
        let shaders = Shaders::Found {
            targets: &options.paths,
            found: shaders,
            imports: self.imports_of_named(shaders, options, files),
        };
        let survey = self.auditor.survey(shaders, &rust.exclude, files);
        self.auditor.run(&survey, rust, files)
    }

    /// What the shaders that the user named one by one import. An imported struct is the
    /// importer's too, so it is judged though its file was not named.
    fn imports_of_named(
        &mut self,
        shaders: &[PathBuf],
        options: &Options,
        files: &mut Files,
    ) -> Vec<PathBuf> {
        let named: HashSet<_> = options.paths.iter().collect();
        let capabilities = &options.request.capabilities;
        let mut imports = vec![];
        for path in shaders.iter().filter(|path| named.contains(path)) {
            if let Ok(shader) = self.analyser.shader(path, capabilities, files) {
                imports.extend(paths_of(&shader).skip(1));
            }
        }
        imports
    }

    fn check_shaders(
        &mut self,
        shaders: &[PathBuf],
        options: &Options,
        report: Option<&Report>,
        files: &mut Files,
    ) -> Vec<Diagnostic> {
        let mut jobs: Vec<_> = shaders
            .iter()
            .map(|path| Job::new(path, &options.request, files))
            .collect();
        // A file that another shader's config names as a pass is not checked as a scene of its
        // own. That is known only from the config, so the shaders with configs go first.
        jobs.sort_by_key(|job| Reverse(job.has_config));
        let mut checker = ShaderChecker {
            analyser: &mut self.analyser,
            report,
            files,
            in_scenes: HashSet::new(),
        };
        let mut diagnostics = vec![];
        for job in &jobs {
            diagnostics.extend(checker.check(job));
        }
        if options.layout_only {
            diagnostics
                .retain(|found| found.code.is_about_layout() || found.code.is_about_reading());
        }
        diagnostics
    }
}

/// The files under the paths that the user gave.
struct FoundFiles {
    configs: Vec<PathBuf>,
    shaders: Vec<PathBuf>,
}

/// One shader to check.
struct Job {
    request: Request,
    /// A config that cannot be read counts too, so that its error is reported.
    has_config: bool,
}

impl Job {
    fn new(shader: &Path, shared: &Request, files: &mut Files) -> Self {
        let request = Request {
            shader: shader.into(),
            ..shared.clone()
        };
        let has_config = !matches!(find_config(&request, files), Ok(None));
        Self {
            request,
            has_config,
        }
    }
}

/// Checks the shaders of one run, one after another.
struct ShaderChecker<'a> {
    analyser: &'a mut Analyser,
    report: Option<&'a Report>,
    files: &'a mut Files,
    /// The files that are part of a scene which has been analysed.
    in_scenes: HashSet<PathBuf>,
}

impl ShaderChecker<'_> {
    fn check(&mut self, job: &Job) -> Vec<Diagnostic> {
        let request = &job.request;
        let loaded = self
            .analyser
            .shader(&request.shader, &request.capabilities, self.files);
        // The analysis reports why a shader does not load, and any error in its config too.
        let Ok(shader) = loaded else {
            return self.check_as_scene(request);
        };
        let mut diagnostics = if self.is_scene(job, &shader) {
            self.check_as_scene(request)
        } else {
            self.check_alone(request, &shader)
        };
        diagnostics.extend(self.over_device_limits(job, &shader));
        diagnostics
    }

    /// Whether the shader is meant for wgslive to draw.
    fn is_scene(&self, job: &Job, shader: &Shader) -> bool {
        let mut entries = shader.entries.iter();
        let can_draw = entries.any(|entry| entry.kind != StageKind::Vertex);
        if job.has_config {
            // Its own config may take the passes from other files. One that `--config`
            // gives to every shader says nothing about this one.
            let has_own_config = job.request.config.is_none();
            return can_draw || has_own_config;
        }
        // Beside `--rust`, a shader belongs to the user's own program, which need not
        // draw as wgslive does.
        can_draw && self.report.is_none() && !self.in_scenes.contains(&job.request.shader)
    }

    fn check_as_scene(&mut self, request: &Request) -> Vec<Diagnostic> {
        let analysis = self.analyser.analyse_once(request, self.report, self.files);
        if let Some(plan) = &analysis.plan {
            for shader in &plan.facts.shaders {
                self.in_scenes.extend(paths_of(shader));
            }
        }
        analysis.diagnostics
    }

    /// Checks a valid shader that is a library, a pass, or part of another program.
    fn check_alone(&mut self, request: &Request, shader: &Shader) -> Vec<Diagnostic> {
        let mut diagnostics: Vec<_> = shader.warnings().collect();
        // A file that is part of a scene has been held to that scene's lights.
        if !self.in_scenes.contains(&request.shader) {
            let config = config_or_default(request, self.files);
            if let Err(error) = contract::check_shader(shader, &config, self.report) {
                diagnostics.push(error);
            }
        }
        diagnostics
    }

    fn over_device_limits(&mut self, job: &Job, shader: &Arc<Shader>) -> Vec<Diagnostic> {
        let capabilities = &job.request.capabilities;
        // The default device is only a guess at the user's own, so nothing is held
        // against its limits.
        if *capabilities == Capabilities::desktop() {
            return vec![];
        }
        // A config may set the overrides, and the analysis then judges by its values.
        if job.has_config && !shader.overrides.is_empty() {
            return vec![];
        }
        self.analyser.over_device_limits(shader, capabilities)
    }
}

fn read_config(path: &Path, files: &mut Files) -> Result<Config> {
    let source = files
        .read_text(path, Role::Config)
        .map_err(|error| Diagnostic::unreadable(path, &error))?;
    Config::read(&source)
}

/// The shader's own file, and then those that it imports.
fn paths_of(shader: &Shader) -> impl Iterator<Item = PathBuf> {
    shader
        .linked
        .files
        .iter()
        .map(|file| file.source.path.clone())
}

fn audit_diagnostics(report: &Report, options: &Options) -> Vec<Diagnostic> {
    let severity = if options.deny_unjudged {
        Severity::Error
    } else {
        Severity::Warning
    };
    let mut diagnostics = report.diagnostics(Doubts::All(severity));
    // A mistyped path must not pass in CI.
    if !report.has_compared_any() {
        diagnostics.push(
            Diagnostic::error(
                Code::LayoutNothing,
                "no WGSL struct was compared with a Rust one",
            )
            .help("check the paths; if the names are unlike, pass `--pair WGSL=RUST`"),
        );
    }
    diagnostics
}

/// Drops the repeats, and sorts by severity, file and place.
fn put_in_order(diagnostics: &mut Vec<Diagnostic>) {
    let offset = |found: &Diagnostic| found.labels.first().map(|label| label.span.range.start);
    let path = |found: &Diagnostic| found.path().map(Path::to_path_buf);
    // An imported file's error comes from each file that imports it.
    let mut seen = HashSet::new();
    diagnostics.retain(|found| seen.insert(found.short()));
    diagnostics.sort_by_cached_key(|found| (Reverse(found.severity), path(found), offset(found)));
}
