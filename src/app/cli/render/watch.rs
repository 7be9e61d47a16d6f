//! `wgslive render --watch`: one picture file, written again at each save.

use std::io::ErrorKind;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::app::cli::{Outcome, Stop};
use crate::app::export::{Job, LivePicture};
use crate::app::reporter::Reporter;
use crate::app::terminal::eprint;
use crate::diagnostic::{Code, Diagnostic, Format, has_errors};
use crate::reload::{self, Event};
use crate::render::{Gpu, Player, Step};
use crate::scene::plan::Request;
use crate::shader::Capabilities;
use crate::source::{Files, shown};

/// How soon a picture that could not be written is tried again.
const RETRY_DELAY: Duration = Duration::from_millis(250);

pub(super) fn run(
    gpu: Gpu,
    request: Request,
    files: Files,
    job: &Job,
    mut reporter: Reporter,
) -> Outcome {
    let mut output = Output {
        picture: LivePicture::new(job, files.in_use())?,
        obstacle: None,
    };
    let (wake, woken) = mpsc::channel();
    let mut player = Player::start(gpu, request, files, move || {
        // This fails only once the loop below has ended.
        let _ = wake.send(());
    });
    loop {
        let patience = match output.obstacle {
            Some(_) => RETRY_DELAY,
            None => Duration::MAX,
        };
        if woken.recv_timeout(patience) == Err(RecvTimeoutError::Disconnected) {
            return Ok(());
        }
        if player.receive() {
            draw(&mut player, job, &mut output.picture)?;
        }
        if player.gpu.is_lost() {
            (player, ()) = player.recover(open_headless).map_err(Stop::Usage)?;
        }
        output.write(&reporter);
        // A save is not applied until its picture is written, but an error in a later
        // save must not wait for that.
        if output.obstacle.is_none() || has_errors(&player.diagnostics) {
            reporter.report(&mut player);
        }
    }
}

/// Opens a device for [`Player::recover`]. Nothing else has to be made with it.
fn open_headless(restriction: Option<Capabilities>) -> Result<(Gpu, ()), String> {
    let gpu = Gpu::headless(restriction).map_err(|error| error.to_string())?;
    Ok((gpu, ()))
}

/// Draws the player's scene, and gives the result to `output` if there is one.
fn draw(player: &mut Player, job: &Job, output: &mut LivePicture) -> Outcome {
    let Some(scene) = player.scene() else {
        return Ok(());
    };
    let frame = job.frame(0, scene);
    if scene.plan.has_lasting_resources() {
        // Feedback and storage start again, so the file is what `render` alone would
        // write.
        player.renderer.reset();
    }
    // If the scene fails, the player goes back to an earlier one.
    if player.draw(&frame, Step::Next)
        && let Some(picture) = player.picture().cloned()
        && let Some(drawn) = player.loaded().cloned()
    {
        match player.downloader.whole(&picture) {
            Ok(image) => output.set(image, &drawn.scene)?,
            // The caller opens a new device.
            Err(_) if player.gpu.is_lost() => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

/// The picture's file, and what keeps it from being written.
struct Output<'a> {
    picture: LivePicture<'a>,
    /// Why the newest picture is not in its file, if it is not.
    obstacle: Option<ErrorKind>,
}

impl Output<'_> {
    /// Writes the newest picture. An obstacle is told when it comes and when it goes.
    fn write(&mut self, reporter: &Reporter) {
        let since = Instant::now();
        let written = self.picture.write();
        let path = self.picture.path();
        let Err(cause) = written else {
            if self.obstacle.take().is_some() {
                log::info!("wrote {}", shown(path));
            }
            return;
        };
        if self.obstacle == Some(cause.kind()) {
            return;
        }
        self.obstacle = Some(cause.kind());
        let message = format!("cannot write `{}`: {cause}", shown(path));
        let error = Diagnostic::error(Code::Output, message)
            .in_file(path)
            .note("the watch goes on, and the newest picture is written as soon as it can be");
        eprint(&error.format(Format::Human));
        reporter.print_event(&Event {
            outcome: reload::Outcome::Rejected(vec![error]),
            files: vec![path.into()],
            since,
        });
    }
}
