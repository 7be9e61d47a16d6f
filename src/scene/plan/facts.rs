//! What the window and the log tell about a plan. None of it changes the picture.

use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::list;
use crate::layout::Kind;
use crate::scene::config::{
    CameraConfig, ColorSpace, Key, LightConfig, MeshChoice, Setting, Tweak,
};
use crate::scene::conventions::Guess;
use crate::shader::Shader;
use crate::source::{Source, Span, printable, shown};

/// What is known of one plan, apart from what it draws.
#[derive(Debug, Default)]
pub struct Facts {
    /// The path of the shader that was asked for.
    pub shader: PathBuf,
    /// That shader, and the others that the config's passes name.
    pub shaders: Vec<Arc<Shader>>,
    /// The config as it is in its file, without the panel's changes.
    pub config: Option<Arc<Source>>,
    /// A camera that the user has moved stays where it is until this changes.
    pub framing: Framing,
    /// A sentence for each layout check that holds.
    pub checks: Vec<String>,
    /// One of the `checks` is that of `LightUniforms` against the built-in Rust struct.
    pub keeps_contract: bool,
    /// It is `None` unless a shader reads the lights.
    pub lighting: Option<Lighting>,
    pub inputs: Vec<InputFact>,
    /// The line whose value is the picture, because `// @show` marks it.
    pub shown_line: Option<Span>,
    pub loop_budget: u32,
    pub screen_colors: ScreenColors,
}

/// What the user has said that decides where the camera starts.
#[derive(Debug, Default, PartialEq)]
pub struct Framing {
    pub camera: Option<CameraConfig>,
    pub mesh: Option<MeshChoice>,
}

/// The lights of the scene, for the panel's controls.
#[derive(Debug)]
pub struct Lighting {
    pub lights: Vec<LightConfig>,
    pub ambient: f32,
}

/// What the numbers in the shown target mean.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScreenColors {
    /// The colours are multiplied by their alpha.
    pub premultiplied: bool,
    pub space: ColorSpace,
}

/// One input of a shader, as the panel and the log show it.
#[derive(Clone, Debug)]
pub struct InputFact {
    pub name: String,
    pub origin: Origin,
    /// It is there for a value that the user may change in the panel.
    pub control: Option<Control>,
    /// It is in an array, and past the first element, as `a[1].b` is.
    pub(super) is_in_later_element: bool,
}

/// Where an input gets its value.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Config,
    /// A `// @default` comment.
    Comment,
    /// wgslive supplies it. The text says with what.
    Known(String),
    Guessed(Guess),
    /// Nothing sets it.
    Default,
}

/// What the panel needs to show a slider, a toggle or a colour picker.
#[derive(Clone, Debug)]
pub struct Control {
    /// The value's place in the config.
    pub path: Vec<Key>,
    pub kind: Kind,
    /// The value, with one number for each component.
    pub lanes: Vec<f64>,
    /// What a `// @range` comment gives.
    pub range: Option<[f64; 2]>,
    /// It is `None` unless the value is a colour.
    pub color_space: Option<ColorSpace>,
}

impl Facts {
    /// Says which config is in use.
    pub fn config_line(&self) -> String {
        match &self.config {
            Some(source) => format!("config: {}", shown(&source.path)),
            None => "config: none found, so the defaults apply".into(),
        }
    }

    /// Names what may surprise: a `@show`, the guesses, and the inputs that nothing sets.
    pub fn surprises(&self) -> Option<String> {
        let mut news = vec![];
        if let Some(line) = &self.shown_line {
            news.push(format!(
                "the picture is the value that `// @show` marks at {line}"
            ));
        }
        let mut unset = vec![];
        for input in &self.inputs {
            let name = &input.name;
            match &input.origin {
                Origin::Guessed(guess) => {
                    news.push(guess.sentence(name));
                }
                // An array's first element stands for the others.
                Origin::Default if !input.is_in_later_element => unset.push(name),
                _ => {}
            }
        }
        match unset[..] {
            [] => {}
            [name] => news.push(format!("nothing sets `{name}`, so it has a default value")),
            _ => news.push(format!(
                "nothing sets {}, so they have default values",
                list(&unset)
            )),
        }
        if news.is_empty() {
            return None;
        }
        Some(printable(&news.join("; ")))
    }

    /// Whether a value from the panel still has a field of its shape to go to.
    pub fn accepts(&self, tweak: &Tweak) -> bool {
        if self.is_scene_setting(&tweak.path) {
            return true;
        }
        let mut controls = self
            .inputs
            .iter()
            .filter_map(|input| input.control.as_ref());
        controls.any(|control| control.path == tweak.path && control.fits(&tweak.setting))
    }

    /// Whether the path leads to the camera, the ambient level or a light that exists.
    fn is_scene_setting(&self, path: &[Key]) -> bool {
        if let (Some(lighting), Some(Key::Index(index))) = (&self.lighting, path.get(1))
            && *index >= lighting.lights.len()
        {
            return false;
        }
        let Key::Name(key) = &path[0] else {
            return false;
        };
        matches!(key.as_str(), "lights" | "ambient" | "camera")
    }
}

impl Origin {
    /// What the Facts tab shows.
    pub fn describe(&self) -> String {
        match self {
            Self::Config => "the config".into(),
            Self::Comment => "its `@default` comment".into(),
            Self::Known(what) => what.clone(),
            Self::Guessed(guess) => {
                format!("a guess: {}, because {}", guess.taken_for(), guess.reason())
            }
            Self::Default => "a default value, because nothing sets it".into(),
        }
    }
}

impl Control {
    /// A value of this control's type, as it is written into a config.
    pub fn setting(&self, lanes: &[f64]) -> Setting {
        if let [only] = lanes {
            return self.scalar_setting(*only);
        }
        match self.color_space {
            Some(space) => Setting::Color(lanes.iter().map(|lane| *lane as f32).collect(), space),
            None => Setting::Tuple(
                lanes
                    .iter()
                    .map(|lane| self.scalar_setting(*lane))
                    .collect(),
            ),
        }
    }

    fn scalar_setting(&self, number: f64) -> Setting {
        match self.kind {
            Kind::Float => Setting::Float(number as f32),
            Kind::Bool => Setting::Bool(number != 0.0),
            Kind::Signed | Kind::Unsigned => Setting::Whole(number as i64),
        }
    }

    /// Whether this control's type can hold the value with nothing lost.
    pub fn fits(&self, setting: &Setting) -> bool {
        let lanes = setting.lanes();
        let has_right_sign = self.kind != Kind::Unsigned || lanes.iter().all(|lane| *lane >= 0.0);
        lanes.len() == self.lanes.len() && has_right_sign && self.setting(&lanes).lanes() == lanes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unsigned_control_takes_no_fraction_and_no_negative_number() {
        let control = Control {
            path: vec![],
            kind: Kind::Unsigned,
            lanes: vec![0.0],
            range: None,
            color_space: None,
        };
        assert!(control.fits(&Setting::Float(2.0)));
        assert!(!control.fits(&Setting::Float(2.5)));
        assert!(!control.fits(&Setting::Whole(-1)));
    }

    #[test]
    fn a_guess_is_shown_with_its_reason() {
        assert_eq!(
            Origin::Guessed(Guess::OnlyUv).describe(),
            "a guess: the mesh's only uv, because the mesh has no second set"
        );
    }
}
