//! The package schema, from which Pulumi generates SDKs. Only build time needs it.

mod audit;
mod header;
mod outline;
mod spec;
mod types;

use std::collections::BTreeMap;

use ferrospan_provider::{Error, Result};
use ferrospan_terraform::{self as tf, Kind};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

use self::audit::Audit;
pub(crate) use self::header::unparameterized;
pub(crate) use self::outline::outline;
use self::spec::{Definitions, Object, Outputs, Properties};
use self::types::{
    Types, Usage, deprecation, paragraphs, required_inputs, required_outputs, required_results,
};
use crate::invoke::Signature;
use crate::naming::{Target, Tokens};
use crate::package::Package;
use crate::plugin::Plugin;
use crate::resource::is_auto_named;
use crate::shape::{Field, Fields, Mode, Shape};
use crate::validation::{Finding, Severity};

pub(crate) const CONFIG_METHOD: &str = "terraformConfig";

type Definition = serde_json::Result<Box<RawValue>>;

/// The schema as JSON, and what is wrong with it. Any type that cannot be read is left out.
pub(crate) async fn generate(plugin: &Plugin, package: &Package) -> Result<(String, Vec<Finding>)> {
    let mut types = Types {
        package: &package.name,
        definitions: Definitions::new(),
        audit: Audit::default(),
        module: "index",
    };
    types.audit.begin("", &package.name);
    types.audit.misfits(&package.token_misfits);
    let (mut resources, mut functions) = (Definitions::new(), Definitions::new());
    // Backwards, since of two owners that want one type token the Go plugin gives it to the later.
    for (token, target) in package.tokens.iter().rev() {
        types.module = Tokens::module(token);
        types.audit.begin(&target.terraform_name, token);
        if target.is_displaced {
            types.audit.report(
                Severity::Note,
                "its usual token is taken, so it has a suffix",
            );
        }
        let table = if target.kind == Kind::Resource {
            &mut resources
        } else {
            &mut functions
        };
        match define(&mut types, package, Tokens::member(token), target).await {
            Ok(definition) => {
                drop(table.insert(token.to_owned(), definition.map_err(Error::internal)?))
            }
            Err(tf::Error::UnusableSchema { problem, .. }) => {
                types
                    .audit
                    .report(Severity::Error, format!("it is left out: {problem}"));
            }
            Err(error) => return Err(Error::failed(error)),
        }
    }

    let config = package.config().await?;
    let settings = &config.fields;
    types.module = "index";
    types.audit.begin("provider", &package.provider_token());
    types.audit.members(config.terraform.block(), settings);
    let mut assemble = || {
        let method = format!("{}/{CONFIG_METHOD}", package.provider_token());
        functions.insert(method.clone(), config_method()?);
        let mut header = header::header(plugin, package);
        header["config"] = json!({
            "variables": types.properties("", settings.iter(), |_| Usage::Config)?,
            "defaults": required_outputs(settings.iter()),
        });
        serde_json::to_string(&spec::Package {
            header,
            provider: provider(&mut types, settings, method)?,
            resources: &resources,
            functions: &functions,
            types: &types.definitions,
        })
    };
    let json = assemble().map_err(Error::internal)?;
    Ok((json, types.audit.findings))
}

/// As [`generate`], while the provider checks its own schemas. The findings come in order.
pub(crate) async fn validate(plugin: &Plugin, package: &Package) -> Result<(String, Vec<Finding>)> {
    // A task of its own, since generating never yields and the provider's check takes seconds.
    let configuration = package
        .provider
        .configuration()
        .await
        .map_err(Error::failed)?;
    let self_check = tokio::spawn(async move { configuration.self_check().await });
    tokio::task::yield_now().await;
    let (json, mut findings) = generate(plugin, package).await?;

    let problems = match self_check.await.map_err(Error::internal)? {
        Ok(errors) => errors.into_iter().map(|error| error.detail).collect(),
        Err(error) => vec![error.to_string()],
    };
    findings.extend(problems.into_iter().map(|problem| Finding {
        severity: Severity::Error,
        terraform_path: "provider".into(),
        pulumi_path: package.provider_token(),
        message: format!("its check of its own schemas failed: {}", problem.trim()),
    }));
    findings.sort();
    findings.dedup();
    Ok((json, findings))
}

async fn define(
    types: &mut Types<'_>,
    package: &Package,
    owner: &str,
    target: &Target,
) -> Result<Definition, tf::Error> {
    let (provider, name) = (&package.provider, &target.terraform_name);
    Ok(match target.kind {
        Kind::Resource => resource(types, owner, package, &provider.resource(name).await?),
        Kind::Function => function(
            types,
            owner,
            name,
            provider.function(name).await?.signature(),
        ),
        kind => query(types, owner, target, &provider.block(kind, name).await?),
    })
}

fn resource(
    types: &mut Types,
    owner: &str,
    package: &Package,
    terraform: &tf::Resource,
) -> Definition {
    let (all, misfits) = package.customized_fields(terraform);
    types.audit.misfits(&misfits);
    types.audit.members(terraform.block(), &all);
    // Every Pulumi resource has an `id` already.
    let fields = || all.iter().filter(|field| field.name != "id");
    let properties = types.properties(owner, fields(), |_| Usage::Resource)?;
    let is_always_set = |field: &&Field| is_auto_named(field) || field.mode != Mode::Optional;
    let docs = &terraform.block().docs;
    to_raw_value(&spec::Resource {
        description: describe(docs, Kind::Resource, terraform.name()),
        deprecation_message: deprecation(docs),
        required: fields()
            .filter(is_always_set)
            .map(|field| field.name.clone())
            .collect(),
        input_properties: inputs_among(&properties, fields()),
        required_inputs: required_inputs(fields().filter(|field| !is_auto_named(field))),
        state_inputs: Some(Object::new(properties.clone(), Vec::new())),
        properties,
        methods: BTreeMap::new(),
    })
}

/// A data source or an ephemeral resource.
fn query(types: &mut Types, owner: &str, target: &Target, block: &tf::Block) -> Definition {
    let fields = Fields::of(block);
    types.audit.members(block, &fields);
    let usage = |field: &Field| {
        if field.is_input() {
            Usage::DataSourceArgument
        } else {
            Usage::DataSourceResult
        }
    };
    let properties = types.properties(owner, fields.iter(), usage)?;
    to_raw_value(&spec::Function {
        description: describe(&block.docs, target.kind, &target.terraform_name),
        deprecation_message: deprecation(&block.docs),
        inputs: arguments(inputs_among(&properties, fields.iter()), &fields),
        multi_argument_inputs: Vec::new(),
        outputs: Outputs::Object(Object::new(properties, required_outputs(fields.iter()))),
    })
}

fn function(types: &mut Types, owner: &str, name: &str, terraform: &tf::Signature) -> Definition {
    let signature = Signature::of(terraform);
    let inputs = types.properties(owner, signature.arguments.iter(), |_| {
        Usage::FunctionArgument
    })?;
    let result = format!("{owner}Result");
    let outputs = match &signature.result {
        Shape::Object(fields) => {
            let properties = types.properties(&result, fields.iter(), |_| Usage::FunctionResult)?;
            Outputs::Object(Object::new(properties, required_results(fields)))
        }
        shape => Outputs::Single(types.type_of(&result, shape, Usage::FunctionResult)?),
    };
    to_raw_value(&spec::Function {
        description: describe(&terraform.docs, Kind::Function, name),
        deprecation_message: deprecation(&terraform.docs),
        inputs: arguments(inputs, &signature.arguments),
        multi_argument_inputs: signature.order,
        outputs,
    })
}

fn provider(
    types: &mut Types,
    settings: &Fields,
    method: String,
) -> serde_json::Result<spec::Resource> {
    let fields = || {
        settings
            .iter()
            .filter(|field| field.is_input() && field.name != "id")
    };
    let properties = types.properties("Provider", fields(), |_| Usage::Provider)?;
    Ok(spec::Resource {
        description: "An explicitly configured instance of the provider. Resources that are given \
                      none use the stack's configuration."
            .into(),
        required: required_inputs(fields()),
        required_inputs: required_inputs(fields()),
        input_properties: properties.clone(),
        properties,
        methods: BTreeMap::from([(CONFIG_METHOD, method)]),
        ..spec::Resource::default()
    })
}

/// The receiver is found by its name. A reference to the provider would make Pulumi warn.
fn config_method() -> Definition {
    to_raw_value(&json!({
        "description": "The provider's configuration under Terraform's names, for use with Terraform modules.",
        "inputs": {
            "type": "object",
            "properties": { "__self__": spec::Type::any() },
            "required": ["__self__"],
        },
        "outputs": {
            "type": "object",
            "properties": { "result": { "type": "object", "additionalProperties": spec::Type::any() } },
            "required": ["result"],
        },
    }))
}

fn inputs_among<'f>(
    properties: &Properties,
    fields: impl Iterator<Item = &'f Field>,
) -> Properties {
    let inputs = fields.filter(|field| field.is_input());
    inputs
        .filter_map(|field| Some((field.name.clone(), properties.get(&field.name)?.clone())))
        .collect()
}

fn arguments(properties: Properties, fields: &Fields) -> Option<Object> {
    (!properties.is_empty()).then(|| Object::new(properties, required_inputs(fields.iter())))
}

/// The Terraform name is the key to the provider's own documentation.
fn describe(docs: &tf::Docs, kind: Kind, name: &str) -> String {
    paragraphs([
        &docs.description,
        &format!("This is the Terraform {kind} `{name}`."),
    ])
}
