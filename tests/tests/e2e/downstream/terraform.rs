use ferrospan_terraform::source::{
    InstallRequest, Installed, ProviderSource, SourceError, Version,
};

struct Approved(Vec<Version>);

#[async_trait::async_trait]
impl ProviderSource for Approved {
    async fn install(&self, request: InstallRequest) -> Result<Installed, SourceError> {
        let version = request.choose(&self.0)?.clone();
        let executable = format!("approved/{}-{version}", request.address.name());
        Ok(Installed::new(request.address, version, executable))
    }
}

#[tokio::test]
async fn a_source_chooses_among_its_own_versions() {
    let source = Approved(vec![Version::new(3, 6, 0), Version::new(4, 0, 0)]);
    let request = InstallRequest::new("random".parse().unwrap(), "~> 3.0".parse().unwrap());
    let installed = source.install(request).await.unwrap();
    assert_eq!(installed.executable.to_str(), Some("approved/random-3.6.0"));
}
