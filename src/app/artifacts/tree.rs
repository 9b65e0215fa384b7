//! JSON as a tree whose nodes fold.

use serde_json::Value;

use crate::app::scroll::Motion;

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
    /// Each node comes right before its descendants.
    nodes: Vec<Node>,
    /// The indices of the nodes that no fold hides.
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
        let index = self.nodes.len();
        let value = match &json {
            Value::Object(members) => format!("{{{}}}", members.len()),
            Value::Array(items) => format!("[{}]", items.len()),
            leaf => leaf.to_string(),
        };
        self.nodes.push(Node {
            depth,
            key,
            value,
            end: index + 1,
            is_folded: false,
        });
        match json {
            Value::Object(members) => {
                for (key, member) in members {
                    self.add(key, member, depth + 1);
                }
            }
            Value::Array(items) => {
                for (number, item) in items.into_iter().enumerate() {
                    self.add(number.to_string(), item, depth + 1);
                }
            }
            _ => {}
        }
        self.nodes[index].end = self.nodes.len();
        self.nodes[index].is_folded = depth >= OPEN_DEPTH && self.has_children(index);
    }

    fn has_children(&self, index: usize) -> bool {
        self.nodes[index].end > index + 1
    }

    fn refresh(&mut self) {
        self.visible.clear();
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            self.visible.push(index);
            index = if node.is_folded { node.end } else { index + 1 };
        }
    }

    /// The visible nodes from a row on, each with whether it has children.
    pub fn rows(&self, from: usize) -> impl Iterator<Item = (&Node, bool)> {
        self.visible
            .iter()
            .skip(from)
            .map(|&index| (&self.nodes[index], self.has_children(index)))
    }

    pub fn go(&mut self, motion: Motion) {
        self.cursor = motion.apply(self.cursor, self.visible.len());
    }

    /// Folds or opens the node under the cursor. With no wish, it toggles the node.
    pub fn fold(&mut self, folded: Option<bool>) {
        let index = self.visible[self.cursor];
        if self.has_children(index) {
            let node = &mut self.nodes[index];
            node.is_folded = folded.unwrap_or(!node.is_folded);
            self.refresh();
        }
    }
}
