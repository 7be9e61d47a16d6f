//! Finds the bytes of a glTF file's buffers and images: in the file itself, in data URIs,
//! or in files beside it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gltf::Document;
use gltf::buffer::{Source, View};

use crate::diagnostic::{Diagnostic, Result};
use crate::scene::assets::material::Image;
use crate::scene::assets::mesh_errors::invalid_mesh;
use crate::source::{File, Files, Role, beside, shown};

/// The buffers of one glTF file.
pub struct Buffers<'a> {
    /// The path of the glTF file.
    pub path: &'a Path,
    /// The content of each buffer, in the document's order.
    contents: Vec<Arc<File>>,
}

impl<'a> Buffers<'a> {
    /// Loads every buffer. `binary_chunk` is the buffer inside a GLB file.
    pub fn load(
        document: &Document,
        mut binary_chunk: Option<Vec<u8>>,
        path: &'a Path,
        files: &mut Files,
    ) -> Result<Self> {
        let mut contents = vec![];
        for buffer in document.buffers() {
            let file = match buffer.source() {
                Source::Bin => embedded(path, binary_chunk.take().unwrap_or_default()),
                Source::Uri(uri) => load_uri(uri, path, files)?,
            };
            let found = file.bytes.len();
            if found < buffer.length() {
                let cause = format!("a buffer has {found} of its {} bytes", buffer.length());
                return Err(invalid_mesh(&file.path, cause));
            }
            contents.push(file);
        }
        Ok(Self { path, contents })
    }

    /// The bytes of a buffer view, unless it reaches past the end of its buffer.
    pub fn view(&self, view: &View) -> Option<&[u8]> {
        let buffer = &self.contents[view.buffer().index()].bytes;
        let end = view.offset().checked_add(view.length())?;
        buffer.get(view.offset()..end)
    }

    /// Says where each image of the document is. No image file is read yet.
    pub fn images(&self, document: &Document) -> Vec<Image> {
        let mut images = vec![];
        for image in &document.as_json().images {
            images.push(self.find_image(image, document).unwrap_or_else(|cause| {
                let message = format!("cannot read an image of `{}`: {cause}", shown(self.path));
                Image::Unreadable { message }
            }));
        }
        images
    }

    /// The error is a cause for a message.
    fn find_image(&self, image: &gltf::json::Image, document: &Document) -> Result<Image, String> {
        if let Some(index) = image.buffer_view
            && let Some(view) = document.views().nth(index.value())
        {
            let bytes = self.view(&view).ok_or("it is cut off")?;
            return Ok(Image::Embedded(embedded(self.path, bytes.into())));
        }
        let uri = image.uri.as_ref().ok_or("it has no data")?;
        match resolve_uri(uri, self.path)? {
            UriTarget::Data(bytes) => Ok(Image::Embedded(embedded(self.path, bytes))),
            UriTarget::File(path) => Ok(Image::File(path)),
        }
    }
}

fn load_uri(uri: &str, gltf_path: &Path, files: &mut Files) -> Result<Arc<File>> {
    match resolve_uri(uri, gltf_path).map_err(|cause| invalid_mesh(gltf_path, cause))? {
        UriTarget::Data(bytes) => Ok(embedded(gltf_path, bytes)),
        UriTarget::File(path) => files.read(&path, Role::Asset).map_err(|error| {
            Diagnostic::unreadable(&path, &error).note(format!("`{}` needs it", shown(gltf_path)))
        }),
    }
}

enum UriTarget {
    /// The content of a data URI.
    Data(Vec<u8>),
    File(PathBuf),
}

/// The error is a cause for a message.
fn resolve_uri(uri: &str, gltf_path: &Path) -> Result<UriTarget, String> {
    if let Ok(data) = data_url::DataUrl::process(uri) {
        let (bytes, _fragment) = data.decode_to_vec().map_err(|error| error.to_string())?;
        return Ok(UriTarget::Data(bytes));
    }
    if uri.contains("://") {
        return Err(format!(
            "it refers to `{uri}`, and wgslive reads local files only"
        ));
    }
    let relative = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    Ok(UriTarget::File(beside(gltf_path, &relative)))
}

/// Bytes that were inside the glTF file, as a file of their own with the same path.
fn embedded(gltf_path: &Path, bytes: Vec<u8>) -> Arc<File> {
    Arc::new(File {
        path: gltf_path.into(),
        bytes,
    })
}
