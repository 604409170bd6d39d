//! The demo is the first thing that a newcomer runs.

use crate::output_of;

#[test]
fn the_demo_creates_changes_and_destroys() {
    let transcript = output_of(env!("CARGO_BIN_EXE_xtask"), &["demo"]);
    let mut rest = transcript.as_str();
    for expected in [
        "5 created",
        "+ [1]: \"api.",
        "2 replaced",
        "5 unchanged",
        "5 deleted",
    ] {
        let found = rest.split_once(expected);
        rest = found
            .unwrap_or_else(|| panic!("expected {expected:?} in\n{transcript}"))
            .1;
    }
    assert!(!transcript.contains("PRIVATE KEY"));
}
