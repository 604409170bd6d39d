//! End-to-end tests against the real Pulumi CLI and real providers.
