//! The tables and their keys as a drawing. Its colours are attributes, so that it looks right when saved as well.

use leptos::prelude::*;
use leptos::svg;
use pleach_core::definition::KEY_COLUMNS;
use pleach_core::diagnostic::{grouped, printable};
use pleach_core::table::Table;
use web_sys::XmlSerializer;

use crate::browser::{blob_of, cannot, download};
use crate::controls::{Button, Empty, Icon, Look, Tab};
use crate::store::use_store;

const LINE: usize = 20;
const HEAD: usize = 28;
const WIDTH: usize = 264;
const GAP_ACROSS: usize = 64;
const GAP: usize = 16;
/// What fits beside a type or a count.
const NAME_CHARACTERS: usize = 24;
const FEW_FIELDS: usize = 4;

/// A table's box.
#[derive(Clone, PartialEq)]
struct Placed {
    table: Table,
    left: usize,
    top: usize,
    /// How many of its keys and fields it lists.
    listed: usize,
}

impl Placed {
    fn unlisted(&self) -> usize {
        self.table.headings().count() - self.listed
    }

    fn height(&self) -> usize {
        HEAD + (self.listed + usize::from(self.unlisted() > 0)) * LINE + 6
    }

    /// The height of the middle of a line, counted from 0.
    fn middle(&self, line: usize) -> usize {
        self.top + HEAD + line * LINE + LINE / 2 + 2
    }
}

/// Puts each table in the column after its parent's, and no higher than it.
fn place(tables: Vec<Table>, all_fields: bool) -> Vec<Placed> {
    let (mut placed, mut bottoms) = (Vec::<Placed>::new(), Vec::new());
    for table in tables {
        let parent = table.parent.and_then(|parent| placed.get(parent));
        let (left, highest) = parent.map_or((GAP, GAP), |parent| (parent.left + WIDTH + GAP_ACROSS, parent.top));
        let column = left / (WIDTH + GAP_ACROSS);
        bottoms.resize(bottoms.len().max(column + 1), 0);
        let fields = table.fields.len();
        let listed = table.keys().count() + if all_fields || fields <= FEW_FIELDS + 1 { fields } else { FEW_FIELDS };
        let one = Placed { table, left, top: highest.max(bottoms[column]), listed };
        bottoms[column] = one.top + one.height() + GAP;
        placed.push(one);
    }
    placed
}

#[component]
pub fn DiagramPanel() -> impl IntoView {
    let (store, drawing, all_fields, shown) =
        (use_store(), NodeRef::<svg::Svg>::new(), RwSignal::new(false), Tab::is_shown());
    let several_files = move || store.source.with(|source| source.files.len() > 1 && !source.pages);
    let placed = Memo::new(move |_| match shown.get() {
        true => store.with_definition(|definition| place(Table::all(definition, several_files()), all_fields.get())),
        false => Vec::new(),
    });
    let extent = move |edge: fn(&Placed) -> usize| {
        placed.with(|placed| (placed.iter().map(edge).max().unwrap_or(0) + GAP).to_string())
    };
    let save = move || {
        let Some(drawing) = drawing.get_untracked() else { return Ok(()) };
        let text = XmlSerializer::new()
            .and_then(|writer| writer.serialize_to_string(&drawing))
            .map_err(cannot("save the diagram"))?;
        download(&format!("{}.svg", store.title()), &blob_of(&text.into())?)
    };
    let boxes = move || {
        let placed = placed.read();
        let draw = |(index, one): (usize, &Placed)| {
            let link = one.table.parent.and_then(|parent| placed.get(parent)).map(|parent| link(parent, one));
            view! { <TableBox index placed=one.clone() link /> }
        };
        placed.iter().enumerate().map(draw).collect::<Vec<_>>()
    };
    let is_empty = move || placed.with(Vec::is_empty);
    view! {
        <div class="bar" hidden=is_empty>
            <label class="check">
                <input type="checkbox" bind:checked=all_fields />
                "All fields"
            </label>
            <Button label="Save as SVG" icon=Icon::DOWNLOAD look=Look::Quiet on_press=move || store.report(save()) />
        </div>
        {move || is_empty().then(|| view! { <Empty title="No tables" advice="Once a source is read, this shows its tables and the keys that link them." /> })}
        <div class="diagram" role="img" aria-label="The tables and their keys" tabindex="0" hidden=is_empty>
            <svg
                node_ref=drawing
                width=move || extent(|one| one.left + WIDTH)
                height=move || extent(|one| one.top + one.height())
                font-family="ui-monospace, Menlo, Consolas, monospace"
                font-size="12"
                fill="#1b2420"
            >
                {boxes}
            </svg>
        </div>
    }
}

/// A line from the parent's `_id` to the child's `_parent_id`, with a crow's foot at the end that has many.
fn link(parent: &Placed, child: &Placed) -> String {
    let (start, end, from, to) = (parent.left + WIDTH, child.left, parent.middle(0), child.middle(1));
    format!("M{start} {from}h{}V{to}H{end}m0-5l-10 5 10 5M{} {}v10", GAP_ACROSS / 2, start + 8, from - 5)
}

#[component]
fn TableBox(index: usize, placed: Placed, link: Option<String>) -> impl IntoView {
    let store = use_store();
    let (left, top) = (placed.left, placed.top);
    let line = move |y: usize, class: &'static str, name: &str, note: Signal<String>| {
        let short = match name.char_indices().nth(NAME_CHARACTERS) {
            Some(_) => name.chars().take(NAME_CHARACTERS - 1).chain(['…']).collect(),
            None => name.to_owned(),
        };
        let (y, colour) = (
            (y + 4).to_string(),
            match class {
                "key" => Some("#17724f"),
                "muted" => Some("#5a6660"),
                _ => None,
            },
        );
        view! {
            <text x=(left + 10).to_string() y=y.clone() class=class fill=colour font-weight=(class == "title").then_some("bold")>
                {svg::title().child(printable(name))}
                {printable(&short)}
            </text>
            <text x=(left + WIDTH - 10).to_string() y=y class="muted" fill="#5a6660" text-anchor="end" font-size="11">{move || note.get()}</text>
        }
    };
    let rows = Signal::derive(move || {
        store.rows.with(|rows| rows.get(index).map(|&rows| grouped(rows.into())).unwrap_or_default())
    });
    let mut lines = vec![line(top + HEAD / 2, "title", &placed.table.name, rows)];
    for (number, heading) in placed.table.headings().take(placed.listed).enumerate() {
        let class = if KEY_COLUMNS.contains(&heading.name.as_str()) { "key" } else { "field" };
        lines.push(line(placed.middle(number), class, &heading.name, heading.kind.to_string().into()));
    }
    if placed.unlisted() > 0 {
        lines.push(line(placed.middle(placed.listed), "muted", &format!("and {} more", placed.unlisted()), "".into()));
    }
    view! {
        <g class=move || if store.transaction.get() == index { "selected" } else { "" } on:click=move |_| store.select(index, None)>
            <path class="link" d=link fill="none" stroke="#7d8a83" />
            <rect x=left.to_string() y=top.to_string() width=WIDTH.to_string() height=placed.height().to_string() rx="6" fill="#fff" stroke="#b9c2bd" />
            <path d=format!("M{left} {}h{WIDTH}", top + HEAD) stroke="#b9c2bd" />
            {lines}
        </g>
    }
}
