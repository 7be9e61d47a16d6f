//! OBJ files and their MTL libraries, through the tobj crate.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

use super::mesh::{Surface, broken};
use super::{Layers, Map, Mesh, Pixels, Treatment, load_picture};
use crate::diagnostic::{Diagnostic, Result};
use crate::source::{File, Files, Role, beside, shown};

pub(super) fn read(file: &File, files: &mut Files, mesh: &mut Mesh) -> Result<()> {
    let path = &file.path;
    let source = file.decode().map_err(|error| Diagnostic::unreadable(path, &error))?;
    let state = RefCell::new((files, &mut mesh.warnings));
    let library = |name: &Path| {
        let (files, warnings) = &mut *state.borrow_mut();
        let library = beside(path, &name.to_string_lossy());
        let text =
            files.read_text(&library, Role::Asset).map_err(|error| Diagnostic::unreadable(&library, &error).message);
        let parsed = text.and_then(|source| {
            tobj::load_mtl_buf(&mut source.text.as_bytes()).map_err(|error| format!("`{}`: {error}", shown(&library)))
        });
        // OBJ files are often passed on without their library.
        let (mut materials, names) = parsed.unwrap_or_else(|cause| {
            warnings
                .push(Diagnostic::warning("asset", format!("the mesh has no materials: {cause}")).in_file(&library));
            Default::default()
        });
        for material in &mut materials {
            material.name = library.to_string_lossy().into();
        }
        Ok((materials, names))
    };
    let options = tobj::LoadOptions { single_index: true, triangulate: true, ignore_points: true, ignore_lines: true };
    let (models, materials) =
        tobj::load_obj_buf(&mut source.text.as_bytes(), &options, library).map_err(|error| broken(path, error))?;
    let (files, _) = state.into_inner();
    let (materials, mut textures) = (materials.unwrap_or_default(), HashMap::new());
    for tobj::Model { mesh: part, .. } in models.into_iter().filter(|model| !model.mesh.indices.is_empty()) {
        let maps = part
            .material_id
            .and_then(|id| materials.get(id))
            .map(|material| maps(material, files, &mut textures))
            .transpose()?;
        let triples = |numbers: &[f32]| numbers.chunks_exact(3).map(Vec3::from_slice).collect::<Vec<_>>();
        let surface = Surface {
            positions: triples(&part.positions),
            normals: triples(&part.normals),
            // OBJ counts `v` from the bottom.
            uvs: part.texcoords.chunks_exact(2).map(|uv| Vec2::new(uv[0], 1.0 - uv[1])).collect(),
            tangents: vec![],
            colors: triples(&part.vertex_color).into_iter().map(|color| color.extend(1.0)).collect(),
            indices: part.indices,
        };
        mesh.add(surface, Mat4::IDENTITY, maps.unwrap_or_default(), path)?;
    }
    Ok(())
}

/// The material's name has been replaced by the path of its library, which its textures are relative to.
fn maps(
    material: &tobj::Material,
    files: &mut Files,
    known: &mut HashMap<(PathBuf, Map), Arc<Pixels>>,
) -> Result<HashMap<Map, Arc<Pixels>>> {
    let mut maps = HashMap::new();
    if let Some(color) = material.diffuse {
        let layers = Layers::plain(Vec3::from(color).extend(1.0).into(), true);
        maps.insert(Map::BaseColor, layers.into_pixels(Treatment { srgb: true, mipmaps: false }));
    }
    let normal = material.unknown_param.get("norm").or(material.normal_texture.as_ref());
    for (map, statement) in [(Map::BaseColor, material.diffuse_texture.as_ref()), (Map::Normal, normal)] {
        let Some(statement) = statement else { continue };
        let (key, srgb) = ((beside(Path::new(&material.name), file_name(statement)), map), map == Map::BaseColor);
        if !known.contains_key(&key) {
            let picture = load_picture(&key.0, files)
                .map_err(|error| error.note(format!("`{}` needs it", shown(Path::new(&material.name)))))?;
            known.insert(key.clone(), Layers::new(vec![picture], srgb).into_pixels(Treatment { srgb, mipmaps: true }));
        }
        maps.insert(map, known[&key].clone());
    }
    Ok(maps)
}

/// What follows the options in a statement such as `-bm 0.5 my normal.png`.
fn file_name(mut statement: &str) -> &str {
    let has_options = statement.starts_with('-');
    while let Some((word, rest)) = statement.split_once(' ').filter(|_| has_options) {
        if !(word.starts_with('-') || word.parse::<f32>().is_ok() || ["on", "off"].contains(&word)) {
            break;
        }
        statement = rest.trim_start();
    }
    statement
}
