//! The records of one page, and what tells them apart.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use crate::path::{Node, Path, Tree};
use crate::service::outline::simplified;

/// Digests of one record.
pub struct Record {
    pub digest: u64,
    /// That of its own id, if it has one.
    pub id: Option<u64>,
}

impl Record {
    pub fn identity(&self) -> u64 {
        self.id.unwrap_or(self.digest)
    }
}

pub fn digest_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

pub fn nodes_at(tree: &Tree, path: &Path) -> Vec<Node> {
    let mut nodes = Vec::new();
    tree.roots().into_iter().for_each(|root| tree.select(path, root, &mut nodes));
    nodes
}

/// The step to an id that is `record`'s own, as `InvoiceID` is in the list `Invoices` and `ContactID` is not.
pub fn id_step(tree: &Tree, record: Node, list: &str) -> Option<String> {
    let list = simplified(list.rsplit(['/', ':']).next().unwrap_or_default());
    let is_own = |name: &str| {
        let ending = name.strip_suffix("id").and_then(|of| list.strip_prefix(of));
        ["id", "uuid", "guid", "sid"].contains(&name) || ending.is_some_and(|ending| ["", "s", "es"].contains(&ending))
    };
    tree.members(record).into_iter().find(|member| is_own(&simplified(member.name))).map(|member| member.step)
}

/// The lists that are empty in every record.
pub fn hollow_lists(tree: &Tree, records: &[Node]) -> Vec<String> {
    let empty = |record: &Node| {
        let lists = tree.members(*record).into_iter().filter(|member| member.is_list && member.nodes.is_empty());
        lists.map(|list| list.name).collect::<HashSet<_>>()
    };
    let mut names = records.first().filter(|_| records.len() > 1).map(empty).unwrap_or_default();
    for record in records {
        if !names.is_empty() {
            names = &names & &empty(record);
        }
    }
    BTreeSet::from_iter(names).into_iter().map(Into::into).collect()
}
