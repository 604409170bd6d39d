"""Puts transforms on, above and around a Rust component, calls its method, and previews again."""

import json

import pulumi
from pulumi import automation


def sign(signature: str) -> pulumi.ResourceTransform:
    def transform(
        args: pulumi.ResourceTransformArgs,
    ) -> pulumi.ResourceTransformResult | None:
        if args.type_ != "kit:index:Thing":
            return None
        trail: pulumi.Output[list[str]] = pulumi.Output.from_input(args.props["trail"])
        signed = trail.apply(lambda trail: [*trail, signature])
        return pulumi.ResourceTransformResult(
            {**args.props, "trail": signed}, args.opts
        )

    return transform


def program() -> None:
    pulumi.runtime.register_resource_transform(sign("stack: python"))
    above = pulumi.ResourceOptions(transforms=[sign("grandparent")])
    group = pulumi.ComponentResource("app:index:Group", "group", None, above)
    options = pulumi.ResourceOptions(
        parent=group, retain_on_delete=True, transforms=[sign("parent")]
    )
    site = pulumi.ComponentResource(
        "kit:index:Site", "site", {"token": None}, options, remote=True
    )
    pulumi.export("token", vars(site)["token"])
    arguments = {"__self__": site, "name": "extra"}
    pulumi.export("added", pulumi.runtime.call("kit:index:Site/add", arguments, site))


workspace = automation.LocalWorkspaceOptions(work_dir=".")
stack = automation.select_stack("test", "app", program, opts=workspace)
stack.up()
print(json.dumps(stack.preview().change_summary))
