//! What each of a module's functions leads to, by calls and through pointers.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use walrus::ir::{Instr, InstrLocId, Value, Visitor, dfs_in_order};
use walrus::{ConstExpr, ElementItems, ElementKind, ExportItem, FunctionId, FunctionKind, Module};

use super::pointers::{Pointers, Target, plain_name};
use crate::parts::LATER;

/// A function of up to this many instructions may stand for others with the same code, whatever its name.
const SMALL: u64 = 16;

/// Functions are known by their index, which is the same in every copy of the module.
pub struct Graph<'a> {
    functions: Vec<Function>,
    /// The functions that the host can call.
    pub roots: Vec<usize>,
    /// The functions that pointers can point to.
    pub slots: BTreeMap<u32, usize>,
    pointers: &'a Pointers,
}

#[derive(Default)]
struct Function {
    /// Only of a function that may move.
    name: Option<String>,
    calls: Vec<usize>,
    targets: Vec<Target>,
}

#[derive(Default)]
struct Mentions {
    calls: Vec<usize>,
    numbers: Vec<u32>,
}

impl Visitor<'_> for Mentions {
    fn visit_function_id(&mut self, id: &FunctionId) {
        self.calls.push(id.index());
    }

    fn visit_instr(&mut self, instruction: &Instr, _: &InstrLocId) {
        self.numbers.push(match instruction {
            Instr::Const(walrus::ir::Const { value: Value::I32(number) }) => *number as u32,
            Instr::Load(load) => load.arg.offset as u32,
            Instr::LoadSimd(load) => load.arg.offset as u32,
            Instr::Store(store) => store.arg.offset as u32,
            _ => return,
        });
    }
}

impl<'a> Graph<'a> {
    pub fn of(module: &Module, pointers: &'a Pointers) -> Self {
        let function = |function: &walrus::Function| {
            let FunctionKind::Local(body) = &function.kind else { return Function::default() };
            let (name, mut mentions) = (plain_name(function.name.as_deref().unwrap_or("")), Mentions::default());
            dfs_in_order(&mut mentions, body, body.entry_block());
            let targets = pointers.in_code(&name, &mentions.numbers);
            Function {
                name: (body.size() > SMALL || name.starts_with(LATER)).then_some(name),
                calls: mentions.calls,
                targets,
            }
        };
        let exported = module.exports.iter().filter_map(|export| match export.item {
            ExportItem::Function(id) => Some(id),
            _ => None,
        });
        let imported = module.funcs.iter().filter(|function| matches!(function.kind, FunctionKind::Import(_)));
        let roots = exported.chain(module.start).chain(imported.map(|function| function.id())).map(|id| id.index());
        let slots = module.elements.iter().filter_map(|element| match (&element.kind, &element.items) {
            (ElementKind::Active { offset: ConstExpr::Value(Value::I32(first)), .. }, ElementItems::Functions(ids)) => {
                Some((*first as u32..).zip(ids.iter().map(|id| id.index())))
            }
            _ => None,
        });
        let functions = module.funcs.iter().map(function).collect();
        Self { functions, roots: roots.collect(), slots: slots.flatten().collect(), pointers }
    }

    /// The functions that may move and whose names are `wanted`.
    pub fn named(&self, wanted: impl Fn(&str) -> bool) -> HashSet<usize> {
        (0..self.functions.len()).filter(|&index| self.functions[index].name.as_deref().is_some_and(&wanted)).collect()
    }

    /// The functions that `starts` are or lead to, by way of those for which `is_open` holds.
    pub fn reach(&self, starts: impl Iterator<Item = usize>, is_open: impl Fn(usize) -> bool) -> BTreeSet<usize> {
        let (mut reached, mut seen, mut next) = (BTreeSet::new(), HashSet::new(), Vec::from_iter(starts));
        while let Some(index) = next.pop() {
            if is_open(index) && reached.insert(index) {
                next.extend(self.callees(index, &mut seen));
            }
        }
        reached
    }

    /// The functions that any of `functions` calls or points to.
    pub fn next_to(&self, functions: &BTreeSet<usize>) -> Vec<usize> {
        let mut seen = HashSet::new();
        functions.iter().flat_map(|&function| self.callees(function, &mut seen)).collect()
    }

    /// All that `functions` point to, themselves or through data.
    pub fn targets(&self, functions: &BTreeSet<usize>) -> HashSet<Target> {
        let mut seen = HashSet::new();
        functions.iter().for_each(|&function| self.follow(function, &mut seen).for_each(drop));
        seen
    }

    fn callees(&self, function: usize, seen: &mut HashSet<Target>) -> Vec<usize> {
        let pointed = self.follow(function, seen).filter_map(|target| match target {
            Target::Slot(slot) => self.slots.get(&slot),
            Target::Data(..) => None,
        });
        pointed.chain(&self.functions[function].calls).copied().collect()
    }

    /// All that a function points to, itself or through data, and that was not `seen` before.
    fn follow(&self, function: usize, seen: &mut HashSet<Target>) -> impl Iterator<Item = Target> {
        let mut next = self.functions[function].targets.clone();
        std::iter::from_fn(move || {
            let target = std::iter::from_fn(|| next.pop()).find(|target| seen.insert(*target))?;
            if let Target::Data(start, end) = target {
                next.extend(self.pointers.in_data(start..end));
            }
            Some(target)
        })
    }
}
