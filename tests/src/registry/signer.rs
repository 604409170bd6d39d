//! A publisher's OpenPGP key, made and used by the real `gpg`.

use fs_err as fs;

use crate::{Run, Sandbox, tools};

const NAME: &str = "publisher@example.com";
/// When the key and its signatures claim to be made, so that a key can since have expired.
const LONG_AGO: &str = "--faked-system-time=20200101T000000!";

/// One key in a keyring of its own.
pub struct Signer {
    home: Sandbox,
}

impl Signer {
    /// A key of `algorithm`, such as `ed25519`, that signs by itself and lasts for `lifetime`, such as `never`.
    pub fn new(algorithm: &str, lifetime: &str) -> Self {
        let signer = Self {
            home: Sandbox::new(),
        };
        signer.gpg(&["--quick-generate-key", NAME, algorithm, "sign", lifetime]);
        signer
    }

    /// Adds a subkey, which signs from now on.
    #[must_use]
    pub fn with_subkey(self, algorithm: &str, lifetime: &str) -> Self {
        self.gpg(&[
            "--quick-add-key",
            &self.fingerprint(),
            algorithm,
            "sign",
            lifetime,
        ]);
        self
    }

    /// Revokes the key, with the certificate that `gpg` made along with it.
    pub fn revoke(&self) {
        let file = format!("home/.gnupg/openpgp-revocs.d/{}.rev", self.fingerprint());
        let certificate = fs::read_to_string(self.home.path(file)).unwrap();
        self.home.write(
            "project/revocation",
            certificate.replace(":-----BEGIN", "-----BEGIN"),
        );
        self.gpg(&["--import", "revocation"]);
    }

    /// The armoured public key.
    pub fn public_key(&self) -> String {
        self.gpg(&["--armor", "--export"]).stdout
    }

    /// A binary, detached signature.
    pub fn sign(&self, text: &str) -> Vec<u8> {
        self.home.write("project/text", text);
        self.gpg(&["--yes", "--detach-sign", "text"]);
        fs::read(self.home.path("project/text.sig")).unwrap()
    }

    fn fingerprint(&self) -> String {
        let listing = self.gpg(&["--list-keys", "--with-colons"]).stdout;
        let line = listing.lines().find_map(|line| line.strip_prefix("fpr"));
        line.unwrap().replace(':', "")
    }

    fn gpg(&self, args: &[&str]) -> Run {
        let unattended = [
            "--batch",
            "--pinentry-mode=loopback",
            "--passphrase",
            "",
            LONG_AGO,
        ];
        self.home
            .run(tools::GPG.path().unwrap(), &[&unattended, args].concat())
            .succeeded()
    }
}

impl Drop for Signer {
    fn drop(&mut self) {
        // Stops this keyring's agent.
        self.home.run(
            tools::GPG.bin().unwrap().join("gpgconf"),
            &["--kill", "all"],
        );
    }
}
