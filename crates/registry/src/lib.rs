//! Install Terraform providers from registries and mirrors.
