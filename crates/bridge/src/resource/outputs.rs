//! A provider's state as Pulumi outputs.

use ferrospan_property::Map;
use ferrospan_terraform as tf;

use super::Operation;
use crate::convert::{Numbers, carry_secrets, mark_sensitive, omit_absent_blocks, to_pulumi_map};
use crate::secrets;

impl Operation<'_> {
    /// A state or a plan as outputs, each as secret as the schema or its source makes it.
    pub(super) fn outputs(&mut self, state: &tf::Value, inputs: &Map, old_outputs: &Map) -> Map {
        let mut outputs = to_pulumi_map(&self.ty.fields, state, Numbers::Rounded);
        omit_absent_blocks(&self.ty.fields, inputs, &mut outputs);
        carry_secrets(&self.ty.diff_shape, inputs, &mut outputs);
        mark_sensitive(&self.ty.fields, &mut outputs);
        secrets::follow(&self.session.secrets, inputs, old_outputs, &mut outputs);
        self.reporter.secrets.learn(&outputs);
        outputs
    }
}
