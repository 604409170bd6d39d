#![doc = include_str!("../README.md")]

mod component;
mod context;
mod debug_log;
mod engine;
mod error;
mod message;
mod monitor;
pub mod native;
mod parameterized;
mod plugin;
mod project;
mod provider;
pub mod schema;
mod server;
pub mod testing;

pub use async_trait::async_trait;
pub use semver::Version;

pub use component::{Component, ComponentContext, ComponentSchema, Components};
pub use context::Context;
pub use debug_log::start_debug_log;
pub use engine::{Engine, Handshake, LogEntry, Severity};
pub use error::{Error, ErrorKind, MissingKey, PartialState, Result};
pub use message::{
    Autonaming, CallRequest, CallResponse, Changes, CheckFailure, CheckRequest, CheckResponse,
    ConfigureRequest, ConstructRequest, ConstructResponse, CreateRequest, CreateResponse,
    DeleteRequest, DiffRequest, DiffResponse, GetMappingRequest, GetMappingResponse,
    GetMappingsRequest, GetMappingsResponse, GetSchemaRequest, GetSchemaResponse,
    HandshakeResponse, InvokeRequest, InvokeResponse, ListRequest, ListResults, ListedResource,
    ParameterizeRequest, ParameterizeResponse, Parameters, ReadRequest, ReadResponse,
    UpdateRequest, UpdateResponse,
};
pub use monitor::{Declaration, FunctionCall, Monitor, RegisteredResource, ResourceKind};
pub use parameterized::{Parameterize, Parameterized, SubPackage};
pub use plugin::{Package, PackageSpec, Parameterization};
pub use project::Project;
pub use provider::Provider;
pub use server::{MAX_MESSAGE_BYTES, OLDEST_PULUMI, Rpc, RpcMethod, RpcService, Server, serve};
