//! The links between documents.

use std::path::Path;

use fs_err as fs;
use xtask::workspace_root;

use crate::assert_none;
use crate::hygiene::tracked_text;

const INDEX: &str = "docs/README.md";

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let mut problems = Vec::new();
    for (name, text) in tracked_text(".md") {
        let page = workspace_root().join(&name);
        for link in relative_links(&text) {
            if let Some(missing) = missing_part(&page, link) {
                problems.push(format!(
                    "{name} links to {link}, but there is no such {missing}"
                ));
            }
        }
    }
    assert_none(&problems);
}

/// A crate's README is also shown where no link can reach the repository, so it names pages as code.
#[test]
fn each_page_that_a_file_names_exists() {
    let mut problems = Vec::new();
    for (name, text) in tracked_text("") {
        let pages = text.split(['`', '"', ' ', '\n']);
        let pages = pages.filter(|word| word.starts_with("docs/") && word.ends_with(".md"));
        let missing =
            pages.filter(|page| !page.contains('{') && !workspace_root().join(page).exists());
        problems.extend(missing.map(|page| format!("{name} names {page}, which is missing")));
    }
    assert_none(&problems);
}

#[test]
fn the_index_lists_every_page() {
    let index = fs::read_to_string(workspace_root().join(INDEX)).unwrap();
    let listed = Vec::from_iter(relative_links(&index).map(|link| format!("docs/{link}")));
    let pages = tracked_text(".md").map(|(name, _)| name);
    let lost =
        pages.filter(|name| name.starts_with("docs/") && name != INDEX && !listed.contains(name));
    assert_none(&Vec::from_iter(
        lost.map(|name| format!("{INDEX} does not list {name}")),
    ));
}

#[test]
fn only_relative_links_in_prose_are_followed() {
    let text = "[a](a.md#part) [b](https://example.com) [c](#here) `f[0](x)`\n\
                ```\ng[1](y)\n```\n[`d`](../d)";
    assert_eq!(
        Vec::from_iter(relative_links(text)),
        ["a.md#part", "#here", "../d"]
    );
}

#[test]
fn a_heading_has_the_anchor_that_github_gives_it() {
    let text = "# OpenTofu's cache\n```sh\n# a comment\n```\n### `--all`, and for_each\n";
    assert_eq!(
        Vec::from_iter(anchors(text)),
        ["opentofus-cache", "--all-and-for_each"]
    );
}

#[test]
fn a_broken_link_is_found() {
    let page = workspace_root().join("README.md");
    let links = [
        "#ferrospan",
        "#nowhere",
        "CHANGELOG.md#nowhere",
        "nothing.md",
    ];
    assert_eq!(
        links.map(|link| missing_part(&page, link)),
        [None, Some("heading"), Some("heading"), Some("file")]
    );
}

fn missing_part(page: &Path, link: &str) -> Option<&'static str> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => page.to_owned(),
        file => page.with_file_name(file),
    };
    if !target.exists() {
        return Some("file");
    }
    let has_anchor =
        || fs::read_to_string(&target).is_ok_and(|text| anchors(&text).any(|it| it == anchor));
    (!anchor.is_empty() && !has_anchor()).then_some("heading")
}

/// The targets of inline Markdown links, outside code.
fn relative_links(markdown: &str) -> impl Iterator<Item = &str> {
    outside_fences(markdown)
        .flat_map(|text| text.split('`').step_by(2))
        .flat_map(|prose| prose.split("](").skip(1))
        .filter_map(|rest| rest.split([')', ' ']).next())
        .filter(|target| !target.contains(':'))
}

fn anchors(markdown: &str) -> impl Iterator<Item = String> {
    let lines = outside_fences(markdown).flat_map(str::lines);
    lines.filter(|line| line.starts_with('#')).map(|heading| {
        let words = heading.trim_start_matches('#').trim().to_lowercase();
        let dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
        words.replace(dropped, "").replace(' ', "-")
    })
}

fn outside_fences(markdown: &str) -> impl Iterator<Item = &str> {
    markdown.split("\n```").step_by(2)
}
