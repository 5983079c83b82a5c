//! What each place means to the definition. It is worked out when a place is first met, and only looked up after.

use foldhash::HashMap;

use super::trie::{DOCUMENT, NodeId, Trie};
use crate::path::{PlainStep, Target};
use crate::scan::{Link, PlaceId, Places};

pub(super) type SlotId = u32;
pub(super) type CellId = u32;
pub(super) type BindingId = u32;
/// The slot of no row, whose `_id` is 0.
pub(super) const NO_SLOT: SlotId = 0;
pub(super) const UNBOUND: u32 = u32::MAX;

/// What stands at a place, as far as paths care.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Null,
    /// A plain value, an attribute, or an element with only text.
    Plain,
    /// An object, or an element that is opened and closed.
    Object,
    List,
}

/// Holds the latest row that one place gave to one table. A place never lies within itself, so one is enough.
#[derive(Default)]
pub(super) struct Slot {
    pub table: usize,
    pub parent: SlotId,
    pub within: SlotId,
    /// The row's `_id`.
    pub id: u64,
    /// The offset of the row's record.
    pub start: u64,
}

/// One field of a slot's row.
pub(super) struct Cell {
    pub slot: SlotId,
    pub column: usize,
    pub target: Target,
    /// The offset of the latest value that was its row's first match.
    pub claimed: u64,
    /// The start of the last row in which the path matched again.
    pub several: u64,
    /// Whether the path ended on a list, whose first plain item is still to come.
    pub awaits_item: bool,
}

/// How far one path has come.
#[derive(Clone, Copy)]
struct State {
    node: NodeId,
    slot: SlotId,
    /// Whether the node was reached at the list that holds this item, and not at the item.
    via_list: bool,
}

/// What to do at a place that has one form.
#[derive(Default)]
pub(super) struct Binding {
    pub slots: Vec<SlotId>,
    pub cells: Vec<CellId>,
    /// The cells of paths that ended on this item's list.
    pub item_cells: Vec<CellId>,
    pub positions: u32,
    /// The slot of the innermost row that it lies in, and the place of that row's record.
    pub record: Option<(SlotId, PlaceId)>,
    /// Whether the user has chosen to leave it unread.
    pub ignored: bool,
    /// Whether a field takes all the text in it.
    pub text_is_read: bool,
    /// Whether a value has been met here, and noted if no field reads it.
    pub reported: bool,
    has_wildcard: bool,
    states: Vec<State>,
}

pub(super) struct Bindings {
    pub trie: Trie,
    pub is_xml: bool,
    pub all: Vec<Binding>,
    /// For each place, its binding in each form.
    pub by_place: Vec<[BindingId; 4]>,
    pub slots: Vec<Slot>,
    pub cells: Vec<Cell>,
    cell_ids: HashMap<(SlotId, usize), CellId>,
}

impl Bindings {
    pub fn new(trie: Trie, is_xml: bool) -> Self {
        let (by_place, slots) = (vec![[UNBOUND; 4]], vec![Slot::default()]);
        Self { trie, is_xml, all: Vec::new(), by_place, slots, cells: Vec::new(), cell_ids: HashMap::default() }
    }

    #[inline(always)]
    pub fn of(&mut self, places: &Places, place: PlaceId, form: Form) -> BindingId {
        match self.by_place[place as usize][form as usize] {
            UNBOUND => self.bind(places, place, form),
            known => known,
        }
    }

    /// Whether some path takes every member of `place`, whatever its name.
    pub fn has_wildcard(&self, place: PlaceId) -> bool {
        self.all.get(self.by_place[place as usize][Form::Object as usize] as usize).is_some_and(|b| b.has_wildcard)
    }

    #[cold]
    #[inline(never)]
    fn bind(&mut self, places: &Places, place: PlaceId, form: Form) -> BindingId {
        let mut binding = self.inherited(places, place);
        let mut waiting = std::mem::take(&mut binding.states);
        let first_slot = self.slots.len() as SlotId;
        while let Some(state) = waiting.pop() {
            let State { node, slot, via_list } = state;
            binding.has_wildcard |= self.trie.follow(node, PlainStep::AnyMember).is_some();
            for index in 0..self.trie.nodes[node].fields.len() {
                let (column, target) = self.trie.nodes[node].fields[index];
                if !via_list {
                    binding.cells.push(self.cell(slot, column, target));
                    binding.text_is_read |= self.is_xml && target == Target::Value;
                } else if form == Form::Plain && target == Target::Value {
                    binding.item_cells.push(self.cell(slot, column, target));
                }
            }
            if form == Form::Object || (form == Form::List && !via_list) {
                binding.states.push(state);
            }
            if via_list {
                continue;
            }
            let here = &self.trie.nodes[node];
            binding.ignored |= here.ignored;
            binding.positions = binding.positions.max(here.positions);
            let mut rows: Vec<Slot> =
                here.records.iter().map(|&table| Slot { table, parent: slot, ..Slot::default() }).collect();
            // A record is one row, however many nested paths lead to it.
            let Slot { table, parent, .. } = self.slots[slot as usize];
            let is_row = |new: &Slot| new.table == table && new.parent == parent;
            if here.nested && !self.slots[first_slot as usize..].iter().any(is_row) {
                rows.push(Slot { table, parent, within: slot, ..Slot::default() });
            }
            for row in rows {
                let slot = self.slots.len() as SlotId;
                waiting.push(State { node: Trie::record(row.table), slot, via_list: false });
                binding.slots.push(slot);
                binding.record = Some((slot, place));
                self.slots.push(row);
            }
            // Anything but a list or null is a list of itself.
            if matches!(form, Form::Plain | Form::Object) {
                let steps = [PlainStep::Each, PlainStep::Position(1)];
                waiting.extend(steps.into_iter().filter_map(|step| self.step(state, step)));
            }
        }
        self.all.push(binding);
        let id = (self.all.len() - 1) as BindingId;
        self.by_place[place as usize][form as usize] = id;
        id
    }

    /// A binding with the states that step down to `place` from its parent, which is open and so bound.
    fn inherited(&self, places: &Places, place: PlaceId) -> Binding {
        let (link, name) = (places[place].link, &places[place].name);
        let (form, steps) = match link {
            Link::Top => {
                let states = vec![State { node: DOCUMENT, slot: NO_SLOT, via_list: false }];
                return Binding { states, ..Binding::default() };
            }
            Link::Member => (Form::Object, vec![PlainStep::Member(name.clone()), PlainStep::AnyMember]),
            Link::Other => (Form::Object, vec![PlainStep::AnyMember]),
            Link::Attribute => (Form::Object, vec![PlainStep::Attribute(name.clone())]),
            Link::Position(position) => (Form::List, vec![PlainStep::Position(position), PlainStep::Each]),
            Link::Item => (Form::List, vec![PlainStep::Each]),
        };
        let parent = &self.all[self.by_place[places[place].parent as usize][form as usize] as usize];
        let mut states = Vec::new();
        for &state in &parent.states {
            states.extend(steps.iter().filter_map(|step| self.step(state, step.clone())));
            if form == Form::List {
                states.push(State { via_list: true, ..state });
            }
        }
        let text_is_read = parent.text_is_read && link != Link::Attribute;
        Binding { states, record: parent.record, ignored: parent.ignored, text_is_read, ..Binding::default() }
    }

    fn step(&self, state: State, step: PlainStep) -> Option<State> {
        self.trie.follow(state.node, step).map(|node| State { node, slot: state.slot, via_list: false })
    }

    fn cell(&mut self, slot: SlotId, column: usize, target: Target) -> CellId {
        *self.cell_ids.entry((slot, column)).or_insert_with(|| {
            self.cells.push(Cell { slot, column, target, claimed: 0, several: 0, awaits_item: false });
            (self.cells.len() - 1) as CellId
        })
    }
}
