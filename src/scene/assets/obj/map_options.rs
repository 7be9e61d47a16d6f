//! The options before a map's file name, as in `map_Kd -s 2 2 -clamp on old wood.png`.

use glam::{Affine2, Vec2};
use wgpu_types::{AddressMode, FilterMode};

use super::statements::first_word;
use crate::scene::assets::material::{ALPHA, BLUE, GREEN, Lane, RED, Texture};

#[derive(Debug, PartialEq)]
pub struct MapOptions {
    offset: Vec2,
    scale: Vec2,
    is_clamped: bool,
    is_blended: bool,
    /// From `-mm`: each value becomes `base + gain * value`.
    base: f32,
    gain: f32,
    pub bump_strength: f32,
    /// Which channel a map of single numbers takes.
    pub lane: Option<Lane>,
    /// Those that are there and are not followed.
    pub ignored: Vec<String>,
}

impl MapOptions {
    /// The options, and the file name after them.
    pub fn parse(mut rest: &str) -> (Self, &str) {
        let mut options = Self {
            offset: Vec2::ZERO,
            scale: Vec2::ONE,
            is_clamped: false,
            is_blended: true,
            base: 0.0,
            gain: 1.0,
            bump_strength: 1.0,
            lane: None,
            ignored: vec![],
        };
        // 3ds Max puts the options after the name.
        let mut file = None;
        if let Some(first_option) = rest.find(" -bm ").filter(|_| !rest.starts_with('-')) {
            file = Some(rest[..first_option].trim());
            rest = &rest[first_option..];
        }
        loop {
            let (option, after) = first_word(rest);
            if !option.starts_with('-') || after.is_empty() {
                return (options, file.unwrap_or(rest).trim().trim_matches('"'));
            }
            rest = after;
            options.take(option, &mut rest);
        }
    }

    /// Moves `rest` past the option's arguments.
    fn take(&mut self, option: &str, rest: &mut &str) {
        match option {
            "-o" => self.offset = Vec2::from_slice(&take_numbers(rest, [0.0; 3])),
            "-s" => self.scale = Vec2::from_slice(&take_numbers(rest, [1.0; 3])),
            "-mm" => [self.base, self.gain] = take_numbers(rest, [0.0, 1.0]),
            "-bm" => [self.bump_strength] = take_numbers(rest, [1.0]),
            "-t" => {
                if take_numbers(rest, [0.0; 3]) != [0.0; 3] {
                    self.ignored.push(option.into());
                }
            }
            _ => {
                let (argument, after) = first_word(rest);
                *rest = after;
                self.take_word(option, argument);
            }
        }
    }

    fn take_word(&mut self, option: &str, argument: &str) {
        match (option, argument) {
            ("-clamp", _) => self.is_clamped = argument == "on",
            ("-blendu" | "-blendv", _) => self.is_blended &= argument != "off",
            ("-imfchan", "r") => self.lane = Some(Lane::Index(RED)),
            ("-imfchan", "g") => self.lane = Some(Lane::Index(GREEN)),
            ("-imfchan", "b") => self.lane = Some(Lane::Index(BLUE)),
            ("-imfchan", "m") => self.lane = Some(Lane::Index(ALPHA)),
            ("-imfchan", "l") => self.lane = Some(Lane::Brightness),
            _ => self.ignored.push(option.into()),
        }
    }

    pub fn texture(&self, image: usize) -> Texture {
        let mut texture = Texture::of(Some(image));
        for channel in &mut texture.channels[..ALPHA] {
            *channel = channel.then(self.gain, self.base);
        }
        // The options count `v` from the bottom, and the mesh has it from the top.
        let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        texture.mapping.map_from_set =
            flip * Affine2::from_scale_angle_translation(self.scale, 0.0, self.offset) * flip;
        if self.is_clamped {
            texture.sampling = texture.sampling.with_wrap(AddressMode::ClampToEdge);
        }
        if !self.is_blended {
            texture.sampling = texture.sampling.with_filter(FilterMode::Nearest);
        }
        texture
    }
}

/// Replaces as many of `numbers` as `rest` starts with.
fn take_numbers<const N: usize>(rest: &mut &str, mut numbers: [f32; N]) -> [f32; N] {
    for number in &mut numbers {
        let (word, after) = first_word(rest);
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
        assert!(options.is_clamped && options.bump_strength == 2.0 && options.ignored.is_empty());
    }

    #[test]
    fn a_bump_strength_may_follow_the_name() {
        let (options, file) = MapOptions::parse("bumps.png -bm 0.5");
        assert_eq!((file, options.bump_strength), ("bumps.png", 0.5));
    }

    #[test]
    fn an_offset_and_a_scale_count_from_the_bottom() {
        let mapping = MapOptions::parse("-o 0 0.25 -s 2 2 a.png")
            .0
            .texture(0)
            .mapping;
        let bottom_left = Vec2::Y;
        assert_eq!(
            mapping.map_from_set.transform_point2(bottom_left),
            Vec2::new(0.0, 0.75)
        );
    }

    #[test]
    fn an_option_that_is_not_followed_is_named() {
        assert_eq!(
            MapOptions::parse("-boost 2 -t 0 0 0 a.png").0.ignored,
            ["-boost"]
        );
    }
}
