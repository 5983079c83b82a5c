//! The vocabulary of envelopes. Shape alone cannot tell a page of results from one invoice with its lines.
//!
//! Names are compared in lower case, without punctuation.

use super::syntax::{is_named_as_list, wraps};
use crate::names::words;
use crate::summary::{Shape, Summary};

/// Names that speak of the reply, and so show that their object is an envelope.
const TELLING: &str = "after before continuationtoken count currentpage cursor done endcursor hasmore hasmoreresults \
    hasnext hasnextpage incompleteresults islast istruncated itemcount itemsperpage lastpage limit marker maxkeys \
    maxresults maxscore more next nextcursor nextlink nextmarker nextoffset nextpage nextpagetoken nextpageurl \
    nextrecordsurl nexttoken nexturl numfound numfoundexact numberofelements offset ok page pageable pagecount \
    pageinfo pagenumber pages pagesize pagination paging perpage prev previous previouspage prevpage providername \
    recordcount requestid responseheader responsemetadata resultcount resultsperpage scrollid shards skip startat \
    startindex startposition success timedout took totalcount totalelements totalitems totalpages totalrecords \
    totalresults totalrows totalsize";
/// Names that are no business data, though a record may have them too.
const HARMLESS: &str = "apiversion authenticator context createdbefore datetimeutc elapsed error errors etag expand \
    exportedat exportedon extensions generated generatedat jsonapi jsonrpc lang lastupdatedbefore links message \
    messages meta msg schema warnings";
/// Names that an envelope and a business record share. They are stepped over only beside a telling name.
const AMBIGUOUS: &str = "campaignid code constraints empty first href id kind last listid metadata number object \
    query self size sort source start status statuscode time timestamp total type uri url version";
/// Lists under these names are a reply's results.
const RESULTS: &str = "content data edges embedded hits nodes records result results rows value";
/// Endings of the names of elements that only carry something.
const CARRIERS: &str = "batch body data dataset envelope export feed records response result results root rows";
/// What a `status` says of a reply.
const GOOD_STATUSES: &str = "200 ok success successful";

/// Feeds and bundles: the element's name or the object's type, and the member that the rest is a heading for.
const FEEDS: [(&str, &str); 9] = [
    ("Bundle", "entry"),
    ("channel", "item"),
    ("Envelope", "Body"),
    ("FeatureCollection", "features"),
    ("feed", "entry"),
    ("ListBucketResult", "Contents"),
    ("RDF", "item"),
    ("rss", "channel"),
    ("https://jsonfeed.org/version", "items"),
];

fn is_in(vocabulary: &str, name: &str) -> bool {
    let name = name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase());
    vocabulary.split(' ').any(|word| word.chars().eq(name.clone()))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Telling,
    Harmless,
    Ambiguous,
    Data,
}

fn meaning(member: &Shape) -> Meaning {
    let name = member.name.local.as_str();
    let is_list = member.repeats > 0 || member.rest.is_some();
    if is_list {
        // A graph's `links` and a mailbox's `messages` are data.
        let items = member.rest.as_deref().unwrap_or(member);
        let is_address = |inner: &Shape| is_in("href rel url", &inner.name.local);
        let is_links = is_in("link links", name) && items.members.iter().chain(&items.attributes).any(is_address);
        return if is_links || is_in("errors warnings", name) { Meaning::Harmless } else { Meaning::Data };
    }
    let is_good_status = is_in("code result status statuscode", name) && is_in(GOOD_STATUSES, &member.example);
    match name {
        _ if is_good_status || is_in(TELLING, name) || name.trim_start_matches('@').starts_with("odata.") => {
            Meaning::Telling
        }
        _ if is_in(HARMLESS, name) => Meaning::Harmless,
        _ if is_in(AMBIGUOUS, name) => Meaning::Ambiguous,
        _ => Meaning::Data,
    }
}

/// The name of the member that holds the entries, if `shape` is a feed.
fn entries(shape: &Shape) -> Option<&'static str> {
    let is_type = |member: &&Shape| matches!(member.name.local.as_str(), "type" | "resourceType" | "version");
    let types = shape.members.iter().filter(is_type).map(|member| member.example.as_str());
    let mut labels =
        types.map(|label| label.rsplit_once('/').map_or(label, |(start, _)| start)).chain([&*shape.name.local]);
    labels.find_map(|label| FEEDS.iter().find(|(feed, _)| *feed == label)).map(|(_, entries)| *entries)
}

/// The one member of `shape` that is not envelope, if stepping down to it passes over no business data.
pub(super) fn payload(shape: &Shape) -> Option<&Shape> {
    if let Some(member) = entries(shape).and_then(|name| shape.members.iter().find(|member| member.name.local == name))
    {
        return Some(member);
    }
    let mut data = shape.members.iter().filter(|member| meaning(member) == Meaning::Data);
    let payload = data.next().filter(|_| data.next().is_none() && shape.others.is_none() && shape.mixed == 0)?;

    let name = &shape.name.local;
    let is_carrier = words(name).last().is_some_and(|word| is_in(CARRIERS, word))
        || (is_named_as_list(name) && wraps(name, &payload.name.local, true));
    let attributes = if is_carrier { &[][..] } else { &shape.attributes };
    let around = || shape.members.iter().filter(|member| !std::ptr::eq(*member, payload)).chain(attributes);
    let having = |wanted| around().filter(move |member| meaning(member) == wanted);
    if having(Meaning::Data).next().is_some() {
        return None;
    }
    let records = payload.lengths.map_or(payload.count(), |(_, longest)| longest).to_string();
    let counts_records = around().any(|member| is_in("size total", &member.name.local) && member.example == records);
    let signs = having(Meaning::Telling).count() + usize::from(counts_records);
    let is_envelope = match around().find(|member| is_in("id number", &member.name.local)) {
        // An id most likely names a record, so it takes more to step over one.
        Some(_) => signs > 1 || having(Meaning::Telling).any(|member| is_in(GOOD_STATUSES, &member.example)),
        None => signs > 0 || is_carrier || (payload.lists > 0 && is_in(RESULTS, &payload.name.local)),
    };
    let is_versioned =
        |member: &Shape| shape.attributes.iter().any(|one| std::ptr::eq(one, member)) && member.name.local == "version";
    (is_envelope || having(Meaning::Ambiguous).all(is_versioned)).then_some(payload)
}

/// Whether the documents hold anything but envelope, or with `only_lists`, any list of such things.
pub(crate) fn holds_data(summary: &Summary, only_lists: bool) -> bool {
    fn within(shape: &Shape, only_lists: bool) -> bool {
        let is_data = |member: &&Shape| match entries(shape) {
            Some(entries) => member.name.local == entries,
            None => meaning(member) == Meaning::Data || member.name.local == "error",
        };
        let has_records = shape.repeats > 0 || shape.lengths.is_some_and(|(_, longest)| longest > 0);
        let has_value = !shape.values.is_blank() || (shape.members.is_empty() && !shape.attributes.is_empty());
        has_records
            || shape.others.is_some()
            || (has_value && !only_lists)
            || shape.members.iter().filter(is_data).any(|member| within(member, only_lists))
    }
    within(&summary.root, only_lists)
}
