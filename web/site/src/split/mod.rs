//! Splits a linked module in two, so that a browser can start on the first part before it has fetched the rest.
//!
//! Both parts share one memory. A function that moves leaves a stub, which calls the module's export [`LOAD`] and then
//! the function through a table that the rest fills in. So what moves affects when it is fetched, and never the result.

mod reach;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use walrus::{
    ConstExpr, ElementItems, ElementKind, ExportItem, FunctionBuilder, FunctionId, FunctionKind, GlobalKind,
    ImportKind, ImportedFunction, Module, ModuleConfig, RefType, TableId,
};

/// The export that instantiates the part with a given number, unless it has done so before.
const LOAD: &str = "loadPart";
/// The name under which the rest imports the first part's exports.
const FIRST: &str = "first";

/// Moves the functions whose names `is_late` picks, and those that only they call. Returns the first part, and
/// the rest as the part numbered `part`.
pub fn split(wasm: &[u8], part: usize, keep_names: bool, is_late: impl Fn(&str) -> bool) -> Result<(Vec<u8>, Vec<u8>)> {
    let parse = |names| ModuleConfig::new().generate_name_section(names).generate_producers_section(false).parse(wasm);
    let (mut first, mut rest) = (parse(keep_names)?, parse(false)?);
    let exported = |own: bool| {
        let exports = first.exports.iter().filter(move |export| export.name.contains('.') != own);
        exports.filter_map(|export| if let ExportItem::Function(id) = export.item { Some(id) } else { None })
    };
    let imported = first
        .imports
        .iter()
        .filter_map(|import| if let ImportKind::Function(id) = import.kind { Some(id) } else { None });
    let mut kept = reach::reach(&first, exported(true).chain(first.start).collect(), &is_late);
    kept.extend(imported);
    // What was exported for an earlier part needs a stub, but need not stay.
    let mut entries: BTreeSet<FunctionId> = exported(true).chain(exported(false)).collect();
    entries.extend(reach::slots(&first).into_iter().map(|(_, id)| id));
    entries.extend(kept.iter().flat_map(|&id| reach::mentions(&first, id).calls));
    // The two modules have different ids, but list their functions in the same order.
    let is_kept: Vec<bool> = first.funcs.iter().map(|function| kept.contains(&function.id())).collect();
    let is_entry = |function: &walrus::Function| entries.contains(&function.id()) && !kept.contains(&function.id());
    let is_entry: Vec<bool> = first.funcs.iter().map(is_entry).collect();

    make_rest(&mut rest, &is_kept, &is_entry);
    // Names that count up compress to almost nothing.
    let rename = |(number, import): (usize, &mut walrus::Import)| {
        (std::mem::replace(&mut import.name, format!("{part}.{number}")), import.name.clone())
    };
    let wanted = rest.imports.iter_mut().enumerate().map(rename).collect();
    make_first(&mut first, part, &is_entry, &wanted)?;
    Ok((first.emit_wasm(), rest.emit_wasm()))
}

/// Adds the table of the moved functions that have a stub, and returns it with those functions.
fn add_slots(module: &mut Module, is_entry: &[bool]) -> (TableId, Vec<FunctionId>) {
    let entries: Vec<FunctionId> =
        module.funcs.iter().zip(is_entry).filter(|(_, is)| **is).map(|(function, _)| function.id()).collect();
    (module.tables.add_local(false, entries.len() as u64, None, RefType::FUNCREF), entries)
}

/// Everything that the parts could share, each with a name that is the same in both.
fn shared(module: &Module) -> Vec<(String, ExportItem)> {
    let functions = module.funcs.iter().map(|function| ExportItem::Function(function.id()));
    let tables = module.tables.iter().map(|table| ExportItem::Table(table.id()));
    let memories = module.memories.iter().map(|memory| ExportItem::Memory(memory.id()));
    let globals = module.globals.iter().map(|global| ExportItem::Global(global.id()));
    functions
        .chain(tables)
        .chain(memories)
        .chain(globals)
        .enumerate()
        .map(|(index, item)| (index.to_string(), item))
        .collect()
}

fn make_rest(module: &mut Module, is_kept: &[bool], is_entry: &[bool]) {
    module.start = None;
    (module.imports, module.exports, module.data, module.elements) = Default::default();
    module.memories.iter_mut().for_each(|memory| memory.data_segments.clear());
    module.tables.iter_mut().for_each(|table| table.elem_segments.clear());
    let (table, entries) = add_slots(module, is_entry);
    for (index, (name, item)) in shared(module).into_iter().enumerate() {
        let mut import = |kind: ImportKind| module.imports.add(FIRST, &name, kind);
        match item {
            ExportItem::Function(id) if is_kept[index] => {
                let function = module.funcs.get_mut(id);
                function.kind = FunctionKind::Import(ImportedFunction { import: import(id.into()), ty: function.ty() });
            }
            ExportItem::Table(id) => module.tables.get_mut(id).import = Some(import(id.into())),
            ExportItem::Memory(id) => module.memories.get_mut(id).import = Some(import(id.into())),
            ExportItem::Global(id) => module.globals.get_mut(id).kind = GlobalKind::Import(import(id.into())),
            _ => {}
        }
    }
    let offset = ConstExpr::Value(walrus::ir::Value::I32(0));
    let slots = module.elements.add(ElementKind::Active { table, offset }, ElementItems::Functions(entries));
    module.tables.get_mut(table).elem_segments.insert(slots);
    walrus::passes::gc::run(module);
}

fn make_first(module: &mut Module, part: usize, is_entry: &[bool], wanted: &BTreeMap<String, String>) -> Result<()> {
    let load = module.exports.get_func(LOAD)?;
    let (table, entries) = add_slots(module, is_entry);
    for (name, item) in shared(module) {
        wanted.get(&name).map(|name| module.exports.add(name, item));
    }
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
    walrus::passes::gc::run(module);
    Ok(())
}
