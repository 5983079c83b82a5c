//! Builds the tree of a text.

use jiter::{Jiter, JiterResult, Peek};

use super::jpath::{JsonTree, Kind};
use super::tree::Content;
use super::xpath::XmlTree;
use crate::definition::Format;
use crate::diagnostic::{Diagnostic, Location, Result};

const MAX_DEPTH: usize = 256;
/// A tree counts its bytes in 32 bits, and unescaped strings can double them.
const MAX_BYTES: usize = (1 << 31) - 1;

pub(super) fn load<'a>(format: Format, source: &str, text: &'a str) -> Result<Content<'a>> {
    if text.len() > MAX_BYTES {
        let error = Diagnostic::error(format!("{source} is over 2 GB, the most that a path can search as a whole"));
        return Err(error.with_remedy("use paths that stay within their record"));
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    match format {
        Format::Json => json(source, text).map(Content::Json),
        Format::Xml => {
            let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
            let document = roxmltree::Document::parse_with_options(text, options);
            let document =
                document.map_err(|error| Diagnostic::error(format!("{source} is not valid XML: {error}")))?;
            Ok(Content::Xml(XmlTree::new(document)))
        }
    }
}

fn json<'a>(source: &str, text: &'a str) -> Result<JsonTree<'a>> {
    let (mut tree, mut parser) = (JsonTree::new(text), Jiter::new(text.as_bytes()));
    loop {
        parser.peek().and_then(|peek| value(&mut parser, peek, &mut tree, 0)).map_err(|error| {
            Diagnostic::error(format!("this is not valid JSON: {}", error.error_type)).at(Location::in_text(
                source,
                text,
                error.index,
            ))
        })?;
        if parser.finish().is_ok() {
            return Ok(tree);
        }
    }
}

fn value(parser: &mut Jiter, peek: Peek, tree: &mut JsonTree, depth: usize) -> JiterResult<()> {
    match peek {
        _ if depth > MAX_DEPTH => {
            let error_type = jiter::JiterErrorType::JsonError(jiter::JsonErrorType::RecursionLimitExceeded);
            return Err(jiter::JiterError { error_type, index: parser.current_index() });
        }
        Peek::Null => parser.known_null().map(|()| tree.push(Kind::Null, ""))?,
        Peek::True | Peek::False => tree.push(Kind::Boolean, if parser.known_bool(peek)? { "true" } else { "false" }),
        Peek::String => tree.push(Kind::Text, parser.known_str()?),
        Peek::Array => {
            tree.push(Kind::List, "");
            let mut item = parser.known_array()?;
            while let Some(peek) = item {
                value(parser, peek, tree, depth + 1)?;
                item = parser.array_step()?;
            }
            tree.close();
        }
        Peek::Object => {
            tree.push(Kind::Object, "");
            let mut member = parser.known_object()?.map(|key| tree.push_key(key));
            while member.is_some() {
                let peek = parser.peek()?;
                value(parser, peek, tree, depth + 1)?;
                member = parser.next_key()?.map(|key| tree.push_key(key));
            }
            tree.close();
        }
        _ => tree.push(Kind::Number, str::from_utf8(parser.next_number_bytes()?).unwrap_or_default()),
    }
    Ok(())
}
