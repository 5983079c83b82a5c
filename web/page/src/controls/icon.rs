//! Line icons on a 16-unit square.

use leptos::prelude::*;

/// The strokes of an icon, as SVG path data.
#[derive(Clone, Copy)]
pub struct Icon(pub &'static str);

impl Icon {
    pub const ADD: Self = Self("M8 3v10M3 8h10");
    pub const CHEVRON: Self = Self("M6 4l4 4-4 4");
    pub const CLOSE: Self = Self("M4 4l8 8M12 4l-8 8");
    pub const COPY: Self = Self("M6 6h7.5v7.5H6zM10 3.5V2.5H2.5V10h1");
    pub const DELETE: Self = Self("M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9");
    pub const DOWN: Self = Self("M8 3v10M4 9l4 4 4-4");
    pub const DOWNLOAD: Self = Self("M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10");
    pub const ERROR: Self = Self("M8 2a6 6 0 100 12A6 6 0 008 2zM6 6l4 4M10 6l-4 4");
    pub const FILE: Self = Self("M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5");
    pub const FORMULA: Self = Self("M12 4V3H4l4.5 5L4 13h8v-1");
    pub const GRIP: Self = Self("M6 4v.1M10 4v.1M6 8v.1M10 8v.1M6 12v.1M10 12v.1");
    pub const KEYBOARD: Self = Self("M1.5 4h13v8h-13zM4.5 7h.1M8 7h.1M11.5 7h.1M5 9.5h6");
    pub const LINK: Self = Self("M6.5 9.5l3-3M7 4.5l1-1a3 3 0 014.5 4.5l-1 1M9 11.5l-1 1A3 3 0 013.5 8l1-1");
    pub const LOGO: Self = Self("M8 14V2.5M3 4.5h10M3 7.5h10M3 10.5h10");
    pub const MENU: Self = Self("M4.5 6.5L8 10l3.5-3.5");
    pub const NOTE: Self = Self("M8 2a6 6 0 100 12A6 6 0 008 2zM8 7.5V11M8 5v.1");
    pub const OPEN: Self = Self("M2 13V3.5h4L7.5 5H14v8z");
    pub const PANEL: Self = Self("M2 3h12v10H2zM6 3v10");
    pub const REDO: Self = Self("M10.5 3l3 3-3 3M13.5 6H6.5a3.5 3.5 0 000 7H9");
    pub const REFRESH: Self = Self("M13 8a5 5 0 11-1.6-3.7L13 5.7M13 2.5v3.2H9.8");
    pub const SETTINGS: Self = Self("M2.5 5h11M2.5 11h11M6 3v4M10 9v4");
    pub const SUGGESTION: Self = Self("M6 11c0-1.5-2-2.5-2-5a4 4 0 018 0c0 2.5-2 3.5-2 5zM6.5 13.5h3");
    pub const TABLE: Self = Self("M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13");
    pub const THEME: Self = Self("M13.5 9.5A5.8 5.8 0 016.5 2.5a5.8 5.8 0 107 7z");
    pub const UNDO: Self = Self("M5.5 3l-3 3 3 3M2.5 6h7a3.5 3.5 0 010 7H7");
    pub const UP: Self = Self("M8 13V3M4 7l4-4 4 4");
    pub const WARNING: Self = Self("M8 2.5l6 11H2zM8 6.5v3M8 11.5v.1");
}

#[component]
pub fn Glyph(icon: Icon) -> impl IntoView {
    view! {
        <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
            <path d=icon.0 />
        </svg>
    }
}
