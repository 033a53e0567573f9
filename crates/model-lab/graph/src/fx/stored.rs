//! Keeps an FX graph in the metadata of the ONNX model that was made from it.

use prost::Message;
use serde::{Deserialize, Serialize};

use super::Graph;
use crate::Model;

const KEY: &str = "cyclelab.fx";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// The model's fingerprint when the graph was stored.
    fingerprint: u64,
    graph: Graph,
}

impl Model {
    /// The FX graph that the model's nodes were made from. It is `None` if they were not made from one, or if
    /// they or the weights' shapes have changed since, here or in another tool.
    pub fn fx_graph(&self) -> Option<Graph> {
        let Stored { version, fingerprint, graph } = serde_json::from_str(self.metadata(KEY)?).ok()?;
        let fits = graph.nodes.iter().all(|node| self.graph.nodes.get(node.lowered.nodes.clone()).is_some());
        (version == VERSION && fingerprint == self.fingerprint() && fits).then_some(graph)
    }

    /// Records that the model's nodes, as they are now, were made from `graph`.
    pub fn set_fx_graph(&mut self, graph: Graph) {
        let stored = Stored { version: VERSION, fingerprint: self.fingerprint(), graph };
        self.set_metadata(KEY, serde_json::to_string(&stored).expect("an FX graph is plain data"));
    }

    /// Drops the FX graph from the metadata if it no longer describes the model.
    pub fn drop_stale_fx_graph(&mut self) {
        if self.fx_graph().is_none() {
            self.header.metadata.retain(|entry| entry.key != KEY);
        }
    }

    /// A hash of the nodes, and of the weights' names and shapes. Files hold it, so it is FNV-1a, which unlike
    /// the standard library's hash will never change.
    fn fingerprint(&self) -> u64 {
        let nodes = self.graph.nodes.iter().map(Message::encode_to_vec);
        let weights =
            self.graph.weights.iter().map(|it| format!("{} {} {:?}", it.name, it.data_type, it.dims));
        let bytes = nodes.chain(weights.map(String::into_bytes)).flatten();
        bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    }
}
