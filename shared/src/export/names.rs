//! Names that obey a format's rules and differ from each other.

use std::collections::HashMap;

/// Hands out names that differ by more than letter case.
pub(super) struct Names {
    /// Each name in lower case, with the last number tried after it.
    taken: HashMap<String, usize>,
    limit: usize,
    size_of: fn(char) -> usize,
}

impl Names {
    /// For names of at most `limit` in all, where `size_of` measures a character.
    pub fn limited(limit: usize, size_of: fn(char) -> usize) -> Self {
        Self { taken: HashMap::new(), limit, size_of }
    }

    pub fn unlimited() -> Self {
        Self::limited(usize::MAX, |_| 1)
    }

    #[must_use]
    pub fn without(mut self, reserved: &[&str]) -> Self {
        self.taken.extend(reserved.iter().map(|name| (name.to_lowercase(), 1)));
        self
    }

    /// `wanted` if it is free and short enough, or else as much of it as fits, numbered if need be.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut name = self.shortened(wanted, self.limit);
        let stem = name.to_lowercase();
        while self.taken.contains_key(&name.to_lowercase()) {
            let suffix = format!("_{}", self.taken.entry(stem.clone()).and_modify(|number| *number += 1).or_insert(2));
            name = self.shortened(wanted, self.limit - suffix.len()) + &suffix;
        }
        self.taken.insert(name.to_lowercase(), 1);
        name
    }

    /// Cuts from the middle, because flattened names share their start and differ at their end.
    fn shortened(&self, name: &str, limit: usize) -> String {
        if name.chars().map(self.size_of).sum::<usize>() <= limit {
            return name.into();
        }
        let bytes_within = |characters: &mut dyn Iterator<Item = char>, mut room: usize| -> usize {
            let fits = |c: &char| room.checked_sub((self.size_of)(*c)).map(|left| room = left).is_some();
            characters.take_while(fits).map(char::len_utf8).sum()
        };
        let head = bytes_within(&mut name.chars(), (limit - 1) / 2);
        let tail = bytes_within(&mut name.chars().rev(), limit / 2);
        format!("{}~{}", &name[..head], &name[name.len() - tail..])
    }
}

/// `name` with `_` for each control character and each that is `forbidden`; never empty.
pub(super) fn legal(name: &str, forbidden: impl Fn(char) -> bool) -> String {
    if name.is_empty() { "_".into() } else { name.replace(|c: char| c.is_control() || forbidden(c), "_") }
}
