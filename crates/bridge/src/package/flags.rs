//! The flags that `pulumi package add` and our own commands have in common.

/// Which of a provider's types a package has, and under what names.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct PackageFlags {
    /// Keep only these types, by their Terraform names or by globs, such as `aws_vpc,aws_s3_*`
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub(super) include: Vec<String>,
    /// Leave out these types, by their Terraform names or by globs
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub(super) exclude: Vec<String>,
    /// A name for the Pulumi package. The default is the provider's name
    #[arg(long, value_name = "NAME")]
    pub(super) provider_name: Option<String>,
    /// Split the package into a module for each service, so that a program loads only what it uses
    #[arg(long)]
    pub(super) modules: bool,
    /// A YAML file that chooses the package's modules, names, auto-named properties and asset inputs
    #[arg(long, value_name = "FILE")]
    pub(super) mapping: Option<String>,
}

impl PackageFlags {
    /// The words that give these flags to a [`Bridge`](crate::Bridge).
    pub fn words(&self) -> impl Iterator<Item = String> {
        let flags = [
            ("include", self.include.as_slice()),
            ("exclude", self.exclude.as_slice()),
            ("provider-name", self.provider_name.as_slice()),
            ("mapping", self.mapping.as_slice()),
        ];
        flags
            .into_iter()
            .flat_map(|(flag, values)| values.iter().map(move |value| format!("--{flag}={value}")))
            .chain(self.modules.then(|| "--modules".into()))
    }
}
