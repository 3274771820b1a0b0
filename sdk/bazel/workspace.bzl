"""What a plugin's WORKSPACE calls."""

load(":offline.bzl", "offline_repositories")

_BUILD = """
package(default_visibility = ["//visibility:public"])

exports_files(["bin/tenon", "plugin_exports.lds"])

cc_library(name = "headers", hdrs = glob(["include/**/*.h"]), includes = ["include"])

filegroup(name = "programs", srcs = glob(["bin/*", "lib/tenon/*.so", "libexec/tenon/*"]))
"""

def _installation_impl(ctx):
    share = ctx.path(Label("//:workspace.bzl")).realpath.dirname.dirname
    for path in ["bin/tenon", "bin/tenond", "include/tenon", "lib/tenon", "libexec/tenon"]:
        ctx.symlink("%s/%s" % (share.dirname.dirname, path), path)
    ctx.symlink(share.get_child("plugin_exports.lds"), "plugin_exports.lds")
    ctx.file("BUILD.bazel", _BUILD)

_installation = repository_rule(implementation = _installation_impl, local = True)

def tenon_workspace(offline = False):
    """Declares @tenon_installation: the prefix that this file lies in.

    Args:
      offline: also stand in for the repositories that Debian's Bazel would try to download.
    """
    _installation(name = "tenon_installation")
    if offline:
        offline_repositories()
