"""Serves moto on a free loopback port for as long as standard input is open.

Prints its URL, then answers each line `[service, operation, parameters]` with a line
`{"Ok": reply}` or `{"Err": code}`, so that a test can look at what a provider made.
"""

import functools
import json
import logging
import sys
from typing import Any

import boto3  # type: ignore[import-not-found]
from botocore.exceptions import ClientError  # type: ignore[import-not-found]
from moto.ec2.models.nat_gateways import NatGateway  # type: ignore[import-not-found]
from moto.server import ThreadedMotoServer  # type: ignore[import-not-found]


@functools.cache
def client(url: str, service: str) -> Any:
    return boto3.client(
        service,
        endpoint_url=url,
        region_name="us-east-1",
        aws_access_key_id="test",
        aws_secret_access_key="test",
    )


def main() -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
    # AWS reports this and moto does not. Without it the provider reads no gateway's subnet.
    NatGateway.availability_mode = "zonal"
    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    print(url, file=answers, flush=True)
    for line in sys.stdin:
        service, operation, parameters = json.loads(line)
        try:
            answer = {"Ok": getattr(client(url, service), operation)(**parameters)}
        except ClientError as error:
            answer = {"Err": error.response["Error"]["Code"]}
        print(json.dumps(answer, default=str), file=answers, flush=True)


if __name__ == "__main__":
    main()
