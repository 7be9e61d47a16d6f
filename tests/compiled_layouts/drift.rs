//! Random pairs of a WGSL struct and a Rust struct that has drifted from it, in the ways
//! that real ones do.

use fastrand::Rng;

use super::pair::Pair;
use super::wgsl::one_in;

/// The crates that write the Rust struct.
#[derive(Clone, Copy, PartialEq)]
pub enum Writer {
    Encase,
    Bytemuck,
    Both,
}

/// How the shader binds the struct `Outer`.
#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Uniform,
    Storage,
    StorageArray,
}

/// How the source of a struct is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Each field has a line.
    Plain,
    /// Each field is public, and has a doc comment and a comment on its line.
    Commented,
    /// As `Commented`, with tabs and Windows' line ends.
    Windows,
    /// The struct is on one line, with no comma at its end.
    OneLine,
}

/// One pair of files. Each has the struct `Outer`, and may have `Inner` before it.
pub struct Case {
    pub writer: Writer,
    pub binding: Binding,
    pub style: Style,
    wgsl: Vec<Struct>,
    rust: Vec<Struct>,
}

struct Struct {
    /// The attributes, or the comment that names a WGSL struct's partner.
    head: String,
    name: &'static str,
    fields: Vec<Field>,
}

struct Field {
    attribute: &'static str,
    name: String,
    ty: &'static str,
}

/// A field's type in WGSL, and in Rust.
type Types = (&'static str, &'static str);

/// A WGSL type that any buffer can hold, and what people write for it in Rust, rightly or
/// not.
const TYPES: [(&str, &[&str]); 13] = [
    ("f32", &["f32"]),
    ("u32", &["u32", "u32", "i32"]),
    ("vec2f", &["glam::Vec2", "[f32; 2]"]),
    ("vec3f", &["glam::Vec3", "[f32; 3]", "glam::Vec4"]),
    ("vec4f", &["glam::Vec4", "[f32; 4]"]),
    ("vec3u", &["glam::UVec3", "[u32; 3]"]),
    ("mat2x2f", &["glam::Mat2", "[[f32; 2]; 2]"]),
    ("mat3x3f", &["glam::Mat3", "[[f32; 3]; 3]"]),
    ("mat4x4f", &["glam::Mat4", "[[f32; 4]; 4]"]),
    ("mat3x2f", &["[glam::Vec2; 3]"]),
    ("mat2x3f", &["[glam::Vec3; 2]"]),
    ("array<vec3f, 3>", &["[glam::Vec3; 3]", "[glam::Vec4; 2]"]),
    ("array<vec4f, 2>", &["[glam::Vec4; 2]", "[f32; 8]"]),
];

/// The same, for the types that only a storage buffer can hold.
const STORAGE_TYPES: [(&str, &[&str]); 2] = [
    ("array<f32, 3>", &["[f32; 3]", "[f32; 2]"]),
    ("array<vec2f, 2>", &["[glam::Vec2; 2]"]),
];

const TYPES_WITH_INNER: [Types; 3] = [
    ("Inner", "Inner"),
    ("array<Inner, 2>", "[Inner; 2]"),
    ("array<Inner, 3>", "[Inner; 2]"),
];

/// glam has no such matrix, and encase panics on an array of its columns in a uniform.
const NARROW_MATRICES: Types = ("array<mat4x2f, 2>", "[[glam::Vec2; 4]; 2]");

const FIELD_NAMES: [&str; 5] = ["tint", "speed", "origin", "count", "turn"];

impl Field {
    fn new(name: &str, ty: &'static str) -> Self {
        Self {
            attribute: "",
            name: name.into(),
            ty,
        }
    }

    /// The field with its comma, and with the space or the line end before it.
    fn source(&self, style: Style, public: &str) -> String {
        let Self {
            attribute,
            name,
            ty,
        } = self;
        match style {
            Style::Plain => format!("\n    {attribute} {name}: {ty},"),
            Style::Commented | Style::Windows => format!(
                "\n    /// About {name}\n    {attribute} {public}{name}: {ty}, // Beside {name}"
            ),
            Style::OneLine => format!(" {attribute} {name}: {ty},"),
        }
    }
}

impl Case {
    pub fn from_seed(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let writers = [
            Writer::Encase,
            Writer::Encase,
            Writer::Bytemuck,
            Writer::Bytemuck,
            Writer::Both,
        ];
        let writer = random.choice(writers).unwrap();
        let binding = if random.bool() {
            Binding::Uniform
        } else if random.bool() {
            Binding::StorageArray
        } else {
            Binding::Storage
        };
        let mut case = Self {
            writer,
            binding,
            style: Style::Plain,
            wgsl: vec![],
            rust: vec![],
        };
        let mut extra = None;
        if one_in(3, random) {
            // With a vec4 in it, any buffer can hold `Inner` anywhere.
            case.add_structs("Inner", Some(("vec4f", "glam::Vec4")), random);
            extra = random.choice(TYPES_WITH_INNER);
        } else if one_in(8, random) {
            extra = Some(NARROW_MATRICES);
        }
        case.add_structs("Outer", extra, random);
        let styles = [
            Style::Plain,
            Style::Commented,
            Style::Windows,
            Style::OneLine,
        ];
        case.style = random.choice(styles).unwrap();
        case
    }

    /// Whether a uniform holds an array of matrices with two rows, which is rare.
    pub fn has_narrow_matrices_in_uniform(&self) -> bool {
        let (narrow, _) = NARROW_MATRICES;
        let mut fields = self.wgsl.iter().flat_map(|one| &one.fields);
        self.binding == Binding::Uniform && fields.any(|field| field.ty == narrow)
    }

    /// Adds a struct on both sides. `extra` is a field that it must have.
    fn add_structs(&mut self, name: &'static str, extra: Option<Types>, random: &mut Rng) {
        let mut wgsl = vec![];
        let mut rust = vec![];
        let types = self.random_types(extra, random);
        for (name, (wgsl_type, rust_type)) in FIELD_NAMES.into_iter().zip(types) {
            wgsl.push(Field::new(name, wgsl_type));
            rust.push(Field::new(name, rust_type));
        }
        add_wgsl_oddities(&mut wgsl, random);
        for step in 0..random.usize(..3) {
            self.drift(&mut rust, step, random);
        }
        self.wgsl.push(Struct {
            head: format!("// @rust({name})"),
            name,
            fields: wgsl,
        });
        self.rust.push(Struct {
            head: self.rust_attributes(random),
            name,
            fields: rust,
        });
    }

    fn random_types(&self, extra: Option<Types>, random: &mut Rng) -> Vec<Types> {
        let mut usable = TYPES.to_vec();
        if self.binding != Binding::Uniform {
            usable.extend(STORAGE_TYPES);
        }
        let mut types = vec![];
        for _ in 0..random.usize(1..5) {
            let (wgsl, rust) = random.choice(&usable).unwrap();
            types.push((*wgsl, *random.choice(*rust).unwrap()));
        }
        if let Some(extra) = extra {
            types.push(extra);
        }
        random.shuffle(&mut types);
        types
    }

    fn rust_attributes(&self, random: &mut Rng) -> String {
        let align = if one_in(8, random) { ", align(16)" } else { "" };
        let encase = "#[derive(encase::ShaderType)]";
        let bytemuck =
            format!("#[repr(C{align})] #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]");
        match self.writer {
            Writer::Encase => encase.into(),
            Writer::Bytemuck => bytemuck,
            Writer::Both => format!("{bytemuck} {encase}"),
        }
    }

    /// Makes one change to the Rust fields. `step` keeps new names apart.
    fn drift(&self, fields: &mut Vec<Field>, step: usize, random: &mut Rng) {
        let at = random.usize(..fields.len());
        let other = random.usize(..fields.len());
        let types = ["f32", "u32", "glam::Vec2", "glam::Vec4", "[u32; 3]"];
        let any_type = random.choice(types).unwrap();
        match random.u8(..8) {
            0 if fields.len() > 1 => {
                fields.remove(at);
            }
            1 => fields.swap(at, other),
            2 => fields[at].ty = any_type,
            3 => fields[at].name = format!("renamed{step}"),
            4 => fields.insert(at + 1, Field::new(&format!("_pad{step}"), any_type)),
            5 if self.writer == Writer::Encase => {
                let attributes = ["#[shader(align(32))]", "#[shader(size(1024))]"];
                fields[at].attribute = random.choice(attributes).unwrap();
            }
            _ => fields.insert(at, Field::new(&format!("extra{step}"), any_type)),
        }
    }

    /// The source of both files.
    pub fn files(&self) -> Pair {
        let variable = match self.binding {
            Binding::Uniform => "var<uniform> data: Outer",
            Binding::Storage => "var<storage> data: Outer",
            Binding::StorageArray => "var<storage> data: array<Outer>",
        };
        let mut wgsl =
            self.source(&self.wgsl, "") + &format!("@group(0) @binding(0) {variable};\n");
        let mut rust = self.source(&self.rust, "pub ");
        if self.style == Style::Windows {
            for text in [&mut wgsl, &mut rust] {
                *text = text.replace('\n', "\r\n").replace("    ", "\t");
            }
        }
        Pair { wgsl, rust }
    }

    /// `public` is the language's word for a public field.
    fn source(&self, structs: &[Struct], public: &str) -> String {
        let field_source = |field: &Field| field.source(self.style, public);
        let mut text = String::new();
        for Struct { head, name, fields } in structs {
            let mut body: String = fields.iter().map(field_source).collect();
            if self.style == Style::OneLine {
                // This is the last comma.
                body.pop();
            } else {
                body.push('\n');
            }
            text += &format!("{head}\nstruct {name} {{{body}}}\n");
        }
        text
    }
}

/// Gives some WGSL structs padding or a `@size`, and aligns what a uniform needs aligned.
fn add_wgsl_oddities(fields: &mut Vec<Field>, random: &mut Rng) {
    if one_in(5, random) {
        fields.push(Field::new(
            "_padding",
            random.choice(["f32", "vec3f"]).unwrap(),
        ));
    }
    if one_in(10, random) && !fields[0].ty.contains("Inner") {
        fields[0].attribute = "@size(208)";
    }
    let (narrow, _) = NARROW_MATRICES;
    for field in fields {
        if field.ty == narrow {
            field.attribute = "@align(16)";
        }
    }
}
