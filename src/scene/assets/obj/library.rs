//! Reads the MTL files of an OBJ file, and finds the materials that its faces use.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec3;

use super::map_options::MapOptions;
use super::mtl_material::{MtlMap, MtlMaterial, StatementKind};
use super::statements::{Statement, statements};
use crate::diagnostic::{Code, Diagnostic};
use crate::scene::assets::material::Image;
use crate::scene::assets::mesh::{Mesh, NO_MATERIAL};
use crate::source::{Files, Role, Source, Span, beside, shown};

/// What `usemtl` says for a face that has no material. Blender writes the last two.
const NAMES_FOR_NO_MATERIAL: [&str; 3] = ["", "None", "(null)"];

/// A `usemtl` statement.
pub struct MaterialUse {
    pub name: String,
    pub span: Span,
}

/// The materials of all the MTL files of one OBJ file.
#[derive(Default)]
pub struct Library {
    materials: HashMap<String, MtlMaterial>,
    /// The index of each file among the mesh's images.
    image_indices: HashMap<PathBuf, usize>,
    /// An MTL file could not be read, which explains any material that is missing.
    is_incomplete: bool,
}

impl Library {
    /// Reads the files that an `mtllib` statement names.
    pub fn load(&mut self, mtllib: &Statement, files: &mut Files, mesh: &mut Mesh) {
        for name in file_names(mtllib) {
            let path = beside(&mesh.path, name.trim_matches('"'));
            match files.read_text(&path, Role::Asset) {
                Ok(source) => self.read_file(&source, mesh),
                // OBJ files are often passed on without their library, so this is no
                // error.
                Err(error) => {
                    let cause = Diagnostic::unreadable(&path, &error).message;
                    let message = format!(
                        "`{}` is drawn without its materials: {cause}",
                        shown(&mesh.path)
                    );
                    let warning = Diagnostic::warning(Code::Asset, message).at(mtllib.span(), "");
                    mesh.warnings.push(warning);
                    self.is_incomplete = true;
                }
            }
        }
    }

    fn read_file(&mut self, source: &Arc<Source>, mesh: &mut Mesh) {
        let mut name = String::new();
        for statement in statements(source) {
            if statement.keyword().eq_ignore_ascii_case("newmtl") {
                name = statement.arguments().into();
                self.materials.insert(name.clone(), MtlMaterial::default());
            } else if let Err(cause) = self.read_statement(&name, &statement, source, mesh) {
                let message = format!("this line of a material is left out: {cause}");
                let warning = Diagnostic::warning(Code::Asset, message).at(statement.span(), "");
                mesh.warnings.push(warning);
            }
        }
    }

    /// Adds a statement to the material `name`. The error is a cause for a message.
    fn read_statement(
        &mut self,
        name: &str,
        statement: &Statement,
        source: &Source,
        mesh: &mut Mesh,
    ) -> Result<(), String> {
        let keyword = statement.keyword().to_lowercase();
        let material = self.materials.entry(name.into()).or_default();
        match StatementKind::of(&keyword) {
            StatementKind::Value => {
                material.values.insert(keyword, read_value(statement)?);
            }
            StatementKind::Map => {
                let (options, file_name) = MapOptions::parse(statement.arguments());
                // Some exporters write every keyword, with or without a file.
                if file_name.is_empty() {
                    return Ok(());
                }
                let path = beside(&source.path, file_name);
                let image = *self.image_indices.entry(path).or_insert_with_key(|path| {
                    mesh.images.push(Image::File(path.clone()));
                    mesh.images.len() - 1
                });
                for option in &options.ignored {
                    material.ignored.insert(format!("`{option}`"));
                }
                material.maps.insert(keyword, MtlMap { image, options });
            }
            StatementKind::UnsupportedMap => {
                material
                    .ignored
                    .insert(format!("`{}`", statement.keyword()));
            }
            StatementKind::Other => {}
        }
        Ok(())
    }

    /// Adds each material that is used to the mesh, once, and gives its index there for
    /// each of `uses`. What those materials have that is not drawn goes into `ignored`.
    pub fn add_to_mesh(
        &self,
        uses: &[MaterialUse],
        mesh: &mut Mesh,
        ignored: &mut BTreeSet<String>,
    ) -> Vec<usize> {
        let mut index_of_name = HashMap::new();
        let mut indices = vec![];
        for used in uses {
            let index = *index_of_name
                .entry(&used.name)
                .or_insert_with(|| self.add_one_to_mesh(used, mesh, ignored));
            indices.push(index);
        }
        indices
    }

    fn add_one_to_mesh(
        &self,
        used: &MaterialUse,
        mesh: &mut Mesh,
        ignored: &mut BTreeSet<String>,
    ) -> usize {
        if let Some(material) = self.materials.get(&used.name) {
            ignored.extend(material.ignored.iter().cloned());
            return mesh.add_material(material.to_material());
        }
        if !self.is_incomplete && !NAMES_FOR_NO_MATERIAL.contains(&used.name.as_str()) {
            let message = format!("no library has the material `{}`", used.name);
            let warning = Diagnostic::warning(Code::Asset, message)
                .at(used.span.clone(), "")
                .help("check the `mtllib` line and its file");
            mesh.warnings.push(warning);
        }
        NO_MATERIAL
    }
}

/// An `mtllib` statement may name several files, or one file with spaces in its name.
fn file_names<'a>(mtllib: &'a Statement) -> Vec<&'a str> {
    let is_file_name = |word: &str| word.to_lowercase().ends_with(".mtl");
    if mtllib.words().all(is_file_name) {
        mtllib.words().collect()
    } else {
        vec![mtllib.arguments()]
    }
}

/// Reads a colour, or one number that stands for all three of its channels.
fn read_value(statement: &Statement) -> Result<Vec3, String> {
    let numbers = statement.numbers::<3>()?;
    match numbers.count {
        0 => Err("it has no number".into()),
        3 => Ok(Vec3::from(numbers.values)),
        _ => Ok(Vec3::splat(numbers.values[0])),
    }
}
