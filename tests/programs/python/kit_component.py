"""Serves the component `pykit:index:Pair`, whose two children are things of the package `kit`."""

from typing import TypedDict

import pulumi
from pulumi.provider.experimental import component_provider_host


class PairArgs(TypedDict):
    note: pulumi.Input[str]


class Pair(pulumi.ComponentResource):
    def __init__(
        self, name: str, args: PairArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__("pykit:index:Pair", name, None, opts)
        tags = {"plain": {"a": "1"}, "hidden": pulumi.Output.secret({"a": "hunter2"})}
        for child, value in tags.items():
            properties = {"note": args["note"], "tags": value}
            pulumi.CustomResource(
                "kit:index:Thing",
                child,
                properties,
                pulumi.ResourceOptions(parent=self),
            )
        self.register_outputs({})


if __name__ == "__main__":
    component_provider_host([Pair], "pykit", version="1.0.0")
