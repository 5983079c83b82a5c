//! A successful reply that is nothing but a message. That is data only to those who read the message.

use super::complaint::{ALL_WELL, REPORTS, is_named, reads};
use crate::diagnostic::quoted;
use crate::input::Document;
use crate::path::{Member, OwnedTree, Tree};

const NAMES: [&str; 4] = ["message", "msg", "note", "information"];
/// Ways of saying that all went well, or that there is nothing to give.
const HARMLESS: [&str; 7] = ["success", "not found", "no record", "no result", "no match", "no data", "no such"];
const MAX_BYTES: u64 = 4 << 10;

pub struct Remark {
    /// The reply's address and its words.
    pub said: String,
    /// Whether a code beside it makes it an error.
    pub has_code: bool,
}

impl Remark {
    pub fn of(reply: &Document) -> Option<Self> {
        Self::in_tree(OwnedTree::of(if_short(reply)?).ok()?.tree(), reply)
    }

    /// For a `reply` that has already been parsed into `tree`.
    pub fn in_tree(tree: &Tree, reply: &Document) -> Option<Self> {
        let name = &if_short(reply)?.name;
        let members = tree.members(tree.outermost());
        let node = |member: &Member| member.nodes.first().copied().filter(|_| !member.is_list);
        let is_report = |member: &Member| is_named(member, &NAMES) || is_named(member, &REPORTS);
        let is_null = |member: &Member| !member.is_list && member.nodes.is_empty();
        let message = node(members.iter().find(|member| is_named(member, &NAMES))?)?;
        let text = tree.plain_text(message)?;
        let is_harmless =
            reads(tree, message, &ALL_WELL) || HARMLESS.iter().any(|words| text.to_lowercase().contains(words));
        let code = members.iter().find(|member| is_named(member, &["code"])).and_then(node);
        (!is_harmless && members.iter().all(|member| is_report(member) || is_null(member))).then(|| Self {
            said: format!("{name} says {}", quoted(&text)),
            has_code: code.is_some_and(|code| !reads(tree, code, &ALL_WELL)),
        })
    }
}

fn if_short(reply: &Document) -> Option<&Document> {
    Some(reply).filter(|reply| reply.size() <= MAX_BYTES)
}
