"""Lets Pulumi's Python SDK take a handle wherever it takes a transform.

The SDK accepts only functions, and drops the dependencies of what they return. So a `Handle` stands
in for a function, and the engine's messages are passed along as they are. That relies on two private
names of the SDK, as of 3.272.
"""

from ipaddress import ip_address
from typing import Any, NoReturn

import grpc  # type: ignore[import-untyped]
import pulumi
from pulumi.runtime._callbacks import _CallbackServicer
from pulumi.runtime.proto import callback_pb2, callback_pb2_grpc, resource_pb2

CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", 400 << 20),
    ("grpc.enable_http_proxy", 0),
]


class Handle:
    """A transform that another process serves, given as `{target, token}`."""

    def __init__(self, handle: pulumi.Input[Any]) -> None:
        self._handle: pulumi.Output[Any] = pulumi.Output.from_input(handle)

    def __call__(self, args: pulumi.ResourceTransformArgs) -> NoReturn:
        raise TypeError("only the engine can call a handle")

    async def forward(self, request: bytes) -> resource_pb2.TransformResponse:
        handle = await self._handle.future()
        if handle is None:  # unknown, in a preview
            return resource_pb2.TransformResponse()
        target = handle["target"]
        if not ip_address(target.rpartition(":")[0].strip("[]")).is_loopback:
            raise ValueError("a handle's target must be a loopback address")
        async with grpc.aio.insecure_channel(target, CHANNEL_OPTIONS) as channel:
            call = callback_pb2.CallbackInvokeRequest(
                token=handle["token"], request=request
            )
            reply = await callback_pb2_grpc.CallbacksStub(channel).Invoke(call)  # type: ignore[misc]
        return resource_pb2.TransformResponse.FromString(reply.response)


_register_function = _CallbackServicer.register_transform


def _register(
    self: _CallbackServicer, transform: pulumi.ResourceTransform
) -> callback_pb2.Callback:
    callback = _register_function(self, transform)
    if isinstance(transform, Handle):
        self._callbacks[callback.token] = transform.forward
    return callback


_CallbackServicer.register_transform = _register  # type: ignore[method-assign]
