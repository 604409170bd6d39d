//! A Pulumi YAML project with one stack.

use std::ops::{Deref, DerefMut};
use std::path::Path;

use fs_err as fs;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use xtask::scratch::install_yaml_host;
use xtask::workspace_root;

use crate::{Plugin, Run, Running, Sandbox, State, Tool, tools};

/// The commands that run the engine, and so have steps.
const ENGINE_COMMANDS: [&str; 5] = ["preview", "up", "refresh", "destroy", "import"];

/// The project `app` and its stack `test`, on a file backend in a [`Sandbox`] of their own.
///
/// A method named for a Pulumi command asserts that it succeeds. For other arguments, or to expect
/// a failure, use [`pulumi`](Self::pulumi).
pub struct Project {
    sandbox: Sandbox,
    plugin: Plugin,
}

impl Project {
    /// A project with [`Plugin::under_test`] installed.
    pub fn new() -> Self {
        Self::on(&tools::PULUMI)
    }

    /// A project with `plugin` installed.
    pub fn with(plugin: Plugin) -> Self {
        let mut project = Self::without_plugin();
        project.switch_to(plugin);
        project
    }

    /// [`new`](Self::new), on another release of the Pulumi CLI.
    pub fn on(cli: &Tool) -> Self {
        let mut project = Self::bare(cli);
        project.switch_to(Plugin::under_test());
        project
    }

    /// A project whose Pulumi home has no plugin yet.
    pub fn without_plugin() -> Self {
        Self::bare(&tools::PULUMI)
    }

    fn bare(cli: &Tool) -> Self {
        let mut sandbox = Sandbox::new();
        install_yaml_host(&sandbox.path("pulumi")).unwrap();
        sandbox.prepend_path(&cli.bin().unwrap());
        sandbox.write("project/Pulumi.yaml", "name: app\nruntime: yaml\n");
        let project = Self {
            sandbox,
            plugin: Plugin::Ferrospan,
        };
        project.pulumi(&["stack", "init", "test"]).succeeded();
        project
    }

    /// Installs `plugin`, and adds packages with it from now on.
    pub fn switch_to(&mut self, plugin: Plugin) {
        plugin.install(&self.sandbox);
        self.plugin = plugin;
    }

    /// `pulumi plugin install` from an executable or an archive.
    #[track_caller]
    pub fn install_file(&self, name: &str, version: &str, file: &Path) {
        let file = file.to_str().unwrap();
        self.pulumi(&[
            "plugin", "install", "resource", name, version, "--file", file,
        ])
        .succeeded();
    }

    /// Generates an SDK from `schema`, as `pulumi package add` does, in `project/<folder>`.
    #[track_caller]
    pub fn generate_sdk(&self, language: &str, schema: &str, folder: &str) {
        self.write("project/schema.json", schema);
        let generator = tools::SDK_GENERATOR.path().unwrap();
        self.run(generator, &[language, "schema.json", folder])
            .succeeded();
    }

    /// Generates a Python SDK from `schema`, and lets later programs import it.
    #[track_caller]
    pub fn add_python_sdk(&mut self, schema: &str) {
        self.generate_sdk("python", schema, "sdk");
        let install =
            "-m pip install --no-index --no-deps --no-build-isolation --target=site ./sdk";
        let install: Vec<_> = install.split(' ').collect();
        self.run(tools::PYTHON.path().unwrap(), &install)
            .succeeded();
        fs::remove_dir_all(self.path("project/sdk")).unwrap();
        self.set_env("PYTHONPATH", "site");
    }

    /// Makes this a Python project, under a real language host, with an SDK for each of its packages.
    #[track_caller]
    pub fn switch_to_python(&mut self, packages: &[&[&str]]) {
        for parameters in packages {
            self.package("add", parameters).succeeded();
            let schema = self.package("get-schema", parameters).succeeded().stdout;
            self.add_python_sdk(&schema);
        }
        self.set_env("PULUMI_PYTHON_CMD", tools::PYTHON.path().unwrap());
        self.link(
            "pulumi/plugins/language-python-v3.125.0/pulumi-language-python",
            &tools::PYTHON_HOST.path().unwrap(),
        );
        let file = fs::read_to_string(self.path("project/Pulumi.yaml")).unwrap();
        self.write(
            "project/Pulumi.yaml",
            file.replace("runtime: yaml", "runtime: python"),
        );
    }

    /// Runs the `ferrospan` command in the project, whether it succeeds or not.
    pub fn ferrospan(&self, args: &[&str]) -> Run {
        self.run(Plugin::Ferrospan.executable(), args)
    }

    /// Runs a program of `tests/programs/python`, whether it succeeds or not.
    pub fn python(&self, program: &str, args: &[&str]) -> Run {
        let program = workspace_root().join("tests/programs/python").join(program);
        let args = [&[program.to_str().unwrap()], args].concat();
        self.run(tools::PYTHON.path().unwrap(), &args)
    }

    /// The plugin with which packages are added.
    pub fn plugin(&self) -> Plugin {
        self.plugin
    }

    /// `pulumi package add` of a provider, with the plugin's `flags`.
    #[track_caller]
    pub fn add(&self, provider: &Tool, flags: &[&str]) -> Run {
        self.add_path(&provider.path().unwrap(), flags)
    }

    /// [`add`](Self::add) for any executable.
    #[track_caller]
    pub fn add_path(&self, provider: &Path, flags: &[&str]) -> Run {
        self.package("add", &[&[provider.to_str().unwrap()], flags].concat())
            .succeeded()
    }

    /// `pulumi package <command>` with `parameters` for the plugin, whether it succeeds or not.
    pub fn package(&self, command: &str, parameters: &[&str]) -> Run {
        self.pulumi(&[&["package", command, self.plugin.name(), "--"], parameters].concat())
    }

    /// Replaces the program: YAML or JSON with `resources`, `variables` and `outputs`.
    pub fn program(&self, program: impl ToString) {
        self.write("project/Main.yaml", program.to_string());
    }

    /// Replaces the stack's configuration with `settings` for the default provider of `package`.
    ///
    /// They are not secrets; for one of those, call [`set_secret`](Self::set_secret) afterwards.
    pub fn configure(&self, package: &str, settings: &Value) {
        let settings = settings.as_object().expect("settings are an object").iter();
        let config: Map<_, _> = settings
            .map(|(key, value)| (format!("{package}:{key}"), value.clone()))
            .collect();
        let file = "project/Pulumi.test.yaml";
        let old = fs::read_to_string(self.path(file)).unwrap();
        let salt = old
            .lines()
            .find(|line| line.starts_with("encryptionsalt:"))
            .unwrap();
        self.write(file, format!("{salt}\nconfig: {}\n", json!(config)));
    }

    /// `pulumi config set --secret`.
    #[track_caller]
    pub fn set_secret(&self, key: &str, value: &str) {
        self.pulumi(&["config", "set", "--secret", key, value])
            .succeeded();
    }

    /// `pulumi preview --diff`.
    #[track_caller]
    pub fn preview(&self) -> Run {
        self.pulumi(&["preview", "--diff"]).succeeded()
    }

    /// `pulumi up`, with no preview first.
    #[track_caller]
    pub fn up(&self) -> Run {
        self.try_up().succeeded()
    }

    /// [`up`](Self::up), whether it succeeds or not.
    pub fn try_up(&self) -> Run {
        self.pulumi(&["up", "--skip-preview", "--diff"])
    }

    /// `pulumi refresh`.
    #[track_caller]
    pub fn refresh(&self) -> Run {
        self.pulumi(&["refresh", "--skip-preview", "--diff"])
            .succeeded()
    }

    /// `pulumi destroy`.
    #[track_caller]
    pub fn destroy(&self) -> Run {
        self.pulumi(&["destroy", "--skip-preview"]).succeeded()
    }

    /// `pulumi import` of `(type token, name, ID)`s, unprotected.
    #[track_caller]
    pub fn import(&self, resources: &[(&str, &str, &str)]) -> Run {
        self.try_import(resources).succeeded()
    }

    /// [`import`](Self::import), whether it succeeds or not.
    pub fn try_import(&self, resources: &[(&str, &str, &str)]) -> Run {
        self.import_with(resources, "--generate-code=false")
    }

    /// [`import`](Self::import), which also returns the YAML program that Pulumi generates.
    #[track_caller]
    pub fn import_code(&self, resources: &[(&str, &str, &str)]) -> (Run, String) {
        let run = self.import_with(resources, "--out=imported").succeeded();
        let code = fs::read_to_string(self.path("project/imported")).unwrap();
        (run, code)
    }

    fn import_with(&self, resources: &[(&str, &str, &str)], flag: &str) -> Run {
        let entry = |(token, name, id): &(&str, &str, &str)| {
            let mut entry = self.import_source(token.split(':').next().unwrap());
            (entry["type"], entry["name"], entry["id"]) = (json!(token), json!(name), json!(id));
            entry
        };
        let entries: Vec<_> = resources.iter().map(entry).collect();
        self.write(
            "project/import.json",
            json!({ "resources": entries }).to_string(),
        );
        self.pulumi(&[
            "import",
            "--file=import.json",
            "--skip-preview",
            "--protect=false",
            flag,
        ])
    }

    /// What tells `pulumi import` the plugin of an added package; it does not read the project.
    pub fn import_source(&self, package: &str) -> Value {
        let mut files = fs::read_dir(self.path("project/sdks").join(package)).unwrap();
        let declaration = fs::read_to_string(files.next().unwrap().unwrap().path()).unwrap();
        let field = |prefix: &str| {
            declaration
                .lines()
                .find_map(|line| line.strip_prefix(prefix))
                .unwrap()
        };
        json!({
            "version": field("    version: "),
            "parameterization": {
                "pluginName": field("name: "),
                "pluginVersion": field("version: "),
                "value": field("    value: "),
            },
        })
    }

    /// The stack's state.
    #[track_caller]
    pub fn state(&self) -> State {
        let export = self
            .pulumi(&["stack", "export", "--show-secrets"])
            .succeeded();
        State::deserialize(&export.json()["deployment"]).unwrap()
    }

    /// Runs any Pulumi command to its end, whether it succeeds or not.
    pub fn pulumi(&self, args: &[&str]) -> Run {
        self.start(args).wait()
    }

    /// Starts any Pulumi command.
    pub fn start(&self, args: &[&str]) -> Running {
        let mut pulumi = self.command("pulumi");
        pulumi
            .env("PULUMI_SKIP_CONFIRMATIONS", "true")
            .args(["--non-interactive", "--color=never"])
            .args(args);
        match args.first() {
            Some(command) if ENGINE_COMMANDS.contains(command) => {
                Running::start_engine(&mut pulumi)
            }
            _ => Running::start(&mut pulumi),
        }
    }
}

impl Default for Project {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for Project {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}
