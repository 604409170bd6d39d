//! Writes `docs/reference/commands.md` from the definitions that `--help` shows.

use std::path::Path;

use clap::{Arg, ArgAction, Command, CommandFactory};

use super::Cli;

const UPDATE_VARIABLE: &str = "FERROSPAN_UPDATE_DOCS";
const HEADER: &str = "\
<!-- Generated from the text of `ferrospan --help`. To write it again: FERROSPAN_UPDATE_DOCS=1 cargo test -p ferrospan reference -->

# Commands
";

#[test]
fn the_reference_says_what_help_says() {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let true_page = format!("{HEADER}{}", section(&root, 1));
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference/commands.md");
    if std::env::var_os(UPDATE_VARIABLE).is_some() {
        fs_err::write(&path, &true_page).unwrap();
    }
    assert!(
        fs_err::read_to_string(path).unwrap() == true_page,
        "docs/reference/commands.md is out of date. Run this test with {UPDATE_VARIABLE}=1 to make it:\n{true_page}"
    );
}

/// A command, and then those below it. `level` is that of its heading.
fn section(command: &Command, level: usize) -> String {
    let about = command.get_long_about().or(command.get_about());
    let about = about.expect("each command says what it does").to_string();
    let (summary, detail) = about.split_once("\n\n").unwrap_or((&about, ""));
    let usage = command.clone().render_usage().to_string();
    let examples = command.get_after_help().map(ToString::to_string);
    let heading = format!("{} {}", "#".repeat(level), full_name(command));
    let parts = [
        Some(heading).filter(|_| level > 1),
        Some(format!("{summary}.\n{detail}").trim_end().to_owned()),
        Some(format!(
            "```text\n{}\n```",
            usage.trim_start_matches("Usage: ")
        )),
        table("Command | Does", command.get_subcommands().map(command_row)),
        table(
            "Argument | Meaning",
            command.get_arguments().filter_map(argument_row),
        ),
        examples.map(|text| {
            let commands = Vec::from_iter(text.lines().skip(1).map(str::trim));
            format!("```sh\n{}\n```", commands.join("\n"))
        }),
    ];
    let own = parts
        .into_iter()
        .flatten()
        .map(|part| format!("\n{part}\n"));
    let below = command.get_subcommands().map(|it| section(it, level + 1));
    own.chain(below).collect()
}

fn table(heading: &str, rows: impl Iterator<Item = [String; 2]>) -> Option<String> {
    let rows = String::from_iter(rows.map(|[name, text]| format!("\n| {name} | {text} |")));
    (!rows.is_empty()).then(|| format!("| {heading} |\n|---|---|{rows}"))
}

fn command_row(command: &Command) -> [String; 2] {
    let (name, anchor) = (command.get_name(), full_name(command).replace(' ', "-"));
    let summary = command.get_about().unwrap().to_string();
    [format!("[`{name}`](#{anchor})"), summary]
}

fn argument_row(argument: &Arg) -> Option<[String; 2]> {
    if matches!(argument.get_action(), ArgAction::Help | ArgAction::Version) {
        return None;
    }
    let help = argument.get_help().expect("each argument is explained");
    let mut sentences = vec![help.to_string()];
    if argument.get_action().takes_values() {
        let choices = argument.get_possible_values().into_iter().map(|choice| {
            let meaning = choice.get_help().map(|help| format!(": {help}."));
            format!("`{}`{}", choice.get_name(), meaning.unwrap_or(",".into()))
        });
        let choices = Vec::from_iter(choices).join(" ");
        let choices = choices.trim_end_matches([',', '.']);
        sentences.extend((!choices.is_empty()).then(|| choices.to_owned()));
        let defaults = argument.get_default_values().iter();
        sentences.extend(defaults.map(|it| format!("The default is `{}`", it.display())));
    }
    let short = argument.get_short().map(|letter| format!("`-{letter}`, "));
    let name = format!("{}`{argument}`", short.unwrap_or_default());
    Some([name, sentences.join(". ")])
}

fn full_name(command: &Command) -> &str {
    command.get_bin_name().unwrap_or(command.get_name())
}
