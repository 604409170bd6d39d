//! A plugin driven over gRPC with no engine, for what the CLI and the YAML host cannot be made to send.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use ferrospan_proto::pulumirpc::parameterize_request::{
    Parameters, ParametersArgs, ParametersValue,
};
use ferrospan_proto::pulumirpc::resource_provider_client::ResourceProviderClient;
use ferrospan_proto::pulumirpc::{self as rpc, CheckResponse, CreateResponse};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use tokio::runtime::{self, Runtime};
use tonic::transport::Channel;
use tonic::{Code, Response, Status};

use crate::{Plugin, Sandbox, from_struct, to_struct};

/// The engine's limit on a message.
const MESSAGE_LIMIT: usize = 400 << 20;
/// How long the engine lets a plugin take to exit.
const GRACE: Duration = Duration::from_secs(5);

/// A plugin's process and a connection to it. Dropping it stops the plugin as the engine does.
pub struct Client {
    process: Child,
    port: u16,
    runtime: Runtime,
    client: ResourceProviderClient<Channel>,
}

/// A package as a generated SDK records it.
#[derive(Clone, Debug)]
pub struct Package {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Its parameter value.
    pub value: Value,
}

impl Package {
    /// The package of a local provider whose file name has no version; all of it if `includes` is empty.
    pub fn local(provider: &Path, includes: &[&str]) -> Self {
        let (_, name) = provider
            .to_str()
            .unwrap()
            .rsplit_once("terraform-provider-")
            .unwrap();
        let mut value = json!({ "local": { "path": provider } });
        if !includes.is_empty() {
            value["includes"] = json!(includes);
        }
        Self {
            name: name.to_owned(),
            version: "0.0.0".to_owned(),
            value,
        }
    }
}

impl Client {
    /// Starts `plugin`, installing it in `sandbox` if need be. It is then ready to be attached to.
    pub fn launch(plugin: Plugin, sandbox: &Sandbox) -> Self {
        let executable = plugin.installed_path(sandbox);
        if !executable.exists() {
            plugin.install(sandbox);
        }
        let mut command = sandbox.command(executable);
        let mut process = command
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        let port = line
            .trim()
            .parse()
            .unwrap_or_else(|_| panic!("the plugin printed {line:?}, not a port"));

        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let client = runtime.block_on(ResourceProviderClient::connect(format!(
            "http://127.0.0.1:{port}"
        )));
        let client = client.unwrap().max_decoding_message_size(MESSAGE_LIMIT);
        Self {
            process,
            port,
            runtime,
            client,
        }
    }

    /// [`launch`](Self::launch), then the calls with which the engine starts a provider.
    #[track_caller]
    pub fn configured(
        plugin: Plugin,
        sandbox: &Sandbox,
        package: &Package,
        settings: &Value,
    ) -> Self {
        let client = Self::launch(plugin, sandbox);
        client.handshake();
        client.parameterize_value(package).unwrap();
        let checked = client.check_config(&package.name, settings).unwrap();
        assert_eq!(checked.failures, []);
        client
            .configure(&from_struct(&checked.inputs.unwrap()))
            .unwrap();
        client
    }

    /// The port on which the plugin listens.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The plugin's process ID.
    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// Makes any call: `client.call(async |rpc| rpc.get_plugin_info(()).await)`.
    pub fn call<T>(
        &self,
        call: impl AsyncFnOnce(&mut ResourceProviderClient<Channel>) -> Result<Response<T>, Status>,
    ) -> Result<T, Status> {
        self.runtime
            .block_on(call(&mut self.client.clone()))
            .map(Response::into_inner)
    }

    /// `Handshake`, which the Go plugin lacks.
    pub fn handshake(&self) {
        let request = rpc::ProviderHandshakeRequest {
            configure_with_urn: true,
            ..Default::default()
        };
        if let Err(status) = self.call(async |rpc| rpc.handshake(request).await) {
            assert_eq!(status.code(), Code::Unimplemented, "{status}");
        }
    }

    /// `Parameterize` as `pulumi package add` calls it.
    pub fn parameterize_args(&self, args: &[&str]) -> Result<rpc::ParameterizeResponse, Status> {
        let args = args.iter().map(|&arg| arg.to_owned()).collect();
        self.parameterize(Parameters::Args(ParametersArgs { args }))
    }

    /// `Parameterize` as `pulumi up` calls it.
    pub fn parameterize_value(
        &self,
        package: &Package,
    ) -> Result<rpc::ParameterizeResponse, Status> {
        let Package {
            name,
            version,
            value,
        } = package.clone();
        self.parameterize(Parameters::Value(ParametersValue {
            name,
            version,
            value: value.to_string().into(),
        }))
    }

    fn parameterize(&self, parameters: Parameters) -> Result<rpc::ParameterizeResponse, Status> {
        let request = rpc::ParameterizeRequest {
            parameters: Some(parameters),
        };
        self.call(async |rpc| rpc.parameterize(request).await)
    }

    /// `GetSchema`, as JSON text.
    pub fn schema(&self, package: &Package) -> Result<String, Status> {
        let request = rpc::GetSchemaRequest {
            version: 0,
            subpackage_name: package.name.clone(),
            subpackage_version: package.version.clone(),
        };
        Ok(self.call(async |rpc| rpc.get_schema(request).await)?.schema)
    }

    /// `CheckConfig` of a package's default provider.
    pub fn check_config(&self, package: &str, settings: &Value) -> Result<CheckResponse, Status> {
        let request = check_request(&format!("pulumi:providers:{package}"), "default", settings);
        self.call(async |rpc| rpc.check_config(request).await)
    }

    /// `Configure`.
    pub fn configure(&self, settings: &Value) -> Result<rpc::ConfigureResponse, Status> {
        let request = rpc::ConfigureRequest {
            args: Some(to_struct(settings)),
            accept_secrets: true,
            accept_resources: true,
            sends_old_inputs: true,
            sends_old_inputs_to_delete: true,
            ..Default::default()
        };
        self.call(async |rpc| rpc.configure(request).await)
    }

    /// `Check` of a new resource.
    pub fn check(&self, token: &str, name: &str, inputs: &Value) -> Result<CheckResponse, Status> {
        let request = check_request(token, name, inputs);
        self.call(async |rpc| rpc.check(request).await)
    }

    /// `Check`, which must pass, and then `Create` or its preview.
    #[track_caller]
    pub fn create(
        &self,
        token: &str,
        name: &str,
        inputs: &Value,
        preview: bool,
    ) -> Result<CreateResponse, Status> {
        let checked = self.check(token, name, inputs)?;
        assert_eq!(checked.failures, []);
        let request = rpc::CreateRequest {
            urn: Self::urn(token, name),
            name: name.to_owned(),
            r#type: token.to_owned(),
            properties: checked.inputs,
            preview,
            ..Default::default()
        };
        self.call(async |rpc| rpc.create(request).await)
    }

    /// The URN that these methods give a resource.
    pub fn urn(token: &str, name: &str) -> String {
        format!("urn:pulumi:test::app::{token}::{name}")
    }
}

fn check_request(token: &str, name: &str, inputs: &Value) -> rpc::CheckRequest {
    rpc::CheckRequest {
        urn: Client::urn(token, name),
        name: name.to_owned(),
        r#type: token.to_owned(),
        olds: Some(Default::default()),
        news: Some(to_struct(inputs)),
        random_seed: name.as_bytes().to_vec(),
        ..Default::default()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let mut client = self.client.clone();
        let _ = self
            .runtime
            .block_on(async { tokio::time::timeout(GRACE, client.cancel(())).await });
        let group = Pid::from_child(&self.process);
        let _ = kill_process_group(group, Signal::INT);
        let deadline = Instant::now() + GRACE;
        while matches!(self.process.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(5));
        }
        // Providers ignore SIGINT, and the Go plugin can leave its own behind.
        let _ = kill_process_group(group, Signal::KILL);
        let _ = self.process.wait();
    }
}
