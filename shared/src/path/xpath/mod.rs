//! XPath 1.0, the path language for XML.

mod functions;
mod parse;
pub(super) mod syntax;

pub(super) use parse::parse;

/// The namespace that the prefix `xml` always stands for.
const XML_NAMESPACE: &str = roxmltree::NS_XML_URI;
