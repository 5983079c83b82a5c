//! The words that services use for paging, in lower case and with only their letters.

pub const LINKS: [&str; 9] = [
    "odatanextlink",
    "nextlink",
    "nextrecordsurl",
    "nexturl",
    "nextpageurl",
    "nextpageuri",
    "nexthref",
    "nextpage",
    "next",
];
pub const CURSORS: [&str; 8] = [
    "endcursor",
    "nextcursor",
    "nextpagetoken",
    "nexttoken",
    "nextcontinuationtoken",
    "continuationtoken",
    "nextmarker",
    "nextpagecursor",
];
pub const HAS_MORE: [&str; 7] =
    ["hasmore", "hasnextpage", "hasnext", "hasmorepages", "morerecords", "moreitemsincollection", "istruncated"];
pub const TOTALS: [&str; 12] = [
    "totalitems",
    "totalcount",
    "totalsize",
    "totalresults",
    "totalrecords",
    "totalelements",
    "totalentries",
    "totalnumberofentries",
    "odatacount",
    "numfound",
    "nbhits",
    "totalhits",
];
/// These count the records only beside other paging values; an order has a total too.
pub const LOOSE_TOTALS: [&str; 3] = ["itemcount", "total", "items"];
pub const PAGES: [&str; 3] = ["page", "currentpage", "pagenumber"];
/// The first [`SURE_PAGE_COUNTS`] have no other meaning.
pub const PAGE_COUNTS: [&str; 6] = ["totalpages", "nbpages", "totalnumberofpages", "pagecount", "lastpage", "pages"];
pub const SURE_PAGE_COUNTS: usize = 3;
pub const PAGE_COUNT_HEADERS: [&str; 4] =
    ["x-wp-totalpages", "x-total-pages", "x-page-count", "x-pagination-page-count"];
/// Objects that hold the values of paging.
pub const WRAPPERS: [&str; 9] =
    ["meta", "metadata", "paging", "pagination", "page", "pageinfo", "cursor", "cursors", "links"];
/// DynamoDB's cursor, which is an object.
pub const LAST_KEY: &str = "lastevaluatedkey";
pub const OFFSETS: [&str; 5] = ["offset", "skip", "startat", "startindex", "start"];
pub const NEXT_OFFSETS: [&str; 2] = ["nextstart", "nextoffset"];
pub const SIZES: [&str; 5] = ["limit", "perpage", "hitsperpage", "pagesize", "maxresults"];
/// These are a page's size only in a request. In a reply they may count what it holds.
pub const ASKED_SIZES: [&str; 7] = ["count", "size", "top", "first", "take", "rows", "maxrecords"];
/// Starts the name of Azure's headers that hold a cursor.
pub const CONTINUATION: &str = "x-ms-continuation";
/// As compact JSON spells them within a record, each with the name to show.
pub const WITHIN_RECORD: [(&str, &str); 5] = [
    (r#""has_more":true"#, "has_more"),
    (r#""hasMore":true"#, "hasMore"),
    (r#""hasNextPage":true"#, "hasNextPage"),
    (r#"@odata.nextLink":""#, "@odata.nextLink"),
    (r#""nextRecordsUrl":""#, "nextRecordsUrl"),
];
