//! The third step: each pass gets the targets that it draws on or writes, and one target
//! is chosen for the screen.

mod attachments;
mod screen;
pub mod storage;

pub use attachments::{Attachments, attach_copy};

use super::context::{Context, Notes};
use super::stages::{StagedPass, StagedPasses};
use crate::diagnostic::{Code, Diagnostic, Result};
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
    /// This one is shown. It is another only while `// @show` marks a value.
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

    let bases = bases(&passes)?;
    let on_screen = passes_on_screen(&passes, &bases);
    let needs_blending = on_screen.iter().any(|index| {
        let pass = &passes[*index].staged;
        pass.has_shapes() || pass.config.blend.is_some()
    });
    let format = screen::format(context, needs_blending);
    for (index, base) in bases.iter().enumerate() {
        let screen_format = on_screen.contains(&index).then_some(format);
        let mut shared = passes[*base].attachments.clone();
        shared.extend_for(&passes[index].staged, screen_format, &mut targets)?;
        passes[*base].attachments = shared;
    }
    // Only now is it known whether a later pass has brought a depth buffer, which the
    // first must clear.
    for (index, base) in bases.into_iter().enumerate() {
        if base != index {
            passes[index].attachments = Attachments {
                clears: false,
                ..passes[base].attachments.clone()
            };
        }
    }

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

/// For each pass, the index of the first pass that draws on the same targets. That is the
/// pass itself unless its config has `onto`.
fn bases(passes: &[AttachedPass]) -> Result<Vec<usize>> {
    let mut bases = vec![];
    for (index, pass) in passes.iter().enumerate() {
        let Some(onto) = &pass.staged.config.onto else {
            bases.push(index);
            continue;
        };
        let earlier = || passes[..index].iter().map(|earlier| &earlier.staged);
        let can_be_base = |pass: &StagedPass| pass.stage(StageKind::Fragment).is_some();
        let Some(found) = earlier().position(|pass| can_be_base(pass) && pass.name == onto.value)
        else {
            let known = earlier()
                .filter(|pass| can_be_base(pass))
                .map(|pass| pass.name.as_str());
            let message = format!("no earlier pass named `{}` draws a picture", onto.value);
            return Err(Diagnostic::error(Code::ConfigValue, message)
                .at(onto.span.clone(), "")
                .suggest(&onto.value, known));
        };
        bases.push(bases[found]);
    }
    Ok(bases)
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
