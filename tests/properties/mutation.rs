//! The project's examples, with the slips that happen while typing.

use fastrand::Rng;

/// The shader and the config of one template.
pub struct Example {
    pub shader: String,
    pub config: String,
}

macro_rules! example {
    ($name:literal) => {
        (
            include_str!(concat!("../../shaders/", $name, ".wgsl")),
            include_str!(concat!("../../config/", $name, ".ron")),
        )
    };
}

const EXAMPLES: [(&str, &str); 5] = [
    example!("lights"),
    example!("pbr"),
    example!("march"),
    example!("feedback"),
    example!("particles"),
];

/// Pieces that may be typed where they do not belong.
#[rustfmt::skip]
const STRAYS: [&str; 30] = [
    "(", ")", "{", "}", "[[", "<", ">", ",", ";", ":", "::", "\"", "@", "#", "/*", "//",
    "\n#if\n", "é", "0", "-1", "4294967295", "1e38", "u32", "vec4f", "// @show\n",
    "// @default(", "// @range(1)\n", "@size(64)", "None", "import package::",
];

impl Example {
    pub fn random(random: &mut Rng) -> Self {
        let (shader, config) = random.choice(EXAMPLES).unwrap();
        Self {
            shader: shader.into(),
            config: config.into(),
        }
    }

    /// An example with slips in either its shader or its config.
    pub fn mutated(random: &mut Rng) -> Self {
        let mut example = Self::random(random);
        if random.bool() {
            example.shader = mutate(&example.shader, random);
        } else {
            example.config = mutate(&example.config, random);
        }
        example
    }
}

/// Makes one or two slips: a piece is lost or replaced, a stray piece is put in, or the
/// text is cut short.
pub fn mutate(text: &str, random: &mut Rng) -> String {
    let mut pieces = pieces_of(text);
    for _ in 0..random.usize(1..3) {
        let at = random.usize(..pieces.len());
        let other_piece = pieces[random.usize(..pieces.len())];
        match random.u8(..6) {
            0 if pieces.len() > 1 => pieces[at] = " ",
            1 => pieces.insert(at, random.choice(STRAYS).unwrap()),
            2 => pieces[at] = random.choice(STRAYS).unwrap(),
            3 => pieces.truncate(at + 1),
            _ => pieces[at] = other_piece,
        }
    }
    pieces.concat()
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Splits a text into its words and the single characters between them.
fn pieces_of(text: &str) -> Vec<&str> {
    let mut pieces = vec![];
    let mut word_start = 0;
    for (at, separator) in text.match_indices(|character| !is_word_character(character)) {
        pieces.push(&text[word_start..at]);
        pieces.push(separator);
        word_start = at + separator.len();
    }
    pieces.push(&text[word_start..]);
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
