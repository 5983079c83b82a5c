//! Which functions and which constants go in which part.

use std::collections::HashSet;

use super::graph::Graph;
use super::pointers::{Pointers, Target};
use crate::parts::Part;

/// A part by its number, or `None` for the first.
pub type Home = Option<usize>;

pub struct Plan {
    /// Where each function goes.
    pub homes: Vec<Home>,
    /// The functions that moved and that something outside their part may call.
    pub entries: HashSet<usize>,
}

impl Plan {
    /// The part numbered 0 has all that cannot be reached without it. Each other has what then needs it alone.
    pub fn of(graph: &Graph, parts: &[Part]) -> Self {
        let without = |part: &Part| graph.reach(|name| parts[0].takes(name) || part.takes(name));
        let reached: Vec<HashSet<usize>> = parts.iter().map(without).collect();
        let home = |function| reached.iter().position(|reached| !reached.contains(&function));
        let homes: Vec<Home> = (0..graph.functions.len()).map(home).collect();
        let mut entries: HashSet<usize> = graph.roots.iter().chain(graph.slots.values()).copied().collect();
        for (function, home) in graph.functions.iter().zip(&homes) {
            entries.extend(function.calls.iter().filter(|&&callee| homes[callee] != *home));
        }
        entries.retain(|&function| homes[function].is_some());
        Self { homes, entries }
    }

    /// For each byte of the `constants`, whether the functions in `home` can read it.
    pub fn read_from(&self, home: Home, graph: &Graph, pointers: &Pointers, constants: &[u8]) -> Vec<bool> {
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
        let (mut is_read, mut seen) = (vec![false; constants.len()], HashSet::new());
        for function in (0..self.homes.len()).filter(|&function| self.homes[function] == home) {
            let targets = graph.follow(function, &mut seen);
            let targets = targets.filter(|&target| !is_source_file(target) && !is_location(target));
            targets.filter_map(span).for_each(|span| is_read[span].fill(true));
        }
        is_read
    }
}
