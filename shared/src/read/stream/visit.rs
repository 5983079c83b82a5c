//! Turning what the scanner meets into rows and cells.

use super::bindings::{BindingId, CellId, Form, UNBOUND};
use super::{SKIP, Stream};
use crate::path::Target;
use crate::scan::{Container, PlaceId, Places, Scopes, Spot, TOP, Visitor};
use crate::value::Scalar;

impl Visitor for Stream {
    fn admit(&mut self, places: &Places, parent: PlaceId, _: &str, local: &str) -> bool {
        // An unread name gets a place only to be skipped faster and to be reported.
        let has_room = places[parent].children.len() < 4_096 && places.len() < 40_000;
        self.bindings.trie.mentions(local) || (has_room && !self.bindings.has_wildcard(parent))
    }

    fn added(&mut self, _: &Places, _: PlaceId) {
        self.bindings.by_place.push([UNBOUND; 4]);
        self.shortcuts.push(UNBOUND);
    }

    #[inline]
    fn positions(&mut self, _: &Places, _: PlaceId, _: u8) -> u32 {
        self.open.last().map_or(0, |&(_, list)| self.bindings.all[list as usize].positions)
    }

    #[inline(always)]
    fn repeated(&mut self, places: &Places, spot: &Spot, earlier: u64, _: bool) {
        if !self.bindings.is_xml {
            self.forget(places, spot, earlier);
        }
    }

    #[inline(always)]
    fn value(&mut self, places: &Places, spot: &Spot, end: u64, scalar: Scalar, text: &str) {
        match self.shortcuts[spot.place as usize] {
            SKIP => {}
            cell if cell != UNBOUND && scalar != Scalar::Null => {
                if self.claim(cell, spot.start) {
                    self.put(cell, scalar, text);
                }
            }
            _ => self.any_value(places, spot, end, scalar, text),
        }
    }

    #[inline(always)]
    fn leaf(&mut self, places: &Places, spot: &Spot, end: u64, trimmed: &str, text: &str) {
        if self.captures.is_active() {
            self.captures.start_element(&places[spot.place].name.local);
            self.captures.add_inner(text);
        }
        self.value(places, spot, end, Scalar::Bare, trimmed);
    }

    #[inline(always)]
    fn open(&mut self, places: &Places, spot: &Spot, container: Container) {
        let form = if container == Container::List { Form::List } else { Form::Object };
        let id = self.bindings.of(places, spot.place, form);
        if spot.place == TOP {
            self.top = spot.position;
        }
        if self.captures.is_active() {
            self.captures.start_element(&places[spot.place].name.local);
        }
        self.open.push((spot.place, id));
        let binding = &self.bindings.all[id as usize];
        let has_cells = !binding.cells.is_empty();
        if !binding.slots.is_empty() {
            self.open_rows(places, id, spot);
        }
        if has_cells {
            self.open_cells(places, id, spot, container);
        }
    }

    #[inline(always)]
    fn close(&mut self, _: PlaceId, _: Container, end: u64, _: u64) {
        if self.captures.is_active() {
            self.close_captures();
        }
        if let Some((_, id)) = self.open.pop() {
            self.close_rows(id, end);
        }
    }

    fn text(&mut self, text: &str) {
        self.captures.add(text, self.open.len());
        if let Some(&(place, id)) = self.open.last()
            && !self.bindings.all[id as usize].reported
            && !text.trim_ascii().is_empty()
        {
            self.note_data(place, id);
        }
    }

    #[inline(always)]
    fn wants_space(&self) -> bool {
        self.captures.is_active()
    }

    fn gap(&mut self, _: &str) {
        self.captures.end_piece();
    }

    fn passed(&mut self, text: &str, start: u64, _: &Places, scopes: &Scopes) {
        if let Some(extracts) = &mut self.extracts {
            extracts.copy_from(text, start, scopes);
        }
    }
}

impl Stream {
    /// Whether this is the first match of a cell's path in its row.
    #[inline(always)]
    fn claim(&mut self, id: CellId, offset: u64) -> bool {
        let cell = &mut self.bindings.cells[id as usize];
        let is_first = cell.claimed < self.bindings.slots[cell.slot as usize].start;
        if is_first {
            cell.claimed = offset;
        } else {
            self.note_several(id);
        }
        is_first
    }

    #[cold]
    fn note_several(&mut self, cell: CellId) {
        let cell = &mut self.bindings.cells[cell as usize];
        let row = self.bindings.slots[cell.slot as usize].start;
        self.rows.fields[cell.column].several += u64::from(std::mem::replace(&mut cell.several, row) != row);
    }

    #[inline(always)]
    fn put(&mut self, cell: CellId, scalar: Scalar, text: &str) {
        let cell = &self.bindings.cells[cell as usize];
        self.rows.put(cell.column, self.bindings.slots[cell.slot as usize].id - 1, scalar, text);
    }

    /// Claims a cell, and fills it now if it wants a name or a position. Returns any other target.
    fn begin(&mut self, places: &Places, cell: CellId, spot: &Spot) -> Option<Target> {
        let entry = &mut self.bindings.cells[cell as usize];
        let target = entry.target;
        entry.awaits_item = false;
        match target {
            _ if !self.claim(cell, spot.start) => {}
            Target::Value | Target::OwnText => return Some(target),
            Target::Key => places.key(spot.place).into_iter().for_each(|key| self.put(cell, Scalar::Quoted, key)),
            Target::SiblingPosition => self.put(cell, Scalar::Integer, itoa::Buffer::new().format(spot.position)),
        }
        None
    }

    #[inline(never)]
    fn any_value(&mut self, places: &Places, spot: &Spot, end: u64, scalar: Scalar, text: &str) {
        let id = self.bindings.of(places, spot.place, if scalar == Scalar::Null { Form::Null } else { Form::Plain });
        if spot.place == TOP {
            self.top = spot.position;
        }
        self.open_rows(places, id, spot);
        for index in 0..self.bindings.all[id as usize].cells.len() {
            let cell = self.bindings.all[id as usize].cells[index];
            match self.begin(places, cell, spot) {
                Some(Target::OwnText) if text.is_empty() => {}
                Some(_) if scalar != Scalar::Null => self.put(cell, scalar, text),
                _ => {}
            }
        }
        for index in 0..self.bindings.all[id as usize].item_cells.len() {
            let cell = self.bindings.all[id as usize].item_cells[index];
            match std::mem::take(&mut self.bindings.cells[cell as usize].awaits_item) {
                true => self.put(cell, scalar, text),
                false => self.note_several(cell),
            }
        }
        self.close_rows(id, end);
        if !text.is_empty() && !self.bindings.all[id as usize].reported {
            self.note_data(spot.place, id);
            self.learn_shortcut(spot.place);
        }
    }

    /// Notes that a place has had a value, and whether any field reads it.
    #[cold]
    fn note_data(&mut self, place: PlaceId, id: BindingId) {
        let binding = &mut self.bindings.all[id as usize];
        binding.reported = true;
        let takes_text =
            |&cell: &CellId| matches!(self.bindings.cells[cell as usize].target, Target::Value | Target::OwnText);
        if !(binding.ignored || binding.text_is_read || binding.cells.iter().chain(&binding.item_cells).any(takes_text))
        {
            self.unread.push((place, id));
        }
    }

    #[inline(never)]
    fn open_rows(&mut self, places: &Places, id: BindingId, spot: &Spot) {
        for &slot in &self.bindings.all[id as usize].slots {
            let slots = &mut self.bindings.slots;
            let (table, parent, within) = {
                let slot = &slots[slot as usize];
                (slot.table, slot.parent, slot.within)
            };
            let row = self.rows.add(table, slots[parent as usize].id, slots[within as usize].id, spot.start);
            (slots[slot as usize].id, slots[slot as usize].start) = (row + 1, spot.start);
            self.rows.tables[table].open.push(spot.start);
            if let Some(outside) = &mut self.outside {
                for &(column, index) in &self.outside_columns[table] {
                    outside.fill(self.top, index, &mut self.rows, column, row);
                }
            }
            if let Some(extracts) = &mut self.extracts {
                extracts.open(spot.start, self.top, places[spot.place].scope);
            }
        }
    }

    #[inline(always)]
    fn close_rows(&mut self, id: BindingId, end: u64) {
        for &slot in &self.bindings.all[id as usize].slots {
            self.rows.tables[self.bindings.slots[slot as usize].table].open.pop();
            if let Some(extracts) = &mut self.extracts {
                extracts.close(end);
            }
        }
    }

    #[inline(never)]
    fn open_cells(&mut self, places: &Places, id: BindingId, spot: &Spot, container: Container) {
        for index in 0..self.bindings.all[id as usize].cells.len() {
            let cell = self.bindings.all[id as usize].cells[index];
            match (self.begin(places, cell, spot), container) {
                (Some(_), Container::List) => self.bindings.cells[cell as usize].awaits_item = true,
                (Some(target), Container::Element) => self.captures.open(cell, target, self.open.len()),
                _ => {}
            }
        }
    }

    #[inline(never)]
    fn close_captures(&mut self) {
        let Self { captures, bindings, rows, open, .. } = self;
        captures.close(open.len(), |cell, text| {
            let cell = &bindings.cells[cell as usize];
            rows.put(cell.column, bindings.slots[cell.slot as usize].id - 1, Scalar::Bare, text);
        });
    }
}
