//! A Terraform project beside a Pulumi one, for OpenTofu to run.

use std::path::{Path, PathBuf};

use fs_err as fs;
use serde_json::Value;
use xtask::workspace_root;

use crate::json::parse;
use crate::registry::PLATFORM;
use crate::{Plugin, Run, Sandbox, Tool, tools};

const HOSTS: [&str; 2] = ["registry.opentofu.org", "registry.terraform.io"];

/// The folder `terraform/` of a sandbox, which is `../terraform` to its Pulumi project.
#[derive(Clone, Copy)]
pub struct TerraformFolder<'a>(pub &'a Sandbox);

impl<'a> TerraformFolder<'a> {
    /// Lets OpenTofu and Ferrospan install the `mirrored` providers as `hashicorp/<name>`. OpenTofu
    /// runs the `overridden` ones where they are, since they are too large to hash or have no version.
    pub fn offer(sandbox: &mut Sandbox, mirrored: &[&Tool], overridden: &[&Tool]) {
        let name = |tool: &Tool| {
            tool.path()
                .unwrap()
                .to_str()
                .unwrap()
                .rsplit_once("-provider-")
                .unwrap()
                .1
                .to_owned()
        };
        for (tool, host) in mirrored
            .iter()
            .flat_map(|tool| HOSTS.map(|host| (tool, host)))
        {
            let executable = fs::canonicalize(tool.path().unwrap()).unwrap();
            let release = format!(
                "mirror/{host}/hashicorp/{}/{}",
                name(tool),
                tool.version().unwrap()
            );
            sandbox.link(
                format!("{release}/{PLATFORM}"),
                executable.parent().unwrap(),
            );
        }
        let line =
            |tool: &&Tool| format!("\"hashicorp/{}\" = {:?}\n", name(tool), tool.bin().unwrap());
        let (overrides, mirror) = (
            String::from_iter(overridden.iter().map(line)),
            sandbox.path("mirror"),
        );
        fs::create_dir_all(&mirror).unwrap();
        let settings = format!(
            "provider_installation {{\ndev_overrides {{\n{overrides}}}\nfilesystem_mirror {{\npath = {mirror:?}\n}}\n}}\n"
        );
        let settings = sandbox.write("tofurc", settings);
        sandbox.set_env("TF_CLI_CONFIG_FILE", settings);
        sandbox.set_env("TF_DISABLE_PLUGIN_TLS", "1");
    }

    /// Copies a project of `tests/programs/terraform`.
    pub fn copy(self, project: &str) -> Self {
        let source = workspace_root()
            .join("tests/programs/terraform")
            .join(project);
        self.0
            .run("cp", &["-R", source.to_str().unwrap(), "../terraform"])
            .succeeded();
        self
    }

    /// Writes one of its files.
    pub fn write(self, file: &str, text: impl AsRef<[u8]>) -> Self {
        self.0.write(Path::new("terraform").join(file), text);
        self
    }

    /// Runs `tofu` there, whether it succeeds or not.
    pub fn tofu(self, arguments: &[&str]) -> Run {
        let arguments = [&["-chdir=../terraform"], arguments].concat();
        self.0.run(tools::TOFU.path().unwrap(), &arguments)
    }

    /// `tofu init`.
    #[track_caller]
    pub fn init(self) -> Self {
        self.tofu(&["init", "-no-color"]).succeeded();
        self
    }

    /// `tofu apply`.
    #[track_caller]
    pub fn apply(self) -> Self {
        self.tofu(&["apply", "-no-color", "-auto-approve"])
            .succeeded();
        self
    }

    /// The file that holds its state.
    pub fn state_file(self) -> PathBuf {
        self.0.path("terraform/terraform.tfstate")
    }

    /// Its state.
    pub fn state(self) -> Value {
        parse(&fs::read_to_string(self.state_file()).unwrap())
    }

    /// Replaces its state with the stack's, and asserts that `tofu plan` finds no change, but
    /// to `terraform_data`, which never moves.
    #[track_caller]
    pub fn assert_takes_the_stack_back(self) {
        fs::remove_file(self.state_file()).unwrap();
        let command = ["export-tfstate", "--out", "../terraform/terraform.tfstate"];
        self.0
            .run(Plugin::Ferrospan.executable(), &command)
            .succeeded();
        let plan = self.tofu(&["plan", "-json", "-refresh=false"]).succeeded();
        let messages = plan.stdout.lines().map(parse::<Value>);
        let changes = messages.filter(|it| it["type"] == "planned_change");
        let changes =
            changes.filter(|it| it["change"]["resource"]["resource_type"] != "terraform_data");
        assert_eq!(
            Vec::from_iter(changes.map(|it| it["@message"].to_string())),
            [""; 0]
        );
    }
}
