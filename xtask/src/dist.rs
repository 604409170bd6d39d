//! `cargo xtask dist`: the plugin's archive for this machine's platform.

mod archive;
mod url;

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;

use crate::cargo;
use crate::metadata::{VERSION, Workspace};

/// The executable reads this when it is compiled.
const URL_VARIABLE: &str = "FERROSPAN_DOWNLOAD_URL";

/// The arguments of `cargo xtask dist`.
#[derive(clap::Args)]
pub struct Args {
    /// Where the archives will be published. Schemas then name it, and Pulumi installs from it.
    #[arg(long, value_name = "URL")]
    download_url: Option<String>,
    /// The folder to write to. The default is target/dist.
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Pack a debug build, to try the archive itself.
    #[arg(long)]
    debug: bool,
}

/// Builds the archive and its checksum, and prints the archive's path.
pub fn run(args: &Args) -> Result<()> {
    let name = format!(
        "pulumi-resource-ferrospan-v{VERSION}-{}.tar.gz",
        platform(OS, ARCH)?
    );
    if let Some(url) = &args.download_url {
        url::check(url).context("cannot use this --download-url")?;
    }
    let folder = match &args.out {
        Some(folder) => folder.clone(),
        None => Workspace::read()?.target_directory.join("dist"),
    };
    let executable = build(args)?;
    check_runs_here(&executable)?;

    let compression = if args.debug {
        Compression::none()
    } else {
        Compression::best()
    };
    archive::write(&folder, &name, &executable, compression)?;
    println!("{}", folder.join(name).display());
    Ok(())
}

fn build(args: &Args) -> Result<PathBuf> {
    let mut release = cargo::command();
    release.args(["build", "--locked", "--release", "--package", "ferrospan"]);
    let mut build = match args.debug {
        true => cargo::build_beside_tests("ferrospan"),
        false => release,
    };
    match &args.download_url {
        Some(url) => build.env(URL_VARIABLE, url),
        None => build.env_remove(URL_VARIABLE),
    };
    cargo::executable_of(&mut build, "ferrospan")
}

/// The archive is named for this machine, so Cargo must not have built for another.
fn check_runs_here(executable: &Path) -> Result<()> {
    let output = Command::new(executable).arg("--version").output();
    ensure!(
        output.is_ok_and(|it| it.stdout == format!("ferrospan {VERSION}\n").as_bytes()),
        "{} does not run here as ferrospan {VERSION}. Build each archive on its own platform, \
         with no `build.target` in Cargo's settings",
        executable.display()
    );
    Ok(())
}

/// Pulumi's name for a platform, which is Go's.
fn platform(os: &str, arch: &str) -> Result<&'static str> {
    Ok(match (os, arch) {
        ("linux", "x86_64") => "linux-amd64",
        ("linux", "aarch64") => "linux-arm64",
        ("macos", "x86_64") => "darwin-amd64",
        ("macos", "aarch64") => "darwin-arm64",
        _ => {
            bail!("there is no archive for {os} on {arch}. Use Linux or macOS, on x86-64 or Arm64")
        }
    })
}
