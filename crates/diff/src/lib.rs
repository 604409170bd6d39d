//! Exact diffs of Pulumi resources, as paths and kinds.
