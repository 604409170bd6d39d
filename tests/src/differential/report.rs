//! The results of a run, as a table and case by case.

use std::collections::BTreeMap;
use std::fmt;

use super::case::Case;
use super::degraded::Degradation;
use super::judge::{Check, Coarse, Verdict, judge};
use super::outcome::{Action, Actual, Expected};

/// One case that OpenTofu carried through, with each plugin's answer and the verdict on it.
pub(super) struct Comparison {
    pub(super) case: Case,
    pub(super) expected: Expected,
    answers: Vec<(Actual, Verdict)>,
}

impl Comparison {
    pub(super) fn new(case: Case, expected: Expected) -> Self {
        Self {
            case,
            expected,
            answers: Vec::new(),
        }
    }

    /// Records the next plugin's answer.
    pub(super) fn judge(&mut self, actual: Actual) {
        let verdict = judge(&self.case, &self.expected, &actual);
        self.answers.push((actual, verdict));
    }

    /// The verdict on the first plugin's answer once degraded, if it was right and is no longer the same.
    fn judge_degraded(&self, degradation: Degradation) -> Option<Verdict> {
        // The engine prints a renamed property whole, whatever a plugin says of it.
        if self.case.schema.fields.values().any(|it| it.was.is_some()) {
            return None;
        }
        let (actual, _) = self.answers.first().filter(|it| it.1.faults.is_empty())?;
        let degraded = Actual {
            preview: Some(degradation.spoil(actual.preview.as_ref()?)?),
            ..actual.clone()
        };
        Some(judge(&self.case, &self.expected, &degraded))
    }
}

/// How a degraded plugin fared.
pub struct Catch {
    /// The cases in which its diff differs from ours.
    pub altered: usize,
    /// The numbers of those in which it passes every check all the same.
    pub escaped: Vec<usize>,
    /// How many fail the very check that is meant for it.
    pub by_its_check: usize,
}

/// The results of a run. It displays as the agreement table.
#[derive(Default)]
pub struct Report {
    pub(super) labels: Vec<&'static str>,
    pub(super) compared: Vec<Comparison>,
    /// The cases that have no right answer, with OpenTofu's error.
    pub(super) refused: Vec<(Case, String)>,
}

impl Report {
    fn compared(&self) -> usize {
        self.compared.len()
    }

    /// Judges the first plugin's answers again, degraded.
    pub fn degrade(&self, degradation: Degradation) -> Catch {
        let judged = |it: &Comparison| Some((it.case.number, it.judge_degraded(degradation)?));
        let verdicts = Vec::from_iter(self.compared.iter().filter_map(judged));
        let escaped = verdicts.iter().filter(|it| it.1.faults.is_empty());
        let caught = verdicts.iter().filter(|it| it.1.fails(degradation.check()));
        Catch {
            altered: verdicts.len(),
            escaped: escaped.map(|it| it.0).collect(),
            by_its_check: caught.count(),
        }
    }

    /// An account of each case on which the first plugin disagrees with OpenTofu.
    pub fn disagreements(&self) -> Vec<String> {
        let disagrees = |comparison: &&Comparison| !comparison.answers[0].1.faults.is_empty();
        self.compared
            .iter()
            .filter(disagrees)
            .map(|comparison| self.account(comparison, 1))
            .collect()
    }

    /// An account of each case that was set aside because OpenTofu fails on it.
    pub fn refusals(&self) -> Vec<String> {
        let account =
            |(case, error): &(Case, String)| format!("{case}  OpenTofu refuses: {error}\n");
        self.refused.iter().map(account).collect()
    }

    /// An account of every case, with the answer of every plugin.
    pub fn accounts(&self) -> Vec<String> {
        let account = |comparison| self.account(comparison, self.labels.len());
        self.compared
            .iter()
            .map(account)
            .chain(self.refusals())
            .collect()
    }

    fn account(
        &self,
        Comparison {
            case,
            expected,
            answers,
        }: &Comparison,
        plugins: usize,
    ) -> String {
        let answers = self.labels.iter().zip(answers).take(plugins);
        let answers = answers.map(|(label, (actual, verdict))| {
            format!("  {label}, failing {:?}:\n{actual}", verdict.faults)
        });
        format!(
            "{case}  OpenTofu:\n{expected}{}",
            answers.collect::<String>()
        )
    }

    fn write_row(
        &self,
        f: &mut fmt::Formatter<'_>,
        title: &str,
        counts: impl Fn(&Verdict) -> bool,
    ) -> fmt::Result {
        write!(f, "| {title:35} |")?;
        for (column, label) in self.labels.iter().enumerate() {
            let count = self
                .compared
                .iter()
                .filter(|comparison| counts(&comparison.answers[column].1))
                .count();
            // Rounded down, so that 100% means every case.
            let tenths = count * 1000 / self.compared().max(1);
            let cell = format!("{count} ({}.{}%)", tenths / 10, tenths % 10);
            write!(f, " {cell:>0$} |", width(label))?;
        }
        writeln!(f)
    }
}

fn width(label: &str) -> usize {
    label.len().max("0000 (100.0%)".len())
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |action| {
            self.compared
                .iter()
                .filter(|comparison| comparison.expected.action == action)
                .count()
        };
        let [same, updated, replaced] = [Action::Same, Action::Update, Action::Replace].map(count);
        writeln!(
            f,
            "{} cases: OpenTofu keeps {same}, updates {updated} and replaces {replaced}.\n",
            self.compared()
        )?;

        let headings: String = self
            .labels
            .iter()
            .map(|label| format!(" {label:>0$} |", width(label)))
            .collect();
        let rules: String = self
            .labels
            .iter()
            .map(|label| format!("{:->1$}:|", "", width(label) + 1))
            .collect();
        writeln!(
            f,
            "| {:35} |{headings}\n|{:-<37}|{rules}",
            "Agrees with OpenTofu", ""
        )?;
        for (check, title) in Check::ALL {
            self.write_row(f, title, |verdict| !verdict.fails(check))?;
        }
        self.write_row(f, "All of these", |verdict| verdict.faults.is_empty())?;
        writeln!(
            f,
            "\n| {:35} |{headings}\n|{:-<37}|{rules}",
            "Coarser, as the protocol forces", ""
        )?;
        for (class, title) in Coarse::ALL {
            self.write_row(f, title, |verdict| verdict.coarse.contains(&class))?;
        }

        let mut reasons = BTreeMap::<_, usize>::new();
        for (_, error) in &self.refused {
            *reasons
                .entry(error.split(':').next().unwrap_or(error))
                .or_default() += 1;
        }
        writeln!(
            f,
            "\n{} more were set aside because OpenTofu itself fails on them.",
            self.refused.len()
        )?;
        reasons
            .iter()
            .try_for_each(|(reason, count)| writeln!(f, "{count:6}  {reason}"))
    }
}
