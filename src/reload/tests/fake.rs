//! An executor whose files are a few numbers, and whose compiles end when a test says so.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::reload::{Analysis, Change, Executor, Job, Key, PassKeys, Plan, Update};
use crate::source::{Files, Role};

pub const SHADER: &str = "s.wgsl";
pub const CONFIG: &str = "s.ron";

/// What is special about a version of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Good,
    /// The analysis finds an error in it.
    Broken,
    /// The driver refuses the shader's exact program.
    FailsToCompile,
    FailsToDraw,
    /// The shader has a preview that is compiled at the save.
    HasQuickPreview,
    /// The shader writes feedback or storage. It has such a preview too.
    LeavesTraces,
}

/// One version of the shader or the config.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Text {
    pub kind: Kind,
    /// Stands for a shader's code, without its numbers.
    pub code: u32,
    /// A number in the shader's code, or the config's value.
    pub number: u32,
}

pub fn shader(code: u32, number: u32) -> Text {
    Text {
        kind: Kind::Good,
        code,
        number,
    }
}

pub fn config(value: u32) -> Text {
    shader(0, value)
}

pub fn broken() -> Text {
    config(0).of_kind(Kind::Broken)
}

impl Text {
    pub fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn exact_key(self) -> Key {
        key_of(("exact", self.kind, self.code, self.number))
    }

    pub fn quick_key(self) -> Key {
        key_of(("quick", self.exact_key()))
    }

    pub fn ahead_key(self) -> Key {
        key_of(("ahead", self.kind, self.code))
    }
}

fn key_of(parts: impl Hash) -> Key {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// A file as it was saved. `serial` counts all saves, and has no effect on the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Saved {
    pub text: Text,
    pub serial: usize,
}

/// A plan of one pass.
#[derive(Debug)]
pub struct FakePlan {
    pub shader: Saved,
    pub config: Saved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FakePipeline {
    pub key: Key,
    /// How many devices had been lost when its compile started.
    pub device: u32,
}

#[derive(Debug)]
pub struct FakeScene {
    pub plan: Arc<FakePlan>,
    pub pipeline: FakePipeline,
}

impl Plan for FakePlan {
    type Pipeline = FakePipeline;
    type Scene = FakeScene;

    fn pass_keys(&self) -> Vec<PassKeys> {
        let shader = self.shader.text;
        vec![PassKeys {
            exact: shader.exact_key(),
            previews: vec![shader.quick_key(), shader.ahead_key()],
            ahead: Some(shader.ahead_key()),
        }]
    }

    fn leaves_traces(&self, _pass: usize) -> bool {
        self.shader.text.kind == Kind::LeavesTraces
    }

    fn change_from(&self, old: &Self) -> Option<Change> {
        if self.shader.text.ahead_key() != old.shader.text.ahead_key() {
            Some(Change::Code)
        } else if self.shader.text != old.shader.text {
            Some(Change::Number)
        } else if self.config.text != old.config.text {
            Some(Change::Values)
        } else {
            None
        }
    }

    fn blame(&self, _pass: usize, error: Diagnostic) -> Diagnostic {
        error
    }
}

/// A compile that has started and not ended.
pub struct Started {
    pub job: Job<FakePlan>,
    pub device: u32,
}

#[derive(Default)]
pub struct FakeExecutor {
    /// Every text that was ever saved. A file holds an index into this.
    pub history: Vec<Text>,
    /// The oldest first.
    pub compiles: Vec<Started>,
    /// The updates that are on their way to the drawing side.
    pub updates: VecDeque<Update<FakeScene>>,
    pub device: u32,
    pub background_threads_replaced: usize,
}

impl FakeExecutor {
    fn read(&self, files: &mut Files, path: &str, role: Role) -> Saved {
        let source = files.read_text(Path::new(path), role).unwrap();
        let serial = source.text.parse().unwrap();
        Saved {
            text: self.history[serial],
            serial,
        }
    }
}

impl Executor<FakePlan> for FakeExecutor {
    fn analyse(&mut self, files: &mut Files) -> Analysis<FakePlan> {
        let shader = self.read(files, SHADER, Role::Shader);
        let config = self.read(files, CONFIG, Role::Config);
        let mut analysis = Analysis {
            plan: None,
            diagnostics: vec![],
        };
        if shader.text.kind == Kind::Broken || config.text.kind == Kind::Broken {
            let error = Diagnostic::error(Code::WgslSyntax, "broken");
            analysis.diagnostics.push(error);
        } else {
            analysis.plan = Some(Arc::new(FakePlan { shader, config }));
        }
        analysis
    }

    fn start_compile(&mut self, job: Job<FakePlan>) {
        let device = self.device;
        self.compiles.push(Started { job, device });
    }

    fn replace_background_thread(&mut self) {
        self.background_threads_replaced += 1;
    }

    fn make_scene(
        &mut self,
        plan: &Arc<FakePlan>,
        pipelines: Vec<FakePipeline>,
        earlier: Option<&FakeScene>,
    ) -> Result<FakeScene> {
        let pipeline = pipelines[0];
        let keys = plan.pass_keys().remove(0);
        let is_exact = pipeline.key == keys.exact;
        assert!(
            is_exact || keys.previews.contains(&pipeline.key),
            "the pipeline is that of another shader"
        );
        assert!(
            is_exact || earlier.is_some() || !plan.leaves_traces(0),
            "a preview would start the feedback"
        );
        assert_eq!(
            pipeline.device, self.device,
            "the pipeline's device is lost"
        );
        if let Some(earlier) = earlier {
            assert_eq!(
                earlier.pipeline.device, self.device,
                "the scene's device is lost"
            );
        }
        let plan = plan.clone();
        Ok(FakeScene { plan, pipeline })
    }

    fn deliver(&mut self, update: Update<FakeScene>, _newest_runs: bool) {
        self.updates.push_back(update);
    }
}
