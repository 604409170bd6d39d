"""A service as a component. It knows nothing of databases: it only attaches the bindings it is given."""

from typing import Any, TypedDict

import pulumi
from handles import Handle
from pulumi.provider.experimental import component_provider_host


class ServiceArgs(TypedDict):
    port: pulumi.Input[int]
    """The port to listen on."""

    bindings: list[Any]
    """Handles to transforms, which may change the service's resources."""


class Service(pulumi.ComponentResource):
    """A service, here reduced to its environment file."""

    def __init__(
        self, name: str, args: ServiceArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        # No inputs are stored: a handle is new in each run, and would always show as a change.
        super().__init__("service:index:Service", name, None, opts)
        port = pulumi.Output.from_input(args["port"])
        pulumi.CustomResource(
            "local:index/sensitiveFile:SensitiveFile",
            f"{name}-environment",
            {
                "filename": f"out/{name}.env",
                "filePermission": "0600",
                "content": port.apply(lambda port: f"PORT={int(port)}\n"),
            },
            pulumi.ResourceOptions(
                parent=self,
                delete_before_replace=True,  # the new file has the old one's name
                transforms=[Handle(binding) for binding in args["bindings"]],
            ),
        )
        self.register_outputs({})


if __name__ == "__main__":
    component_provider_host([Service], "service", version="0.1.0")
