//! The analysis: from the user's files to a plan and diagnostics.
//!
//! It reads the config and the shader, chooses the passes, compares the shaders' structs
//! with Rust's, and then has the plan built.

use std::path::Path;
use std::sync::Arc;

use super::config::{self, Config};
use super::contract::{self, BuiltInPartner, Contract};
use super::plan::{self, Caches, Facts, Loader, Plan, Request};
use crate::diagnostic::{Code, Diagnostic, Result, has_errors};
use crate::layout::Layout;
use crate::rust::{Auditor, Doubts, Report, RustOptions, Shaders};
use crate::shader::{Capabilities, Outline, Shader};
use crate::source::{Files, ReadError, Role, Source, shown};

/// A plan if there is no error, and the diagnostics either way.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    pub plan: Option<Arc<Plan>>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Analyses again and again for one set of capabilities, and keeps what is still good.
#[derive(Default)]
pub struct Analyser {
    caches: Caches,
    auditor: Auditor,
    /// The config of the scene on screen. Its values stay if its file is deleted.
    pub config_in_use: Option<Arc<Source>>,
}

/// A config, with the panel's values over those of its file.
struct LoadedConfig {
    config: Config,
    /// There is none if the defaults apply.
    source: Option<Arc<Source>>,
}

/// What the shaders' structs were compared with, and found to match.
#[derive(Default)]
struct LayoutChecks {
    /// One line for each check, for the log and the status line.
    summaries: Vec<String>,
    /// A shader's `LightUniforms` matches the built-in Rust struct.
    keeps_contract: bool,
    /// The user's own Rust has a partner for it, so the built-in struct does not apply.
    replaces_contract: bool,
}

impl Analyser {
    /// Analyses the scene that `request` asks for.
    pub fn analyse(&mut self, request: &Request, files: &mut Files) -> Analysis {
        let analysis = self.analyse_once(request, None, files);
        // A diagnostic may be the fault of a tweak, and not of the files.
        if analysis.diagnostics.is_empty() || request.tweaks.is_empty() {
            return analysis;
        }
        self.analyse_without_stale_tweaks(request, files)
    }

    /// Forgets what is no longer needed. Call it after a round of analyses, where `good`
    /// says that the newest files gave a plan.
    pub fn sweep(&mut self, good: bool) {
        self.caches.sweep(good);
        self.auditor.sweep(good);
    }

    /// Loads a shader by itself, or takes it from the cache.
    pub(super) fn shader(
        &mut self,
        path: &Path,
        capabilities: &Capabilities,
        files: &mut Files,
    ) -> Result<Arc<Shader>> {
        self.loader(capabilities, files).shader(path)
    }

    /// The device's limits that the shader's entry points exceed, in any program.
    pub(super) fn over_device_limits(
        &mut self,
        shader: &Arc<Shader>,
        capabilities: &Capabilities,
    ) -> Vec<Diagnostic> {
        plan::over_device_limits(shader, capabilities, &mut self.caches)
    }

    /// Analyses with only the tweaks that still fit.
    ///
    /// An edit may have removed or retyped a field that the panel has a value for. That
    /// is no mistake in the files, so the value is left out until it fits again.
    fn analyse_without_stale_tweaks(&mut self, request: &Request, files: &mut Files) -> Analysis {
        let with_tweaks = |tweaks| Request {
            tweaks,
            ..request.clone()
        };
        let untweaked = self.analyse_once(&with_tweaks(vec![]), None, files);
        let Some(plan) = &untweaked.plan else {
            return untweaked;
        };
        let mut tweaks = request.tweaks.clone();
        tweaks.retain(|tweak| plan.facts.accepts(tweak));
        let tweaked = self.analyse_once(&with_tweaks(tweaks), None, files);
        if tweaked.plan.is_some() {
            tweaked
        } else {
            untweaked
        }
    }

    /// Analyses the request just as it is. `report` is an audit whose diagnostics the caller
    /// reports. Without one, the analysis makes its own if `--rust` asks for it.
    pub(super) fn analyse_once(
        &mut self,
        request: &Request,
        report: Option<&Report>,
        files: &mut Files,
    ) -> Analysis {
        let mut diagnostics = vec![];
        // Both are read even if one is broken, so that both errors show and both files
        // are watched.
        let config = self.load_config(request, files, &mut diagnostics);
        let shader = self.shader(&request.shader, &request.capabilities, files);
        let (shader, config) = match (shader, config) {
            (Ok(shader), Ok(config)) => (shader, config),
            (shader, config) => {
                diagnostics.extend([shader.err(), config.err()].into_iter().flatten());
                return Analysis {
                    plan: None,
                    diagnostics,
                };
            }
        };
        let plan = match self.plan(request, &shader, config, report, files, &mut diagnostics) {
            Ok(_) if has_errors(&diagnostics) => None,
            Ok(plan) => Some(Arc::new(plan)),
            Err(error) => {
                diagnostics.push(error);
                None
            }
        };
        diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
        diagnostics.dedup();
        Analysis { plan, diagnostics }
    }

    fn load_config(
        &self,
        request: &Request,
        files: &mut Files,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<LoadedConfig> {
        let found = find_config(request, files);
        let is_missing = match &found {
            Ok(source) => source.is_none(),
            Err(error) => error.code == Code::FileMissing,
        };
        let source = match &self.config_in_use {
            Some(last) if is_missing => {
                diagnostics.push(config_is_gone(&last.path));
                Some(last.clone())
            }
            _ => found?,
        };
        // The file is read as it is first, so that an error points into the user's text.
        let mut config = match &source {
            Some(source) => Config::read(source)?,
            None => Config::default(),
        };
        if !request.tweaks.is_empty() {
            let empty = || Source::new(request.shader.with_extension("ron"), "()");
            let untweaked = source.clone().unwrap_or_else(empty);
            config = Config::read(&config::apply_tweaks(&untweaked, &request.tweaks)?)?;
        }
        Ok(LoadedConfig { config, source })
    }

    /// Builds the plan. An error that stops the work is returned, and every other diagnostic
    /// goes into `diagnostics`.
    fn plan(
        &mut self,
        request: &Request,
        main: &Arc<Shader>,
        LoadedConfig { config, source }: LoadedConfig,
        report: Option<&Report>,
        files: &mut Files,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Plan> {
        let mut loader = self.loader(&request.capabilities, files);
        let passes = plan::choose_passes(request, &config, main, &mut loader)?;
        let shaders = passes.shaders(main);

        let checks = if report.is_none() && request.rust.asks_for_audit() {
            let report = self.audit(&shaders, &request.rust, files)?;
            diagnostics.extend(report.diagnostics(Doubts::AboutPartners));
            let mut checks = check_shaders(&shaders, &config, Some(&report), diagnostics)?;
            checks.summaries.insert(0, report.summary());
            checks
        } else {
            check_shaders(&shaders, &config, report, diagnostics)?
        };

        let facts = Facts {
            shader: request.shader.clone(),
            shaders,
            config: source,
            checks: checks.summaries,
            keeps_contract: checks.keeps_contract,
            ..Facts::default()
        };
        let uses_contract = !checks.replaces_contract;
        let mut loader = self.loader(&request.capabilities, files);
        let (plan, warnings) =
            plan::build(passes, request, &config, uses_contract, facts, &mut loader)?;
        diagnostics.extend(warnings);
        Ok(plan)
    }

    /// Audits the files of a scene's shaders, each of them once.
    fn audit(
        &mut self,
        shaders: &[Arc<Shader>],
        options: &RustOptions,
        files: &mut Files,
    ) -> Result<Report> {
        let linked = shaders.iter().flat_map(|shader| &shader.linked.files);
        let mut outlines: Vec<_> = linked.cloned().collect();
        outlines.sort_by(|a, b| a.source.path.cmp(&b.source.path));
        outlines.dedup_by(|a, b| a.source.path == b.source.path);
        let shaders = Shaders::Alone(outlines);
        let survey = self.auditor.survey(shaders, &options.exclude, files);
        self.auditor.run(&survey, options, files)
    }

    fn loader<'a>(
        &'a mut self,
        capabilities: &'a Capabilities,
        files: &'a mut Files,
    ) -> Loader<'a> {
        Loader {
            caches: &mut self.caches,
            files,
            capabilities,
        }
    }
}

/// Adds each shader's warnings to `diagnostics`, and holds the shader to the contract.
fn check_shaders(
    shaders: &[Arc<Shader>],
    config: &Config,
    report: Option<&Report>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<LayoutChecks> {
    let mut checks = LayoutChecks::default();
    for shader in shaders {
        diagnostics.extend(shader.warnings());
        match contract::check_shader(shader, config, report)? {
            Contract::DoesNotApply => {}
            Contract::Replaced => checks.replaces_contract = true,
            Contract::Kept(summary) => {
                checks.keeps_contract = true;
                if !checks.summaries.contains(&summary) {
                    checks.summaries.push(summary);
                }
            }
        }
    }
    Ok(checks)
}

fn config_is_gone(path: &Path) -> Diagnostic {
    let message = format!("`{}` is gone, and its last values stay", shown(path));
    Diagnostic::warning(Code::ConfigGone, message)
        .in_file(path)
        .help("restore it, or restart to get the defaults")
}

/// The config that the request names, or else the first that has the shader's name.
pub(super) fn find_config(request: &Request, files: &mut Files) -> Result<Option<Arc<Source>>> {
    if let Some(path) = &request.config {
        let source = files
            .read_text(path, Role::Config)
            .map_err(|error| Diagnostic::unreadable(path, &error))?;
        return Ok(Some(source));
    }
    for path in config::candidate_paths(&request.shader) {
        match files.read_text(&path, Role::Config) {
            Ok(source) => return Ok(Some(source)),
            Err(ReadError::Missing) => {}
            Err(error) => return Err(Diagnostic::unreadable(&path, &error)),
        }
    }
    Ok(None)
}

/// The request's config, or the defaults if it has none or that is broken. It serves the
/// callers that only want to know the lights.
pub(super) fn config_or_default(request: &Request, files: &mut Files) -> Config {
    match find_config(request, files) {
        Ok(Some(source)) => Config::read(&source).unwrap_or_default(),
        Ok(None) | Err(_) => Config::default(),
    }
}

/// The partner that wgslive itself has for a `LightUniforms`, for the lights in the
/// shader's config. `outlines` are the shader and then its imports.
pub fn built_in_partner(
    layout: &Arc<Layout>,
    outlines: &[Arc<Outline>],
    files: &mut Files,
) -> Option<BuiltInPartner> {
    if !contract::applies_to(layout) {
        return None;
    }
    let request = Request::new(&outlines[0].source.path, Capabilities::desktop());
    BuiltInPartner::of(layout, &config_or_default(&request, files), outlines)
}
