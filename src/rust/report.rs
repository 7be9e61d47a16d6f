//! What an audit has found, and which parts of that each command tells.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::types::Unknown;
use crate::diagnostic::{Code, Diagnostic, Severity, count};
use crate::layout::{Layout, Rules};
use crate::source::Span;

/// The help for any doubt about which struct is the partner.
pub(super) const NAME_THE_PARTNER: &str =
    "name its partner with `// @rust(path::Type)`, or mark it `// @rust(none)`";

/// The Rust struct that goes with a WGSL one.
#[derive(Clone, Debug)]
pub struct Partner {
    pub layout: Arc<Layout>,
    /// The rules that gave this layout.
    pub rules: Rules,
}

/// The outcome for one WGSL struct.
#[derive(Clone, Debug)]
pub enum Verdict {
    Matches(Partner),
    Differs(Partner),
    /// It may have a partner, but which one is unclear, or a side cannot be measured.
    Unjudged(Unknown),
    /// No Rust struct looks like it.
    NoPartner,
}

/// Something that an audit has to tell, apart from the structs that it could not judge.
#[derive(Debug)]
pub(super) enum Finding {
    /// A Rust file cannot be read or parsed, and was left out.
    SkippedFile(Diagnostic),
    /// naga lays a WGSL struct out otherwise than the specification does.
    NagaDeviates(Diagnostic),
    /// A `--pair` or a `// @rust(..)` names a struct that is not there.
    BadPair(Diagnostic),
    /// A struct differs from its partner. It is a warning if that may do no harm.
    Difference(Diagnostic),
}

impl Finding {
    fn diagnostic(&self) -> &Diagnostic {
        match self {
            Self::SkippedFile(diagnostic)
            | Self::NagaDeviates(diagnostic)
            | Self::BadPair(diagnostic)
            | Self::Difference(diagnostic) => diagnostic,
        }
    }
}

/// Which of the structs that could not be judged get a diagnostic.
#[derive(Clone, Copy)]
pub enum Doubts {
    /// A warning for each struct that may have a partner. A struct with no partner is no
    /// mistake in a scene that wgslive draws, since wgslive fills its buffer itself.
    AboutPartners,
    /// All of them, with this severity.
    All(Severity),
}

/// Where a span starts, in whichever version of its file.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Position {
    path: PathBuf,
    offset: usize,
}

impl Position {
    pub fn of(span: &Span) -> Self {
        Self {
            path: span.source.path.clone(),
            offset: span.range.start,
        }
    }
}

/// A WGSL struct and its verdict.
#[derive(Debug)]
pub(super) struct Judged {
    pub name: Span,
    pub verdict: Verdict,
}

impl Judged {
    /// Why the struct could not be judged, if it could not.
    fn doubt(&self) -> Option<Diagnostic> {
        let not_judged = |reason: &str| {
            let message = format!("`{}` is not judged: {reason}", self.name.text());
            Diagnostic::warning(Code::LayoutUnjudged, message).at(self.name.clone(), "")
        };
        match &self.verdict {
            Verdict::Matches(_) | Verdict::Differs(_) => None,
            Verdict::Unjudged(unknown) => Some(
                not_judged(&unknown.reason)
                    .at(unknown.span.clone(), "in Rust")
                    .help(unknown.help),
            ),
            Verdict::NoPartner => {
                Some(not_judged("no Rust struct looks like its partner").help(NAME_THE_PARTNER))
            }
        }
    }
}

/// How many structs have each kind of verdict.
#[derive(Default)]
struct Totals {
    matching: usize,
    differing: usize,
    unjudged: usize,
}

/// The verdicts and the findings of one audit. The default is that of no audit at all.
#[derive(Debug, Default)]
pub struct Report {
    structs: Vec<Judged>,
    findings: Vec<Finding>,
    /// The index in `structs`, by the position of the struct's name.
    indices: HashMap<Position, usize>,
}

impl Report {
    pub(super) fn new(structs: Vec<Judged>, findings: Vec<Finding>) -> Self {
        let indices = structs
            .iter()
            .enumerate()
            .map(|(index, judged)| (Position::of(&judged.name), index))
            .collect();
        Self {
            structs,
            findings,
            indices,
        }
    }

    /// The verdict on the struct that is declared as `name`. A struct that needs no
    /// partner has none.
    pub fn verdict(&self, name: &Span) -> Option<&Verdict> {
        let index = self.indices.get(&Position::of(name))?;
        Some(&self.structs[*index].verdict)
    }

    /// Every finding, and then the `doubts`.
    pub fn diagnostics(&self, doubts: Doubts) -> Vec<Diagnostic> {
        let findings = self.findings.iter().map(Finding::diagnostic);
        let mut diagnostics: Vec<_> = findings.cloned().collect();
        for judged in &self.structs {
            let severity = match (doubts, &judged.verdict) {
                (Doubts::All(severity), _) => severity,
                (Doubts::AboutPartners, Verdict::Unjudged(_)) => Severity::Warning,
                (Doubts::AboutPartners, _) => continue,
            };
            if let Some(doubt) = judged.doubt() {
                diagnostics.push(Diagnostic { severity, ..doubt });
            }
        }
        diagnostics
    }

    /// What the comparison with Rust has found, without the findings about WGSL alone.
    ///
    /// With `only`, a diagnostic is left out unless it points into one of those structs.
    /// A bad pair stays even then, since it may have been meant for one of them.
    pub fn comparison_diagnostics(&self, only: Option<&[Arc<Layout>]>) -> Vec<Diagnostic> {
        let is_wanted =
            |diagnostic: &Diagnostic| only.is_none_or(|structs| points_into(diagnostic, structs));
        let mut diagnostics = vec![];
        for finding in &self.findings {
            let is_told = match finding {
                Finding::NagaDeviates(_) => false,
                Finding::BadPair(_) => true,
                Finding::SkippedFile(found) | Finding::Difference(found) => is_wanted(found),
            };
            if is_told {
                diagnostics.push(finding.diagnostic().clone());
            }
        }
        let doubts = self.structs.iter().filter_map(Judged::doubt);
        diagnostics.extend(doubts.filter(is_wanted));
        diagnostics
    }

    /// Whether any struct was compared with a partner, whatever came of it.
    pub fn has_compared_any(&self) -> bool {
        let totals = self.totals();
        totals.matching + totals.differing > 0
    }

    /// One line that counts the verdicts.
    pub fn summary(&self) -> String {
        let Totals {
            matching,
            differing,
            unjudged,
        } = self.totals();
        let structs = count(self.structs.len(), "struct");
        format!("{structs}: {matching} match, {differing} differ, {unjudged} could not be judged")
    }

    fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for judged in &self.structs {
            match judged.verdict {
                Verdict::Matches(_) => totals.matching += 1,
                Verdict::Differs(_) => totals.differing += 1,
                Verdict::Unjudged(_) | Verdict::NoPartner => totals.unjudged += 1,
            }
        }
        totals
    }
}

/// The error for a WGSL struct that the user asked about, and whose layout is not known.
pub fn cannot_be_measured(name: &Span, cause: &Diagnostic) -> Diagnostic {
    let message = format!("`{}` cannot be measured: {}", name.text(), cause.message);
    Diagnostic::error(Code::LayoutUnjudged, message).at(name.clone(), "")
}

fn points_into(diagnostic: &Diagnostic, structs: &[Arc<Layout>]) -> bool {
    let mut spans = diagnostic.labels.iter().map(|label| &label.span);
    spans.any(|span| structs.iter().any(|layout| declares(layout, span)))
}

/// Whether `span` is the name of this struct, or of a field or a struct inside it.
fn declares(layout: &Layout, span: &Span) -> bool {
    let is_span = |name: &Option<Span>| {
        name.as_ref()
            .is_some_and(|name| name.range == span.range && name.source.path == span.source.path)
    };
    is_span(&layout.span)
        || layout
            .fields()
            .iter()
            .any(|field| is_span(&field.span) || declares(field.layout.innermost(), span))
}
