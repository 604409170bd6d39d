use ferrospan_transforms::{Callbacks, Registration, Result, Transform, async_trait};

struct Protect;

#[async_trait]
impl Transform for Protect {
    async fn transform(&self, mut resource: Registration) -> Result<Registration> {
        resource.options.protect = Some(true);
        Ok(resource)
    }
}

#[tokio::test]
async fn a_transform_answers_through_its_handle() {
    let server = Callbacks::bind().await.unwrap();
    let handle = server.register(Protect).unwrap();
    let bucket = Registration::custom("acme:index:Bucket", "logs", Default::default());
    let bucket = handle.transform(bucket).await.unwrap();
    assert_eq!(bucket.options.protect, Some(true));
}
