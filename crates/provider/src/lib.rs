//! Write and serve Pulumi providers.
