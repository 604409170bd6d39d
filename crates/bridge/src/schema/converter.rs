//! What `pulumi convert --from terraform` asks for: the provider's schema, and the token of each type.
//!
//! The JSON is the Go plugin's, since the converter reads it with that plugin's own code. It derives
//! property names by the usual rules, so only the exceptions are listed.

use std::collections::BTreeMap;

use ferrospan_provider::{
    Error, GetMappingRequest, GetMappingResponse, GetMappingsResponse, Result,
};
use ferrospan_terraform::{self as tf, Body, Kind, Nesting, Type};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value as Json, json};

use crate::mapping::is_usual_name;
use crate::package::Package;
use crate::shape::Fields;

/// The names under which converters ask for Terraform's mapping.
const KEYS: [&str; 2] = ["terraform", "tf"];

pub(crate) fn list(package: Option<&Package>, key: &str) -> GetMappingsResponse {
    let mapped = package.filter(|_| KEYS.contains(&key));
    let providers = mapped.map(|package| package.tokens.prefix().to_owned());
    GetMappingsResponse::new(providers.into_iter().collect())
}

pub(crate) async fn get(
    package: Option<&Package>,
    request: GetMappingRequest,
) -> Result<Option<GetMappingResponse>> {
    let Some(package) = package.filter(|_| KEYS.contains(&request.key.as_str())) else {
        return Ok(None);
    };
    let provider = package.tokens.prefix();
    if let Some(other) = request.provider.filter(|wanted| wanted != provider) {
        return Err(Error::invalid_argument(format!(
            "the package {} maps the Terraform provider {provider}, not {other}",
            package.name
        )));
    }
    let data = serde_json::to_vec(&Mapping::of(package).await?).map_err(Error::internal)?;
    Ok(Some(GetMappingResponse::new(provider, data)))
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Mapping {
    name: String,
    version: String,
    provider: Schemas,
    resources: BTreeMap<String, Json>,
    data_sources: BTreeMap<String, Json>,
    functions: BTreeMap<String, Json>,
}

/// Each type's schema is kept as text, which is far smaller than its tree.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Schemas {
    schema: Members,
    resources: BTreeMap<String, Box<RawValue>>,
    data_sources: BTreeMap<String, Box<RawValue>>,
}

impl Mapping {
    async fn of(package: &Package) -> Result<Self> {
        let mut mapping = Self {
            name: package.name.clone(),
            version: package.version.to_string(),
            ..Self::default()
        };
        let configuration = package.provider.configuration().await;
        mapping.provider.schema = members(configuration.map_err(Error::failed)?.block());
        for (token, target) in package.tokens.iter() {
            let name = &target.terraform_name;
            match mapping.add(package, target.kind, name, token).await {
                // The package schema leaves such a type out too, and says why.
                Ok(()) | Err(tf::Error::UnusableSchema { .. }) => {}
                Err(error) => return Err(Error::failed(error)),
            }
        }
        Ok(mapping)
    }

    async fn add(
        &mut self,
        package: &Package,
        kind: Kind,
        name: &str,
        token: &str,
    ) -> Result<(), tf::Error> {
        let entry = |block| Some((name.to_owned(), to_raw_value(&members(block)).ok()?));
        match kind {
            Kind::Resource => {
                let resource = package.provider.resource(name).await?;
                let fields = exceptions(&package.resource_fields(&resource).0, kind);
                let info = json!({ "tok": token, "fields": fields, "idFields": null });
                self.resources.insert(name.to_owned(), info);
                self.provider.resources.extend(entry(resource.block()));
            }
            Kind::DataSource => {
                let block = package.provider.block(kind, name).await?;
                let fields = exceptions(&Fields::of(&block), kind);
                let info = json!({ "tok": token, "fields": fields });
                self.data_sources.insert(name.to_owned(), info);
                self.provider.data_sources.extend(entry(&block));
            }
            Kind::Function => {
                let info = json!({ "tok": token });
                self.functions.insert(name.to_owned(), info);
            }
            _ => {}
        }
        Ok(())
    }
}

/// The top-level fields that have an alias or a generated value.
fn exceptions(fields: &Fields, kind: Kind) -> BTreeMap<String, Json> {
    let entries = fields.iter().filter_map(|field| {
        // The second key is misspelt in the format itself.
        let mut info = json!({ "name": field.name, "typeomitempty": "" });
        if kind == Kind::Resource && field.is_auto_named() {
            info["default"] = json!({ "autonamed": true, "isFunc": true });
        } else if is_usual_name(&field.name, &field.terraform_name) {
            return None;
        }
        Some((field.terraform_name.clone(), info))
    });
    entries.collect()
}

type Members = BTreeMap<String, Node>;

/// An attribute, a block or an element, as terraform-plugin-sdk would describe it.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    #[serde(rename = "type")]
    code: u8,
    #[serde(skip_serializing_if = "is_default")]
    optional: bool,
    #[serde(skip_serializing_if = "is_default")]
    required: bool,
    #[serde(skip_serializing_if = "is_default")]
    computed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    element: Option<Element>,
    #[serde(skip_serializing_if = "is_default")]
    max_items: usize,
    #[serde(skip_serializing_if = "is_default")]
    min_items: usize,
    #[serde(skip_serializing_if = "is_default")]
    deprecated: &'static str,
    #[serde(skip_serializing_if = "is_default")]
    sensitive: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Element {
    Schema(Box<Node>),
    Resource(Members),
    /// An object with no members.
    #[serde(untagged)]
    Empty {},
}

impl Element {
    fn object(members: Members) -> Self {
        if members.is_empty() {
            Self::Empty {}
        } else {
            Self::Resource(members)
        }
    }
}

const BOOL: u8 = 1;
const NUMBER: u8 = 3;
const STRING: u8 = 4;
const LIST_OR_SET: u8 = 5;
const MAP_OR_OBJECT: u8 = 6;
const DYNAMIC: u8 = 8;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn members(block: &tf::Block) -> Members {
    let nodes = block.members.iter();
    nodes
        .map(|(name, member)| (name.clone(), Node::of_member(member)))
        .collect()
}

impl Node {
    fn of_member(member: &tf::Member) -> Self {
        let limits = match &member.body {
            Body::Blocks(nested) => (nested.min_items, nested.max_items.unwrap_or(0)),
            _ => (0, 0),
        };
        let flagged = |code, element| Self {
            code,
            element,
            optional: member.optional,
            required: member.required,
            computed: member.computed,
            min_items: limits.0,
            max_items: limits.1,
            deprecated: member
                .docs
                .deprecation
                .as_ref()
                .map_or("", |_| "Deprecated"),
            sensitive: member.sensitive,
        };
        let Some(nested) = member.nested() else {
            let Self { code, element, .. } = match &member.body {
                Body::Leaf(ty) => Self::of_type(ty),
                _ => Self::of_type(&Type::Dynamic),
            };
            return flagged(code, element);
        };
        let object = Some(Element::object(members(&nested.block)));
        match nested.nesting {
            Nesting::List | Nesting::Set => flagged(LIST_OR_SET, object),
            Nesting::Map => {
                let entry = Element::Schema(Box::new(flagged(MAP_OR_OBJECT, object)));
                flagged(MAP_OR_OBJECT, Some(entry))
            }
            _ => flagged(MAP_OR_OBJECT, object),
        }
    }

    fn of_type(ty: &Type) -> Self {
        let of = |element| Some(Element::Schema(Box::new(Self::of_type(element))));
        let (code, element) = match ty {
            Type::Bool => (BOOL, None),
            Type::Number => (NUMBER, None),
            Type::String => (STRING, None),
            Type::List(element) | Type::Set(element) => (LIST_OR_SET, of(element)),
            Type::Map(element) => (MAP_OR_OBJECT, of(element)),
            Type::Object {
                attributes,
                optional,
            } => {
                let nodes = attributes.iter().map(|(name, ty)| {
                    let mut node = Self::of_type(ty);
                    node.optional = optional.is_empty() || optional.contains(name);
                    (name.clone(), node)
                });
                (MAP_OR_OBJECT, Some(Element::object(nodes.collect())))
            }
            _ => (DYNAMIC, None),
        };
        Self {
            code,
            element,
            ..Self::default()
        }
    }
}
