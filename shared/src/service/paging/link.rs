//! The `Link` header. A link may hold commas and semicolons, so it is found by its angle brackets.

use crate::service::Head;

/// The target of the link whose relation is `next`.
pub fn next(head: &Head) -> Option<&str> {
    let mut headers = head.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("link"));
    headers.find_map(|(_, value)| {
        let mut rest = value.as_str();
        loop {
            let (target, after) = rest.split_once('<')?.1.split_once('>')?;
            let parameters = unquoted_split(after, ',').next().unwrap_or_default();
            if unquoted_split(parameters, ';').any(is_next) {
                return Some(target.trim());
            }
            rest = &after[parameters.len()..];
        }
    })
}

fn unquoted_split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut quoted, mut escaped) = (false, false);
    text.split(move |c| {
        quoted ^= c == '"' && !escaped;
        escaped = quoted && !escaped && c == '\\';
        c == separator && !quoted
    })
}

fn is_next(parameter: &str) -> bool {
    parameter.split_once('=').is_some_and(|(name, relations)| {
        name.trim().eq_ignore_ascii_case("rel")
            && relations.split(['"', '\'', ' ', '\t']).any(|relation| relation.eq_ignore_ascii_case("next"))
    })
}
