//! Which functions and which constants go in which part.

use std::collections::{BTreeSet, HashMap};

use super::graph::Graph;
use super::pointers::{Pointers, Target};
use crate::parts::Part;

/// A part by its number, or `None` for the first.
pub type Home = Option<usize>;

pub struct Plan<'a> {
    graph: &'a Graph<'a>,
    /// The functions that the host can come to without passing an entrance.
    first: BTreeSet<usize>,
    /// The functions in each later part.
    pub parts: Vec<BTreeSet<usize>>,
    /// The functions that are called from outside their part, each after that part's number.
    pub entries: BTreeSet<(usize, usize)>,
}

impl<'a> Plan<'a> {
    /// A function belongs to the earliest part that it cannot be reached without, once the one numbered 0 is left out.
    /// One that several lead to, each on its own, is copied into all of those.
    pub fn of(graph: &'a Graph, parts: &[Part]) -> Self {
        let entrances: Vec<_> = parts.iter().map(|part| graph.named(|name| part.takes(name))).collect();
        let without = |parts: &[usize]| {
            let is_open = |function| parts.iter().all(|&part| !entrances[part].contains(&function));
            graph.reach(graph.roots.iter().copied(), is_open)
        };
        let numbers = Vec::from_iter(0..parts.len());
        let (used, first) = (without(&[]), without(&numbers));
        let reached: Vec<_> = numbers.iter().map(|&part| without(&[0, part])).collect();
        let owner = |function| reached.iter().position(|reached| !reached.contains(&function));
        let owners: HashMap<_, _> = used.iter().filter_map(|&function| Some((function, owner(function)?))).collect();

        let mut entries = BTreeSet::from_iter(graph.roots.iter().filter_map(|root| Some((*owners.get(root)?, *root))));
        let mut leave = |from: &BTreeSet<usize>| {
            let callees = graph.next_to(from).into_iter().filter(|callee| !from.contains(callee));
            entries.extend(callees.filter_map(|callee| Some((*owners.get(&callee)?, callee))));
        };
        let members = |part| {
            let own = used.iter().copied().filter(|function| owners.get(function) == Some(&part));
            graph
                .reach(own, |function| owners.get(&function).map_or(!first.contains(&function), |&owner| owner == part))
        };
        let parts: Vec<_> = (0..parts.len()).map(members).collect();
        parts.iter().chain([&first]).for_each(&mut leave);
        Self { graph, first, parts, entries }
    }

    pub fn functions(&self, home: Home) -> &BTreeSet<usize> {
        home.map_or(&self.first, |part| &self.parts[part])
    }

    /// The places that `home` fills in the table of function pointers, rising, each with its function.
    pub fn slots(&self, home: Home) -> Vec<(u32, usize)> {
        let (early, own) = (self.graph.targets(&self.first), self.graph.targets(self.functions(home)));
        let fills = |&(slot, function): &(u32, usize)| {
            let is_early = self.first.contains(&function) || early.contains(&Target::Slot(slot));
            if home.is_none() { is_early } else { !is_early && own.contains(&Target::Slot(slot)) }
        };
        self.graph.slots.iter().map(|(&slot, &function)| (slot, function)).filter(fills).collect()
    }

    /// For each byte of the `constants`, whether the functions in `home` can read it.
    pub fn read_from(&self, home: Home, pointers: &Pointers, constants: &[u8]) -> Vec<bool> {
        let first = pointers.constants.start;
        let span = |target| match target {
            Target::Data(start, end) if pointers.constants.contains(&start) => {
                Some((start - first) as usize..(end - first) as usize)
            }
            _ => None,
        };
        // Only a panic's message would read a place in the source, and its path names the build machine's folders.
        let is_source_file = |target| span(target).is_some_and(|span| constants[span].ends_with(b".rs\0"));
        let is_location = |target| match target {
            Target::Data(start, end) => end - start == 16 && pointers.in_data(start..start + 1).any(is_source_file),
            Target::Slot(_) => false,
        };
        let mut is_read = vec![false; constants.len()];
        let targets = self.graph.targets(self.functions(home)).into_iter();
        let targets = targets.filter(|&target| !is_source_file(target) && !is_location(target));
        targets.filter_map(span).for_each(|span| is_read[span].fill(true));
        is_read
    }
}
