//! Use any Terraform or OpenTofu provider from Pulumi.
fn main() {}
