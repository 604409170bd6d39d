//! A relative path started in Terraform's folder, and will start in the Pulumi program's.
//!
//! No schema says which inputs are paths, and a rewritten path would replace some objects. So the
//! user is told of each text that names a file there.

use std::collections::BTreeSet;
use std::path::Path;

use ferrospan_provider::Context;

use super::Adoption;
use crate::Folder;
use crate::program::leaves;

impl Adoption {
    /// Names each input that leads to a file from Terraform's `folder`, and not to the same one
    /// from `program_folder`.
    pub async fn warn_of_relative_paths(
        &self,
        context: &Context,
        folder: &Folder,
        program_folder: &Path,
    ) {
        let mut found = BTreeSet::new();
        for resource in self.new_resources() {
            for (place, value, _) in leaves(&resource.inputs) {
                let moves = |text| leads_elsewhere(text, folder.path(), program_folder);
                if value.as_str().is_some_and(moves) {
                    // A deeper key may be a secret.
                    let input = place.first_key().map(str::to_owned);
                    found.extend(resource.address.as_ref().map(|it| it.block()).zip(input));
                }
            }
        }
        let (old, new) = (folder.path().display(), program_folder.display());
        for (block, input) in found {
            let warning = format!(
                "'{input}' of {block} is a relative path, which started in {old} and will start in {new}. \
                 Move what it names there before the next refresh or update"
            );
            context.warn(warning).await;
        }
    }
}

fn leads_elsewhere(text: &str, old_start: &Path, new_start: &Path) -> bool {
    let Ok(target) = old_start.join(text).canonicalize() else {
        return false;
    };
    // A module's folder often has the name of something that the module makes.
    (target.is_file() || text.contains('/'))
        && new_start.join(text).canonicalize().ok() != Some(target)
}
