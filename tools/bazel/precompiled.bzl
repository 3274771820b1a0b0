"""Precompiles system headers, which otherwise take five sixths of a typical file's compile time."""

load(":toolchain.bzl", "TOOLCHAIN_ATTRS", "compile_command")

def _precompiled_headers_impl(ctx):
    command = compile_command(ctx, [])
    output = ctx.actions.declare_file(ctx.label.name + ".pch")

    # Reading standard input keeps the checkout's path out of the result, so caches can share it.
    ctx.actions.run_shell(
        outputs = [output],
        command = 'printf "#include <%s>\\n" $HEADERS | "$@"',
        env = {"HEADERS": " ".join(ctx.attr.headers), "PATH": "/usr/bin:/bin"},
        arguments = [command.compiler] + command.flags + [
            "-fpch-instantiate-templates",
            "-Xclang",
            "-fno-pch-timestamp",
            "-x",
            "c++-header",
            "-",
            "-o",
            output.path,
        ],
        mnemonic = "Precompile",
    )
    context = cc_common.create_compilation_context(headers = depset([output]))
    return [DefaultInfo(files = depset([output])), CcInfo(compilation_context = context)]

precompiled_headers = rule(
    implementation = _precompiled_headers_impl,
    attrs = dict(TOOLCHAIN_ATTRS, headers = attr.string_list()),
    fragments = ["cpp"],
    toolchains = ["@bazel_tools//tools/cpp:toolchain_type"],
)
