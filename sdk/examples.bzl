"""The folders of //plugins/examples, which must also build and pass their tests outside the tree."""

load("//tools/bazel:rules.bzl", "tenon_plugin")

EXAMPLES = ["citext", "hash", "hll", "levenshtein", "ngrams", "pulse", "slowlog", "vector"]

def example_test(name, example, compiler, headers = None):
    """Runs `tenon plugin test` in a copy of an example's folder, on a new installation.

    Args:
      name: the test's name.
      example: one of EXAMPLES.
      compiler: "gcc" or "clang".
      headers: a filegroup with a tenon/abi.h and its fellows, to stand for the installed ones.
    """
    folder = "plugins/examples/" + example
    native.sh_test(
        name = name,
        size = "medium",
        srcs = ["//sdk:test_example"],
        args = [folder, compiler] + (["$(rootpaths %s)" % headers] if headers else []),
        data = ["//sdk:install", "//%s:folder" % folder] + ([headers] if headers else []),
    )

def example(name):
    """Declares NAME.so, the filegroup `folder` and a test, in an example's package."""
    if name not in EXAMPLES:
        fail("add %r to EXAMPLES" % name)
    sources = native.glob(["*.c", "*.cc", "*.h"], exclude = ["*_test.cc"])
    is_c = native.glob(["*.c"])
    tenon_plugin(
        name = name,
        srcs = sources,
        copts = ["-pedantic"] if is_c else [],
        precompiled = None if is_c else "standard",
        visibility = ["//visibility:public"],
    )
    native.filegroup(
        name = "folder",
        srcs = sources + native.glob(["README.md", "plugin.conf", "tests/*"]),
        visibility = ["//visibility:public"],
    )
    example_test(name = "outside_test", example = name, compiler = "gcc")
