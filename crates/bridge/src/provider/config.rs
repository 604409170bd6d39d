//! The provider's own settings.
//!
//! They reach us typed or as JSON text, depending on the language and on whether the provider is a
//! default one. They are stored as text, in the Go plugin's spelling.

use ferrospan_property::{Map, Path, Value};
use ferrospan_provider::{CheckRequest, CheckResponse, ConfigureRequest, Context, Result};
use ferrospan_terraform as tf;

use crate::convert::{Converted, Problem, literal_to_pulumi_map, mark_sensitive, to_terraform};
use crate::go_json;
use crate::report::{Failure, Reporter, check_failures, reasons_to_refuse, reject};
use crate::resource::Session;
use crate::secrets::Secrets;
use crate::shape::{Field, Fields, Shape};
use crate::transfer::Setting;

pub(crate) struct Config {
    terraform: tf::Configuration,
    fields: Fields,
}

impl Config {
    pub(crate) fn new(terraform: tf::Configuration) -> Self {
        let fields = Fields::of(terraform.block());
        Self { terraform, fields }
    }

    pub(crate) async fn check(
        &self,
        context: &Context,
        package: &str,
        request: CheckRequest,
    ) -> Result<CheckResponse> {
        let (settings, converted) = self.convert(&request.inputs);
        let mut reporter = Reporter::new(&self.fields, Secrets::default());
        reporter.learn_unmarked(&settings);

        let mut reasons = reasons_to_refuse(context, &converted, &request.old_inputs).await;
        let mut validation = Ok(Vec::new());
        if reasons.is_empty() {
            let outcome = self
                .terraform
                .validate(&converted.value, &mut reporter.warnings)
                .await;
            validation = reporter.failures(outcome);
        }
        reasons.extend(reporter.conclude(context, validation).await?);

        let hint = if request.urn.name().starts_with("default") {
            format!(
                " (this is the stack's configuration: `pulumi config set {package}:<key> <value>`)"
            )
        } else {
            String::new()
        };
        let mut stored = request.inputs;
        stored.extend(
            settings
                .iter()
                .filter(|(key, _)| self.field(key).is_some())
                .map(|(key, value)| (key.clone(), encode(value))),
        );
        let failures = check_failures(reasons.into_iter().map(|reason| reason + &hint));
        Ok(CheckResponse::new(stored).with_failures(failures))
    }

    pub(crate) async fn apply(
        &self,
        context: &Context,
        request: ConfigureRequest,
    ) -> Result<Session> {
        let (settings, converted) = self.convert(&request.config);
        reject(&converted.problems)?;
        let mut reporter = Reporter::new(&self.fields, Secrets::default());
        reporter.learn(&settings);
        let outcome = self
            .terraform
            .apply(&converted.value, &mut reporter.warnings)
            .await;
        let session = Session::new(converted.value, reporter.secrets.clone());
        reporter
            .conclude(context, outcome.map(|()| session).map_err(Failure::from))
            .await
    }

    pub(crate) fn settings(&self) -> Vec<Setting> {
        let inputs = self.fields.iter().filter(|field| field.is_input());
        let setting = |field: &Field| Setting {
            name: field.name.clone(),
            terraform_name: field.terraform_name.clone(),
        };
        inputs.map(setting).collect()
    }

    pub(crate) fn typed(&self, literal: &tf::Value, given: &Map) -> Result<Map> {
        let mut all = literal_to_pulumi_map(&self.fields, literal);
        all.extend(given.clone());
        let (settings, converted) = self.convert(&all);
        reject(&converted.unknown_properties)?;
        let is_given = |problem: &Problem| {
            problem
                .path
                .first_key()
                .is_some_and(|it| all.contains_key(it))
        };
        reject(&Vec::from_iter(
            converted.problems.into_iter().filter(is_given),
        ))?;
        Ok(settings)
    }

    /// The typed settings with their secrets marked, and the same for the provider.
    fn convert(&self, given: &Map) -> (Map, Converted) {
        let mut settings = Map::new();
        let mut problems = Vec::new();
        for (key, value) in given {
            let decoded = match self.field(key) {
                Some(field) => decode(&field.shape, value),
                // Older engines stored a parameterized package's name there too.
                None if ConfigureRequest::is_engine_key(key) || key == "name" => continue,
                None => Ok(value.clone()),
            };
            let decoded = decoded.unwrap_or_else(|message| {
                let path = Path::root().join(key.as_str());
                problems.push(Problem { path, message });
                Value::Unknown
            });
            settings.insert(key.clone(), decoded);
        }
        mark_sensitive(&self.fields, &mut settings);
        let mut converted = to_terraform(&self.fields, &settings);
        converted.problems.extend(problems);
        (settings, converted)
    }

    /// `version` is always the package's, whatever the schema has.
    fn field(&self, key: &str) -> Option<&Field> {
        self.fields.by_name(key).filter(|_| key != "version")
    }
}

fn decode(shape: &Shape, value: &Value) -> Result<Value, String> {
    let Value::String(text) = value.exposed() else {
        return Ok(value.clone());
    };
    let parse = |expected: &str| {
        serde_json::from_str(text)
            .map_err(|_| format!("must be {expected}, but is other text. Change its value"))
    };
    let decoded = match (shape, text.is_empty()) {
        (Shape::String, _) => return Ok(value.clone()),
        (Shape::Dynamic, _) => parse("").unwrap_or_else(|_| value.clone()),
        (Shape::Bool, true) => Value::Bool(false),
        (Shape::Bool, false) => parse("true or false")?,
        (Shape::Number, true) => Value::Number(0.0),
        // As text it keeps every digit.
        (Shape::Number, false)
            if match text.parse::<tf::Number>() {
                Ok(number) => !number.fits_f64(),
                Err(error) => matches!(error, tf::NumberError::TooLong),
            } =>
        {
            value.clone()
        }
        (Shape::Number, false) => parse("a number")?,
        (Shape::Array(..) | Shape::Tuple(_), true) => Value::Array(Vec::new()),
        (Shape::Array(..) | Shape::Tuple(_), false) => parse("an array, or one written as JSON")?,
        (_, true) => Value::Object(Map::new()),
        (_, false) => parse("an object, or one written as JSON")?,
    };
    Ok(decoded.secret_if(value.is_secret()))
}

fn encode(value: &Value) -> Value {
    if value.contains_unknown() {
        return Value::Unknown;
    }
    let text = match value.clone().strip_secrets() {
        Value::Null => String::new(),
        Value::String(text) => text,
        plain => go_json::to_string(&plain),
    };
    Value::String(text).secret_if(value.contains_secret())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{bucket, properties};

    #[test]
    fn typed_and_textual_settings_are_stored_alike() {
        let (fields, _) = bucket();
        let stored = |json| {
            let settings = properties(json).into_iter().map(|(key, value)| {
                let decoded = decode(&fields.by_name(&key).unwrap().shape, &value).unwrap();
                (key, encode(&decoded))
            });
            settings.collect::<Map>()
        };
        let expected = properties(
            r#"{"note": "true", "zones": "[]", "sse": "?", "tags": {"$": "{\"a\":\"\\u003c\",\"b\":1}"}}"#,
        );
        let typed = r#"{"note": "true", "zones": [], "sse": {"mode": "?"}, "tags": {"b": 1, "a": {"$": "<"}}}"#;
        assert_eq!(stored(typed), expected);
        let text = r#"{"note": "true", "zones": "", "sse": "?", "tags": {"$": "{\"b\": 1.0, \"a\": \"<\"}"}}"#;
        assert_eq!(stored(text), expected);
    }
}
