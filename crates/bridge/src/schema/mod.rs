//! The package schema, from which Pulumi generates SDKs. Only build time needs it.

mod audit;
pub(crate) mod converter;
mod finding;
mod header;
mod outline;
mod sharing;
mod types;

use std::collections::BTreeSet;

use ferrospan_property::Token;
use ferrospan_provider::schema::{
    Config, Definitions, Function, ObjectType, Outputs, PackageSchema, Properties, Resource, Type,
};
use ferrospan_provider::{CallRequest, Error, Result};
use ferrospan_terraform::{self as tf, Kind};
use serde_json::json;

pub(crate) use self::finding::show_findings;
pub use self::finding::{Finding, Severity};
pub(crate) use self::header::unparameterized;
pub(crate) use self::outline::outline;
use self::sharing::SharedTypes;
use self::types::{
    Types, Usage, deprecation, paragraphs, required_inputs, required_outputs, required_results,
};
use crate::mapping::Target;
use crate::package::{Package, Plugin};
use crate::shape::{Field, Fields, Mode, Shape, Signature};

const CONFIG_METHOD: &str = "terraformConfig";

/// The token of the provider's only method.
pub(crate) fn config_method_token(package: &Package) -> String {
    format!("{}/{CONFIG_METHOD}", Token::of_provider(&package.name))
}

/// The schema as JSON, and what is wrong with it. Any type that cannot be read is left out.
pub(crate) async fn generate(
    plugin: &Plugin,
    package: &Package,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<(String, Vec<Finding>)> {
    let is_own_schema = !plugin.is_drop_in();
    let mut schema = header::header(plugin, package)?;
    let mut types = Types::new(&package.name, is_own_schema);
    let (all, is_defined) = (package.all_tokens(), |it: &str| {
        is_wanted(it) && package.tokens.get(it).is_some()
    });
    types.audit.begin("", &package.name);
    types.audit.mapping_errors(&package.token_errors());
    // Backwards, since of two owners that want one type token the Go plugin gives it to the later.
    for (token, target) in package.tokens.iter().rev().filter(|(it, _)| is_wanted(it)) {
        types.module = Token::parse(token).module();
        types.audit.begin(&target.terraform_name, token);
        if target.is_suffixed {
            types.audit.report(
                Severity::Note,
                "its usual token is taken, so it has a suffix",
            );
        }
        let rivals = Vec::from_iter(all.rivals_of(token));
        if is_own_schema && !rivals.iter().all(|(it, _)| is_defined(it)) {
            types.reserved = rival_types(package, target, &rivals).await;
        }
        match define(&mut schema, &mut types, package, (token, target)).await {
            Ok(added) => added?,
            Err(tf::Error::UnusableSchema { problem, .. }) => {
                types
                    .audit
                    .report(Severity::Error, format!("it is left out: {problem}"));
            }
            Err(error) => return Err(Error::failed(error)),
        }
    }

    let configuration = package
        .provider
        .configuration()
        .await
        .map_err(Error::failed)?;
    let (settings, method) = (
        Fields::of(configuration.block()),
        config_method_token(package),
    );
    types.module = "index";
    types
        .audit
        .begin("provider", &Token::of_provider(&package.name));
    types.audit.members(configuration.block(), &settings);
    let config = Config {
        variables: types.properties("", settings.iter(), |_| Usage::Config),
        defaults: required_outputs(settings.iter()),
    };
    schema.set("config", config)?;
    schema.functions.insert(&method, &config_method())?;
    schema.set("provider", provider(&mut types, &settings, method))?;
    // Last, so that the types of a search take no name from another.
    if is_own_schema {
        add_list_inputs(&mut schema, &mut types, package).await?;
    }
    schema.types = types.definitions;
    Ok((schema.to_json()?, types.audit.findings))
}

/// One resource's entry in the schema, without the types that it refers to.
pub(crate) async fn of_resource(package: &Package, token: &str) -> Result<Resource> {
    let (terraform, parts) = (package.resource(token).await?, Token::parse(token));
    let mut types = Types::new(&package.name, true);
    types.module = parts.module();
    Ok(resource(&mut types, parts.name, package, &terraform))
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
    let (json, mut findings) = generate(plugin, package, |_| true).await?;

    let problems = match self_check.await.map_err(Error::internal)? {
        Ok(errors) => errors.into_iter().map(|error| error.detail).collect(),
        Err(error) => vec![error.to_string()],
    };
    findings.extend(problems.into_iter().map(|problem| Finding {
        severity: Severity::Error,
        terraform_path: "provider".into(),
        pulumi_path: Token::of_provider(&package.name),
        message: format!("its check of its own schemas failed: {}", problem.trim()),
    }));
    findings.sort();
    findings.dedup();
    Ok((json, findings))
}

/// Adds one type to `schema`, if the provider can describe it.
async fn define(
    schema: &mut PackageSchema,
    types: &mut Types<'_>,
    package: &Package,
    (token, target): (&str, &Target),
) -> Result<Result<()>, tf::Error> {
    let (provider, name, owner) = (
        &package.provider,
        &target.terraform_name,
        Token::parse(token).name,
    );
    let definition = match target.kind {
        Kind::Resource => {
            let mut definition = resource(types, owner, package, &provider.resource(name).await?);
            if types.is_own_schema {
                let aliases = package
                    .aliases(target)
                    .into_iter()
                    .map(|it| json!({ "type": it }));
                let aliases = Some(Vec::from_iter(aliases)).filter(|it| !it.is_empty());
                definition
                    .other
                    .extend(aliases.map(|it| ("aliases".into(), it.into())));
            }
            return Ok(schema.resources.insert(token, &definition));
        }
        Kind::Function => function(
            types,
            owner,
            package,
            name,
            provider.function(name).await?.signature(),
        ),
        kind => query(
            types,
            owner,
            package,
            target,
            &provider.block(kind, name).await?,
        ),
    };
    Ok(schema.functions.insert(token, &definition))
}

/// If `target` shares its types, the types of its `rivals`, whose names it would have to avoid in the
/// whole package. Avoiding them always keeps `--include` from shifting a shared name.
async fn rival_types(
    package: &Package,
    target: &Target,
    rivals: &[(&str, &Target)],
) -> Definitions<ObjectType> {
    let (mut unused, mut types) = (PackageSchema::new("", ""), Types::new(&package.name, true));
    let block = package
        .provider
        .block(target.kind, &target.terraform_name)
        .await;
    if block.is_ok_and(|it| SharedTypes::are_needed(&Fields::of(&it))) {
        for &(token, rival) in rivals.iter().rev() {
            types.module = Token::parse(token).module();
            // One that cannot be described takes no name.
            let _ = define(&mut unused, &mut types, package, (token, rival)).await;
        }
    }
    types.definitions
}

async fn add_list_inputs<'a>(
    schema: &mut PackageSchema,
    types: &mut Types<'a>,
    package: &'a Package,
) -> Result<()> {
    let defined = BTreeSet::from_iter(schema.resources.tokens().map(str::to_owned));
    for (token, target) in package
        .tokens
        .iter()
        .filter(|(it, _)| defined.contains(*it))
    {
        let block = match package
            .provider
            .block(Kind::List, &target.terraform_name)
            .await
        {
            Ok(block) => block,
            Err(tf::Error::UnknownType { .. } | tf::Error::UnusableSchema { .. }) => continue,
            Err(error) => return Err(Error::failed(error)),
        };
        let (fields, parts) = (Fields::of(&block), Token::parse(token));
        types.module = parts.module();
        types.audit.begin(&target.terraform_name, token);
        let owner = format!("{}List", parts.name);
        let properties = types.properties(&owner, fields.iter(), |_| Usage::FunctionArgument);
        let inputs = ObjectType::new(properties, required_inputs(fields.iter()));
        schema
            .resources
            .edit(token, |it| it.list_inputs = Some(inputs))?;
    }
    Ok(())
}

fn resource(
    types: &mut Types,
    owner: &str,
    package: &Package,
    terraform: &tf::Resource,
) -> Resource {
    let (all, errors) = package.resource_fields(terraform);
    types.audit.mapping_errors(&errors);
    types.audit.members(terraform.block(), &all);
    // Every Pulumi resource has an `id` already.
    let fields = || all.iter().filter(|field| field.name != "id");
    let properties = types.within(owner, &all, |types| {
        types.properties(owner, fields(), |_| Usage::Resource)
    });
    let always_set = fields().filter(|field| field.is_auto_named() || field.mode != Mode::Optional);
    let docs = &terraform.block().docs;
    Resource {
        description: describe(docs, package, Kind::Resource, terraform.name()),
        deprecation_message: deprecation(docs),
        required: always_set.map(|field| field.name.clone()).collect(),
        input_properties: with_assets(inputs_among(&properties, fields()), &all),
        required_inputs: required_inputs(fields().filter(|field| !field.is_auto_named())),
        state_inputs: Some(ObjectType::new(properties.clone(), Vec::new())),
        properties,
        ..Resource::default()
    }
}

/// A data source or an ephemeral resource.
fn query(
    types: &mut Types,
    owner: &str,
    package: &Package,
    target: &Target,
    block: &tf::Block,
) -> Function {
    let fields = Fields::of(block);
    types.audit.members(block, &fields);
    let usage = |field: &Field| match field.is_input() {
        true => Usage::DataSourceArgument,
        false => Usage::DataSourceResult,
    };
    let properties = types.within(owner, &fields, |types| {
        types.properties(owner, fields.iter(), usage)
    });
    Function {
        description: describe(&block.docs, package, target.kind, &target.terraform_name),
        deprecation_message: deprecation(&block.docs),
        inputs: arguments(inputs_among(&properties, fields.iter()), &fields),
        outputs: Some(Outputs::Object(ObjectType::new(
            properties,
            required_outputs(fields.iter()),
        ))),
        ..Function::default()
    }
}

fn function(
    types: &mut Types,
    owner: &str,
    package: &Package,
    name: &str,
    terraform: &tf::Signature,
) -> Function {
    let Signature {
        arguments: given,
        order,
        result,
    } = Signature::of(terraform);
    let inputs = types.properties(owner, given.iter(), |_| Usage::FunctionArgument);
    let owner = &format!("{owner}Result");
    let outputs = match &result {
        Shape::Object(fields) => {
            let properties = types.properties(owner, fields.iter(), |_| Usage::FunctionResult);
            Outputs::Object(ObjectType::new(properties, required_results(fields)))
        }
        shape => Outputs::Single(types.type_of(owner, shape, Usage::FunctionResult)),
    };
    Function {
        description: describe(&terraform.docs, package, Kind::Function, name),
        deprecation_message: deprecation(&terraform.docs),
        inputs: arguments(inputs, &given),
        multi_argument_inputs: order,
        outputs: Some(outputs),
        ..Function::default()
    }
}

fn provider(types: &mut Types, settings: &Fields, method: String) -> Resource {
    let fields = || {
        settings
            .iter()
            .filter(|it| it.is_input() && it.name != "id")
    };
    let properties = types.properties("Provider", fields(), |_| Usage::Provider);
    Resource {
        description: "An explicitly configured instance of the provider. Resources that are given \
                      none use the stack's configuration."
            .into(),
        required: required_inputs(fields()),
        required_inputs: required_inputs(fields()),
        input_properties: properties.clone(),
        properties,
        methods: [(CONFIG_METHOD.into(), method)].into(),
        ..Resource::default()
    }
}

/// The receiver is found by its name. A reference to the provider would make Pulumi warn.
fn config_method() -> Function {
    let only = |name: &str, ty: Type| {
        ObjectType::new([(name.into(), ty.into())].into(), vec![name.into()])
    };
    Function {
        description:
            "The provider's configuration under Terraform's names, for use with Terraform modules."
                .into(),
        inputs: Some(only(CallRequest::RECEIVER, Type::built_in("Any"))),
        outputs: Some(Outputs::Object(only(
            "result",
            Type::map_of(Type::built_in("Any")),
        ))),
        ..Function::default()
    }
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

/// The outputs stay strings.
fn with_assets(mut inputs: Properties, fields: &Fields) -> Properties {
    for field in fields.iter().filter(|field| field.asset.is_some()) {
        if let Some(input) = inputs.get_mut(&field.name) {
            let one_of = vec![
                Type::primitive("string"),
                Type::built_in("Asset"),
                Type::built_in("Archive"),
            ];
            input.ty = Type {
                one_of,
                ..Type::default()
            };
        }
    }
    inputs
}

fn arguments(properties: Properties, fields: &Fields) -> Option<ObjectType> {
    (!properties.is_empty()).then(|| ObjectType::new(properties, required_inputs(fields.iter())))
}

/// The Terraform name is the key to the provider's own documentation.
fn describe(docs: &tf::Docs, package: &Package, kind: Kind, name: &str) -> String {
    let origin = match registry_page(package, kind, name) {
        Some(page) => format!("This is the Terraform {kind} [`{name}`]({page})."),
        None => format!("This is the Terraform {kind} `{name}`."),
    };
    paragraphs([&docs.description, &origin])
}

/// Only the two public registries are known to have pages.
fn registry_page(package: &Package, kind: Kind, name: &str) -> Option<String> {
    let (host, provider) = package.address().split_once('/')?;
    let (version, page) = (&package.version, package.tokens.stem(name));
    let (site, section) = match (host, kind) {
        ("registry.opentofu.org", Kind::Resource | Kind::DataSource) => (
            format!("search.opentofu.org/provider/{provider}/v{version}"),
            "datasources",
        ),
        ("registry.terraform.io", Kind::Resource | Kind::DataSource) => (
            format!("{host}/providers/{provider}/{version}"),
            "data-sources",
        ),
        _ => return None,
    };
    let section = if kind == Kind::Resource {
        "resources"
    } else {
        section
    };
    Some(format!("https://{site}/docs/{section}/{page}"))
}
