"""Reads one machine, and creates those that the arguments name with a hook that retries once."""

import contextlib
import sys

import pulumi
from pulumi import automation

MACHINE = "farm:index:Machine"


def program() -> None:
    password = pulumi.Output.secret("hunter2")
    found = pulumi.CustomResource(
        MACHINE, "found", {"password": password}, pulumi.ResourceOptions(id="old")
    )
    once = pulumi.ErrorHook("once", lambda args: len(args.errors) < 2)
    options = pulumi.ResourceOptions(
        depends_on=[found],
        hooks=pulumi.ResourceHookBinding(on_error=[once]),
        custom_timeouts=pulumi.CustomTimeouts(create="1s"),
    )
    for name in sys.argv[1:]:
        properties = {"name": name, "password": password}
        pulumi.CustomResource(MACHINE, name, properties, options)


workspace = automation.LocalWorkspaceOptions(work_dir=".")
stack = automation.select_stack("test", "app", program, opts=workspace)
with contextlib.suppress(automation.CommandError):
    stack.up(continue_on_error=True, on_output=print, on_error=print)
