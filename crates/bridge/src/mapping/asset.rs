//! Which inputs take Pulumi's assets and archives.

use serde::{Deserialize, Serialize};

/// An input that takes an asset or an archive as well as a string.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AssetInput {
    /// The Terraform name of a top-level string input.
    pub attribute: String,
    /// What the provider expects there.
    pub form: AssetForm,
    /// The Terraform name of a string input to fill with a hash of the content, and how to write
    /// that hash. A value that the program gives it stays.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<(String, HashFormat)>,
}

impl AssetInput {
    /// One that fills no hash.
    pub fn new(attribute: impl Into<String>, form: AssetForm) -> Self {
        Self {
            attribute: attribute.into(),
            form,
            hash: None,
        }
    }
}

/// How a provider takes the content of an asset. The content of an archive is a zip file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AssetForm {
    /// The path of a file that holds it.
    Path,
    /// The content itself, which must be UTF-8.
    Text,
    /// The content in base64.
    Base64,
}

/// A hash, named after the Terraform function that writes it the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum HashFormat {
    /// SHA-256 in base64.
    Base64Sha256,
    /// SHA-256 in hexadecimal.
    Sha256,
    /// MD5 in hexadecimal.
    Md5,
}
