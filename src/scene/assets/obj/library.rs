//! MTL files, with the PBR statements that Blender and others add.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec3;

use super::map_options::MapOptions;
use super::statements::{Statement, statements};
use crate::diagnostic::{Code, Diagnostic};
use crate::scene::assets::Mesh;
use crate::scene::assets::material::{
    ALPHA, BLUE, GREEN, Image, Lane, Map, Material, RED, Texture,
};
use crate::scene::assets::mesh::NO_MATERIAL;
use crate::source::{Source, Span, beside};

/// The materials of all the libraries of one OBJ file.
#[derive(Default)]
pub struct Library {
    entries: HashMap<String, Entry>,
    /// The indices of the mesh's images.
    images: HashMap<PathBuf, usize>,
    /// A library could not be read, which explains any material that is missing.
    pub is_incomplete: bool,
}

/// One `newmtl`, with its statements by their keywords in lower case.
#[derive(Default)]
struct Entry {
    values: HashMap<String, Vec3>,
    maps: HashMap<String, (usize, MapOptions)>,
    /// Statements and options that would change the picture, and that no map of wgslive's stands for.
    ignored: BTreeSet<String>,
}

const VALUES: &[&str] = &["kd", "ks", "ke", "ns", "d", "tr", "pr", "pm"];
const MAPS: &[&str] = &[
    "map_kd", "map_ks", "map_ke", "map_ka", "map_d", "map_ns", "map_pr", "map_pm",
];
const NORMAL_MAPS: &[&str] = &["norm", "map_kn", "map_bump", "bump"];

impl Library {
    pub fn add(&mut self, source: &Arc<Source>, mesh: &mut Mesh) {
        let mut name = String::new();
        for statement in statements(source) {
            if statement.keyword().eq_ignore_ascii_case("newmtl") {
                name = statement.arguments().into();
                self.entries.insert(name.clone(), Entry::default());
            } else if let Err(cause) = self.add_statement(&name, &statement, source, mesh) {
                let warning = Diagnostic::warning(
                    Code::Asset,
                    format!("this line of a material is left out: {cause}"),
                );
                mesh.warnings.push(warning.at(statement.span(), ""));
            }
        }
    }

    fn add_statement(
        &mut self,
        name: &str,
        statement: &Statement,
        source: &Source,
        mesh: &mut Mesh,
    ) -> Result<(), String> {
        let keyword = statement.keyword().to_lowercase();
        let entry = self.entries.entry(name.into()).or_default();
        if VALUES.contains(&keyword.as_str()) {
            // One number stands for all three.
            let (numbers, count) = statement.numbers::<3>()?;
            if count == 0 {
                return Err("it has no number".into());
            }
            entry.values.insert(
                keyword,
                if count == 3 {
                    numbers.into()
                } else {
                    Vec3::splat(numbers[0])
                },
            );
        } else if MAPS.contains(&keyword.as_str()) || NORMAL_MAPS.contains(&keyword.as_str()) {
            let (options, file) = MapOptions::parse(statement.arguments());
            // Some exporters write every keyword, with or without a file.
            if file.is_empty() {
                return Ok(());
            }
            let image = *self
                .images
                .entry(beside(&source.path, file))
                .or_insert_with_key(|path| {
                    mesh.images.push(Image::File(path.clone()));
                    mesh.images.len() - 1
                });
            entry
                .ignored
                .extend(options.ignored.iter().map(|option| format!("`{option}`")));
            entry.maps.insert(keyword, (image, options));
        } else if keyword.starts_with("map_")
            || ["disp", "decal", "refl"].contains(&keyword.as_str())
        {
            entry.ignored.insert(format!("`{}`", statement.keyword()));
        }
        Ok(())
    }

    /// Adds the materials that `usemtl` statements name to the mesh, and gives the index of each.
    pub fn resolve(
        &self,
        used: &[(String, Span)],
        mesh: &mut Mesh,
        ignored: &mut BTreeSet<String>,
    ) -> Vec<usize> {
        let mut indices = HashMap::new();
        let mut add = |name: &str, span: &Span| {
            let Some(entry) = self.entries.get(name) else {
                // Blender writes these two for a face that has no material.
                if !self.is_incomplete && !["", "None", "(null)"].contains(&name) {
                    let warning = Diagnostic::warning(
                        Code::Asset,
                        format!("no library has the material `{name}`"),
                    );
                    mesh.warnings.push(
                        warning
                            .at(span.clone(), "")
                            .help("check the `mtllib` line and its file"),
                    );
                }
                return NO_MATERIAL;
            };
            ignored.extend(entry.ignored.iter().cloned());
            mesh.materials.push(entry.material());
            mesh.materials.len() - 1
        };
        used.iter()
            .map(|(name, span)| *indices.entry(name).or_insert_with(|| add(name, span)))
            .collect()
    }
}

impl Entry {
    fn material(&self) -> Material {
        let mut material = Material::default();
        let maps = [
            (Map::BaseColor, self.base_color()),
            (Map::Specular, self.color("ks")),
            (Map::Emissive, self.color("ke")),
            (
                Map::Occlusion,
                self.texture("map_ka")
                    .filter(|_| self.has_own_ambient_map()),
            ),
            (Map::Normal, self.normals()),
        ];
        material.maps.extend(
            maps.into_iter()
                .filter_map(|(map, texture)| Some((map, texture?))),
        );
        if let Some(texture) = self.metallic_roughness() {
            material.set_metallic_roughness(texture);
        }
        material
    }

    fn texture(&self, keyword: &str) -> Option<Texture> {
        self.maps
            .get(keyword)
            .map(|(image, options)| options.texture(*image))
    }

    /// A map of single numbers, as the red channel of a texture.
    fn scalar_map(&self, keyword: &str, usual: Lane) -> Option<Texture> {
        let (image, options) = self.maps.get(keyword)?;
        let mut texture = options.texture(*image);
        texture.channels[RED].lane = options.lane.unwrap_or(usual);
        Some(texture)
    }

    fn number(&self, keyword: &str) -> Option<f32> {
        self.values.get(keyword).map(|value| value.x)
    }

    /// A colour times its map, if there is either.
    fn color(&self, keyword: &str) -> Option<Texture> {
        let value = self.values.get(keyword).copied();
        let Some(texture) = self.texture(&format!("map_{keyword}")) else {
            return value.map(|color| Texture::of(None).times(color.extend(1.0).into()));
        };
        // Maya and Blender write black where a map gives the colour.
        let factor = value
            .filter(|color| *color != Vec3::ZERO)
            .unwrap_or(Vec3::ONE);
        Some(texture.times(factor.extend(1.0).into()))
    }

    fn base_color(&self) -> Option<Texture> {
        let color = self.color("kd");
        let mask = self.scalar_map("map_d", Lane::Mask);
        let opacity = self
            .number("d")
            .or(self.number("tr").map(|transparency| 1.0 - transparency));
        if color.is_none() && mask.is_none() && opacity.is_none() {
            return None;
        }
        let mut texture = color.unwrap_or(Texture::of(None));
        if let Some(mask) = mask {
            texture.take_channel(ALPHA, &mask, RED);
        }
        Some(texture.times([1.0, 1.0, 1.0, opacity.unwrap_or(1.0)]))
    }

    /// Most exporters repeat the diffuse map as the ambient one. Any other holds the light that reaches each place.
    fn has_own_ambient_map(&self) -> bool {
        let image = |keyword: &str| self.maps.get(keyword).map(|(image, _)| *image);
        image("map_ka") != image("map_kd")
    }

    fn normals(&self) -> Option<Texture> {
        let keyword = NORMAL_MAPS
            .iter()
            .find(|keyword| self.maps.contains_key(**keyword))?;
        let (image, options) = &self.maps[*keyword];
        let texture = options
            .texture(*image)
            .with_slopes_times(options.bump_strength);
        let may_hold_heights = ["map_bump", "bump"].contains(keyword);
        Some(Texture {
            bump_strength: may_hold_heights.then_some(options.bump_strength),
            ..texture
        })
    }

    fn metallic_roughness(&self) -> Option<Texture> {
        // Blender writes most of these files. It keeps its roughness in `Ns` by this curve, and its map in `map_Ns`.
        let from_shininess = self
            .number("ns")
            .map(|exponent| 1.0 - (exponent / 1000.0).clamp(0.0, 1.0).sqrt());
        let flat = |value: f32| Texture::of(None).times([value; 4]);
        let roughness_map = self
            .scalar_map("map_pr", Lane::Brightness)
            .or(self.scalar_map("map_ns", Lane::Brightness));
        let roughness = roughness_map.or(self.number("pr").or(from_shininess).map(flat));
        let metalness = self
            .scalar_map("map_pm", Lane::Brightness)
            .or(self.number("pm").map(flat));
        if roughness.is_none() && metalness.is_none() {
            return None;
        }
        let mut texture = Texture::of(None).times(Map::MetallicRoughness.neutral());
        for (channel, source) in [(GREEN, roughness), (BLUE, metalness)] {
            if let Some(source) = source {
                texture.take_channel(channel, &source, RED);
            }
        }
        Some(texture)
    }
}
