//! The network mirror protocol: two JSON documents for each provider, and no signatures.

use std::collections::BTreeMap;

use ferrospan_terraform::source::{Address, Version};
use reqwest::Url;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Location, Packed};
use crate::Result;
use crate::http::{self, Document};
use crate::release::Release;
use crate::session::Session;

#[derive(Deserialize)]
struct Index {
    versions: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Archives {
    archives: BTreeMap<String, Archive>,
}

#[derive(Deserialize)]
struct Archive {
    url: String,
    hashes: Option<Vec<String>>,
}

pub(super) async fn versions(
    session: &Session,
    base: &Url,
    address: &Address,
) -> Result<Vec<Version>> {
    let index = get::<Index>(session, base, &format!("{address}/index.json")).await?;
    let versions = index.iter().flat_map(|index| index.body.versions.keys());
    Ok(versions.filter_map(|text| text.parse().ok()).collect())
}

pub(super) async fn locate(
    session: &Session,
    base: &Url,
    release: &Release,
) -> Result<Option<Location>> {
    let path = format!("{}/{}.json", release.address, release.version);
    let Some(mut document) = get::<Archives>(session, base, &path).await? else {
        return Ok(None);
    };
    let Some(archive) = document.body.archives.remove(&release.platform.to_string()) else {
        return Ok(None);
    };
    Ok(Some(Location::Packed(Packed::Download {
        url: http::resolve(&document.url, &archive.url)?,
        promised: archive.hashes.unwrap_or_default(),
        signed: Vec::new(),
    })))
}

async fn get<T: DeserializeOwned>(
    session: &Session,
    base: &Url,
    path: &str,
) -> Result<Option<Document<T>>> {
    let identity = session.identity(&http::host_of(base)?).await?;
    session.http.json(&http::below(base, path), &identity).await
}
