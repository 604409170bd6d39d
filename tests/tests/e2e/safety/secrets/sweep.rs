//! Each spelling of a secret, in each place that the plugin writes to, from both fixtures.

use ferrospan_proto::pulumirpc::InvokeRequest;
use ferrospan_tests::{Fixture, Project, Run, Sandbox, is_secret, reveal, to_struct};
use fs_err as fs;
use serde_json::{Value, json};

use crate::safety::FIXTURES;
use crate::safety::driver::{Driver, secret};

const PASSWORD: &str = "p@ss/w#rd <&>+\"é\\?>~\x01-1234";
const KEY: &str = "-----BEGIN PRIVATE KEY-----
VGhpcyBpcyBubyBrZXksIHRob3VnaCBpdCBpcyBsYWlkIG91dCBsaWtlIG9uZSwg
aW4gbGluZXMgb2Ygc2l4dHktZm91ciBjaGFyYWN0ZXJzIGFuZCBhIHNob3J0IG9u
ZS4=
-----END PRIVATE KEY-----
";

/// As Go's encoders write the secrets of [`inputs`] and the provider's token.
const SPELLINGS: [(&str, &str); 18] = [
    ("plain", PASSWORD),
    (
        "query",
        "p%40ss%2Fw%23rd+%3C%26%3E%2B%22%C3%A9%5C%3F%3E~%01-1234",
    ),
    (
        "path",
        "p@ss%2Fw%23rd%20%3C&%3E+%22%C3%A9%5C%3F%3E~%01-1234",
    ),
    (
        "userinfo",
        "p%40ss%2Fw%23rd%20%3C&%3E+%22%C3%A9%5C%3F%3E~%01-1234",
    ),
    ("json", r#"p@ss/w#rd <&>+\"é\\?>~\u0001-1234"#),
    (
        "html",
        r#"p@ss/w#rd \u003c\u0026\u003e+\"é\\?\u003e~\u0001-1234"#,
    ),
    ("quoted", r#"p@ss/w#rd <&>+\"é\\?>~\x01-1234"#),
    ("standard", "cEBzcy93I3JkIDwmPisiw6lcPz5+AS0xMjM0"),
    ("safe", "cEBzcy93I3JkIDwmPisiw6lcPz5-AS0xMjM0"),
    // After `ann:`, and after `user:`.
    ("padded", "YW5uOnBAc3MvdyNyZCA8Jj4rIsOpXD8+fgEtMTIzNA=="),
    ("shifted", "dXNlcjpwQHNzL3cjcmQgPCY-KyLDqVw_Pn4BLTEyMzQh"),
    (
        "hex",
        "704073732f77237264203c263e2b22c3a95c3f3e7e012d31323334",
    ),
    ("trimmed", "token-with-a-newline"),
    ("composed", "caf\u{e9}-password"),
    ("digits", "87654321"),
    ("float", "8.7654321e+07"),
    ("setting", "YXBpOnNldHRpbmctdG9rZW4tOQ"),
    ("pem", KEY),
];

fn inputs(hide: impl Fn(Value) -> Value) -> Value {
    json!({
        "password": PASSWORD,
        "token": hide(json!("token-with-a-newline\n")),
        "phrase": hide(json!("cafe\u{301}-password")),
        "pin": hide(json!(87_654_321)),
        "key": hide(json!(KEY)),
    })
}

/// A resource `mirror` and a data source `image`, whose outputs have each spelling. The resource also
/// has a `fallback` for each, which is a default that a note mentions once it has drifted.
fn add_mirror(sandbox: &mut Sandbox) {
    let mut fields = json!({
        "password": { "sensitive": true }, "token": {}, "phrase": {}, "pin": { "type": "int" }, "key": {},
    });
    for (name, spelling) in SPELLINGS {
        fields[name] =
            json!({ "mode": "computed", "keep": true, "value": format!("({spelling})") });
    }
    let mut data_source = json!({ "fields": fields });
    data_source["fields"]["id"] = json!({ "mode": "computed", "value": "only" });
    for (name, _) in SPELLINGS {
        fields[format!("{name}_fallback")] = json!({ "default": "usual" });
    }
    let types = json!({ "resources": { "mirror": { "fields": fields } }, "data_sources": { "image": data_source } });
    let file = sandbox.write("types.json", types.to_string());
    sandbox.set_env("FIXTURE_TYPES", file);
}

fn program() -> Value {
    let hide = |value| json!({ "fn::secret": value });
    let mut program = json!({ "resources": {} });
    for package in FIXTURES.map(|tool| tool.name()) {
        let options = json!({ "provider": format!("${{{package}-provider}}") });
        let settings =
            json!({ "token": "setting-token-9", "region": hide(json!("hidden-region")) });
        program["resources"][format!("{package}-provider")] =
            json!({ "type": format!("pulumi:providers:{package}"), "properties": settings });
        program["resources"][package] = json!({ "type": format!("{package}:Mirror"), "properties": inputs(hide), "options": options });
    }
    program
}

/// A fault whose message has every spelling, each between a label and a semicolon.
fn quoting(call: &str, action: &str) -> Value {
    let quote = |(name, spelling): (&str, &str)| format!("{call} {name}: {spelling};");
    json!({ "call": call, "action": action, "message": SPELLINGS.map(quote).join(" ") })
}

/// The parts of the spellings that no place may hold.
fn telling_lines() -> Vec<&'static str> {
    let lines = SPELLINGS.iter().flat_map(|(_, spelling)| spelling.lines());
    let lines = lines.filter(|line| !line.starts_with("-----"));
    // These outlast any further escaping.
    lines
        .chain(["w#rd", "setting-token", "hidden-region"])
        .collect()
}

/// Asserts that `text` has the message of a fault at `call` at least `times` over, and all masked.
#[track_caller]
fn assert_masked(text: &str, call: &str, times: usize) {
    for (name, _) in SPELLINGS.iter().filter(|(name, _)| *name != "pem") {
        let masked = format!("{call} {name}: [secret];");
        assert!(text.matches(&masked).count() >= times, "{masked} in {text}");
    }
    for line in telling_lines() {
        assert!(!text.contains(line), "{line} in {text}");
    }
}

#[track_caller]
fn assert_marked(outputs: &Value) {
    for (name, spelling) in SPELLINGS {
        assert_eq!(reveal(&outputs[name]), format!("({spelling})"));
        assert!(is_secret(&outputs[name]), "{name}");
    }
}

fn all_output(run: &Run) -> String {
    let Run {
        steps,
        diagnostics,
        debug,
        ..
    } = run;
    format!("{}{steps:?}{diagnostics:?}{debug:?}", run.text())
}

#[test]
fn no_spelling_reaches_the_screen_the_state_a_log_or_a_cache() {
    let mut project = Project::new();
    add_mirror(&mut project);
    for provider in FIXTURES {
        project.add(provider, &[]);
    }
    let fixture = Fixture::of(&project);
    project.program(program());
    project.set_env("TF_LOG", "trace");
    let calls = project.path("tmp/calls.log");
    project.set_env("PULUMI_TF_DEBUG_GRPC", &calls);
    let own_log = project.path("tmp/ferrospan.log");
    project.set_env("FERROSPAN_LOG", &own_log);

    // Outputs and warnings, with our log and the provider's on the screen.
    let warned = ["ValidateResourceConfig", "PlanResourceChange", "Create"];
    let mut faults = warned.map(|call| quoting(call, "warning")).to_vec();
    faults.extend(["ValidateProviderConfig", "ConfigureProvider"].map(
        |call| json!({ "call": call, "action": "warning", "message": format!("{call}: hidden-region;") }),
    ));
    fixture.inject(&json!(faults));
    let up = project
        .pulumi(&["up", "--skip-preview", "--diff", "--debug"])
        .succeeded();
    up.assert_says("tf_rpc")
        .assert_says("Create: the plan creates the object")
        .assert_says("ValidateProviderConfig: [secret];");
    for call in warned {
        assert_masked(&all_output(&up), call, 2);
    }
    let state = project.state();
    for package in FIXTURES.map(|tool| tool.name()) {
        assert_marked(&state[package].outputs);
        for (name, spelling) in SPELLINGS {
            let (kind, drifted) = (format!("{package}_mirror"), json!(format!("({spelling})")));
            fixture.set(&kind, "mirror-1", &format!("{name}_fallback"), drifted);
        }
    }

    // A refresh, notes with values, and errors.
    let log = project.path("tmp/provider.log");
    project.set_env("TF_LOG_PATH", &log);
    project.set_env("FERROSPAN_NOTES", "values");
    let up = [
        "up",
        "--skip-preview",
        "--diff",
        "--continue-on-error",
        "--debug",
    ];
    fixture.inject(&json!([quoting("Update", "error")]));
    let failed = project.pulumi(&[&up[..], &["--refresh"]].concat()).failed();
    assert_masked(&all_output(&failed), "Update", 2);
    let notes = failed.messages("info").concat();
    assert_eq!(
        notes.matches("Fallback: changed").count(),
        2 * SPELLINGS.len(),
        "{notes}"
    );

    // Crashes, whose traces also go to the log. Go indents each line of a panic's message.
    fixture.inject(&json!([quoting("Update", "crash")]));
    let crashed = project.pulumi(&up).failed();
    assert_masked(&all_output(crashed.assert_says("panic: ")), "Update", 2);
    assert_masked(&fs::read_to_string(log).unwrap(), "Update", 2);

    assert!(
        fs::read_to_string(calls)
            .unwrap()
            .contains("ApplyResourceChange")
    );
    let own_log = fs::read_to_string(own_log).unwrap();
    for event in [
        "ReadResource took",
        "to update it, for",
        "ApplyResourceChange failed",
    ] {
        assert!(own_log.contains(event), "{event} in {own_log}");
    }
    project.write("project/patterns", telling_lines().join("\n"));
    let places = ["../state", "../pulumi/ferrospan", "../home", "../tmp"];
    let search = project.run("grep", &[&["-rlF", "-f", "patterns"], &places[..]].concat());
    assert_eq!(search.status.code(), Some(1), "{search}");
}

#[test]
fn no_spelling_comes_out_of_a_function() {
    for provider in FIXTURES {
        let mut sandbox = Sandbox::new();
        add_mirror(&mut sandbox);
        let driver = Driver::in_sandbox(sandbox, provider, &json!({ "token": "setting-token-9" }));
        assert_marked(&driver.invoke("getImage", inputs(secret)));

        let complaint = |function: &str, arguments: Value| {
            let request = InvokeRequest {
                tok: driver.token(function),
                args: Some(to_struct(&arguments)),
                ..Default::default()
            };
            match driver.client.call(async |rpc| rpc.invoke(request).await) {
                Ok(reply) => reply.failures.into_iter().map(|it| it.reason).collect(),
                Err(status) => status.message().to_owned(),
            }
        };
        if provider.name() == "framework" {
            driver
                .fixture
                .inject(&json!([quoting("CallFunction", "error")]));
            let argument = secret(inputs(|it| it));
            assert_masked(
                &complaint("echo", json!({ "value": argument })),
                "CallFunction",
                1,
            );
        }
        for action in ["error", "grpc_error", "crash"] {
            driver
                .fixture
                .inject(&json!([quoting("ReadDataSource", action)]));
            assert_masked(&complaint("getImage", inputs(secret)), "ReadDataSource", 1);
        }
    }
}
