//! Splits a linked module, so that a browser can start on the first part before it has fetched the others.
//!
//! The parts share one memory. A function that moves leaves a stub, which calls the module's export [`LOAD`] and then
//! the function through a table that its part fills in. A constant goes with every part whose functions can read it.
//! So what moves affects when it is fetched, and never the result.

mod graph;
mod panics;
mod plan;
mod pointers;

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem::discriminant;

use anyhow::{Context, Result};
use walrus::ir::{Instr, InstrLocId, Value, Visitor, dfs_in_order};
use walrus::{
    ConstExpr, DataKind, ElementItems, ElementKind, ExportItem, FunctionBuilder, FunctionId, FunctionInfo,
    FunctionKind, GlobalKind, ImportKind, ImportedFunction, Module, ModuleConfig, RefType, TableId,
};

use self::graph::Graph;
use self::plan::Plan;
use self::pointers::Pointers;
use crate::parts::Part;

/// The export that instantiates the part with a given number, unless it has done so before.
const LOAD: &str = "loadPart";
/// The name under which the other parts import the first's exports.
const FIRST: &str = "first";

/// Splits `bound`, which wasm-bindgen made of `linked`. Returns the first part, and then the modules of `parts`.
pub fn split(linked: &[u8], bound: &[u8], parts: &[Part], keep_names: bool) -> Result<Vec<Vec<u8>>> {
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
    let stays = plan.read_from(None, &graph, &pointers, &constants);

    let tables: Vec<_> = (0..parts.len()).map(|part| add_slots(&mut first, &plan, part)).collect();
    let mut modules = Vec::new();
    for part in 0..parts.len() {
        let mut module = parse()?;
        make_part(&mut module, &plan, part, parts.len());
        let is_read = plan.read_from(Some(part), &graph, &pointers, &constants);
        let moves: Vec<bool> = is_read.iter().zip(&stays).map(|(is_read, stays)| *is_read && !stays).collect();
        add_constants(&mut module, pointers.constants.start, &constants, &moves)?;
        walrus::passes::gc::run(&mut module);
        modules.push(module);
    }
    export_imports(&mut first, &mut modules)?;
    for (part, (table, entries)) in tables.into_iter().enumerate() {
        leave_stubs(&mut first, part, table, entries)?;
    }
    let bytes = first.data.get_mut(segment).value.iter_mut();
    bytes.zip(stays).filter(|(_, stays)| !stays).for_each(|(byte, _)| *byte = 0);
    walrus::passes::gc::run(&mut first);
    Ok([first].into_iter().chain(modules).map(|mut module| module.emit_wasm()).collect())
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

/// Adds the table of a part's functions that have a stub, and returns it with those functions.
fn add_slots(module: &mut Module, plan: &Plan, part: usize) -> (TableId, Vec<FunctionId>) {
    let is_entry = |id: &FunctionId| plan.homes[id.index()] == Some(part) && plan.entries.contains(&id.index());
    let entries: Vec<FunctionId> = module.funcs.iter().map(|function| function.id()).filter(is_entry).collect();
    (module.tables.add_local(false, entries.len() as u64, None, RefType::FUNCREF), entries)
}

/// Everything that the parts could share, in an order that is the same in all.
fn shared(module: &Module) -> Vec<ExportItem> {
    let functions = module.funcs.iter().map(|function| ExportItem::Function(function.id()));
    let tables = module.tables.iter().map(|table| ExportItem::Table(table.id()));
    let memories = module.memories.iter().map(|memory| ExportItem::Memory(memory.id()));
    let globals = module.globals.iter().map(|global| ExportItem::Global(global.id()));
    functions.chain(tables).chain(memories).chain(globals).collect()
}

/// Leaves in `module` the functions of one of `count` parts, and imports all else by its place in [`shared`].
fn make_part(module: &mut Module, plan: &Plan, part: usize, count: usize) {
    module.start = None;
    (module.imports, module.exports, module.data, module.elements) = Default::default();
    module.memories.iter_mut().for_each(|memory| memory.data_segments.clear());
    module.tables.iter_mut().for_each(|table| table.elem_segments.clear());
    let mut tables: Vec<_> = (0..count).map(|part| add_slots(module, plan, part)).collect();
    let (table, entries) = tables.swap_remove(part);
    for (index, item) in shared(module).into_iter().enumerate() {
        let mut import = |kind: ImportKind| module.imports.add(FIRST, &index.to_string(), kind);
        match item {
            ExportItem::Function(id) if plan.homes[index] != Some(part) => {
                let function = module.funcs.get_mut(id);
                function.kind = FunctionKind::Import(ImportedFunction { import: import(id.into()), ty: function.ty() });
            }
            ExportItem::Table(id) => module.tables.get_mut(id).import = Some(import(id.into())),
            ExportItem::Memory(id) => module.memories.get_mut(id).import = Some(import(id.into())),
            ExportItem::Global(id) => module.globals.get_mut(id).kind = GlobalKind::Import(import(id.into())),
            _ => {}
        }
    }
    let offset = ConstExpr::Value(Value::I32(0));
    let slots = module.elements.add(ElementKind::Active { table, offset }, ElementItems::Functions(entries));
    module.tables.get_mut(table).elem_segments.insert(slots);
}

/// Exports from `first` all that the `parts` import, under names that count up, which compress to almost nothing.
fn export_imports(first: &mut Module, parts: &mut [Module]) -> Result<()> {
    let (items, mut names) = (shared(first), HashMap::new());
    for import in parts.iter_mut().flat_map(|part| part.imports.iter_mut()) {
        let (item, next): (usize, _) = (import.name.parse()?, names.len().to_string());
        import.name.clone_from(names.entry(item).or_insert_with(|| {
            first.exports.add(&next, items[item]);
            next
        }));
    }
    Ok(())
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

fn leave_stubs(module: &mut Module, part: usize, table: TableId, entries: Vec<FunctionId>) -> Result<()> {
    let load = module.exports.get_func(LOAD)?;
    for (slot, id) in entries.into_iter().enumerate() {
        let signature = module.funcs.get(id).ty();
        let (parameters, results) = module.types.params_results(signature);
        let (parameters, results) = (parameters.to_vec(), results.to_vec());
        let arguments: Vec<_> = parameters.iter().map(|&kind| module.locals.add(kind)).collect();
        let mut stub = FunctionBuilder::new(&mut module.types, &parameters, &results);
        let mut body = stub.func_body();
        body.i32_const(part as i32).call(load);
        arguments.iter().for_each(|&argument| _ = body.local_get(argument));
        body.i32_const(slot as i32).call_indirect(signature, table);
        module.funcs.get_mut(id).kind = FunctionKind::Local(stub.local_func(arguments));
    }
    Ok(())
}
