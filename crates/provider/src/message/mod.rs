//! The requests and responses of [`Provider`](crate::Provider)'s methods.
//!
//! Each has a constructor for what it cannot do without, and public fields for the rest.

mod check;
mod construct;
mod diff;
mod function;
mod list;
mod package;
mod resource;

pub use check::{Autonaming, CheckFailure, CheckRequest, CheckResponse};
pub use construct::{ConstructRequest, ConstructResponse};
pub use diff::{Changes, DiffRequest, DiffResponse};
pub use function::{CallRequest, CallResponse, InvokeRequest, InvokeResponse};
pub use list::{ListRequest, ListResults, ListedResource};
pub use package::{
    ConfigureRequest, GetMappingRequest, GetMappingResponse, GetMappingsRequest,
    GetMappingsResponse, GetSchemaRequest, GetSchemaResponse, HandshakeResponse,
    ParameterizeRequest, ParameterizeResponse, Parameters,
};
pub use resource::{
    CreateRequest, CreateResponse, DeleteRequest, ReadRequest, ReadResponse, UpdateRequest,
    UpdateResponse,
};
