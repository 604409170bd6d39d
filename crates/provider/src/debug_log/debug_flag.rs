//! Whether the Pulumi CLI that started this plugin was given `--debug`.
//!
//! The engine does not say. It takes debug messages in every run and drops them at the display, and
//! each costs about as much as a call. So we read the CLI's own arguments. A wrong guess is cheap:
//! it sends messages that nobody sees, or leaves the user to set `FERROSPAN_LOG`.

use std::os::unix::process::parent_id;
use std::process::Command;

/// The CLI takes any flag from such a variable too.
const VARIABLE: &str = "PULUMI_OPTION_DEBUG";

/// The short flags that take no value, and so may precede `d` as in `-yd`.
const SWITCHES: [char; 6] = ['e', 'f', 'j', 'Q', 'r', 'y'];

pub(super) fn is_set() -> bool {
    std::env::var(VARIABLE).is_ok_and(|value| is_true(&value))
        || command_line(parent_id()).is_some_and(|line| line.split(['\0', ' ', '\n']).any(is_flag))
}

/// macOS has no `/proc`.
fn command_line(process: u32) -> Option<String> {
    let bytes = std::fs::read(format!("/proc/{process}/cmdline")).or_else(|_| {
        let mut ps = Command::new("/bin/ps");
        let listing = ps.args(["-ww", "-o", "args=", "-p", &process.to_string()]);
        listing.output().map(|output| output.stdout)
    });
    Some(String::from_utf8_lossy(&bytes.ok()?).into_owned())
}

fn is_flag(argument: &str) -> bool {
    let (flag, value) = argument.split_once('=').unwrap_or((argument, "true"));
    let has_d = |letters: &str| letters.trim_start_matches(SWITCHES).starts_with('d');
    (flag == "--debug" || flag.strip_prefix('-').is_some_and(has_d)) && is_true(value)
}

fn is_true(value: &str) -> bool {
    ["1", "t", "true"].contains(&&*value.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flag_is_known_in_each_spelling_and_no_other_is_taken_for_it() {
        for flag in ["--debug", "--debug=true", "-d", "-yd", "-dy", "-d=1"] {
            assert!(is_flag(flag), "{flag}");
        }
        for other in [
            "--debug=false",
            "--diff",
            "--attach-debugger",
            "-sprod",
            "destroy",
        ] {
            assert!(!is_flag(other), "{other}");
        }
    }
}
