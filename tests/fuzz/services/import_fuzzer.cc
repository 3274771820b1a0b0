// Any file must be refused, or become COPY data that is valid text with the same fields in each
// row.
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/utf8.h"
#include "services/shell/import/import.h"

namespace tenon::shell {
namespace {

class CheckingRemote : public Remote {
 public:
  Status Execute(const std::string& sql, const std::vector<std::string>& /*parameters*/,
                 Receiver& receiver) override {
    if (sql.starts_with("SELECT")) return SqlError(sqlstate::kUndefinedTable, "no table");
    if (!sql.starts_with("COPY")) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::string data, receiver.NextCopyData());
    TENON_CHECK(IsValidText(sql) && IsValidText(data));
    TENON_CHECK(std::count(data.begin(), data.end(), '\t') ==
                std::count(data.begin(), data.end(), '\n') *
                    std::count(sql.begin(), sql.end(), ','));
    return absl::OkStatus();
  }
  void Cancel() override {}
  StatusOr<std::vector<RemoteMetric>> Metrics(const std::string& /*prefix*/) override {
    return NotSupported("metrics");
  }
  StatusOr<std::vector<RemotePlugin>> Plugins() override { return NotSupported("plugins"); }
  Status LoadPlugin(const std::string& name) override { return NotSupported("plugins"); }
  bool connected() const override { return true; }
  std::string_view transaction_mark() const override { return ""; }
};

void Check(std::string_view content) {
  for (const char* path : {"t.csv", "t.json"}) {
    CheckingRemote remote;
    std::istringstream file{std::string(content)};
    Import(remote, file, {.path = path}, [](double) {}).IgnoreError();
  }
}

}  // namespace

}  // namespace tenon::shell

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  tenon::shell::Check({data, size});
  return 0;
}
