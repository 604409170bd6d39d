//! gRPC bindings for the Pulumi and Terraform plugin protocols.
