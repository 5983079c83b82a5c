//! What a set of values needs of the field that holds them.

use serde::{Deserialize, Serialize};

use super::Scalar;
use super::date::Moment;
use super::number::{self, Digits};
use crate::definition::FieldType;

/// Something that one value's text shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// An empty string, which fits every type.
    Empty,
    /// Fits no type but Text.
    Text,
    Boolean,
    Integer,
    Decimal,
    /// A JSON string that holds a whole number.
    QuotedInteger,
    QuotedDecimal,
    Date,
    DateTime,
    /// A date and time with a zone.
    Zoned,
    /// A date and time with no zone.
    Local,
    /// A time other than midnight.
    TimeOfDay,
    /// .NET's `/Date(ms)/`.
    Epoch,
}

/// A summary of plain values. Once one of them is [`Spelling::Text`], later strings are only counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    /// How many values were not null.
    pub count: u64,
    /// The most digits before a number's point.
    pub digits: u32,
    /// The most digits after a number's point.
    pub scale: u32,
    spellings: u16,
}

impl Extent {
    #[inline]
    pub fn observe(&mut self, scalar: Scalar, text: &str) {
        self.count += u64::from(scalar != Scalar::Null);
        match scalar {
            Scalar::Null => {}
            Scalar::Boolean => self.add(Spelling::Boolean),
            Scalar::Integer => {
                self.add(Spelling::Integer);
                self.digits = self.digits.max((text.len() - usize::from(text.starts_with('-'))) as u32);
            }
            Scalar::Decimal => {
                self.add(Spelling::Decimal);
                if let Some(digits) = number::digits(text) {
                    self.widen(digits);
                }
            }
            Scalar::Quoted | Scalar::Bare if self.has(Spelling::Text) => {}
            Scalar::Quoted | Scalar::Bare => self.classify(text, scalar == Scalar::Quoted),
        }
    }

    fn classify(&mut self, text: &str, quoted: bool) {
        if text.is_empty() {
            self.add(Spelling::Empty);
        } else if let Some(digits) = number::digits(text).filter(|digits| !digits.exponent) {
            self.widen(digits);
            self.add(match (quoted, digits.fraction) {
                (true, 0) => Spelling::QuotedInteger,
                (true, _) => Spelling::QuotedDecimal,
                (false, 0) => Spelling::Integer,
                (false, _) => Spelling::Decimal,
            });
        } else if !quoted && matches!(text, "true" | "false") {
            self.add(Spelling::Boolean);
        } else if let Some(moment) = Moment::detect(text) {
            self.observe_moment(moment);
        } else {
            self.add(Spelling::Text);
        }
    }

    #[inline]
    fn observe_moment(&mut self, moment: Moment) {
        if !moment.has_time() {
            return self.add(Spelling::Date);
        }
        self.add(Spelling::DateTime);
        self.add(if moment.has_zone() { Spelling::Zoned } else { Spelling::Local });
        if !self.has(Spelling::TimeOfDay) && !moment.is_midnight() {
            self.add(Spelling::TimeOfDay);
        }
        if matches!(moment, Moment::Epoch(_)) {
            self.add(Spelling::Epoch);
        }
    }

    #[inline]
    fn widen(&mut self, digits: Digits) {
        self.digits = self.digits.max(digits.whole);
        self.scale = self.scale.max(digits.fraction);
    }

    #[inline]
    fn add(&mut self, spelling: Spelling) {
        self.spellings |= 1 << spelling as u8;
    }

    /// Whether any value was spelled so.
    #[inline]
    pub fn has(&self, spelling: Spelling) -> bool {
        self.spellings >> spelling as u8 & 1 == 1
    }

    /// Whether there is no value but empty strings.
    pub fn is_blank(&self) -> bool {
        self.spellings & !(1 << Spelling::Empty as u8) == 0
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.digits = self.digits.max(other.digits);
        self.scale = self.scale.max(other.scale);
        self.spellings |= other.spellings;
    }

    /// The narrowest type that holds every value. Quoted numbers are Text.
    pub fn kind(&self) -> FieldType {
        if self.has(Spelling::QuotedInteger) || self.has(Spelling::QuotedDecimal) {
            return FieldType::Text;
        }
        self.kind_if_unquoted()
    }

    /// The narrowest type that would hold every value if quoted numbers were numbers.
    pub fn kind_if_unquoted(&self) -> FieldType {
        let needs = [
            (Spelling::Text, FieldType::Text),
            (Spelling::Boolean, FieldType::Boolean),
            (Spelling::Integer, FieldType::Integer),
            (Spelling::QuotedInteger, FieldType::Integer),
            (Spelling::Decimal, FieldType::Decimal),
            (Spelling::QuotedDecimal, FieldType::Decimal),
            (Spelling::Date, FieldType::Date),
            (Spelling::DateTime, FieldType::DateTime),
        ];
        let kinds = needs.into_iter().filter(|(spelling, _)| self.has(*spelling)).map(|(_, kind)| kind);
        kinds.reduce(FieldType::widened).unwrap_or_default()
    }
}
