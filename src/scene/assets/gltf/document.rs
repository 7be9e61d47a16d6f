//! A glTF file's JSON as a checked document. The gltf crate refuses some valid things, which are smoothed out first.

use gltf::json::validation::{Error, Validate};
use serde_json::{Map, Value, json};

use crate::diagnostic::list;

pub struct Parsed {
    pub document: gltf::Document,
    /// The buffer inside a GLB file.
    pub binary_chunk: Option<Vec<u8>>,
    pub has_animations: bool,
}

/// The extensions that wgslive follows.
const READ: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// A file that does not require these has the same data in a plain form too.
const COMPRESSIONS: &[&str] = &[
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
];

pub fn changes_nothing_or_is_read(extension: &str) -> bool {
    READ.contains(&extension)
        || COMPRESSIONS.contains(&extension)
        || extension.starts_with("KHR_xmp")
}

/// Whether the shapes can be read without it. The look is the shader's business, and a warning names what it lacks.
fn can_do_without(extension: &str) -> bool {
    let about_the_look = [
        "KHR_materials_",
        "KHR_lights_",
        "EXT_lights_",
        "KHR_texture_",
        "EXT_texture_",
        "MSFT_texture_",
    ];
    about_the_look
        .iter()
        .any(|family| extension.starts_with(family))
        || extension == "KHR_animation_pointer"
}

/// The error is the cause, for a message.
pub fn parse(bytes: &[u8]) -> Result<Parsed, String> {
    let is_binary = bytes.starts_with(b"glTF");
    let glb = is_binary
        .then(|| gltf::Glb::from_slice(bytes))
        .transpose()
        .map_err(|error| error.to_string())?;
    let (text, ..) = encoding_rs::UTF_8.decode(glb.as_ref().map_or(bytes, |glb| &glb.json));
    let mut json: Map<String, Value> =
        serde_json::from_str(&text).map_err(|error| error.to_string())?;
    let version = json
        .get("asset")
        .and_then(|asset| asset["version"].as_str())
        .unwrap_or("2");
    if !version.starts_with('2') {
        return Err(format!("it is glTF {version}"));
    }
    let has_animations = json
        .remove("animations")
        .is_some_and(|animations| animations != json!([]));
    smooth_out(&mut json);

    let mut root: gltf::json::Root =
        serde_json::from_value(json.into()).map_err(|error| error.to_string())?;
    let mut needed = std::mem::take(&mut root.extensions_required);
    needed.retain(|name| !READ.contains(&name.as_str()) && !can_do_without(name));
    if !needed.is_empty() {
        return Err(format!("it needs {}", list(&needed)));
    }
    validate(&root)?;
    Ok(Parsed {
        document: gltf::Document::from_json_without_validation(root),
        binary_chunk: glb.and_then(|glb| glb.bin).map(|chunk| chunk.into_owned()),
        has_animations,
    })
}

fn objects(list: Option<&mut Value>) -> impl Iterator<Item = &mut Map<String, Value>> {
    list.and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .filter_map(Value::as_object_mut)
}

fn smooth_out(json: &mut Map<String, Value>) {
    for scene in objects(json.get_mut("scenes")) {
        scene.entry("nodes").or_insert(json!([]));
    }
    for mesh in objects(json.get_mut("meshes")) {
        for primitive in objects(mesh.get_mut("primitives")) {
            if let Some(attributes) = primitive
                .get_mut("attributes")
                .and_then(Value::as_object_mut)
            {
                // These belong to a program or to an extension.
                attributes.retain(|name, _| !name.starts_with('_') && !name.contains(':'));
            }
        }
    }
}

fn validate(root: &gltf::json::Root) -> Result<(), String> {
    // The crate's own check of a primitive panics on an index that leads nowhere.
    let attributes = root
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .flat_map(|one| one.attributes.values());
    if let Some(index) = attributes
        .map(|index| index.value())
        .find(|index| *index >= root.accessors.len())
    {
        return Err(format!(
            "a primitive names accessor {index}, and there are {}",
            root.accessors.len()
        ));
    }
    let mut first_fault = None;
    root.validate(root, gltf::json::Path::new, &mut |place, error| {
        // An accessor with no data is zeros, a primitive with no positions is skipped, and bounds are measured here.
        if error != Error::Missing {
            first_fault.get_or_insert_with(|| format!("{}: {error}", place()));
        }
    });
    first_fault.map_or(Ok(()), Err)
}
