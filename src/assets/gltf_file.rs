//! glTF and GLB files, through the gltf crate. Every file that one names is read through [`Files`], and so watched.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec4};
use gltf::mesh::Mode;

use super::decode::decode;
use super::mesh::{MOST_VERTICES, Surface, broken, too_large};
use super::{Layers, Map, Mesh, Pixels, Treatment};
use crate::diagnostic::{Diagnostic, Result, list};
use crate::source::{File, Files, Role, shown};

type Maps = HashMap<Map, Arc<Pixels>>;

pub(super) fn read(file: &File, files: &mut Files, mesh: &mut Mesh) -> Result<()> {
    let path = &file.path;
    let (mut json, mut blob) = parse(&file.bytes).map_err(|error| broken(path, error))?;
    // Those about materials and lights only change the look, which is the shader's business.
    let mut required = std::mem::take(&mut json.extensions_required);
    required.retain(|name| {
        !["KHR_materials_", "KHR_lights_", "KHR_texture_transform"].iter().any(|kind| name.starts_with(kind))
    });
    if !required.is_empty() {
        return Err(broken(path, format!("it needs {}", list(&required))));
    }
    let document = gltf::Document::from_json(json).map_err(|error| broken(path, error))?;
    let mut reader = Reader { path, files, buffers: vec![], textures: HashMap::new() };
    for buffer in document.buffers() {
        let bytes = match buffer.source() {
            gltf::buffer::Source::Bin => Arc::new(File { path: path.clone(), bytes: blob.take().unwrap_or_default() }),
            gltf::buffer::Source::Uri(uri) => reader.fetch(uri)?,
        };
        if bytes.bytes.len() < buffer.length() {
            return Err(broken(
                &bytes.path,
                format!("a buffer has {} of its {} bytes", bytes.bytes.len(), buffer.length()),
            ));
        }
        reader.buffers.push(bytes);
    }
    let mut skipped = false;
    for (world_from_node, model) in
        placed_meshes(&document, &reader.buffers).ok_or_else(|| broken(path, "its nodes do not form a tree"))?
    {
        for primitive in model.primitives() {
            match reader.surface(&primitive)? {
                Some(surface) => mesh.add(surface, world_from_node, reader.maps(&primitive.material())?, path)?,
                None => skipped = true,
            }
        }
    }
    if skipped {
        mesh.warnings.push(
            Diagnostic::warning("asset", format!("`{}` has points or lines, which are left out", shown(path)))
                .in_file(path),
        );
    }
    Ok(())
}

/// The document and a GLB's buffer, without the valid things that the gltf crate refuses and no picture needs.
fn parse(bytes: &[u8]) -> Result<(gltf::json::Root, Option<Vec<u8>>), gltf::Error> {
    let glb = bytes.starts_with(b"glTF").then(|| gltf::Glb::from_slice(bytes)).transpose()?;
    let (text, ..) = encoding_rs::UTF_8.decode(glb.as_ref().map_or(bytes, |glb| &glb.json));
    let mut root: serde_json::Map<String, serde_json::Value> = serde_json::from_str(&text)?;
    root.remove("animations");
    fn items(
        list: Option<&mut serde_json::Value>,
    ) -> impl Iterator<Item = &mut serde_json::Map<String, serde_json::Value>> {
        list.and_then(|list| list.as_array_mut()).into_iter().flatten().filter_map(|item| item.as_object_mut())
    }
    for scene in items(root.get_mut("scenes")) {
        scene.entry("nodes").or_insert(serde_json::json!([]));
    }
    for primitive in items(root.get_mut("meshes")).flat_map(|mesh| items(mesh.get_mut("primitives"))) {
        if let Some(attributes) = primitive.get_mut("attributes").and_then(|attributes| attributes.as_object_mut()) {
            attributes.retain(|name, _| !name.starts_with('_'));
        }
    }
    Ok((serde_json::from_value(root.into())?, glb.and_then(|glb| glb.bin).map(|bin| bin.into_owned())))
}

/// The meshes of the scene, or all of them if there is no scene.
fn placed_meshes<'a>(document: &'a gltf::Document, buffers: &[Arc<File>]) -> Option<Vec<(Mat4, gltf::Mesh<'a>)>> {
    let Some(scene) = document.default_scene().or(document.scenes().next()) else {
        return Some(document.meshes().map(|mesh| (Mat4::IDENTITY, mesh)).collect());
    };
    let mut placed = std::collections::BTreeMap::new();
    let mut queue: Vec<_> = scene.nodes().map(|node| (Mat4::IDENTITY, node)).collect();
    while let Some((world_from_parent, node)) = queue.pop() {
        let world_from_node = world_from_parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        queue.extend(node.children().map(|child| (world_from_node, child)));
        if placed.insert(node.index(), (world_from_node, node)).is_some() {
            return None;
        }
    }
    // A skinned mesh goes by its joints and not by its node. In the rest pose, they all agree with the first.
    let by_joints = |skin: gltf::Skin| {
        let read = skin.reader(|buffer| buffers.get(buffer.index()).map(|file| file.bytes.as_slice()));
        let joint_from_mesh = read.read_inverse_bind_matrices().and_then(|mut matrices| matrices.next());
        Some(
            placed.get(&skin.joints().next()?.index())?.0
                * joint_from_mesh.map_or(Mat4::IDENTITY, |matrix| Mat4::from_cols_array_2d(&matrix)),
        )
    };
    Some(
        placed
            .values()
            .filter_map(|(world, node)| Some((node.skin().and_then(by_joints).unwrap_or(*world), node.mesh()?)))
            .collect(),
    )
}

struct Reader<'a> {
    path: &'a Path,
    files: &'a mut Files,
    buffers: Vec<Arc<File>>,
    /// By image, use and factor.
    textures: HashMap<(Option<usize>, bool, [u32; 4]), Arc<Pixels>>,
}

impl Reader<'_> {
    fn fetch(&mut self, uri: &str) -> Result<Arc<File>> {
        if let Ok(data) = data_url::DataUrl::process(uri) {
            let (bytes, _) = data.decode_to_vec().map_err(|error| broken(self.path, error))?;
            return Ok(Arc::new(File { path: self.path.into(), bytes }));
        }
        if uri.contains("://") {
            return Err(broken(self.path, format!("it refers to `{uri}`, and wgslive reads local files only")));
        }
        let path = crate::source::beside(self.path, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
        let needed_by = format!("`{}` needs it", shown(self.path));
        self.files.read(&path, Role::Asset).map_err(|error| Diagnostic::unreadable(&path, &error).note(needed_by))
    }

    fn surface(&self, primitive: &gltf::Primitive) -> Result<Option<Surface>> {
        let accessors = primitive.attributes().map(|(_, accessor)| (accessor, MOST_VERTICES));
        for (accessor, most) in accessors.chain(primitive.indices().map(|accessor| (accessor, 6 * MOST_VERTICES))) {
            if accessor.count() > most {
                return Err(too_large(self.path));
            }
        }
        let read = primitive.reader(|buffer| self.buffers.get(buffer.index()).map(|file| file.bytes.as_slice()));
        let past_the_end = || broken(self.path, "an accessor reaches past the end of its buffer");
        let positions: Vec<_> = read.read_positions().ok_or_else(past_the_end)?.map(Vec3::from).collect();
        let order: Vec<_> = match primitive.indices() {
            Some(_) => read.read_indices().ok_or_else(past_the_end)?.into_u32().collect(),
            None => (0..positions.len() as u32).collect(),
        };
        let indices = match primitive.mode() {
            Mode::Triangles => order,
            Mode::TriangleStrip => {
                order.windows(3).enumerate().flat_map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]]).collect()
            }
            Mode::TriangleFan => order.windows(2).skip(1).flat_map(|w| [w[0], w[1], order[0]]).collect(),
            Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => return Ok(None),
        };
        let texture = primitive.material().pbr_metallic_roughness().base_color_texture();
        let uvs = read.read_tex_coords(texture.as_ref().map_or(0, gltf::texture::Info::tex_coord));
        let moved =
            texture.and_then(|texture| texture.texture_transform()).map_or(glam::Affine2::IDENTITY, |transform| {
                glam::Affine2::from_scale_angle_translation(
                    transform.scale().into(),
                    -transform.rotation(),
                    transform.offset().into(),
                )
            });
        let mut surface = Surface {
            positions,
            normals: read.read_normals().into_iter().flatten().map(Vec3::from).collect(),
            uvs: uvs
                .into_iter()
                .flat_map(|uvs| uvs.into_f32())
                .map(|uv| moved.transform_point2(Vec2::from(uv)))
                .collect(),
            tangents: read.read_tangents().into_iter().flatten().map(Vec4::from).collect(),
            colors: read.read_colors(0).into_iter().flat_map(|colors| colors.into_rgba_f32()).map(Vec4::from).collect(),
            indices,
        };
        if surface.normals.is_empty() {
            // The specification asks for flat normals.
            surface.unshare();
        }
        Ok(Some(surface))
    }

    fn maps(&mut self, material: &gltf::Material) -> Result<Maps> {
        if material.index().is_none() {
            return Ok(Maps::new());
        }
        let pbr = material.pbr_metallic_roughness();
        let all = [
            (Map::BaseColor, pbr.base_color_texture().map(|info| info.texture()), Some(pbr.base_color_factor())),
            (Map::Normal, material.normal_texture().map(|info| info.texture()), None),
            (
                Map::MetallicRoughness,
                pbr.metallic_roughness_texture().map(|info| info.texture()),
                Some([1.0, pbr.roughness_factor(), pbr.metallic_factor(), 1.0]),
            ),
            (
                Map::Emissive,
                material.emissive_texture().map(|info| info.texture()),
                Some(Vec3::from(material.emissive_factor()).extend(1.0).into()),
            ),
            (Map::Occlusion, material.occlusion_texture().map(|info| info.texture()), None),
        ];
        let present = all.into_iter().filter(|(_, texture, factor)| texture.is_some() || factor.is_some());
        present
            .map(|(map, texture, factor)| {
                Ok((map, self.texture(map, texture.map(|t| t.source()), factor.unwrap_or([1.0; 4]))?))
            })
            .collect()
    }

    /// The factor is multiplied in, so that a shader needs only the texture.
    fn texture(&mut self, map: Map, image: Option<gltf::Image>, factor: [f32; 4]) -> Result<Arc<Pixels>> {
        let srgb = matches!(map, Map::BaseColor | Map::Emissive);
        let key = (image.as_ref().map(gltf::Image::index), srgb, factor.map(f32::to_bits));
        if let Some(known) = self.textures.get(&key) {
            return Ok(known.clone());
        }
        let picture = match image.map(|image| image.source()) {
            None => None,
            Some(gltf::image::Source::Uri { uri, .. }) => {
                Some(self.fetch(uri).and_then(|file| decode(&file.bytes, &file.path))?)
            }
            Some(gltf::image::Source::View { view, .. }) => {
                let bytes = self.buffers[view.buffer().index()]
                    .bytes
                    .get(view.offset()..view.offset().saturating_add(view.length()));
                Some(decode(
                    bytes.ok_or_else(|| broken(self.path, "an image reaches past the end of its buffer"))?,
                    self.path,
                )?)
            }
        };
        let layers = picture.map_or(Layers::plain(factor, srgb), |picture| {
            let mut layers = Layers::new(vec![picture], srgb);
            layers.tint(factor, srgb);
            layers
        });
        Ok(self.textures.entry(key).or_insert(layers.into_pixels(Treatment { srgb, mipmaps: true })).clone())
    }
}
