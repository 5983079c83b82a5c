//! Makes one part of a copy of the whole module, joined to the others by imports, stubs and tables.

use std::collections::HashMap;

use anyhow::{Context, Result};
use walrus::ir::Value;
use walrus::{
    ConstExpr, ElementItems, ElementKind, ExportItem, FunctionBuilder, FunctionId, FunctionKind, GlobalKind,
    ImportKind, ImportedFunction, Module, RefType, TableId, ValType,
};

use super::plan::{Home, Plan};

/// The export that instantiates the part with a given number.
const LOAD: &str = "loadPart";
/// The name under which the other parts import the first's exports.
const FIRST: &str = "first";

pub struct Linker<'a> {
    module: &'a mut Module,
    plan: &'a Plan<'a>,
    functions: Vec<FunctionId>,
    /// The table that function pointers index.
    pointers: TableId,
    /// The table in which each part puts its [entries](Plan::entries).
    entries: TableId,
    /// For each part, a function that instantiates it unless that has been done.
    loaders: Vec<FunctionId>,
    /// Everything that the parts could share, in an order that is the same in all.
    shared: Vec<ExportItem>,
}

impl<'a> Linker<'a> {
    pub fn new(module: &'a mut Module, plan: &'a Plan) -> Result<Self> {
        let pointers = module.tables.main_function_table()?.context("the module has no function pointers")?;
        let entries = module.tables.add_local(false, plan.entries.len() as u64, None, RefType::FUNCREF);
        let functions: Vec<_> = module.funcs.iter().map(|function| function.id()).collect();
        let loaders = (0..plan.parts.len()).map(|part| add_loader(module, part)).collect::<Result<_>>()?;
        let tables = module.tables.iter().map(|table| ExportItem::Table(table.id()));
        let memories = module.memories.iter().map(|memory| ExportItem::Memory(memory.id()));
        let globals = module.globals.iter().map(|global| ExportItem::Global(global.id()));
        let shared = functions.iter().copied().map(ExportItem::Function).chain(tables).chain(memories).chain(globals);
        let shared = shared.collect();
        module.elements = Default::default();
        module.tables.iter_mut().for_each(|table| table.elem_segments.clear());
        Ok(Self { module, plan, functions, pointers, entries, loaders, shared })
    }

    /// Imports what the first part has, by its place among all that is shared.
    pub fn make_part(mut self, part: usize) {
        let module = &mut *self.module;
        module.start = None;
        (module.imports, module.exports, module.data) = Default::default();
        module.memories.iter_mut().for_each(|memory| memory.data_segments.clear());
        for (index, item) in self.shared.iter().enumerate() {
            let mut import = |kind: ImportKind| module.imports.add(FIRST, &index.to_string(), kind);
            match *item {
                ExportItem::Function(id) if self.plan.functions(None).contains(&index) => {
                    let (import, function) = (import(id.into()), module.funcs.get_mut(id));
                    function.kind = FunctionKind::Import(ImportedFunction { import, ty: function.ty() });
                }
                ExportItem::Table(id) => module.tables.get_mut(id).import = Some(import(id.into())),
                ExportItem::Memory(id) => module.memories.get_mut(id).import = Some(import(id.into())),
                ExportItem::Global(id) => module.globals.get_mut(id).kind = GlobalKind::Import(import(id.into())),
                _ => {}
            }
        }
        let entries = (0..).zip(&self.plan.entries).filter(|(_, (owner, _))| *owner == part);
        self.fill(self.entries, entries.map(|(place, (_, function))| (place, *function)).collect());
        self.finish(Some(part));
    }

    /// Exports all that the `parts` import, under names that count up, which compress to almost nothing.
    pub fn make_first(self, parts: &mut [Module]) -> Result<()> {
        let mut names = HashMap::new();
        for import in parts.iter_mut().flat_map(|part| part.imports.iter_mut()) {
            let (item, next): (usize, _) = (import.name.parse()?, names.len().to_string());
            import.name.clone_from(names.entry(item).or_insert_with(|| {
                self.module.exports.add(&next, self.shared[item]);
                next
            }));
        }
        self.finish(None);
        Ok(())
    }

    /// Writes the function pointers that `home` makes, and puts stubs in place of other parts' entries.
    fn finish(mut self, home: Home) {
        self.fill(self.pointers, self.plan.slots(home));
        for (entry, &(part, function)) in self.plan.entries.iter().enumerate() {
            if Some(part) != home {
                self.make_stub(self.functions[function], entry, self.loaders[part]);
            }
        }
    }

    /// Has the module put functions in `table` at the given places, which rise.
    fn fill(&mut self, table: TableId, places: Vec<(u32, usize)>) {
        for run in places.chunk_by(|(one, _), (next, _)| one + 1 == *next) {
            let items = ElementItems::Functions(run.iter().map(|(_, function)| self.functions[*function]).collect());
            let segment = self.module.elements.add(ElementKind::Active { table, offset: number(run[0].0) }, items);
            self.module.tables.get_mut(table).elem_segments.insert(segment);
        }
    }

    fn make_stub(&mut self, id: FunctionId, entry: usize, loader: FunctionId) {
        let signature = self.module.funcs.get(id).ty();
        let (parameters, results) = self.module.types.params_results(signature);
        let (parameters, results) = (parameters.to_vec(), results.to_vec());
        let arguments: Vec<_> = parameters.iter().map(|&kind| self.module.locals.add(kind)).collect();
        let mut stub = FunctionBuilder::new(&mut self.module.types, &parameters, &results);
        let mut body = stub.func_body();
        body.call(loader);
        arguments.iter().for_each(|&argument| _ = body.local_get(argument));
        body.i32_const(entry as i32).call_indirect(signature, self.entries);
        self.module.funcs.get_mut(id).kind = FunctionKind::Local(stub.local_func(arguments));
    }
}

fn add_loader(module: &mut Module, part: usize) -> Result<FunctionId> {
    let (load, is_loaded) =
        (module.exports.get_func(LOAD)?, module.globals.add_local(ValType::I32, true, false, number(0)));
    let mut loader = FunctionBuilder::new(&mut module.types, &[], &[]);
    loader.func_body().global_get(is_loaded).if_else(
        None,
        |_| {},
        |body| _ = body.i32_const(part as i32).call(load).i32_const(1).global_set(is_loaded),
    );
    Ok(loader.finish(Vec::new(), &mut module.funcs))
}

fn number(value: u32) -> ConstExpr {
    ConstExpr::Value(Value::I32(value as i32))
}
