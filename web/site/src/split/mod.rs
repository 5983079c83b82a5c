//! Splits a linked module, so that a browser can start on the first part before it has fetched the others.
//!
//! The parts share one memory. A call to a function in another later part goes through a stub, which has that part
//! fetched. A constant or a function pointer goes with every part whose functions can read it. So what moves affects
//! when it is fetched, and never the result.

mod graph;
mod linking;
mod panics;
mod plan;
mod pointers;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem::discriminant;

use anyhow::{Context, Result};
use walrus::ir::{Instr, InstrLocId, Value, Visitor, dfs_in_order};
use walrus::{ConstExpr, DataKind, FunctionInfo, Module, ModuleConfig};

use self::graph::Graph;
use self::linking::Linker;
use self::plan::Plan;
use self::pointers::Pointers;
use crate::parts::Part;

/// Splits `bound`, which wasm-bindgen made of `linked`. Returns the first part, and then the modules of `parts`.
pub fn split(linked: &[u8], bound: &[u8], parts: &[Part], keep_names: bool) -> Result<Vec<Module>> {
    let parse = || -> Result<Module> {
        let mut config = ModuleConfig::new();
        config.generate_name_section(keep_names).generate_producers_section(false).function_order(order);
        let mut module = config.parse(bound)?;
        module.customs = Default::default();
        panics::cut(&mut module);
        Ok(module)
    };
    let (mut first, pointers) = (parse()?, Pointers::of(linked)?);
    let graph = Graph::of(&first, &pointers);
    let plan = Plan::of(&graph, parts);
    let segment = first.data.iter().next().context("the module has no data")?.id();
    let constants = first.data.get(segment).value.clone();
    let stays = plan.read_from(None, &pointers, &constants);

    let mut modules = Vec::new();
    for part in 0..parts.len() {
        let mut module = parse()?;
        Linker::new(&mut module, &plan)?.make_part(part);
        let is_read = plan.read_from(Some(part), &pointers, &constants);
        let moves: Vec<bool> = is_read.iter().zip(&stays).map(|(is_read, stays)| *is_read && !stays).collect();
        add_constants(&mut module, pointers.constants.start, &constants, &moves)?;
        walrus::passes::gc::run(&mut module);
        modules.push(module);
    }
    Linker::new(&mut first, &plan)?.make_first(&mut modules)?;
    let bytes = first.data.get_mut(segment).value.iter_mut();
    bytes.zip(stays).filter(|(_, stays)| !stays).for_each(|(byte, _)| *byte = 0);
    walrus::passes::gc::run(&mut first);
    modules.insert(0, first);
    Ok(modules)
}

/// Puts functions that start with the same kinds of instruction side by side, where they compress better.
fn order(module: &Module, functions: &mut [FunctionInfo]) {
    struct Kinds(Vec<u64>);
    impl Visitor<'_> for Kinds {
        fn visit_instr(&mut self, instruction: &Instr, _: &InstrLocId) {
            self.0.push(BuildHasherDefault::<DefaultHasher>::new().hash_one(discriminant(instruction)));
        }
    }
    functions.sort_by_cached_key(|function| {
        let (body, mut kinds) = (module.funcs.get(function.id()).kind.unwrap_local(), Kinds(Vec::new()));
        dfs_in_order(&mut kinds, body, body.entry_block());
        kinds.0
    });
}

/// Has a part write those of the `constants` that move with it.
fn add_constants(module: &mut Module, mut address: u32, mut constants: &[u8], moves: &[bool]) -> Result<()> {
    let memory = module.get_memory_id()?;
    for run in moves.chunk_by(bool::eq) {
        let bytes;
        (bytes, constants) = constants.split_at(run.len());
        if run[0] {
            let offset = ConstExpr::Value(Value::I32(address as i32));
            module.data.add(DataKind::Active { memory, offset }, bytes.to_vec());
        }
        address += run.len() as u32;
    }
    Ok(())
}
