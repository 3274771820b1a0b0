#include "services/shell/plugin/command.h"

#include <unistd.h>

#include <iostream>

#include "absl/flags/flag.h"
#include "services/shell/plugin/project.h"
#include "services/shell/plugin/test_runner.h"
#include "tenon/abi/values.h"

ABSL_FLAG(std::string, language, "c++", "For plugin new: c or c++.");
ABSL_FLAG(std::vector<std::string>, library, {},
          "For plugin test: build nothing, and test these .so files, separated by commas.");

namespace tenon::shell {
namespace {

namespace fs = std::filesystem;

using LocalWork = std::function<StatusOr<ExitCode>(const Installation&)>;

// The code below leaves the errors of std::filesystem to this.
Subcommand Locally(LocalWork work) {
  return {.local = [work = std::move(work)] {
    try {
      const Installation installation = Installation::Own();
      if (!fs::exists(installation.export_list())) {
        return ReportError(
            SqlError(sqlstate::kUndefinedFile, "there is no plugin SDK in ",
                     Quoted(installation.prefix.string()))
                .Hint("Run the tenon that tools/install or the package put in place."));
      }
      const StatusOr<ExitCode> result = work(installation);
      return result.ok() ? *result : ReportError(result.status());
    } catch (const fs::filesystem_error& error) {
      return ReportError(SqlError(sqlstate::kIoError, error.what()));
    }
  }};
}

StatusOr<ExitCode> NewPlugin(const Installation& installation, const std::string& name) {
  RETURN_IF_ERROR(CreateProject(installation, name, absl::GetFlag(FLAGS_language)));
  std::cout << "Wrote " << name << "/. Next: cd " << name << " && tenon plugin test\n";
  return kExitSuccess;
}

StatusOr<fs::path> BuildHere(const Installation& installation) {
  ASSIGN_OR_RETURN(const Project project, Project::Read());
  ASSIGN_OR_RETURN(fs::path library, BuildProject(installation, project));
  std::cout << "Built " << library.string() << '\n';
  return library;
}

StatusOr<ExitCode> BuildPlugin(const Installation& installation) {
  RETURN_IF_ERROR(BuildHere(installation).status());
  return kExitSuccess;
}

StatusOr<ExitCode> InstallPlugin(const Installation& installation) {
  ASSIGN_OR_RETURN(const fs::path library, BuildHere(installation));
  // A running server has the old file mapped, so that one is replaced and never written to.
  const fs::path target = installation.plugin_dir() / library.filename();
  const fs::path partial = Cat(target.string(), '.', getpid());
  const bool replaces = fs::exists(target);
  fs::copy_file(library, partial, fs::copy_options::overwrite_existing);
  fs::permissions(partial, static_cast<fs::perms>(0755));
  fs::rename(partial, target);
  std::cout << "Installed " << target.string() << '\n';
  if (replaces) std::cout << "A server that has loaded the old one keeps it until it restarts.\n";
  return kExitSuccess;
}

StatusOr<ExitCode> TestPlugin(const Installation& installation, std::vector<fs::path> files) {
  ASSIGN_OR_RETURN(const Project project, Project::Read());
  if (files.empty()) files = project.tests;
  if (files.empty()) {
    return SqlError(sqlstate::kUndefinedFile, "there is no .test or .index file in tests/")
        .Hint("Go to a plugin's folder, or make one with \"tenon plugin new NAME\".");
  }
  const std::vector<std::string> given = absl::GetFlag(FLAGS_library);
  std::vector<fs::path> libraries(given.begin(), given.end());
  if (libraries.empty() && !project.sources.empty()) {
    ASSIGN_OR_RETURN(libraries.emplace_back(), BuildHere(installation));
  }
  ASSIGN_OR_RETURN(const bool passed, RunPluginTests(installation, libraries, files));
  return passed ? kExitSuccess : kExitFailure;
}

ExitCode ListPlugins(Remote& remote, OutputFormat format) {
  const StatusOr<std::vector<RemotePlugin>> plugins = remote.Plugins();
  if (!plugins.ok()) return ReportError(plugins.status());
  Printer printer(format, std::cout, std::cerr);
  printer.OnColumns(
      {{"name", TENON_OID_TEXT}, {"version", TENON_OID_TEXT}, {"description", TENON_OID_TEXT}});
  for (const RemotePlugin& plugin : *plugins)
    printer.OnRow({plugin.name, plugin.version, plugin.description});
  printer.OnComplete(Cat("SELECT ", plugins->size()));
  return kExitSuccess;
}

ExitCode LoadPlugin(Remote& remote, const std::string& name) {
  const Status status = remote.LoadPlugin(name);
  if (!status.ok()) return ReportError(status);
  std::cout << "Loaded " << Printable(name) << '\n';
  return kExitSuccess;
}

}  // namespace

StatusOr<Subcommand> ReadPluginCommand(const std::vector<std::string>& words, OutputFormat format) {
  const auto is = [&](std::string_view verb, size_t operand_count) {
    return words.size() == operand_count + 1 && words[0] == verb;
  };
  if (is("new", 1)) {
    const std::string language = absl::GetFlag(FLAGS_language);
    if (language != "c" && language != "c++")
      return SqlError(sqlstate::kSyntaxError, "--language is c or c++");
    return Locally([name = words[1]](const Installation& installation) {
      return NewPlugin(installation, name);
    });
  }
  if (is("build", 0)) return Locally(BuildPlugin);
  if (is("install", 0)) return Locally(InstallPlugin);
  if (!words.empty() && words[0] == "test") {
    const std::vector<fs::path> files(words.begin() + 1, words.end());
    return Locally(
        [files](const Installation& installation) { return TestPlugin(installation, files); });
  }
  if (is("list", 0))
    return Subcommand{.remote = [format](Remote& remote) { return ListPlugins(remote, format); }};
  if (is("load", 1))
    return Subcommand{
        .remote = [name = words[1]](Remote& remote) { return LoadPlugin(remote, name); }};
  return SqlError(
      sqlstate::kSyntaxError,
      "after \"plugin\" comes new NAME, build, test [FILE...], install, list or load NAME");
}

}  // namespace tenon::shell
