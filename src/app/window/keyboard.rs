//! From winit's keys to the names and bits in [`KEYS`], by which shaders read them.

use winit::keyboard::{Key, KeyCode, PhysicalKey};

use crate::scene::plan::KEYS;

/// The key's index in [`KEYS`], which is also its bit in a frame's `keys`.
pub fn key_bit(key: PhysicalKey) -> Option<u8> {
    bit_of_name(key_name(key)?)
}

/// A mask with the bit of the key that has this name in [`KEYS`].
pub fn key_mask(name: &str) -> u64 {
    bit_of_name(name).map_or(0, |bit| 1 << bit)
}

fn bit_of_name(name: &str) -> Option<u8> {
    let index = KEYS.iter().position(|known| *known == name)?;
    Some(index as u8)
}

/// The key as it is printed on the keyboard. On a layout of another script it is the
/// Latin letter at the key's place, so that the shortcuts work there too.
pub fn latin_key(printed: &Key, place: PhysicalKey) -> Key {
    if let Key::Character(text) = printed
        && !text.is_ascii()
        && let Some(name) = key_name(place)
    {
        return Key::Character(name.into());
    }
    printed.clone()
}

/// The name goes by the key's place on the keyboard, so WASD is a cross in every layout.
pub fn key_name(key: PhysicalKey) -> Option<&'static str> {
    let PhysicalKey::Code(code) = key else {
        return None;
    };
    let name = match code {
        KeyCode::ArrowLeft => "left",
        KeyCode::ArrowRight => "right",
        KeyCode::ArrowUp => "up",
        KeyCode::ArrowDown => "down",
        KeyCode::Space => "space",
        KeyCode::Enter => "enter",
        KeyCode::ShiftLeft | KeyCode::ShiftRight => "shift",
        KeyCode::KeyA => "a",
        KeyCode::KeyB => "b",
        KeyCode::KeyC => "c",
        KeyCode::KeyD => "d",
        KeyCode::KeyE => "e",
        KeyCode::KeyF => "f",
        KeyCode::KeyG => "g",
        KeyCode::KeyH => "h",
        KeyCode::KeyI => "i",
        KeyCode::KeyJ => "j",
        KeyCode::KeyK => "k",
        KeyCode::KeyL => "l",
        KeyCode::KeyM => "m",
        KeyCode::KeyN => "n",
        KeyCode::KeyO => "o",
        KeyCode::KeyP => "p",
        KeyCode::KeyQ => "q",
        KeyCode::KeyR => "r",
        KeyCode::KeyS => "s",
        KeyCode::KeyT => "t",
        KeyCode::KeyU => "u",
        KeyCode::KeyV => "v",
        KeyCode::KeyW => "w",
        KeyCode::KeyX => "x",
        KeyCode::KeyY => "y",
        KeyCode::KeyZ => "z",
        KeyCode::Digit0 => "0",
        KeyCode::Digit1 => "1",
        KeyCode::Digit2 => "2",
        KeyCode::Digit3 => "3",
        KeyCode::Digit4 => "4",
        KeyCode::Digit5 => "5",
        KeyCode::Digit6 => "6",
        KeyCode::Digit7 => "7",
        KeyCode::Digit8 => "8",
        KeyCode::Digit9 => "9",
        _ => return None,
    };
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_of_each_kind_have_the_bit_of_their_name() {
        for (code, name) in [
            (KeyCode::ArrowLeft, "left"),
            (KeyCode::Space, "space"),
            (KeyCode::ShiftRight, "shift"),
            (KeyCode::KeyW, "w"),
            (KeyCode::Digit9, "9"),
        ] {
            let bit = key_bit(code.into()).unwrap();
            assert_eq!(KEYS[usize::from(bit)], name);
        }
    }

    #[test]
    fn other_keys_have_no_bit() {
        assert_eq!(key_bit(KeyCode::Tab.into()), None);
    }

    #[test]
    fn a_letter_of_another_script_stands_for_the_latin_one_at_its_place() {
        let key = latin_key(&Key::Character("з".into()), KeyCode::KeyP.into());
        assert_eq!(key, Key::Character("p".into()));
    }

    #[test]
    fn a_latin_letter_stands_for_itself_at_any_place() {
        let printed = Key::Character("a".into());
        assert_eq!(latin_key(&printed, KeyCode::KeyQ.into()), printed);
    }
}
