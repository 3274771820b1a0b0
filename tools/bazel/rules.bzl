"""The project's C++ targets. `precompiled` names a header set of //tools/bazel, or is None for C."""

def _with_precompiled(precompiled, kwargs):
    if precompiled:
        kwargs["deps"] = kwargs.get("deps", []) + ["//tools/bazel:" + precompiled]
        kwargs["copts"] = kwargs.get("copts", []) + [
            "-include-pch",
            "$(BINDIR)/tools/bazel/%s.pch" % precompiled,
        ]
    return kwargs

def tenon_library(name, precompiled = "core", **kwargs):
    """A library of the daemon."""
    native.cc_library(name = name, linkstatic = True, **_with_precompiled(precompiled, kwargs))

def tenon_binary(name, precompiled = "core", **kwargs):
    """A program."""
    native.cc_binary(name = name, **_with_precompiled(precompiled, kwargs))

def tenon_test(name, deps = [], precompiled = "test", size = "medium", **kwargs):
    """A GoogleTest program."""
    kwargs["deps"] = deps + ["@system//:gtest_main", "@system//:absl"]
    native.cc_test(name = name, size = size, linkstatic = True, **_with_precompiled(precompiled, kwargs))

def tenon_plugin_library(name, precompiled = "standard", **kwargs):
    """Code that only plugins link."""
    tenon_library(name = name, precompiled = precompiled, **kwargs)

def tenon_plugin(name, deps = [], linkopts = [], precompiled = "standard", **kwargs):
    """Builds NAME.so, which exports the entry point alone and may leave no symbol undefined."""
    exports = "//tools/bazel:plugin_exports.lds"
    kwargs["deps"] = deps + ["//core/abi", exports]
    native.cc_binary(
        name = name + ".so",
        linkshared = True,
        linkopts = linkopts + ["-Wl,--version-script=$(location %s)" % exports, "-Wl,-z,defs"],
        **_with_precompiled(precompiled, kwargs)
    )
