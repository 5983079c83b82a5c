//! Following any path, on a tree of a few records or of the whole document.

use foldhash::HashSet;

use super::plan::{Plan, Planned};
use super::rows::Rows;
use super::stream::{Extracts, Stream};
use crate::definition::{Format, Namespaces};
use crate::diagnostic::Result;
use crate::input::Document;
use crate::path::{Loader, Node, OwnedTree, Path, Role, Tree};
use crate::value::Scalar;

/// How many root records of a whole document go into one round of batches.
const RECORDS_AT_ONCE: usize = 512;

pub(super) struct Trees {
    pub rows: Rows,
    loader: Loader,
    /// A whole document, and the root records in it that are still to be read.
    document: Option<(OwnedTree, std::vec::IntoIter<Record>)>,
}

#[derive(Clone, Copy)]
struct Record {
    node: Node,
    parent_id: u64,
    /// The record of the same transaction that it is nested in.
    within: Option<Node>,
    top: Top,
}

/// The top-level value that a record lies in.
#[derive(Clone, Copy)]
enum Top {
    Node(Node),
    /// It is not in the tree; this is its number.
    Elsewhere(u64),
}

impl Trees {
    pub fn new(rows: Rows) -> Self {
        Self { rows, loader: Loader::default(), document: None }
    }

    /// Reads the records that `stream` has cut out so far.
    pub fn read_records(&mut self, plan: &Plan, stream: &mut Stream, document: &Document) -> Result<()> {
        take_records(stream, &mut self.loader, plan.format, document, |tree, cut_out, stream| {
            let (mut roots, mut nodes) = (Vec::new(), Vec::new());
            for (node, top) in cut_out {
                match plan.entry_rest() {
                    Some(rest) => tree.select(rest, node, &mut nodes),
                    None => nodes.push(node),
                }
                roots.extend(nodes.drain(..).map(|node| Record {
                    node,
                    parent_id: 0,
                    within: None,
                    top: Top::Elsewhere(top),
                }));
            }
            // The values from outside come in the order of the top-level values, so those are read one at a time.
            let same_top = |a: &Record, b: &Record| {
                plan.outside.is_empty() || matches!((a.top, b.top), (Top::Elsewhere(a), Top::Elsewhere(b)) if a == b)
            };
            roots.chunk_by(same_top).for_each(|roots| read(&mut self.rows, plan, tree, roots.to_vec(), Some(stream)));
            Ok(())
        })
    }

    pub fn load_document(&mut self, plan: &Plan, document: &Document) -> Result<()> {
        let owned = OwnedTree::parse(plan.format, &document.name, document.text()?)?;
        let (tree, mut nodes, mut roots) = (owned.tree(), Vec::new(), Vec::new());
        for top in tree.roots() {
            tree.select(plan.entry_point(), top, &mut nodes);
            roots.extend(nodes.drain(..).map(|node| Record { node, parent_id: 0, within: None, top: Top::Node(top) }));
        }
        self.document = Some((owned, roots.into_iter()));
        Ok(())
    }

    pub fn has_more(&self) -> bool {
        self.document.is_some()
    }

    pub fn read_more(&mut self, plan: &Plan) {
        if let Some((owned, roots)) = &mut self.document {
            read(&mut self.rows, plan, owned.tree(), roots.take(RECORDS_AT_ONCE).collect(), None);
        }
        self.document.take_if(|(_, roots)| roots.len() == 0);
    }
}

/// Gives `visit` a tree of all that `stream` has cut out so far: each node, with the number of its top-level value.
pub(super) fn take_records(
    stream: &mut Stream,
    loader: &mut Loader,
    format: Format,
    document: &Document,
    visit: impl FnOnce(&Tree, Vec<(Node, u64)>, &mut Stream) -> Result<()>,
) -> Result<()> {
    // The stream's own rows only serve to find the records.
    _ = stream.rows.take(&document.name, false);
    let Some((text, tops)) = stream.extracts.as_mut().and_then(Extracts::take) else { return Ok(()) };
    let tree = loader.load(format, &document.name, &text)?;
    let mut nodes = tree.roots();
    if format == Format::Xml {
        let path = Path::parse(Format::Xml, Extracts::XML_RECORDS, &Namespaces::new(), Role::Records)?;
        nodes.clear();
        tree.select(&path, tree.root(), &mut nodes);
    }
    visit(&tree, nodes.into_iter().zip(tops).collect(), stream)
}

/// Adds the rows of `roots` and of all their descendants, one table after another.
fn read(rows: &mut Rows, plan: &Plan, tree: &Tree, roots: Vec<Record>, mut stream: Option<&mut Stream>) {
    // For each table, the `_id` of its first row here, its records, and whether records above it may nest.
    let mut tables: Vec<(u64, Vec<Record>, bool)> = Vec::new();
    let (mut roots, mut nodes) = (Some(roots), Vec::new());
    for (table, planned) in plan.transactions.iter().enumerate() {
        let mut records = roots.take().unwrap_or_default();
        let mut interleaves = !planned.nested.is_empty();
        if let (Some(parent), Some(path)) = (planned.parent, &planned.path) {
            let (first_id, parents, parents_nest) = &tables[parent];
            interleaves |= parents_nest;
            for (parent, parent_id) in parents.iter().zip(*first_id..) {
                tree.select(path, parent.node, &mut nodes);
                records.extend(nodes.drain(..).map(|node| Record { node, parent_id, within: None, top: parent.top }));
            }
        }
        if interleaves {
            add_nested(planned, tree, &mut records);
            records.sort_by_key(|record| (record.node, record.parent_id));
        }
        let first_id = rows.count(table) + 1;
        for record in &records {
            let key = |record: &Record| (record.node, record.parent_id);
            let within =
                record.within.and_then(|node| records.binary_search_by_key(&(node, record.parent_id), key).ok());
            let row = rows.add(table, record.parent_id, within.map_or(0, |index| first_id + index as u64), 0);
            planned.fields.iter().for_each(|(column, path)| put(rows, *column, row, tree, path, record.node));
        }
        for (index, field) in plan.outside.iter().enumerate().filter(|(_, field)| field.table == table) {
            for (record, row) in records.iter().zip(first_id - 1..) {
                match (record.top, stream.as_mut().and_then(|stream| stream.outside.as_mut())) {
                    (Top::Node(top), _) => put(rows, field.column, row, tree, &field.path, top),
                    (Top::Elsewhere(top), Some(outside)) => outside.fill(top, index, rows, field.column, row),
                    (Top::Elsewhere(_), None) => {}
                }
            }
        }
        tables.push((first_id, records, interleaves));
    }
}

/// Follows the nested paths from each record, and from each that they find.
fn add_nested(planned: &Planned, tree: &Tree, records: &mut Vec<Record>) {
    let mut known: HashSet<(Node, u64)> = records.iter().map(|record| (record.node, record.parent_id)).collect();
    let (mut index, mut nodes) = (0, Vec::new());
    while let Some(&outer) = records.get(index) {
        planned.nested.iter().for_each(|path| tree.select(path, outer.node, &mut nodes));
        let new = nodes.drain(..).filter(|&node| known.insert((node, outer.parent_id)));
        records.extend(new.map(|node| Record { node, within: Some(outer.node), ..outer }));
        index += 1;
    }
}

fn put(rows: &mut Rows, column: usize, row: u64, tree: &Tree, path: &Path, context: Node) {
    let Some(found) = tree.first_value(path, context) else { return };
    rows.fields[column].several += u64::from(found.several);
    if let Some(text) = found.text {
        let is_number =
            !found.quoted && path.format() == Format::Json && text.contains(['.', 'e', 'E']) && !text.ends_with('e');
        rows.put(column, row, if is_number { Scalar::Decimal } else { Scalar::Bare }, &text);
    }
}
