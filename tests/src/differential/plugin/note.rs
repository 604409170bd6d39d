//! Reads a note as a person does.

use anyhow::{Context, Result};

use crate::differential::outcome::{Change, Line, Note};

const CAUSES: &str = "it: replacement is forced by ";
const PLANNED: &str = "it: planned by the provider:";
const DRIFTED: &str = "it: changed outside Pulumi:";

/// The lines about drift are turned round, to read as the entries of a refresh do.
pub(super) fn read(messages: &[String]) -> Result<Note> {
    let mut note = Note::default();
    let mut heading = "";
    for text in messages.iter().flat_map(|message| message.lines()) {
        match text.strip_prefix("  ") {
            // What a note leaves out is not shown.
            Some(text) if text.starts_with("and ") => {}
            Some(text) if heading == PLANNED => note.lines.push(line(text)?),
            Some(text) if heading == DRIFTED => note.lines.push(reversed(line(text)?)),
            _ => heading = text,
        }
        if let Some(causes) = text.strip_prefix(CAUSES) {
            let named = causes.split(" and ").next().unwrap_or(causes).split(", ");
            note.causes = named.map(str::parse).collect::<Result<_, _>>()?;
        }
    }
    Ok(note)
}

fn line(text: &str) -> Result<Line> {
    let unreadable = || format!("a note says {text:?}");
    let (path, said) = text.split_once(": ").with_context(unreadable)?;
    let after =
        |verb| Some(said.strip_prefix(verb)?.strip_prefix(' ')).map(|it| it.map(str::to_owned));
    let (change, values) = if let Some(new) = after("added") {
        (Change::Add, [None, new])
    } else if let Some(old) = after("removed") {
        (Change::Delete, [old, None])
    } else if let Some(new) = after("changed to").or(after("changed")) {
        (Change::Update, [None, new])
    } else {
        let (old, new) = said.split_once(" => ").with_context(unreadable)?;
        (Change::Update, [old, new].map(|it| Some(it.to_owned())))
    };
    let path = path.parse()?;
    Ok(Line {
        path,
        change,
        values,
    })
}

fn reversed(mut line: Line) -> Line {
    line.values.reverse();
    line.change = match line.change {
        Change::Add => Change::Delete,
        Change::Update => Change::Update,
        Change::Delete => Change::Add,
    };
    line
}
