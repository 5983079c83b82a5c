//! An error that a service reports beside its data, or in place of it, under a successful status.

use super::failure;
use super::outline::simplified;
use crate::definition::Format;
use crate::path::{Member, Node, Tree};

/// Members that go on with the envelope.
const WRAPPERS: [&str; 4] = ["meta", "metadata", "response", "header"];
/// Members that tell how a request went, and are not what it asked for.
pub(super) const REPORTS: [&str; 10] =
    ["ack", "time", "status", "statuscode", "code", "ok", "success", "requestid", "timestamp", "meta"];
/// What services put under `error` when there is none.
pub(super) const ALL_WELL: [&str; 8] = ["", "false", "0", "200", "ok", "none", "success", "noerror"];
/// Flags with which a search says that it gave up: GitHub's, Elasticsearch's and Google Drive's.
const CUT_SHORT: [&str; 3] = ["incompleteresults", "timedout", "incompletesearch"];
const MAX_DEPTH: usize = 4;

pub struct Complaint {
    /// In the service's words, if it has any.
    pub message: String,
    /// Whether the reply holds nothing else.
    pub is_alone: bool,
    /// Whether it stands beside an `id`, as the error of a job or a payment does.
    pub is_of_a_resource: bool,
}

impl Complaint {
    /// `records` is the path to the reply's records, which may themselves be called `errors`.
    pub fn of(tree: &Tree, format: Format, records: Option<&str>) -> Option<Self> {
        let mut holders = vec![tree.root()];
        if format == Format::Xml {
            holders.extend(tree.members(tree.root()).iter().flat_map(|member| member.nodes.first()));
        }
        let top = tree.members(*holders.last()?);
        let wrappers = top.iter().filter(|member| !member.is_list && is_named(member, &WRAPPERS));
        holders.extend(wrappers.flat_map(|member| member.nodes.first()));

        let text_is = |member: &Member, words: &[&str]| member.nodes.iter().any(|node| reads(tree, *node, words));
        let is_data = |member: &Member| match records {
            Some(path) => path.split('/').any(|step| step == member.step),
            None => member.is_list && member.nodes.iter().all(|node| has_id(&tree.members(*node))),
        };
        let is_cut_short = |member: &Member| is_named(member, &CUT_SHORT) && text_is(member, &["true"]);
        let complains = |member: &Member| match simplified(member.name).as_str() {
            "error" | "errors" | "errormessage" | "errormessages" | "fault" => {
                !is_data(member) && member.nodes.iter().any(|node| says_something(tree, *node, 0))
            }
            "status" | "statuscode" | "ack" => {
                text_is(member, &["error", "fail", "failure"])
                    || !member.is_list && member.nodes.iter().any(|node| is_http_error(tree, *node))
            }
            "ok" | "success" => text_is(member, &["false"]),
            _ => is_cut_short(member),
        };
        let members = holders.iter().map(|holder| tree.members(*holder)).find(|all| all.iter().any(complains))?;
        let is_report = |member: &Member| failure::is_word(member.name) || is_named(member, &REPORTS);
        let is_blank = |member: &Member| !member.nodes.iter().any(|node| says_something(tree, *node, 0));
        let flag = members.iter().find(|member| is_cut_short(member)).map(|flag| format!("`{}`", flag.name));
        Some(Self {
            is_alone: top.iter().all(|member| is_report(member) || is_blank(member)),
            is_of_a_resource: has_id(&members),
            message: flag.unwrap_or_else(|| failure::words_of(tree, members)),
        })
    }
}

pub(super) fn is_named(member: &Member, names: &[&str]) -> bool {
    names.contains(&simplified(member.name).as_str())
}

fn has_id(members: &[Member]) -> bool {
    members.iter().any(|member| is_named(member, &["id"]))
}

pub(super) fn reads(tree: &Tree, node: Node, words: &[&str]) -> bool {
    tree.plain_text(node).is_some_and(|text| words.contains(&text.to_lowercase().replace([' ', '_'], "").as_str()))
}

fn is_http_error(tree: &Tree, node: Node) -> bool {
    tree.plain_text(node).is_some_and(|text| matches!(text.parse(), Ok(400..600)))
}

fn says_something(tree: &Tree, node: Node, depth: usize) -> bool {
    let members = tree.members(node);
    let is_well = |member: &Member| {
        is_named(member, &["code"]) && member.nodes.iter().any(|code| reads(tree, *code, &ALL_WELL[1..]))
    };
    let mut within = members.iter().flat_map(|member| &member.nodes);
    tree.plain_text(node).is_some() && !reads(tree, node, &ALL_WELL)
        || !members.iter().any(is_well)
            && within.any(|node| depth == MAX_DEPTH || says_something(tree, *node, depth + 1))
}
