//! Numbers as text. None is ever held as a float.

use crate::diagnostic::{Diagnostic, Result, quoted};

/// The characters with which a source writes numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Separators {
    point: char,
    group: Option<char>,
}

impl Separators {
    /// The separators in a sample such as `1.234,5`.
    pub fn like(sample: &str) -> Result<Self> {
        let marks: Vec<char> = sample.chars().filter(|c| !c.is_ascii_digit()).collect();
        match marks[..] {
            // `1,234` could mean either.
            [point @ ('.' | ',')] if sample.rsplit(point).next().is_some_and(|fraction| fraction.len() != 3) => {
                Ok(Self { point, group: None })
            }
            [group, .., point @ ('.' | ',')] if group != point && !group.is_alphabetic() => {
                Ok(Self { point, group: Some(group) })
            }
            _ => Err(Diagnostic::error(format!("{} is not a number format", quoted(sample)))
                .with_remedy("write 1234.5 as the source would, such as `1.234,5`, `1,234.5` or `1 234,5`")),
        }
    }

    fn groups(self, c: char) -> bool {
        // Spreadsheets group with one of several spaces, which look alike.
        self.group.is_some_and(|group| group == c || group.is_whitespace() && c.is_whitespace())
    }
}

/// How many digits a number has on each side of its point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Digits {
    pub whole: u32,
    pub fraction: u32,
    pub exponent: bool,
}

/// The digits of `text`, if it is a number as JSON spells one.
#[inline]
pub(super) fn digits(text: &str) -> Option<Digits> {
    let run = |bytes: &[u8]| bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let unsigned = text.as_bytes().strip_prefix(b"-").unwrap_or(text.as_bytes());
    let whole = run(unsigned);
    if whole == 0 || (whole > 1 && unsigned[0] == b'0') {
        return None;
    }
    let (fraction, rest) = match &unsigned[whole..] {
        [b'.', rest @ ..] => (Some(run(rest)).filter(|&digits| digits > 0)?, &rest[run(rest)..]),
        rest => (0, rest),
    };
    let (whole, fraction) = (whole as u32, fraction as u32);
    match rest {
        [] => Some(Digits { whole, fraction, exponent: false }),
        [b'e' | b'E', b'+' | b'-', power @ ..] | [b'e' | b'E', power @ ..] => {
            if power.is_empty() || run(power) < power.len() {
                return None;
            }
            let shift = text[text.len() - rest.len() + 1..].parse::<i32>().unwrap_or(i32::MAX);
            let fraction = if shift == i32::MAX { u32::MAX } else { fraction.saturating_sub_signed(shift) };
            Some(Digits { whole: whole.saturating_add_signed(shift), fraction, exponent: true })
        }
        _ => None,
    }
}

/// `text` as a JSON number with the same digits.
#[inline]
pub(super) fn decimal<'a>(text: &'a str, separators: Option<Separators>, space: &'a mut String) -> Option<&'a str> {
    if separators.is_none() && digits(text).is_some() {
        return Some(text);
    }
    respell(text, separators.unwrap_or(Separators { point: '.', group: None }), space)
}

fn respell<'a>(text: &str, separators: Separators, space: &'a mut String) -> Option<&'a str> {
    let unsigned = text.strip_prefix(['-', '+', '−']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once(separators.point).unwrap_or((unsigned, ""));
    if !unsigned.starts_with(|c: char| c.is_ascii_digit()) && (!whole.is_empty() || fraction.is_empty()) {
        return None;
    }
    // A group mark in the wrong place is most likely another locale's decimal point. India groups by twos.
    let mut groups = whole.rsplit(|c| separators.groups(c)).map(str::len);
    if whole.contains(|c| separators.groups(c))
        && (whole.starts_with('0')
            || groups.next() != Some(3)
            || groups.next_back().is_none_or(|first| first > 3)
            || groups.any(|inner| !(2..=3).contains(&inner)))
    {
        return None;
    }
    if text.starts_with(['-', '−']) {
        space.push('-');
    }
    let significant = whole.trim_start_matches('0');
    if !significant.starts_with(|c: char| c.is_ascii_digit()) {
        space.push('0');
    }
    space.extend(significant.chars().filter(|&c| !separators.groups(c)));
    if separators.point != '.' && space.contains('.') {
        return None;
    }
    if !fraction.is_empty() {
        space.push('.');
        space.push_str(fraction);
    }
    digits(space).map(|_| space.as_str())
}

/// A JSON number without its fraction, if that is all zeros.
#[inline]
pub(super) fn whole(number: &str) -> Option<&str> {
    match number.bytes().position(|byte| matches!(byte, b'.' | b'e' | b'E')) {
        None => Some(number),
        Some(end) => {
            let fraction = number[end..].strip_prefix('.')?;
            fraction.bytes().all(|digit| digit == b'0').then(|| &number[..end])
        }
    }
}
