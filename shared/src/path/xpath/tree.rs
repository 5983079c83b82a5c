//! XPath's view of a roxmltree document: seven kinds of node, and thirteen axes between them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::iter::successors;
use std::ops::{ControlFlow, Range};

use foldhash::HashMap;
use roxmltree::{Document, NodeId, NodeType};

use super::syntax::{Axis, Test};
use super::value::{Remembered, is_space};
use crate::path::Node;
use crate::path::memo::Memo;
use crate::scan::{XML, XSI};

/// In document order an element is followed by its namespaces and then its attributes; these are their first parts.
const NAMESPACES: u32 = 1;
const ATTRIBUTES: u32 = 1 << 31;

pub struct XmlTree<'a> {
    document: Document<'a>,
    ids: OnceCell<HashMap<String, Node>>,
    pub(super) memo: Memo<Remembered>,
}

type Stored<'t, 'a> = roxmltree::Node<'t, 'a>;

enum View<'t, 'a> {
    Stored(Stored<'t, 'a>),
    Attribute(roxmltree::Attribute<'t, 'a>),
    Namespace { prefix: &'t str, uri: &'t str },
}

fn node(stored: Stored) -> Node {
    Node::whole(stored.id().get())
}

fn namespaces<'t>(element: Stored<'t, '_>) -> impl Iterator<Item = (&'t str, &'t str)> {
    let declared = element.namespaces().map(|namespace| (namespace.name().unwrap_or_default(), namespace.uri()));
    [("xml", XML)].into_iter().chain(declared.filter(|(_, uri)| !uri.is_empty()))
}

impl<'a> XmlTree<'a> {
    pub fn new(document: Document<'a>) -> Self {
        Self { document, ids: OnceCell::new(), memo: Memo::default() }
    }

    /// The node itself, or the element that an attribute or a namespace is on.
    fn stored(&self, node: Node) -> Stored<'_, 'a> {
        self.document.get_node(NodeId::new(node.index)).unwrap_or(self.document.root())
    }

    fn view(&self, node: Node) -> View<'_, 'a> {
        let stored = self.stored(node);
        let part = match node.part {
            0 => None,
            ATTRIBUTES.. => stored.attributes().nth((node.part - ATTRIBUTES) as usize).map(View::Attribute),
            _ => namespaces(stored)
                .nth((node.part - NAMESPACES) as usize)
                .map(|(prefix, uri)| View::Namespace { prefix, uri }),
        };
        part.unwrap_or(View::Stored(stored))
    }

    pub fn root_element(&self) -> Node {
        node(self.document.root_element())
    }

    pub fn parent(&self, of: Node) -> Option<Node> {
        if of.part == 0 { self.stored(of).parent().map(node) } else { Some(Node::whole(of.index)) }
    }

    /// The indexes of a node and its descendants.
    pub fn extent(&self, node: Node) -> Range<u32> {
        node.index..node.index + if node.part == 0 { self.stored(node).descendants().len() as u32 } else { 1 }
    }

    /// Visits the nodes on an axis that pass a test, nearest first.
    pub fn walk(&self, from: Node, axis: Axis, test: &Test, visit: &mut impl FnMut(Node) -> ControlFlow<()>) {
        let stored = self.stored(from);
        let is_whole = from.part == 0;
        if !is_whole && matches!(axis, Axis::Itself | Axis::AncestorOrSelf | Axis::DescendantOrSelf) {
            // On these axes a name means an element.
            if *test == Test::Node && visit(from).is_break() {
                return;
            }
        }
        let mut offer =
            |stored: Stored| if passes(stored, test) { visit(node(stored)) } else { ControlFlow::Continue(()) };
        let _ = match axis {
            Axis::Parent if is_whole => stored.parent().into_iter().try_for_each(offer),
            Axis::Parent => offer(stored),
            Axis::Ancestor => stored.ancestors().skip(usize::from(is_whole)).try_for_each(offer),
            Axis::AncestorOrSelf => stored.ancestors().try_for_each(offer),
            Axis::Following => self.document.descendants().skip(self.extent(from).end as usize).try_for_each(offer),
            Axis::Preceding => (0..from.index)
                .rev()
                .map(Node::whole)
                .filter(|earlier| self.extent(*earlier).end <= from.index)
                .try_for_each(|earlier| offer(self.stored(earlier))),
            _ if !is_whole => return,
            Axis::Itself => offer(stored),
            Axis::Child => successors(stored.first_child(), Stored::next_sibling).try_for_each(offer),
            Axis::Descendant => stored.descendants().skip(1).try_for_each(offer),
            Axis::DescendantOrSelf => stored.descendants().try_for_each(offer),
            Axis::FollowingSibling => stored.next_siblings().skip(1).try_for_each(offer),
            Axis::PrecedingSibling => stored.prev_siblings().skip(1).try_for_each(offer),
            Axis::Attribute => (ATTRIBUTES..)
                .zip(stored.attributes())
                .filter(|(_, attribute)| {
                    test.accepts_name(attribute.name(), || attribute.namespace().unwrap_or_default())
                })
                .try_for_each(|(part, _)| visit(Node { part, ..from })),
            Axis::Namespace => (NAMESPACES..)
                .zip(namespaces(stored))
                .filter(|(_, (prefix, _))| stored.is_element() && test.accepts_name(prefix, || ""))
                .try_for_each(|(part, _)| visit(Node { part, ..from })),
        };
    }

    pub fn string_value(&self, node: Node) -> Cow<'_, str> {
        let stored = match self.view(node) {
            View::Attribute(attribute) => return attribute.value().into(),
            View::Namespace { uri, .. } => return uri.into(),
            View::Stored(stored) => stored,
        };
        match stored.node_type() {
            NodeType::Root | NodeType::Element => {
                let mut pieces = stored.descendants().filter(Stored::is_text).filter_map(|piece| piece.text());
                let first = Cow::Borrowed(pieces.next().unwrap_or_default());
                pieces.fold(first, |text, piece| Cow::Owned(text.into_owned() + piece))
            }
            NodeType::PI => stored.pi().and_then(|instruction| instruction.value).unwrap_or_default().into(),
            NodeType::Comment | NodeType::Text => stored.text().unwrap_or_default().into(),
        }
    }

    /// What a field takes from a node: an attribute as it is, other text trimmed, and nothing for `xsi:nil`.
    pub fn value(&self, node: Node) -> Option<Cow<'_, str>> {
        let is_nil = || matches!(self.stored(node).attribute((XSI, "nil")).map(str::trim), Some("true" | "1"));
        let is_break = |inner: roxmltree::Node| inner.is_element() && crate::path::breaks_line(inner.tag_name().name());
        match self.string_value(node) {
            text if node.part != 0 => Some(text),
            _ if is_nil() => None,
            _ if self.stored(node).descendants().any(is_break) => {
                let parts = self.stored(node).descendants().filter(|inner| inner.is_text() || is_break(*inner));
                let text: String =
                    parts.map(|part| if part.is_text() { part.text().unwrap_or_default() } else { "\n" }).collect();
                Some(text.trim_matches(is_space).to_owned().into())
            }
            Cow::Borrowed(text) => Some(text.trim_matches(is_space).into()),
            Cow::Owned(text) => Some(text.trim_matches(is_space).to_owned().into()),
        }
    }

    /// The source of an element that has elements inside it.
    pub fn markup(&self, node: Node) -> Option<&str> {
        let stored =
            Some(self.stored(node)).filter(|stored| node.part == 0 && stored.first_element_child().is_some())?;
        self.document.input_text().get(stored.range())
    }

    pub fn local_name(&self, node: Node) -> &str {
        match self.view(node) {
            View::Stored(stored) => stored.pi().map_or(stored.tag_name().name(), |instruction| instruction.target),
            View::Attribute(attribute) => attribute.name(),
            View::Namespace { prefix, .. } => prefix,
        }
    }

    pub fn namespace(&self, node: Node) -> &str {
        match self.view(node) {
            View::Stored(stored) => stored.tag_name().namespace().unwrap_or_default(),
            View::Attribute(attribute) => attribute.namespace().unwrap_or_default(),
            View::Namespace { .. } => "",
        }
    }

    /// The name with the prefix that the document gave it, which only the source remembers.
    pub fn written_name(&self, node: Node) -> &str {
        let start = match self.view(node) {
            View::Stored(stored) if stored.is_element() => stored.range().start + "<".len(),
            View::Attribute(attribute) => attribute.range().start,
            _ => return self.local_name(node),
        };
        let source = self.document.input_text().get(start..).unwrap_or_default();
        source.split(|c| is_space(c) || matches!(c, '/' | '>' | '=')).next().unwrap_or_default()
    }

    pub fn language(&self, node: Node) -> Option<&str> {
        self.stored(node).ancestors().find_map(|element| element.attribute((XML, "lang")))
    }

    /// The first element with an id. Attribute types are not read from a DTD, so an id is any attribute named so.
    pub fn with_id(&self, id: &str) -> Option<Node> {
        let gather = || {
            let backwards = self.document.descendants().rev();
            let attributes =
                backwards.flat_map(|element| element.attributes().map(move |attribute| (attribute, element)));
            let ids = attributes.filter(|(attribute, _)| attribute.name().eq_ignore_ascii_case("id"));
            ids.map(|(attribute, element)| (attribute.value().to_owned(), node(element))).collect()
        };
        self.ids.get_or_init(gather).get(id).copied()
    }
}

#[inline]
fn passes(stored: Stored, test: &Test) -> bool {
    match test {
        Test::Node => true,
        Test::Text => stored.is_text(),
        Test::Comment => stored.is_comment(),
        Test::Instruction(target) => {
            stored.pi().is_some_and(|pi| target.as_ref().is_none_or(|target| target == pi.target))
        }
        _ if !stored.is_element() => false,
        _ => {
            let name = stored.tag_name();
            test.accepts_name(name.name(), || name.namespace().unwrap_or_default())
        }
    }
}
