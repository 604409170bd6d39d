//! What passes between Terraform and Pulumi when an object moves, as plain data.

use std::collections::BTreeMap;

use ferrospan_property::{Map, Path};
use ferrospan_terraform as tf;

/// An object as a Terraform state holds it.
#[derive(Clone, Debug)]
pub struct TerraformObject {
    /// The name of its type, such as `aws_vpc`.
    pub type_name: String,
    /// All that the provider needs of it.
    pub stored: tf::StoredObject,
    /// The values that Terraform does not show.
    pub sensitive: Vec<tf::Path>,
}

/// What a `resource` block says of its objects.
#[derive(Clone, Debug, Default)]
pub struct Configured {
    /// What it sets.
    pub arguments: Arguments,
    /// The paths of `ignore_changes`, in Terraform's names. `all` is the root.
    pub ignore_changes: Vec<Path>,
}

/// The attributes and nested blocks that a block sets, by their Terraform names.
pub type Arguments = BTreeMap<String, Argument>;

/// An attribute, or all the nested blocks of one name.
#[derive(Clone, Debug)]
pub struct Argument {
    /// How it gets its value.
    pub given: Given,
    /// What its objects set, if the configuration spells them out.
    pub members: Option<Arguments>,
}

/// How an [`Argument`] gets its value.
#[derive(Clone, Debug, PartialEq)]
pub enum Given {
    /// The value is written out, without a type.
    Literal(tf::Value),
    /// It follows from constants, and so from no other resource.
    Constant,
    /// As blocks, of which there is at least one.
    Blocks,
    /// Only Terraform can tell, and it may be null.
    Expression,
}

/// A Terraform object as a Pulumi resource.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adopted {
    /// The resource's ID, which is never empty.
    pub id: String,
    /// What a program must give it. A value that is in no state, as a write-only one, is unknown.
    pub inputs: Map,
    /// The type of each unknown input, as PCL writes it: `string`, say, or `map(string)`.
    pub unknown_types: BTreeMap<Path, String>,
    /// What the stack must store.
    pub outputs: Map,
    /// The inputs that follow from no other resource, as paths without indexes.
    pub constants: Vec<Path>,
    /// For the resource option `ignoreChanges`.
    pub ignore_changes: Vec<Path>,
}

/// One of a provider's own settings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setting {
    /// Its name in Pulumi.
    pub name: String,
    /// Its name in Terraform.
    pub terraform_name: String,
}
