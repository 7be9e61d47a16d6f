//! The options before a map's file name, as in `map_Kd -s 2 2 -clamp on old wood.png`.

use glam::{Affine2, Vec2};
use wgpu_types::{AddressMode, FilterMode};

use super::statements::split_first_word;
use crate::scene::assets::texture::{ALPHA, BLUE, Component, GREEN, RED, Texture};

/// The options of one map. Each field names the option that it comes from.
#[derive(Debug, PartialEq)]
pub struct MapOptions {
    /// `-o`
    offset: Vec2,
    /// `-s`
    scale: Vec2,
    /// `-clamp`
    is_clamped: bool,
    /// `-blendu` and `-blendv`
    is_filtered: bool,
    /// `-mm`, by which each value becomes `base + gain * value`
    base: f32,
    gain: f32,
    /// `-bm`
    pub bump_strength: f32,
    /// `-imfchan`, which says where in the image a map of single numbers is
    pub component: Option<Component>,
    /// The options that are there and are not followed.
    pub ignored: Vec<String>,
}

impl Default for MapOptions {
    fn default() -> Self {
        Self {
            offset: Vec2::ZERO,
            scale: Vec2::ONE,
            is_clamped: false,
            is_filtered: true,
            base: 0.0,
            gain: 1.0,
            bump_strength: 1.0,
            component: None,
            ignored: vec![],
        }
    }
}

impl MapOptions {
    /// Splits the arguments of a map's statement into the options and the file name.
    pub fn parse(arguments: &str) -> (Self, &str) {
        let mut options = Self::default();
        let file_name = match arguments.find(" -bm ") {
            // 3ds Max puts the options after the name.
            Some(position) if !arguments.starts_with('-') => {
                let (file_name, rest) = arguments.split_at(position);
                options.read_options(rest);
                file_name
            }
            _ => options.read_options(arguments),
        };
        (options, file_name.trim().trim_matches('"'))
    }

    /// Reads the options that `rest` starts with, and gives what follows them.
    fn read_options<'a>(&mut self, mut rest: &'a str) -> &'a str {
        loop {
            let (option, after) = split_first_word(rest);
            // The last word is a file name, even if it starts with a dash.
            if !option.starts_with('-') || after.is_empty() {
                return rest;
            }
            rest = after;
            self.read_option(option, &mut rest);
        }
    }

    /// Reads the arguments of one option, and moves `rest` past them.
    fn read_option(&mut self, option: &str, rest: &mut &str) {
        match option {
            // These two may have a third number, for a 3D texture.
            "-o" => self.offset = Vec2::from_slice(&take_numbers(rest, [0.0; 3])),
            "-s" => self.scale = Vec2::from_slice(&take_numbers(rest, [1.0; 3])),
            "-mm" => [self.base, self.gain] = take_numbers(rest, [0.0, 1.0]),
            "-bm" => [self.bump_strength] = take_numbers(rest, [1.0]),
            "-t" => {
                let turbulence = take_numbers(rest, [0.0; 3]);
                if turbulence != [0.0; 3] {
                    self.ignored.push(option.into());
                }
            }
            "-clamp" => self.is_clamped = take_word(rest) == "on",
            "-blendu" | "-blendv" => self.is_filtered &= take_word(rest) != "off",
            "-imfchan" => match component_named(take_word(rest)) {
                Some(component) => self.component = Some(component),
                None => self.ignored.push(option.into()),
            },
            // Every other option has one argument.
            _ => {
                take_word(rest);
                self.ignored.push(option.into());
            }
        }
    }

    /// The texture that these options make of the mesh's image with this index.
    pub fn texture(&self, image: usize) -> Texture {
        let mut texture = Texture::of_image(image);
        for channel in &mut texture.channels[..ALPHA] {
            *channel = channel.mul_add(self.gain, self.base);
        }
        // The options count `v` from the bottom, and the mesh counts it from the top.
        let flip_v = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        let transform = Affine2::from_scale_angle_translation(self.scale, 0.0, self.offset);
        texture.mapping.map_from_set = flip_v * transform * flip_v;
        if self.is_clamped {
            texture.sampling = texture.sampling.with_wrap(AddressMode::ClampToEdge);
        }
        if !self.is_filtered {
            texture.sampling = texture.sampling.with_filter(FilterMode::Nearest);
        }
        texture
    }
}

/// In MTL, `m` stands for the matte, and `l` for the luminance.
fn component_named(letter: &str) -> Option<Component> {
    match letter {
        "r" => Some(Component::Channel(RED)),
        "g" => Some(Component::Channel(GREEN)),
        "b" => Some(Component::Channel(BLUE)),
        "m" => Some(Component::Channel(ALPHA)),
        "l" => Some(Component::Brightness),
        _ => None,
    }
}

fn take_word<'a>(rest: &mut &'a str) -> &'a str {
    let (word, after) = split_first_word(rest);
    *rest = after;
    word
}

/// Takes up to `N` numbers from the start of `rest`. The others keep their `defaults`.
fn take_numbers<const N: usize>(rest: &mut &str, defaults: [f32; N]) -> [f32; N] {
    let mut numbers = defaults;
    for number in &mut numbers {
        let (word, after) = split_first_word(rest);
        let Ok(parsed) = word.parse() else { break };
        *number = parsed;
        *rest = after;
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_name_follows_the_options_and_may_have_spaces() {
        let (options, file) =
            MapOptions::parse("-o -0.5 0.25 -clamp on -imfchan r -bm 2 3 old wood.png");
        assert_eq!(file, "3 old wood.png");
        assert_eq!(options.offset, Vec2::new(-0.5, 0.25));
        assert!(options.is_clamped);
        assert_eq!(options.bump_strength, 2.0);
        assert!(options.ignored.is_empty());
    }

    #[test]
    fn a_bump_strength_may_follow_the_name() {
        let (options, file) = MapOptions::parse("bumps.png -bm 0.5");
        assert_eq!(file, "bumps.png");
        assert_eq!(options.bump_strength, 0.5);
    }

    #[test]
    fn an_offset_and_a_scale_count_from_the_bottom() {
        let (options, _) = MapOptions::parse("-o 0 0.25 -s 2 2 a.png");
        let bottom_left = Vec2::Y;
        let mapping = options.texture(0).mapping;
        assert_eq!(mapping.apply(bottom_left), Vec2::new(0.0, 0.75));
    }

    #[test]
    fn an_option_that_is_not_followed_is_named() {
        let (options, _) = MapOptions::parse("-boost 2 -t 0 0 0 a.png");
        assert_eq!(options.ignored, ["-boost"]);
    }
}
