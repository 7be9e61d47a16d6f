//! What every step may read, and what every step may tell the user.

use std::collections::BTreeSet;

use crate::diagnostic::{Code, Diagnostic, push_once};
use crate::rewrite::SOFTWARE_LOOP_LIMIT;
use crate::scene::config::{
    ColorSpace, Config, DEFAULT_AMBIENT, KeySpans, LightConfig, MeshChoice, color,
};
use crate::scene::conventions::Guess;
use crate::scene::plan::{Geometry, InputFact, Origin, Request};
use crate::shader::Capabilities;

/// How the note ends on the last warning for an unknown name in the config.
pub const MORE_UNKNOWN: &str = "names after this one are unknown too";

const DEFAULT_LOOP_BUDGET: u32 = 1_000_000;
const DEFAULT_BACKGROUND: &str = "#101014";

/// What the user has asked for, with the defaults applied.
pub struct Context<'a> {
    pub request: &'a Request,
    pub config: &'a Config,
    pub lights: Vec<LightConfig>,
    /// `LightUniforms` gets the bytes of the built-in Rust struct.
    pub uses_contract: bool,
    pub mesh_choice: MeshChoice,
    pub geometry: Geometry,
}

/// The warnings, and where each input gets its value. No step reads them.
#[derive(Default)]
pub struct Notes {
    warnings: Vec<Diagnostic>,
    inputs: Vec<InputFact>,
}

/// The mesh that the user has named. The command line goes before the config.
pub fn named_mesh<'a>(request: &'a Request, config: &'a Config) -> Option<&'a MeshChoice> {
    let in_config = config.mesh.as_ref().map(|mesh| &mesh.value);
    request.mesh.as_ref().or(in_config)
}

impl Context<'_> {
    pub fn capabilities(&self) -> &Capabilities {
        &self.request.capabilities
    }

    pub fn ambient(&self) -> f32 {
        self.config.ambient.unwrap_or(DEFAULT_AMBIENT)
    }

    /// The background colour, in the colour space that the shaders work in.
    pub fn background(&self) -> [f32; 4] {
        if self.request.transparent {
            return [0.0; 4];
        }
        let default = color::from_hex(DEFAULT_BACKGROUND, ColorSpace::Linear);
        let linear = self.config.background.or(default).unwrap_or_default();
        ColorSpace::Linear.convert_to(self.config.color_space(), linear)
    }

    /// How many iterations the loops of one invocation may take.
    pub fn loop_budget(&self) -> u32 {
        let wanted = self.config.loop_budget.unwrap_or(DEFAULT_LOOP_BUDGET);
        if self.capabilities().quirks.cuts_long_loops {
            wanted.min(SOFTWARE_LOOP_LIMIT)
        } else {
            wanted
        }
    }
}

impl Notes {
    /// Adds a warning, unless another pass has brought the same one.
    pub fn warn(&mut self, warning: Diagnostic) {
        push_once(&mut self.warnings, warning);
    }

    pub fn warn_of_all(&mut self, warnings: impl IntoIterator<Item = Diagnostic>) {
        for warning in warnings {
            self.warn(warning);
        }
    }

    /// Warns that each of the `unused` keys does nothing, if the config has `written` it.
    pub fn warn_of_unused_keys(&mut self, written: &KeySpans, unused: &[&str], reason: &str) {
        for key in unused {
            if let Some(span) = written.span(key) {
                let message = format!("`{key}` does nothing here: {reason}");
                self.warn(Diagnostic::warning(Code::ConfigUnused, message).at(span, ""));
            }
        }
    }

    pub fn add_input(&mut self, input: InputFact) {
        self.inputs.push(input);
    }

    /// Notes the origin of an input that has no control in the panel.
    pub fn origin(&mut self, name: impl Into<String>, origin: Origin) {
        self.add_input(InputFact {
            name: name.into(),
            origin,
            control: None,
            is_in_later_element: false,
        });
    }

    /// Notes an input that wgslive supplies, and `what` it supplies.
    pub fn known(&mut self, name: impl Into<String>, what: impl Into<String>) {
        self.origin(name, Origin::Known(what.into()));
    }

    /// Notes an input that wgslive supplies by a guess.
    pub fn guessed(&mut self, name: impl Into<String>, guess: Guess) {
        self.origin(name, Origin::Guessed(guess));
    }

    /// The inputs and the warnings. An input that several passes have is listed once,
    /// unless the config gives it a value for each pass.
    pub fn finish(mut self) -> (Vec<InputFact>, Vec<Diagnostic>) {
        let mut seen = BTreeSet::new();
        self.inputs.retain(|input| {
            let path = input.control.as_ref().map(|control| control.path.clone());
            seen.insert((input.name.clone(), path))
        });
        (self.inputs, self.warnings)
    }
}
