"""External repositories, all made from the machine's packages: the build downloads nothing."""

load("//sdk/bazel:offline.bzl", "offline_repositories")

# Target of @system -> the pkg-config modules behind it.
_PKG_CONFIG = {
    "absl": [
        "absl_btree",
        "absl_cord",
        "absl_flat_hash_map",
        "absl_flat_hash_set",
        "absl_statusor",
        "absl_str_format",
        "absl_strings",
        "absl_synchronization",
        "absl_time",
    ],
    "absl_flags": ["absl_flags", "absl_flags_parse", "absl_flags_usage"],
    "absl_time": ["absl_time"],
    "benchmark": ["benchmark"],
    "crypto": ["libcrypto"],
    "edit": ["libedit"],
    "gmp": ["gmp"],
    "grpc": ["grpc++", "protobuf"],
    "gtest": ["gmock"],
    "gtest_main": ["gmock_main"],
    "lmdb": ["lmdb"],
    "lz4": ["liblz4"],
    "microhttpd": ["libmicrohttpd"],
    "pcre2": ["libpcre2-8"],
    "pq": ["libpq"],
    "protobuf": ["protobuf"],
    "spdlog": ["spdlog"],
    "sqlite": ["sqlite3"],
    "ssl": ["libssl", "libcrypto"],
    "utf8proc": ["libutf8proc"],
    "xxhash": ["libxxhash"],
}

# Libraries that ship no pkg-config file.
_LINK_FLAGS = {
    # Reflection registers itself from a constructor, so no symbol of it is ever referenced.
    "grpc_reflection": ["-Wl,--push-state,--no-as-needed", "-lgrpc++_reflection", "-Wl,--pop-state"],
    "simdjson": ["-lsimdjson"],
}

def _pkg_config(ctx, option, modules):
    result = ctx.execute(["pkg-config", option] + modules)
    if result.return_code != 0:
        fail("%s\nRun tools/setup to install what the build needs." % result.stderr)
    return [flag for flag in result.stdout.strip().split(" ") if flag]

def _system_libraries_impl(ctx):
    rule = "cc_library(name = %r, defines = %r, linkopts = %r, visibility = ['//visibility:public'])"
    rules = [rule % (name, [], flags) for name, flags in _LINK_FLAGS.items()]
    for name, modules in _PKG_CONFIG.items():
        defines = [
            flag[2:]
            for flag in _pkg_config(ctx, "--cflags", modules)
            if flag.startswith("-DSPDLOG") or flag.startswith("-DFMT")
        ]
        rules.append(rule % (name, defines, _pkg_config(ctx, "--libs", modules)))
    ctx.file("BUILD.bazel", "\n".join(rules))

_system_libraries = repository_rule(implementation = _system_libraries_impl, configure = True)

def tenon_repositories():
    """Declares @system, and stand-ins for the repositories that Bazel would otherwise fetch."""
    _system_libraries(name = "system")
    offline_repositories()
