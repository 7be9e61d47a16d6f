//! The structs of shaders against those of a Rust project: which belong together, and whether they agree.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pairing::{self, Index};
use crate::diagnostic::{Code, Diagnostic, count};
use crate::layout::{Comparison, Layout, Rules, Shape, Strictness, rows};
use crate::rust::types::{ItemId, Measurer, Unknown};
use crate::shader::{
    BufferStruct, FileSet, Outline, Reads, Use, buffer_structs, type_uses, uniform_types,
};
use crate::source::Span;
use pairing::Partners;

const NAME_IT: &str = "name its partner with `// @rust(path::Type)`, or mark it `// @rust(none)`";

/// `--pair`: a WGSL struct, perhaps as `file.wgsl:Name`, and a Rust path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    pub wgsl: String,
    pub rust: String,
}

impl std::str::FromStr for Pair {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (wgsl, rust) = text
            .split_once('=')
            .ok_or("write it as WGSL=RUST, such as Camera=render::CameraUniform")?;
        Ok(Self {
            wgsl: wgsl.trim().into(),
            rust: rust.trim().into(),
        })
    }
}

impl Pair {
    fn names(&self, name: &Span) -> bool {
        let (file, own) = self.wgsl.rsplit_once(':').unwrap_or(("", &self.wgsl));
        own == name.text() && (file.is_empty() || name.source.path.ends_with(file))
    }
}

#[derive(Clone, Debug)]
pub struct Partner {
    pub layout: Arc<Layout>,
    pub rules: Rules,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Matches(Partner),
    Differs(Partner),
    /// There is a partner, or several, and no telling.
    Unjudged(Unknown),
    NoPartner,
}

#[derive(Clone, Debug)]
pub struct Judged {
    pub name: Span,
    pub verdict: Verdict,
}

#[derive(Debug, Default)]
pub struct Report {
    pub structs: Vec<Judged>,
    pub diagnostics: Vec<Diagnostic>,
    /// Where each struct is in `structs`, by its file and the start of its name.
    by_place: HashMap<(PathBuf, usize), usize>,
}

impl Judged {
    /// Why it could not be judged.
    pub fn doubt(&self) -> Option<Diagnostic> {
        let (reason, place, help) = match &self.verdict {
            Verdict::Unjudged(unknown) => {
                (unknown.reason.as_str(), unknown.span.clone(), unknown.help)
            }
            Verdict::NoPartner => ("no Rust struct looks like its partner", None, NAME_IT),
            _ => return None,
        };
        let message = format!("`{}` is not judged: {reason}", self.name.text());
        Some(
            Diagnostic::warning(Code::LayoutUnjudged, message)
                .at(self.name.clone(), "")
                .at(place, "in Rust")
                .help(help),
        )
    }
}

impl Report {
    pub fn verdict(&self, name: &Span) -> Option<&Verdict> {
        self.by_place
            .get(&key_of(name))
            .map(|index| &self.structs[*index].verdict)
    }

    /// How many match, differ, and could not be judged.
    pub fn totals(&self) -> [usize; 3] {
        let mut totals = [0; 3];
        for judged in &self.structs {
            totals[match judged.verdict {
                Verdict::Matches(_) => 0,
                Verdict::Differs(_) => 1,
                Verdict::Unjudged(_) | Verdict::NoPartner => 2,
            }] += 1;
        }
        totals
    }

    pub fn summary(&self) -> String {
        let [same, different, unjudged] = self.totals();
        format!(
            "{}: {same} match, {different} differ, {unjudged} could not be judged",
            count(self.structs.len(), "struct")
        )
    }
}

fn key_of(name: &Span) -> (PathBuf, usize) {
    (name.source.path.clone(), name.range.start)
}

/// How buffers hold a struct.
#[derive(Clone, Copy)]
struct BufferUse {
    usage: Use,
    in_uniform: bool,
}

impl BufferUse {
    fn demand(self) -> Strictness {
        if self.usage == Use::ArrayElement {
            Strictness::SameStride
        } else {
            Strictness::Readable
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            usage: self.usage.max(other.usage),
            in_uniform: self.in_uniform || other.in_uniform,
        }
    }
}

struct ShaderFacts {
    outline: Arc<Outline>,
    place: PathBuf,
    structs: Vec<BufferStruct>,
    /// The types that its buffers take from other files.
    imported: Vec<(String, BufferUse)>,
    reads: Reads,
    needs_others: bool,
}

/// Keeps what it has learnt of each shader until that changes.
#[derive(Default)]
pub struct Auditor {
    shaders: HashMap<PathBuf, Arc<ShaderFacts>>,
}

impl Auditor {
    pub fn audit(&mut self, outlines: &[Arc<Outline>], index: &Index, pairs: &[Pair]) -> Report {
        self.audit_among(outlines, &[], index, pairs)
    }

    /// The structs of `neighbours` are not judged. Those files only show how the ones of `outlines` are used.
    pub fn audit_among(
        &mut self,
        outlines: &[Arc<Outline>],
        neighbours: &[Arc<Outline>],
        index: &Index,
        pairs: &[Pair],
    ) -> Report {
        let all = [outlines, neighbours].concat();
        let set = FileSet::new(&all);
        let shaders: Vec<_> = outlines
            .iter()
            .map(|outline| self.facts(outline, &set))
            .collect();
        self.shaders = shaders
            .iter()
            .map(|facts| (facts.outline.source.path.clone(), facts.clone()))
            .collect();

        let mut reads = Reads::default();
        let mut uses_elsewhere = HashMap::new();
        for facts in &shaders {
            reads.add(&facts.reads);
            note_uses_elsewhere(&facts.outline, &facts.imported, &set, &mut uses_elsewhere);
        }
        for outline in neighbours {
            reads.add(&Reads::of_file(outline, &set));
            note_uses_elsewhere(outline, &imported_types(outline), &set, &mut uses_elsewhere);
        }

        let mut judge = Judge {
            index,
            measurer: Measurer::new(&index.project),
            reads,
            report: Report::default(),
            implied: HashMap::new(),
            reported: HashSet::new(),
        };
        judge.report.diagnostics.clone_from(&index.problems);
        for facts in &shaders {
            // A struct's partner settles those of the structs inside it, so the outer ones go first.
            let mut structs: Vec<_> = facts.structs.iter().collect();
            structs.sort_by_cached_key(|one| {
                std::cmp::Reverse(one.layout.as_ref().map_or(0, |layout| depth(layout)))
            });
            judge.implied.clear();
            let first = judge.report.structs.len();
            for one in structs {
                let mut buffer_use = BufferUse {
                    usage: one.usage,
                    in_uniform: one.in_uniform,
                };
                if let Some(elsewhere) = uses_elsewhere.get(&key_of(&one.name))
                    && one.usage != Use::Varying
                {
                    buffer_use = buffer_use.or(*elsewhere);
                }
                judge.judge(
                    one,
                    buffer_use,
                    facts,
                    pairs.iter().rfind(|pair| pair.names(&one.name)),
                );
            }
            judge.report.structs[first..].sort_by_key(|judged| judged.name.range.start);
        }
        let mut report = judge.report;
        report.by_place = report
            .structs
            .iter()
            .enumerate()
            .map(|(index, one)| (key_of(&one.name), index))
            .collect();
        report
    }

    /// The `--pair` options that named no struct in the last audit.
    pub fn idle_pairs(&self, pairs: &[Pair]) -> Vec<Diagnostic> {
        let all = || {
            self.shaders
                .values()
                .flat_map(|facts| &facts.structs)
                .map(|one| &one.name)
        };
        let idle = pairs
            .iter()
            .filter(|pair| !all().any(|name| pair.names(name)));
        let refuse = |pair: &Pair| {
            let names: std::collections::BTreeSet<_> = all().map(Span::text).collect();
            Diagnostic::error(
                Code::LayoutPair,
                format!("`--pair` names `{}`, which no shader declares", pair.wgsl),
            )
            .suggest(&pair.wgsl, names)
        };
        idle.map(refuse).collect()
    }

    fn facts<'a>(&self, outline: &'a Arc<Outline>, set: &FileSet<'a>) -> Arc<ShaderFacts> {
        let path = &outline.source.path;
        if let Some(known) = self
            .shaders
            .get(path)
            .filter(|known| Arc::ptr_eq(&known.outline, outline) && !known.needs_others)
        {
            return known.clone();
        }
        let needs_others = std::cell::Cell::new(false);
        let elsewhere = |name: &str| {
            needs_others.set(true);
            set.sources_of(name, outline)
        };
        let structs = buffer_structs(outline, &elsewhere);
        let reads = Reads::of_file(outline, set);
        Arc::new(ShaderFacts {
            outline: outline.clone(),
            place: place_of(path),
            structs,
            imported: imported_types(outline),
            needs_others: needs_others.get() || reads.needs_others,
            reads,
        })
    }
}

fn imported_types(outline: &Outline) -> Vec<(String, BufferUse)> {
    let in_uniforms = uniform_types(outline);
    let imported = type_uses(outline)
        .into_iter()
        .filter(|(name, _)| outline.declaration(name).is_none());
    imported
        .map(|(name, usage)| {
            (
                name.to_owned(),
                BufferUse {
                    usage,
                    in_uniform: in_uniforms.contains(name),
                },
            )
        })
        .collect()
}

/// Notes how `user` holds each borrowed type, under the declaration that it most likely means.
fn note_uses_elsewhere(
    user: &Outline,
    imported: &[(String, BufferUse)],
    set: &FileSet,
    uses_elsewhere: &mut HashMap<(PathBuf, usize), BufferUse>,
) {
    for (name, buffer_use) in imported {
        for declarer in set.sources_of(name, user) {
            for declaration in declarer.declarations_of(name) {
                let known = uses_elsewhere
                    .entry(key_of(&declarer.span(&declaration.name)))
                    .or_insert(*buffer_use);
                *known = known.or(*buffer_use);
            }
        }
    }
}

/// A path that can be compared with others, whichever way it was given.
pub(super) fn place_of(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn depth(layout: &Layout) -> usize {
    layout
        .fields()
        .iter()
        .map(|field| 1 + depth(field.layout.innermost()))
        .max()
        .unwrap_or(0)
}

/// A Rust struct that may be the partner, by the rules that fit it best.
struct Candidate {
    partner: Partner,
    fits: bool,
    /// Its `repr(C)` layout, if both encase and bytemuck can write it.
    repr_c_layout: Option<Arc<Layout>>,
}

struct Judge<'a> {
    index: &'a Index,
    measurer: Measurer<'a>,
    reads: Reads,
    report: Report,
    /// By the WGSL name, for the shader at hand.
    implied: HashMap<String, Partner>,
    /// The places of each finding so far.
    reported: HashSet<Vec<(PathBuf, usize)>>,
}

impl Judge<'_> {
    fn judge(
        &mut self,
        one: &BufferStruct,
        buffer_use: BufferUse,
        shader: &ShaderFacts,
        pair: Option<&Pair>,
    ) {
        let usage = buffer_use.usage;
        let comment = shader.outline.annotation(one.name.range.start, "rust");
        let named = pair.map(|pair| pair.rust.as_str()).or(comment
            .as_ref()
            .map(|span| span.text().trim_matches(['(', ')']).trim()));
        if named == Some("none")
            || usage == Use::Varying
            || (usage == Use::Local && named.is_none())
        {
            return;
        }
        self.report.diagnostics.extend(one.dispute.clone());
        let one = &BufferStruct {
            layout: one.layout.clone().map(|layout| self.reads.mark(&layout)),
            ..one.clone()
        };
        let verdict = match (
            named,
            self.implied.get(one.name.text()).cloned(),
            &one.layout,
        ) {
            (None, Some(partner), Ok(layout)) => self.conclude(layout, partner, None, buffer_use),
            (Some(path), ..) => match self.index.named(path, &shader.place) {
                Some(partners) => self.choose(one, &partners, buffer_use),
                None => {
                    let place = comment
                        .clone()
                        .filter(|_| pair.is_none())
                        .unwrap_or(one.name.clone());
                    let error = Diagnostic::error(
                        Code::LayoutPair,
                        format!("the Rust source has no `{path}`"),
                    )
                    .at(place, "");
                    return self
                        .report
                        .diagnostics
                        .push(error.help("correct the name, or add its crate with `--rust`"));
                }
            },
            _ => match self.index.partners(one, &shader.place) {
                Some(partners) => self.choose(
                    one,
                    &Partners {
                        sure: partners.sure && usage != Use::Unused,
                        ..partners
                    },
                    buffer_use,
                ),
                None => Verdict::NoPartner,
            },
        };
        // A struct that only wraps an array is a slice in Rust.
        let is_wrapper = |layout: &Arc<Layout>| matches!(layout.fields(), [only] if matches!(only.layout.shape, Shape::Array { .. }));
        if matches!(verdict, Verdict::NoPartner)
            && (usage == Use::Unused || one.layout.as_ref().is_ok_and(is_wrapper))
        {
            return;
        }
        let unmarked = matches!(verdict, Verdict::NoPartner)
            .then(|| self.index.unmarked(one, &shader.place))
            .flatten();
        let verdict = unmarked
            .and_then(|id| self.measurer.layout(id, Rules::ReprC).err())
            .map_or(verdict, Verdict::Unjudged);
        self.report.structs.push(Judged {
            name: one.name.clone(),
            verdict,
        });
    }

    fn choose(
        &mut self,
        one: &BufferStruct,
        partners: &Partners,
        buffer_use: BufferUse,
    ) -> Verdict {
        let layout = match &one.layout {
            Ok(layout) => layout,
            Err(reason) => return Verdict::Unjudged(reason.into()),
        };

        let measured = partners
            .ids
            .iter()
            .map(|id| self.measure(*id, layout, buffer_use, partners.sure))
            .collect::<Result<Vec<_>, _>>();
        let measured = match measured {
            Ok(measured) => measured,
            Err(unknown) => return Verdict::Unjudged(unknown),
        };
        let doubt = |reason: String, partner: &Partner| {
            Verdict::Unjudged(Unknown {
                reason,
                span: partner.layout.span.clone(),
                help: NAME_IT,
            })
        };
        let first_that = |fits: bool| {
            measured
                .iter()
                .find(|one| one.fits == fits)
                .map(|one| &one.partner)
        };
        match (first_that(true), first_that(false)) {
            (Some(fitting), Some(other)) => {
                let places = [fitting, other].map(|partner| {
                    partner
                        .layout
                        .span
                        .as_ref()
                        .map(ToString::to_string)
                        .unwrap_or_default()
                });
                doubt(
                    format!(
                        "it matches the struct at {} but not the one at {}, and either may be its partner",
                        places[0], places[1]
                    ),
                    other,
                )
            }
            (None, Some(_)) if !partners.sure && !partners.share_a_field => Verdict::NoPartner,
            (None, Some(other)) if !partners.sure => doubt(
                format!(
                    "it differs from `{}`, which may not be its partner",
                    other.layout.name
                ),
                other,
            ),
            _ => self.conclude(
                layout,
                measured[0].partner.clone(),
                measured[0].repr_c_layout.as_ref(),
                buffer_use,
            ),
        }
    }

    /// A struct that both encase and bytemuck can write gets the benefit of the doubt.
    fn measure(
        &mut self,
        id: ItemId,
        wgsl: &Arc<Layout>,
        buffer_use: BufferUse,
        sure: bool,
    ) -> Result<Candidate, Unknown> {
        let all_rules = self.index.project.rules(id);
        let repr_c_layout = if all_rules.len() > 1 {
            self.measurer.layout(id, Rules::ReprC).ok()
        } else {
            None
        };
        let one = |rules| {
            let partner = Partner {
                layout: self.measurer.layout(id, rules)?,
                rules,
            };
            // A doubtful partner with more data than the WGSL struct is too likely to fit by chance.
            let goes_on = partner
                .layout
                .fields()
                .iter()
                .any(|field| field.end() > wgsl.size && !field.is_padding());
            // Any struct would pass as the head of a buffer that has none.
            let is_no_head = wgsl.open_tail().is_some_and(|(offset, _)| offset == 0)
                && partner.layout.open_tail().is_none()
                && !rows(wgsl, &partner.layout).iter().any(|row| row.by_name);
            let fits =
                comparison(wgsl, &partner, buffer_use).fits() && (sure || !(goes_on || is_no_head));
            Ok(Candidate {
                partner,
                fits,
                repr_c_layout: repr_c_layout.clone(),
            })
        };
        let mut all: Vec<_> = all_rules.into_iter().map(one).collect();
        all.sort_by_key(|measured| {
            std::cmp::Reverse(measured.as_ref().ok().map(|candidate| candidate.fits))
        });
        all.remove(0)
    }

    fn conclude(
        &mut self,
        wgsl: &Arc<Layout>,
        partner: Partner,
        repr_c_layout: Option<&Arc<Layout>>,
        buffer_use: BufferUse,
    ) -> Verdict {
        for (ours, theirs) in rows(wgsl, &partner.layout)
            .iter()
            .filter_map(|row| row.wgsl.zip(row.rust))
        {
            let (ours, theirs) = (ours.layout.innermost(), theirs.layout.innermost());
            if !ours.fields().is_empty() && !theirs.fields().is_empty() {
                self.implied.insert(
                    ours.name.clone(),
                    Partner {
                        layout: theirs.clone(),
                        ..partner
                    },
                );
            }
        }
        if comparison(wgsl, &partner, buffer_use).is_clean() {
            return Verdict::Matches(partner);
        }
        let mut namesakes = HashMap::new();
        self.find_namesakes(
            wgsl,
            &partner,
            if repr_c_layout.is_some() {
                Rules::ReprC
            } else {
                partner.rules
            },
            &mut namesakes,
        );
        let namesakes = &namesakes.into_values().flatten().collect::<Vec<_>>();
        let Some(finding) = (Comparison {
            repr_c_layout,
            namesakes,
            ..comparison(wgsl, &partner, buffer_use)
        })
        .finding() else {
            return Verdict::Matches(partner);
        };
        let verdict = if finding.is_error() {
            Verdict::Differs(partner)
        } else {
            Verdict::Matches(partner)
        };
        // A difference in an inner struct shows in the outer one too.
        if self.reported.insert(
            finding
                .labels
                .iter()
                .map(|label| key_of(&label.span))
                .collect(),
        ) {
            self.report.diagnostics.push(finding);
        }
        verdict
    }

    /// For each struct inside `wgsl`, the Rust struct of that name that is nearest to `partner`.
    fn find_namesakes(
        &mut self,
        wgsl: &Layout,
        partner: &Partner,
        rules: Rules,
        found: &mut HashMap<String, Option<Arc<Layout>>>,
    ) {
        let Some(near) = &partner.layout.span else {
            return;
        };
        for inner in wgsl.fields().iter().map(|field| field.layout.innermost()) {
            if !inner.fields().is_empty() && !found.contains_key(&inner.name) {
                // The partner cannot hold itself.
                let is_other = |id: &ItemId| self.index.project.span(*id) != *near;
                let nearest = self
                    .index
                    .nearest_named(&inner.name, &near.source.path)
                    .filter(is_other);
                found.insert(
                    inner.name.clone(),
                    nearest.and_then(|id| self.measurer.layout(id, rules).ok()),
                );
                self.find_namesakes(inner, partner, rules, found);
            }
        }
    }
}

fn comparison<'a>(
    wgsl: &'a Arc<Layout>,
    partner: &'a Partner,
    buffer_use: BufferUse,
) -> Comparison<'a> {
    Comparison {
        wgsl,
        rust: &partner.layout,
        rules: partner.rules,
        strictness: buffer_use.demand(),
        in_uniform: buffer_use.in_uniform,
        repr_c_layout: None,
        namesakes: &[],
    }
}
