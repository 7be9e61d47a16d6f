//! Refuses text that would stall a parser or a driver, or overflow its stack. Neither
//! could be caught once it had begun.

use std::collections::HashMap;

use super::{Declaration, Keyword, Outline, code_tokens};
use crate::diagnostic::{Code, Diagnostic, Result};

const DEEPEST_NESTING: usize = 120;
const LONGEST_EXPRESSION: usize = 4000;
const LONGEST_ELSE_CHAIN: usize = 500;
const LARGEST_EXPANSION: usize = 2_000_000;
const MOST_DECLARATIONS: usize = 20_000;
/// naga's time over a function grows with the square of the function's length. At this
/// length, it takes about a minute.
const MOST_STATEMENTS: usize = 100_000;

/// Refuses a file that is past one of the limits. Call this before any parser sees it.
pub fn check_limits(outline: &Outline) -> Result<()> {
    if let Some(extra) = outline.declarations.get(MOST_DECLARATIONS) {
        return Err(Limit::Declarations
            .error()
            .at(outline.span(&extra.name), ""));
    }
    let mut expansions = Expansions::new(outline);
    for declaration in &outline.declarations {
        if let Some(limit) = expansions.exceeded_limit(declaration) {
            return Err(limit.error().at(outline.span(&declaration.name), ""));
        }
    }
    let mut nesting = Nesting::default();
    for token in code_tokens(&outline.source.text) {
        nesting.count(token.text);
        if let Some(limit) = nesting.exceeded_limit() {
            return Err(limit.error().at(outline.span(&token.range()), ""));
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Limit {
    Declarations,
    Expansion,
    TypeDepth,
    Statements,
    BracketDepth,
    Operators,
    ElseBranches,
}

impl Limit {
    fn error(self) -> Diagnostic {
        let (message, help) = match self {
            Self::Declarations => (
                format!("the file has more than {MOST_DECLARATIONS} declarations"),
                "remove what is unused",
            ),
            Self::Expansion => (
                format!("written out, this has more than {LARGEST_EXPANSION} parts"),
                "keep large data in a buffer",
            ),
            Self::TypeDepth => (
                format!("types nest more than {DEEPEST_NESTING} deep"),
                "flatten them",
            ),
            Self::Statements => (
                format!("a function has more than {MOST_STATEMENTS} statements"),
                "split it into several, or use a loop",
            ),
            Self::BracketDepth => (
                format!("brackets nest more than {DEEPEST_NESTING} deep"),
                "move the inner part into a function",
            ),
            Self::Operators => (
                format!("an expression has more than {LONGEST_EXPRESSION} operators"),
                "split it into statements, or use a loop",
            ),
            Self::ElseBranches => (
                format!("an `else if` chain has more than {LONGEST_ELSE_CHAIN} branches"),
                "use `switch`, or an array",
            ),
        };
        Diagnostic::error(Code::Limit, message).help(help)
    }
}

/// The size of a constant or a type, once all those that it names are written out in it.
#[derive(Clone, Copy, Default)]
struct Expansion {
    words: usize,
    /// The longest chain of declarations in which each names the next.
    depth: usize,
}

/// Measures each declaration's [`Expansion`] once.
struct Expansions<'a> {
    outline: &'a Outline,
    /// The key is the offset of the declaration's name.
    measured: HashMap<usize, Expansion>,
}

impl<'a> Expansions<'a> {
    fn new(outline: &'a Outline) -> Self {
        Self {
            outline,
            measured: HashMap::new(),
        }
    }

    fn exceeded_limit(&mut self, declaration: &Declaration) -> Option<Limit> {
        let expansion = self.measure(declaration);
        if expansion.words > LARGEST_EXPANSION {
            Some(Limit::Expansion)
        } else if expansion.depth > DEEPEST_NESTING && declaration.keyword != Keyword::Const {
            Some(Limit::TypeDepth)
        } else {
            None
        }
    }

    fn measure(&mut self, declaration: &Declaration) -> Expansion {
        if !declaration.keyword.can_be_part_of_type() {
            return Expansion::default();
        }
        let key = declaration.name.start;
        if let Some(known) = self.measured.get(&key) {
            return *known;
        }
        // This entry ends a cycle, which is left for naga to report.
        self.measured.insert(key, Expansion::default());

        let outline = self.outline;
        let member_types = declaration.members.iter().map(|member| &member.ty);
        let ranges = member_types.chain([&declaration.after_name]);
        let mut whole = Expansion { words: 0, depth: 1 };
        for word in ranges.flat_map(|range| outline.words(range)) {
            let part = match outline.declaration(word) {
                Some(named) => self.measure(named),
                None => Expansion::default(),
            };
            whole.words = whole.words.saturating_add(part.words).saturating_add(1);
            whole.depth = whole.depth.max(part.depth + 1);
        }
        self.measured.insert(key, whole);
        whole
    }
}

/// The lengths of the two chains that deepen a syntax tree without any brackets. Each
/// includes the chains outside the brackets that are open.
#[derive(Clone, Copy, Default)]
struct Chains {
    /// The operators since the last `,` or `;`.
    operators: usize,
    /// The `else` keywords since the statement began.
    else_branches: usize,
}

/// Follows, token by token, how deep a parser would be.
#[derive(Default)]
struct Nesting<'a> {
    chains: Chains,
    /// For each open bracket, the chains as they were when it opened.
    open_brackets: Vec<Chains>,
    /// The statements since the outermost bracket opened.
    statements: usize,
    previous_token: &'a str,
}

impl<'a> Nesting<'a> {
    fn count(&mut self, token: &'a str) {
        let outer = self.open_brackets.last().copied().unwrap_or_default();
        match token {
            "(" | "{" => self.open_brackets.push(self.chains),
            "[" => {
                self.chains.operators += 1;
                self.open_brackets.push(self.chains);
            }
            ")" | "]" => self.close_bracket(),
            "}" => {
                self.close_bracket();
                self.chains.operators = 0;
            }
            "," => self.chains.operators = outer.operators,
            ";" => {
                self.chains = outer;
                self.statements += 1;
            }
            "else" => self.chains.else_branches += 1,
            "if" if self.previous_token != "else" => {
                self.chains.else_branches = outer.else_branches;
            }
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<" | "!" | "~" | "." => {
                self.chains.operators += 1;
            }
            _ => {}
        }
        if self.open_brackets.is_empty() {
            self.statements = 0;
        }
        self.previous_token = token;
    }

    fn close_bracket(&mut self) {
        self.chains = self.open_brackets.pop().unwrap_or_default();
    }

    fn exceeded_limit(&self) -> Option<Limit> {
        if self.statements > MOST_STATEMENTS {
            Some(Limit::Statements)
        } else if self.open_brackets.len() > DEEPEST_NESTING {
            Some(Limit::BracketDepth)
        } else if self.chains.operators > LONGEST_EXPRESSION {
            Some(Limit::Operators)
        } else if self.chains.else_branches > LONGEST_ELSE_CHAIN {
            Some(Limit::ElseBranches)
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    fn refusal(text: &str) -> Option<String> {
        let error = check_limits(&Outline::of(&Source::new("s.wgsl", text))).err()?;
        Some(error.message)
    }

    #[test]
    fn brackets_may_nest_up_to_the_limit() {
        assert_eq!(refusal(&"(".repeat(120)), None);
        assert_eq!(
            refusal(&"(".repeat(121)).unwrap(),
            "brackets nest more than 120 deep"
        );
    }

    #[test]
    fn operators_are_counted_for_each_argument_alone() {
        assert_eq!(refusal(&format!("f({})", "a + a, ".repeat(5000))), None);
        let refusal = refusal(&format!("f({})", "a + ".repeat(5000)));
        assert_eq!(
            refusal.unwrap(),
            "an expression has more than 4000 operators"
        );
    }

    #[test]
    fn a_new_if_starts_a_new_chain() {
        assert_eq!(refusal(&"if a {} else {} ".repeat(600)), None);
        let refusal = refusal(&"if a {} else ".repeat(600));
        assert_eq!(
            refusal.unwrap(),
            "an `else if` chain has more than 500 branches"
        );
    }

    #[test]
    fn constants_that_double_at_each_step_are_refused() {
        let text: String = (0..30)
            .map(|step| format!("const C{} = array(C{step}, C{step});", step + 1))
            .collect();
        assert_eq!(
            refusal(&text).unwrap(),
            "written out, this has more than 2000000 parts"
        );
    }

    #[test]
    fn a_cycle_is_left_for_naga_to_report() {
        assert_eq!(refusal("alias A = B; alias B = A;"), None);
    }
}
