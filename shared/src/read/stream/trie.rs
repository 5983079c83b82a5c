//! All plain paths of a definition as one tree of steps.

use foldhash::{HashMap, HashSet};

use crate::path::{PlainPath, PlainStep, Target};

pub(super) type NodeId = usize;
/// Where the entry point starts.
pub(super) const DOCUMENT: NodeId = 0;

/// What ends at one node.
#[derive(Default)]
pub(super) struct Node {
    /// The tables that get a row, as children of the row that the path started in.
    pub records: Vec<usize>,
    /// Whether the table that the path started in gets another row, within that one.
    pub nested: bool,
    pub fields: Vec<(usize, Target)>,
    /// Whether data here and below is knowingly left unread.
    pub ignored: bool,
    /// The highest position that a step from here asks for.
    pub positions: u32,
}

pub(super) struct Trie {
    pub nodes: Vec<Node>,
    steps: HashMap<(NodeId, PlainStep), NodeId>,
    names: HashSet<String>,
}

impl Trie {
    /// A trie with a node for the document, and one for a record of each table.
    pub fn new(tables: usize) -> Self {
        let nodes = std::iter::repeat_with(Node::default).take(tables + 1).collect();
        Self { nodes, steps: HashMap::default(), names: HashSet::default() }
    }

    pub fn record(table: usize) -> NodeId {
        table + 1
    }

    /// The node at the end of `path`.
    pub fn insert(&mut self, mut node: NodeId, path: &PlainPath) -> &mut Node {
        for step in &path.steps {
            match step {
                PlainStep::Member(name) => _ = self.names.insert(name.local.clone()),
                PlainStep::Position(position) => {
                    self.nodes[node].positions = self.nodes[node].positions.max(*position);
                }
                _ => {}
            }
            node = *self.steps.entry((node, step.clone())).or_insert_with(|| {
                self.nodes.push(Node::default());
                self.nodes.len() - 1
            });
        }
        &mut self.nodes[node]
    }

    pub fn follow(&self, node: NodeId, step: PlainStep) -> Option<NodeId> {
        self.steps.get(&(node, step)).copied()
    }

    /// Whether any path has a step of that name.
    pub fn mentions(&self, local: &str) -> bool {
        self.names.contains(local)
    }
}
