//! A real player that loses its device, which no test of the binary can bring about.

use std::sync::mpsc;
use std::time::Duration;

use super::Player;
use crate::diagnostic::Code;
use crate::render::{Gpu, Step};
use crate::scene::plan::{Frame, Request};
use crate::source::Files;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Playing {
    player: Player,
    woken: mpsc::Receiver<()>,
    folder: tempfile::TempDir,
}

fn shader_of([red, green, blue]: [u8; 3]) -> String {
    format!(
        "@fragment fn main() -> @location(0) vec4f {{
            return vec4f({red}, {green}, {blue}, 255) / 255;
        }}"
    )
}

impl Playing {
    fn showing(color: [u8; 3]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let shader = folder.path().join("s.wgsl");
        std::fs::write(&shader, shader_of(color)).unwrap();
        let gpu = Gpu::headless(None).unwrap();
        let request = Request::new(shader, gpu.capabilities.clone());
        let (wake, woken) = mpsc::channel();
        let player = Player::start(gpu, request, Files::default(), move || {
            let _ = wake.send(());
        });
        let mut playing = Self {
            player,
            woken,
            folder,
        };
        playing.until_it_shows(color, &[]);
        playing
    }

    fn save(&self, name: &str, text: &str) {
        std::fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn until_it_shows(&mut self, color: [u8; 3], errors: &[Code]) {
        loop {
            self.woken.recv_timeout(PATIENCE).unwrap();
            let drawn = self.draw();
            let codes = self.player.diagnostics.iter().map(|error| &error.code);
            if drawn == Some(color) && codes.eq(errors) {
                return;
            }
        }
    }

    /// The colour of the next frame, if there is one.
    fn draw(&mut self) -> Option<[u8; 3]> {
        let player = &mut self.player;
        player.receive();
        let frame = Frame::at(0, 0.0, 60.0, [4, 4], player.plan()?.camera);
        player.draw(&frame, Step::Next);
        player.take_news();
        let picture = player.picture()?.clone();
        let image = player.downloader.whole(&picture).unwrap();
        image.bytes.first_chunk().copied()
    }

    fn recover(mut self) -> Result<Self, String> {
        let lost = self.player.gpu.presence();
        assert!(lost.is_held());
        (self.player, ()) = self.player.recover(|_| {
            let reason = "DirectX 12 opens no new device while anything holds the lost one";
            assert!(!lost.is_held(), "{reason}");
            Ok((Gpu::headless(None).unwrap(), ()))
        })?;
        Ok(self)
    }
}

#[test]
fn a_lost_device_is_replaced_and_its_shader_set_aside() {
    let mut playing = Playing::showing(RED);
    playing.save("s.wgsl", &shader_of(GREEN));
    playing.until_it_shows(GREEN, &[]);
    let gpu = &playing.player.gpu;
    gpu.device.destroy();
    gpu.wait();
    assert!(gpu.is_lost());

    let mut playing = playing.recover().unwrap();
    playing.until_it_shows(RED, &[Code::DeviceLost]);
    playing.save("s.ron", "(ambient: 1)");
    playing.until_it_shows(RED, &[Code::DeviceLost]);
    playing.save("s.wgsl", &shader_of(BLUE));
    playing.until_it_shows(BLUE, &[]);
}

#[test]
fn a_move_to_another_adapter_is_told() {
    let mut playing = Playing::showing(RED);
    playing.player.gpu.name = "The first adapter".into();
    let news = playing.recover().unwrap().player.take_news().unwrap();
    assert!(news.notices[0].starts_with("The first adapter could not be opened again"));
}

#[test]
fn the_fourth_loss_in_a_minute_is_final() {
    let mut playing = Playing::showing(RED);
    for _ in 0..3 {
        playing = playing.recover().unwrap();
    }
    let failure = playing.recover().err().unwrap();
    assert_eq!(failure, "the GPU keeps being reset; check its driver");
}
