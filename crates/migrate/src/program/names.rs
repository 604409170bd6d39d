//! The names of a program's variables.

use std::collections::{HashMap, HashSet};

use crate::address::{Address, Key, Step};

/// Words of the languages that a program may come out in, which a generator does not always avoid.
const RESERVED: [&str; 7] = ["config", "ctx", "false", "for", "null", "pulumi", "true"];

/// Gives out names that differ in more than their case, since each language has its own.
pub(crate) struct Names {
    taken: HashSet<String>,
    /// The last number that each wanted name was given.
    numbers: HashMap<String, usize>,
}

impl Names {
    /// A variable must not hide the `packages` that the program imports.
    pub(crate) fn new<'a>(packages: impl IntoIterator<Item = &'a str>) -> Self {
        let taken = RESERVED
            .into_iter()
            .chain(packages)
            .map(|it| camel_case([it]).to_lowercase());
        Self {
            taken: taken.collect(),
            numbers: HashMap::new(),
        }
    }

    pub(crate) fn take(&mut self, wanted: &str) -> String {
        let number = self.numbers.entry(wanted.to_lowercase()).or_insert(1);
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.to_lowercase()) {
            *number += 1;
            name = format!("{wanted}N{number}");
        }
        name
    }

    /// Such as `vpcSubnetPrivate0` for `module.vpc.aws_subnet.private[0]`.
    pub(crate) fn of_object(
        &mut self,
        Address {
            modules,
            type_name,
            instance,
        }: &Address,
    ) -> String {
        let kind = type_name
            .split_once('_')
            .map_or(&**type_name, |(_, stem)| stem);
        // By convention, a module's main resource is `this`.
        let unsaid = usize::from(instance.name == "this" && !modules.is_empty());
        let own = [kind.to_owned()]
            .into_iter()
            .chain(words([instance]).skip(unsaid));
        self.take(&camel_case(words(modules).chain(own)))
    }

    pub(crate) fn of_steps(&mut self, steps: &[Step]) -> String {
        self.take(&camel_case(words(steps)))
    }
}

fn words<'a>(steps: impl IntoIterator<Item = &'a Step>) -> impl Iterator<Item = String> {
    steps.into_iter().flat_map(|Step { name, key }| {
        let key = key.as_ref().map(|key| match key {
            Key::Index(index) => index.to_string(),
            Key::Text(text) => text.clone(),
        });
        [name.clone()].into_iter().chain(key)
    })
}

/// An identifier made of the letters and digits of `texts`.
pub(crate) fn camel_case(texts: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut name = String::new();
    for text in texts {
        for word in text.as_ref().split(|it: char| !it.is_ascii_alphanumeric()) {
            let (first, rest) = word.split_at(word.len().min(1));
            name += &if name.is_empty() {
                first.to_lowercase()
            } else {
                first.to_uppercase()
            };
            name += rest;
        }
    }
    match name.starts_with(|it: char| it.is_ascii_alphabetic()) {
        true => name,
        false => format!("r{name}"),
    }
}
