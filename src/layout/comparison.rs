//! The whole judgement of one pair of structs: whether they agree, the diagnostic if they
//! do not, and its fixes.

use std::sync::Arc;

use super::{
    Difference, Layout, Rules, SourceCache, Strictness, UniformFault, UniformRule, compare, fix,
    uniform_fault,
};
use crate::diagnostic::{Code, Diagnostic, Fix};

/// A WGSL struct, a Rust struct, and what is known about how they are used.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub wgsl: &'a Arc<Layout>,
    pub rust: &'a Arc<Layout>,
    /// The rules by which `rust` was measured.
    pub rules: Rules,
    pub strictness: Strictness,
    /// A `var<uniform>` holds the WGSL struct.
    pub in_uniform: bool,
    /// The `repr(C)` layout of the Rust struct, if both encase and bytemuck can write it.
    /// A fix must then keep both working.
    pub repr_c_layout: Option<&'a Arc<Layout>>,
    /// The Rust structs that have the same names as the structs inside the WGSL struct.
    /// A fix uses these as the types of new fields, and does not declare them again.
    pub existing_structs: &'a [Arc<Layout>],
}

impl Comparison<'_> {
    /// Whether there is no error. There may still be a warning.
    pub fn fits(&self) -> bool {
        let is_harmless = self.difference().is_none_or(|found| found.is_harmless());
        is_harmless && self.encase_panic().is_none()
    }

    /// Whether there is neither an error nor a warning.
    pub fn is_clean(&self) -> bool {
        self.difference().is_none() && self.encase_panic().is_none()
    }

    /// The error or the warning, with a `help:` line for each way to fix it.
    pub fn finding(&self, sources: &mut SourceCache) -> Option<Diagnostic> {
        let mut finding = self.describe()?;
        if self.in_uniform
            && let Some(fault) = uniform_fault(self.wgsl)
        {
            return Some(finding.help(self.advice_to_use_storage(&fault, sources)));
        }
        if let Some(Fix { advice, edits }) = fix::in_shader(self) {
            finding = finding.fix(advice, edits);
        }
        let Fix { advice, edits } = fix::in_rust(self, sources);
        Some(finding.fix(advice, edits))
    }

    pub(super) fn difference(&self) -> Option<Difference> {
        compare(self.wgsl, self.rust, self.strictness)
    }

    /// What encase would panic on when it writes the Rust struct.
    fn encase_panic(&self) -> Option<UniformFault> {
        if self.in_uniform && self.rules == Rules::Encase {
            uniform_fault(self.rust)
        } else {
            None
        }
    }

    /// Describes the worst fault. A mismatch is worse than a panic in encase, which is
    /// worse than a warning.
    fn describe(&self) -> Option<Diagnostic> {
        let difference = self.difference();
        if difference.as_ref().is_none_or(Difference::is_harmless)
            && let Some(fault) = self.encase_panic()
        {
            return Some(self.describe_panic(&fault));
        }
        Some(difference?.describe(self.wgsl, self.rust, self.rules))
    }

    fn describe_panic(&self, fault: &UniformFault) -> Diagnostic {
        let field = &fault.field;
        let (problem, rule) = match &fault.rule {
            UniformRule::Length => (
                "has no fixed length".into(),
                "an array must have a fixed length",
            ),
            UniformRule::Stride { stride, .. } => (
                format!("has a stride of {stride}"),
                "an array's stride must be a multiple of 16",
            ),
            UniformRule::Offset => (
                format!("is at byte {}", field.offset),
                "a struct or an array must start at a multiple of 16, \
                 and so must the field after it",
            ),
        };
        let message = format!(
            "encase panics when it writes `{}` as a uniform: `{}` {problem}",
            self.rust.name, field.name
        );
        Diagnostic::error(Code::LayoutUniform, message)
            .at(field.span.clone(), format!("{} in Rust", field.layout.name))
            .note(format!("in a uniform, {rule}"))
    }

    /// No Rust struct suits a uniform that WGSL itself refuses, so the buffer must
    /// change. There are no edits, since the program's bind group layout has to change
    /// with it.
    fn advice_to_use_storage(&self, fault: &UniformFault, sources: &mut SourceCache) -> String {
        let name = &fault.field.name;
        let advice = format!("use `var<storage>`, since a uniform cannot hold `{name}`");
        let in_storage = Self {
            in_uniform: false,
            ..*self
        };
        if in_storage.is_clean() {
            advice
        } else {
            format!("{advice}; {}", fix::in_rust(&in_storage, sources).advice)
        }
    }
}
