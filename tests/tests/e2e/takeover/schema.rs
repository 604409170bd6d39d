//! The package schema and the converter's mapping.
//! `docs/reference/go-plugin.md` lists what is excused here.

use ferrospan_proto::pulumirpc as rpc;
use ferrospan_tests::{Client, Package, Plugin, Sandbox, Tool, is_conformance_run, tools};
use serde_json::{Value, json};

use super::{assert_alike, members, remove};

/// Keywords whose members are names that the provider chose.
const TABLES: [&str; 6] = [
    "functions",
    "inputProperties",
    "properties",
    "resources",
    "types",
    "variables",
];
const PROSE: [&str; 5] = [
    "attribution",
    "description",
    "packageDescription",
    "readme",
    "repository",
];

#[test]
fn the_small_providers_have_the_go_plugins_schemas() {
    for provider in [
        &tools::SDK_FIXTURE,
        &tools::FRAMEWORK_FIXTURE,
        &tools::LOCAL,
        &tools::NULL,
        &tools::POSTGRESQL,
        &tools::RANDOM,
        &tools::RANDOM_EARLIER,
        &tools::TIME,
        &tools::TLS,
    ] {
        compare(&Sandbox::new(), provider, &[]);
    }
}

#[test]
fn conformance_of_the_kubernetes_schema() {
    let sample = "kubernetes_deployment_v1,kubernetes_manifest,kubernetes_service";
    compare_sample(&tools::KUBERNETES, sample);
}

#[test]
fn conformance_of_the_google_schema() {
    let sample = "google_apigee_security_action,google_compute_security_policy,\
                  google_compute_security_policy_rule,google_healthcare_fhir_store,google_project";
    compare_sample(&tools::GOOGLE, sample);
}

#[test]
fn conformance_of_the_aws_schema() {
    let sample = "aws_account_regions,aws_instance,aws_paymentcryptography_key,aws_s3_bucket,\
                  aws_s3_bucket_replication_configuration,aws_security_group";
    compare_sample(&tools::AWS, sample);
}

#[test]
fn the_schema_carries_the_providers_own_words() {
    let provider = tools::FRAMEWORK_FIXTURE.path().unwrap();
    let arguments = [provider.to_str().unwrap()];
    let schema = Described::by(Plugin::DropIn, &Sandbox::new(), &arguments).schema;
    let thing = &schema["resources"]["framework:index/thing:Thing"];
    assert_eq!(
        thing["description"],
        "A plain object.\n\nThis is the Terraform resource `framework_thing`."
    );
    assert_eq!(
        thing["inputProperties"]["note"]["description"],
        "Free text, updated in place."
    );
    let retired = &schema["resources"]["framework:index/retired:Retired"];
    assert_eq!(retired["deprecationMessage"], "Use a thing instead.");
    assert_eq!(
        retired["inputProperties"]["oldNote"]["deprecationMessage"],
        "Use note instead."
    );
}

fn compare_sample(provider: &Tool, sample: &str) {
    let flags = ["--include", sample];
    let flags: &[_] = if is_conformance_run() { &[] } else { &flags };
    compare(&Sandbox::new(), provider, flags);
}

/// Asserts that both plugins describe `provider` alike, and returns our schema, without its prose.
pub(super) fn compare(sandbox: &Sandbox, provider: &Tool, flags: &[&str]) -> Value {
    let path = provider.path().unwrap();
    let arguments = [&[path.to_str().unwrap()], flags].concat();
    let [mut go, mut ours] = [Plugin::Go, Plugin::DropIn].map(|plugin| {
        plugin.install(sandbox);
        Described::by(plugin, sandbox, &arguments)
    });
    let what = arguments.join(" ");
    assert_ne!(go.schema["resources"], json!({}), "{what}");

    drop_invented_ids(&mut go.schema);
    drop_our_additions(&mut ours.schema, &go.schema);
    for schema in [&mut go.schema, &mut ours.schema] {
        keep_what_shapes_an_sdk(schema);
    }
    assert_alike(&format!("the schema of {what}"), &go.schema, &ours.schema);

    for mapping in [&mut go.mapping, &mut ours.mapping] {
        keep_mapped_types(mapping);
    }
    assert_alike(
        &format!("the mapping of {what}"),
        &go.mapping,
        &ours.mapping,
    );
    ours.schema
}

struct Described {
    schema: Value,
    mapping: Value,
}

impl Described {
    fn by(plugin: Plugin, sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let client = Client::launch(plugin, sandbox);
        let rpc::ParameterizeResponse { name, version, .. } =
            client.parameterize_args(arguments).unwrap();
        let package = Package {
            name,
            version,
            value: Value::Null,
        };
        let key = String::from("terraform");
        let request = rpc::GetMappingsRequest { key: key.clone() };
        let listed = client.call(async |rpc| rpc.get_mappings(request).await);
        let [provider] = listed.unwrap().providers.try_into().unwrap();
        let request = rpc::GetMappingRequest { key, provider };
        let mapped = client.call(async |rpc| rpc.get_mapping(request).await);
        let mapped = mapped.unwrap();

        let mut mapping = parse(&mapped.data);
        mapping["for"] = json!(mapped.provider);
        let schema = parse(client.schema(&package).unwrap().as_bytes());
        Self { schema, mapping }
    }
}

fn parse(json: &[u8]) -> Value {
    let mut parser = serde_json::Deserializer::from_slice(json);
    parser.disable_recursion_limit();
    serde::Deserialize::deserialize(&mut parser).unwrap()
}

/// This release of the Go plugin declares an `id` for data sources that have none, and never sets it.
fn drop_invented_ids(go: &mut Value) {
    for (_, function) in members(&mut go["functions"]) {
        let outputs = &mut function["outputs"];
        let description = outputs["properties"]["id"]["description"].as_str();
        if description.is_some_and(|text| text.starts_with("The provider-assigned unique ID")) {
            remove(&mut outputs["properties"], "id");
            let required = outputs["required"].as_array_mut().unwrap();
            required.retain(|name| name != "id");
        }
    }
}

/// Provider functions, ephemeral resources, and types that the Go plugin loses to another's name.
fn drop_our_additions(ours: &mut Value, go: &Value) {
    let mut added = Vec::new();
    let functions = ours["functions"].as_object_mut().unwrap();
    functions.retain(|token, function| {
        let description = function["description"].as_str().unwrap();
        let is_added = ["Terraform function `", "Terraform ephemeral resource `"]
            .iter()
            .any(|kind| description.contains(kind));
        added.extend(is_added.then(|| token.rsplit_once(':').unwrap().0.to_owned()));
        !is_added
    });
    let mut clashes = serde_json::Map::new();
    if let Some(types) = ours["types"].as_object_mut() {
        types.retain(|token, _| {
            if go["types"].get(token).is_some() {
                return true;
            }
            let wanted = without_clash_suffix(token).filter(|it| go["types"].get(it).is_some());
            if let Some(wanted) = wanted {
                clashes.insert(
                    format!("#/types/{token}"),
                    json!(format!("#/types/{wanted}")),
                );
                return false;
            }
            !added.iter().any(|function| token.starts_with(function))
        });
    }
    redirect(ours, &clashes);
}

fn without_clash_suffix(token: &str) -> Option<String> {
    let (module, _) = token.split_once('/')?;
    let name = token.rsplit(':').next()?;
    let name = name
        .trim_end_matches(|last: char| last.is_ascii_digit())
        .strip_suffix('V')?;
    Some(format!("{module}/{name}:{name}"))
}

fn redirect(value: &mut Value, references: &serde_json::Map<String, Value>) {
    match value.as_str().and_then(|text| references.get(text)) {
        Some(target) => *value = target.clone(),
        None => members(value).for_each(|(_, member)| redirect(member, references)),
    }
}

fn keep_what_shapes_an_sdk(schema: &mut Value) {
    for table in ["resources", "functions"] {
        for (token, definition) in members(&mut schema[table]) {
            // The Go plugin deprecates only properties.
            remove(definition, "deprecationMessage");
            if token.ends_with("/terraformConfig") {
                // It gives these two no valid type, and SDKs find the second by its name alone.
                remove(&mut definition["inputs"], "type").unwrap();
                remove(&mut definition["inputs"]["properties"], "__self__").unwrap();
            }
        }
    }
    drop_prose(schema);
}

fn drop_prose(definition: &mut Value) {
    let Some(keywords) = definition.as_object_mut() else {
        return;
    };
    keywords.retain(|keyword, value| {
        match keyword.as_str() {
            "deprecationMessage" => *value = json!("Deprecated"),
            table if TABLES.contains(&table) => members(value).for_each(|(_, it)| drop_prose(it)),
            _ => drop_prose(value),
        }
        let is_empty = [Value::Null, json!({}), json!([])].contains(value);
        // An empty list for TypeScript overrides the type's own.
        let overrides = ["requiredInputs", "requiredOutputs"].contains(&keyword.as_str());
        !PROSE.contains(&keyword.as_str()) && (!is_empty || overrides)
    });
}

/// The Go plugin adds the schemas of the types that the package leaves out, and has no functions.
fn keep_mapped_types(mapping: &mut Value) {
    remove(mapping, "functions");
    let settings = remove(&mut mapping["provider"], "schema");
    mapping["provider"]["schema"] = settings.unwrap_or(json!({}));
    for table in ["resources", "dataSources"] {
        let mapped = remove(mapping, table).unwrap_or(json!({}));
        let mut schemas = remove(&mut mapping["provider"], table).unwrap_or(json!({}));
        let by_name = schemas.as_object_mut().unwrap();
        by_name.retain(|name, _| mapped.get(name).is_some());
        (mapping[table], mapping["provider"][table]) = (mapped, schemas);
    }
}
