use std::ffi::OsString;

/// The engine's address in a plugin's arguments: `[flags] [--tracing <endpoint>] <host:port>`.
///
/// Engines add flags over time, so this looks for the address instead of parsing the rest.
pub(super) fn engine_address(args: impl IntoIterator<Item = OsString>) -> Option<String> {
    let mut args = args.into_iter().filter_map(|arg| arg.into_string().ok());
    let mut address = None;
    while let Some(arg) = args.next() {
        if arg == "--tracing" || arg == "-tracing" {
            args.next();
        } else if is_address(&arg) {
            address = Some(arg);
        }
    }
    address
}

fn is_address(arg: &str) -> bool {
    arg.rsplit_once(':').is_some_and(|(host, port)| {
        !host.starts_with('-') && !host.contains('/') && port.parse::<u16>().is_ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_address_among_any_flags() {
        let engine = Some("127.0.0.1:9");
        for (line, expected) in [
            ("127.0.0.1:9", engine),
            (
                "--logtostderr -v=9 --tracing 127.0.0.1:1 127.0.0.1:9",
                engine,
            ),
            ("--new value 127.0.0.1:9 --newer=127.0.0.1:2", engine),
            ("127.0.0.1:9 --export http://127.0.0.1:3", engine),
            ("--tracing 127.0.0.1:1", None),
            ("", None),
        ] {
            let found = engine_address(line.split_whitespace().map(OsString::from));
            assert_eq!(found.as_deref(), expected, "{line}");
        }
    }
}
