"""Brings up one resource whose `parts` are the JSON argument, and exits with the CLI's output."""

import json
import sys

import pulumi_framework as framework  # type: ignore[import-not-found]
from pulumi import automation


def program() -> None:
    framework.Required("it", text="text", parts=json.loads(sys.argv[1]))


workspace = automation.LocalWorkspaceOptions(work_dir=".")
stack = automation.select_stack("test", "app", program, opts=workspace)
output: list[str] = []
try:
    stack.up(diff=True, on_output=output.append, on_error=output.append)
except automation.CommandError:
    print("\n".join(output))
    sys.exit(1)
