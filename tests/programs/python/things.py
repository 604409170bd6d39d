"""Brings up two resources through the generated SDK, previews again, and prints both summaries."""

import json

import pulumi
import pulumi_framework as framework  # type: ignore[import-not-found]
from pulumi import automation


def program() -> None:
    thing = framework.Thing("thing", tags={"cost_centre": "7"})
    blocks = framework.Blocks(
        "blocks",
        note=thing.arn,
        rules=[framework.BlocksRuleArgs(port=22)],
        settings={"tier": "gold"},
    )
    pulumi.export("rule", blocks.rules[0].rule_id)
    pulumi.export("token", thing.token)
    pulumi.export("version", framework.get_info().version)
    pulumi.export("joined", framework.join("-", ["a", "b"]))


workspace = automation.LocalWorkspaceOptions(work_dir=".")
stack = automation.select_stack("test", "app", program, opts=workspace)
up = stack.up().summary.resource_changes
print(json.dumps({"up": up, "preview": stack.preview().change_summary}))
