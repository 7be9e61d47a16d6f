//! Random pairs of a WGSL struct and a Rust one that has drifted from it, in the ways that real ones do.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writer {
    Encase,
    Bytemuck,
    Both,
}

#[derive(Clone)]
pub struct Field {
    pub attributes: String,
    pub name: String,
    pub ty: String,
}

#[derive(Clone)]
pub struct Struct {
    pub attributes: String,
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub struct Case {
    /// `Inner` if there is one, and then `Outer`.
    pub wgsl: Vec<Struct>,
    pub rust: Vec<Struct>,
    /// Rust source that a help has added.
    pub declared: String,
    pub writer: Writer,
    pub is_uniform: bool,
    pub is_element: bool,
}

/// A WGSL type, and what people write for it in Rust, rightly or not.
const TYPES: [(&str, &[&str]); 15] = [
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
    // Only a storage buffer can hold the rest.
    ("array<f32, 3>", &["[f32; 3]", "[f32; 2]"]),
    ("array<vec2f, 2>", &["[glam::Vec2; 2]"]),
];

pub fn field(name: &str, ty: &str) -> Field {
    Field {
        attributes: String::new(),
        name: name.into(),
        ty: ty.into(),
    }
}

impl Case {
    pub fn random(random: &mut Rng) -> Self {
        let writer = random.choice([
            Writer::Encase,
            Writer::Encase,
            Writer::Bytemuck,
            Writer::Bytemuck,
            Writer::Both,
        ]);
        let is_uniform = random.bool();
        let is_element = !is_uniform && random.bool();
        let mut case = Self {
            wgsl: vec![],
            rust: vec![],
            declared: String::new(),
            writer: writer.unwrap(),
            is_uniform,
            is_element,
        };
        let mut extra = None;
        if random.u8(..3) == 0 {
            // With a vec4 in it, any buffer can hold it anywhere.
            case.add_pair("Inner", Some(("vec4f", "glam::Vec4")), random);
            extra = random.choice([
                ("Inner", "Inner"),
                ("array<Inner, 2>", "[Inner; 2]"),
                ("array<Inner, 3>", "[Inner; 2]"),
            ]);
        } else if random.u8(..8) == 0 {
            case.add_narrow_matrices(random);
            return case;
        }
        case.add_pair("Outer", extra, random);
        case
    }

    fn add_narrow_matrices(&mut self, random: &mut Rng) {
        self.add_pair(
            "Outer",
            Some(("array<mat4x2f, 2>", "[[glam::Vec2; 4]; 2]")),
            random,
        );
        for field in self.wgsl[0]
            .fields
            .iter_mut()
            .filter(|field| field.ty.starts_with("array<mat"))
        {
            field.attributes = "@align(16)".into();
        }
    }

    /// `extra` is one more field, as its WGSL type and its Rust type.
    fn add_pair(&mut self, name: &str, extra: Option<(&str, &str)>, random: &mut Rng) {
        let usable = if self.is_uniform {
            &TYPES[..13]
        } else {
            &TYPES[..]
        };
        let mut types = vec![];
        for _ in 0..random.usize(1..5) {
            let (wgsl, rust) = random.choice(usable).unwrap();
            types.push((*wgsl, *random.choice(*rust).unwrap()));
        }
        types.extend(extra);
        random.shuffle(&mut types);

        let mut wgsl = vec![];
        let mut rust = vec![];
        for ((wgsl_type, rust_type), name) in types
            .into_iter()
            .zip(["tint", "speed", "origin", "count", "turn"])
        {
            wgsl.push(field(name, wgsl_type));
            rust.push(field(name, rust_type));
        }
        if random.u8(..5) == 0 {
            wgsl.push(field("_padding", random.choice(["f32", "vec3f"]).unwrap()));
        }
        if random.u8(..10) == 0 && !wgsl[0].ty.contains("Inner") {
            wgsl[0].attributes = "@size(208)".into();
        }
        for step in 0..random.usize(..3) {
            self.drift(&mut rust, step, random);
        }
        let align = if random.u8(..8) == 0 {
            ", align(16)"
        } else {
            ""
        };
        let cast =
            format!("#[repr(C{align})] #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]");
        let attributes = match self.writer {
            Writer::Encase => "#[derive(encase::ShaderType)]".into(),
            Writer::Bytemuck => cast,
            Writer::Both => cast + " #[derive(encase::ShaderType)]",
        };
        self.wgsl.push(Struct {
            attributes: format!("// @rust({name})\n"),
            name: name.into(),
            fields: wgsl,
        });
        self.rust.push(Struct {
            attributes,
            name: name.into(),
            fields: rust,
        });
    }

    fn drift(&self, fields: &mut Vec<Field>, step: usize, random: &mut Rng) {
        let at = random.usize(..fields.len());
        let other = random.usize(..fields.len());
        let any_type = random
            .choice(["f32", "u32", "glam::Vec2", "glam::Vec4", "[u32; 3]"])
            .unwrap();
        match random.u8(..8) {
            0 if fields.len() > 1 => drop(fields.remove(at)),
            1 => fields.swap(at, other),
            2 => fields[at].ty = any_type.into(),
            3 => fields[at].name = format!("renamed{step}"),
            4 => fields.insert(at + 1, field(&format!("_pad{step}"), any_type)),
            5 if self.writer == Writer::Encase => {
                fields[at].attributes = random
                    .choice(["#[shader(align(32))]", "#[shader(size(1024))]"])
                    .unwrap()
                    .into();
            }
            _ => fields.insert(at, field(&format!("extra{step}"), any_type)),
        }
    }

    pub fn wgsl(&self) -> String {
        let space = if self.is_uniform {
            "uniform"
        } else {
            "storage"
        };
        let ty = if self.is_element {
            "array<Outer>"
        } else {
            "Outer"
        };
        format!(
            "{}@group(0) @binding(0) var<{space}> data: {ty};\n",
            source(&self.wgsl)
        )
    }

    pub fn rust(&self) -> String {
        source(&self.rust) + &self.declared
    }
}

fn source(structs: &[Struct]) -> String {
    let mut text = String::new();
    for Struct {
        attributes,
        name,
        fields,
    } in structs
    {
        text += &format!("{attributes} struct {name} {{\n");
        for Field {
            attributes,
            name,
            ty,
        } in fields
        {
            text += &format!("    {attributes} {name}: {ty},\n");
        }
        text += "}\n";
    }
    text
}
