//! What one reply tells a pager.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};

use super::signs::{Extent, More, Signs, truth};
use super::{Paging, PagingKind, link};
use crate::definition::{Format, Namespaces};
use crate::diagnostic::{Diagnostic, Result};
use crate::path::{Node, Path, Role, Tree};
use crate::service::complaint::Complaint;
use crate::service::outline::{Outline, simplified};
use crate::service::{Dialect, Reply, Request, failure};

/// The facts of one page.
#[derive(Default)]
pub struct Page {
    /// The path to its records, if it has a list.
    pub records: Option<String>,
    pub count: u64,
    /// A digest of its records. The envelope is left out, since its id and time differ on each reply.
    pub digest: u64,
    /// With a pager, a digest of each record.
    pub record_digests: Vec<u64>,
    /// Whether its records have ids of their own.
    pub has_ids: bool,
    /// A digest of its other lists, if they hold anything.
    pub others: Option<u64>,
    /// The cursor or link to the next page, and whether JSON had it in quotes.
    pub next: Option<(String, bool)>,
    /// What the pager's `has_more` or `done` says.
    pub has_more: Option<bool>,
    /// What the pager's `total` says.
    pub stated_total: Option<u64>,
    /// That, or else a total under one of its usual names.
    pub total: Option<u64>,
    pub extent: Extent,
    pub more: Option<More>,
    pub complaint: Option<Complaint>,
    /// Whether it is a single thing, with values but no list.
    pub is_single: bool,
    /// Whether it has a message where the earlier pages had their list.
    pub is_message: bool,
    /// With no pager, the lists that are empty in every record.
    pub hollow: Vec<String>,
}

/// What is known before a reply is looked at.
pub struct Inspection<'a> {
    pub request: &'a Request,
    pub paging: &'a Paging,
    pub namespaces: &'a Namespaces,
    pub dialect: &'a Dialect,
    /// The path to the records, once it is settled.
    pub records: Option<&'a str>,
    /// The records on the earlier pages, if the read began with the first.
    pub received: Option<u64>,
}

impl Inspection<'_> {
    /// What the headers alone tell.
    pub fn unparsed(&self, reply: &Reply) -> Page {
        let signs = Signs { head: &reply.head, method: self.request.method, outline: None, last_id: None };
        let link = link::next(&reply.head).filter(|_| self.paging.kind == PagingKind::LinkHeader);
        Page { next: link.map(|link| (link.into(), true)), more: signs.next_page(), ..Page::default() }
    }

    pub fn page(&self, reply: &Reply, format: Format) -> Result<Page> {
        let text = reply.body.text()?;
        let tree = Tree::parse(format, &reply.head.url, &text)?;
        let outline = Outline::of(&tree, format, &reply.head.url);
        if failure::is_disguised(self.request, &tree, format, &outline) {
            return Err(failure::of(self.request, reply, self.dialect));
        }
        let parse = |text: &str, role| Path::parse(format, text, self.namespaces, role);
        let value = |path: &Option<String>| -> Result<Option<(String, bool)>> {
            let Some(path) = path else { return Ok(None) };
            let found = tree.first_value(&parse(path, Role::Field)?, tree.root()).unwrap_or_default();
            Ok(found
                .text
                .filter(|text| !text.is_empty())
                .map(|text| (text.into(), found.quoted || format == Format::Xml)))
        };
        let object = |path: &Option<String>| {
            let path = parse(path.as_ref().filter(|_| format == Format::Json)?, Role::Query).ok()?;
            tree.query(&path, tree.root()).next().filter(|json| json.starts_with("{\"")).map(|json| (json, false))
        };
        let digests_of = |path: &str| -> Result<Vec<u64>> {
            let path = parse(path, Role::Records)?;
            let records = tree.roots().into_iter().flat_map(|root| tree.query(&path, root));
            Ok(records.map(|record| BuildHasherDefault::<DefaultHasher>::default().hash_one(record)).collect())
        };

        let mut page = self.unparsed(reply);
        page.records = self.records.or(outline.records().map(|list| list.path.as_str())).map(Into::into);
        let (mut own, mut others, mut other_count) = (DefaultHasher::new(), DefaultHasher::new(), 0);
        if let Some(records) = &page.records {
            let digests = digests_of(records)?;
            digests.hash(&mut own);
            page.count = digests.len() as u64;
            if self.paging.kind != PagingKind::None {
                let list = outline.lists.iter().find(|list| list.path == *records).or(outline.records());
                page.has_ids = list.and_then(|list| list.items.first()).is_some_and(|one| has_id(&tree, *one, records));
                page.record_digests = digests;
            }
            for list in outline.data_lists().filter(|list| self.paging.records.is_none() && list.path != *records) {
                other_count += digests_of(&list.path)?.iter().map(|digest| digest.hash(&mut others)).count();
            }
        }
        (page.digest, page.others) = (own.finish(), (other_count > 0).then(|| others.finish()));
        page.is_single = page.records.is_none() && !outline.values.is_empty();
        page.complaint = Complaint::of(&tree, format, page.records.as_deref());
        page.is_message = self.paging.records.is_none()
            && outline.lists.is_empty()
            && outline.value(&["error", "errormessage", "message"]).is_some();

        if let (PagingKind::None, Some(list)) = (self.paging.kind, outline.records()) {
            page.hollow = hollow_lists(&tree, &list.items);
        }

        let flag = |path| Ok::<_, Diagnostic>(value(path)?.and_then(|(text, _)| truth(&text)));
        page.has_more = flag(&self.paging.has_more)?.or(flag(&self.paging.done)?.map(|done| !done));
        page.stated_total = value(&self.paging.total)?.and_then(|(text, _)| text.parse().ok());
        if matches!(self.paging.kind, PagingKind::Cursor | PagingKind::NextUrl) {
            page.next = value(&self.paging.path)?.filter(|(text, quoted)| *quoted || text != "false");
        }
        if self.paging.kind == PagingKind::Cursor && page.next.is_none() {
            page.next = object(&self.paging.path);
        }

        let last_id = page.records.as_ref().map(|records| format!("{records}[-1]/id"));
        let signs = Signs {
            head: &reply.head,
            method: self.request.method,
            outline: page.records.is_some().then_some(&outline),
            last_id: last_id.filter(|path| value(&Some(path.clone())).is_ok_and(|id| id.is_some())),
        };
        page.total = page.stated_total.or(signs.total().filter(|_| page.records.is_some()).map(|(total, _)| total));
        page.more = signs.more(self.received.filter(|_| page.records.is_some()).map(|received| received + page.count));
        if self.received == Some(0) && page.records.is_some() {
            page.extent = signs.extent();
            page.more = page.more.or_else(|| signs.more_than_one_page());
        }
        Ok(page)
    }
}

/// Whether `record` has an id that is its own, as `InvoiceID` is in the list `Invoices` and `ContactID` is not.
fn has_id(tree: &Tree, record: Node, list: &str) -> bool {
    let list = simplified(list.rsplit(['/', ':']).next().unwrap_or_default());
    tree.members(record).iter().map(|member| simplified(member.name)).any(|name| {
        ["uuid", "guid", "sid"].contains(&name.as_str())
            || name.strip_suffix("id").is_some_and(|of| list.starts_with(of))
    })
}

fn hollow_lists(tree: &Tree, records: &[Node]) -> Vec<String> {
    let empty = |record: &Node| {
        let lists = tree.members(*record).into_iter().filter(|member| member.is_list && member.nodes.is_empty());
        lists.map(|list| list.name).collect::<HashSet<_>>()
    };
    let mut names = records.first().filter(|_| records.len() > 1).map(empty).unwrap_or_default();
    for record in records {
        if !names.is_empty() {
            names = &names & &empty(record);
        }
    }
    BTreeSet::from_iter(names).into_iter().map(Into::into).collect()
}
