//! An installation's progress, on the command line.

use std::time::Duration;

use ferrospan_terraform::source::{
    Event, InstallRequest, Installed, Progress, ProviderSource, SourceError,
};
use indicatif::{ProgressBar, ProgressStyle};

const SIZED: &str = "{msg} [{bar:24}] {bytes}/{total_bytes}";
const UNSIZED: &str = "{msg} {bytes}";
const WAITING: &str = "{spinner} {wide_msg}";

/// One line on standard error, drawn only on a terminal and gone when this is dropped.
pub(crate) struct Bar(ProgressBar);

impl Bar {
    pub(crate) fn new() -> Self {
        Self(ProgressBar::no_length())
    }

    /// Warnings are printed above the bar, terminal or not.
    pub(crate) fn progress(&self) -> Progress {
        let bar = self.0.clone();
        Progress::new(move |event| match event {
            Event::Warning(text) => bar.suspend(|| eprintln!("warning: {text}")),
            Event::Downloading {
                package,
                received,
                total,
            } => {
                // Setting a style draws nothing, so the old numbers never show under the new one.
                restyle(&bar, if total.is_some() { SIZED } else { UNSIZED });
                bar.update(|state| {
                    state.set_len(total.unwrap_or(received));
                    state.set_pos(received);
                });
                bar.set_message(package);
            }
            status => {
                restyle(&bar, WAITING);
                bar.set_message(status.to_string());
                bar.enable_steady_tick(Duration::from_millis(100));
            }
        })
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

fn restyle(bar: &ProgressBar, template: &str) {
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style.progress_chars("=> "));
    }
}

/// A source whose progress goes to a [`Bar`], since there is no engine to show it.
pub(crate) struct WithBar<S>(pub(crate) S);

#[async_trait::async_trait]
impl<S: ProviderSource> ProviderSource for WithBar<S> {
    async fn install(&self, request: InstallRequest) -> Result<Installed, SourceError> {
        let bar = Bar::new();
        self.0.install(request.with_progress(bar.progress())).await
    }
}
