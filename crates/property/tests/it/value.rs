use ferrospan_property::{Output, Urn, Value};
use proptest::prelude::*;

use crate::generate::{self, bag};

proptest! {
    #![proptest_config(generate::seeded())]

    #[test]
    fn stripping_removes_secrets_and_keeps_unknowns(value in generate::value()) {
        let stripped = value.clone().strip_secrets();
        prop_assert!(!stripped.contains_secret());
        prop_assert_eq!(stripped.contains_unknown(), value.contains_unknown());
    }
}

#[test]
fn secrets_are_found_at_any_depth_and_never_shown() {
    let marked = Output::new("hunter2").with_secret(true);
    let wrapping = Output::new(Value::secret("hunter2"));
    for secret in [Value::secret("hunter2"), marked.into(), wrapping.into()] {
        assert!(secret.is_secret());
        assert_eq!(secret.as_str(), None);
        assert_eq!(secret.exposed().as_str(), Some("hunter2"));
        let outer = Value::from(Output::new(bag("a", vec![secret])));
        assert!(outer.contains_secret() && !outer.is_secret());
        assert!(!format!("{outer:?} {outer:#?}").contains("hunter2"));
    }
}

#[test]
fn an_edit_keeps_the_wrapper() {
    let mut value = Value::secret(Value::secret("old"));
    *value.exposed_mut() = "new".into();
    assert_eq!(value, Value::secret("new"));
}

#[test]
fn a_urn_has_the_engines_parts() {
    let stack = Urn::new("dev", "shop", "pulumi:pulumi:Stack", "shop-dev");
    let urn = stack
        .child("a:b:Site", "site")
        .child("c:d:Bucket", "x::y$z");
    assert_eq!(
        urn.as_str(),
        "urn:pulumi:dev::shop::a:b:Site$c:d:Bucket::x::y$z"
    );
    let parts = [urn.stack(), urn.project(), urn.type_token(), urn.name()];
    assert_eq!(parts, ["dev", "shop", "c:d:Bucket", "x::y$z"]);
    assert_eq!(urn.as_str().parse(), Ok(urn));
    for text in ["", "urn:pulumi:dev::shop::a:b:C", "dev::shop::a:b:C::c"] {
        assert!(text.parse::<Urn>().is_err(), "{text}");
    }
}
