//! A property path.

#![no_main]

use ferrospan_property::Path;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(path) = text.parse().ok().filter(Path::is_printable) {
        assert_eq!(path.to_string().parse(), Ok(path));
    }
});
