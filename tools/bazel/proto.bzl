"""C++ stubs from the machine's protoc."""

load(":rules.bzl", "tenon_library")

def tenon_grpc_library(name, src, **kwargs):
    """The messages and service of one file under proto/, included by its path below that folder."""
    stem = src[:-len(".proto")]
    sources = [stem + ".pb.cc", stem + ".grpc.pb.cc"]
    headers = [stem + ".pb.h", stem + ".grpc.pb.h"]
    native.genrule(
        name = name + "_sources",
        srcs = [src],
        outs = sources + headers,
        cmd = " ".join([
            "protoc -Iproto --cpp_out=$(RULEDIR) --grpc_out=$(RULEDIR)",
            "--plugin=protoc-gen-grpc=$$(command -v grpc_cpp_plugin) $<",
        ]),
    )
    tenon_library(
        name = name,
        srcs = sources,
        hdrs = headers,
        includes = ["."],
        precompiled = "grpc",
        deps = ["@system//:grpc"],
        **kwargs
    )
