//! The function that reads a Terraform state's outputs, for what has not moved yet.

use std::path::Path;

use ferrospan_property::{Map, Token};
use ferrospan_provider::schema::{Function, ObjectType, Outputs, PackageSchema, Property, Type};
use ferrospan_provider::{
    CheckFailure, Context, Error, GetSchemaRequest, GetSchemaResponse, InvokeRequest,
    InvokeResponse, Project, Provider, Result, async_trait,
};

use crate::{Folder, TerraformState};

const TOKEN: &str = "ferrospan:index:getTerraformOutputs";

/// A provider, and beside it the function `ferrospan:index:getTerraformOutputs`.
#[derive(Debug)]
pub struct WithStateOutputs<P>(pub P);

#[async_trait]
impl<P: Provider> Provider for WithStateOutputs<P> {
    fn inner(&self) -> Option<&dyn Provider> {
        Some(&self.0)
    }

    async fn get_schema(
        &self,
        context: &Context,
        request: GetSchemaRequest,
    ) -> Result<GetSchemaResponse> {
        let is_subpackage = request.subpackage_name.is_some();
        let response = self.0.get_schema(context, request).await?;
        // A provider's schema can take tens of megabytes, and gains nothing.
        if is_subpackage {
            return Ok(response);
        }
        let mut schema = PackageSchema::from_json(&response.schema)?;
        if schema.name == Token::parse(TOKEN).package {
            schema.functions.insert(TOKEN, &function())?;
        }
        schema.to_json().map(GetSchemaResponse::new)
    }

    async fn invoke(&self, context: &Context, request: InvokeRequest) -> Result<InvokeResponse> {
        if request.token != TOKEN {
            return self.0.invoke(context, request).await;
        }
        let Some(path) = request
            .args
            .get("path")
            .and_then(|it| it.exposed().as_str())
        else {
            let failure =
                CheckFailure::new("'path' must be that of a state file or a Terraform folder");
            return Ok(InvokeResponse::failed(vec![failure]));
        };
        let found = Project::search(Path::new(path), |it| it.exists().then(|| it.to_owned()))?;
        let file = match found.unwrap_or(path.into()) {
            folder if folder.is_dir() => Folder::new(folder).state_file()?,
            file => file,
        };
        let state = TerraformState::parse(&fs_err::read(&file)?);
        let state = state.map_err(|error| Error::failed(format!("{}: {error}", file.display())))?;
        Ok(InvokeResponse::new(Map::from([(
            "outputs".into(),
            state.outputs()?.into(),
        )])))
    }
}

fn function() -> Function {
    let only = |name: &str, ty: Type, description: &str| {
        let property = Property {
            description: description.into(),
            ..ty.into()
        };
        ObjectType::new([(name.into(), property)].into(), vec![name.into()])
    };
    let path = "A state file, or a Terraform folder that keeps its state locally.";
    let outputs = "The root module's outputs. The sensitive ones are secrets.";
    Function {
        description: "Reads the outputs of a Terraform or OpenTofu state.".into(),
        inputs: Some(only("path", Type::primitive("string"), path)),
        outputs: Some(Outputs::Object(only(
            "outputs",
            Type::map_of(Type::built_in("Any")),
            outputs,
        ))),
        ..Function::default()
    }
}
