//! Pulumi property values, paths and URNs.
