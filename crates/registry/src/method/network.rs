//! The network mirror protocol: two JSON documents for each provider, and no signatures.

use std::collections::BTreeMap;

use ferrospan_terraform::source::{Address, Version, published};
use reqwest::Url;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Location, Packed, offered};
use crate::Result;
use crate::http::{self, Document};
use crate::release::Release;
use crate::session::Session;

#[derive(Deserialize)]
struct Index {
    versions: Option<BTreeMap<String, IgnoredAny>>,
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
    let path = format!("{address}/index.json");
    let Some(Document { url, body }) = get::<Index>(session, base, &path).await? else {
        return Ok(Vec::new());
    };
    Ok(offered(
        body.versions.iter().flat_map(BTreeMap::keys),
        &url,
        &session.progress,
    ))
}

pub(super) async fn locate(
    session: &Session,
    base: &Url,
    release: &Release,
    retries: Option<u32>,
) -> Result<Option<Location>> {
    let path = format!("{}/{}.json", release.address, published(&release.version));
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
        retries,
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
