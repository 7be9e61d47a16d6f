//! The edits of any layout fix, and any `--emit`, give code that compiles, runs and
//! matches.

use std::ops::Range;

use wgslive::internals::{Code, Fix, seeds};

use super::compiler::compile_and_run;
use super::drift::{Binding, Case, Style, Writer};
use super::pair::Pair;
use super::wgsl::{last_layout, scalars};
use crate::support::Project;

/// The number of generated cases. `WGSLIVE_ROUNDS` multiplies those that are not
/// compiled.
const USUAL_ROUNDS: u64 = 240;

/// The number of bytes that `numbered` gives in [`WRITERS`].
const LARGEST_STRUCT: u64 = 1 << 16;

/// The start of each generated program. `uniform`, `storage` and `cast` each read a value
/// from words that hold their own offsets, and give the bytes that they write for it.
const WRITERS: &str = r#"
    use encase::ShaderType;
    use encase::internal::{CreateFrom, WriteInto};
    // The high bits are those of 1.0, so that each word is an ordinary float.
    fn word_at(offset: usize) -> [u8; 4] {
        (0x3f80_0000 + offset as u32).to_le_bytes()
    }
    fn numbered() -> Vec<u8> {
        (0..1 << 16).step_by(4).flat_map(word_at).collect()
    }
    fn read<T: ShaderType + CreateFrom>() -> T {
        encase::StorageBuffer::new(numbered()).create().unwrap()
    }
    fn uniform<T: ShaderType + CreateFrom + WriteInto>() -> Vec<u8> {
        let mut buffer = encase::UniformBuffer::new(Vec::new());
        buffer.write(&read::<T>()).unwrap();
        buffer.into_inner()
    }
    fn storage<T: ShaderType + CreateFrom + WriteInto>() -> Vec<u8> {
        let mut buffer = encase::StorageBuffer::new(Vec::new());
        buffer.write(&read::<T>()).unwrap();
        buffer.into_inner()
    }
    fn cast<T: bytemuck::Pod>() -> Vec<u8> {
        let value: T = bytemuck::pod_read_unaligned(&numbered()[..size_of::<T>()]);
        bytemuck::bytes_of(&value).to_vec()
    }
    /// Each scalar that the shader reads must have been written, at its own offset.
    fn expect(seed: u64, bytes: Vec<u8>, sizes: std::ops::RangeInclusive<usize>, read: &[usize]) {
        assert!(sizes.contains(&bytes.len()), "seed {seed} has {} bytes", bytes.len());
        for &offset in read {
            assert_eq!(bytes[offset..offset + 4], word_at(offset), "seed {seed} at {offset}");
        }
    }
"#;

/// A generated case, after one of its fixes.
struct Fixed {
    seed: u64,
    case: Case,
    before: Pair,
    fix: Fix,
    after: Pair,
}

impl Fixed {
    /// Each fix of each case that these seeds give.
    fn all(seeds: Range<u64>) -> Vec<Self> {
        let mut all = vec![];
        for seed in seeds {
            let before = Case::from_seed(seed).files();
            // A fix of `Outer` must mend `Inner` too, so `Inner` is judged only
            // afterwards.
            let mut only_outer = before.clone();
            only_outer.wgsl = before.wgsl.replace("@rust(Inner)", "@rust(none)");
            for fix in only_outer.fixes() {
                let mut after = only_outer.with(&fix);
                after.wgsl = after.wgsl.replace("@rust(none)", "@rust(Inner)");
                all.push(Self {
                    seed,
                    case: Case::from_seed(seed),
                    before: before.clone(),
                    fix,
                    after,
                });
            }
        }
        all
    }

    fn is_in_rust(&self) -> bool {
        self.after.rust != self.before.rust
    }

    /// How this case came about, for the message of a failure.
    fn story(&self) -> String {
        format!("seed {}\n{}\n{}", self.seed, self.before, self.fix.advice)
    }
}

/// The fields of the struct `name` in a Rust file.
fn rust_fields(rust: &str, name: &str) -> Vec<syn::Field> {
    for item in syn::parse_file(rust).unwrap().items {
        if let syn::Item::Struct(declared) = item
            && declared.ident == name
        {
            return declared.fields.into_iter().collect();
        }
    }
    vec![]
}

fn name_of(field: &syn::Field) -> String {
    field.ident.as_ref().unwrap().to_string()
}

fn doc_comments(field: &syn::Field) -> Vec<String> {
    let mut comments = vec![];
    for attribute in &field.attrs {
        if let syn::Meta::NameValue(doc) = &attribute.meta
            && let syn::Expr::Lit(literal) = &doc.value
            && let syn::Lit::Str(text) = &literal.lit
        {
            comments.push(text.value());
        }
    }
    comments
}

/// Statements that write the Rust `Outer`, and compare its bytes with what the shader
/// reads.
fn byte_checks(seed: u64, case: &Case, writer: Writer) -> String {
    let layout = last_layout(&case.files().wgsl);
    let mut offsets = vec![];
    for field in layout.fields().iter().filter(|field| !field.is_padding()) {
        let all = scalars(&field.layout, "", field.offset);
        offsets.extend(all.into_iter().map(|(_, offset)| offset));
    }
    let smallest = layout.size;
    let largest = match case.binding {
        Binding::StorageArray => layout.size,
        Binding::Uniform | Binding::Storage => LARGEST_STRUCT,
    };
    let encase = match case.binding {
        Binding::Uniform => "uniform",
        Binding::Storage | Binding::StorageArray => "storage",
    };
    let check = |write: &str| {
        format!("expect({seed}, {write}::<Outer>(), {smallest}..={largest}, &{offsets:?});\n")
    };
    match writer {
        Writer::Encase => check(encase),
        Writer::Bytemuck => check("cast"),
        Writer::Both => check(encase) + &check("cast"),
    }
}

/// Statements that hold each field of the Rust `Outer`, as the compiler places it, to the
/// offset of the WGSL field of the same name.
fn offset_checks(fixed: &Fixed) -> String {
    let layout = last_layout(&fixed.after.wgsl);
    let mut statements = String::new();
    for (index, field) in rust_fields(&fixed.after.rust, "Outer").iter().enumerate() {
        let name = name_of(field);
        let mut data = layout.fields().iter().filter(|field| !field.is_padding());
        let Some(wanted) = data.find(|field| field.name == name) else {
            continue;
        };
        let offset = match fixed.case.writer {
            Writer::Bytemuck => format!("std::mem::offset_of!(Outer, {name})"),
            Writer::Encase | Writer::Both => format!("Outer::METADATA.offset({index})"),
        };
        let seed = fixed.seed;
        statements += &format!(
            "assert_eq!({offset}, {}, \"seed {seed}\");\n",
            wanted.offset
        );
    }
    statements
}

/// Runs `blocks` after the [`WRITERS`], and gives what they print.
fn run_with_writers(blocks: &str) -> String {
    compile_and_run(&format!("{WRITERS} fn main() {{ {blocks} }}"))
}

#[test]
fn the_edits_of_each_fix_make_the_structs_match() {
    let all = Fixed::all(seeds(USUAL_ROUNDS));
    for fixed in &all {
        fixed.after.assert_matches(&fixed.story());
        // `check` is content if either writer matches, but the fix must suit each.
        if fixed.case.writer == Writer::Both && fixed.is_in_rust() {
            for derive in ["encase::ShaderType", "bytemuck::Pod"] {
                let rust = fixed.after.rust.replace(derive, "Other");
                Pair::new(&fixed.after.wgsl, &rust).assert_matches(&fixed.story());
            }
        }
    }
    let in_rust = all.iter().filter(|fixed| fixed.is_in_rust()).count();
    let in_shader = all.len() - in_rust;
    println!("{in_rust} fixes in Rust and {in_shader} in the shader");
    assert!(in_rust > 150 && in_shader > 0, "too few cases had a fix");
}

#[test]
fn the_edits_keep_comments_visibility_and_line_ends() {
    for fixed in Fixed::all(0..USUAL_ROUNDS) {
        if !matches!(fixed.case.style, Style::Commented | Style::Windows) {
            continue;
        }
        let before = fixed.before.to_string();
        let after = fixed.after.to_string();
        let story = format!("{}\ngives\n{after}", fixed.story());
        let comments = |text: &str| text.matches("// Beside").count();
        assert_eq!(comments(&after), comments(&before), "{story}");

        let fields = ["Inner", "Outer"].map(|name| rust_fields(&fixed.after.rust, name));
        for field in fields.into_iter().flatten() {
            assert!(matches!(field.vis, syn::Visibility::Public(_)), "{story}");
            // A doc comment must still be on the field that it is about.
            for comment in doc_comments(&field) {
                assert_eq!(comment, format!(" About {}", name_of(&field)), "{story}");
            }
        }
        if fixed.case.style == Style::Windows {
            for text in [&fixed.after.wgsl, &fixed.after.rust] {
                assert!(!text.replace("\r\n", "").contains(['\r', '\n']), "{story}");
            }
        }
    }
}

#[test]
fn fixed_rust_compiles_and_writes_what_the_shader_reads() {
    let mut blocks = String::new();
    for fixed in Fixed::all(0..USUAL_ROUNDS) {
        // The compiler is slow, so it gets only some of the cases.
        if fixed.seed % 4 == 0 && fixed.is_in_rust() {
            let bytes = byte_checks(fixed.seed, &fixed.case, fixed.case.writer);
            let offsets = offset_checks(&fixed);
            blocks += &format!("{{\n{}\n{bytes}{offsets}}}\n", fixed.after.rust);
        }
    }
    assert_eq!(run_with_writers(&(blocks + "print!(\"done\");")), "done");
}

#[test]
fn emitted_rust_compiles_and_writes_what_the_shader_reads() {
    let mut blocks = String::new();
    for seed in 0..USUAL_ROUNDS {
        let case = Case::from_seed(seed);
        // Each case is compiled twice, so they are few. The rarest types are among them.
        if seed % 16 != 0 && !case.has_narrow_matrices_in_uniform() {
            continue;
        }
        let wgsl = case.files().wgsl;
        let project = Project::new(&[("s.wgsl", &wgsl)]);
        for (rules, writer) in [("encase", Writer::Encase), ("bytemuck", Writer::Bytemuck)] {
            let output = project.run(&format!("layout s.wgsl --emit {rules}"));
            let emitted = output.expect(0, "").stdout;
            Pair::new(&wgsl, &emitted).assert_matches(&format!("seed {seed}: --emit"));
            blocks += &format!("{{\n{emitted}\n{}}}\n", byte_checks(seed, &case, writer));
        }
    }
    assert_eq!(run_with_writers(&(blocks + "print!(\"done\");")), "done");
}

/// The structs that [`LATER_FIELDS`] use.
const INNER_STRUCTS: &str = "
    #[derive(encase::ShaderType)] struct Two { x: f32, y: f32 }
    #[derive(encase::ShaderType)] struct Four { x: f32, y: f32, z: f32, w: f32 }
    #[derive(encase::ShaderType)] struct Packed { words: [u32; 4] }";

/// Rust fields that go on past a WGSL struct, where only encase's own rules apply.
const LATER_FIELDS: [&str; 17] = [
    "b: Two",
    "b: Two, c: f32",
    "#[shader(size(16))] b: Two, c: f32",
    "b: f32, c: Four",
    "b: f32, #[shader(align(16))] c: Four",
    "b: Four, c: f32",
    "b: Packed",
    "b: [Two; 2]",
    "b: [Four; 2]",
    "b: [f32; 1]",
    "b: [glam::Vec2; 2]",
    "b: [glam::Vec3; 2]",
    "b: [[glam::Vec4; 2]; 2]",
    "b: [[f32; 4]; 4]",
    "b: f32, c: glam::Mat2",
    "b: [glam::Mat2; 2]",
    "#[shader(size(runtime))] b: Vec<glam::Vec4>",
];

#[test]
fn a_uniform_is_an_error_exactly_when_encase_panics() {
    let mut blocks = String::new();
    let mut verdicts = String::new();
    for fields in LATER_FIELDS {
        let rust = format!(
            "{INNER_STRUCTS}
            #[derive(encase::ShaderType)] struct Head {{ a: glam::Vec4, {fields} }}"
        );
        let findings_in = |space: &str| {
            let variable = format!("@group(0) @binding(0) var<{space}> head: Head;");
            Pair::new(&format!("struct Head {{ a: vec4f }} {variable}"), &rust).findings()
        };
        assert_eq!(findings_in("storage"), [], "{fields}");
        let is_error = findings_in("uniform")
            .iter()
            .any(|finding| finding.code == Code::LayoutUniform && finding.is_error());
        verdicts += &format!("{fields}: {is_error}\n");

        let panics = "std::panic::catch_unwind(uniform::<Head>).is_err()";
        blocks += &format!("{{ {rust} println!(\"{fields}: {{}}\", {panics}); }}\n");
    }
    assert_eq!(verdicts, run_with_writers(&blocks));
}
