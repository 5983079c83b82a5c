//! The digits of a number's cell, measured and scaled without a float.

/// A JSON number, taken apart.
pub(super) struct Digits<'a> {
    negative: bool,
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: i64,
}

impl<'a> Digits<'a> {
    #[inline]
    pub fn of(cell: &'a str) -> Self {
        let run = |bytes: &'a [u8]| bytes.split_at(bytes.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let negative = cell.starts_with('-');
        let (whole, rest) = run(&cell.as_bytes()[usize::from(negative)..]);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), run);
        // An exponent too long to parse is out of every format's range, whatever its sign.
        let exponent = match rest.len() {
            0 => 0,
            length => cell[cell.len() - length..].get(1..).and_then(|text| text.parse().ok()).unwrap_or(i32::MAX),
        };
        Self { negative, whole: whole.strip_prefix(b"0").unwrap_or(whole), fraction, exponent: exponent.into() }
    }

    /// The places it takes before the decimal point, when written without an exponent.
    #[inline]
    pub fn whole_places(&self) -> u64 {
        (self.whole.len() as i64 + self.exponent).max(0) as u64
    }

    /// The places it takes after the decimal point, trailing zeros included.
    #[inline]
    pub fn scale(&self) -> u64 {
        (self.fraction.len() as i64 - self.exponent).max(0) as u64
    }

    /// The digits from the first that is not zero to the last.
    pub fn significant(&self) -> usize {
        let digits = || self.whole.iter().chain(self.fraction);
        let zeros = digits().take_while(|&&d| d == b'0').count() + digits().rev().take_while(|&&d| d == b'0').count();
        (self.whole.len() + self.fraction.len()).saturating_sub(zeros)
    }

    /// The number times ten to the `scale`, if that is whole and has at most 38 digits.
    #[inline]
    pub fn scaled(&self, scale: u64) -> Option<i128> {
        if self.scale() > scale || self.whole_places() + scale > 38 {
            return None;
        }
        let zeros = (scale as i64 + self.exponent - self.fraction.len() as i64) as u32;
        let digits = self.whole.iter().chain(self.fraction).map(|digit| digit - b'0');
        let size = match self.whole_places() + scale {
            ..=18 => i128::from(digits.fold(0, |size, digit| size * 10 + i64::from(digit)) * 10_i64.pow(zeros)),
            _ => digits.fold(0, |size, digit| size * 10 + i128::from(digit)) * 10_i128.pow(zeros),
        };
        Some(if self.negative { -size } else { size })
    }
}
