//! The small parts that every panel is made of.

mod button;
mod code_box;
mod dialog;
mod icon;
mod message;
mod select;
mod splitter;
mod tabs;
mod text_box;

pub use button::{Button, FileButton, Look, Menu};
pub use code_box::CodeBox;
pub use dialog::Dialog;
pub use icon::{Glyph, Icon};
pub use message::{Empty, Message, Sentence};
pub use select::Select;
pub use splitter::{Splitter, drag};
pub use tabs::{Tab, Tabs};
pub use text_box::{Labelled, TextBox, optional};

/// A state as ARIA spells it.
pub fn aria(state: bool) -> &'static str {
    if state { "true" } else { "false" }
}

/// The `tabindex` of one of several controls that share a single tab stop.
pub fn tab_stop(current: bool) -> &'static str {
    if current { "0" } else { "-1" }
}
