//! From `tracing` events to the engine's debug messages, each under the resource that it is about.

use std::fmt::{self, Write};

use ferrospan_property::Urn;
use tokio::sync::{mpsc, oneshot};
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{self, Layer};
use tracing_subscriber::registry::LookupSpan;

use crate::{Context, LogEntry, Severity};

/// Queues each event for a task that tells the engine, since a subscriber cannot wait.
#[derive(Clone)]
pub(crate) struct Relay(mpsc::UnboundedSender<Queued>);

enum Queued {
    Entry(LogEntry),
    /// Dropped once all that precedes it has been sent.
    Marker(oneshot::Sender<()>),
}

impl Relay {
    pub(super) fn to(engine: Context) -> Self {
        let (sender, mut queue) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Some(queued) = queue.recv().await {
                match queued {
                    Queued::Entry(entry) => engine.log(entry).await,
                    Queued::Marker(marker) => drop(marker),
                }
            }
        });
        Self(sender)
    }

    /// Waits until the engine has every event so far.
    pub(crate) async fn flush(&self) {
        let (marker, reached) = oneshot::channel();
        let _ = self.0.send(Queued::Marker(marker));
        let _ = reached.await;
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Relay {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, spans: layer::Context<'_, S>) {
        if let Some(span) = spans.span(id) {
            let mut fields = Fields::default();
            attributes.record(&mut fields);
            span.extensions_mut().insert(fields);
        }
    }

    fn on_record(&self, id: &Id, record: &Record<'_>, spans: layer::Context<'_, S>) {
        if let Some(span) = spans.span(id)
            && let Some(fields) = span.extensions_mut().get_mut::<Fields>()
        {
            record.record(fields);
        }
    }

    /// The innermost span gives the resource, and a heading such as `Diff`.
    fn on_event(&self, event: &Event<'_>, spans: layer::Context<'_, S>) {
        let span = spans.event_span(event);
        let of_span = span.and_then(|span| span.extensions().get::<Fields>().cloned());
        let mut fields = of_span.unwrap_or_default();
        if !fields.text.is_empty() {
            fields.text.push(':');
        }
        event.record(&mut fields);
        let mut entry = LogEntry::new(Severity::Debug, fields.text.trim_start());
        entry.urn = fields.urn;
        let _ = self.0.send(Queued::Entry(entry));
    }
}

#[derive(Clone, Default)]
struct Fields {
    urn: Option<Urn>,
    /// The values of the other fields, each after a space.
    text: String,
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        if field.name() == "urn" {
            self.urn = format!("{value:?}").parse().ok();
        } else {
            let _ = write!(self.text, " {value:?}");
        }
    }
}
