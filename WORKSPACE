workspace(name = "tenon")

load("//tools/bazel:repositories.bzl", "tenon_repositories")

tenon_repositories()
