//! Looking at sixteen bytes at once.

use wide::u8x16;

/// The byte at `at`, or zero past the end. No syntax allows a zero, so the end needs no check of its own.
#[inline(always)]
pub(super) fn peek(bytes: &[u8], at: usize) -> u8 {
    bytes.get(at).copied().unwrap_or(0)
}

/// Sixteen bytes from `at`, with zeros past the end.
#[inline(always)]
fn load(bytes: &[u8], at: usize) -> u8x16 {
    match bytes.get(at..at + 16).and_then(|chunk| <[u8; 16]>::try_from(chunk).ok()) {
        Some(chunk) => u8x16::from_array(chunk),
        None => load_tail(bytes, at),
    }
}

#[cold]
#[inline(never)]
fn load_tail(bytes: &[u8], at: usize) -> u8x16 {
    u8x16::from_array(std::array::from_fn(|index| peek(bytes, at + index)))
}

/// The first byte from `at` that `stops` picks. It must pick zero, so that the search ends with the bytes.
#[inline(always)]
pub(super) fn find(bytes: &[u8], mut at: usize, stops: impl Fn(u8x16) -> u8x16) -> usize {
    loop {
        let mask = stops(load(bytes, at)).to_bitmask();
        if mask != 0 {
            return at + mask.trailing_zeros() as usize;
        }
        at += 16;
    }
}

#[inline(always)]
pub(super) fn is(chunk: u8x16, byte: u8) -> u8x16 {
    chunk.simd_eq(u8x16::splat(byte))
}

#[inline(always)]
pub(super) fn is_control(chunk: u8x16) -> u8x16 {
    chunk.min(u8x16::splat(0x1f)).simd_eq(chunk)
}

#[inline(always)]
pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t')
}

#[inline(always)]
pub(super) fn skip_space(bytes: &[u8], at: usize) -> usize {
    if peek(bytes, at) > b' ' {
        return at;
    }
    find(bytes, at, |chunk| !(is(chunk, b' ') | is(chunk, b'\n') | is(chunk, b'\r') | is(chunk, b'\t')))
}

/// How a key or tag was last written, with the space around it. Records mostly repeat it byte for byte.
pub(super) struct Pattern {
    head: [u8x16; 2],
    /// One bit for each byte of `head` that counts.
    mask: u32,
    length: u32,
    tail: Box<[u8]>,
}

impl Pattern {
    const HEAD: usize = 32;
    const LONGEST: usize = 512;

    /// A pattern that nothing matches, since UTF-8 has no such byte.
    pub fn never() -> Self {
        Self::new(&[0xff])
    }

    pub fn new(text: &[u8]) -> Self {
        if text.len() > Self::LONGEST {
            return Self::never();
        }
        let (head, tail) = text.split_at(text.len().min(Self::HEAD));
        let mut padded = [0; Self::HEAD];
        padded[..head.len()].copy_from_slice(head);
        let mask = ((1u64 << head.len()) - 1) as u32;
        Self { head: [load(&padded, 0), load(&padded, 16)], mask, length: text.len() as u32, tail: tail.into() }
    }

    /// Where the pattern ends, if it stands at `at`. Near the end of `bytes` it may be missed.
    #[inline(always)]
    pub fn after(&self, bytes: &[u8], at: usize) -> Option<usize> {
        let head = bytes.get(at..at + Self::HEAD)?;
        let same = |half: usize| load(head, half * 16).simd_eq(self.head[half]).to_bitmask();
        let end = at + self.length as usize;
        let matches = (same(0) | same(1) << 16) & self.mask == self.mask
            && (self.tail.is_empty() || bytes.get(at + Self::HEAD..end) == Some(&self.tail));
        matches.then_some(end)
    }
}
