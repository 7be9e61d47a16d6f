//! The third step: each pass gets the targets that it draws on or writes, and one target
//! is chosen for the screen.

mod attachments;
mod screen;
pub mod storage;

use wgpu_types::TextureFormat;

pub use attachments::{Attachments, attach_copy};

use super::context::{Context, Notes};
use super::stages::{StagedPass, StagedPasses};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::config::Placed;
use crate::scene::plan::{Loader, Target};
use crate::shader::StageKind;

/// The result of this step.
pub struct AttachedPasses {
    /// The user's passes, in their order. A pass that copies their picture to the screen
    /// may follow them.
    pub passes: Vec<AttachedPass>,
    pub shown_value: Option<ShownValue>,
    pub targets: Vec<Target>,
    pub screens: Screens,
}

/// A pass with the targets that it draws on or writes.
pub struct AttachedPass {
    pub staged: StagedPass,
    pub attachments: Attachments,
    /// The indices of the targets that it writes as storage textures.
    pub written_storage: Vec<usize>,
    /// For a pass that copies a picture to the screen, the index of that picture's target.
    pub copied: Option<usize>,
}

/// The passes that put the value which `// @show` marks on the screen.
pub struct ShownValue {
    /// The index of the user's pass. They run after it, and read what it reads.
    pub original: usize,
    pub passes: Vec<AttachedPass>,
}

/// The indices of the targets that are fit for the screen.
#[derive(Clone, Copy)]
pub struct Screens {
    /// The user's passes leave their picture in this one.
    pub own: usize,
    /// This one is shown. It differs from `own` only while `// @show` marks a value.
    pub shown: usize,
}

pub fn attach(
    staged: StagedPasses,
    context: &Context,
    loader: &mut Loader,
    notes: &mut Notes,
) -> Result<AttachedPasses> {
    let mut targets = vec![];
    let mut passes = vec![];
    for pass in staged.passes {
        let written_storage = storage::add_targets(&pass, context, &mut targets)?;
        passes.push(AttachedPass {
            staged: pass,
            attachments: Attachments::default(),
            written_storage,
            copied: None,
        });
    }

    let format = add_attachments(&mut passes, context, &mut targets)?;

    let mut maker = screen::ScreenMaker {
        context,
        loader,
        notes,
        targets: &mut targets,
    };
    let own = maker.show_last_picture(&mut passes, format)?;
    let mut screens = Screens { own, shown: own };
    let mut shown_value = None;
    if let Some(marked) = staged.marked {
        let (value, screen) = maker.show_marked_value(marked, &passes)?;
        shown_value = Some(value);
        screens.shown = screen;
    }
    Ok(AttachedPasses {
        passes,
        shown_value,
        targets,
        screens,
    })
}

/// Gives each render pass its colour and depth targets. Returns the format that a picture
/// must have to go on the screen.
fn add_attachments(
    passes: &mut [AttachedPass],
    context: &Context,
    targets: &mut Vec<Target>,
) -> Result<TextureFormat> {
    let bases = bases(passes)?;
    let on_screen = passes_on_screen(passes, &bases);
    let needs_blending = on_screen.iter().any(|index| {
        let pass = &passes[*index].staged;
        pass.has_shapes() || pass.config.blend.is_some()
    });
    let format = screen::format(context, needs_blending);

    // A base collects the targets of all the passes that draw onto it.
    let mut of_base = vec![Attachments::default(); passes.len()];
    for (index, pass) in passes.iter().enumerate() {
        let screen_format = on_screen.contains(&index).then_some(format);
        of_base[bases[index]].extend_for(&pass.staged, screen_format, targets)?;
    }
    // They are handed out only now, because a later pass may have brought a depth target,
    // which its base must clear.
    for (index, pass) in passes.iter_mut().enumerate() {
        pass.attachments = of_base[bases[index]].clone();
        if bases[index] != index {
            pass.attachments.clears = false;
        }
    }
    Ok(format)
}

/// For each pass, the index of its *base*: the first pass that draws on the same targets.
/// That is the pass itself unless its config has `onto`.
fn bases(passes: &[AttachedPass]) -> Result<Vec<usize>> {
    let mut bases = vec![];
    for (index, pass) in passes.iter().enumerate() {
        let Some(onto) = &pass.staged.config.onto else {
            bases.push(index);
            continue;
        };
        let below = find_onto(onto, &passes[..index])?;
        bases.push(bases[below]);
    }
    Ok(bases)
}

/// The index of the pass that an `onto` names, among the `earlier` ones.
fn find_onto(onto: &Placed<String>, earlier: &[AttachedPass]) -> Result<usize> {
    let mut known = vec![];
    for (index, pass) in earlier.iter().enumerate() {
        if pass.staged.stage(StageKind::Fragment).is_none() {
            continue;
        }
        if pass.staged.name == onto.value {
            return Ok(index);
        }
        known.push(pass.staged.name.as_str());
    }
    let message = format!("no earlier pass named `{}` draws a picture", onto.value);
    Err(Diagnostic::error(Code::ConfigValue, message)
        .at(onto.span.clone(), "")
        .suggest(&onto.value, known))
}

/// The indices of the last pass that draws a colour, and of those that share its targets.
fn passes_on_screen(passes: &[AttachedPass], bases: &[usize]) -> Vec<usize> {
    let Some(last) = passes.iter().rposition(|pass| pass.staged.draws_color()) else {
        return vec![];
    };
    (0..passes.len())
        .filter(|index| bases[*index] == bases[last])
        .collect()
}

impl AttachedPass {
    /// Whether it draws on the target with this index, or writes it as storage.
    pub fn writes(&self, target: usize) -> bool {
        self.attachments.targets().any(|own| own == target)
            || self.written_storage.contains(&target)
    }
}
