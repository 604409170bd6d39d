const PROVIDER_PREFIX: &str = "pulumi:providers:";

/// The name of a type or a function: `<package>:<module>[/<file>]:<name>`.
///
/// ```
/// use ferrospan_property::Token;
///
/// let token = Token::parse("aws:s3/bucket:Bucket");
/// assert_eq!((token.package, token.module(), token.name), ("aws", "s3", "Bucket"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// All before the first colon.
    pub package: &'a str,
    /// All between the colons, which is empty if there is only one.
    pub path: &'a str,
    /// All after the last colon.
    pub name: &'a str,
}

impl<'a> Token<'a> {
    /// Splits any text, since a component's type may be any.
    pub fn parse(text: &'a str) -> Self {
        let (package, rest) = text.split_once(':').unwrap_or((text, text));
        let (path, name) = rest.rsplit_once(':').unwrap_or(("", rest));
        Self {
            package,
            path,
            name,
        }
    }

    /// The token of the provider resource of `package`.
    pub fn of_provider(package: &str) -> String {
        format!("{PROVIDER_PREFIX}{package}")
    }

    /// Whether this is the type of a provider resource, whose `name` is then its package.
    pub fn is_provider(self) -> bool {
        (self.package, self.path) == ("pulumi", "providers")
    }

    /// The path, without a last part that only repeats the name.
    pub fn module(self) -> &'a str {
        match self.path.rsplit_once('/') {
            Some((module, file)) if file.eq_ignore_ascii_case(self.name) => module,
            _ => self.path,
        }
    }

    /// The token that this resource type has when its package is not split into modules: the module
    /// goes before the name, unless the name starts with it already.
    ///
    /// ```
    /// # use ferrospan_property::Token;
    /// assert_eq!(Token::parse("aws:s3/bucket:Bucket").flat(), "aws:index/s3Bucket:S3Bucket");
    /// assert_eq!(Token::parse("aws:vpc/vpc:Vpc").flat(), "aws:index/vpc:Vpc");
    /// ```
    pub fn flat(self) -> String {
        let module = self.module().trim_end_matches('_');
        let is_whole = self.module() == "index" || self.name.to_lowercase().starts_with(module);
        let name = [if is_whole { "" } else { module }, self.name].concat();
        let (first, rest) = name.split_at_checked(1).unwrap_or(("", &name));
        let (lower, upper) = (first.to_lowercase(), first.to_uppercase());
        format!("{}:index/{lower}{rest}:{upper}{rest}", self.package)
    }

    /// Whether Pulumi takes `text` as a package's name, or as the last part of a token.
    pub fn is_name(text: &str) -> bool {
        let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        text.starts_with(|first: char| first.is_ascii_alphabetic()) && text.chars().all(is_allowed)
    }
}
