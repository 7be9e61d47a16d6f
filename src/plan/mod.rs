//! The analysis: from files to a plan of passes, bindings and bytes, with no GPU and no window.

mod alpha;
mod attributes;
mod buffers;
mod build;
mod bytes;
mod camera;
mod choose;
mod contract;
mod data;
mod device_limits;
mod dispatch;
mod fill;
mod geometry;
mod inputs;
mod pass;
mod pictures;
mod samplers;
mod screen;
mod stand_ins;
mod surroundings;
mod targets;
mod texture_names;
mod textures;
mod unused;
mod words;
mod work;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use alpha::ScreenColors;
pub use attributes::CONSTANTS;
pub use bytes::Filled;
pub use camera::Camera;
pub use data::*;
pub use fill::{Control, Origin, Supply};
pub use geometry::{Geometry, Grid, Instance};
pub use inputs::{Frame, Input, KEYS};

use crate::assets::{BakedMap, Map, Mesh, Pixels, Treatment, UvNeeds, bake_map};
use crate::audit::{Auditor, Gatherer, Partner, Report, RustOptions, Verdict};
use crate::config::{self, Config, MeshChoice, Tweak};
use crate::diagnostic::{Diagnostic, Result, has_errors};
use crate::shader::{Capabilities, Linked, Shader};
use crate::source::{Files, Memo, ReadError, Role, Source, Span, shown};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    #[default]
    Bytes,
    Floats,
}

/// What to analyse, and for which device.
#[derive(Clone, Debug)]
pub struct Request {
    pub shader: PathBuf,
    /// None looks for one by the shader's name.
    pub config: Option<PathBuf>,
    pub mesh: Option<MeshChoice>,
    /// An image for the first colour texture.
    pub picture: Option<PathBuf>,
    pub rust: RustOptions,
    pub capabilities: Capabilities,
    pub output: Output,
    pub transparent: bool,
    /// The pass to keep exact values of. A name that no pass has is the last one.
    pub probe: Option<String>,
    /// Values from the panel, which go over the config's.
    pub tweaks: Vec<Tweak>,
}

impl Request {
    pub fn new(shader: impl Into<PathBuf>, capabilities: Capabilities) -> Self {
        let (rust, output) = Default::default();
        Self {
            shader: shader.into(),
            config: None,
            mesh: None,
            picture: None,
            rust,
            capabilities,
            output,
            transparent: false,
            probe: None,
            tweaks: vec![],
        }
    }
}

/// A plan if there is no error, and the diagnostics either way.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    pub plan: Option<Arc<Plan>>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Default)]
struct Caches {
    shaders: Memo<PathBuf, Result<Arc<Shader>>>,
    stand_ins: Memo<String, Result<Arc<Shader>>>,
    meshes: Memo<MeshChoice, Result<Arc<Mesh>>>,
    meshes_with_uvs: Memo<(MeshChoice, UvNeeds), Result<Arc<Mesh>>>,
    maps: Memo<(MeshChoice, Map, Treatment), Result<Arc<BakedMap>>>,
    pixels: Memo<(String, wgpu_types::TextureViewDimension, Treatment), Result<Arc<Pixels>>>,
}

/// Reads through the caches, so that only what has changed is read again.
struct Loader<'a> {
    caches: &'a mut Caches,
    files: &'a mut Files,
    capabilities: &'a Capabilities,
}

impl Loader<'_> {
    fn shader(&mut self, path: &Path) -> Result<Arc<Shader>> {
        self.caches.shaders.get(path.into(), self.files, |files| {
            Shader::load(path, files, self.capabilities)
        })
    }

    fn stand_in(&mut self, text: String) -> Result<choose::Chosen> {
        let parse = |_: &mut Files| {
            Shader::new(
                Linked::alone(&Source::new("(wgslive)", &text))?,
                self.capabilities,
            )
        };
        let shader = self.caches.stand_ins.get(text.clone(), self.files, parse)?;
        Ok(choose::Chosen {
            entry: shader.entries[0].clone(),
            shader,
            is_stand_in: true,
        })
    }

    fn mesh(&mut self, choice: &MeshChoice) -> Result<Arc<Mesh>> {
        load_mesh(&mut self.caches.meshes, choice, self.files)
    }

    fn mesh_with_uvs(&mut self, choice: &MeshChoice, needs: &UvNeeds) -> Result<Arc<Mesh>> {
        self.caches
            .meshes_with_uvs
            .get((choice.clone(), needs.clone()), self.files, |files| {
                let mesh = load_mesh(&mut self.caches.meshes, choice, files)?;
                Ok(mesh.with_uvs_for(needs).map_or(mesh, Arc::new))
            })
    }

    fn map(
        &mut self,
        choice: &MeshChoice,
        map: Map,
        treatment: Treatment,
    ) -> Result<Arc<BakedMap>> {
        self.caches
            .maps
            .get((choice.clone(), map, treatment), self.files, |files| {
                let mesh = load_mesh(&mut self.caches.meshes, choice, files)?;
                Ok(Arc::new(bake_map(&mesh, map, treatment, files)))
            })
    }
}

/// A result that is made from a mesh asks for it through this, and so holds only as long as the mesh's files do.
fn load_mesh(
    cache: &mut Memo<MeshChoice, Result<Arc<Mesh>>>,
    choice: &MeshChoice,
    files: &mut Files,
) -> Result<Arc<Mesh>> {
    cache.get(choice.clone(), files, |files| Mesh::load(choice, files))
}

/// Points an error that has no place of its own at the line that names its file.
fn named_here(error: Diagnostic, span: &Span) -> Diagnostic {
    if error.labels.is_empty() {
        error.at(span.clone(), "named here")
    } else {
        error
    }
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
        let Caches {
            shaders,
            stand_ins,
            meshes,
            meshes_with_uvs,
            maps,
            pixels,
        } = &mut self.caches;
        shaders.sweep(good);
        stand_ins.sweep(good);
        meshes.sweep(good);
        meshes_with_uvs.sweep(good);
        maps.sweep(good);
        pixels.sweep(good);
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
            (Err(error), Some(last)) if error.code == "file-missing" => Err(last),
            (found, _) => Ok(found?),
        };
        let source = source.unwrap_or_else(|last| {
            let warning = Diagnostic::warning(
                "config-gone",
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
        let mut builder = build::Builder::new(request, config, main, &mut loader)?;
        let shaders = builder.shaders(main);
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
            checks.extend(kept.filter(|check| !checks.contains(check)));
            builder.uses_contract &= !is_replaced;
        }
        let (plan, warnings) = builder.build(Facts {
            shader: request.shader.clone(),
            shaders,
            config: source,
            checks,
            ..Facts::default()
        })?;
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
        contract::check(layout, &build::lights_of(config), config)?,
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
    let lights = build::lights_of(&config);
    let (rust, _) = contract::rust_side(layout, &lights, 0.0)?;
    Some((
        Partner {
            layout: rust,
            rules: crate::layout::Rules::Encase,
        },
        contract::check(layout, &lights, &config).err(),
    ))
}
