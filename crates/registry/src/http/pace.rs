//! How often to report a download's progress.
//!
//! Without a terminal Pulumi prints each report as a line of its own, so they must be few.

use std::time::{Duration, Instant};

const SHORTEST_GAP: Duration = Duration::from_millis(250);
const LONGEST_GAP: Duration = Duration::from_secs(5);
const STEPS: u64 = 20;

pub(super) struct Pace {
    total: Option<u64>,
    last: Option<(u64, Instant)>,
}

impl Pace {
    pub(super) fn new(total: Option<u64>) -> Self {
        Self { total, last: None }
    }

    /// True at the start, after each twentieth unless that was very quick, and after a long silence.
    pub(super) fn is_due(&mut self, received: u64, now: Instant) -> bool {
        let due = self.last.is_none_or(|(reported, then)| {
            let has_stepped = self
                .total
                .is_some_and(|total| received - reported >= total / STEPS);
            now - then
                >= if has_stepped {
                    SHORTEST_GAP
                } else {
                    LONGEST_GAP
                }
        });
        if due {
            self.last = Some((received, now));
        }
        due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_are_few_at_any_speed() {
        let reports = |total, seconds: u64| {
            let (mut pace, start) = (Pace::new(total), Instant::now());
            let time = |received| start + Duration::from_millis(received * seconds);
            (0..1000)
                .filter(|&received| pace.is_due(received, time(received)))
                .count()
        };
        assert_eq!(reports(Some(1000), 1), 4);
        assert_eq!(reports(Some(1000), 60), 20);
        assert_eq!(reports(None, 50), 10);
    }
}
