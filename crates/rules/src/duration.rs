use std::fmt;
use std::str::FromStr;
use std::time::Duration;

const SECONDS_IN: [(&str, f64); 4] = [("h", 3600.0), ("m", 60.0), ("s", 1.0), ("ms", 0.001)];

/// The longest that the engine's durations can be, rounded down: 290 years.
const MAX_SECONDS: f64 = 9.1e9;

/// A duration as Pulumi writes them, such as `1h30m`. It displays as it was written.
#[derive(Clone, Debug)]
pub(crate) struct Timeout {
    text: String,
    pub(crate) length: Duration,
}

impl Timeout {
    pub(crate) fn minutes(minutes: u64) -> Self {
        Self {
            text: format!("{minutes}m"),
            length: Duration::from_mins(minutes),
        }
    }
}

impl FromStr for Timeout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let seconds = seconds(text)
            .filter(|seconds| *seconds <= MAX_SECONDS)
            .ok_or_else(|| {
                format!(
                    "`{text}` is not a duration. Write it like `90s` or `1h30m`, in h, m, s or ms"
                )
            })?;
        Ok(Self {
            text: text.to_owned(),
            length: Duration::from_secs_f64(seconds),
        })
    }
}

fn seconds(mut rest: &str) -> Option<f64> {
    let is_numeric = |letter: char| letter.is_ascii_digit() || letter == '.';
    let mut total = 0.0;
    loop {
        let (number, after) = rest.split_at(rest.find(|letter| !is_numeric(letter))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let (_, seconds) = SECONDS_IN.iter().find(|(name, _)| *name == unit)?;
        total += number.parse::<f64>().ok()? * seconds;
        if after.is_empty() {
            return Some(total);
        }
        rest = after;
    }
}

impl fmt::Display for Timeout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
