"""Passes an asset, an archive and a resource to the package `web`, and calls its methods."""

import importlib
import re
from collections.abc import Mapping
from typing import Any

import pulumi
from pulumi import automation

web = importlib.import_module("pulumi_web")
settings = {"page": "one", "base": "bundle"}


def program() -> None:
    page = pulumi.StringAsset(settings["page"])
    site = web.Site("site", page=page)
    extras = pulumi.AssetArchive({"a.css": pulumi.StringAsset("a {}")})
    base = site.bundle if settings["base"] == "bundle" else site
    outer = web.Bundle("outer", page=page, extras=extras, base=base)
    pulumi.export("ofResource", outer.describe(text="it is ").text)
    pulumi.export("ofComponent", site.describe(text=pulumi.Output.secret("hush ")).text)


def show(step: str, changes: Mapping[Any, int] | None) -> None:
    counts = {getattr(op, "value", op): count for op, count in (changes or {}).items()}
    print(f"{step}:", *(f"{op}={count}" for op, count in sorted(counts.items())))


workspace = automation.LocalWorkspaceOptions(work_dir=".")
stack = automation.select_stack("test", "app", program, opts=workspace)
show("preview", stack.preview().change_summary)
show("first", stack.up().summary.resource_changes)
show("again", stack.preview().change_summary)
show("refresh", stack.refresh().summary.resource_changes)
settings["page"] = "two"
show("new page", stack.up().summary.resource_changes)
settings["base"] = "site"
try:
    stack.preview()
except automation.CommandError as error:
    print(
        "wrong type:",
        re.findall(r"expected a resource of the type [\w:]+", str(error))[0],
    )
