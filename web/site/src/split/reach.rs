//! Which functions a module can come to without passing a late one.
//!
//! A linked module no longer says which numbers are pointers, so that is guessed from their values. A wrong guess can
//! only put a function in the wrong part, where it still works.

use std::collections::BTreeSet;

use walrus::ir::{Instr, InstrLocId, Value, Visitor, dfs_in_order};
use walrus::{ConstExpr, DataKind, ElementItems, ElementKind, FunctionId, FunctionKind, Module};

/// A function of up to this many instructions may stand for others with the same code, whatever its name.
const SMALL: u64 = 16;

/// What a function's body mentions.
#[derive(Default)]
pub struct Mentions {
    pub calls: Vec<FunctionId>,
    /// The constants that could be addresses, or slots in the table of function pointers.
    numbers: Vec<u32>,
    follows_number: bool,
}

impl Visitor<'_> for Mentions {
    fn visit_function_id(&mut self, id: &FunctionId) {
        self.calls.push(*id);
    }

    fn visit_instr(&mut self, instruction: &Instr, _: &InstrLocId) {
        let follows_number = std::mem::take(&mut self.follows_number);
        match instruction {
            Instr::Const(constant) => {
                if let Value::I32(number) = constant.value {
                    self.numbers.push(number as u32);
                    self.follows_number = true;
                }
            }
            Instr::Load(load) if load.arg.offset >= 1 << 16 => self.numbers.push(load.arg.offset as u32),
            // A small operand of arithmetic is an offset or a size.
            Instr::Binop(_) | Instr::CallIndirect(_) if follows_number => {
                _ = self.numbers.pop_if(|last| *last < 1 << 16)
            }
            _ => {}
        }
    }
}

pub fn mentions(module: &Module, id: FunctionId) -> Mentions {
    let mut mentions = Mentions::default();
    if let FunctionKind::Local(function) = &module.funcs.get(id).kind {
        dfs_in_order(&mut mentions, function, function.entry_block());
    }
    mentions
}

/// The functions that pointers can point to, with their slots.
pub fn slots(module: &Module) -> Vec<(u32, FunctionId)> {
    let segments = module.elements.iter().filter_map(|element| match (&element.kind, &element.items) {
        (ElementKind::Active { offset, .. }, ElementItems::Functions(ids)) => {
            Some((number(offset)?..).zip(ids.clone()))
        }
        _ => None,
    });
    segments.flatten().collect()
}

fn number(expression: &ConstExpr) -> Option<u32> {
    if let ConstExpr::Value(Value::I32(number)) = expression { Some(*number as u32) } else { None }
}

/// The module's memory as it starts, and the address of its first data.
fn image(module: &Module) -> (Vec<u8>, u32) {
    let (mut memory, mut first) = (Vec::new(), u32::MAX);
    for data in module.data.iter() {
        let DataKind::Active { offset, .. } = &data.kind else { continue };
        let Some(start) = number(offset) else { continue };
        let end = start as usize + data.value.len();
        memory.resize(memory.len().max(end.next_multiple_of(4)), 0);
        memory[start as usize..end].copy_from_slice(&data.value);
        first = first.min(start);
    }
    (memory, first)
}

/// All that `roots` lead to, by calls and through pointers in code and data, short of what `is_late` names.
pub fn reach(module: &Module, roots: Vec<FunctionId>, is_late: &dyn Fn(&str) -> bool) -> BTreeSet<FunctionId> {
    let (slots, (memory, first)) = (slots(module), image(module));
    let data = first..memory.len() as u32;
    let words = |from: u32, to: u32| {
        let (words, _) = memory[from.next_multiple_of(4).min(to) as usize..to as usize].as_chunks::<4>();
        words.iter().map(|word| u32::from_le_bytes(*word))
    };
    // A constant, such as a vtable, lasts until the next address that anything mentions.
    let in_code = module.funcs.iter().flat_map(|function| mentions(module, function.id()).numbers);
    let starts: BTreeSet<u32> =
        in_code.chain(words(data.start.min(data.end), data.end)).filter(|number| data.contains(number)).collect();

    let (mut kept, mut seen) = (BTreeSet::new(), BTreeSet::new());
    let (mut functions, mut numbers) = (roots, Vec::<u32>::new());
    loop {
        if let Some(id) = functions.pop() {
            let function = module.funcs.get(id);
            let is_small = matches!(&function.kind, FunctionKind::Local(body) if body.size() <= SMALL);
            if (is_small || !function.name.as_deref().is_some_and(is_late)) && kept.insert(id) {
                let mentions = mentions(module, id);
                functions.extend(mentions.calls);
                numbers.extend(mentions.numbers);
            }
        } else if let Some(number) = numbers.pop() {
            if !seen.insert(number) {
                continue;
            }
            if data.contains(&number) {
                numbers.extend(words(number, starts.range(number + 1..).next().copied().unwrap_or(data.end)));
            } else {
                functions.extend(slots.iter().filter(|(slot, _)| *slot == number).map(|(_, id)| *id));
            }
        } else {
            return kept;
        }
    }
}
