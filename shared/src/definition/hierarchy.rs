//! Transactions as a tree.

use std::collections::HashMap;

use super::Definition;

impl Definition {
    /// For each transaction, the index of its parent.
    pub fn parents(&self) -> Vec<Option<usize>> {
        let indexes: HashMap<&str, usize> =
            self.transactions.iter().enumerate().rev().map(|(index, one)| (one.name.as_str(), index)).collect();
        self.transactions.iter().map(|one| indexes.get(one.parent.as_deref()?).copied()).collect()
    }

    /// The transaction at `index` and all that descend from it, each after its parent.
    pub fn family(&self, index: usize) -> Vec<usize> {
        let mut children = vec![Vec::new(); self.transactions.len()];
        for (child, parent) in self.parents().into_iter().enumerate().filter(|(child, _)| *child != index) {
            parent.into_iter().for_each(|parent| children[parent].push(child));
        }
        let (mut family, mut waiting) = (Vec::new(), vec![index]);
        while let Some(next) = waiting.pop() {
            family.push(next);
            waiting.extend(children[next].iter().rev());
        }
        family
    }

    /// Reorders a sound hierarchy, if any transaction comes before its parent.
    pub(super) fn put_parents_first(&mut self) {
        let parents = self.parents();
        if parents.iter().enumerate().any(|(index, parent)| *parent > Some(index))
            && let Some(root) = parents.iter().position(Option::is_none)
        {
            self.reorder(&self.family(root));
        }
    }

    /// Keeps the transactions at `indexes`, in that order.
    pub(super) fn reorder(&mut self, indexes: &[usize]) {
        self.transactions = indexes.iter().map(|&index| std::mem::take(&mut self.transactions[index])).collect();
    }
}
