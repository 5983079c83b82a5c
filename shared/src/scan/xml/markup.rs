//! Comments, CDATA sections, processing instructions, and the DOCTYPE with its entities.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::text::{Reference, forbidden, reference, with_line_feeds};
use super::{Pass, Scanner, WEB_PAGE, tag};
use crate::input::View;
use crate::scan::bytes::{is_space, peek, skip_space};
use crate::scan::{Fault, Visitor};

/// Entities may add this many times the document's size, and [`FREE_EXPANSION`] on top.
const EXPANSION_FACTOR: u64 = 10;
const FREE_EXPANSION: u64 = 1 << 20;
const MAX_ENTITY_DEPTH: u32 = 10;

pub(super) struct Entities {
    /// An external entity has no text.
    declared: HashMap<String, Option<Arc<str>>>,
    allowance: u64,
    depth: u32,
}

impl Entities {
    pub fn new(document_size: u64) -> Self {
        let allowance = document_size.saturating_mul(EXPANSION_FACTOR).saturating_add(FREE_EXPANSION);
        Self { declared: HashMap::new(), allowance, depth: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.declared.is_empty()
    }

    /// The text of an entity referred to at `at`, counted against the limits until [`leave`](Self::leave).
    pub fn enter(&mut self, name: &str, at: usize) -> Result<Arc<str>, Fault> {
        let refuse = |message: String, remedy| Err(Fault::lasting(at, message, remedy));
        let text = match self.declared.get(name) {
            Some(Some(text)) => text.clone(),
            Some(None) => {
                let message = format!("the entity `{name}` is in another file, and Pleach fetches none");
                return refuse(message, "put its text in place of the reference");
            }
            None => {
                let remedy =
                    "write the character itself or by number, as `&#160;` for `&nbsp;`; an outside DTD is not read";
                return refuse(format!("the entity `{name}` is not declared in the document"), remedy);
            }
        };
        self.depth += 1;
        if self.depth > MAX_ENTITY_DEPTH {
            let message = format!("entities are nested deeper than the limit of {MAX_ENTITY_DEPTH} levels");
            return refuse(message, "check that no entity refers to itself");
        }
        let Some(left) = self.allowance.checked_sub(text.len() as u64 + 1) else {
            let message = format!("entities expand past the limit of {EXPANSION_FACTOR} times the document's size");
            return refuse(message, "check where the document came from, since such files are made to stall readers");
        };
        self.allowance = left;
        Ok(text)
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    /// Appends the attribute value in `range` to `target`, with references replaced and line ends as spaces.
    pub fn decode_attribute(&mut self, text: &str, range: Range<usize>, target: &mut String) -> Result<(), Fault> {
        let mut at = range.start;
        while let Some(length) = text.as_bytes()[at..range.end].iter().position(|&byte| byte == b'&' || byte < b' ') {
            let stop = at + length;
            target.push_str(&text[at..stop]);
            at = stop + 1;
            match text.as_bytes()[stop] {
                b'&' => {
                    let (reference, after) = reference(text, stop).map_err(Fault::into_lasting)?;
                    at = after;
                    match reference {
                        Reference::Character(character) => target.push(character),
                        Reference::Entity(name) => {
                            let inner = self.enter(name, stop)?;
                            self.decode_attribute(&inner, 0..inner.len(), target)
                                .map_err(|fault| fault.moved_to(stop))?;
                            self.leave();
                        }
                    }
                }
                b'\r' if peek(text.as_bytes(), at) == b'\n' => {}
                byte if is_space(byte) => target.push(' '),
                _ => return Err(forbidden(text, stop)),
            }
        }
        target.push_str(&text[at..range.end]);
        Ok(())
    }

    /// Reads the DOCTYPE that starts at `at`, and returns its end. Only entities matter in it.
    fn read_doctype(&mut self, text: &str, at: usize) -> Result<usize, Fault> {
        let bytes = text.as_bytes();
        let mut at = unquoted(text, at, b"[>")?;
        if bytes[at] == b'>' {
            return Ok(at + 1);
        }
        at += 1;
        loop {
            at = skip_space(bytes, at);
            at = match &bytes[at..] {
                [b']', ..] => return Ok(unquoted(text, at, b">")? + 1),
                [b'%', ..] => past(text, at, ";")?,
                [b'<', b'?', ..] => past(text, at, "?>")?,
                [b'<', b'!', b'-', b'-', ..] => past(text, at + 4, "-->")?,
                [b'<', b'!', rest @ ..] => {
                    let end = unquoted(text, at, b">")?;
                    if rest.starts_with(b"ENTITY") {
                        self.declare(&text[..=end], skip_space(bytes, at + "<!ENTITY".len()))?;
                    }
                    end + 1
                }
                _ => return Err(tag::unexpected(text, at, "a declaration or `]`")),
            };
        }
    }

    fn declare(&mut self, text: &str, at: usize) -> Result<(), Fault> {
        if text[at..].starts_with('%') {
            return Ok(());
        }
        let name = tag::name(text, at)?;
        let mut at = skip_space(text.as_bytes(), at + name.len());
        let mut value = None;
        if let quote @ (b'"' | b'\'') = text.as_bytes()[at] {
            // Numbered references are replaced now, and named ones where the entity is used.
            let value = value.insert(String::new());
            at += 1;
            let end = text[at..].find(char::from(quote)).map_or(at, |length| at + length);
            while let Some(length) = text[at..end].find("&#") {
                value.push_str(&with_line_feeds(&text[at..at + length]));
                let (reference, after) = reference(text, at + length)?;
                if let Reference::Character(character) = reference {
                    value.push(character);
                }
                at = after;
            }
            value.push_str(&with_line_feeds(&text[at..end]));
        }
        self.declared.entry(name.into()).or_insert(value.map(Into::into));
        Ok(())
    }
}

impl Scanner {
    /// Visits what starts with `<!` or `<?` at `start`, and returns its end.
    #[inline(never)]
    pub(super) fn markup<V: Visitor>(
        &mut self,
        view: View,
        from: usize,
        start: usize,
        pass: &mut Pass<V>,
    ) -> Result<usize, Fault> {
        const CDATA: &str = "<![CDATA[";
        let (text, rest) = (view.text, &view.text[start..]);
        let in_prolog = self.open.len() == 1 && self.frame().siblings.count == 0;
        let end = if rest.starts_with("<?") {
            past(text, start + 2, "?>")?
        } else if rest.starts_with("<!--") {
            past(text, start + 4, "-->")?
        } else if rest.starts_with(CDATA) && self.open.len() > 1 {
            let end = past(text, start, "]]>")?;
            self.indent(view, from..start, pass);
            pass.visitor.text(&with_line_feeds(&text[start + CDATA.len()..end - "]]>".len()]));
            return Ok(end);
        } else if rest.starts_with("<!DOCTYPE") && in_prolog {
            self.entities.read_doctype(text, start)?
        } else if rest.get(..14).is_some_and(|word| word.eq_ignore_ascii_case("<!doctype html")) {
            return Err(Fault::new(start, "the document is HTML", WEB_PAGE));
        } else {
            return Err(tag::unexpected(text, start + 1, "a name, a comment or CDATA"));
        };
        self.indent(view, from..start, pass);
        pass.visitor.gap(&text[start..end]);
        Ok(end)
    }
}

/// The end of the first `closer` from `at`.
fn past(text: &str, at: usize, closer: &str) -> Result<usize, Fault> {
    let rest = &text.as_bytes()[at..];
    let length = memchr::memmem::find(rest, closer.as_bytes());
    let length = length.ok_or_else(|| tag::unexpected(text, text.len(), &format!("`{closer}`")))?;
    let is_forbidden = |byte: u8| byte < b' ' && !is_space(byte);
    // With no early exit, the usual case is checked many bytes at a time.
    if rest[..length].iter().fold(false, |any, &byte| any | is_forbidden(byte)) {
        return Err(forbidden(text, at + rest.iter().take_while(|&&byte| !is_forbidden(byte)).count()));
    }
    Ok(at + length + closer.len())
}

/// The first of `stops` from `at` that is not within quotes.
fn unquoted(text: &str, mut at: usize, stops: &[u8]) -> Result<usize, Fault> {
    loop {
        at = match text.as_bytes().get(at) {
            None => return Err(tag::unexpected(text, at, "`>`")),
            Some(byte) if stops.contains(byte) => return Ok(at),
            Some(b'"') => past(text, at + 1, "\"")?,
            Some(b'\'') => past(text, at + 1, "'")?,
            Some(_) => at + 1,
        };
    }
}
