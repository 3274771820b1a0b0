"""A program that copies an installation's files into a prefix."""

_START = """#!/bin/sh
set -eu
prefix=$(realpath -m "$1")
# A test runs it among its own runfiles.
[ ! -d "$0.runfiles" ] || cd "$0.runfiles/%s"
"""

def _installer_impl(ctx):
    lines = [_START % ctx.workspace_name]
    for target, place in ctx.attr.files.items():
        for file in target.files.to_list():
            folder, _, kept = place.partition("<")
            if kept:
                path = folder + file.short_path[len(kept):]
            else:
                path = place + file.basename if place.endswith("/") else place
            mode = "644" if file.is_source else "755"
            lines.append('install -C -D -m %s "%s" "$prefix/%s"\n' % (mode, file.short_path, path))
    ctx.actions.write(ctx.outputs.executable, "".join(lines), is_executable = True)
    return [DefaultInfo(runfiles = ctx.runfiles(ctx.files.files))]

installer = rule(
    implementation = _installer_impl,
    attrs = {
        "files": attr.label_keyed_string_dict(
            allow_files = True,
            doc = """Where each target goes: "FILE", "FOLDER/", or "FOLDER/<ROOT/" to keep the
            files' paths below ROOT.""",
        ),
    },
    executable = True,
)
