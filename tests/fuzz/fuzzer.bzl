"""libFuzzer targets. tools/fuzz builds and runs them."""

load("//tools/bazel:rules.bzl", "tenon_binary", "tenon_library")

def tenon_fuzzer(name, deps, precompiled = "core"):
    """Makes NAME_fuzzer of NAME_fuzzer.cc. Every build compiles it, so that it cannot rot."""
    tenon_library(
        name = name,
        srcs = [name + "_fuzzer.cc"],
        precompiled = precompiled,
        alwayslink = True,
        deps = deps,
    )
    tenon_binary(
        name = name + "_fuzzer",
        precompiled = None,
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual"],
        deps = [name],
    )
