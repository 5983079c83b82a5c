//! Makes a panic trap on the spot.
//!
//! A module has nowhere to print, so a panic's message is put together and thrown away, and then the module traps.

use std::collections::HashSet;

use walrus::ir::{Instr, InstrSeq, Visitor, VisitorMut, dfs_in_order, dfs_pre_order_mut};
use walrus::{FunctionId, FunctionKind, Module};

/// Removes each call that never returns, and the making of its arguments, unless it throws a JavaScript error.
pub fn cut(module: &mut Module) {
    let mut cutter = Cutter { throwers: throwers(module) };
    for (_, function) in module.funcs.iter_local_mut() {
        dfs_pre_order_mut(&mut cutter, function, function.entry_block());
    }
}

/// The callee of a run of instructions that ends in a call which never returns.
fn last_call(sequence: &InstrSeq) -> Option<FunctionId> {
    match sequence.instrs.as_slice() {
        [.., (Instr::Call(call), _), (Instr::Unreachable(_), _)] => Some(call.func),
        _ => None,
    }
}

/// The functions that are or call an import, and those that can end by calling one of these.
fn throwers(module: &Module) -> HashSet<FunctionId> {
    #[derive(Default)]
    struct Calls {
        all: Vec<FunctionId>,
        last: Vec<FunctionId>,
    }
    impl Visitor<'_> for Calls {
        fn visit_function_id(&mut self, id: &FunctionId) {
            self.all.push(*id);
        }

        fn start_instr_seq(&mut self, sequence: &InstrSeq) {
            self.last.extend(last_call(sequence));
        }
    }
    let is_import = |id: &FunctionId| matches!(module.funcs.get(*id).kind, FunctionKind::Import(_));
    let mut throwers: HashSet<_> = module.funcs.iter().map(|function| function.id()).filter(is_import).collect();
    let mut endings = Vec::new();
    for (id, function) in module.funcs.iter_local() {
        let mut calls = Calls::default();
        dfs_in_order(&mut calls, function, function.entry_block());
        throwers.extend(calls.all.iter().any(is_import).then_some(id));
        endings.extend(calls.last.into_iter().map(|callee| (id, callee)));
    }
    while let Some((caller, _)) = endings.iter().find(|(from, to)| throwers.contains(to) && !throwers.contains(from)) {
        throwers.insert(*caller);
    }
    throwers
}

struct Cutter {
    throwers: HashSet<FunctionId>,
}

impl VisitorMut for Cutter {
    fn start_instr_seq_mut(&mut self, sequence: &mut InstrSeq) {
        if last_call(sequence).is_some_and(|callee| !self.throwers.contains(&callee)) {
            let call = sequence.instrs.len() - 2;
            let arguments = sequence.instrs[..call].iter().rev().take_while(|(instr, _)| is_plain(instr)).count();
            sequence.instrs.drain(call - arguments..=call);
        }
    }
}

/// Whether an instruction always goes on to the next, and tells nobody.
fn is_plain(instruction: &Instr) -> bool {
    use Instr::*;
    matches!(instruction, Const(_) | Unop(_) | Binop(_) | Select(_) | Load(_) | Store(_))
        || matches!(instruction, LocalGet(_) | LocalSet(_) | LocalTee(_))
}
