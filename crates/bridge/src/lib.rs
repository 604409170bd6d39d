//! A Terraform provider as a Pulumi provider.
