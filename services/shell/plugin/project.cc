#include "services/shell/plugin/project.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

#include "absl/strings/str_replace.h"
#include "services/common/text_file.h"
#include "services/shell/plugin/process.h"

namespace tenon::shell {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr char kManifest[] = "plugin.conf";
constexpr char kPlaceholder[] = "myplugin";  // What the templates call the plugin.
// Leaves room, within the 63 bytes of a SQL name, for what the templates append to it.
constexpr size_t kMaxNewNameBytes = 48;

Words SplitWords(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

Words Joined(std::initializer_list<Words> parts) {
  Words all;
  for (const Words& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Words FromEnvironment(const char* variable, const Words& fallback = {}) {
  const char* value = std::getenv(variable);
  const Words words = SplitWords(value != nullptr ? value : "");
  return words.empty() ? fallback : words;
}

std::vector<fs::path> FilesIn(const Words& folders, const Words& extensions) {
  std::vector<fs::path> files;
  for (const std::string& folder : folders) {
    if (!fs::is_directory(folder)) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (entry.path().filename().string().starts_with('.')) continue;
      if (std::ranges::count(extensions, entry.path().extension().string()) != 0)
        files.push_back(entry.path().lexically_normal());
    }
  }
  std::ranges::sort(files);
  return files;
}

bool IsC(const fs::path& source) { return source.extension() == ".c"; }

Words Compiler(bool for_c) {
  return for_c ? FromEnvironment("CC", {"cc"}) : FromEnvironment("CXX", {"c++"});
}

Words CompileCommand(const Installation& installation, const Project& project,
                     const fs::path& source, const fs::path& object) {
  const bool is_c = IsC(source);
  return Joined(
      {Compiler(is_c),
       {is_c ? "-std=gnu11" : "-std=c++20", "-O2", "-g", "-fPIC", "-fvisibility=hidden", "-Wall"},
       project.compile_flags,
       FromEnvironment("CPPFLAGS"),
       FromEnvironment(is_c ? "CFLAGS" : "CXXFLAGS"),
       {"-I", installation.include_dir(), "-c", source, "-o", object}});
}

// As many at a time as there are processors.
Status RunAll(const std::vector<Words>& commands) {
  std::deque<Process> running;
  Status status;
  for (auto next = commands.begin(); !running.empty() || (next != commands.end() && status.ok());) {
    if (next != commands.end() && status.ok() &&
        running.size() < std::max(1U, std::thread::hardware_concurrency())) {
      ASSIGN_OR_RETURN(Process process, Process::Start(*next++));
      running.push_back(std::move(process));
    } else {
      status.Update(running.front().Wait());
      running.pop_front();
    }
  }
  return status;
}

Status WriteNewFile(const fs::path& path, const std::string& content) {
  fs::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  if (file << content << std::flush) return OkStatus();
  return SqlError(sqlstate::kIoError, "cannot write ", Quoted(path.string()));
}

}  // namespace

StatusOr<Project> Project::Read() {
  std::string text;
  if (fs::exists(kManifest)) {
    ASSIGN_OR_RETURN(text, ReadTextFile(kManifest));
  }
  const StatusOr<KeyValues> manifest =
      KeyValues::Parse(text, {"name", "compile_flags", "link_flags"});
  RETURN_IF_ERROR(WithContext(manifest.status(), Cat("in ", kManifest)));
  Project project{
      manifest->Get("name", fs::current_path().filename()),
      FilesIn({".", "src"}, {".c", ".cc", ".cpp"}), FilesIn({"tests"}, {".test", ".index"}),
      SplitWords(manifest->Get("compile_flags")), SplitWords(manifest->Get("link_flags"))};
  std::erase_if(project.sources,
                [](const fs::path& source) { return source.stem().string().ends_with("_test"); });
  if (project.name.empty() || project.name.find('/') != std::string::npos)
    return SqlError(sqlstate::kInvalidName, Quoted(project.name), " cannot name a plugin");
  return project;
}

Status CreateProject(const Installation& installation, const std::string& name,
                     const std::string& language) {
  if (name.empty() || name.size() > kMaxNewNameBytes || name[0] < 'a' || name.ends_with("_test") ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    return SqlError(sqlstate::kInvalidName, Quoted(name), " cannot name a plugin")
        .Hint("Use up to ", kMaxNewNameBytes,
              " of a-z, 0-9 and _. Start with a letter, and do not end in _test.");
  }
  if (fs::exists(fs::symlink_status(name)))
    return SqlError(sqlstate::kDuplicateFile, Quoted(name), " exists already");
  if (fs::exists(installation.plugin_dir() / (name + ".so")))
    return SqlError(sqlstate::kDuplicateObject, "a plugin named ", Quoted(name), " is installed");

  for (const char* part : {"common", language == "c" ? "c" : "cpp"}) {
    const fs::path root = installation.template_dir() / part;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
      if (entry.is_directory()) continue;
      ASSIGN_OR_RETURN(const std::string content, ReadTextFile(entry.path()));
      const std::string path = entry.path().lexically_relative(root);
      RETURN_IF_ERROR(
          WriteNewFile(fs::path(name) / absl::StrReplaceAll(path, {{kPlaceholder, name}}),
                       absl::StrReplaceAll(content, {{kPlaceholder, name}})));
    }
  }
  RETURN_IF_ERROR(WriteNewFile(fs::path(name) / ".gitignore", "/build/\n/compile_flags.txt\n"));
  // For editors that use clangd.
  return WriteNewFile(fs::path(name) / "compile_flags.txt",
                      Cat(language == "c" ? "-std=gnu11" : "-std=c++20", "\n-I",
                          installation.include_dir().string(), '\n'));
}

StatusOr<fs::path> BuildProject(const Installation& installation, const Project& project) {
  if (project.sources.empty()) {
    return SqlError(sqlstate::kUndefinedFile, "this folder has no .c, .cc or .cpp file")
        .Hint("Go to a plugin's folder, or make one with \"tenon plugin new NAME\".");
  }
  const fs::path library = fs::path("build") / (project.name + ".so");
  fs::remove(library);
  std::vector<Words> compilations;
  Words objects;
  for (const fs::path& source : project.sources) {
    const fs::path object = ("build" / source).concat(".o");
    fs::create_directories(object.parent_path());
    compilations.push_back(CompileCommand(installation, project, "." / source, object));
    objects.push_back(object);
  }
  RETURN_IF_ERROR(RunAll(compilations));
  // With "-z defs" a missing symbol is found now, and not by the server.
  RETURN_IF_ERROR(RunAll({Joined({Compiler(std::ranges::all_of(project.sources, IsC)),
                                  {"-shared", "-o", library, "-Wl,-z,defs", "-Xlinker",
                                   "--version-script=" + installation.export_list().string()},
                                  objects,
                                  project.link_flags,
                                  FromEnvironment("LDFLAGS"),
                                  {"-lm", "-pthread"}})}));
  return library;
}

}  // namespace tenon::shell
