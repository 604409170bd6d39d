"""Brings up one resource, given as JSON in YAML's form, with an error hook that retries once."""

import importlib
import json
import sys

import pulumi
from pulumi import automation


def program() -> None:
    resource = json.loads(sys.argv[1])
    package, kind = resource["type"].split(":")
    once = pulumi.ErrorHook("once", lambda args: len(args.errors) < 2)
    options = pulumi.ResourceOptions(hooks=pulumi.ResourceHookBinding(on_error=[once]))
    construct = getattr(importlib.import_module(f"pulumi_{package}"), kind)
    construct("it", opts=options, **resource["properties"])


workspace = automation.LocalWorkspaceOptions(work_dir=".")
stack = automation.select_stack("test", "app", program, opts=workspace)
try:
    stack.up(on_output=print, on_error=print)
except automation.CommandError:
    sys.exit(1)
