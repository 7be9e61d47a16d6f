//! The whole judgement of one pair of structs: whether they agree, the finding if not, and the way out.

use std::sync::Arc;

use super::emit::Writer;
use super::{Layout, Rules, Strictness, UniformFault, UniformRule, compare, fix, uniform_fault};
use crate::diagnostic::{Code, Diagnostic};

pub struct Comparison<'a> {
    pub wgsl: &'a Arc<Layout>,
    pub rust: &'a Arc<Layout>,
    pub rules: Rules,
    pub strictness: Strictness,
    /// A `var<uniform>` holds the WGSL struct.
    pub in_uniform: bool,
    /// The `repr(C)` layout of a struct that both encase and bytemuck can write. A fix must keep both working.
    pub repr_c_layout: Option<&'a Arc<Layout>>,
    /// The Rust structs that are named like those inside the WGSL one. A fix uses these and declares no others.
    pub namesakes: &'a [Arc<Layout>],
}

impl Comparison<'_> {
    /// Whether there is no error. There may still be a warning.
    pub fn fits(&self) -> bool {
        let difference = compare(self.wgsl, self.rust, self.strictness);
        difference.is_none_or(|difference| difference.is_harmless())
            && self.encase_panic().is_none()
    }

    /// Whether there is no finding at all.
    pub fn is_clean(&self) -> bool {
        compare(self.wgsl, self.rust, self.strictness).is_none() && self.encase_panic().is_none()
    }

    pub fn finding(&self) -> Option<Diagnostic> {
        let difference = compare(self.wgsl, self.rust, self.strictness);
        let mut finding = match (difference, self.encase_panic()) {
            (Some(difference), _) if !difference.is_harmless() => {
                difference.describe(self.wgsl, self.rust, self.rules)
            }
            (_, Some(fault)) => self.describe_panic(&fault),
            (difference, None) => difference?.describe(self.wgsl, self.rust, self.rules),
        };
        // No Rust struct suits a uniform that WGSL itself refuses.
        if self.in_uniform
            && let Some(fault) = uniform_fault(self.wgsl)
        {
            let mut help = format!(
                "use `var<storage>`, since a uniform cannot hold `{}`",
                fault.field.name
            );
            let in_storage = Self {
                in_uniform: false,
                ..*self
            };
            if !in_storage.is_clean() {
                help = format!("{help}; {}", in_storage.fix_in_rust());
            }
            return Some(finding.help(help));
        }
        if let Some(help) = fix::in_shader(self) {
            finding = finding.help(help);
        }
        Some(finding.help(self.fix_in_rust()))
    }

    fn fix_in_rust(&self) -> String {
        let (rust, writer) = match self.repr_c_layout {
            Some(cast) => (cast, Writer::Both),
            None => (self.rust, self.rules.into()),
        };
        fix::in_rust(self, rust, writer)
    }

    fn encase_panic(&self) -> Option<UniformFault> {
        if self.in_uniform && self.rules == Rules::Encase {
            uniform_fault(self.rust)
        } else {
            None
        }
    }

    fn describe_panic(&self, fault: &UniformFault) -> Diagnostic {
        let field = &fault.field;
        let (what, rule) = match &fault.rule {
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
                "a struct or an array must start at a multiple of 16, and so must the field after it",
            ),
        };
        let message = format!(
            "encase panics when it writes `{}` as a uniform: `{}` {what}",
            self.rust.name, field.name
        );
        Diagnostic::error(Code::LayoutUniform, message)
            .at(field.span.clone(), format!("{} in Rust", field.layout.name))
            .note(format!("in a uniform, {rule}"))
    }
}
