"""Orders resources after the rules with `depends_on`, beside a legacy transformation."""

import json

import pulumi
import pulumi_aws as aws  # type: ignore[import-not-found]
import pulumi_ferrospan as ferrospan  # type: ignore[import-not-found]
import pulumi_sdk as sdk  # type: ignore[import-not-found]
from pulumi import automation


def own(
    args: pulumi.ResourceTransformationArgs,
) -> pulumi.ResourceTransformationResult:
    props = {**args.props, "tags": {"owner": "me"}}
    return pulumi.ResourceTransformationResult(props, args.opts)


def program() -> None:
    policy = ferrospan.Transforms("policy", scope="stack", file="rules.yaml")
    inline = ferrospan.Transforms(
        "inline",
        scope=ferrospan.Scope.STACK,
        rules=[
            {
                "match": {
                    "type": ["sdk:Thing", "sdk:Named"],
                    "name": ["thing", "other"],
                    "exclude": [{"name": "other"}],
                },
                "default": {"note": "inline"},
                "options": {"ignore_changes": ["key"]},
                "depends_on": [{"name": "setting", "via": "note"}],
            }
        ],
        opts=pulumi.ResourceOptions(depends_on=[policy]),
    )
    after = pulumi.ResourceOptions(depends_on=[inline])
    legacy = pulumi.ResourceOptions(depends_on=[inline], transformations=[own])
    aws.SsmParameter("setting", type="String", insecure_value="text", opts=after)
    sdk.Thing("thing", opts=legacy)
    sdk.Named("found-named", name="python", opts=after)
    aws.SsmParameter(
        "found-parameter",
        name="/rules/python",
        type="String",
        insecure_value="text",
        opts=after,
    )


workspace = automation.LocalWorkspaceOptions(work_dir=".")
stack = automation.select_stack("python", "app", program, opts=workspace)
stack.up()
print(json.dumps(stack.preview().change_summary))
