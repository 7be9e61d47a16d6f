//! Which meshes a glTF scene shows, and in which place and pose.

use std::collections::HashSet;

use glam::{Mat4, Quat, Vec3};
use gltf::{Document, Node};

use super::accessors::Buffers;
use crate::diagnostic::Result;
use crate::scene::assets::mesh::broken;

/// A mesh as one node shows it.
pub struct Placed<'a> {
    pub mesh: gltf::Mesh<'a>,
    /// How much of each morph target it has.
    pub morph_weights: &'a [f32],
    /// For a skinned mesh: where each joint takes its vertices, in world space.
    pub joints: Option<Vec<Mat4>>,
    /// The matrix of each copy. Most nodes have one.
    pub copies: Vec<Mat4>,
}

pub struct Scene<'a> {
    document: &'a Document,
    buffers: &'a Buffers<'a>,
    /// For every node, since a joint need not be in the scene that is shown.
    world_from_node: Vec<Mat4>,
    /// The nodes that have no parent.
    roots: Vec<Node<'a>>,
}

impl<'a> Scene<'a> {
    pub fn new(document: &'a Document, buffers: &'a Buffers<'a>) -> Result<Self> {
        let not_a_tree = || broken(buffers.path, "its nodes do not form a tree");
        let children: HashSet<_> = document
            .nodes()
            .flat_map(|node| node.children())
            .map(|node| node.index())
            .collect();
        let roots: Vec<_> = document
            .nodes()
            .filter(|node| !children.contains(&node.index()))
            .collect();
        let mut matrices = vec![None; document.nodes().len()];
        let mut waiting: Vec<_> = roots
            .iter()
            .map(|node| (Mat4::IDENTITY, node.clone()))
            .collect();
        while let Some((world_from_parent, node)) = waiting.pop() {
            let matrix = world_from_parent * Mat4::from_cols_array_2d(&node.transform().matrix());
            if matrices[node.index()].replace(matrix).is_some() {
                return Err(not_a_tree());
            }
            waiting.extend(node.children().map(|child| (matrix, child)));
        }
        // No root leads to the nodes of a cycle.
        let world_from_node = matrices
            .into_iter()
            .collect::<Option<_>>()
            .ok_or_else(not_a_tree)?;
        Ok(Self {
            document,
            buffers,
            world_from_node,
            roots,
        })
    }

    /// Those of the default scene, or else of the first. A file with no scene shows all that it has.
    pub fn meshes(&self) -> Result<Vec<Placed<'a>>> {
        let scene = self
            .document
            .default_scene()
            .or(self.document.scenes().next());
        let mut waiting: Vec<_> = scene
            .as_ref()
            .map_or(self.roots.clone(), |scene| scene.nodes().collect());
        let mut shown = std::collections::BTreeMap::new();
        while let Some(node) = waiting.pop() {
            let is_hidden = node
                .extension_value("KHR_node_visibility")
                .is_some_and(|state| state["visible"] == false);
            if !is_hidden && shown.insert(node.index(), node.clone()).is_none() {
                waiting.extend(node.children());
            }
        }
        let mut placed = vec![];
        for node in shown.values() {
            if let Some(mesh) = node.mesh() {
                placed.push(self.place(node, mesh)?);
            }
        }
        if placed.is_empty() && scene.is_none() {
            for mesh in self.document.meshes() {
                let morph_weights = mesh.weights().unwrap_or_default();
                placed.push(Placed {
                    mesh,
                    morph_weights,
                    joints: None,
                    copies: vec![Mat4::IDENTITY],
                });
            }
        }
        Ok(placed)
    }

    fn place(&self, node: &Node<'a>, mesh: gltf::Mesh<'a>) -> Result<Placed<'a>> {
        let morph_weights = node.weights().or(mesh.weights()).unwrap_or_default();
        let has_joints = mesh
            .primitives()
            .any(|primitive| primitive.get(&gltf::Semantic::Joints(0)).is_some());
        if let Some(skin) = node.skin().filter(|_| has_joints) {
            // A skinned mesh goes by its joints alone, and not by its own node.
            return Ok(Placed {
                mesh,
                morph_weights,
                joints: Some(self.joints(&skin)?),
                copies: vec![Mat4::IDENTITY],
            });
        }
        let world_from_node = self.world_from_node[node.index()];
        let copies = self
            .instances(node)?
            .into_iter()
            .map(|instance| world_from_node * instance)
            .collect();
        Ok(Placed {
            mesh,
            morph_weights,
            joints: None,
            copies,
        })
    }

    fn joints(&self, skin: &gltf::Skin) -> Result<Vec<Mat4>> {
        let inverse_binds: Vec<[f32; 16]> = match skin.inverse_bind_matrices() {
            Some(accessor) => self.buffers.floats::<_, 16>(&accessor)?,
            None => vec![],
        };
        let world_from_mesh = |(place, joint): (usize, Node)| {
            self.world_from_node[joint.index()]
                * inverse_binds
                    .get(place)
                    .map_or(Mat4::IDENTITY, Mat4::from_cols_array)
        };
        Ok(skin.joints().enumerate().map(world_from_mesh).collect())
    }

    /// The copies that `EXT_mesh_gpu_instancing` asks for, or else one.
    fn instances(&self, node: &Node) -> Result<Vec<Mat4>> {
        let translations: Vec<Vec3> = self.instance_attribute::<_, 3>(node, "TRANSLATION")?;
        let rotations: Vec<[f32; 4]> = self.instance_attribute::<_, 4>(node, "ROTATION")?;
        let scales: Vec<Vec3> = self.instance_attribute::<_, 3>(node, "SCALE")?;
        let count = translations
            .len()
            .max(rotations.len())
            .max(scales.len())
            .max(1);
        let instance = |index: usize| {
            Mat4::from_scale_rotation_translation(
                scales.get(index).copied().unwrap_or(Vec3::ONE),
                rotations
                    .get(index)
                    .map_or(Quat::IDENTITY, |lanes| Quat::from_array(*lanes).normalize()),
                translations.get(index).copied().unwrap_or_default(),
            )
        };
        Ok((0..count).map(instance).collect())
    }

    fn instance_attribute<T: From<[f32; N]> + Clone, const N: usize>(
        &self,
        node: &Node,
        name: &str,
    ) -> Result<Vec<T>> {
        let extension = node.extension_value("EXT_mesh_gpu_instancing");
        let Some(index) =
            extension.and_then(|extension| super::index(&extension["attributes"][name]))
        else {
            return Ok(vec![]);
        };
        let missing = || {
            broken(
                self.buffers.path,
                format!("a node names accessor {index}, which is not there"),
            )
        };
        self.buffers
            .floats::<T, N>(&self.document.accessors().nth(index).ok_or_else(missing)?)
    }
}
