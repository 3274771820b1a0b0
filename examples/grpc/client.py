"""Sends a value of every kind through Tenon and back, then runs a pipelined transaction.

Generate the stubs and run it, with the password in TENON_PASSWORD:

    protoc -Iproto --python_out=DIR --grpc_out=DIR \\
        --plugin=protoc-gen-grpc=/usr/bin/grpc_python_plugin proto/tenon/v1/control.proto
    PYTHONPATH=DIR python3 examples/grpc/client.py 127.0.0.1:7432
"""

import base64
import os
import sys

import grpc
from tenon.v1 import control_pb2 as api
from tenon.v1.control_pb2_grpc import ControlStub

VALUES = [
    api.Value(null=True),
    api.Value(integer=2**53 + 1),
    api.Value(real=0.1),
    api.Value(boolean=True),
    api.Value(binary=b"\x00\xff"),
    api.Value(text="naïve"),
    api.Value(numeric="1.50"),
    api.Value(date="2024-02-29"),
    api.Value(time="13:00:00.5"),
    api.Value(timestamp="infinity"),
    api.Value(timestamptz="2024-02-29 13:00:00+00"),
    api.Value(interval="1 day"),
    api.Value(json='{"a": [1]}'),
    api.Value(array=api.Array(elements=[api.Value(integer=1), api.Value(null=True)])),
    api.Value(other=api.TypedText(type="uuid", text="a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")),
]


def main(address: str) -> None:
    credentials = f"postgres:{os.environ.get('TENON_PASSWORD', '')}"
    metadata = [("authorization", "Basic " + base64.b64encode(credentials.encode()).decode())]
    channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
    grpc.channel_ready_future(channel).result(timeout=10)
    control = ControlStub(channel)

    sets = [api.Row(values=[value]) for value in VALUES]
    reply = control.Execute(
        api.ExecuteRequest(sql="SELECT $1", parameter_sets=sets), metadata=metadata
    )
    unchanged = sum(result.rows[0] == sent for result, sent in zip(reply.results, sets))
    print(f"{unchanged} of {len(VALUES)} values came back unchanged")

    script = ["BEGIN", "CREATE TEMP TABLE t AS SELECT 1 AS n", "SELECT n / 0 FROM t", "COMMIT"]
    requests = (api.SessionRequest(execute=api.ExecuteRequest(sql=sql)) for sql in script)
    for response in control.Session(requests, metadata=metadata):
        for result in response.results:
            if result.command:
                print(result.command)
        if response.HasField("error"):
            print(response.error.sqlstate, response.error.message)


if __name__ == "__main__":
    main(sys.argv[1])
