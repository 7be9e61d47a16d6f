//! The key `buffers`.

use super::node::{Node, Placed};
use super::record::KeySpans;
use crate::diagnostic::Result;

/// The settings of one storage buffer.
#[derive(Clone, Debug, Default)]
pub struct BufferConfig {
    /// The number of elements in its runtime-sized array.
    pub length: Option<u32>,
    /// Another buffer, which is copied into this buffer after each pass that writes it.
    pub follows: Option<Placed<String>>,
    pub keys: KeySpans,
}

pub(super) fn buffer(node: &Node) -> Result<BufferConfig> {
    node.record(|record| BufferConfig {
        length: record.get("length", |node| node.whole(1, u32::MAX)),
        follows: record.get("follows", Node::text),
        keys: record.keys(),
    })
}
