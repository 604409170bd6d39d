//! Holds the claims of a diff against the plan, from the whole resource down to each leaf.

use std::collections::BTreeSet;

use ferrospan_property::{Path, Segment};
use serde_json::Value;

use super::claim::Claim;
use super::values::{Rules, is_blank, is_zero, mirrors, nests_alike};
use super::{Check, Coarse, Verdict, quotation};
use crate::UNKNOWN;
use crate::differential::outcome::{Change, Line};
use crate::differential::schema::{DYNAMIC, Field, Kind, contains_unknown, keys};

/// A value before and after.
pub(super) type Pair<'a> = [&'a Value; 2];

/// What holds throughout one plan.
pub(super) struct Plan<'a> {
    pub(super) causes: &'a [Path],
    /// The program before and after its edit, both under today's names.
    pub(super) programs: Pair<'a>,
    /// Where the program has secrets, with a wildcard for each index.
    pub(super) secret: Option<&'a Path>,
    /// The texts and keys inside secrets.
    pub(super) secret_texts: BTreeSet<String>,
    /// Whether noise is all that it has.
    pub(super) is_noise: bool,
}

/// One place in a resource.
#[derive(Clone)]
pub(super) struct Place<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) rules: Rules,
    pub(super) path: Path,
    pub(super) field: &'a Field,
    /// OpenTofu's prior and planned values.
    pub(super) values: Pair<'a>,
    /// Whether each is there at all. An element or a map's entry may be there and be null.
    pub(super) exists: [bool; 2],
    /// Where the engine looks up an entry that is in the inputs, and any other.
    pub(super) inputs: Pair<'a>,
    pub(super) outputs: Pair<'a>,
    /// The same place in the property that this one follows, as `tagsAll` follows `tags`.
    pub(super) source: Option<Pair<'a>>,
    pub(super) in_set: bool,
}

impl<'a> Place<'a> {
    /// `claims` are those at or below this place.
    pub(super) fn judge(&self, claims: &[Claim<'_>]) -> Verdict {
        if self.field.volatile || claims.is_empty() && !self.must_be_shown() {
            return Verdict::default();
        }
        let depth = self.path.segments().len();
        let (here, below): (Vec<Claim<'_>>, Vec<_>) = claims
            .iter()
            .partition(|claim| self.is_secret() || claim.path().segments().len() == depth);
        if here.is_empty() {
            return self.judge_below(&below);
        }
        let mut truth: Verdict = here.iter().map(|&claim| self.truth(claim)).sum();
        if here.iter().all(|claim| claim.printed().is_none()) {
            truth.coarse.insert(Coarse::Unprintable);
        }
        // Such an entry only puts the property's name in the summary.
        let is_silent = |claim: &Claim<'_>| matches!(claim, Claim::Entry(_, None));
        if here.iter().all(is_silent) && !below.is_empty() {
            return truth + self.judge_below(&below);
        }
        let inside = match below.is_empty() {
            true => Verdict::default(),
            false => self.judge_below(&below),
        };
        truth + self.exactness(&here) + self.legibility(&here, !below.is_empty()) + inside
    }

    fn judge_below(&self, claims: &[Claim<'_>]) -> Verdict {
        let [prior, planned] = self.values;
        if let Some(assumed) = self.assumed().filter(|_| !claims.is_empty()) {
            let by_inputs = Place {
                values: [prior, &assumed],
                ..self.clone()
            };
            let mut readings = vec![by_inputs.descend(claims)];
            readings.extend((planned != UNKNOWN).then(|| self.descend(claims)));
            return readings.into_iter().min_by_key(Verdict::severity).unwrap();
        }
        match quotation::documents(self.values) {
            Some(documents) if !claims.is_empty() => Place {
                field: &DYNAMIC,
                values: documents.each_ref(),
                ..self.clone()
            }
            .descend(claims),
            _ => self.descend(claims),
        }
    }

    /// What the program asks for, where the plan is vaguer than the inputs or ignores their unknowns.
    fn assumed(&self) -> Option<Value> {
        let (planned, input) = (self.values[1], self.inputs[1]);
        let is_garbled = self.rules.legacy && !self.path.is_root() && contains_unknown(input);
        let is_branch = input.is_array() || input.is_object();
        (is_branch && (planned == UNKNOWN || is_garbled))
            .then(|| self.rules.assume(self.field, input))
    }

    fn descend(&self, claims: &[Claim<'_>]) -> Verdict {
        let all_are = |is: fn(&Value) -> bool| {
            let [prior, planned] = self.values.map(|value| match claims {
                [] => is(value),
                _ => is(value) || value.is_null(),
            });
            prior && planned && self.values.into_iter().chain([self.inputs[1]]).any(is)
        };
        if all_are(Value::is_object) {
            return self.false_removals(claims) + self.members(claims);
        }
        if all_are(Value::is_array) {
            return self.false_removals(claims) + self.elements(claims);
        }
        let refuted: Verdict = claims.iter().map(|it| it.refuted(Check::Sound)).sum();
        refuted + Verdict::unless(!self.must_be_shown(), Check::Complete, &self.path)
    }

    fn members(&self, claims: &[Claim<'_>]) -> Verdict {
        let depth = self.path.segments().len();
        let step = |claim: &Claim<'_>| claim.path().segments()[depth].clone();
        let mut names = keys(self.values[0], self.values[1]);
        names.extend(keys(self.inputs[1], &Value::Null));
        let mut steps: Vec<_> = names.into_iter().map(Segment::from).collect();
        steps.extend(claims.iter().map(step));
        steps.sort();
        steps.dedup();
        let judge = |segment: Segment| {
            let own = Vec::from_iter(claims.iter().copied().filter(|it| step(it) == segment));
            let member = match &segment {
                Segment::Key(key) => self.member(key),
                _ => None,
            };
            match member {
                Some(member) => member.judge(&own),
                None => own.iter().map(|it| it.refuted(Check::Sound)).sum(),
            }
        };
        steps.into_iter().map(judge).sum()
    }

    fn member(&self, key: &str) -> Option<Self> {
        let field = self.field.child(key)?;
        let at = |pair: Pair<'a>, key: &str| pair.map(|value| &value[key]);
        let follows = field.merges.filter(|_| self.inputs[1][key].is_null());
        Some(Self {
            path: self.path.join(key),
            field,
            values: at(self.values, key),
            exists: self.values.map(|value| value.get(key).is_some()),
            inputs: at(self.inputs, key),
            outputs: at(self.outputs, key),
            source: (self.source.map(|source| at(source, key)))
                .or(follows.map(|name| at(self.values, name))),
            ..self.clone()
        })
    }

    fn must_be_shown(&self) -> bool {
        contains_unknown(self.inputs[1]) || !self.is_noise() && !self.merely_follows()
    }

    fn is_noise(&self) -> bool {
        let [prior, planned] = self.values;
        let comes_or_goes = self.is_element() && self.exists[0] != self.exists[1];
        !comes_or_goes && self.rules.is_untouched(self.field, prior, planned)
    }

    /// Whether the change here is the very one that the program makes in another property.
    fn merely_follows(&self) -> bool {
        let [prior, planned] = self.values;
        self.source.is_some_and(|[before, after]| {
            let is_set = !planned.is_null() && !nests_alike(prior, planned);
            before != after && mirrors(after, planned) && (is_set || mirrors(before, prior))
        })
    }

    /// To OpenTofu no blocks are an empty collection, which a tidy value leaves out.
    fn holds_blocks(&self) -> bool {
        self.field.is_block() && self.field.shown().of.is_some()
    }

    fn is_element(&self) -> bool {
        matches!(self.path.segments().last(), Some(Segment::Index(_)))
    }

    fn is_secret(&self) -> bool {
        let is_marked = |secret: &Path| secret.contains(&self.path);
        self.field.is_sensitive() || self.plan.secret.is_some_and(is_marked)
    }

    /// Where the program sets nothing, it has no secret.
    fn holds_a_secret(&self) -> bool {
        self.is_secret()
            && (self.field.is_sensitive() || !self.inputs.into_iter().all(Value::is_null))
    }

    /// Whether a claim at this very place says what the plan does.
    fn truth(&self, claim: Claim<'_>) -> Verdict {
        let [prior, planned] = self.values;
        let is_unknown = contains_unknown(self.inputs[1]);
        if prior == planned && self.exists[0] == self.exists[1] && !is_unknown {
            // OpenTofu finds its causes in a first plan, and the one that it displays may hide them.
            return match self.plan.causes.contains(&self.path) {
                true => Verdict::default(),
                false => claim.refuted(Check::Sound),
            };
        }
        let is_cause = |cause: &Path| cause.contains(&self.path) || self.path.contains(cause);
        if !is_unknown && !self.plan.is_noise && !self.plan.causes.iter().any(is_cause) {
            if self.merely_follows() {
                return Verdict::fault(Check::Concise, claim);
            }
            if self.in_set && self.is_noise() && self.inputs[0] == self.inputs[1] {
                return claim.refuted(Check::Sound);
            }
        }
        let is_inside_a_secret = *claim.path() != self.path;
        if is_inside_a_secret && self.holds_a_secret() {
            return Verdict::fault(Check::Depth, claim);
        }
        if !is_inside_a_secret && !self.kinds().contains(&claim.change()) {
            return claim.refuted(Check::Kind);
        }
        let is_true = match claim {
            Claim::Line(line) if self.holds_a_secret() => line.values == [None, None],
            Claim::Line(line) => line.values.iter().zip(self.values).all(|(text, value)| {
                let quotes = |text: &String| quotation::is_of(text, value, self.field);
                text.as_ref().is_none_or(quotes)
            }),
            Claim::Entry(_, printed) => printed.is_none_or(|printed| {
                let [old, new] = printed.values;
                printed.change != Change::Update || old != new || is_unknown || self.is_secret()
            }),
        };
        match is_true {
            true => self.false_removals(&[claim]),
            false => claim.refuted(Check::Sound),
        }
    }

    /// The kinds that describe the change. The SDK does not tell zero from null, so there either will do.
    fn kinds(&self) -> Vec<Change> {
        let kind = |[before, after]: [bool; 2]| match (before, after) {
            (false, true) => Change::Add,
            (true, false) => Change::Delete,
            _ => Change::Update,
        };
        let is_unknown = contains_unknown(self.inputs[1]);
        let has = |is_absent: fn(&Value) -> bool| {
            kind([
                !is_absent(self.values[0]),
                !is_absent(self.values[1]) || is_unknown,
            ])
        };
        if self.is_element() || self.values.into_iter().all(Value::is_null) && !is_unknown {
            return vec![kind([self.exists[0], self.exists[1] || is_unknown])];
        }
        let mut kinds = vec![has(Value::is_null)];
        kinds.extend(self.rules.legacy.then(|| has(is_zero)));
        kinds.extend(self.holds_blocks().then_some(Change::Update));
        kinds
    }

    /// The entries that print this value as removed, though neither the plan nor the program removes it.
    fn false_removals(&self, claims: &[Claim<'_>]) -> Verdict {
        let stays = !is_zero(self.values[1]) && self.inputs[0].is_null() && !self.is_element();
        let judge = |claim: &Claim<'_>| {
            let removes = claim.printed().is_some_and(|printed| {
                printed.change == Change::Delete && printed.depth == self.path.segments().len()
            });
            Verdict::unless(!(stays && removes), Check::Sound, claim)
        };
        claims.iter().map(judge).sum()
    }

    /// Whether the claims at this place are as deep as the change.
    fn exactness(&self, here: &[Claim<'_>]) -> Verdict {
        let [prior, planned] = self.values;
        let prints_both_sides = |claim: &Claim<'_>| {
            claim
                .printed()
                .is_some_and(|it| nests_alike(it.values[0], it.values[1]))
        };
        let is_branch = nests_alike(prior, planned)
            || self.holds_blocks() && here.iter().any(prints_both_sides);
        if !is_branch || prior == planned || self.inputs[1] == UNKNOWN {
            let names_no_member = |claim: &&Claim<'_>| {
                let differ = |[old, new]: [Value; 2]| old != new;
                claim.is_line() && quotation::documents(self.values).is_some_and(differ)
            };
            let vague = here.iter().find(names_no_member);
            let vague = vague.filter(|_| !self.is_secret());
            return vague.map_or_else(Verdict::default, |it| Verdict::fault(Check::Depth, it));
        }
        let is_withdrawn = !self.inputs[0].is_null() && self.inputs[1].is_null();
        let is_new_to_the_engine = self.inputs[0].is_null() && self.outputs[0].is_null();
        let stays = !is_zero(planned) || self.field.shown().kind == Kind::Object;
        let is_a_copy =
            |key: &str| prior[key] != planned[key] && self.plan.secret_texts.contains(key);
        let has_secret_keys = self.field.shown().kind != Kind::Object
            && keys(prior, planned).into_iter().any(is_a_copy);
        if self.is_secret() || has_secret_keys {
            Verdict::coarse(Coarse::Secret)
        } else if is_withdrawn && stays || is_new_to_the_engine && !is_zero(prior) {
            Verdict::coarse(Coarse::OneSided)
        } else {
            Verdict::fault(Check::Depth, here[0])
        }
    }

    /// Whether the reader learns of the change, and only once.
    fn legibility(&self, here: &[Claim<'_>], has_more_below: bool) -> Verdict {
        let empties = |change| change == Change::Delete && is_zero(self.values[1]);
        let tells = |claim: &&Claim<'_>| {
            let printed = claim.printed();
            printed.is_some_and(|it| {
                it.change == claim.change() || it.change == Change::Add || empties(it.change)
            })
        };
        let lines = Vec::from_iter(here.iter().filter_map(|claim| match claim {
            Claim::Line(line) => Some((claim, line)),
            Claim::Entry(..) => None,
        }));
        let Some(printed) = here.iter().find(tells).and_then(|claim| claim.printed()) else {
            let is_cause = self.plan.causes.contains(&self.path);
            let is_told = !lines.is_empty() || has_more_below || is_cause || !self.must_be_shown();
            return Verdict::unless(is_told, Check::Complete, &self.path);
        };
        let judge = |(claim, line): (_, &&Line)| {
            let is_printed = |side: usize| {
                let shown = printed.values[side];
                line.values[side].is_none()
                    || !is_blank(shown) && self.field.canonical(shown) == *self.values[side]
            };
            let repeats = line.change == printed.change && is_printed(0) && is_printed(1);
            Verdict::unless(!repeats, Check::Concise, claim)
        };
        lines.into_iter().map(judge).sum()
    }

    pub(super) fn is_set(&self) -> bool {
        self.field.kind == Kind::Set
    }
}
