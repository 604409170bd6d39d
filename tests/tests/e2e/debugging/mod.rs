//! Seeing what happened: the debug log, the provider's log, the call log, and the wording of errors.

mod debug_log;
mod names;
mod provider_logs;

/// Asserts that `log` has each of `parts`, in this order.
#[track_caller]
fn assert_in_order(log: &str, parts: &[&str]) {
    let mut rest = log;
    for part in parts {
        let found = rest.split_once(part);
        (_, rest) = found.unwrap_or_else(|| panic!("no {part:?} in its place in:\n{log}"));
    }
}
