#![doc = include_str!("../README.md")]
// The bindings are generated. They document contracts rather than every field, and their shapes and
// names are the protocols'.
#![allow(missing_docs, clippy::all)]

#[warn(missing_docs, clippy::all)]
pub mod raw;

/// Pulumi's provider, engine, resource monitor, callback and package resolver protocols.
#[cfg(feature = "pulumi")]
pub mod pulumirpc {
    include!("generated/pulumirpc.rs");
}

/// Pulumi's schema loader.
#[cfg(feature = "pulumi")]
pub mod codegen {
    include!("generated/codegen.rs");
}

/// Version 5 of Terraform's provider protocol.
#[cfg(feature = "terraform")]
pub mod tfplugin5 {
    include!("generated/tfplugin5.rs");
}

/// Version 6 of Terraform's provider protocol.
#[cfg(feature = "terraform")]
pub mod tfplugin6 {
    include!("generated/tfplugin6.rs");
}

/// The services that go-plugin adds to every Terraform provider: shutdown and standard output.
#[cfg(feature = "terraform")]
pub mod plugin {
    include!("generated/plugin.rs");
}
