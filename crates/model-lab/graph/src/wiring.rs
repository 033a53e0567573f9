//! How a graph's nodes are connected: checking it, ordering them, and dropping what nothing uses.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use cyclelab_source::words::excerpt;

use crate::onnx::{Declaration, Graph, Node};

impl Graph {
    /// The inputs that a caller must feed, since they have no default.
    pub fn required_inputs(&self) -> impl Iterator<Item = &Declaration> {
        let weights: HashSet<_> = self.weights.iter().map(|weight| &weight.name).collect();
        self.inputs.iter().filter(move |input| !weights.contains(&input.name))
    }

    /// The names of the inputs that have a default. A caller may feed those too, so they are not constants.
    pub fn optional_inputs(&self) -> HashSet<&str> {
        let weights: HashSet<_> = self.weights.iter().map(|weight| weight.name.as_str()).collect();
        self.inputs.iter().map(|input| input.name.as_str()).filter(|name| weights.contains(name)).collect()
    }

    /// Its nodes, and those of its subgraphs at any depth.
    pub fn all_nodes(&self) -> Vec<&Node> {
        let inner = self.nodes.iter().flat_map(Node::subgraphs).flat_map(Self::all_nodes);
        self.nodes.iter().chain(inner).collect()
    }

    pub(crate) fn definitions(&self) -> impl Iterator<Item = &str> {
        let given = self.required_inputs().map(|it| &it.name).chain(self.weights.iter().map(|it| &it.name));
        let all = given.chain(self.nodes.iter().flat_map(|node| &node.outputs));
        all.map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The names of the values that the graph uses but does not define, as a subgraph takes them from the
    /// graph around it. A name appears once for each use.
    pub fn captures(&self) -> Vec<&str> {
        let own: HashSet<_> = self.definitions().collect();
        self.uses().filter(|name| !own.contains(name)).collect()
    }

    fn uses(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().flat_map(Node::reads).chain(self.outputs.iter().map(|it| it.name.as_str()))
    }

    /// Puts each node after those that it reads from, moving as few as it can, and checks the wiring. The
    /// error names the first fault: a cycle, a value that is defined twice or never, or a node or graph with
    /// no output.
    pub fn check_and_sort(&mut self) -> Result<(), String> {
        let order = self.order();
        let is_sorted: HashSet<_> = order.iter().collect();
        if let Some(stuck) = (0..self.nodes.len()).find(|node| !is_sorted.contains(node)) {
            let name = excerpt(&self.nodes[stuck].name);
            return Err(format!("the graph has a cycle, at or before node `{name}`"));
        }
        self.nodes = order.iter().map(|&node| std::mem::take(&mut self.nodes[node])).collect();

        let mut defined = HashSet::new();
        if let Some(name) = self.definitions().find(|&name| !defined.insert(name)) {
            return Err(format!("the value `{}` is defined twice", excerpt(name)));
        }
        for node in &self.nodes {
            let name = excerpt(&node.name);
            if let Some(lost) = node.reads().into_iter().find(|value| !defined.contains(value)) {
                return Err(format!("node `{name}` reads `{}`, which nothing defines", excerpt(lost)));
            } else if node.outputs.iter().all(String::is_empty) {
                return Err(format!("node `{name}` has no output"));
            }
        }
        match self.outputs.iter().find(|output| !defined.contains(output.name.as_str())) {
            Some(lost) => Err(format!("nothing defines the output `{}`", excerpt(&lost.name))),
            None if self.outputs.is_empty() => Err("the graph has no output".to_owned()),
            None => Ok(()),
        }
    }

    /// The indices of the nodes in dependency order, leaving out those that are in a cycle, or after one.
    fn order(&self) -> Vec<usize> {
        let mut producers = HashMap::new();
        for (index, node) in self.nodes.iter().enumerate() {
            producers.extend(node.outputs.iter().map(|output| (output.as_str(), index)));
        }
        let (mut waits, mut followers) = (vec![0; self.nodes.len()], vec![Vec::new(); self.nodes.len()]);
        for (index, node) in self.nodes.iter().enumerate() {
            for &producer in node.reads().iter().filter_map(|value| producers.get(value)) {
                waits[index] += 1;
                followers[producer].push(index);
            }
        }
        let mut ready = BinaryHeap::from_iter((0..waits.len()).filter(|&node| waits[node] == 0).map(Reverse));
        let mut order = Vec::new();
        while let Some(Reverse(node)) = ready.pop() {
            order.push(node);
            for &follower in &followers[node] {
                waits[follower] -= 1;
                ready.extend((waits[follower] == 0).then_some(Reverse(follower)));
            }
        }
        order
    }

    /// Drops the nodes that no output depends on, and then the weights that nothing uses. The graph must be
    /// sorted.
    pub fn remove_dead_nodes(&mut self) {
        self.remove_dead_nodes_where(|_| true);
    }

    /// Drops what a rewrite leaves behind: unused weights, and nodes that only supply one.
    pub fn remove_unused_constants(&mut self) {
        self.remove_dead_nodes_where(|node| matches!(node.standard_op(), "Constant" | "Identity"));
    }

    fn remove_dead_nodes_where(&mut self, may_go: fn(&Node) -> bool) {
        let mut needed: HashSet<_> = self.outputs.iter().map(|output| output.name.clone()).collect();
        self.nodes.reverse();
        self.nodes.retain(|node| {
            let stays = !may_go(node) || node.outputs.iter().any(|output| needed.contains(output));
            needed.extend(node.reads().into_iter().filter(|_| stays).map(str::to_owned));
            stays
        });
        self.nodes.reverse();
        needed.extend(self.inputs.iter().map(|input| input.name.clone()));
        self.weights.retain(|weight| needed.contains(&weight.name));
        self.intermediates.retain(|value| needed.contains(&value.name));
    }
}
