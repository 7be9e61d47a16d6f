//! The analysis: from the user's files to a plan and diagnostics.

use std::path::Path;
use std::sync::Arc;

use super::config::{self, Config};
use super::contract;
use super::plan::{self, Caches, Facts, Loader, Plan, Request};
use crate::diagnostic::{Code, Diagnostic, Result, has_errors};
use crate::rust::{Auditor, Gatherer, Partner, Report, Verdict};
use crate::shader::{Capabilities, Shader};
use crate::source::{Files, ReadError, Role, Source, shown};

/// A plan if there is no error, and the diagnostics either way.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    pub plan: Option<Arc<Plan>>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Analyses again and again for one set of capabilities, and keeps what is still good in between.
#[derive(Default)]
pub struct Analyser {
    caches: Caches,
    pub gatherer: Gatherer,
    auditor: Auditor,
    /// Its values stay if its file is deleted.
    pub config_in_use: Option<Arc<Source>>,
}

impl Analyser {
    pub fn shader(
        &mut self,
        path: &Path,
        capabilities: &Capabilities,
        files: &mut Files,
    ) -> Result<Arc<Shader>> {
        Loader {
            caches: &mut self.caches,
            files,
            capabilities,
        }
        .shader(path)
    }

    /// The device's limits that the shader's entry points pass, whichever program runs them.
    pub fn over_device_limits(
        &mut self,
        shader: &Arc<Shader>,
        capabilities: &Capabilities,
    ) -> Vec<Diagnostic> {
        plan::over_device_limits(shader, capabilities, &mut self.caches)
    }

    pub fn analyse(&mut self, request: &Request, files: &mut Files) -> Analysis {
        let analysis = self.analyse_with(request, None, files);
        if analysis.diagnostics.is_empty() || request.tweaks.is_empty() {
            return analysis;
        }
        // An edit may have removed or retyped a field that the panel has a value for. That value then waits.
        let plain = self.analyse_with(
            &Request {
                tweaks: vec![],
                ..request.clone()
            },
            None,
            files,
        );
        let Some(plan) = &plain.plan else {
            return plain;
        };
        let tweaks = request
            .tweaks
            .iter()
            .filter(|tweak| plan.facts.accepts(tweak))
            .cloned()
            .collect();
        Some(self.analyse_with(
            &Request {
                tweaks,
                ..request.clone()
            },
            None,
            files,
        ))
        .filter(|tweaked| tweaked.plan.is_some())
        .unwrap_or(plain)
    }

    /// `report` is an audit that the caller has made, and reports, itself.
    pub fn analyse_with(
        &mut self,
        request: &Request,
        report: Option<&Report>,
        files: &mut Files,
    ) -> Analysis {
        let mut diagnostics = vec![];
        // Both are read even if one is broken, so that both errors show and both files are watched.
        let config = self.config(request, files, &mut diagnostics);
        let shader = self.shader(&request.shader, &request.capabilities, files);
        let built = match (shader, config) {
            (Ok(shader), Ok((config, source))) => self.build(
                request,
                &shader,
                (&config, source),
                report,
                files,
                &mut diagnostics,
            ),
            (shader, config) => {
                diagnostics.extend(shader.err().into_iter().chain(config.err()));
                return Analysis {
                    plan: None,
                    diagnostics,
                };
            }
        };
        let plan = built
            .map_err(|error| diagnostics.push(error))
            .ok()
            .filter(|_| !has_errors(&diagnostics));
        diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
        diagnostics.dedup();
        Analysis {
            plan: plan.map(Arc::new),
            diagnostics,
        }
    }

    /// Call it after a round of analyses. `good` says that the newest files gave a plan.
    pub fn sweep(&mut self, good: bool) {
        self.caches.sweep(good);
        self.gatherer.sweep(good);
    }

    fn config(
        &self,
        request: &Request,
        files: &mut Files,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<(Config, Option<Arc<Source>>)> {
        let source = match (find_config(request, files), &self.config_in_use) {
            (Ok(None), Some(last)) => Err(last),
            (Err(error), Some(last)) if error.code == Code::FileMissing => Err(last),
            (found, _) => Ok(found?),
        };
        let source = source.unwrap_or_else(|last| {
            let warning = Diagnostic::warning(
                Code::ConfigGone,
                format!("`{}` is gone, and its last values stay", shown(&last.path)),
            );
            diagnostics.push(
                warning
                    .in_file(&last.path)
                    .help("restore it, or restart to get the defaults"),
            );
            Some(last.clone())
        });
        let mut config = source
            .as_ref()
            .map(Config::read)
            .transpose()?
            .unwrap_or_default();
        if !request.tweaks.is_empty() {
            let base = source
                .clone()
                .unwrap_or_else(|| Source::new(request.shader.with_extension("ron"), "()"));
            config = Config::read(&config::apply_tweaks(&base, &request.tweaks)?)?;
        }
        Ok((config, source))
    }

    fn build(
        &mut self,
        request: &Request,
        main: &Arc<Shader>,
        (config, source): (&Config, Option<Arc<Source>>),
        report: Option<&Report>,
        files: &mut Files,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Plan> {
        let index = (report.is_none() && !request.rust.paths.is_empty())
            .then(|| self.gatherer.index(&request.rust, files))
            .transpose()?;
        let mut loader = Loader {
            caches: &mut self.caches,
            files,
            capabilities: &request.capabilities,
        };
        let passes = plan::choose_passes(request, config, main, &mut loader)?;
        let shaders = passes.shaders(main);
        let mut uses_contract = true;
        let mut keeps_contract = false;
        let mut checks = vec![];
        let own_report = index.map(|index| {
            let mut outlines: Vec<_> = shaders
                .iter()
                .flat_map(|shader| shader.linked.files.clone())
                .collect();
            outlines.sort_by(|a, b| a.source.path.cmp(&b.source.path));
            outlines.dedup_by(|a, b| a.source.path == b.source.path);
            let report = self.auditor.audit(&outlines, &index, &request.rust.pairs);
            diagnostics.extend(
                report
                    .diagnostics
                    .iter()
                    .cloned()
                    .chain(self.auditor.idle_pairs(&request.rust.pairs)),
            );
            diagnostics.extend(
                report
                    .structs
                    .iter()
                    .filter(|judged| matches!(judged.verdict, Verdict::Unjudged(_)))
                    .filter_map(|judged| judged.doubt()),
            );
            checks.push(report.summary());
            report
        });
        for shader in &shaders {
            diagnostics.extend(shader.warnings());
            let (kept, is_replaced) =
                check_contract(shader, config, report.or(own_report.as_ref()))?;
            keeps_contract |= kept.is_some();
            checks.extend(kept.filter(|check| !checks.contains(check)));
            uses_contract &= !is_replaced;
        }
        let facts = Facts {
            shader: request.shader.clone(),
            shaders,
            config: source,
            checks,
            keeps_contract,
            ..Facts::default()
        };
        let (plan, warnings) =
            plan::build(passes, request, config, uses_contract, facts, &mut loader)?;
        diagnostics.extend(warnings);
        Ok(plan)
    }
}

/// The config that the request names, or the first that is found by the shader's name.
pub fn find_config(request: &Request, files: &mut Files) -> Result<Option<Arc<Source>>> {
    for path in request
        .config
        .clone()
        .map_or_else(|| config::places_for(&request.shader), |path| vec![path])
    {
        match files.read_text(&path, Role::Config) {
            Err(ReadError::Missing) if request.config.is_none() => {}
            found => {
                return found
                    .map(Some)
                    .map_err(|error| Diagnostic::unreadable(&path, &error));
            }
        }
    }
    Ok(None)
}

/// What the status line says of the shader's `LightUniforms`, and whether a partner in the user's Rust replaces ours.
pub fn check_contract(
    shader: &Shader,
    config: &Config,
    report: Option<&Report>,
) -> Result<(Option<String>, bool)> {
    let Some(layout) = shader
        .structs
        .iter()
        .find(|layout| contract::applies_to(layout))
    else {
        return Ok((None, false));
    };
    let opted_out = layout
        .span
        .as_ref()
        .is_some_and(|span| report.is_some() && shader.linked.annotation(span, "rust").is_some());
    let verdict = report
        .zip(layout.span.as_ref())
        .and_then(|(report, span)| report.verdict(span));
    if opted_out || verdict.is_some_and(|verdict| !matches!(verdict, Verdict::NoPartner)) {
        return Ok((None, true));
    }
    Ok((
        contract::check(layout, &config.lights_or_default(), config)?,
        false,
    ))
}

/// The built-in partner of a struct that is the contract's, for the config's lights, and what is wrong between them.
pub fn built_in_partner(
    layout: &Arc<crate::layout::Layout>,
    request: &Request,
    files: &mut Files,
) -> Option<(Partner, Option<Diagnostic>)> {
    let config = find_config(request, files)
        .ok()
        .flatten()
        .and_then(|source| Config::read(&source).ok())
        .unwrap_or_default();
    let lights = config.lights_or_default();
    let (rust, _) = contract::rust_side(layout, &lights, 0.0)?;
    Some((
        Partner {
            layout: rust,
            rules: crate::layout::Rules::Encase,
        },
        contract::check(layout, &lights, &config).err(),
    ))
}
