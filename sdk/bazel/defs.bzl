"""Rules for building and testing a Tenon plugin in a workspace of your own."""

_HEADERS = "@tenon_installation//:headers"
_EXPORTS = "@tenon_installation//:plugin_exports.lds"

def tenon_plugin(name, srcs, deps = [], copts = [], linkopts = [], **kwargs):
    """Builds NAME.so from C11 or C++20 sources. The other arguments are those of cc_binary."""
    copts = ["-fvisibility=hidden"] + copts
    deps = deps + [_HEADERS]
    c_sources = [source for source in srcs if source.endswith(".c")]
    if c_sources:
        # Apart, since `copts` cannot differ by language.
        native.cc_library(
            name = name + "_c",
            srcs = c_sources + [source for source in srcs if source.endswith(".h")],
            copts = ["-std=gnu11"] + copts,
            deps = deps,
            alwayslink = True,
            **{key: kwargs[key] for key in ["defines", "local_defines", "testonly"] if key in kwargs}
        )
        deps = deps + [name + "_c"]
    native.cc_binary(
        name = name + ".so",
        srcs = [source for source in srcs if source not in c_sources],
        copts = ["-std=c++20"] + copts,
        linkopts = linkopts + ["-Wl,--version-script=$(location %s)" % _EXPORTS, "-Wl,-z,defs"],
        linkshared = True,
        deps = deps + [_EXPORTS],
        **kwargs
    )

def _quoted(text):
    return "'%s'" % text.replace("'", "'\\''")

def _tenon_plugin_test_impl(ctx):
    command = [ctx.file._shell.short_path, "plugin", "test"]
    command.append("--library=" + ",".join([file.short_path for file in ctx.files.plugins]))
    command += [file.short_path for file in ctx.files.srcs]
    script = '#!/bin/sh\nTMPDIR="$TEST_TMPDIR" exec %s\n' % " ".join([_quoted(word) for word in command])
    ctx.actions.write(ctx.outputs.executable, script, is_executable = True)
    return [DefaultInfo(runfiles = ctx.runfiles(ctx.files.plugins + ctx.files.srcs + ctx.files._programs))]

tenon_plugin_test = rule(
    doc = "Runs .test and .index files as `tenon plugin test` does, with these plugins loaded.",
    implementation = _tenon_plugin_test_impl,
    attrs = {
        "plugins": attr.label_list(allow_files = [".so"], allow_empty = False),
        "srcs": attr.label_list(allow_files = [".test", ".index"], allow_empty = False),
        "_programs": attr.label(default = "@tenon_installation//:programs"),
        "_shell": attr.label(default = "@tenon_installation//:bin/tenon", allow_single_file = True),
    },
    test = True,
)
