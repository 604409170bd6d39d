use ferrospan_property::{Map, Output, Urn, Value};

fn urn(name: &str) -> Urn {
    Urn::new("dev", "shop", "acme:index:Thing", name)
}

#[test]
fn joined_text_has_every_parts_marks() {
    let user = Value::from("app").depending_on([urn("role")]);
    let password = Value::secret("hunter2").depending_on([urn("password")]);
    let marked = |value: Value| {
        let output = Output::new(value).with_secret(true);
        Value::from(output.with_dependencies([urn("role"), urn("password")]))
    };
    let parts = [user.clone(), ":".into(), password.clone()];
    assert_eq!(Value::concat(parts), Ok(marked("app:hunter2".into())));
    assert_eq!(
        Value::concat([user, Value::Unknown, password]),
        Ok(marked(Value::Unknown))
    );
    assert_eq!(Value::concat(["a".into(), "b".into()]), Ok("ab".into()));

    let error = Value::concat([":".into(), 80.into()]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "[1]: only strings can be joined, and this is a number"
    );
}

#[test]
fn dependencies_are_found_and_stripped_at_every_depth() {
    let nest = |value: Value| Value::secret(Map::from([("list".into(), vec![value].into())]));
    let inner = Value::secret(Value::Unknown);
    let value = nest(inner.clone().depending_on([urn("a")])).depending_on([urn("b")]);
    assert_eq!(value.dependencies(), [urn("a"), urn("b")].into());
    assert_eq!(value.strip_dependencies(), nest(inner));
}
