use std::sync::Arc;

use ferrospan_host::{Supervision, Supervisor};
use ferrospan_transforms::{Error, Registration, Result, async_trait};

struct Frozen;

#[async_trait]
impl Supervisor for Frozen {
    async fn finish(&self) -> Result<()> {
        Err(Error::new("no changes on a Friday"))
    }
}

async fn protect(mut resource: Registration) -> Result<Registration> {
    resource.options.protect = Some(true);
    Ok(resource)
}

#[tokio::test]
async fn a_stand_in_takes_any_transform_and_needs_a_real_host() {
    let prepare = |_| async { Ok(Supervision::new(protect).with_supervisor(Arc::new(Frozen))) };
    let error = ferrospan_host::serve("absent", [], prepare)
        .await
        .unwrap_err();
    assert!(
        error
            .to_string()
            .contains("pulumi plugin install language absent")
    );
}
