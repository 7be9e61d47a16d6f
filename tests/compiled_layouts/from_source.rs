//! The layouts that are read from Rust source are those of rustc and encase.

use fastrand::Rng;
use wgslive::internals::{Files, Gatherer, Measurer, Rules, RustOptions};

use super::compiler::{compile_and_run, print_size_and_offsets, size_and_offsets};
use super::wgsl::one_in;
use crate::support::Project;

const STRUCTS_FOR_EACH_RULE: usize = 60;

const TYPES_FOR_ENCASE: &str = "f32 u32 i32 glam::Vec2 glam::Vec3 glam::Vec4 glam::UVec2
    glam::UVec3 glam::Mat2 glam::Mat3 glam::Mat4";

const TYPES_FOR_REPR_C: &str = "u8 u16 f32 u64 f64 bool half::f16
    glam::Vec2 glam::Vec3 glam::Vec3A glam::Vec4 glam::UVec4 glam::Quat
    glam::Mat2 glam::Mat3 glam::Mat3A glam::Mat4 glam::Affine3A
    cgmath::Vector3<f32> cgmath::Matrix3<f32> cgmath::Point2<f64> cgmath::Quaternion<f32>
    nalgebra::Vector4<f32> nalgebra::Matrix2x3<f32> nalgebra::Point3<u16>
    nalgebra::SMatrix<f32,4,2>
    mint::Vector3<i32> mint::ColumnMatrix3x4<f32> mint::RowMatrix2x3<f32>";

const REPRS: [&str; 5] = ["C", "C", "C, align(32)", "C, packed", "C, packed(2)"];

const ENCASE_ATTRIBUTES: [&str; 2] = ["#[shader(align(64))]", "#[shader(size(260))]"];

/// A generated struct.
struct Sample {
    name: String,
    rules: Rules,
    field_names: Vec<String>,
    source: String,
}

/// Makes structs for one set of rules. The later ones may hold earlier ones.
struct Generator<'a> {
    random: &'a mut Rng,
    rules: Rules,
    types: Vec<&'static str>,
    earlier_structs: Vec<String>,
}

impl Generator<'_> {
    fn sample(&mut self, name: String) -> Sample {
        let repr = self.random.choice(REPRS).unwrap();
        let attribute = match self.rules {
            Rules::Encase => "#[derive(encase::ShaderType)]".into(),
            Rules::ReprC => format!("#[repr({repr})]"),
        };
        let is_packed = attribute.contains("packed");
        let field_names: Vec<_> = (0..self.random.usize(1..6))
            .map(|index| format!("f{index}"))
            .collect();
        let mut body = String::new();
        for name in &field_names {
            body += &self.field(name, is_packed);
        }
        self.earlier_structs.push(name.clone());
        Sample {
            source: format!("{attribute} struct {name} {{ {body} }}\n"),
            name,
            rules: self.rules,
            field_names,
        }
    }

    /// rustc forbids a type with `align` inside a packed struct. So a packed struct holds
    /// no other struct, and none of glam's types.
    fn field(&mut self, name: &str, is_packed: bool) -> String {
        let random = &mut *self.random;
        let mut attribute = "";
        let mut ty = random.choice(&self.types).unwrap().to_string();
        if is_packed && ty.starts_with("glam") {
            ty = "u32".into();
        } else if !is_packed && !self.earlier_structs.is_empty() && one_in(5, random) {
            ty = random.choice(&self.earlier_structs).unwrap().clone();
        } else if self.rules == Rules::Encase && one_in(4, random) {
            attribute = random.choice(ENCASE_ATTRIBUTES).unwrap();
        }
        if one_in(4, random) {
            ty = format!("[{ty}; {}]", random.u8(1..4));
        }
        format!("{attribute} {name}: {ty}, ")
    }
}

fn random_samples() -> Vec<Sample> {
    let mut random = Rng::with_seed(3);
    let mut samples = vec![];
    for (rules, types) in [
        (Rules::Encase, TYPES_FOR_ENCASE),
        (Rules::ReprC, TYPES_FOR_REPR_C),
    ] {
        let mut generator = Generator {
            random: &mut random,
            rules,
            types: types.split_whitespace().collect(),
            earlier_structs: vec![],
        };
        for _ in 0..STRUCTS_FOR_EACH_RULE {
            samples.push(generator.sample(format!("S{}", samples.len())));
        }
    }
    samples
}

#[test]
fn layouts_from_source_are_those_of_rustc_and_encase() {
    let samples = random_samples();
    let source: String = samples.iter().map(|one| one.source.as_str()).collect();
    let project = Project::new(&[("lib.rs", &source)]);
    let options = RustOptions {
        paths: vec![project.path("lib.rs")],
        ..RustOptions::default()
    };
    let index = Gatherer::default()
        .index(&options, &mut Files::default())
        .unwrap();
    let mut measurer = Measurer::new(&index.project);

    let mut measured = String::new();
    let mut statements = String::new();
    for sample in &samples {
        let id = index.project.find(&sample.name)[0];
        measured += &size_and_offsets(&measurer.layout(id, sample.rules).unwrap());
        statements += &print_size_and_offsets(&sample.name, &sample.field_names, sample.rules);
    }
    let compiled = compile_and_run(&format!("{source}\nfn main() {{ {statements} }}"));
    assert_eq!(measured, compiled);
}
