//! Finding the `type` in a rule that no package has. Such a rule would do nothing, in silence.

use std::collections::BTreeMap;

use ferrospan_property::{Map, Token, matches_glob, nearest};
use ferrospan_provider::Context;
use ferrospan_transforms::Registration;
use parking_lot::Mutex;

use crate::rule::Rule;
use crate::schemas::Packages;
use crate::subject::Identity;

/// One resource of each type that the run has had, without its properties.
#[derive(Default)]
pub(crate) struct SeenTypes(Mutex<BTreeMap<String, Registration>>);

impl SeenTypes {
    pub(crate) fn add(&self, resource: &Registration) {
        let mut seen = self.0.lock();
        if !seen.contains_key(resource.type_token()) {
            let mut sample = resource.clone();
            sample.properties = Map::new();
            seen.insert(resource.type_token().to_owned(), sample);
        }
    }

    /// A line for each pattern that fits no type of the run, nor any in the schema of the package that
    /// it names. Only the packages that `is_due` are looked at, and only if the run has used them.
    pub(crate) async fn misspelt(
        &self,
        rules: &[Rule],
        (context, packages): (&Context, &Packages),
        is_due: impl Fn(&str) -> bool,
    ) -> Vec<String> {
        let seen = self.0.lock().clone();
        let seen_types = identities(seen.keys(), packages);
        let mut known = BTreeMap::new();
        let mut problems = Vec::new();
        for (rule, pattern) in type_patterns(rules) {
            if !pattern.contains(':') || has_match(pattern, &seen_types) {
                continue;
            }
            // A package that the run lacks may be another project's, unless it is a slip for one here.
            let named = Token::parse(pattern).package;
            let sample = sample_of(named, &seen).filter(|it| is_due(package_of(it)));
            let Some(sample) = sample else {
                continue;
            };
            let package = package_of(sample);
            if !known.contains_key(package) {
                let types = packages.types_beside(context, sample).await;
                known.insert(package, types.map(|it| identities(it.iter(), packages)));
            }
            let Some(types) = &known[package] else {
                continue;
            };
            let in_package = format!("{package}{}", &pattern[named.len()..]);
            let advice = match (named == package, has_match(&in_package, types)) {
                (true, true) | (false, false) => continue,
                (false, true) => Some(&*in_package),
                (true, false) => nearest(pattern, types.iter().flat_map(Identity::spellings)),
            };
            let advice = advice
                .map_or("`ferrospan schema` lists a provider's types".into(), |it| {
                    format!("Did you mean `{it}`?")
                });
            problems.push(format!(
                "{}: no package has the type `{pattern}`. {advice}",
                rule.position
            ));
        }
        problems
    }
}

fn type_patterns(rules: &[Rule]) -> Vec<(&Rule, &str)> {
    let patterns = rules
        .iter()
        .flat_map(|rule| rule.type_patterns().map(move |it| (rule, it)));
    patterns.collect()
}

/// A resource of the package that is called `named`, or nearly so.
fn sample_of<'a>(
    named: &str,
    seen: &'a BTreeMap<String, Registration>,
) -> Option<&'a Registration> {
    let managed = || {
        seen.values()
            .filter(|it| it.is_custom() && package_of(it) != "pulumi")
    };
    let package = nearest(named, managed().map(package_of)).filter(|_| !named.contains('*'))?;
    managed().find(|it| package_of(it) == package)
}

fn package_of(resource: &Registration) -> &str {
    Token::parse(resource.type_token()).package
}

fn identities<'a>(tokens: impl Iterator<Item = &'a String>, packages: &Packages) -> Vec<Identity> {
    tokens
        .map(|token| Identity::new(token, None).among(packages))
        .collect()
}

fn has_match(pattern: &str, types: &[Identity]) -> bool {
    let mut spellings = types.iter().flat_map(Identity::spellings);
    spellings.any(|spelling| matches_glob(pattern, spelling))
}
