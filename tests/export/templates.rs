//! Each template of `wgslive new` looks like its reference image, on lavapipe.

use std::path::{Path, PathBuf};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, Rgba, RgbaImage};

use crate::support::*;

/// With this variable set, the tests write the reference images and compare nothing.
const UPDATE_VARIABLE: &str = "WGSLIVE_UPDATE_REFERENCES";

/// How far a channel may be from its reference. This allows only for rounding.
const TOLERANCE: u8 = 2;

/// Half a second in, so that feedback and particles have had time to spread.
const OPTIONS: &str = "--size 96x64 --frames 30..31";

#[test]
fn lights() {
    check_template("lights");
}

#[test]
fn pbr() {
    check_template("pbr");
}

#[test]
fn march() {
    check_template("march");
}

#[test]
fn feedback() {
    check_template("feedback");
}

#[test]
fn particles() {
    check_template("particles");
}

#[test]
fn each_template_that_reads_the_time_moves_with_it() {
    for name in ["march", "feedback"] {
        let at_start = render_template(name, "--size 32x32 --time 0");
        let later = render_template(name, "--size 32x32 --time 2");
        assert!(at_start != later, "`{name}` stands still");
    }
}

fn check_template(name: &str) {
    let rendered = render_template(name, OPTIONS);
    let reference_path = reference_path(name);
    if std::env::var_os(UPDATE_VARIABLE).is_some() {
        return save_small(&rendered, &reference_path);
    }
    let update = format!("{UPDATE_VARIABLE}=1 scripts/test templates::{name}");
    let reference = match image::open(&reference_path) {
        Ok(image) => Picture(image.into_rgba8()),
        Err(error) => panic!("`{name}` has no reference image ({error}); run `{update}`"),
    };
    let has_same_size = rendered.0.dimensions() == reference.0.dimensions();
    if has_same_size && rendered.largest_difference(&reference) <= TOLERANCE {
        return;
    }

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let new_path = folder.join(format!("{name}.new.png"));
    let diff_path = folder.join(format!("{name}.diff.png"));
    save_small(&rendered, &new_path);
    save_small(&diff(&rendered, &reference), &diff_path);
    panic!(
        "`{name}` differs from {}\n  \
         the new picture is {}\n  \
         the pixels that differ are magenta in {}\n  \
         if the change is meant, run `{update}`",
        reference_path.display(),
        new_path.display(),
        diff_path.display(),
    );
}

fn render_template(name: &str, options: &str) -> Picture {
    let project = Project::new(&[]);
    let new = format!("new demo --template {name} --no-open");
    project.run(&new).expect(0, "wrote");
    let render = format!("render demo/shaders/{name}.wgsl {options} -o out.png");
    project.run(&render).expect(0, "wrote");
    project.picture("out.png")
}

fn reference_path(name: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    root.join(format!("tests/export/references/{name}.png"))
}

/// The new picture, dimmed, with magenta wherever it is too far from the reference.
fn diff(Picture(new): &Picture, Picture(reference): &Picture) -> Picture {
    let image = RgbaImage::from_fn(new.width(), new.height(), |x, y| {
        let &Rgba(pixel) = new.get_pixel(x, y);
        let is_close = reference.get_pixel_checked(x, y).is_some_and(|Rgba(old)| {
            let mut channels = pixel.into_iter().zip(*old);
            channels.all(|(new, old)| new.abs_diff(old) <= TOLERANCE)
        });
        let [red, green, blue, _] = pixel.map(|channel| channel / 3);
        if is_close {
            Rgba([red, green, blue, 255])
        } else {
            Rgba([255, 0, 255, 255])
        }
    });
    Picture(image)
}

/// Saves an opaque picture in as few bytes as the encoder can.
fn save_small(Picture(image): &Picture, path: &Path) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let file = std::fs::File::create(path).unwrap();
    let encoder = PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::Adaptive);
    let rgb = DynamicImage::from(image.clone()).into_rgb8();
    rgb.write_with_encoder(encoder).unwrap();
}
