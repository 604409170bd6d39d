//! An object from a Terraform state as a resource, and back. Neither reads the object itself.

use ferrospan_property::{Map, Path};
use ferrospan_provider::Result;

use super::import::configured::{constants, unknown_types};
use super::load::unreadable;
use super::{Operation, Outcome, ResourceType, ignored};
use crate::convert::{Numbers, mark_at, mark_sensitive, sensitive_paths, untyped_to_pulumi};
use crate::shape::Fields;
use crate::state::{self, MISSING_ID, Provenance};
use crate::transfer::{Adopted, Configured, TerraformObject};

impl Operation<'_> {
    /// `serial` tells this record from every other.
    pub(crate) async fn adopt(
        &mut self,
        TerraformObject {
            stored, sensitive, ..
        }: &TerraformObject,
        configured: Option<&Configured>,
        serial: &str,
    ) -> Outcome<Adopted> {
        let (fields, terraform) = (&self.ty.fields, &self.ty.terraform);
        let object = match terraform.unchanged(stored) {
            Some(object) => object,
            None => {
                // Until the state has today's shape, any of its strings may be a secret.
                let state = untyped_to_pulumi(&stored.state, Numbers::Rounded);
                self.reporter
                    .learn_unmarked(&state.into_object().unwrap_or_default());
                terraform
                    .upgrade(stored.clone(), &mut self.reporter.warnings)
                    .await?
            }
        };
        let mark = |properties: &mut Map| {
            mark_sensitive(fields, properties);
            sensitive
                .iter()
                .for_each(|path| mark_at(fields, path.steps(), properties));
        };
        let mut known = self.outputs(&object.state, &Map::new(), &Map::new());
        mark(&mut known);
        self.reporter.secrets.learn(&known);

        let ignore_changes = configured.map(|it| ignored_inputs(fields, &it.ignore_changes));
        let ignore_changes = ignore_changes.unwrap_or_default();
        let arguments = configured.map(|it| &it.arguments);
        let mut inputs = self
            .adopted_inputs(&object, arguments, &ignore_changes)
            .await?;
        let unknown_types = unknown_types(fields, &inputs);
        mark(&mut inputs);
        let mut outputs = self.outputs(&object.state, &inputs, &known);
        mark(&mut outputs);

        let is_id_secret = fields
            .by_terraform_name("id")
            .and_then(|id| outputs.get(&id.name));
        let is_id_secret = is_id_secret.is_some_and(|it| it.is_secret());
        let id = self
            .id(&object, &inputs, &outputs)
            .filter(|_| !is_id_secret);
        let provenance = Provenance {
            serial: Some(serial.to_owned()),
            imported: true,
            sensitive: Some(sensitive.clone()),
            ..Provenance::default()
        };
        Ok(Adopted {
            id: id.unwrap_or_else(|| MISSING_ID.into()),
            outputs: self.with_bookkeeping(&object, provenance, &inputs, outputs),
            constants: arguments
                .map(|it| constants(fields, it, &Path::root()))
                .unwrap_or_default(),
            inputs,
            unknown_types,
            ignore_changes,
        })
    }
}

fn ignored_inputs(fields: &Fields, paths: &[Path]) -> Vec<Path> {
    let inputs = || {
        fields
            .iter()
            .filter(|it| it.is_input() && it.terraform_name != "id")
    };
    if paths.iter().any(Path::is_root) {
        return inputs()
            .map(|it| Path::root().join(it.name.as_str()))
            .collect();
    }
    let paths = paths.iter().map(|path| ignored::respell(fields, path).0);
    paths
        .filter(|path| inputs().any(|it| path.first_key() == Some(&it.name)))
        .collect()
}

impl ResourceType {
    /// The object that a stack's record holds, in the schema version that wrote it.
    pub(crate) fn export(&self, inputs: &Map, outputs: &Map) -> Result<TerraformObject> {
        let mut stored = state::load(&self.fields, outputs).map_err(unreadable)?;
        if let Some(typed) = self.terraform.unchanged(&stored) {
            stored.state = typed.state;
        }
        let Provenance {
            terraform_type,
            sensitive,
            ..
        } = Provenance::of(outputs);
        Ok(TerraformObject {
            type_name: terraform_type.unwrap_or_else(|| self.terraform.name().to_owned()),
            sensitive: sensitive
                .unwrap_or_else(|| sensitive_paths(&self.fields, &stored.state, inputs)),
            stored,
        })
    }
}
