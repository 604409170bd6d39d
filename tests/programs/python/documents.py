"""Brings up the documents that the arguments name, through extensions' SDKs, and prints the changes."""

import json
import sys
from importlib import import_module

from pulumi import automation


def program() -> None:
    for name in sys.argv[1:]:
        if name == "new":
            import_module("pulumi_shop_v2").v2.Order(
                name, lines=[{"item": "tea", "quantity": 2}]
            )
        elif name == "customer":
            people = import_module("pulumi_people_v1")
            people.v1.Customer(name, email="buyer@example.com", pin="4242")
        else:
            import_module("pulumi_shop_v1").v1.Order(name, item="tea")


workspace = automation.LocalWorkspaceOptions(work_dir=".")
stack = automation.select_stack("test", "app", program, opts=workspace)
print(json.dumps(stack.up().summary.resource_changes))
