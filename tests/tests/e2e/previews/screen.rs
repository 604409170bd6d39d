//! Reading `--diff` output as a user does.

use ferrospan_tests::Run;

/// The lines that `run` printed for each step of the resource `name`: the heading, then the
/// properties. IDs, URNs and outputs are left out.
fn steps<'r>(run: &'r Run, name: &str) -> Vec<Vec<&'r str>> {
    let lines: Vec<_> = run.stdout.lines().collect();
    let urn_end = format!("::{name}]");
    let is_urn = |line: &&str| line.trim_start().starts_with("[urn=") && line.ends_with(&urn_end);
    let step = |urn: usize| {
        let heading = lines[..urn].iter().rfind(|line| is_heading(line)).unwrap();
        let body = lines[urn..]
            .iter()
            .take_while(|line| line.starts_with("      ") && !line.contains("--outputs:--"));
        let properties = body.filter(|line| !is_label(line));
        [heading].into_iter().chain(properties).copied().collect()
    };
    let urns = (0..lines.len()).filter(|&index| is_urn(&lines[index]));
    urns.map(step).collect()
}

/// The lines of the update or replacement of the resource `name`, or none.
pub(super) fn change<'r>(run: &'r Run, name: &str) -> Vec<&'r str> {
    let is_change = |step: &Vec<&str>| {
        ["(update)", "(replace)"]
            .iter()
            .any(|op| step[0].ends_with(op))
    };
    steps(run, name)
        .into_iter()
        .rfind(is_change)
        .unwrap_or_default()
}

/// The properties that `run` shows as changed in the resource `name`, on one line.
pub(super) fn changes(run: &Run, name: &str) -> String {
    one_line(change(run, name).into_iter().skip(1))
}

/// The plugin's messages of one severity about the resource `name`.
pub(super) fn diagnostics<'r>(
    run: &'r Run,
    name: &str,
    severity: &str,
) -> impl Iterator<Item = &'r str> {
    let urn_end = format!("::{name}");
    let about = run
        .diagnostics
        .iter()
        .filter(move |it| it.severity == severity && it.urn.ends_with(&urn_end));
    // That one is the engine's own, about paths that the plugin then ignores all the same.
    about
        .map(|it| it.message.as_str())
        .filter(|text| !text.starts_with("cannot ignore changes"))
}

/// The same on one line, without the name that they start with.
pub(super) fn messages(run: &Run, name: &str, severity: &str) -> String {
    one_line(diagnostics(run, name, severity)).replace(&format!("{name}: "), "")
}

fn one_line<'t>(lines: impl Iterator<Item = &'t str>) -> String {
    let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
    words.join(" ").replace(" :", ":")
}

fn is_heading(line: &str) -> bool {
    line.ends_with(')') && line.contains(": (")
}

fn is_label(line: &str) -> bool {
    let labels = ["[id=", "[urn=", "[provider"];
    labels
        .iter()
        .any(|label| line.trim_start().starts_with(label))
}
