use ferrospan_bridge::{Plugin, ResourceCustomization, TokenNaming, TypeName, Wrapper};

struct Cloud;

impl TokenNaming for Cloud {
    fn rename(&self, name: &mut TypeName) {
        name.module = "cloud".into();
    }
}

impl ResourceCustomization for Cloud {
    fn delete_before_replace(&self) -> bool {
        true
    }
}

#[tokio::test]
async fn a_build_needs_its_provider() {
    let plugin = Plugin::new("acme", "1.0.0".parse().unwrap());
    let wrapper = Wrapper::new(plugin, ["./terraform-provider-absent"])
        .with_tokens(Cloud)
        .with_resource("absent_thing", Cloud);
    let error = wrapper.build().await.unwrap_err();
    assert!(error.message().contains("terraform-provider-absent"));
}
