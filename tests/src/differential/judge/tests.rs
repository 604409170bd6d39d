//! The judge must find fault where there is some, or its agreement means nothing.

use serde_json::json;

use super::*;
use crate::UNKNOWN;
use crate::differential::generate;
use crate::differential::outcome::Change::{self, Add, Delete, Update};
use crate::differential::outcome::{Entry, Line, Note};
use crate::differential::schema::{Field, Kind, Mode};

/// A plan on the Framework, whose inputs are its values without what is computed.
struct Trial {
    case: Case,
    values: [Value; 2],
    causes: Vec<Path>,
    diff: Diff,
}

impl Trial {
    fn new(before: &Value, after: &Value) -> Self {
        let computed = |field| Field {
            mode: Some(Mode::Computed),
            ..field
        };
        let object = |fields: Vec<(&str, Field)>| Field {
            fields: fields
                .into_iter()
                .map(|(name, it)| (name.into(), it))
                .collect(),
            ..Field::new(Kind::Object)
        };
        let rule = object(vec![
            ("port", Field::new(Kind::Int)),
            ("arn", computed(Field::default())),
        ]);
        let of_text = |kind| Field::collection(kind, Field::default());
        let tags_all = Field {
            merges: Some("tags"),
            ..computed(of_text(Kind::Map))
        };
        let schema = object(vec![
            ("note", Field::default()),
            ("word", of_text(Kind::List)),
            ("rule", Field::collection(Kind::Set, rule)),
            ("tags", of_text(Kind::Map)),
            ("tags_all", tags_all),
        ]);
        let inputs =
            [before, after].map(|it| crate::without_members(it.clone(), &["arn", "tagsAll"]));
        Self {
            values: [before, after].map(|it| schema.canonical(it)),
            causes: Vec::new(),
            diff: Diff {
                action: Action::Update,
                entries: Vec::new(),
                replace_paths: Vec::new(),
                note: Note::default(),
                outputs: [before.clone(), inputs[1].clone()],
                inputs,
            },
            case: Case {
                schema,
                ..generate::case(0, 1)
            },
        }
    }

    fn noting(mut self, change: Change, path: &str, new: Option<&str>) -> Self {
        self.diff.note.lines = vec![Line {
            path: path.parse().unwrap(),
            change,
            values: [None, new.map(str::to_owned)],
        }];
        self
    }

    fn verdict(&self, entries: &[(Change, &str)]) -> Verdict {
        let entry = |&(change, path): &(Change, &str)| Entry {
            path: path.parse().unwrap(),
            change,
            in_inputs: true,
        };
        let diff = Diff {
            entries: entries.iter().map(entry).collect(),
            ..self.diff.clone()
        };
        judge_diff(&self.case, self.values.each_ref(), &self.causes, &diff)
    }

    #[track_caller]
    fn passes(&self, entries: &[(Change, &str)]) {
        assert_eq!(self.verdict(entries).faults, []);
    }

    #[track_caller]
    fn fails(&self, check: Check, entries: &[(Change, &str)]) {
        let verdict = self.verdict(entries);
        assert!(verdict.fails(check), "{verdict:?}");
    }
}

fn rules(ports: &[u8], arn: &str) -> Value {
    let rules: Value = ports
        .iter()
        .map(|port| json!({"port": port, "arn": arn}))
        .collect();
    json!({"note": "n", "rules": rules})
}

fn words(before: &str, after: &str) -> Trial {
    let [before, after] = [before, after].map(|it| json!({"words": Vec::from_iter(it.chars())}));
    Trial::new(&before, &after)
}

#[test]
fn a_set_shows_exactly_the_elements_that_came_or_went() {
    let trial = Trial::new(&rules(&[1, 2, 3], "arn"), &rules(&[3, 1, 9], UNKNOWN));
    let right = [(Delete, "rules[1]"), (Add, "rules[2]")];
    trial.passes(&right);
    trial.fails(Check::Complete, &right[..1]);
    trial.fails(Check::Complete, &[(Delete, "rules[0]"), right[1]]);
    trial.fails(Check::Depth, &[(Update, "rules")]);
    trial.fails(Check::Sound, &[right[0], right[1], (Update, "note")]);
    let by_position = ["rules[0].port", "rules[1].port", "rules[2].port"].map(|it| (Update, it));
    trial.fails(Check::Fewest, &by_position);
}

#[test]
fn an_edited_element_shows_its_member_with_the_right_kind() {
    let trial = Trial::new(&rules(&[1, 2], "arn"), &rules(&[1, 3], UNKNOWN));
    trial.passes(&[(Update, "rules[1].port")]);
    trial.fails(Check::Depth, &[(Update, "rules[1]")]);
    trial.fails(Check::Kind, &[(Add, "rules[1].port")]);
}

#[test]
fn no_entry_goes_into_a_secret() {
    let mut trial = Trial::new(&json!({"tags": {"a": "x"}}), &json!({"tags": {"a": "y"}}));
    trial.case.secret = Some(Path::root().join("tags"));
    trial.passes(&[(Update, "tags")]);
    trial.fails(Check::Depth, &[(Update, "tags.a")]);
}

#[test]
fn a_list_shows_a_shortest_script() {
    let trial = words("abc", "zabc");
    trial.passes(&[(Add, "words[0]")]);
    trial.fails(Check::Complete, &[(Add, "words[1]")]);
    let cascade = [
        (Update, "words[0]"),
        (Update, "words[1]"),
        (Update, "words[2]"),
        (Add, "words[3]"),
    ];
    trial.fails(Check::Fewest, &cascade);
}

#[test]
fn a_script_may_be_longer_only_to_avoid_printing_equal_values() {
    let pinned = ["words[0]", "words[1]", "words[3]", "words[4]"].map(|it| (Update, it));
    let verdict = words("pqstu", "vwspq").verdict(&pinned);
    assert_eq!(
        (verdict.faults, verdict.coarse),
        (vec![], [Coarse::Collision].into())
    );
}

#[test]
fn a_note_must_be_true_and_must_say_what_the_entries_cannot() {
    let trial = || {
        Trial::new(
            &json!({"tagsAll": {"env": "a"}}),
            &json!({"tagsAll": {"env": "b"}}),
        )
    };
    let noting = |change, value| trial().noting(change, "tagsAll.env", value);
    let name = [(Update, "tagsAll")];
    noting(Update, Some("\"b\"")).passes(&name);
    noting(Update, Some("\"a\"")).fails(Check::TrueNotes, &name);
    noting(Add, None).fails(Check::TrueNotes, &name);
    noting(Update, None).fails(Check::Concise, &[(Update, "tagsAll.env")]);
    trial().fails(Check::Complete, &[(Update, "tagsAll.env")]);
    words("a", "b")
        .noting(Update, "words[0]", None)
        .fails(Check::Concise, &[(Update, "words[0]")]);
}

#[test]
fn a_change_that_follows_the_programs_own_shows_once() {
    let tagged = |tags| json!({"tags": tags, "tagsAll": tags});
    let trial = Trial::new(&tagged(json!({"a": "1"})), &tagged(json!({})));
    trial.passes(&[(Delete, "tags.a")]);
    trial.fails(Check::Concise, &[(Delete, "tags.a"), (Delete, "tagsAll.a")]);
}

#[test]
fn a_note_about_a_document_names_its_member() {
    let trial = || {
        Trial::new(
            &json!({"note": r#"{"a": [1]}"#}),
            &json!({"note": "a:\n- 0\n- 1"}),
        )
    };
    let entry = [(Update, "note")];
    trial().noting(Add, "note.a[0]", Some("0")).passes(&entry);
    trial()
        .noting(Add, "note.a[0]", Some("1"))
        .fails(Check::TrueNotes, &entry);
    trial()
        .noting(Update, "note", None)
        .fails(Check::Depth, &entry);
}

#[test]
fn a_cause_must_have_the_right_index_unless_the_list_shifted() {
    let blames_the_first = |after| {
        let mut trial = words("ab", after);
        trial.causes = vec!["words[1]".parse().unwrap()];
        trial.diff.replace_paths = vec!["words[0]".parse().unwrap()];
        !trial.verdict(&[]).fails(Check::ReplacePaths)
    };
    assert!(!blames_the_first("ac"));
    assert!(blames_the_first("zab"));
}

#[test]
fn a_plugin_that_gave_no_answer_agrees_in_nothing() {
    let case = (0..)
        .map(|number| generate::case(0, number))
        .find(|it| it.drift.is_some());
    let expected = Expected {
        stored: json!({}),
        created: json!({}),
        prior: json!({}),
        action: Action::Same,
        replace_paths: Vec::new(),
        planned: json!({}),
        applied: json!({}),
        next: Action::Same,
    };
    let verdict = judge(&case.unwrap(), &expected, &Actual::default());
    assert!(Check::ALL.iter().all(|check| verdict.fails(check.0)));
}
