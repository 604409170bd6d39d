//! The traits through which a team shapes the provider that it wraps.

use ferrospan_property::Map;
use ferrospan_provider::{CheckRequest, CheckResponse, Result};
use ferrospan_terraform::{Kind, Object, StoredObject};

/// The parts of one type's token, `<package>:<module>/<name in lower camel case>:<name>`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeName {
    /// What sort of type it is.
    pub kind: Kind,
    /// Such as `aws_s3_bucket`.
    pub terraform_name: String,
    /// Usually `index`. The object types inside this type move with it.
    pub module: String,
    /// Such as `S3Bucket` or `getS3Bucket`.
    pub name: String,
}

impl TypeName {
    /// A type in the module `index`.
    pub fn new(kind: Kind, terraform_name: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            kind,
            terraform_name: terraform_name.into(),
            module: "index".into(),
            name: name.into(),
        }
    }
}

/// Chooses tokens. Stacks store them, so an answer must not change between releases.
pub trait TokenNaming: Send + Sync + 'static {
    /// Edits the `module` and `name` that a type would usually get. It runs for each type at every
    /// start.
    fn rename(&self, name: &mut TypeName);
}

impl<F: Fn(&mut TypeName) + Send + Sync + 'static> TokenNaming for F {
    fn rename(&self, name: &mut TypeName) {
        self(name);
    }
}

/// How to generate an attribute that the program leaves out: the resource's own name, the
/// separator, and random hexadecimal digits. The stack's `pulumi:autonaming` setting overrides it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AutoName {
    /// The Terraform name of a top-level string input.
    pub attribute: String,
    /// The default is `-`.
    pub separator: String,
    /// The default is 7.
    pub random_digits: usize,
    /// A longer name fails the check. The default is 255 bytes.
    pub max_length: usize,
}

impl AutoName {
    /// The usual way, for any attribute.
    pub fn new(attribute: impl Into<String>) -> Self {
        Self {
            attribute: attribute.into(),
            separator: "-".into(),
            random_digits: 7,
            max_length: 255,
        }
    }
}

/// Changes to one resource type. Each default leaves it as the plain bridge has it.
///
/// Inputs and outputs have Pulumi's names, and secrets are wrapped. States have Terraform's names.
#[allow(unused_variables)]
pub trait ResourceCustomization: Send + Sync + 'static {
    /// Other names for some properties: pairs of a Terraform path, such as `cors_rule.max_age`, and
    /// the name that its last part is to have.
    fn property_names(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The attributes to generate, in place of the usual `name`. An empty list turns that off.
    fn auto_names(&self) -> Option<Vec<AutoName>> {
        None
    }

    /// The ID of an object, in place of its `id` attribute. It is stored in the clear.
    fn id(&self, outputs: &Map) -> Option<String> {
        None
    }

    /// Whether a replacement deletes the old object first, unless the program says otherwise. The
    /// engine then also deletes every dependent that might need replacing.
    fn delete_before_replace(&self) -> bool {
        false
    }

    /// Runs before auto-naming and validation, and may edit the inputs. It must be deterministic.
    fn before_check(&self, request: &mut CheckRequest) -> Result<()> {
        Ok(())
    }

    /// Runs after validation, and may add failures. Edits to the inputs are not validated.
    fn after_check(&self, response: &mut CheckResponse) -> Result<()> {
        Ok(())
    }

    /// Runs each time that stored state is loaded, before the provider upgrades it. An edit is
    /// stored only by the next refresh or update, so it must be safe to repeat.
    fn before_upgrade(&self, stored: &mut StoredObject) -> Result<()> {
        Ok(())
    }

    /// Likewise, on the upgraded object, which must keep the type of the current schema.
    fn after_upgrade(&self, object: &mut Object) -> Result<()> {
        Ok(())
    }
}

/// For every type that is not customized.
pub(super) struct Plain;

impl ResourceCustomization for Plain {}
