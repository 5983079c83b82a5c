//! The envelope of a reply: its lists, and the plain values that stand outside them.

use crate::definition::Format;
use crate::path::{Member, Node, Tree};

/// Deep enough for a SOAP body or a GraphQL connection.
const MAX_DEPTH: usize = 8;
/// An envelope is small. Past this many members, the keys are data.
const MAX_MEMBERS: usize = 2_000;
/// Lists that describe a reply and are not what was asked for.
const ASIDES: [&str; 12] = [
    "link",
    "links",
    "error",
    "errors",
    "warning",
    "warnings",
    "messages",
    "facets",
    "columns",
    "headers",
    "included",
    "locations",
];
/// What services call their records, in either format.
const RECORDS: [&str; 15] = [
    "data", "items", "item", "results", "result", "value", "records", "record", "edges", "nodes", "hits", "entry",
    "rows", "row", "contents",
];

pub struct Outline {
    pub values: Vec<Value>,
    pub lists: Vec<List>,
    /// The last segment of the request's path, after which records are often named.
    resource: String,
}

/// Names are in lower case, with only their letters and digits.
pub struct Value {
    pub path: String,
    pub name: String,
    /// The name as the service spells it.
    pub spelled: String,
    pub parent: String,
    pub depth: usize,
    pub text: String,
}

impl Value {
    /// The path to the object or element that has it.
    pub fn holder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(holder, _)| holder)
    }
}

pub struct List {
    pub path: String,
    pub items: Vec<Node>,
    kind: ListKind,
}

/// How much a list looks like the records, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ListKind {
    Aside,
    /// An object that holds only objects, as if by their ids.
    Keyed,
    Plain,
    Records,
}

pub fn simplified(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

struct Walk<'t> {
    tree: &'t Tree<'t>,
    format: Format,
    budget: usize,
    outline: Outline,
}

impl Outline {
    pub fn of<'t>(tree: &'t Tree<'t>, format: Format, url: &str) -> Self {
        let roots = tree.roots();
        let segment = url.split('?').next().and_then(|path| path.trim_end_matches('/').rsplit('/').next());
        let resource = simplified(segment.and_then(|segment| segment.split('.').next()).unwrap_or_default());
        let mut outline = Self { values: Vec::new(), lists: Vec::new(), resource };
        if roots.len() > 1 {
            outline.lists.push(List { path: "/".into(), items: roots, kind: ListKind::Records });
            return outline;
        }
        let mut walk = Walk { tree, format, budget: MAX_MEMBERS, outline };
        walk.within(tree.root(), "", "", 0);
        walk.outline
    }

    /// The lists that may hold data.
    pub fn data_lists(&self) -> impl Iterator<Item = &List> {
        self.lists.iter().filter(|list| list.kind >= ListKind::Plain)
    }

    /// The list that the service most likely pages through.
    pub fn records(&self) -> Option<&List> {
        let candidates = self.lists.iter().rev().filter(|list| list.kind != ListKind::Aside);
        candidates.max_by_key(|list| (list.kind, list.items.len()))
    }

    /// The id of the single thing that has the records as a child list. An envelope can have an id too, but its list
    /// is named as records are, and its id is not what was asked for.
    pub fn owner(&self) -> Option<&Value> {
        let list = self.records()?;
        let holder = list.path.rsplit_once('/')?.0;
        // XML puts a wrapper around a list.
        let is_above = |id: &Value| {
            id.holder() == holder
                || id.depth == 1 && holder.rsplit_once('/').is_some_and(|(above, _)| above == id.holder())
        };
        let id = self.values.iter().find(|value| value.name == "id" && is_above(value))?;
        (list.kind == ListKind::Plain || simplified(&id.text) == self.resource).then_some(id)
    }

    /// The first value with one of `names` that is not blank. Earlier names come first.
    pub fn value(&self, names: &[&str]) -> Option<&Value> {
        names.iter().find_map(|name| self.values.iter().find(|value| value.name == *name && !value.text.is_empty()))
    }
}

impl Walk<'_> {
    fn within(&mut self, node: Node, path: &str, parent: &str, depth: usize) {
        let members = self.tree.members(node);
        let is_object = |member: &Member| {
            !member.is_list && member.nodes.first().is_some_and(|node| self.tree.plain_text(*node).is_none())
        };
        if self.format == Format::Json && members.len() > 1 && members.iter().all(is_object) {
            let items = members.iter().flat_map(|member| member.nodes.iter().copied()).collect();
            self.outline.lists.push(List { path: format!("{path}/*"), items, kind: ListKind::Keyed });
        }
        for member in members {
            let Some(budget) = self.budget.checked_sub(1) else { return };
            self.budget = budget;
            self.member(member, path, parent, depth);
        }
    }

    fn member(&mut self, member: Member, path: &str, parent: &str, depth: usize) {
        let (path, name) = (format!("{path}/{}", member.step), simplified(member.name));
        let text = member.nodes.first().and_then(|node| self.tree.plain_text(*node));
        if name == "link" || name == "links" {
            self.next_link(&member, &path, depth);
        }
        if member.is_list || self.is_lone_record(&member, &name, parent, depth) {
            // A list of lists or a `[meta, rows]` pair has its records one level down.
            if let (Format::Json, "", [heading, rows]) = (self.format, member.name, &member.nodes[..])
                && self.tree.members(*heading).first().is_some_and(|first| !first.name.is_empty())
                && let [Member { name: "", nodes, .. }] = &self.tree.members(*rows)[..]
            {
                let (path, items) = ("/[2][]".into(), nodes.clone());
                self.outline.lists.push(List { path, items, kind: ListKind::Records });
                return self.within(*heading, "/[1]", "meta", depth + 1);
            }
            let kind = match name.as_str() {
                name if name.is_empty() || name == self.outline.resource || RECORDS.contains(&name) => {
                    ListKind::Records
                }
                name if ASIDES.contains(&name) => ListKind::Aside,
                _ => ListKind::Plain,
            };
            return self.outline.lists.push(List { path, items: member.nodes, kind });
        }
        if let Some(node) = member.nodes.first().filter(|_| depth < MAX_DEPTH) {
            self.within(*node, &path, &name, depth + 1);
        }
        if let Some(text) = text {
            let (spelled, parent) = (member.name.into(), parent.into());
            self.outline.values.push(Value { path, name, spelled, parent, depth, text: text.into() });
        }
    }

    /// Whether one XML element stands where there could be many.
    fn is_lone_record(&self, member: &Member, name: &str, parent: &str, depth: usize) -> bool {
        let stem = name.strip_suffix('y').unwrap_or(name);
        let in_plural = parent.strip_prefix(stem).is_some_and(|end| ["s", "es", "ys", "ies", "list"].contains(&end));
        let named_so = ["item", "record", "entry", "row", "contents"].contains(&name);
        self.format == Format::Xml && depth > 0 && !member.step.starts_with('@') && (in_plural || named_so)
    }

    /// Adds the `next` one among links that each say what they lead to.
    fn next_link(&mut self, links: &Member, path: &str, depth: usize) {
        for link in &links.nodes {
            let parts = self.tree.members(*link);
            let part = |names: [&str; 2]| {
                let part = parts.iter().find(|part| names.contains(&part.name))?;
                Some((&part.step, self.tree.plain_text(*part.nodes.first()?)?))
            };
            if let (Some((relation, kind)), Some((target, text))) = (part(["rel", "relation"]), part(["href", "url"]))
                && kind == "next"
            {
                let (path, name) = (format!("{path}[{relation}='next']/{target}"), "next".to_owned());
                let parent = "links".into();
                self.outline.values.push(Value { path, spelled: name.clone(), name, parent, depth, text: text.into() });
            }
        }
    }
}
