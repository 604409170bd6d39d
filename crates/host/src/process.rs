//! Finding the real host, starting it, and ending with it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::{ExitStatusExt, parent_id};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use ferrospan_provider::Version;
use ferrospan_transforms::{Callbacks, Result};
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::language::LanguageHost;
use crate::proxy::{self, Upstream};
use crate::{Run, Supervision};

/// How long the real host's last replies and output get to reach the engine.
const EXIT_GRACE: Duration = Duration::from_millis(250);

/// Holds the process ID of the stand-in that started this process, if one did.
const STAND_IN_VARIABLE: &str = "FERROSPAN_STAND_IN";

/// Runs as the language host of `runtime`, in front of the real one, and returns its exit code.
///
/// `arguments` are those that the engine gave, whose last is its address. `prepare` is called
/// before each run of the program. If it fails, so does the run, before any change.
pub async fn serve<P, F>(
    runtime: &str,
    arguments: impl IntoIterator<Item = OsString>,
    prepare: P,
) -> io::Result<ExitCode>
where
    P: Fn(Run) -> F + Send + Sync + 'static,
    F: Future<Output = Result<Supervision>> + Send + 'static,
{
    let arguments = Vec::from_iter(arguments);
    let engine_address = arguments.last().map(|it| it.to_string_lossy().into_owned());
    // The engine interrupts the whole process group, so the real host needs no word from us.
    let _interrupts = signal(SignalKind::interrupt())?;
    let mut terminations = signal(SignalKind::terminate())?;

    let mut real = start(runtime, &arguments)?;
    let mut output = BufReader::new(real.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
    let mut first_line = String::new();
    output.read_line(&mut first_line).await?;

    let (stop, mut serving) = (CancellationToken::new(), None);
    if let Ok(port) = first_line.trim().parse::<u16>() {
        let host = Arc::new(LanguageHost {
            upstream: Upstream::new(format!("127.0.0.1:{port}")),
            engine_address: engine_address.unwrap_or_default(),
            prepare,
            stop: stop.clone(),
            runs: Default::default(),
            callbacks: Callbacks::bind().await?,
        });
        let (port, task) = proxy::listen(move |it| host.clone().answer(it), stop.clone()).await?;
        (first_line, serving) = (format!("{port}\n"), Some(task));
    }
    // A line that is no port is the engine's to complain of.
    io::stdout().write_all(first_line.as_bytes())?;
    let copying =
        tokio::spawn(async move { tokio::io::copy(&mut output, &mut tokio::io::stdout()).await });

    let status = loop {
        tokio::select! {
            status = real.wait() => break status?,
            _ = terminations.recv() => terminate(&real),
        }
    };
    stop.cancel();
    let _ = timeout(EXIT_GRACE, copying).await;
    if let Some(serving) = serving {
        let _ = timeout(EXIT_GRACE, serving).await;
    }
    Ok(exit_code(status))
}

pub(crate) fn start(runtime: &str, arguments: &[OsString]) -> io::Result<Child> {
    let name = format!("pulumi-language-{runtime}");
    if env::var(STAND_IN_VARIABLE).is_ok_and(|it| it == parent_id().to_string()) {
        return Err(io::Error::other(format!(
            "the {name} that was found is a stand-in too. Take its folder off PATH"
        )));
    }
    let path = find(runtime, &name).ok_or_else(|| {
        io::Error::other(format!(
            "there is no {name} on PATH, beside the Pulumi CLI or among its plugins. Install it \
             with `pulumi plugin install language {runtime}`"
        ))
    })?;
    let mut command = Command::new(&path);
    command
        .args(arguments)
        .env(STAND_IN_VARIABLE, std::process::id().to_string());
    let started = command.stdout(Stdio::piped()).kill_on_drop(true).spawn();
    started.map_err(|error| io::Error::other(format!("cannot start {}: {error}", path.display())))
}

/// The host that Pulumi would run for a project that names none.
fn find(runtime: &str, name: &str) -> Option<PathBuf> {
    let ignores_path = env::var("PULUMI_IGNORE_AMBIENT_PLUGINS")
        .is_ok_and(|it| it == "1" || it.eq_ignore_ascii_case("true"));
    let beside_cli =
        || Some(pulumi_executable()?.with_file_name(name)).filter(|it| is_executable(it));
    let ambient = on_path(name).filter(|_| !ignores_path);
    ambient
        .or_else(beside_cli)
        .or_else(|| Some(newest_plugin(runtime)?.join(name)))
}

/// The Pulumi CLI that started this process, or else the one on `PATH`.
pub fn pulumi_executable() -> Option<PathBuf> {
    let parent = fs::read_link(format!("/proc/{}/exe", parent_id())).ok();
    let parent = parent.filter(|it| it.file_name().is_some_and(|name| name == "pulumi"));
    parent.or_else(|| on_path("pulumi")?.canonicalize().ok())
}

/// The folder in which Pulumi keeps its plugins and settings.
pub fn pulumi_home() -> Option<PathBuf> {
    let chosen = env::var_os("PULUMI_HOME").filter(|it| !it.is_empty());
    let default = || Some(env::home_dir()?.join(".pulumi"));
    chosen.map(PathBuf::from).or_else(default)
}

fn on_path(name: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    let mut files = env::split_paths(&folders).map(|folder| folder.join(name));
    files.find(|file| file.is_absolute() && is_executable(file))
}

fn is_executable(file: &Path) -> bool {
    file.is_file() && rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok()
}

fn newest_plugin(runtime: &str) -> Option<PathBuf> {
    let versioned = |folder: PathBuf| {
        let version = folder
            .file_name()?
            .to_str()?
            .strip_prefix(&format!("language-{runtime}-v"))?;
        let version = version.parse::<Version>().ok()?;
        let is_whole = folder.is_dir() && !folder.with_added_extension("partial").exists();
        is_whole.then_some((version, folder))
    };
    let folders = fs::read_dir(pulumi_home()?.join("plugins")).ok()?.flatten();
    Some(folders.filter_map(|entry| versioned(entry.path())).max()?.1)
}

fn terminate(real: &Child) {
    if let Some(pid) = real.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
        let _ = kill_process(pid, Signal::TERM);
    }
}

/// As a shell reports it.
fn exit_code(status: ExitStatus) -> ExitCode {
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    ExitCode::from(code.and_then(|it| u8::try_from(it).ok()).unwrap_or(1))
}
