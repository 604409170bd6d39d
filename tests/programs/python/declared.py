"""Declares the resources of `Main.yaml`, which holds JSON, as the YAML host would."""

import json
from pathlib import Path
from typing import Any

import pulumi
import pulumi_sdk as sdk  # type: ignore[import-not-found]

declared: dict[str, pulumi.Resource] = {}


def declare(name: str, resource: dict[str, Any]) -> pulumi.Resource:
    package, kind = resource["type"].split(":")
    properties = resource.get("properties", {})
    edges = resource.get("options", {}).get("dependsOn", [])
    options = pulumi.ResourceOptions(depends_on=[declared[it[2:-1]] for it in edges])
    if package == "sdk":
        return getattr(sdk, kind)(name, opts=options, **properties)
    token = f"{package}:index:{kind}"
    return pulumi.ComponentResource(token, name, properties, options, remote=True)


for name, resource in json.loads(Path("Main.yaml").read_text())["resources"].items():
    declared[name] = declare(name, resource)
