//! JSON as a tree whose nodes fold.

use serde_json::Value;

use super::context::Step;

/// Levels that start out open.
const OPEN_DEPTH: usize = 2;

#[derive(Debug)]
pub struct Node {
    pub depth: usize,
    pub key: String,
    /// A leaf's JSON, or how many members a branch has.
    pub value: String,
    /// The index after its last descendant.
    end: usize,
    pub is_folded: bool,
}

#[derive(Debug)]
pub struct Tree {
    nodes: Vec<Node>,
    /// The nodes that no fold hides.
    visible: Vec<usize>,
    pub cursor: usize,
    pub top: usize,
}

impl Tree {
    pub fn new(json: Value) -> Self {
        let mut tree = Self {
            nodes: Vec::new(),
            visible: Vec::new(),
            cursor: 0,
            top: 0,
        };
        tree.add(String::new(), json, 0);
        tree.refresh();
        tree
    }

    fn add(&mut self, key: String, json: Value, depth: usize) {
        let (value, members): (_, Vec<_>) = match json {
            Value::Object(members) => (
                format!("{{{}}}", members.len()),
                members.into_iter().collect(),
            ),
            Value::Array(items) => (
                format!("[{}]", items.len()),
                (0..)
                    .map(|index: usize| index.to_string())
                    .zip(items)
                    .collect(),
            ),
            leaf => (leaf.to_string(), Vec::new()),
        };
        let at = self.nodes.len();
        self.nodes.push(Node {
            depth,
            key,
            value,
            end: 0,
            is_folded: depth >= OPEN_DEPTH && !members.is_empty(),
        });
        members
            .into_iter()
            .for_each(|(key, member)| self.add(key, member, depth + 1));
        self.nodes[at].end = self.nodes.len();
    }

    fn refresh(&mut self) {
        let next = |&at: &usize| {
            Some(if self.nodes[at].is_folded {
                self.nodes[at].end
            } else {
                at + 1
            })
            .filter(|&next| next < self.nodes.len())
        };
        self.visible = std::iter::successors(Some(0), next).collect();
    }

    /// The visible nodes from a row on, each with whether it has children.
    pub fn rows(&self, from: usize) -> impl Iterator<Item = (&Node, bool)> {
        self.visible
            .iter()
            .skip(from)
            .map(|&at| (&self.nodes[at], self.nodes[at].end > at + 1))
    }

    pub fn go(&mut self, step: Step) {
        self.cursor = step.from(self.cursor, self.visible.len());
    }

    /// Folds or opens the node under the cursor; with no wish, toggles it.
    pub fn fold(&mut self, folded: Option<bool>) {
        let at = self.visible[self.cursor];
        let node = &mut self.nodes[at];
        node.is_folded = node.end > at + 1 && folded.unwrap_or(!node.is_folded);
        self.refresh();
    }
}
