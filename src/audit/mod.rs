//! The structs of shaders against those of a Rust project: which belong together, and whether they agree.

mod gather;
mod pairing;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use gather::{Gatherer, RustOptions};

use crate::diagnostic::{Diagnostic, count};
use crate::layout::rust::{ItemId, Measurer, Unknown};
use crate::layout::{Demand, Difference, Layout, Rules, Shape, compare, rows};
use crate::shader::{BufferStruct, Outline, Use, buffer_structs, type_uses};
use crate::source::Span;
pub use pairing::Index;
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
        let (wgsl, rust) = text.split_once('=').ok_or("write it as WGSL=RUST, such as Camera=render::CameraUniform")?;
        Ok(Self { wgsl: wgsl.trim().into(), rust: rust.trim().into() })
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
}

impl Judged {
    /// Why it could not be judged.
    pub fn doubt(&self) -> Option<Diagnostic> {
        let (reason, place, help) = match &self.verdict {
            Verdict::Unjudged(unknown) => (unknown.reason.as_str(), unknown.span.clone(), unknown.help),
            Verdict::NoPartner => ("no Rust struct looks like its partner", None, NAME_IT),
            _ => return None,
        };
        let message = format!("`{}` is not judged: {reason}", self.name.text());
        Some(Diagnostic::warning("layout-unjudged", message).at(self.name.clone(), "").at(place, "in Rust").help(help))
    }
}

impl Report {
    pub fn verdict(&self, name: &Span) -> Option<&Verdict> {
        let same = |judged: &&Judged| judged.name.range == name.range && judged.name.source.path == name.source.path;
        self.structs.iter().find(same).map(|judged| &judged.verdict)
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

struct ShaderFacts {
    outline: Arc<Outline>,
    place: PathBuf,
    structs: Vec<BufferStruct>,
    /// The types that its buffers take from other files.
    borrowed: Vec<(String, Use)>,
    needs_others: bool,
}

/// Keeps what it has learnt of each shader until that changes.
#[derive(Default)]
pub struct Auditor {
    shaders: HashMap<PathBuf, Arc<ShaderFacts>>,
}

impl Auditor {
    pub fn audit(&mut self, outlines: &[Arc<Outline>], index: &Index, pairs: &[Pair]) -> Report {
        let shaders: Vec<_> = outlines.iter().map(|outline| self.facts(outline, outlines)).collect();
        self.shaders = shaders.iter().map(|facts| (facts.outline.source.path.clone(), facts.clone())).collect();
        let mut borrowed = HashMap::<&str, Use>::new();
        for (name, usage) in shaders.iter().flat_map(|facts| &facts.borrowed) {
            borrowed.entry(name).and_modify(|most| *most = (*most).max(*usage)).or_insert(*usage);
        }
        let mut judge = Judge {
            index,
            measurer: Measurer::new(&index.project),
            report: Report::default(),
            implied: HashMap::new(),
        };
        judge.report.diagnostics.clone_from(&index.problems);
        for facts in &shaders {
            // A struct's partner settles those of the structs inside it, so the outer ones go first.
            let mut structs: Vec<_> = facts.structs.iter().collect();
            structs.sort_by_key(|one| std::cmp::Reverse(one.layout.as_ref().map_or(0, |layout| depth(layout, 8))));
            judge.implied.clear();
            let first = judge.report.structs.len();
            for one in structs {
                let elsewhere = borrowed.get(one.name.text()).filter(|_| one.usage != Use::Varying);
                let pair = pairs.iter().rfind(|pair| pair.names(&one.name));
                judge.judge(one, elsewhere.map_or(one.usage, |usage| one.usage.max(*usage)), facts, pair);
            }
            judge.report.structs[first..].sort_by_key(|judged| judged.name.range.start);
        }
        judge.report
    }

    /// The `--pair` options that named no struct in the last audit.
    pub fn idle_pairs(&self, pairs: &[Pair]) -> Vec<Diagnostic> {
        let all = || self.shaders.values().flat_map(|facts| &facts.structs).map(|one| &one.name);
        let idle = pairs.iter().filter(|pair| !all().any(|name| pair.names(name)));
        let refuse = |pair: &Pair| {
            let names: std::collections::BTreeSet<_> = all().map(Span::text).collect();
            Diagnostic::error("layout-pair", format!("`--pair` names `{}`, which no shader declares", pair.wgsl))
                .suggest(&pair.wgsl, names)
        };
        idle.map(refuse).collect()
    }

    fn facts(&self, outline: &Arc<Outline>, all: &[Arc<Outline>]) -> Arc<ShaderFacts> {
        let path = &outline.source.path;
        if let Some(known) =
            self.shaders.get(path).filter(|known| Arc::ptr_eq(&known.outline, outline) && !known.needs_others)
        {
            return known.clone();
        }
        let needs_others = std::cell::Cell::new(false);
        let elsewhere = |name: &str| {
            needs_others.set(true);
            let declaring = all.iter().filter(|other| other.declaration(name).is_some());
            crate::layout::rust::best(declaring, |other| crate::layout::rust::shared_folders(&other.source.path, path))
        };
        let structs = buffer_structs(outline, &elsewhere);
        let borrowed = type_uses(outline).into_iter().filter(|(name, _)| outline.declaration(name).is_none());
        let borrowed = borrowed.map(|(name, usage)| (name.to_owned(), usage)).collect();
        Arc::new(ShaderFacts {
            outline: outline.clone(),
            place: place_of(path),
            structs,
            borrowed,
            needs_others: needs_others.get(),
        })
    }
}

/// A path that can be compared with others, whichever way it was given.
fn place_of(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn innermost(layout: &Arc<Layout>) -> &Arc<Layout> {
    if let Shape::Array { element, .. } = &layout.shape { innermost(element) } else { layout }
}

fn depth(layout: &Layout, most: usize) -> usize {
    let inner = layout.fields().iter().filter(|_| most > 0).map(|field| 1 + depth(innermost(&field.layout), most - 1));
    inner.max().unwrap_or(0)
}

struct Judge<'a> {
    index: &'a Index,
    measurer: Measurer<'a>,
    report: Report,
    /// By the WGSL name, for the shader at hand.
    implied: HashMap<String, Partner>,
}

impl Judge<'_> {
    fn judge(&mut self, one: &BufferStruct, usage: Use, shader: &ShaderFacts, pair: Option<&Pair>) {
        let comment = shader.outline.annotation(one.name.range.start, "rust");
        let named = pair
            .map(|pair| pair.rust.as_str())
            .or(comment.as_ref().map(|span| span.text().trim_matches(['(', ')']).trim()));
        if named == Some("none") || usage == Use::Varying || (usage == Use::Local && named.is_none()) {
            return;
        }
        self.report.diagnostics.extend(one.dispute.clone());
        let demand = if usage == Use::ArrayElement { Demand::SameStride } else { Demand::Readable };
        let verdict = match (named, self.implied.get(one.name.text()).cloned(), &one.layout) {
            (None, Some(partner), Ok(layout)) => self.conclude(layout, partner, demand),
            (Some(path), ..) => match self.index.named(path, &shader.place) {
                Some(partners) => self.choose(one, &partners, demand),
                None => {
                    let place = comment.clone().filter(|_| pair.is_none()).unwrap_or(one.name.clone());
                    let error =
                        Diagnostic::error("layout-pair", format!("the Rust source has no `{path}`")).at(place, "");
                    return self
                        .report
                        .diagnostics
                        .push(error.help("correct the name, or add its crate with `--rust`"));
                }
            },
            _ => match self.index.partners(one, &shader.place) {
                Some(partners) => {
                    self.choose(one, &Partners { sure: partners.sure && usage != Use::Unused, ..partners }, demand)
                }
                None => Verdict::NoPartner,
            },
        };
        // A struct that only wraps an array is a slice in Rust.
        let is_wrapper = |layout: &Arc<Layout>| matches!(layout.fields(), [only] if matches!(only.layout.shape, Shape::Array { .. }));
        if matches!(verdict, Verdict::NoPartner) && (usage == Use::Unused || one.layout.as_ref().is_ok_and(is_wrapper))
        {
            return;
        }
        let unmarked = matches!(verdict, Verdict::NoPartner).then(|| self.index.unmarked(one, &shader.place)).flatten();
        let verdict =
            unmarked.and_then(|id| self.measurer.layout(id, Rules::ReprC).err()).map_or(verdict, Verdict::Unjudged);
        self.report.structs.push(Judged { name: one.name.clone(), verdict });
    }

    fn choose(&mut self, one: &BufferStruct, partners: &Partners, demand: Demand) -> Verdict {
        let layout = match &one.layout {
            Ok(layout) => layout,
            Err(reason) => return Verdict::Unjudged(reason.into()),
        };

        let measured = partners
            .ids
            .iter()
            .map(|id| self.measure(*id, layout, demand, partners.sure))
            .collect::<Result<Vec<_>, _>>();
        let measured = match measured {
            Ok(measured) => measured,
            Err(unknown) => return Verdict::Unjudged(unknown),
        };
        let doubt = |reason: String, partner: &Partner| {
            Verdict::Unjudged(Unknown { reason, span: partner.layout.span.clone(), help: NAME_IT })
        };
        match (measured.iter().find(|(_, fits)| *fits), measured.iter().find(|(_, fits)| !fits)) {
            (Some((fitting, _)), Some((other, _))) => {
                let places = [fitting, other]
                    .map(|partner| partner.layout.span.as_ref().map(ToString::to_string).unwrap_or_default());
                doubt(
                    format!(
                        "it matches the struct at {} but not the one at {}, and either may be its partner",
                        places[0], places[1]
                    ),
                    other,
                )
            }
            (None, Some(_)) if !partners.sure && !partners.share_a_field => Verdict::NoPartner,
            (None, Some((other, _))) if !partners.sure => {
                doubt(format!("it differs from `{}`, which may not be its partner", other.layout.name), other)
            }
            _ => self.conclude(layout, measured[0].0.clone(), demand),
        }
    }

    /// A struct that both encase and bytemuck can write gets the benefit of the doubt.
    fn measure(
        &mut self,
        id: ItemId,
        wgsl: &Arc<Layout>,
        demand: Demand,
        sure: bool,
    ) -> Result<(Partner, bool), Unknown> {
        let one = |rules| {
            let layout = self.measurer.layout(id, rules)?;
            let fits = compare(wgsl, &layout, demand).is_none_or(|difference| difference.is_harmless());
            // A doubtful partner with more data than the WGSL struct is too likely to fit by chance.
            let goes_on = layout.fields().iter().any(|field| field.end() > wgsl.size && !field.is_padding());
            Ok((Partner { layout, rules }, fits && (sure || !goes_on)))
        };
        let mut all: Vec<_> = self.index.project.rules(id).into_iter().map(one).collect();
        all.sort_by_key(|measured| std::cmp::Reverse(measured.as_ref().ok().map(|(_, fits)| *fits)));
        all.remove(0)
    }

    fn conclude(&mut self, wgsl: &Arc<Layout>, partner: Partner, demand: Demand) -> Verdict {
        for (ours, theirs) in rows(wgsl, &partner.layout).iter().filter_map(|row| row.wgsl.zip(row.rust)) {
            let (ours, theirs) = (innermost(&ours.layout), innermost(&theirs.layout));
            if !ours.fields().is_empty() && !theirs.fields().is_empty() {
                self.implied.insert(ours.name.clone(), Partner { layout: theirs.clone(), ..partner });
            }
        }
        let difference = compare(wgsl, &partner.layout, demand).filter(|difference| !difference.is_idle());
        if let Some(difference) = &difference {
            let finding =
                difference.describe(wgsl, &partner.layout, partner.rules).help(difference.smallest_fix(partner.rules));
            // A difference in an inner struct shows in the outer one too.
            if !self.report.diagnostics.iter().rev().take(16).any(|known| known.labels == finding.labels) {
                self.report.diagnostics.push(finding);
            }
        }
        if difference.as_ref().is_none_or(Difference::is_harmless) {
            Verdict::Matches(partner)
        } else {
            Verdict::Differs(partner)
        }
    }
}
