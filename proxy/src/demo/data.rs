//! The demo's replies, which can be written as JSON or XML and keep their keys in order and their trailing zeros.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use pleach_core::service::template::in_markup;

#[derive(Clone)]
pub enum Data {
    Text(String),
    /// A number or a flag, as it is to be written.
    Bare(String),
    List(Vec<Data>),
    Object(Vec<(&'static str, Data)>),
}

macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => { Data::Object(vec![$(($key, Data::from($value))),*]) };
}
pub(super) use object;

pub fn money(pence: usize) -> Data {
    Data::Bare(format!("{}.{:02}", pence / 100, pence % 100))
}

/// An id in the shape of a GUID, the same on every run.
pub fn guid(kind: u16, number: usize) -> String {
    format!("{:08x}-{kind:04x}-4000-8000-{number:012x}", (number as u32 + 1).wrapping_mul(0x9e37_79b9))
}

impl Data {
    /// The text of a plain member.
    pub fn get(&self, key: &str) -> Option<&str> {
        let Self::Object(members) = self else { return None };
        match members.iter().find(|(name, _)| *name == key)? {
            (_, Self::Text(text) | Self::Bare(text)) => Some(text),
            _ => None,
        }
    }

    pub fn into_json(self, status: StatusCode) -> Response {
        (status, [(header::CONTENT_TYPE, "application/json; charset=utf-8")], self.json()).into_response()
    }

    pub fn into_xml(self) -> Response {
        ([(header::CONTENT_TYPE, "text/xml; charset=utf-8")], self.xml("Response")).into_response()
    }

    fn json(&self) -> String {
        match self {
            // As .NET writes it.
            Self::Text(text) => serde_json::Value::from(text.as_str()).to_string().replace('/', "\\/"),
            Self::Bare(text) => text.clone(),
            Self::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(Self::json)).join(",")),
            Self::Object(members) => {
                let members = members.iter().map(|(key, value)| format!("\"{key}\":{}", value.json()));
                format!("{{{}}}", Vec::from_iter(members).join(","))
            }
        }
    }

    fn xml(&self, name: &str) -> String {
        let content = match self {
            Self::Text(text) | Self::Bare(text) => in_markup(text),
            Self::List(items) => items.iter().map(|item| item.xml(name.strip_suffix('s').unwrap_or("Item"))).collect(),
            Self::Object(members) => members.iter().map(|(key, value)| value.xml(key)).collect(),
        };
        format!("<{name}>{content}</{name}>")
    }
}

impl From<&str> for Data {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Data {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<usize> for Data {
    fn from(number: usize) -> Self {
        Self::Bare(number.to_string())
    }
}

impl From<bool> for Data {
    fn from(flag: bool) -> Self {
        Self::Bare(flag.to_string())
    }
}

impl From<Vec<Self>> for Data {
    fn from(items: Vec<Self>) -> Self {
        Self::List(items)
    }
}
