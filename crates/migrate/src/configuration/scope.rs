//! As much of a module's values as can be known without running Terraform.
//!
//! A public module passes on every argument, and most are null or empty by their variables'
//! defaults. To see that, we follow constants through variables and locals. Functions, resources and
//! the root's variables, which a flag may have set, stay unknown.

use std::collections::BTreeSet;

use ferrospan_bridge::{Argument, Arguments, Given};
use ferrospan_terraform as tf;
use hcl::eval::{Context, Evaluate};
use hcl::{Block, Body, Expression, Map, Value};

use super::files::{attribute, member_name};

#[derive(Default)]
pub(super) struct Scope(Context<'static>);

impl Scope {
    /// The scope of the module with these `blocks`. `call` is the block that calls it, and its scope.
    pub(super) fn new(blocks: &[Block], call: Option<(&Body, &Self)>) -> Self {
        let named = |kind| blocks.iter().filter(move |it| it.identifier() == kind);
        let variables = named("variable").filter_map(|block| {
            let name = block.labels().first()?.as_str();
            Some((name.to_owned(), variable(name, &block.body, call?)?))
        });
        let mut scope = Self::default();
        scope.0.declare_var("var", Map::from_iter(variables));

        let mut known = Map::new();
        let locals = named("locals").flat_map(|it| it.body.attributes());
        let mut pending: Map<_, _> = locals.map(|it| (it.key().to_owned(), it.expr())).collect();
        loop {
            let count = known.len();
            pending.retain(|name, it| {
                scope
                    .value(it)
                    .map(|value| known.insert(name.clone(), value))
                    .is_none()
            });
            if known.len() == count {
                return scope;
            }
            scope.0.declare_var("local", known.clone());
        }
    }

    pub(super) fn value(&self, expression: &Expression) -> Option<Value> {
        expression.evaluate(&self.0).ok()
    }

    /// What `body` sets. An attribute that is null, or a dynamic block of nothing, sets nothing.
    pub(super) fn arguments(&self, body: &Body) -> Arguments {
        let attributes = body
            .attributes()
            .map(|it| (it.key(), self.argument(it.expr())));
        let blocks = body.blocks().map(|it| (member_name(it), self.blocks(it)));
        let mut all = Arguments::new();
        for (name, argument) in attributes.chain(blocks) {
            argument
                .into_iter()
                .for_each(|it| add(&mut all, name.to_owned(), it));
        }
        for (name, argument) in all.iter_mut().filter(|(_, it)| it.given == Given::Blocks) {
            if let Some(literal) = Self::default().member(body, name) {
                argument.given = Given::Literal(literal);
            }
        }
        all
    }

    fn argument(&self, expression: &Expression) -> Option<Argument> {
        let given = match self.value(expression) {
            Some(Value::Null) => return None,
            // Terraform converts a variable to its type and we do not, so only a literal is exact.
            Some(_) => Self::default()
                .value(expression)
                .map_or(Given::Constant, |it| Given::Literal(untyped(&it))),
            None => Given::Expression,
        };
        let members = self.members(expression);
        Some(Argument { given, members })
    }

    fn members(&self, expression: &Expression) -> Option<Arguments> {
        match expression {
            Expression::Object(members) => {
                members
                    .iter()
                    .try_fold(Arguments::new(), |mut all, (key, it)| {
                        let name = key.evaluate(&self.0).ok()?;
                        all.extend(self.argument(it).map(|argument| (name, argument)));
                        Some(all)
                    })
            }
            Expression::Array(objects) => {
                let mut each = objects.iter().map(|it| self.members(it));
                let first = each.next()??;
                each.try_fold(first, |all, more| Some(merge(all, more?)))
            }
            _ => None,
        }
    }

    fn blocks(&self, block: &Block) -> Option<Argument> {
        if block.identifier() != "dynamic" {
            let members = Some(self.arguments(&block.body));
            return Some(Argument {
                given: Given::Blocks,
                members,
            });
        }
        if attribute(&block.body, "for_each")
            .and_then(|it| self.value(it))
            .is_some_and(|it| is_empty(&it))
        {
            return None;
        }
        let content = self.arguments(&block.body).remove("content");
        let members = content
            .and_then(|it| it.members)
            .map(|it| merge(it, Arguments::new()));
        Some(Argument {
            given: Given::Expression,
            members,
        })
    }

    /// The value of an attribute, or the list or map of the blocks of that name, if all of it is known.
    pub(super) fn member(&self, body: &Body, name: &str) -> Option<tf::Value> {
        if let Some(expression) = attribute(body, name) {
            return self.value(expression).map(|it| untyped(&it));
        }
        let object = |body: &Body| {
            let names = body
                .attributes()
                .map(|it| it.key())
                .chain(body.blocks().map(member_name));
            let members = BTreeSet::from_iter(names).into_iter();
            let members = members.map(|name| Some((name.to_owned(), self.member(body, name)?)));
            members.collect::<Option<_>>().map(tf::Value::Object)
        };
        let blocks = || body.blocks().filter(|it| member_name(it) == name);
        // A label is a dynamic block's name, or a map's key.
        if blocks().all(|it| it.labels.is_empty()) {
            let objects = blocks().map(|it| object(&it.body));
            return objects.collect::<Option<_>>().map(tf::Value::List);
        }
        let entries = blocks().map(|block| match block.labels() {
            [key] if block.identifier() == name => {
                Some((key.as_str().to_owned(), object(&block.body)?))
            }
            _ => None,
        });
        entries.collect::<Option<_>>().map(tf::Value::Object)
    }
}

fn variable(name: &str, declaration: &Body, (call, caller): (&Body, &Scope)) -> Option<Value> {
    let declared = |name| attribute(declaration, name);
    let default = || Scope::default().value(declared("default")?);
    let value = match attribute(call, name).map(|it| caller.value(it)) {
        Some(Some(Value::Null)) if declared("nullable") == Some(&false.into()) => default(),
        given => given.unwrap_or_else(default),
    }?;
    // Such a type fills in members.
    let has_defaults = declared("type").is_some_and(|it| it.to_string().contains("optional("));
    (!has_defaults || value.is_null() || value.as_array().is_some_and(Vec::is_empty))
        .then_some(value)
}

fn is_empty(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty)
}

/// What either of two blocks sets. A literal of one says nothing of the other's value.
fn merge(some: Arguments, more: Arguments) -> Arguments {
    let mut all = Arguments::new();
    for (name, Argument { given, members }) in some.into_iter().chain(more) {
        let given = if let Given::Literal(_) = given {
            Given::Constant
        } else {
            given
        };
        let members = members.map(|it| merge(it, Arguments::new()));
        add(&mut all, name, Argument { given, members });
    }
    all
}

fn add(all: &mut Arguments, name: String, mut new: Argument) {
    if let Some(old) = all.remove(&name) {
        new.members = old
            .members
            .zip(new.members)
            .map(|(old, new)| merge(old, new));
        new.given = match (old.given, new.given) {
            (Given::Blocks, _) | (_, Given::Blocks) => Given::Blocks,
            (Given::Expression, _) | (_, Given::Expression) => Given::Expression,
            _ => Given::Constant,
        };
    }
    all.insert(name, new);
}

fn untyped(value: &Value) -> tf::Value {
    let json = serde_json::to_string(value).unwrap_or_default();
    tf::Value::from_untyped_json(&json).unwrap_or_default()
}
