"""Stand-ins for the repositories that Bazel would otherwise fetch."""

def _generated_impl(ctx):
    ctx.file("BUILD.bazel", "")
    for path, content in ctx.attr.files.items():
        ctx.file(path, content)

_generated = repository_rule(implementation = _generated_impl, attrs = {"files": attr.string_dict()})

def _forwarding(rules):
    return "".join(["def %s(**kwargs):\n    native.%s(**kwargs)\n" % (rule, rule) for rule in rules])

def offline_repositories():
    """Declares the stand-ins. It needs Debian's bazel-skylib and bazel-rules-java."""
    native.local_repository(name = "bazel_skylib", path = "/usr/share/bazel/tools/skylib")

    # Debian's Bazel reports no version; later ones carry a rules_java of their own.
    if not native.bazel_version or native.bazel_version.startswith("4."):
        native.local_repository(name = "rules_java", path = "/usr/share/bazel/rules/java")
    _generated(name = "rules_cc", files = {
        "cc/BUILD.bazel": "",
        "cc/defs.bzl": _forwarding([
            "cc_binary",
            "cc_import",
            "cc_library",
            "cc_proto_library",
            "cc_test",
            "cc_toolchain",
            "cc_toolchain_suite",
        ]),
    })
    _generated(name = "rules_python", files = {
        "python/BUILD.bazel": "",
        "python/defs.bzl": _forwarding(["py_binary", "py_library", "py_runtime", "py_test"]),
    })
    _generated(name = "remote_coverage_tools", files = {
        "BUILD.bazel": "\n".join([
            "filegroup(name = %r, visibility = ['//visibility:public'])" % name
            for name in ["coverage_report_generator", "lcov_merger"]
        ]),
    })
