//! Every tool and its pin. Go, Python and Node tools are pinned by the lock files in `tests/tools/`.

use super::Tool;
use super::recipe::Recipe;

/// Declares each tool, and lists them all.
macro_rules! catalog {
    ($($(#[$doc:meta])* $id:ident = $tool:expr;)*) => {
        $($(#[$doc])* pub static $id: Tool = $tool;)*

        /// Every tool.
        pub static ALL: &[&Tool] = &[$(&$id),*];
    };
}

macro_rules! provider {
    ($name:literal, $version:literal) => {
        provider!($name, $version, as $name)
    };
    ($name:literal, $version:literal, as $alias:literal) => {
        tool(
            $alias,
            concat!("terraform-provider-", $name),
            Recipe::Provider { name: $name, version: $version },
        )
    };
}

catalog! {
    /// The Pulumi CLI.
    PULUMI = go(
        "pulumi",
        "pulumi",
        "tests/tools/pulumi",
        "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
        Some(("github.com/pulumi/pulumi/sdk/v3/go/common/version.Version", "3.277.0")),
    );
    /// The oldest Pulumi CLI that Ferrospan supports. Only the conformance tests run it.
    OLDEST_PULUMI = go(
        "pulumi-oldest",
        "pulumi",
        "tests/tools/pulumi-oldest",
        "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
        Some(("github.com/pulumi/pulumi/sdk/v3/go/common/version.Version", "3.248.0")),
    );
    /// Pulumi's language host for YAML programs.
    YAML_HOST = go(
        "yaml-host",
        "pulumi-language-yaml",
        "tests/tools/yaml",
        "github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml",
        None,
    );
    /// Pulumi's language host for Python programs. The folder also has an old CLI: keep it off `PATH`.
    PYTHON_HOST = conda("python-host", "pulumi-language-python", "pulumi-sdk-python", "3.125.0");
    /// Pulumi's SDK generators: `sdkgen <python|nodejs> <schema file> <output folder>`.
    SDK_GENERATOR = go("sdkgen", "sdkgen", "tests/tools/pulumi", "./sdkgen", None);
    /// Pulumi's own plugin for Terraform providers. On `PATH` it would beat every installed plugin.
    GO_PLUGIN = go(
        "go-plugin",
        "pulumi-resource-terraform-provider",
        "tests/tools/go-plugin",
        "github.com/pulumi/pulumi-terraform-bridge/v3/dynamic",
        Some(("github.com/pulumi/pulumi-terraform-bridge/v3/dynamic/version.version", "1.1.0")),
    );
    /// OpenTofu.
    TOFU = conda("tofu", "tofu", "opentofu", "1.11.5");
    /// GnuPG, which signs what the test registry serves.
    GPG = conda("gpg", "gpg", "gnupg", "2.5.18");

    /// The `random` provider.
    RANDOM = provider!("random", "3.9.0");
    /// An earlier release of the `random` provider.
    RANDOM_EARLIER = provider!("random", "3.8.1", as "random-earlier");
    /// The `tls` provider.
    TLS = provider!("tls", "4.3.0");
    /// The `local` provider.
    LOCAL = provider!("local", "2.9.0");
    /// The `time` provider.
    TIME = provider!("time", "0.14.0");
    /// The `null` provider.
    NULL = provider!("null", "3.3.0");
    /// The `postgresql` provider.
    POSTGRESQL = provider!("postgresql", "1.26.0");
    /// The `kubernetes` provider.
    KUBERNETES = provider!("kubernetes", "3.1.0");
    /// The `vault` provider.
    VAULT_PROVIDER = provider!("vault", "5.9.0", as "vault-provider");
    /// The `google` provider, for its schema only.
    GOOGLE = provider!("google", "7.33.0");
    /// The `aws` provider. It is over a gigabyte: link to it, and never copy or hash it.
    AWS = provider!("aws", "6.46.0");
    /// The fixture provider on terraform-plugin-sdk/v2, which speaks protocol 5.
    SDK_FIXTURE = go("sdk", "terraform-provider-sdk", "tests/fixtures", "./cmd/terraform-provider-sdk", None);
    /// The fixture provider on terraform-plugin-go, whose replies break the rules.
    RAW_FIXTURE = go("raw", "terraform-provider-raw", "tests/fixtures", "./cmd/terraform-provider-raw", None);
    /// The fixture provider on terraform-plugin-framework, which speaks protocol 6.
    FRAMEWORK_FIXTURE = go(
        "framework",
        "terraform-provider-framework",
        "tests/fixtures",
        "./cmd/terraform-provider-framework",
        None,
    );

    /// The PostgreSQL server, with `initdb` and `psql` beside it.
    POSTGRES = conda("postgres", "postgres", "postgresql", "18.6");
    /// Kubernetes's API server.
    KUBE_APISERVER = conda("kube-apiserver", "kube-apiserver", "kubernetes-server", "1.34.3");
    /// kubectl.
    KUBECTL = conda("kubectl", "kubectl", "kubernetes-client", "1.34.3");
    /// etcd, in which the API server keeps its objects.
    ETCD = conda("etcd", "etcd", "etcd", "3.4.16");
    /// Vault, both the server and its client.
    VAULT = conda("vault", "vault", "vault", "2.0.1");
    /// moto, a server that imitates AWS.
    MOTO = tool("moto", "moto_server", Recipe::Pip { project: "moto" });
    /// A Python interpreter that has Pulumi's SDK.
    PYTHON = tool("python", "python", Recipe::Pip { project: "python" });
    /// A Python interpreter that has the published `pulumi-random`, whose module a generated SDK would hide.
    PULUMI_RANDOM = tool("pulumi-random", "python", Recipe::Pip { project: "pulumi-random" });
    /// The TypeScript compiler. Its folder's `node_modules/` has Pulumi's SDK.
    TYPESCRIPT = tool("tsc", "tsc", Recipe::Npm { project: "node" });

    /// cargo-deny.
    CARGO_DENY = conda("cargo-deny", "cargo-deny", "cargo-deny", "0.19.0");
    /// cargo-machete, which finds unused dependencies.
    CARGO_MACHETE = conda("cargo-machete", "cargo-machete", "cargo-machete", "0.9.1");
    /// ShellCheck.
    SHELLCHECK = conda("shellcheck", "shellcheck", "shellcheck", "0.11.0");
    /// actionlint, for workflow files.
    ACTIONLINT = conda("actionlint", "actionlint", "actionlint", "1.7.12");
    /// Ruff.
    RUFF = tool("ruff", "ruff", Recipe::Pip { project: "ruff" });
    /// mypy, installed beside Pulumi's SDK so that it sees its types.
    MYPY = tool("mypy", "mypy", Recipe::Pip { project: "python" });
}

const fn tool(name: &'static str, executable: &'static str, recipe: Recipe) -> Tool {
    Tool {
        name,
        executable,
        recipe,
    }
}

const fn go(
    name: &'static str,
    executable: &'static str,
    module: &'static str,
    package: &'static str,
    stamp: Option<(&'static str, &'static str)>,
) -> Tool {
    tool(
        name,
        executable,
        Recipe::Go {
            module,
            package,
            stamp,
        },
    )
}

const fn conda(
    name: &'static str,
    executable: &'static str,
    package: &'static str,
    version: &'static str,
) -> Tool {
    tool(name, executable, Recipe::Conda { package, version })
}
