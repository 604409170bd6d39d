//! A provider registry and network mirror on loopback, which both `tofu` and the plugins install from.

mod server;
mod signer;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::ops::Deref;
use std::sync::Arc;

use aws_lc_rs::digest::{SHA256, digest};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

pub use self::server::{PROXIED_HOST, Reply, Request, Server};
pub use self::signer::Signer;
use crate::{Sandbox, Tool};

/// The platform of this machine, such as `linux_amd64`.
pub const PLATFORM: &str = match (cfg!(target_os = "macos"), cfg!(target_arch = "aarch64")) {
    (false, false) => "linux_amd64",
    (false, true) => "linux_arm64",
    (true, false) => "darwin_amd64",
    (true, true) => "darwin_arm64",
};

/// A provider's zip file.
#[derive(Clone)]
pub struct Zip(pub Arc<[u8]>);

impl Zip {
    /// An archive of executable files. They are stored, since a debug build is slow to compress.
    pub fn of(files: &[(&str, &[u8])]) -> Self {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .unix_permissions(0o755);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in files {
            zip.start_file(*name, options).unwrap();
            zip.write_all(content).unwrap();
        }
        Self(zip.finish().unwrap().into_inner().into())
    }

    /// A real release of the `random` provider.
    pub fn random(release: &Tool) -> Self {
        let name = format!("terraform-provider-random_v{}", release.version().unwrap());
        let executable = fs_err::read(release.path().unwrap()).unwrap();
        Self::of(&[(&name, &executable), ("docs/README", b"Random")])
    }

    /// A real release of the provider `name`.
    pub fn provider(name: &str, release: &Tool) -> Self {
        let file = format!("terraform-provider-{name}_v{}", release.version().unwrap());
        Self::of(&[(&file, &fs_err::read(release.path().unwrap()).unwrap())])
    }

    /// A package whose executable is only `text`, for tests that never run it.
    pub fn of_text(text: &str) -> Self {
        Self::of(&[
            ("terraform-provider-random", text.as_bytes()),
            ("LICENSE", b""),
        ])
    }

    /// Its SHA-256 in hexadecimal.
    pub fn sha256(&self) -> String {
        digest(&SHA256, &self.0)
            .as_ref()
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }
}

/// Serves one provider, by default `hashicorp/random`: as a registry under `/v1/`, as a mirror of
/// the public registry under `/mirror/`, and its files under `/files/`.
pub struct Registry {
    server: Server,
    /// The publisher's key.
    pub signer: Signer,
    provider: &'static str,
    versions: Vec<String>,
}

impl Registry {
    /// A registry with no versions yet.
    pub fn new() -> Self {
        Self::signed_by(Signer::new("ed25519", "never"))
    }

    /// A registry that has a real release of `hashicorp/<provider>` for this machine.
    pub fn with_release(provider: &'static str, release: &Tool) -> Self {
        let mut registry = Self {
            provider,
            ..Self::new()
        };
        let zip = Zip::provider(provider, release);
        registry.publish(release.version().unwrap(), &[(PLATFORM, &zip)]);
        registry
    }

    /// [`new`](Self::new), with a key of the test's choosing.
    pub fn signed_by(signer: Signer) -> Self {
        let server = Server::start();
        server.set(
            "/.well-known/terraform.json",
            Reply::body(r#"{"providers.v1": "/v1/"}"#),
        );
        Self {
            server,
            signer,
            provider: "random",
            versions: Vec::new(),
        }
    }

    /// Publishes a version, with a package for each platform.
    pub fn publish(&mut self, version: &str, packages: &[(&str, &Zip)]) {
        let provider = self.provider;
        let mirror = format!("/mirror/registry.opentofu.org/hashicorp/{provider}");
        let (key, sums_path) = (
            self.signer.public_key(),
            format!("/files/{version}/SHA256SUMS"),
        );
        let (mut sums, mut archives) = (String::new(), BTreeMap::new());
        for (platform, zip) in packages {
            let (path, shasum) = (zip_path(provider, version, platform), zip.sha256());
            let (os, arch) = platform.split_once('_').unwrap();
            let filename = path.rsplit('/').next().unwrap();
            sums += &format!("{shasum}  {filename}\n");
            archives.insert(
                platform,
                json!({ "url": path, "hashes": [format!("zh:{shasum}")] }),
            );
            self.set(&path, Reply::Body(Arc::clone(&zip.0)));
            self.set_json(&package_path(provider, version, platform), &json!({
                "protocols": ["5.0"], "os": os, "arch": arch, "filename": filename, "shasum": shasum,
                "download_url": format!("{path}?signature=presigned-secret"),
                "shasums_url": sums_path,
                "shasums_signature_url": format!("{sums_path}.sig"),
                "signing_keys": { "gpg_public_keys": [{ "ascii_armor": key }] },
            }));
        }
        self.set(
            &format!("{sums_path}.sig"),
            Reply::body(self.signer.sign(&sums)),
        );
        self.set(&sums_path, Reply::body(sums));
        self.set_json(
            &format!("{mirror}/{version}.json"),
            &json!({ "archives": archives }),
        );

        self.versions.push(version.to_owned());
        let offers: Vec<_> = self
            .versions
            .iter()
            .map(|version| json!({ "version": version }))
            .collect();
        let index: BTreeMap<_, _> = self
            .versions
            .iter()
            .map(|version| (version, json!({})))
            .collect();
        self.set_json(
            &format!("/v1/hashicorp/{provider}/versions"),
            &json!({ "versions": offers }),
        );
        self.set_json(
            &format!("{mirror}/index.json"),
            &json!({ "versions": index }),
        );
    }

    /// Changes the registry's description of this platform's package.
    pub fn edit_package(&self, version: &str, edit: impl FnOnce(&mut Value)) {
        let path = package_path(self.provider, version, PLATFORM);
        let mut package = serde_json::from_slice(&self.body(&path)).unwrap();
        edit(&mut package);
        self.set_json(&path, &package);
    }

    /// The path of the registry's description of a package of `random`.
    pub fn package_path(version: &str, platform: &str) -> String {
        package_path("random", version, platform)
    }

    /// The path of a zip file of `random`.
    pub fn zip_path(version: &str, platform: &str) -> String {
        zip_path("random", version, platform)
    }

    /// The provider's address on this registry's own host, which needs no CLI configuration.
    pub fn address(&self) -> String {
        format!("{}/hashicorp/{}", self.host(), self.provider)
    }

    /// Has `sandbox` trust this registry, and take it for the public one.
    ///
    /// It is the proxy too, so that a request for any other host would end here.
    pub fn serve(&self, sandbox: &mut Sandbox) {
        let authority = sandbox.write("authority.pem", Server::authority());
        sandbox.set_env("SSL_CERT_FILE", authority);
        sandbox.set_env("HTTPS_PROXY", format!("http://{}", self.host()));
        self.configure(sandbox, "");
    }

    /// Writes a `.tofurc` with `settings`, and the `host` block of [`serve`](Self::serve).
    pub fn configure(&self, sandbox: &Sandbox, settings: &str) {
        let services = format!(
            "services = {{ \"providers.v1\" = \"{}\" }}",
            self.url("/v1/")
        );
        sandbox.write(
            "home/.tofurc",
            format!("{settings}\nhost \"registry.opentofu.org\" {{ {services} }}\n"),
        );
    }

    /// How many of the requests since the last [`take_requests`](Server::take_requests) were for a zip file.
    pub fn take_downloads(&self) -> usize {
        self.take_requests()
            .iter()
            .filter(|request| request.target.contains(".zip"))
            .count()
    }

    fn set_json(&self, path: &str, body: &Value) {
        self.set(path, Reply::body(body.to_string()));
    }
}

fn package_path(provider: &str, version: &str, platform: &str) -> String {
    let platform = platform.replace('_', "/");
    format!("/v1/hashicorp/{provider}/{version}/download/{platform}")
}

fn zip_path(provider: &str, version: &str, platform: &str) -> String {
    format!("/files/{version}/terraform-provider-{provider}_{version}_{platform}.zip")
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for Registry {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}
