//! Gives each WGSL struct its verdict: finds its partner, and compares the two.

mod choice;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::options::Pair;
use super::pairing::{Candidates, Index, Search};
use super::report::{Finding, Judged, Partner, Position, Report, Verdict};
use super::survey::{BufferUse, ShaderFacts, Survey};
use super::types::{Measurer, Unknown};
use crate::diagnostic::{Code, Diagnostic};
use crate::layout::{Comparison, Layout, Rules, SourceCache, rows};
use crate::shader::{Outline, Use, WgslStruct};
use crate::source::Span;
use choice::{Choice, Chosen, Subject, choose};

/// Judges every struct of the survey that needs a partner.
pub(super) fn judge(survey: &Survey, index: &Index, pairs: &[Pair]) -> Report {
    let skipped_files = index.problems.iter().cloned().map(Finding::SkippedFile);
    let mut judge = Judge {
        survey,
        index,
        pairs,
        measurer: Measurer::new(&index.project),
        sources: SourceCache::default(),
        findings: skipped_files.collect(),
        implied_partners: HashMap::new(),
        reported_places: HashSet::new(),
    };
    let mut structs = vec![];
    for shader in &survey.shaders {
        structs.extend(judge.judge_shader(shader));
    }
    judge.refuse_unused_pairs();
    Report::new(structs, judge.findings)
}

/// The state of one audit.
struct Judge<'a> {
    survey: &'a Survey,
    index: &'a Index,
    pairs: &'a [Pair],
    measurer: Measurer<'a>,
    sources: SourceCache,
    findings: Vec<Finding>,
    /// The partners that follow from those of outer structs, in the shader at hand, by
    /// the names of the WGSL structs.
    implied_partners: HashMap<String, Partner>,
    /// For each difference that has been reported, the places of its labels.
    reported_places: HashSet<Vec<Position>>,
}

impl Judge<'_> {
    /// The verdicts on a shader's structs, in the order of their declarations.
    fn judge_shader(&mut self, shader: &ShaderFacts) -> Vec<Judged> {
        // A struct's partner settles the partners of the structs inside it, so the outer
        // ones go first.
        let mut structs: Vec<_> = shader.structs.iter().collect();
        structs.sort_by_cached_key(|wgsl| Reverse(wgsl.layout.as_deref().map_or(0, nesting_depth)));
        self.implied_partners.clear();

        let search = Search::new(self.index, &shader.canonical_path);
        let mut judged = vec![];
        for wgsl in structs {
            if let Some(verdict) = self.judge_struct(wgsl, &shader.outline, &search) {
                let name = wgsl.name.clone();
                judged.push(Judged { name, verdict });
            }
        }
        judged.sort_by_key(|judged| judged.name.range.start);
        judged
    }

    /// Gives no verdict if the struct needs no partner, or if the partner that the user
    /// has named does not exist.
    fn judge_struct(
        &mut self,
        wgsl: &WgslStruct,
        outline: &Outline,
        search: &Search,
    ) -> Option<Verdict> {
        let buffer_use = self.survey.use_of(wgsl);
        let named = NamedPartner::of(wgsl, outline, self.pairs);
        let needs_partner = match (buffer_use.usage, &named) {
            (Use::Varying, _) => false,
            (_, Some(named)) => !named.says_none(),
            (usage, None) => usage != Use::Local,
        };
        if !needs_partner {
            return None;
        }
        if let Some(deviation) = &wgsl.align_warning {
            self.findings.push(Finding::NagaDeviates(deviation.clone()));
        }
        let Some(named) = named else {
            return self.judge_by_search(wgsl, buffer_use, search);
        };
        let Some(candidates) = search.by_path(&named.path) else {
            self.findings.push(Finding::BadPair(named.not_found()));
            return None;
        };
        Some(self.judge_candidates(wgsl, buffer_use, &candidates))
    }

    /// Judges a struct whose partner the user has not named.
    fn judge_by_search(
        &mut self,
        wgsl: &WgslStruct,
        buffer_use: BufferUse,
        search: &Search,
    ) -> Option<Verdict> {
        if let Some(partner) = self.implied_partners.get(wgsl.name.text())
            && let Ok(layout) = &self.survey.layout_of(wgsl)
        {
            let chosen = Chosen {
                partner: partner.clone(),
                repr_c_layout: None,
            };
            return Some(self.compare(Subject { layout, buffer_use }, chosen));
        }
        let is_unused = buffer_use.usage == Use::Unused;
        if let Some(mut candidates) = search.by_likeness(wgsl) {
            // A struct that no buffer is known to hold may have no partner at all.
            candidates.is_sure &= !is_unused;
            match self.judge_candidates(wgsl, buffer_use, &candidates) {
                Verdict::NoPartner => {}
                verdict => return Some(verdict),
            }
        }
        // A struct that only wraps an array is a slice in Rust.
        if is_unused || wgsl.layout.as_deref().is_ok_and(only_wraps_an_array) {
            return None;
        }
        // The partner may lack its `#[repr(C)]`. The failure to measure it then says so.
        if let Some(id) = search.without_layout_attribute(wgsl)
            && let Err(unknown) = self.measurer.layout(id, Rules::ReprC)
        {
            return Some(Verdict::Unjudged(unknown));
        }
        Some(Verdict::NoPartner)
    }

    fn judge_candidates(
        &mut self,
        wgsl: &WgslStruct,
        buffer_use: BufferUse,
        candidates: &Candidates,
    ) -> Verdict {
        let layout = &match self.survey.layout_of(wgsl) {
            Ok(layout) => layout,
            Err(cause) => return Verdict::Unjudged(Unknown::from(&cause.message)),
        };
        let subject = Subject { layout, buffer_use };
        match choose(subject, candidates, &self.index.project, &mut self.measurer) {
            Choice::Made(chosen) => self.compare(subject, chosen),
            Choice::Unclear(unknown) => Verdict::Unjudged(unknown),
            Choice::NoneAlike => Verdict::NoPartner,
        }
    }

    /// Compares a struct with its partner, and reports their difference.
    fn compare(&mut self, subject: Subject, chosen: Chosen) -> Verdict {
        self.note_implied_partners(subject.layout, &chosen.partner);
        let Some(difference) = self.difference(subject, &chosen) else {
            return Verdict::Matches(chosen.partner);
        };
        let verdict = if difference.is_error() {
            Verdict::Differs(chosen.partner)
        } else {
            Verdict::Matches(chosen.partner)
        };
        // A difference in an inner struct shows in the outer one too, at the same places.
        let labels = difference.labels.iter();
        let places = labels.map(|label| Position::of(&label.span)).collect();
        if self.reported_places.insert(places) {
            self.findings.push(Finding::Difference(difference));
        }
        verdict
    }

    /// Where two fields meet and both hold structs, those structs are partners too.
    fn note_implied_partners(&mut self, wgsl: &Layout, partner: &Partner) {
        for row in rows(wgsl, &partner.layout) {
            let Some((wgsl_field, rust_field)) = row.both() else {
                continue;
            };
            let inner_wgsl = wgsl_field.layout.innermost();
            let inner_rust = rust_field.layout.innermost();
            if inner_wgsl.has_fields() && inner_rust.has_fields() {
                let implied = Partner {
                    layout: inner_rust.clone(),
                    rules: partner.rules,
                };
                self.implied_partners
                    .insert(inner_wgsl.name.clone(), implied);
            }
        }
    }

    /// The diagnostic for a struct and its partner, with its fixes, unless the two agree.
    fn difference(&mut self, subject: Subject, chosen: &Chosen) -> Option<Diagnostic> {
        let comparison = subject.against(&chosen.partner);
        // Only a fix needs the existing structs, so they are not looked for without one.
        if comparison.is_clean() {
            return None;
        }
        let mut existing_structs = BTreeMap::new();
        if let Some(partner_name) = &chosen.partner.layout.span {
            let rules = chosen.rules_for_fixes();
            self.find_existing_structs(subject.layout, partner_name, rules, &mut existing_structs);
        }
        let existing_structs: Vec<_> = existing_structs.into_values().flatten().collect();
        let with_fixes = Comparison {
            repr_c_layout: chosen.repr_c_layout.as_ref(),
            existing_structs: &existing_structs,
            ..comparison
        };
        with_fixes.finding(&mut self.sources)
    }

    /// For each struct inside `wgsl`, looks for the Rust struct of the same name that is
    /// nearest to the partner. `found` also has the names that were looked for in vain.
    fn find_existing_structs(
        &mut self,
        wgsl: &Layout,
        partner_name: &Span,
        rules: Rules,
        found: &mut BTreeMap<String, Option<Arc<Layout>>>,
    ) {
        for field in wgsl.fields() {
            let inner = field.layout.innermost();
            if !inner.has_fields() || found.contains_key(&inner.name) {
                continue;
            }
            let partner_file = &partner_name.source.path;
            let namesake = match self.index.nearest_named(&inner.name, partner_file) {
                // The partner cannot hold itself.
                Some(id) if self.index.project.span(id) != *partner_name => {
                    self.measurer.layout(id, rules).ok()
                }
                _ => None,
            };
            found.insert(inner.name.clone(), namesake);
            self.find_existing_structs(inner, partner_name, rules, found);
        }
    }

    /// Reports each `--pair` that is about no struct of the survey.
    fn refuse_unused_pairs(&mut self) {
        for pair in self.pairs {
            if self.survey.structs().any(|wgsl| pair.is_about(&wgsl.name)) {
                continue;
            }
            let names: BTreeSet<_> = self.survey.structs().map(|wgsl| wgsl.name.text()).collect();
            let message = format!("`--pair` names `{}`, which no shader declares", pair.wgsl);
            let error = Diagnostic::error(Code::LayoutPair, message).suggest(&pair.wgsl, names);
            self.findings.push(Finding::BadPair(error));
        }
    }
}

/// A partner that the user has named, with `--pair` or with `// @rust(..)`.
struct NamedPartner {
    path: String,
    /// Where an error about it points.
    span: Span,
}

impl NamedPartner {
    /// The last `--pair` about the struct wins, and any of them wins over a comment.
    fn of(wgsl: &WgslStruct, outline: &Outline, pairs: &[Pair]) -> Option<Self> {
        if let Some(pair) = pairs.iter().rfind(|pair| pair.is_about(&wgsl.name)) {
            return Some(Self {
                path: pair.rust.clone(),
                span: wgsl.name.clone(),
            });
        }
        let span = outline.annotation(wgsl.name.range.start, "rust")?;
        let path = span.text().trim_matches(['(', ')']).trim().to_owned();
        Some(Self { path, span })
    }

    /// Whether the user says that the struct has no partner.
    fn says_none(&self) -> bool {
        self.path == "none"
    }

    fn not_found(self) -> Diagnostic {
        let message = format!("the Rust source has no `{}`", self.path);
        Diagnostic::error(Code::LayoutPair, message)
            .at(self.span, "")
            .help("correct the name, or add its crate with `--rust`")
    }
}

fn only_wraps_an_array(layout: &Layout) -> bool {
    match layout.fields() {
        [only] => only.layout.is_array(),
        _ => false,
    }
}

/// How many levels of structs a type has, itself included.
fn nesting_depth(layout: &Layout) -> usize {
    layout
        .fields()
        .iter()
        .map(|field| 1 + nesting_depth(field.layout.innermost()))
        .max()
        .unwrap_or(0)
}
