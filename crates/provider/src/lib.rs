#![doc = include_str!("../README.md")]

mod context;
mod engine;
mod error;
mod message;
mod provider;
mod server;

pub use async_trait::async_trait;
pub use semver::Version;

pub use context::Context;
pub use engine::{Engine, Handshake, LogEntry, Severity};
pub use error::{Error, ErrorKind, MissingKey, PartialState, Result};
pub use message::{
    Autonaming, CallRequest, CallResponse, Changes, CheckFailure, CheckRequest, CheckResponse,
    ConfigureRequest, CreateRequest, CreateResponse, DeleteRequest, DiffRequest, DiffResponse,
    GetMappingRequest, GetMappingResponse, GetMappingsRequest, GetMappingsResponse,
    GetSchemaRequest, GetSchemaResponse, HandshakeResponse, InvokeRequest, InvokeResponse,
    ParameterizeRequest, ParameterizeResponse, Parameters, ReadRequest, ReadResponse,
    UpdateRequest, UpdateResponse,
};
pub use provider::Provider;
pub use server::{MAX_MESSAGE_BYTES, Server, serve};
