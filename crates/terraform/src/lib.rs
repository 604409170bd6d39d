//! Launch Terraform providers and drive their resource life cycle.
