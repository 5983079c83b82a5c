//! Builds the tree of a text.

use super::Tree;
use super::jpath::{JsonTree, Kind};
use super::tree::Content;
use super::xpath::XmlTree;
use crate::definition::Format;
use crate::diagnostic::{Diagnostic, Result, quoted};
use crate::scan::{Container, Link, PlaceId, Places, Spot, Visitor, scan_text, with_line_feeds};
use crate::value::Scalar;

/// A tree counts its bytes in 32 bits, and unescaped strings can double them.
const MAX_BYTES: usize = (1 << 31) - 1;
/// Places let the scanner predict keys. Past this many, the keys are data and not worth predicting.
const MAX_PLACES: usize = 1 << 14;

/// Parses one text after another, and gets faster as it learns their keys.
pub(crate) struct Loader {
    places: Places,
    /// The bytes of the texts so far. The scanner tells a repeated key by its offset, so those must keep growing.
    scanned: u64,
}

impl Default for Loader {
    fn default() -> Self {
        Self { places: Places::new(), scanned: 0 }
    }
}

impl Loader {
    /// The tree of a text that may have any fault. Errors call it `source`.
    pub fn load<'a>(&mut self, format: Format, source: &str, text: &'a str) -> Result<Tree<'a>> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        if format == Format::Xml {
            // roxmltree bounds neither depth nor the size of expanded entities.
            scan_text(format, source, (text, 0), &mut Places::new(), &mut Builder(None))?;
        }
        self.build(format, source, text)
    }

    /// The tree of a text that the scanner has already accepted.
    pub fn scanned<'a>(&mut self, format: Format, text: &'a str) -> Result<Tree<'a>> {
        self.build(format, "the document", text)
    }

    fn build<'a>(&mut self, format: Format, source: &str, text: &'a str) -> Result<Tree<'a>> {
        if text.len() > MAX_BYTES {
            let message = format!("{} is over the limit of 2 GB for a path that searches all of it", quoted(source));
            return Err(Diagnostic::error(message).with_remedy("use paths that stay within their record"));
        }
        Ok(Tree(match format {
            Format::Json => {
                let mut tree = JsonTree::new(text);
                let start = self.scanned;
                self.scanned += text.len() as u64 + 1;
                scan_text(format, source, (text, start), &mut self.places, &mut Builder(Some(&mut tree)))?;
                Content::Json(tree)
            }
            Format::Xml => {
                let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
                let document = roxmltree::Document::parse_with_options(without_declaration(text), options);
                let refusal = |error| Diagnostic::error(format!("{} is not well-formed XML: {error}", quoted(source)));
                Content::Xml(XmlTree::new(document.map_err(refusal)?))
            }
        }))
    }
}

/// Turns each carriage return that ends a line by itself into a line feed. roxmltree misses those beside a reference.
pub(crate) fn with_sure_line_ends(format: Format, text: String) -> String {
    let is_alone = |at: usize| text.as_bytes().get(at + 1) != Some(&b'\n');
    let has_lone_return = format == Format::Xml && memchr::memchr_iter(b'\r', text.as_bytes()).any(is_alone);
    if has_lone_return { with_line_feeds(&text).into_owned() } else { text }
}

/// The declaration has done its work once the text is decoded, and roxmltree refuses slips in it that harm nothing.
fn without_declaration(text: &str) -> &str {
    let declaration =
        text.trim_ascii_start().strip_prefix("<?xml").filter(|rest| rest.starts_with(char::is_whitespace));
    declaration.and_then(|rest| rest.split_once("?>")).map_or(text, |(_, rest)| rest)
}

/// Fills a tree, or with none only lets the scanner check the text.
struct Builder<'t, 'a>(Option<&'t mut JsonTree<'a>>);

impl Builder<'_, '_> {
    #[inline]
    fn push(&mut self, places: &Places, spot: &Spot, kind: Kind, text: &str) {
        let Some(tree) = &mut self.0 else { return };
        let place = &places[spot.place];
        if matches!(place.link, Link::Member | Link::Other) {
            // The scanner notices a repeat only of a key that has a place of its own.
            tree.may_repeat_keys |= place.link == Link::Other;
            tree.push_key(&place.name.local);
        }
        tree.push(kind, text);
    }
}

impl Visitor for Builder<'_, '_> {
    fn admit(&mut self, places: &Places, _: PlaceId, _: &str, _: &str) -> bool {
        places.len() < MAX_PLACES
    }

    fn added(&mut self, _: &Places, _: PlaceId) {}

    fn positions(&mut self, _: &Places, _: PlaceId, _: u8) -> u32 {
        0
    }

    fn repeated(&mut self, _: &Places, _: &Spot, _: u64, _: bool) {
        if let Some(tree) = &mut self.0 {
            tree.may_repeat_keys = true;
        }
    }

    fn value(&mut self, places: &Places, spot: &Spot, _: u64, scalar: Scalar, text: &str) {
        let kind = match scalar {
            Scalar::Null => Kind::Null,
            Scalar::Boolean => Kind::Boolean,
            Scalar::Integer | Scalar::Decimal => Kind::Number,
            Scalar::Quoted | Scalar::Bare => Kind::Text,
        };
        self.push(places, spot, kind, text);
    }

    fn open(&mut self, places: &Places, spot: &Spot, container: Container) {
        self.push(places, spot, if container == Container::List { Kind::List } else { Kind::Object }, "");
    }

    fn close(&mut self, _: PlaceId, _: Container, _: u64, _: u64) {
        if let Some(tree) = &mut self.0 {
            tree.close();
        }
    }

    fn leaf(&mut self, _: &Places, _: &Spot, _: u64, _: &str, _: &str) {}

    fn text(&mut self, _: &str) {}

    fn wants_space(&self) -> bool {
        false
    }
}
