//! The start of the source as a tree, tied to the mapping both ways.

use leptos::attr::custom::custom_attribute;
use leptos::html;
use leptos::prelude::*;
use pleach_core::diagnostic::grouped;
use pleach_protocol::{Excerpt, MapNode, Node, Nodes};
use web_sys::KeyboardEvent;

use crate::browser::{Debounce, pixels, reveal, spawn};
use crate::controls::{Button, Empty, Glyph, Icon, Look, Tab, aria, tab_stop};
use crate::store::{Activity, Store, use_store};

/// About how many lines are open at first.
const FIRST_LINES: usize = 80;

#[derive(Clone, Copy)]
struct Tree {
    store: Store,
    excerpt: RwSignal<Excerpt>,
    /// Whether the engine gave no excerpt.
    refused: RwSignal<bool>,
    /// For each node, whether its children show.
    open: RwSignal<Vec<bool>>,
    current: RwSignal<usize>,
    element: NodeRef<html::Div>,
}

#[component]
pub fn TreePanel() -> impl IntoView {
    let (store, shown, debounce) = (use_store(), Tab::is_shown(), Debounce::new());
    let (excerpt, refused, open, current) = Default::default();
    let tree = Tree { store, excerpt, refused, open, current, element: NodeRef::new() };
    let only_unmapped = RwSignal::new(false);
    Effect::new(move || {
        store.draft.track();
        store.sample.track();
        if shown.get() {
            debounce.run(50, move || spawn(tree.fetch()));
        }
    });
    Effect::new(move |_| store.field.get().map(|field| tree.show_nodes_of((store.transaction.get(), field))));

    let lines = Memo::new(move |_| tree.lines(only_unmapped.get()));
    let unmapped = move || {
        excerpt
            .with(|excerpt| excerpt.nodes.iter().filter(|node| node.depth == 0).map(|node| node.unmapped).sum::<u32>())
    };
    let is_empty = move || excerpt.with(|excerpt| excerpt.nodes.is_empty());
    let nothing = move || match is_empty() {
        true if tree.refused.get() && store.activity.get() == Activity::Complete => Some(
            view! { <Empty title="No tree" advice="The start of this document cannot be shown apart from the rest." /> },
        ),
        true => {
            Some(view! { <Empty title="No document" advice="Once one is read, pick its nodes here to add fields." /> })
        }
        false if lines.with(Vec::is_empty) => {
            Some(view! { <Empty title="All mapped" advice="Every value here is read by a field." /> })
        }
        false => None,
    };
    view! {
        <div class="bar" hidden=is_empty>
            <label class="check">
                <input type="checkbox" bind:checked=only_unmapped />
                {move || format!("Only what is not mapped ({})", grouped(unmapped().into()))}
            </label>
        </div>
        {nothing}
        <div
            class="nodes"
            role="tree"
            aria-label="Source document"
            hidden=move || lines.with(Vec::is_empty)
            node_ref=tree.element
            on:keydown=move |event| tree.press(&event, &lines.get_untracked())
        >
            <For each=move || lines.get() key=|index| *index children=move |index| view! { <Line tree index lines /> } />
        </div>
        <p class="note muted" hidden=move || !excerpt.with(|excerpt| excerpt.cut)>"This is only the start of the source."</p>
        {move || tree.node(current.get()).map(|node| view! { <Actions tree node /> })}
    }
}

#[component]
fn Line(tree: Tree, index: usize, lines: Memo<Vec<usize>>) -> impl IntoView {
    let Tree { store, current, .. } = tree;
    let node = Memo::new(move |_| tree.node(index));
    let with = move |take: fn(Node) -> String| node.get().map(take).unwrap_or_default();
    let class = move || match (node.get(), store.field.get()) {
        (Some(node), Some(field)) if node.read_by.contains(&(store.transaction.get(), field)) => "node lit",
        (Some(node), _) if node.unmapped > 0 && node.is_value => "node unmapped",
        (Some(node), _) if node.unmapped > 0 => "node partly",
        _ => "node",
    };
    let record_of = move || {
        store.with_definition(|definition| Some(definition.transactions.get(node.get()?.record_of?)?.name.clone()))
    };
    // If the current line is folded away, the first takes the tab stop.
    let has_tab_stop = move || {
        lines.with(|lines| {
            index
                == if lines.binary_search(&current.get()).is_ok() {
                    current.get()
                } else {
                    lines.first().copied().unwrap_or(0)
                }
        })
    };
    view! {
        <div
            class=class
            role="treeitem"
            {..custom_attribute("aria-level", move || with(|node| (node.depth + 1).to_string()))}
            aria-selected=move || aria(current.get() == index)
            aria-expanded=move || tree.is_open(index).map(aria)
            tabindex=move || tab_stop(has_tab_stop())
            style:padding-left=move || with(|node| pixels(f64::from(node.depth) * 14.0 + 4.0))
            on:click=move |_| tree.choose(index)
            on:dblclick=move |_| tree.activate(index)
        >
            <span class="twisty" on:click=move |_| tree.toggle(index) on:dblclick=|event| event.stop_propagation()>
                <Glyph icon=Icon::CHEVRON />
            </span>
            <span class="key">{move || with(|node| node.label)}</span>
            <span class=move || if node.get().is_some_and(|node| node.is_value) { "value" } else { "value muted" }>
                {move || with(|node| node.text)}
            </span>
            {move || record_of().map(|name| view! { <span class="tag">{name}</span> })}
        </div>
    }
}

/// What reads the current node, and the ways to make something read it.
#[component]
fn Actions(tree: Tree, node: Node) -> impl IntoView {
    let index = tree.current.get_untracked();
    let reader = node.read_by.first().and_then(|&(transaction, field)| {
        let definition = tree.store.definition()?;
        let transaction = definition.transactions.get(transaction)?;
        Some(format!("Read by {} in {}", transaction.fields.get(field)?.name, transaction.name))
    });
    let account =
        reader.unwrap_or_else(|| if node.unmapped > 0 && node.is_value { "Not mapped".into() } else { String::new() });
    view! {
        <div class="bar foot">
            <span class="account muted">{account}</span>
            <Button label="Add as field" icon=Icon::ADD look=Look::Quiet disabled=!node.is_value on_press=move || tree.map(index, true) />
            <Button label="Add as transaction" icon=Icon::TABLE look=Look::Quiet disabled=node.record_of.is_some() on_press=move || tree.map(index, false) />
        </div>
    }
}

impl Tree {
    async fn fetch(self) {
        let excerpt = self.store.ask(Nodes { toml: self.store.toml() }).await;
        self.refused.try_set(excerpt.is_err());
        let excerpt = excerpt.unwrap_or_default();
        let outline = |excerpt: &Excerpt| excerpt.nodes.iter().map(|node| node.depth).collect::<Vec<_>>();
        if self.excerpt.try_with_untracked(outline).is_some_and(|old| old != outline(&excerpt)) {
            self.open.set((0..excerpt.nodes.len()).map(|index| index < FIRST_LINES).collect());
            self.current.set(0);
        }
        self.excerpt.try_set(excerpt);
    }

    fn node(self, index: usize) -> Option<Node> {
        self.excerpt.with(|excerpt| excerpt.nodes.get(index).cloned())
    }

    /// `None` if it has no children.
    fn is_open(self, index: usize) -> Option<bool> {
        let has_children = self
            .excerpt
            .with(|Excerpt { nodes, .. }| nodes.get(index + 1).is_some_and(|next| next.depth > nodes[index].depth));
        has_children.then(|| self.open.with(|open| open.get(index) == Some(&true)))
    }

    /// The nodes on show, in order.
    fn lines(self, only_unmapped: bool) -> Vec<usize> {
        let (excerpt, open) = (self.excerpt.read(), self.open.read());
        let mut closed_at = u32::MAX;
        let shows = |&(index, node): &(usize, &Node)| {
            let shows = node.depth <= closed_at;
            if shows {
                closed_at = if open.get(index) == Some(&true) { u32::MAX } else { node.depth };
            }
            shows && (node.unmapped > 0 || !only_unmapped)
        };
        excerpt.nodes.iter().enumerate().filter(shows).map(|(index, _)| index).collect()
    }

    fn parent(self, index: usize) -> Option<usize> {
        self.excerpt.with_untracked(|Excerpt { nodes, .. }| {
            nodes[..index].iter().rposition(|node| node.depth < nodes[index].depth)
        })
    }

    fn toggle(self, index: usize) {
        self.open.update(|open| open.get_mut(index).map_or((), |open| *open = !*open));
    }

    fn choose(self, index: usize) {
        self.current.set(index);
        match self.node(index) {
            Some(Node { read_by, .. }) if !read_by.is_empty() => self.store.select(read_by[0].0, Some(read_by[0].1)),
            Some(Node { record_of: Some(transaction), .. }) => self.store.select(transaction, None),
            _ => {}
        }
    }

    /// Maps a value that is not mapped, and opens or closes anything else.
    fn activate(self, index: usize) {
        match self.node(index) {
            Some(node) if node.is_value && node.read_by.is_empty() => self.map(index, true),
            _ => self.toggle(index),
        }
    }

    fn map(self, node: usize, as_field: bool) {
        let store = self.store;
        store.attempt(async move {
            store.ask(MapNode { toml: store.toml(), node, as_field }).await.map(|edits| store.edit(edits))
        });
    }

    /// Opens the way to a field's first node, unless the current node is one of its own.
    fn show_nodes_of(self, field: (usize, usize)) {
        let reads = |node: &Node| node.read_by.contains(&field);
        if untrack(|| self.node(self.current.get())).is_some_and(|node| reads(&node)) {
            return;
        }
        let Some(first) = self.excerpt.with_untracked(|excerpt| excerpt.nodes.iter().position(reads)) else { return };
        self.open.update(|open| {
            std::iter::successors(self.parent(first), |&node| self.parent(node)).for_each(|node| open[node] = true)
        });
        self.current.set(first);
        self.reveal(false);
    }

    fn reveal(self, focus: bool) {
        if let Some(element) = self.element.get_untracked() {
            reveal(element.into(), "[aria-selected=true]", focus);
        }
    }

    fn press(self, event: &KeyboardEvent, lines: &[usize]) {
        let index = self.current.get_untracked();
        let line = lines.binary_search(&index).unwrap_or(0);
        let go = |to: Option<&usize>| to.map_or((), |&to| self.choose(to));
        match (event.key().as_str(), self.is_open(index)) {
            ("ArrowRight", Some(false)) | ("ArrowLeft", Some(true)) => self.toggle(index),
            ("ArrowDown", _) | ("ArrowRight", Some(true)) => go(lines.get(line + 1)),
            ("ArrowUp", _) => go(lines[..line].last()),
            ("ArrowLeft", _) => go(self.parent(index).as_ref()),
            ("Home", _) => go(lines.first()),
            ("End", _) => go(lines.last()),
            ("Enter", _) => self.activate(index),
            _ => return,
        }
        event.prevent_default();
        self.reveal(true);
    }
}
