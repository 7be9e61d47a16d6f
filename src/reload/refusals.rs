//! A *refusal* is a version of the files that was valid and compiled, but failed when it
//! was drawn. It is remembered, so that the reloader does not choose it again.

use super::Loaded;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Role, Snapshot};

/// Beside the newest refusal, this many are remembered.
const OLDER_ONES_KEPT: usize = 8;

pub(super) struct Refusal {
    scope: Scope,
    error: Diagnostic,
}

/// What a refusal rules out.
enum Scope {
    /// These very files, with this revision of the request.
    Scene { snapshot: Snapshot, revision: u64 },
    /// These versions of the shaders, whatever else changes. They took the device down.
    Shaders(Snapshot),
}

impl Refusal {
    pub fn new<S>(loaded: &Loaded<S>, error: Diagnostic) -> Self {
        let scope = if error.code == Code::DeviceLost {
            Scope::Shaders(loaded.snapshot.only(&[Role::Shader]))
        } else {
            Scope::Scene {
                snapshot: loaded.snapshot.clone(),
                revision: loaded.revision,
            }
        };
        Self { scope, error }
    }

    pub fn covers(&self, files: &Snapshot, request_revision: u64) -> bool {
        match &self.scope {
            Scope::Scene { snapshot, revision } => {
                *revision == request_revision && snapshot == files
            }
            Scope::Shaders(shaders) => *shaders == files.only(&[Role::Shader]),
        }
    }
}

/// The last few refusals, the newest last.
#[derive(Default)]
pub(super) struct Refusals(Vec<Refusal>);

impl Refusals {
    pub fn add(&mut self, refusal: Refusal) {
        if self.0.len() > OLDER_ONES_KEPT {
            self.0.remove(0);
        }
        self.0.push(refusal);
    }

    /// Why these files must not run, if they were refused.
    pub fn error_for(&self, files: &Snapshot, revision: u64) -> Option<&Diagnostic> {
        let refusal = self.0.iter().find(|one| one.covers(files, revision))?;
        Some(&refusal.error)
    }

    /// Gives everything another try, except the shaders that took the device down.
    pub fn forget_scenes(&mut self) {
        self.0
            .retain(|refusal| matches!(refusal.scope, Scope::Shaders(_)));
    }

    /// Gives another try to what was too large, and says whether there was any such.
    pub fn forget_too_large(&mut self) -> bool {
        let count_before = self.0.len();
        self.0
            .retain(|refusal| !matches!(refusal.error.code, Code::Limit | Code::GpuMemory));
        self.0.len() < count_before
    }
}
