use std::fmt;
use std::str::FromStr;

const PREFIX: &str = "urn:pulumi:";
const SEPARATOR: &str = "::";
const ROOT_STACK_TYPE: &str = "pulumi:pulumi:Stack";

/// A resource's identity: `urn:pulumi:<stack>::<project>::<ancestors' types$type>::<name>`.
///
/// ```
/// use ferrospan_property::Urn;
///
/// let urn: Urn = "urn:pulumi:dev::shop::my:index:Site$aws:s3:Bucket::logs".parse()?;
/// assert_eq!((urn.type_token(), urn.name()), ("aws:s3:Bucket", "logs"));
/// # Ok::<(), ferrospan_property::ParseUrnError>(())
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Urn(String);

/// Text that is not a [`Urn`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a URN, which has the form urn:pulumi:<stack>::<project>::<type>::<name>")]
pub struct ParseUrnError(String);

impl Urn {
    /// The URN of a resource with no parent. Only `name` may contain `::`.
    pub fn new(stack: &str, project: &str, type_token: &str, name: &str) -> Self {
        Self(format!("{PREFIX}{stack}::{project}::{type_token}::{name}"))
    }

    /// The URN that the engine gives to a child of this resource.
    #[must_use]
    pub fn child(&self, type_token: &str, name: &str) -> Self {
        let qualified = match self.qualified_type() {
            ROOT_STACK_TYPE => type_token.to_owned(),
            ancestors => format!("{ancestors}${type_token}"),
        };
        Self::new(self.stack(), self.project(), &qualified, name)
    }

    /// The stack's name, without its organization.
    pub fn stack(&self) -> &str {
        self.part(0)
    }

    /// The project's name.
    pub fn project(&self) -> &str {
        self.part(1)
    }

    /// The types of the resource's ancestors and then its own, joined by `$`.
    pub fn qualified_type(&self) -> &str {
        self.part(2)
    }

    /// The resource's own type, such as `aws:s3/bucket:Bucket`.
    pub fn type_token(&self) -> &str {
        let qualified = self.qualified_type();
        qualified.rsplit_once('$').map_or(qualified, |(_, own)| own)
    }

    /// The name that the program gave to the resource.
    pub fn name(&self) -> &str {
        self.part(3)
    }

    /// The whole URN.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn part(&self, index: usize) -> &str {
        part(&self.0, index).unwrap_or_default()
    }
}

fn part(urn: &str, index: usize) -> Option<&str> {
    urn.strip_prefix(PREFIX)?.splitn(4, SEPARATOR).nth(index)
}

impl TryFrom<String> for Urn {
    type Error = ParseUrnError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match part(&text, 3) {
            Some(_) => Ok(Self(text)),
            None => Err(ParseUrnError(text)),
        }
    }
}

impl FromStr for Urn {
    type Err = ParseUrnError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.to_owned().try_into()
    }
}

impl From<Urn> for String {
    fn from(urn: Urn) -> Self {
        urn.0
    }
}

impl fmt::Display for Urn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Urn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
