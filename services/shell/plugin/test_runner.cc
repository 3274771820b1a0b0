#include "services/shell/plugin/test_runner.h"

#include <iostream>
#include <sstream>

#include "services/common/text_file.h"
#include "services/shell/interrupts.h"
#include "services/shell/plugin/scratch_server.h"
#include "services/shell/printer.h"
#include "services/sqltest/script.h"

namespace tenon::shell {
namespace {

namespace fs = std::filesystem;

void PrintIndented(const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) std::cout << "    " << Printable(line) << '\n';
}

Status GatherPlugins(const Installation& installation, const std::vector<fs::path>& libraries,
                     const fs::path& folder) {
  fs::create_directory(folder);
  for (const fs::path& library : libraries) {
    if (library.extension() != ".so" || !fs::is_regular_file(library))
      return SqlError(sqlstate::kUndefinedFile, Quoted(library.string()), " is not a .so file");
    fs::copy_file(library, folder / library.filename());
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(installation.plugin_dir())) {
    if (entry.path().extension() == ".so")
      fs::copy_file(entry, folder / entry.path().filename(), fs::copy_options::skip_existing);
  }
  return OkStatus();
}

// What every file is run with.
struct Rig {
  const Installation& installation;
  const std::vector<fs::path>& libraries;
  fs::path plugin_dir;
  fs::path log;
};

Status RunSqlFile(const Rig& rig, const fs::path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  ASSIGN_OR_RETURN(const std::vector<test::Record> records, test::ParseTestScript(text));
  if (records.empty()) return SqlError(sqlstate::kSyntaxError, "it has no records");
  ASSIGN_OR_RETURN(ScratchServer server,
                   ScratchServer::Start(rig.installation.daemon(), rig.plugin_dir, rig.log));
  for (const fs::path& library : rig.libraries)
    RETURN_IF_ERROR(server.RequirePlugin(library.filename()));
  size_t failures = 0;
  test::RunRecords(
      records, [&] { return server.Connect(); },
      [&](const test::Record& record, const std::string& mismatch) {
        ++failures;
        std::cout << file.string() << ':' << record.line << ":\n";
        PrintIndented(Cat(record.sql, '\n', mismatch));
      });
  RETURN_IF_ERROR(server.Stop());
  if (failures == 0) return OkStatus();
  fs::remove(rig.log);  // The server is not at fault, so its log would be noise.
  return SqlError(sqlstate::kDataException, failures, " of ", records.size(), " records failed");
}

Status RunIndexFile(const Rig& rig, const fs::path& file) {
  ASSIGN_OR_RETURN(Process kit,
                   Process::Start({rig.installation.index_kit(), rig.plugin_dir, file}, rig.log));
  return kit.Wait();
}

}  // namespace

StatusOr<bool> RunPluginTests(const Installation& installation,
                              const std::vector<fs::path>& libraries,
                              const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    if (file.extension() != ".test" && file.extension() != ".index") {
      return SqlError(sqlstate::kInvalidParameterValue, Quoted(file.string()),
                      " is neither a .test nor an .index file");
    }
  }
  // Ctrl-C reaches the children too, and so ends the file at hand; this lets us tidy up after it.
  const InterruptHandler handler([] {});
  ASSIGN_OR_RETURN(const ScratchFolder scratch, ScratchFolder::Make());
  const Rig rig{installation, libraries, scratch.path() / "plugins", scratch.path() / "log"};
  RETURN_IF_ERROR(GatherPlugins(installation, libraries, rig.plugin_dir));

  size_t passed = 0;
  for (const fs::path& file : files) {
    fs::remove(rig.log);
    std::cout.flush();
    const Status status =
        file.extension() == ".test" ? RunSqlFile(rig, file) : RunIndexFile(rig, file);
    if (InterruptHandler::TakeInterrupt()) return SqlError(sqlstate::kQueryCanceled, "interrupted");
    if (status.ok()) {
      ++passed;
      std::cout << "ok   " << file.string() << '\n';
      continue;
    }
    const Report failure = ReportOf(status);
    std::cout << "FAIL " << file.string() << ": " << Printable(failure.message) << '\n';
    PrintIndented(failure.detail);
    PrintIndented(ReadTextFile(rig.log).value_or(""));
  }
  std::cout << passed << " passed, " << files.size() - passed << " failed\n";
  return passed == files.size();
}

}  // namespace tenon::shell
