"""Drives the published pulumi-random SDK: up, preview, and up with a longer string."""

import json

import pulumi
import pulumi_random as random  # type: ignore[import-not-found]
from pulumi import automation


def program(length: int) -> None:
    pet = random.RandomPet("pet", length=3, separator="_")
    text = random.RandomString("text", length=length, special=False)
    password = random.RandomPassword("password", length=20, keepers={"pet": pet.id})
    pulumi.export("pet", pet.id)
    pulumi.export("text", text.result)
    pulumi.export("password", password.result)


workspace = automation.LocalWorkspaceOptions(work_dir=".")
stack = automation.select_stack("test", "app", lambda: program(8), opts=workspace)
summaries = {
    "up": stack.up().summary.resource_changes,
    "preview": stack.preview().change_summary,
    "longer": stack.up(program=lambda: program(12)).summary.resource_changes,
}
print(json.dumps(summaries))
