//! A second process of a provider, for plans that the first one defers.
//!
//! A provider may remember that something was missing, as `kubernetes` does of a kind whose
//! definition came later in the run. Only a new process looks again. The first one stays, since
//! calls, leases and credentials live in it.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::rpc::{Call, Connection};
use crate::{Error, Provider};

/// The process that a call goes to. A replaced extra process lasts as long as a route to it does.
#[derive(Clone)]
pub(crate) enum Route {
    First,
    Extra {
        /// How many extra processes had been launched, with this one.
        serial: u64,
        connection: Arc<Connection>,
    },
}

#[derive(Default)]
pub(crate) struct ExtraProcess {
    state: Mutex<State>,
    /// Held during a launch, so that plans which are deferred together share one.
    launching: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    launches: u64,
    current: Option<Route>,
    /// The current process, and replaced ones that still have work.
    running: Vec<Weak<Connection>>,
    /// The resource types with an object that the first process may not understand.
    types: HashSet<String>,
}

impl Route {
    /// Whether the process began after [`ExtraProcess::launches`] gave `launches`.
    pub(crate) fn is_newer_than(&self, launches: u64) -> bool {
        self.serial() > launches
    }

    fn serial(&self) -> u64 {
        match self {
            Self::First => 0,
            Self::Extra { serial, .. } => *serial,
        }
    }
}

impl ExtraProcess {
    pub(crate) fn launches(&self) -> u64 {
        self.state.lock().launches
    }

    pub(crate) fn route(&self, resource_type: &str) -> Route {
        let state = self.state.lock();
        let extra = state.current.as_ref();
        let extra = extra.filter(|_| state.types.contains(resource_type));
        extra.cloned().unwrap_or(Route::First)
    }

    /// Sends all later calls about `resource_type` to the extra process.
    pub(crate) fn take_over(&self, resource_type: &str) {
        self.state.lock().types.insert(resource_type.to_owned());
    }

    /// Sends every call to the first process again.
    pub(crate) fn retire(&self) {
        let mut state = self.state.lock();
        state.current = None;
        state.types.clear();
    }

    pub(crate) fn running(&self) -> Vec<Arc<Connection>> {
        let state = self.state.lock();
        state.running.iter().filter_map(Weak::upgrade).collect()
    }
}

impl Provider {
    pub(crate) async fn call_at<C: Call>(
        &self,
        route: &Route,
        request: C,
    ) -> Result<C::Response, Error> {
        match route {
            Route::First => self.call(request).await,
            Route::Extra { connection, .. } => connection.call(request).await,
        }
    }

    /// A configured process that began after the one at `stale`, unless someone else runs the provider.
    pub(crate) async fn newer_process(&self, stale: &Route) -> Result<Option<Route>, Error> {
        if self.0.options.reattach.is_some() {
            return Ok(None);
        }
        let extra = &self.0.extra;
        let _launching = extra.launching.lock().await;
        let serial = {
            let mut state = extra.state.lock();
            let current = state.current.as_ref();
            if let Some(newer) = current.filter(|it| it.is_newer_than(stale.serial())) {
                return Ok(Some(newer.clone()));
            }
            state.launches += 1;
            state.launches
        };
        tracing::debug!("the provider put off its plan, so a new process of it is asked");
        let connection = Arc::new(self.launch().await?);
        {
            let running = &mut extra.state.lock().running;
            running.retain(|connection| connection.strong_count() > 0);
            running.push(Arc::downgrade(&connection));
        }
        self.configure_likewise(&connection).await?;
        let route = Route::Extra { serial, connection };
        extra.state.lock().current = Some(route.clone());
        Ok(Some(route))
    }
}
