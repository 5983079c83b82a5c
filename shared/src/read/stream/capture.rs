//! Gathering an element's text for a field, when it comes in several parts.

use super::bindings::CellId;
use crate::path::{Target, breaks_line};

struct Capture {
    cell: CellId,
    /// How many containers are open, with its element.
    depth: usize,
    text: Gathered,
}

enum Gathered {
    /// All text within the element, from this index of [`Captures::text`].
    All(usize),
    /// The element's own pieces that have ended.
    Own(String),
}

#[derive(Default)]
pub(super) struct Captures {
    open: Vec<Capture>,
    wanting_all: usize,
    text: String,
    /// The piece of own text that has not ended, and the depth of its element.
    piece: String,
    piece_depth: usize,
}

impl Captures {
    #[inline(always)]
    pub fn is_active(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn open(&mut self, cell: CellId, target: Target, depth: usize) {
        let text =
            if target == Target::OwnText { Gathered::Own(String::new()) } else { Gathered::All(self.text.len()) };
        self.wanting_all += usize::from(target != Target::OwnText);
        self.open.push(Capture { cell, depth, text });
    }

    /// Adds text that stands directly in the element at `depth`.
    pub fn add(&mut self, text: &str, depth: usize) {
        self.add_inner(text);
        let mut here = self.open.iter().rev().take_while(|capture| capture.depth == depth);
        if here.any(|capture| matches!(capture.text, Gathered::Own(_))) {
            self.piece.push_str(text);
            self.piece_depth = depth;
        }
    }

    /// Adds the text of an element that was never opened.
    pub fn add_inner(&mut self, text: &str) {
        if self.wanting_all > 0 {
            self.text.push_str(text);
        }
    }

    pub fn start_element(&mut self, name: &str) {
        self.end_piece();
        if breaks_line(name) {
            self.add_inner("\n");
        }
    }

    pub fn end_piece(&mut self) {
        let piece = self.piece.trim_ascii();
        let here = self.open.iter_mut().rev().take_while(|capture| capture.depth == self.piece_depth);
        for capture in here.filter(|_| !piece.is_empty()) {
            if let Gathered::Own(own) = &mut capture.text {
                own.extend([if own.is_empty() { "" } else { " " }, piece]);
            }
        }
        self.piece.clear();
    }

    /// Gives `put` the text of each cell that waited for the element at `depth` to end.
    pub fn close(&mut self, depth: usize, mut put: impl FnMut(CellId, &str)) {
        self.end_piece();
        while let Some(Capture { cell, text, .. }) = self.open.pop_if(|capture| capture.depth == depth) {
            match text {
                Gathered::All(from) => {
                    put(cell, self.text[from..].trim_ascii());
                    self.wanting_all -= 1;
                }
                Gathered::Own(own) if own.is_empty() => {}
                Gathered::Own(own) => put(cell, &own),
            }
        }
        if self.wanting_all == 0 {
            self.text.clear();
        }
    }
}
