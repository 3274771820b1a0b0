"""Reads the C++ toolchain's command line, for rules that run the compiler or a linter themselves."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain")

TOOLCHAIN_ATTRS = {
    "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
}

def compile_command(ctx, copts, is_c = False):
    """Returns the compiler and the flags that a source file with `copts` is compiled with."""
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    options = ctx.fragments.cpp
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        user_compile_flags = options.copts + (options.conlyopts if is_c else options.cxxopts) + copts,
        use_pic = True,
    )
    action = "c-compile" if is_c else "c++-compile"
    return struct(
        compiler = cc_common.get_tool_for_action(feature_configuration = features, action_name = action),
        flags = cc_common.get_memory_inefficient_command_line(
            feature_configuration = features,
            action_name = action,
            variables = variables,
        ),
    )
