//! Finds the meshes that a glTF scene shows, with their places and poses.

use std::collections::{BTreeMap, HashSet};

use glam::{Mat4, Quat, Vec3};
use gltf::{Document, Node, Semantic, Skin};

use super::buffers::Buffers;
use super::json;
use crate::diagnostic::Result;
use crate::scene::assets::mesh_errors::invalid_mesh;

/// A mesh as one node shows it.
pub struct MeshNode<'a> {
    pub mesh: gltf::Mesh<'a>,
    /// The weight of each morph target.
    pub morph_weights: &'a [f32],
    /// For a skinned mesh: the matrix that takes a vertex of each joint to world space.
    pub joint_matrices: Option<Vec<Mat4>>,
    /// The matrix that takes each instance to world space. Most nodes have one instance.
    pub instances: Vec<Mat4>,
}

impl<'a> MeshNode<'a> {
    fn at_origin(mesh: gltf::Mesh<'a>) -> Self {
        Self {
            morph_weights: mesh.weights().unwrap_or_default(),
            mesh,
            joint_matrices: None,
            instances: vec![Mat4::IDENTITY],
        }
    }
}

/// The nodes of a document, which are known to form trees.
pub struct NodeTree<'a> {
    document: &'a Document,
    buffers: &'a Buffers<'a>,
    /// The nodes that have no parent.
    roots: Vec<Node<'a>>,
    /// Every node has a matrix, since a joint need not be in the scene that is shown.
    world_from_node: Vec<Mat4>,
}

impl<'a> NodeTree<'a> {
    pub fn new(document: &'a Document, buffers: &'a Buffers<'a>) -> Result<Self> {
        let roots = roots(document);
        let Some(world_from_node) = world_matrices(&roots, document.nodes().len()) else {
            return Err(invalid_mesh(buffers.path, "its nodes do not form a tree"));
        };
        Ok(Self {
            document,
            buffers,
            roots,
            world_from_node,
        })
    }

    /// The meshes of the default scene, or else of the first scene. A file with no scene
    /// shows all of its nodes, and if those have no meshes, all of its meshes.
    pub fn visible_meshes(&self) -> Result<Vec<MeshNode<'a>>> {
        let scene = self
            .document
            .default_scene()
            .or(self.document.scenes().next());
        let top_nodes = match &scene {
            Some(scene) => scene.nodes().collect(),
            None => self.roots.clone(),
        };
        let mut meshes = vec![];
        for node in visible_nodes(top_nodes) {
            if let Some(mesh) = node.mesh() {
                meshes.push(self.mesh_node(&node, mesh)?);
            }
        }
        if meshes.is_empty() && scene.is_none() {
            meshes = self.document.meshes().map(MeshNode::at_origin).collect();
        }
        Ok(meshes)
    }

    fn mesh_node(&self, node: &Node<'a>, mesh: gltf::Mesh<'a>) -> Result<MeshNode<'a>> {
        let has_joints = mesh
            .primitives()
            .any(|primitive| primitive.get(&Semantic::Joints(0)).is_some());
        let mut mesh_node = MeshNode::at_origin(mesh);
        if let Some(weights) = node.weights() {
            mesh_node.morph_weights = weights;
        }
        match node.skin() {
            // The specification places a skinned mesh by its joints alone, and not by
            // the transform of its own node.
            Some(skin) if has_joints => {
                mesh_node.joint_matrices = Some(self.joint_matrices(&skin)?)
            }
            _ => mesh_node.instances = self.instances(node)?,
        }
        Ok(mesh_node)
    }

    fn joint_matrices(&self, skin: &Skin) -> Result<Vec<Mat4>> {
        let inverse_bind_matrices: Vec<[f32; 16]> = match skin.inverse_bind_matrices() {
            Some(accessor) => self.buffers.floats::<_, 16>(&accessor)?,
            None => vec![],
        };
        let mut matrices = vec![];
        for (index, joint) in skin.joints().enumerate() {
            let joint_from_mesh = match inverse_bind_matrices.get(index) {
                Some(columns) => Mat4::from_cols_array(columns),
                None => Mat4::IDENTITY,
            };
            matrices.push(self.world_from_node[joint.index()] * joint_from_mesh);
        }
        Ok(matrices)
    }

    /// The matrix of each instance that `EXT_mesh_gpu_instancing` lists, or else of one.
    fn instances(&self, node: &Node) -> Result<Vec<Mat4>> {
        let translations: Vec<Vec3> = self.instance_attribute::<_, 3>(node, "TRANSLATION")?;
        let rotations: Vec<[f32; 4]> = self.instance_attribute::<_, 4>(node, "ROTATION")?;
        let scales: Vec<Vec3> = self.instance_attribute::<_, 3>(node, "SCALE")?;
        let listed = translations.len().max(rotations.len()).max(scales.len());

        let mut instances = vec![];
        for index in 0..listed.max(1) {
            let scale = scales.get(index).copied().unwrap_or(Vec3::ONE);
            let rotation = match rotations.get(index) {
                Some(&xyzw) => Quat::from_array(xyzw).normalize(),
                None => Quat::IDENTITY,
            };
            let translation = translations.get(index).copied().unwrap_or(Vec3::ZERO);
            let node_from_instance =
                Mat4::from_scale_rotation_translation(scale, rotation, translation);
            instances.push(self.world_from_node[node.index()] * node_from_instance);
        }
        Ok(instances)
    }

    /// The value of one attribute for each instance. It is empty if the node lacks it.
    fn instance_attribute<T: From<[f32; N]> + Clone, const N: usize>(
        &self,
        node: &Node,
        name: &str,
    ) -> Result<Vec<T>> {
        let Some(extension) = node.extension_value("EXT_mesh_gpu_instancing") else {
            return Ok(vec![]);
        };
        let Some(index) = json::index(&extension["attributes"][name]) else {
            return Ok(vec![]);
        };
        let Some(accessor) = self.document.accessors().nth(index) else {
            let cause = format!("a node names accessor {index}, which is not there");
            return Err(invalid_mesh(self.buffers.path, cause));
        };
        self.buffers.floats::<T, N>(&accessor)
    }
}

fn roots(document: &Document) -> Vec<Node<'_>> {
    let children: HashSet<usize> = document
        .nodes()
        .flat_map(|node| node.children())
        .map(|child| child.index())
        .collect();
    document
        .nodes()
        .filter(|node| !children.contains(&node.index()))
        .collect()
}

/// The matrix of each node by its index, or `None` if the nodes do not form trees.
fn world_matrices(roots: &[Node], node_count: usize) -> Option<Vec<Mat4>> {
    let mut matrices = vec![None; node_count];
    let mut to_visit: Vec<(Node, Mat4)> = roots
        .iter()
        .map(|root| (root.clone(), Mat4::IDENTITY))
        .collect();
    while let Some((node, world_from_parent)) = to_visit.pop() {
        let has_two_parents = matrices[node.index()].is_some();
        if has_two_parents {
            return None;
        }
        let parent_from_node = Mat4::from_cols_array_2d(&node.transform().matrix());
        let world_from_node = world_from_parent * parent_from_node;
        matrices[node.index()] = Some(world_from_node);
        to_visit.extend(node.children().map(|child| (child, world_from_node)));
    }
    // No root leads to the nodes of a cycle, so they are left without a matrix.
    matrices.into_iter().collect()
}

/// The given nodes and all below them that are not hidden, each once, in the file's
/// order.
fn visible_nodes(mut to_visit: Vec<Node>) -> Vec<Node> {
    let mut visible = BTreeMap::new();
    while let Some(node) = to_visit.pop() {
        if !is_hidden(&node) && !visible.contains_key(&node.index()) {
            to_visit.extend(node.children());
            visible.insert(node.index(), node);
        }
    }
    visible.into_values().collect()
}

fn is_hidden(node: &Node) -> bool {
    let visibility = node.extension_value("KHR_node_visibility");
    visibility.is_some_and(|visibility| visibility["visible"] == false)
}
