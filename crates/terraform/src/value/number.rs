use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use bigdecimal::{BigDecimal, ToPrimitive};

/// Bounds the digits of a number written in full, so that `1e999999999` cannot exhaust memory.
const MAX_DIGITS: usize = 4096;

/// An exact decimal number, or an infinity.
///
/// A float stands for its shortest decimal text, so `0.1` is one number whether it travelled as
/// text or as a float.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Number(Repr);

/// Each number has one representation, which makes the derived `Eq` and `Hash` right.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Repr {
    Integer(i64),
    Decimal(Box<BigDecimal>),
    Infinite { negative: bool },
}

/// The text or float is not a number that Terraform can hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NumberError {
    /// It is no decimal number at all.
    #[error("something other than a number")]
    Malformed,
    /// Written without an exponent, it would be too long.
    #[error("a number of more than {MAX_DIGITS} digits")]
    TooLong,
}

impl Number {
    /// The number as an `i64`, if it is whole and fits.
    pub fn as_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Integer(integer) => Some(integer),
            _ => None,
        }
    }

    /// Whether the number is neither infinity.
    pub fn is_finite(&self) -> bool {
        !matches!(self.0, Repr::Infinite { .. })
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Integer(integer) => *integer as f64,
            // The standard parser rounds correctly, which arithmetic on the digits would not.
            Repr::Decimal(decimal) => decimal.to_string().parse().unwrap_or(f64::NAN),
            Repr::Infinite { negative: false } => f64::INFINITY,
            Repr::Infinite { negative: true } => f64::NEG_INFINITY,
        }
    }

    /// Whether the number survives a round trip through [`Number::to_f64`].
    pub fn fits_f64(&self) -> bool {
        Self::try_from(self.to_f64()).is_ok_and(|rounded| rounded == *self)
    }

    fn decimal(&self) -> Option<BigDecimal> {
        match &self.0 {
            Repr::Integer(integer) => Some((*integer).into()),
            Repr::Decimal(decimal) => Some((**decimal).clone()),
            Repr::Infinite { .. } => None,
        }
    }
}

impl From<i64> for Number {
    fn from(integer: i64) -> Self {
        Self(Repr::Integer(integer))
    }
}

impl TryFrom<f64> for Number {
    type Error = NumberError;

    fn try_from(float: f64) -> Result<Self, NumberError> {
        if float.is_infinite() {
            let negative = float < 0.0;
            return Ok(Self(Repr::Infinite { negative }));
        }
        float.to_string().parse()
    }
}

impl FromStr for Number {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        if let Ok(integer) = text.parse::<i64>() {
            return Ok(integer.into());
        }
        let is_numeral = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
        if !text.bytes().all(is_numeral) {
            return Err(NumberError::Malformed);
        }
        // Parsing takes more than linear time.
        if text.len() > 2 * MAX_DIGITS {
            return Err(NumberError::TooLong);
        }
        let decimal = BigDecimal::from_str(text).map_err(|_| NumberError::Malformed)?;
        let (digits, decimals) = (decimal.digits(), decimal.fractional_digit_count());
        let written = match u64::try_from(decimals) {
            Ok(decimals) => digits.max(decimals),
            Err(_) => digits.saturating_add(decimals.unsigned_abs()),
        };
        if written > MAX_DIGITS as u64 {
            return Err(NumberError::TooLong);
        }
        let integer = decimal.is_integer().then(|| decimal.to_i64()).flatten();
        Ok(Self(match integer {
            Some(integer) => Repr::Integer(integer),
            None => Repr::Decimal(Box::new(decimal.normalized())),
        }))
    }
}

/// Plain decimal digits, with no exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Integer(integer) => write!(f, "{integer}"),
            Repr::Decimal(decimal) => decimal.write_plain_string(f),
            Repr::Infinite { negative: false } => f.write_str("+Inf"),
            Repr::Infinite { negative: true } => f.write_str("-Inf"),
        }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let tier = |number: &Self| match number.0 {
            Repr::Infinite { negative: true } => -1,
            Repr::Infinite { negative: false } => 1,
            _ => 0,
        };
        match (&self.0, &other.0) {
            (Repr::Integer(a), Repr::Integer(b)) => a.cmp(b),
            _ => (tier(self), self.decimal()).cmp(&(tier(other), other.decimal())),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
