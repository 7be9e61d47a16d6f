//! A preview is anything that draws an edit before its exact pipeline is compiled.
//!
//! Every kind stands behind [`Preview`], so the code that reloads and draws names none.

use std::fmt::Debug;
use std::sync::Arc;

use super::Program;
use crate::shader::Capabilities;

/// Another way to draw a pass, which may round differently or run slower.
pub trait Preview: Debug + Send + Sync {
    /// The key of its program. It is known without making the program.
    fn key(&self) -> u64;

    fn timing(&self) -> Timing;

    /// Its program, or `None` if that turns out to gain nothing. Making it may take
    /// milliseconds.
    fn program(&self, capabilities: &Capabilities) -> Option<Arc<Program>>;
}

/// When a preview is worth compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// Its pipeline serves many later edits, so it is compiled in the background before
    /// any is made.
    Ahead,
    /// It serves one edit, and is compiled before the exact pipeline because it is
    /// done sooner.
    AtSave,
}

/// The previews of a pass, the most faithful first.
pub(super) fn of_pass(exact: &Arc<Program>, twin: Arc<Program>) -> Vec<Arc<dyn Preview>> {
    let mut previews: Vec<Arc<dyn Preview>> = vec![Arc::new(Draft {
        exact: exact.clone(),
    })];
    // Code with no numbers in it is its own twin.
    if twin.key != exact.key {
        previews.push(Arc::new(Twin { program: twin }));
    }
    previews
}

/// The same code with its float literals read from a buffer, so that an edit to a number
/// needs no compile.
#[derive(Debug)]
struct Twin {
    program: Arc<Program>,
}

impl Preview for Twin {
    fn key(&self) -> u64 {
        self.program.key
    }

    fn timing(&self) -> Timing {
        Timing::Ahead
    }

    fn program(&self, _: &Capabilities) -> Option<Arc<Program>> {
        Some(self.program.clone())
    }
}

/// The same arithmetic in a form that a driver compiles sooner.
#[derive(Debug)]
struct Draft {
    exact: Arc<Program>,
}

impl Preview for Draft {
    /// The exact program decides its draft, so the key is made from the exact one's. Its bits
    /// are flipped to tell the two apart.
    fn key(&self) -> u64 {
        !self.exact.key
    }

    fn timing(&self) -> Timing {
        Timing::AtSave
    }

    fn program(&self, capabilities: &Capabilities) -> Option<Arc<Program>> {
        let mut program = Program {
            key: self.key(),
            ..Program::clone(&self.exact)
        };
        let mut has_drafted_stage = false;
        for stage in &mut program.stages {
            if let Some(draft) = stage.draft(capabilities) {
                *stage = draft;
                has_drafted_stage = true;
            }
        }
        has_drafted_stage.then(|| Arc::new(program))
    }
}
