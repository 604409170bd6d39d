//! Follows a page of the manual as its reader would. `docs/contributing/testing.md` has the rules.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::thread;

use ferrospan_tests::Sandbox;
use fs_err as fs;
use xtask::workspace_root;

/// Gives the blocks of a page one shell between them, in which each question is answered with yes.
const SHELL: &str = r#"
exec 2>&1 <<< yes
[[ ! -e $HOME/.exports ]] || { source "$HOME/.exports"; cd "$(< "$HOME/.folder")"; }
trap 'export -p > "$HOME/.exports"; printf %s "$PWD" > "$HOME/.folder"' EXIT
"#;

/// The fenced blocks of a page that are still to be followed.
pub(super) struct Page(VecDeque<Block>);

pub(super) struct Block {
    /// The page and the line, for messages.
    place: String,
    /// The nearest heading above.
    heading: String,
    /// The words after the opening fence.
    kind: String,
    pub(super) text: String,
}

impl Page {
    /// Reads a page at run time, so that an edit needs no build.
    pub(super) fn open(path: &str) -> Self {
        let markdown = fs::read_to_string(workspace_root().join(path)).unwrap();
        Self::parse(path, &markdown)
    }

    pub(super) fn parse(path: &str, markdown: &str) -> Self {
        let (mut blocks, mut heading) = (VecDeque::new(), "");
        let mut lines = markdown.lines().zip(1..);
        while let Some((line, number)) = lines.next() {
            let place = format!("{path}:{number}");
            if let Some(kind) = line.strip_prefix("```") {
                let body = lines.by_ref().take_while(|(line, _)| *line != "```");
                blocks.push_back(Block {
                    place,
                    heading: heading.to_owned(),
                    kind: kind.to_owned(),
                    text: body.flat_map(|(line, _)| [line, "\n"]).collect(),
                });
            } else if line.starts_with('#') {
                heading = line.trim_start_matches(['#', ' ']);
            } else {
                let is_hidden = line.trim_start().starts_with("```") || line.starts_with("    ");
                assert!(!is_hidden, "{place}: an indented block would not be run");
            }
        }
        assert!(!blocks.is_empty(), "{path} has nothing to follow");
        Self(blocks)
    }

    /// Follows the rest of the page, and returns all that its commands printed.
    pub(super) fn follow(mut self, sandbox: &Sandbox) -> String {
        self.follow_blocks(self.0.len(), sandbox)
    }

    /// Follows the page up to a heading, where the test has something to check or to prepare.
    pub(super) fn follow_to(&mut self, heading: &str, sandbox: &Sandbox) -> String {
        let count = self.0.iter().position(|block| block.heading == heading);
        let count = count.unwrap_or_else(|| panic!("no block is left under {heading:?}"));
        self.follow_blocks(count, sandbox)
    }

    pub(super) fn follow_next(&mut self, sandbox: &Sandbox) -> String {
        self.follow_blocks(1, sandbox)
    }

    /// Hands the next block to a test that has to carry it out in another way.
    pub(super) fn take(&mut self) -> Block {
        self.0.pop_front().expect("the page has a further block")
    }

    /// The blocks that show what a command prints.
    pub(super) fn outputs(mut self) -> Vec<Block> {
        self.0.drain(..).filter(Block::is_output).collect()
    }

    fn follow_blocks(&mut self, count: usize, sandbox: &Sandbox) -> String {
        let (mut transcript, mut latest) = (String::new(), String::new());
        for block in self.0.drain(..count) {
            match block.kind.as_str() {
                "sh" | "sh fails" => {
                    latest = block.run(sandbox);
                    transcript += &latest;
                }
                "diff" => block.edit(sandbox),
                _ if block.is_output() => block.assert_shown_in(&latest),
                _ => block.write(sandbox),
            }
        }
        transcript
    }
}

/// So that no test can leave a block out.
impl Drop for Page {
    fn drop(&mut self) {
        if let Some(block) = self.0.front().filter(|_| !thread::panicking()) {
            panic!("{}: this block was not followed", block.place);
        }
    }
}

impl Block {
    /// Asserts that `printed` has the block's lines, one after another.
    pub(super) fn assert_shown_in(&self, printed: &str) {
        assert!(
            shows(&self.text, printed),
            "{}: the page shows\n{}but the commands printed\n{printed}",
            self.place,
            self.text
        );
    }

    fn is_output(&self) -> bool {
        self.kind == "text" || self.kind.ends_with(" output")
    }

    pub(super) fn run(&self, sandbox: &Sandbox) -> String {
        let script = format!("{SHELL}{}", self.text);
        let run = sandbox.run("bash", &["-e", "-o", "pipefail", "-c", &script]);
        let (place, printed) = (&self.place, run.text());
        println!("{place}\n{}{printed}", self.text);
        match self.kind.as_str() {
            "sh fails" => assert!(!run.status.success(), "{place}: this should have failed"),
            _ => assert!(run.status.success(), "{place}: this failed\n{printed}"),
        }
        printed
    }

    fn write(&self, sandbox: &Sandbox) {
        sandbox.write(self.file(sandbox), &self.text);
    }

    fn edit(&self, sandbox: &Sandbox) {
        let side = |other_side: char| {
            let lines = self.text.lines().skip(1);
            let lines = lines.filter(|line| !line.starts_with(other_side));
            String::from_iter(lines.flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"]))
        };
        let (old, new) = (side('+'), side('-'));
        let file = self.file(sandbox);
        let text = fs::read_to_string(&file).unwrap();
        let (place, places) = (&self.place, text.matches(&old).count());
        assert!(places == 1, "{place}: this fits {places} places in\n{text}");
        sandbox.write(file, text.replace(&old, &new));
    }

    /// The file that a comment in the first line names, as the shell would find it.
    fn file(&self, sandbox: &Sandbox) -> PathBuf {
        let comment = self.text.lines().next().unwrap_or_default();
        let name = comment.strip_prefix("# ").or(comment.strip_prefix("// "));
        let name = name.filter(|name| !name.contains(' '));
        let name = name.unwrap_or_else(|| panic!("{}: the first line names no file", self.place));
        if let Some(name) = name.strip_prefix("~/") {
            return sandbox.path("home").join(name);
        }
        let folder = fs::read_to_string(sandbox.path("home/.folder"));
        sandbox.path(Path::new(folder.as_deref().unwrap_or("project")).join(name))
    }
}

/// Whether `shown` is an excerpt of `printed`. Blank lines and the amount of space do not count.
/// `...` stands for any text within a line, and on a line of its own for any number of lines.
fn shows(shown: &str, printed: &str) -> bool {
    let tidy = |text: &str| {
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        Vec::from_iter(lines.map(|line| Vec::from_iter(line.split_whitespace()).join(" ")))
    };
    let (shown, printed) = (tidy(shown), tidy(printed));
    let mut passages = shown.split(|line| line == "...");
    let has_text = passages.clone().any(|passage| !passage.is_empty());
    let rest = passages.try_fold(printed.as_slice(), |rest, passage| {
        let fits = |lines: &[String]| passage.iter().zip(lines).all(|(a, b)| line_fits(a, b));
        match passage.len() {
            0 => Some(rest),
            length => Some(&rest[rest.windows(length).position(fits)? + length..]),
        }
    });
    has_text && rest.is_some()
}

fn line_fits(shown: &str, printed: &str) -> bool {
    let Some((start, more)) = shown.split_once("...") else {
        return shown == printed;
    };
    printed.strip_prefix(start).is_some_and(|rest| {
        let mut tails = (0..=rest.len()).filter_map(|skipped| rest.get(skipped..));
        tails.any(|tail| line_fits(more, tail))
    })
}

mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    /// What a page of these `(kind, text)` blocks prints, or the complaint about it.
    fn follow(blocks: &[(&str, &str)]) -> Result<String, String> {
        let fenced = |(kind, text): &(&str, &str)| format!("```{kind}\n{text}\n```\n");
        let (markdown, sandbox) = (String::from_iter(blocks.iter().map(fenced)), Sandbox::new());
        let follow = || Page::parse("page.md", &markdown).follow(&sandbox);
        catch_unwind(AssertUnwindSafe(follow)).map_err(|panic| *panic.downcast().unwrap())
    }

    #[test]
    fn files_edits_and_commands_share_a_folder_and_variables() {
        let printed = follow(&[
            ("sh", "mkdir inner && cd inner\nexport WORD=kept"),
            ("yaml", "# a.yaml\none: 1\ntwo: 2"),
            ("diff", "# a.yaml\n one: 1\n-two: 2\n+two: 3"),
            ("sh", "cat a.yaml\necho $WORD in ${PWD##*/}"),
        ]);
        assert_eq!(
            printed.unwrap(),
            "# a.yaml\none: 1\ntwo: 3\nkept in inner\n"
        );
    }

    #[test]
    fn a_page_that_is_wrong_fails_at_its_line() {
        let first = ("sh", "echo one | tee a.txt");
        for (second, complaint) in [
            (("sh", "false\ntrue"), "this failed"),
            (("sh", "false | cat"), "this failed"),
            (("sh fails", "true"), "this should have failed"),
            (("text", "two"), "the page shows"),
            (("diff", "# a.txt\n-two\n+three"), "this fits 0 places"),
            (("yaml", "key: value"), "the first line names no file"),
            (("bash", "# A remark\ntrue"), "the first line names no file"),
        ] {
            let said = follow(&[first, second]).unwrap_err();
            assert!(
                said.starts_with(&format!("page.md:4: {complaint}")),
                "{said}"
            );
        }
    }

    #[test]
    #[should_panic(expected = "page.md:1: this block was not followed")]
    fn a_block_cannot_be_left_out() {
        drop(Page::parse("page.md", "```sh\ntrue\n```"));
    }

    #[test]
    fn an_excerpt_marks_all_that_it_leaves_out() {
        let printed = "one\n  two   words\n\nthree\nfour\n";
        for shown in ["two words\nthree", "one\n...\nfour", "t...o w...\n..."] {
            assert!(shows(shown, printed), "{shown}");
        }
        for shown in ["two", "one\nthree", "four\n...\none", "one...four", "..."] {
            assert!(!shows(shown, printed), "{shown}");
        }
    }
}
