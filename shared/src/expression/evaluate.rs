//! Evaluates a program for one row.

use jiff::Timestamp;

use super::functions::{Aggregate, Arguments, Eager};
use super::moment::Moment;
use super::number::Number;
use super::operator;
use super::program::{Node, Placed, Program};
use super::value::{Arena, Cause, Fault, Kind, Outcome, Value, within_limit};

/// Everything that a program can reach, for a run of rows.
pub(crate) struct Frame<'a> {
    pub inputs: Vec<Vec<Cell<'a>>>,
    /// For each row below, its ancestor's row.
    pub ancestors: Vec<Vec<u32>>,
    pub descendants: Vec<Groups>,
    pub parameters: Vec<Value<'a>>,
    pub now: Timestamp,
    pub answers: &'a dyn Answers,
}

#[derive(Clone, Copy)]
pub(crate) enum Cell<'a> {
    Known(Value<'a>),
    /// It does not fit its type, or could not be calculated.
    Misfit,
    /// It depends on a request that was held back.
    Waiting,
}

/// For each row above, the rows below it.
pub(crate) struct Groups {
    starts: Vec<u32>,
    rows: Vec<u32>,
}

/// What the lookups have found so far.
pub(crate) trait Answers {
    /// The answer to the program's `call`th lookup. Without one, notes the question and is [`Cause::Waiting`].
    fn answer(&self, call: usize, row: u64, values: &[Option<&str>], required: bool) -> Outcome<'_>;
}

impl Groups {
    /// `ancestors` gives each row below its row among the `count` above.
    pub fn new(ancestors: &[u32], count: usize) -> Self {
        let mut rows: Vec<u32> = (0..ancestors.len() as u32).collect();
        // Only the rows of a transaction nested in itself are ever out of order.
        if !ancestors.is_sorted() {
            rows.sort_by_key(|&row| ancestors[row as usize]);
        }
        let mut starts = vec![0; count + 1];
        ancestors.iter().for_each(|&above| starts[above as usize + 1] += 1);
        (0..count).for_each(|above| starts[above + 1] += starts[above]);
        Self { starts, rows }
    }

    fn below(&self, row: usize) -> impl Iterator<Item = usize> {
        self.rows[self.starts[row] as usize..self.starts[row + 1] as usize].iter().map(|&row| row as usize)
    }
}

impl Program {
    #[inline]
    pub fn evaluate<'a>(&'a self, frame: &'a Frame<'a>, row: usize, arena: &'a Arena) -> Outcome<'a> {
        Row { frame, arena, index: row }.value(&self.root)
    }
}

struct Row<'a> {
    frame: &'a Frame<'a>,
    arena: &'a Arena,
    index: usize,
}

impl<'a> Row<'a> {
    /// The value of a node that needs no calculation, where it lies. Copying one that was only just written, as
    /// every result is, stalls the processor.
    #[inline(always)]
    fn at_hand(&self, node: &'a Node) -> Option<&'a Value<'a>> {
        match node {
            Node::Constant(value) => Some(value),
            Node::Input { slot, ancestor: None } if let Cell::Known(value) = &self.frame.inputs[*slot][self.index] => {
                Some(value)
            }
            _ => None,
        }
    }

    /// The commonest nodes are not worth a call of their own.
    #[inline(always)]
    fn value(&self, node: &'a Node) -> Outcome<'a> {
        match node {
            _ if let Some(value) = self.at_hand(node) => Ok(*value),
            Node::Text(text) => Ok(Value::Text(text)),
            Node::Chain(first, rest) => self.chain(first, rest),
            Node::Call { function, arguments, at } => self.call(function, arguments, *at),
            _ => self.calculated(node),
        }
    }

    fn calculated(&self, node: &'a Node) -> Outcome<'a> {
        match node {
            Node::Constant(_) | Node::Text(_) | Node::Chain(..) | Node::Call { .. } => self.value(node),
            Node::LargeNumber(digits) => Ok(Number::parse(digits).map_or(Value::Null, Value::Number)),
            Node::Input { slot, ancestor } => self.cell(*slot, *ancestor),
            Node::Parameter(index) => Ok(self.frame.parameters[*index]),
            Node::Now => Ok(Value::Date(Moment::utc(self.frame.now))),
            Node::Negate(operand) => self.then(operand, |value| operator::negate(value, self.arena)),
            Node::Not(operand) => self.then(operand, operator::not),
            Node::Join(parts) => self.join(parts),
            Node::Switch(cases, otherwise) => self.switch(cases, otherwise),
            Node::Choose(position, choices) => self.choose(position, choices),
            Node::Coalesce(choices) => {
                let mut outcomes = choices.iter().map(|choice| self.calculated(choice));
                outcomes.find(|outcome| !matches!(outcome, Ok(Value::Null))).unwrap_or(Ok(Value::Null))
            }
            Node::Check { condition, message } => self.check(condition, message),
            Node::Aggregate { kind, group, each, separator } => {
                self.aggregate(*kind, *group, each, separator).map_err(|fault| fault.at(each.at))
            }
            Node::Lookup { call, id, values, required, at } => {
                self.lookup(*call, id, values, required).map_err(|fault| fault.at(*at))
            }
        }
    }

    fn then<T>(&self, operand: &'a Placed, apply: impl FnOnce(Value<'a>) -> Result<T, Fault>) -> Result<T, Fault> {
        self.value(&operand.node).and_then(apply).map_err(|fault| fault.at(operand.at))
    }

    fn holds(&self, condition: &'a Placed) -> Result<bool, Fault> {
        match self.value(&condition.node) {
            Ok(Value::Boolean(truth)) => Ok(truth),
            other => other?.holds(self.arena).map_err(|fault| fault.at(condition.at)),
        }
    }

    fn cell(&self, slot: usize, ancestor: Option<usize>) -> Outcome<'a> {
        let row = ancestor.map_or(self.index, |link| self.frame.ancestors[link][self.index] as usize);
        match self.frame.inputs[slot][row] {
            Cell::Known(value) => Ok(value),
            Cell::Misfit => Err(Fault::new("it uses a value that does not fit its own field")),
            Cell::Waiting => Err(Fault::waiting()),
        }
    }

    #[inline(never)]
    fn chain(&self, first: &'a Node, rest: &'a [(operator::Operator, Placed)]) -> Outcome<'a> {
        if let [(operator, right)] = rest
            && let (Some(Value::Number(left)), Some(Value::Number(other))) =
                (self.at_hand(first), self.at_hand(&right.node))
            && let Some(value) = operator.on_numbers(left, other, self.arena)
        {
            return Ok(value);
        }
        self.any_chain(first, rest)
    }

    #[inline(never)]
    fn any_chain(&self, first: &'a Node, rest: &'a [(operator::Operator, Placed)]) -> Outcome<'a> {
        let mut left = self.value(first)?;
        for (operator, right) in rest {
            if !operator.is_settled_by(&left) {
                left =
                    operator.apply(left, self.value(&right.node)?, self.arena).map_err(|fault| fault.at(right.at))?;
            }
        }
        Ok(left)
    }

    #[inline(never)]
    fn join(&self, parts: &'a [Node]) -> Outcome<'a> {
        let joined = self.arena.build(|out| {
            parts.iter().try_for_each(|part| {
                self.value(part)?.write(out);
                within_limit(out.len())
            })
        });
        joined.map(Value::Text)
    }

    #[inline(never)]
    fn call(&self, function: &Eager, given: &'a [Placed], at: usize) -> Outcome<'a> {
        let mut arguments = Arguments::new(self.arena);
        for ((slot, argument), kind) in arguments.values.iter_mut().zip(given).zip(function.takes) {
            match (self.at_hand(&argument.node), &argument.node) {
                (Some(value), _) => *slot = *value,
                (_, Node::Text(text)) => *slot = Value::Text(text),
                (_, node) => *slot = self.value(node)?,
            }
            if slot.kind() != *kind {
                *slot = slot.into_kind(*kind, self.arena).map_err(|fault| fault.at(argument.at))?;
            }
            if slot.is_null() && !function.takes_null {
                return Ok(Value::Null);
            }
        }
        let mut outcome = (function.call)(&arguments);
        if let Err(fault) = &mut outcome {
            fault.mark(at);
        }
        outcome
    }

    fn switch(&self, cases: &'a [(Placed, Node)], otherwise: &'a Node) -> Outcome<'a> {
        for (condition, value) in cases {
            if self.holds(condition)? {
                return self.value(value);
            }
        }
        self.value(otherwise)
    }

    fn choose(&self, position: &'a Placed, choices: &'a [Node]) -> Outcome<'a> {
        let position = self.then(position, |value| match value.into_kind(Kind::Number, self.arena)? {
            Value::Number(number) => number.to_i64(self.arena),
            _ => Ok(0),
        })?;
        let choice = usize::try_from(position).ok().and_then(|position| choices.get(position.checked_sub(1)?));
        choice.map_or(Ok(Value::Null), |choice| self.calculated(choice))
    }

    fn check(&self, condition: &'a Placed, message: &'a Node) -> Outcome<'a> {
        if self.holds(condition)? {
            return Ok(Value::Boolean(true));
        }
        Err(Fault::new(self.calculated(message)?.spelling()).because(Cause::Demanded).at(condition.at))
    }

    #[inline(never)]
    fn aggregate(&self, kind: Aggregate, group: usize, each: &'a Placed, separator: &'a Node) -> Outcome<'a> {
        let mut waiting = false;
        let outcomes =
            self.frame.descendants[group].below(self.index).map(|index| Row { index, ..*self }.value(&each.node));
        // Going on past a row that waits lets the lookups of all the rows be asked together.
        let mut values = outcomes.filter(|outcome| match outcome {
            Err(fault) if fault.cause() == Cause::Waiting => {
                waiting = true;
                false
            }
            _ => !matches!(outcome, Ok(Value::Null)),
        });
        let outcome = kind.of(&mut values, self.value(separator)?, self.arena);
        if waiting { Err(Fault::waiting()) } else { outcome }
    }

    #[inline(never)]
    fn lookup(&self, call: usize, id: &'a Node, nodes: &'a [Node], required: &'a Placed) -> Outcome<'a> {
        let values = self.arena.slice(nodes.len(), None);
        for (slot, node) in values.iter_mut().zip(nodes) {
            if let Value::Text(text) = self.value(node)?.into_kind(Kind::Text, self.arena)? {
                *slot = Some(text);
            }
        }
        let id = if let Value::Number(id) = self.value(id)? { id.to_i64(self.arena)?.unsigned_abs() } else { 0 };
        self.frame.answers.answer(call, id, values, self.holds(required)?)
    }
}
