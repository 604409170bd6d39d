//! Having a language host turn a program in PCL, Pulumi's own language, into its language.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use ferrospan_proto::codegen::{GetSchemaRequest, GetSchemaResponse};
use prost::Message as _;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use crate::process;
use crate::proxy::{self, Call, Message, Upstream};

const GENERATE_PROGRAM: &str = "/pulumirpc.LanguageRuntime/GenerateProgram";
const GET_SCHEMA: &str = "/codegen.Loader/GetSchema";
const HEALTH_CHECK: &str = "/grpc.health.v1.Health/Check";
const SERVING: i32 = 1;
const SEVERITY_ERROR: i32 = 1;

#[derive(prost::Message)]
struct GenerateProgramRequest {
    #[prost(btree_map = "string, string", tag = "1")]
    source: BTreeMap<String, String>,
    #[prost(string, tag = "2")]
    loader_target: String,
}

#[derive(prost::Message)]
struct GenerateProgramResponse {
    #[prost(message, repeated, tag = "1")]
    diagnostics: Vec<Diagnostic>,
    #[prost(btree_map = "string, string", tag = "2")]
    source: BTreeMap<String, String>,
}

#[derive(prost::Message)]
struct Diagnostic {
    #[prost(int32, tag = "1")]
    severity: i32,
    #[prost(string, tag = "2")]
    summary: String,
}

/// The files, by name, that the host of `runtime` makes of `pcl`. `schemas` has the schema of each
/// package that the program uses, by the package's name.
pub async fn generate_program(
    runtime: &str,
    pcl: String,
    schemas: BTreeMap<String, String>,
) -> io::Result<BTreeMap<String, String>> {
    let (schemas, stop) = (Arc::new(schemas), CancellationToken::new());
    let _stops = stop.clone().drop_guard();
    let (port, _) = proxy::listen(move |call| answer(call, schemas.clone()), stop).await?;
    let engine = format!("127.0.0.1:{port}");

    let mut host = process::start(runtime, &[engine.clone().into()])?;
    let mut output = BufReader::new(host.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
    let mut port = String::new();
    output.read_line(&mut port).await?;
    let failure = |cause: &str| {
        io::Error::other(format!(
            "the {runtime} language host cannot write the program: {cause}"
        ))
    };
    let port: u16 = port
        .trim()
        .parse()
        .map_err(|_| failure("it did not start"))?;

    let request = Message::new(&GenerateProgramRequest {
        source: [("main.pp".into(), pcl)].into(),
        loader_target: engine,
    });
    let upstream = Upstream::new(format!("127.0.0.1:{port}"));
    let reply = upstream.call(GENERATE_PROGRAM, request).await;
    let reply = reply.map_err(|status| failure(status.message()))?;
    let reply = GenerateProgramResponse::decode(reply.body).map_err(io::Error::other)?;
    let errors = reply
        .diagnostics
        .iter()
        .filter(|it| it.severity == SEVERITY_ERROR);
    match Vec::from_iter(errors.map(|it| &*it.summary)).join("; ") {
        none if none.is_empty() => Ok(reply.source),
        errors => Err(failure(&errors)),
    }
}

/// Plays the engine, which a host watches, and which loads schemas for it.
async fn answer(call: Call, schemas: Arc<BTreeMap<String, String>>) {
    let path = call.path().to_owned();
    let reply = |request: Message| match &*path {
        HEALTH_CHECK => Ok(Message::new(&SERVING)),
        GET_SCHEMA => {
            let package = GetSchemaRequest::decode(request.body)
                .unwrap_or_default()
                .package;
            let schema = schemas.get(&package).cloned();
            let schema = schema
                .ok_or_else(|| Status::not_found(package))?
                .into_bytes();
            Ok(Message::new(&GetSchemaResponse { schema }))
        }
        _ => Err(Status::unimplemented(&path)),
    };
    call.answer(|request| std::future::ready(reply(request)))
        .await;
}
