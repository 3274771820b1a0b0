// index_kit PLUGIN_DIR FILE.index: the test kit for index methods, which `tenon plugin test` runs.
#include <unistd.h>

#include <chrono>
#include <iostream>
#include <thread>

#include "services/common/text_file.h"
#include "services/index_kit/machine.h"
#include "services/index_kit/trial.h"

namespace tenon::kit {
namespace {

constexpr std::chrono::minutes kLongestStall(5);

// Nothing can interrupt a wait for a latch, so a deadlock would otherwise never end.
void EndProcessOnStall() {
  for (uint64_t seen = UINT64_MAX; seen != statements_ended;) {
    seen = statements_ended;
    std::this_thread::sleep_for(kLongestStall);
  }
  std::cerr << "no statement has ended in " << kLongestStall.count()
            << " minutes: look for a deadlock between latches, or an endless loop\n";
  _exit(1);
}

StatusOr<std::string> RunFile(const char* plugin_dir, const char* file) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  ASSIGN_OR_RETURN(const IndexDescription description, IndexDescription::Parse(text));
  return RunTrial(description, plugin_dir);
}

int Main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: index_kit PLUGIN_DIR FILE.index\n";
    return 2;
  }
  std::thread(EndProcessOnStall).detach();
  const StatusOr<std::string> summary = RunFile(argv[1], argv[2]);
  if (summary.ok()) {
    std::cout << "     " << argv[2] << ": " << *summary << '\n';
    return 0;
  }
  const Report report = ReportOf(summary.status());
  std::cerr << report.message << " (" << report.sqlstate << ")\n";
  for (const std::string& line : {report.detail, report.hint, report.context}) {
    if (!line.empty()) std::cerr << line << '\n';
  }
  return 1;
}

}  // namespace
}  // namespace tenon::kit

int main(int argc, char** argv) { return tenon::kit::Main(argc, argv); }
