use ferrospan_property::Map;
use tokio::sync::mpsc;

use crate::{Error, Result};

/// How many results may wait for a slow reader.
const BACKLOG: usize = 64;

/// A search for the existing resources of one type.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ListRequest {
    /// The resource type.
    pub token: String,
    /// The type's `listInputs`, wholly known.
    pub query: Map,
    /// The most results that will be read.
    pub limit: Option<usize>,
}

impl ListRequest {
    /// A search for all that `query` selects.
    pub fn new(token: impl Into<String>, query: Map) -> Self {
        Self {
            token: token.into(),
            query,
            limit: None,
        }
    }
}

/// One result of a search.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedResource {
    /// The ID by which [`read`](crate::Provider::read) imports it.
    pub id: String,
    /// What it is called, for people.
    pub name: String,
}

/// Where a search sends each result as soon as it has it.
#[derive(Debug)]
pub struct ListResults(mpsc::Sender<ListedResource>);

impl ListResults {
    /// The two ends of a search.
    pub fn channel() -> (Self, mpsc::Receiver<ListedResource>) {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        (Self(sender), receiver)
    }

    /// Waits for room, and fails once nobody is reading.
    pub async fn send(&self, id: impl Into<String>, name: impl Into<String>) -> Result<()> {
        let (id, name) = (id.into(), name.into());
        let sent = self.0.send(ListedResource { id, name }).await;
        sent.map_err(|_| Error::cancelled())
    }
}
