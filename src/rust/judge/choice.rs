//! Measures the candidates for a struct's partner, and decides whether to trust one.
//!
//! A candidate that is not sure to be the partner can give a match, but never an error.
//! If it differs, the struct is left unjudged.

use std::sync::Arc;

use crate::layout::{Comparison, Layout, Rules, rows};
use crate::rust::pairing::Candidates;
use crate::rust::report::{NAME_THE_PARTNER, Partner};
use crate::rust::survey::BufferUse;
use crate::rust::types::{ItemId, Measurer, Project, Unknown};

/// The WGSL struct that is being judged.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub layout: &'a Arc<Layout>,
    pub buffer_use: BufferUse,
}

impl<'a> Subject<'a> {
    /// The comparison with `partner`, without what only a fix needs.
    pub fn against(self, partner: &'a Partner) -> Comparison<'a> {
        Comparison {
            wgsl: self.layout,
            rust: &partner.layout,
            rules: partner.rules,
            strictness: self.buffer_use.strictness(),
            in_uniform: self.buffer_use.in_uniform,
            repr_c_layout: None,
            existing_structs: &[],
        }
    }
}

/// What comes of measuring the candidates.
pub(super) enum Choice {
    Made(Chosen),
    /// A candidate cannot be measured, or a verdict on it could not be trusted.
    Unclear(Unknown),
    /// The candidates have a similar name, and nothing else in common with the struct.
    NoneAlike,
}

/// The struct to compare with.
pub(super) struct Chosen {
    pub partner: Partner,
    /// Its `repr(C)` layout, if both encase and bytemuck can write it.
    pub repr_c_layout: Option<Arc<Layout>>,
}

impl Chosen {
    /// The rules that a fix works by. They are `repr(C)`'s if it must suit both writers.
    pub fn rules_for_fixes(&self) -> Rules {
        match self.repr_c_layout {
            Some(_) => Rules::ReprC,
            None => self.partner.rules,
        }
    }
}

/// A Rust struct that may be the partner, measured by the rules that suit it best.
struct Candidate {
    id: ItemId,
    partner: Partner,
    fits: bool,
}

/// Chooses the first of the `candidates`, if all of them would lead to the same verdict.
pub(super) fn choose(
    subject: Subject,
    candidates: &Candidates,
    project: &Project,
    measurer: &mut Measurer,
) -> Choice {
    let mut measured = vec![];
    for id in &candidates.ids {
        let fits = |partner: &Partner| {
            subject.against(partner).fits()
                && (candidates.is_sure || !fits_too_easily(subject.layout, &partner.layout))
        };
        match measure(*id, project, measurer, fits) {
            Ok(candidate) => measured.push(candidate),
            Err(unknown) => return Choice::Unclear(unknown),
        }
    }
    if let Some(differing) = measured.iter().find(|candidate| !candidate.fits) {
        let differing = &differing.partner.layout;
        if let Some(fitting) = measured.iter().find(|candidate| candidate.fits) {
            return either_may_be_the_partner(&fitting.partner.layout, differing);
        }
        if !candidates.is_sure {
            return if candidates.shares_a_field {
                may_not_be_the_partner(differing)
            } else {
                Choice::NoneAlike
            };
        }
    }
    let Candidate { id, partner, .. } = measured.swap_remove(0);
    let has_two_writers = project.rules(id).len() > 1;
    let repr_c_layout = if has_two_writers {
        measurer.layout(id, Rules::ReprC).ok()
    } else {
        None
    };
    Choice::Made(Chosen {
        partner,
        repr_c_layout,
    })
}

/// A struct that both encase and bytemuck can write gets the benefit of the doubt: it is
/// taken by the first rules that fit, or else by the first that can measure it.
fn measure(
    id: ItemId,
    project: &Project,
    measurer: &mut Measurer,
    fits: impl Fn(&Partner) -> bool,
) -> Result<Candidate, Unknown> {
    let attempts = project.rules(id).into_iter().map(|rules| {
        let layout = measurer.layout(id, rules)?;
        let partner = Partner { layout, rules };
        let fits = fits(&partner);
        Ok(Candidate { id, partner, fits })
    });
    let rank = |attempt: &Result<Candidate, Unknown>| match attempt {
        Ok(Candidate { fits: true, .. }) => 0,
        Ok(Candidate { fits: false, .. }) => 1,
        Err(_) => 2,
    };
    attempts
        .min_by_key(rank)
        .expect("every struct has some rules")
}

/// Whether a fit is too likely to be chance to speak for a doubtful candidate.
fn fits_too_easily(wgsl: &Layout, rust: &Layout) -> bool {
    // Many a longer struct happens to start with the same bytes.
    let has_more_data = rust
        .fields()
        .iter()
        .any(|field| field.end() > wgsl.size && !field.is_padding());
    // A Rust struct may be the header before a runtime-sized array. Where the WGSL struct
    // has nothing before that array, any Rust struct would pass as its header.
    let passes_as_empty_header = wgsl.open_tail().is_some_and(|tail| tail.offset == 0)
        && !rust.has_open_tail()
        && !rows(wgsl, rust).iter().any(|row| row.by_name);
    has_more_data || passes_as_empty_header
}

fn either_may_be_the_partner(fitting: &Layout, differing: &Layout) -> Choice {
    let place = |layout: &Layout| match &layout.span {
        Some(span) => span.to_string(),
        None => String::new(),
    };
    let reason = format!(
        "it matches the struct at {} but not the one at {}, and either may be its partner",
        place(fitting),
        place(differing)
    );
    unclear(reason, differing)
}

fn may_not_be_the_partner(differing: &Layout) -> Choice {
    let name = &differing.name;
    let reason = format!("it differs from `{name}`, which may not be its partner");
    unclear(reason, differing)
}

fn unclear(reason: String, candidate: &Layout) -> Choice {
    Choice::Unclear(Unknown {
        reason,
        span: candidate.span.clone(),
        help: NAME_THE_PARTNER,
    })
}
