//! Parses a glTF file's JSON into a checked document.
//!
//! The `gltf` crate refuses some valid files, so their JSON is adjusted first. An error
//! that is a `String` here is a cause for a message.

use gltf::json::Root;
use gltf::json::validation::{Error, Validate};
use serde_json::{Value, json};

use super::extensions;
use crate::diagnostic::list;

type Object = serde_json::Map<String, Value>;

const GLB_MAGIC: &[u8] = b"glTF";

pub struct Parsed {
    /// It has no animations, since those are not played.
    pub document: gltf::Document,
    /// The buffer inside a GLB file.
    pub binary_chunk: Option<Vec<u8>>,
    pub has_animations: bool,
}

/// Parses a glTF file or a GLB file. The first bytes tell which it is.
pub fn parse(bytes: &[u8]) -> Result<Parsed, String> {
    if !bytes.starts_with(GLB_MAGIC) {
        return parse_json(bytes);
    }
    let glb = gltf::Glb::from_slice(bytes).map_err(|error| error.to_string())?;
    let mut parsed = parse_json(&glb.json)?;
    parsed.binary_chunk = glb.bin.map(|chunk| chunk.into_owned());
    Ok(parsed)
}

fn parse_json(bytes: &[u8]) -> Result<Parsed, String> {
    // This drops a byte-order mark, which the JSON parser would refuse.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut json: Object = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    check_version(&json)?;
    let animations = json.remove("animations");
    give_each_scene_nodes(&mut json);
    drop_custom_attributes(&mut json);

    let mut root: Root = serde_json::from_value(json.into()).map_err(|error| error.to_string())?;
    // The list is taken out, since the crate would refuse an extension that it lacks.
    check_required_extensions(std::mem::take(&mut root.extensions_required))?;
    check_attribute_indices(&root)?;
    validate(&root)?;
    Ok(Parsed {
        document: gltf::Document::from_json_without_validation(root),
        binary_chunk: None,
        has_animations: animations.is_some_and(|animations| animations != json!([])),
    })
}

fn check_version(json: &Object) -> Result<(), String> {
    let version = json
        .get("asset")
        .and_then(|asset| asset["version"].as_str());
    match version {
        Some(version) if !version.starts_with('2') => Err(format!("it is glTF {version}")),
        _ => Ok(()),
    }
}

/// The specification lets an empty scene leave `nodes` out, and the crate does not.
fn give_each_scene_nodes(json: &mut Object) {
    for scene in objects_in(json, "scenes") {
        scene.entry("nodes").or_insert(json!([]));
    }
}

/// Drops the vertex attributes that belong to a program, such as `_BATCHID`, and those
/// that belong to an extension, whose names have a colon.
fn drop_custom_attributes(json: &mut Object) {
    for mesh in objects_in(json, "meshes") {
        for primitive in objects_in(mesh, "primitives") {
            if let Some(Value::Object(attributes)) = primitive.get_mut("attributes") {
                attributes.retain(|name, _| !name.starts_with('_') && !name.contains(':'));
            }
        }
    }
}

/// The objects in the array under `key`, if there is such an array.
fn objects_in<'a>(parent: &'a mut Object, key: &str) -> Vec<&'a mut Object> {
    match parent.get_mut(key) {
        Some(Value::Array(items)) => items.iter_mut().filter_map(Value::as_object_mut).collect(),
        _ => vec![],
    }
}

fn check_required_extensions(mut required: Vec<String>) -> Result<(), String> {
    required.retain(|name| extensions::prevents_reading(name));
    if !required.is_empty() {
        return Err(format!("it needs {}", list(&required)));
    }
    Ok(())
}

/// The crate's own check of a primitive panics on an index that leads nowhere.
fn check_attribute_indices(root: &Root) -> Result<(), String> {
    let count = root.accessors.len();
    for primitive in root.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        for accessor in primitive.attributes.values() {
            let index = accessor.value();
            if index >= count {
                return Err(format!(
                    "a primitive names accessor {index}, and there are {count}"
                ));
            }
        }
    }
    Ok(())
}

/// Runs the crate's validation, and reports the first fault that matters here.
fn validate(root: &Root) -> Result<(), String> {
    let mut first_fault = None;
    root.validate(root, gltf::json::Path::new, &mut |json_path, error| {
        // Nothing that the crate misses is needed. An accessor with no data is zeros, a
        // primitive with no positions is skipped, and the bounds are measured anyway.
        if error != Error::Missing && first_fault.is_none() {
            first_fault = Some(format!("{}: {error}", json_path()));
        }
    });
    match first_fault {
        Some(fault) => Err(fault),
        None => Ok(()),
    }
}
