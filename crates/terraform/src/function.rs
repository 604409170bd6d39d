use ferrospan_proto::tfplugin6 as wire;

use crate::{Diagnostic, Error, Kind, Parameter, Path, Provider, Signature, Step, Value, rpc};

/// One function of a provider. Calling it needs no configuration.
#[derive(Debug)]
pub struct Function {
    provider: Provider,
    name: String,
    signature: Signature,
}

impl Provider {
    /// Decodes the signature of one function.
    pub async fn function(&self, name: &str) -> Result<Function, Error> {
        Ok(Function {
            signature: self
                .look_up(Kind::Function, name, |index| index.signature(name))
                .await?,
            provider: self.clone(),
            name: name.to_owned(),
        })
    }
}

impl Function {
    /// The parameters and the result type.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// Calls the function. Variadic arguments follow the others, one by one.
    ///
    /// The result is unknown if the function cannot take an unknown that it is given. The path of a
    /// diagnostic about one argument is that argument's index.
    pub async fn call(&self, arguments: &[Value]) -> Result<Value, Error> {
        let pairs = self.pair(arguments)?;
        let must_wait = |(parameter, argument): &(&Parameter, &Value)| {
            !parameter.allows_unknown && !argument.is_wholly_known()
        };
        if pairs.iter().any(must_wait) {
            return Ok(Value::Unknown);
        }
        let encoded = pairs
            .iter()
            .map(|(parameter, argument)| rpc::encode(argument, &parameter.ty));
        let request = wire::call_function::Request {
            name: self.name.clone(),
            arguments: encoded.collect::<Result<_, _>>()?,
        };
        let reply = self.provider.call(request).await?;
        if let Some(error) = reply.error {
            let index = error
                .function_argument
                .and_then(|index| usize::try_from(index).ok());
            return Err(rejection(error.text, index));
        }
        rpc::decode(reply.result, &self.signature.result)
    }

    fn pair<'a>(
        &'a self,
        arguments: &'a [Value],
    ) -> Result<Vec<(&'a Parameter, &'a Value)>, Error> {
        let Signature {
            parameters,
            variadic,
            ..
        } = &self.signature;
        if arguments.len() < parameters.len() {
            return Err(rejection("Missing argument", Some(arguments.len())));
        }
        let pair = |(index, argument): (usize, &'a Value)| match parameters
            .get(index)
            .or(variadic.as_ref())
        {
            None => Err(rejection("Too many arguments", Some(index))),
            Some(parameter) if argument.is_null() && !parameter.nullable => Err(rejection(
                "The argument is required, and cannot be null",
                Some(index),
            )),
            Some(parameter) => Ok((parameter, argument)),
        };
        arguments.iter().enumerate().map(pair).collect()
    }
}

fn rejection(summary: impl Into<String>, argument: Option<usize>) -> Error {
    Diagnostic::new(summary, "", Path::from_iter(argument.map(Step::Index))).into()
}
