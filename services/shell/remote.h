// The shell's connection to a server. Only remote.cc knows gRPC.
#ifndef TENON_SERVICES_SHELL_REMOTE_H_
#define TENON_SERVICES_SHELL_REMOTE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace tenon::shell {

struct RemoteOptions {
  std::string address;
  std::string database;
  std::string role;
  std::string password;
  bool tls = false;
  std::string tls_roots;  // PEM; empty for the system's.
};

struct RemoteColumn {
  std::string name;
  uint32_t type_oid = 0;
};

using Cell = std::optional<std::string>;  // In text form.
using TextRow = std::vector<Cell>;

struct RemoteMetric {
  std::string name;
  std::map<std::string, std::string> labels;
  double value = 0;
};

struct RemotePlugin {
  std::string name;
  std::string version;
  std::string description;
};

// Takes what a request gives, as it arrives.
class Receiver {
 public:
  virtual ~Receiver() = default;

  virtual void OnColumns(const std::vector<RemoteColumn>& columns) {}
  virtual void OnRow(TextRow row) {}
  virtual void OnCopyData(std::string_view data) {}
  virtual void OnNotice(std::string_view severity, const Report& notice) {}
  virtual void OnComplete(const std::string& tag) {}
  // The next piece of input for COPY FROM STDIN, of at most some megabytes; empty at its end.
  virtual StatusOr<std::string> NextCopyData() { return std::string(); }
};

// One session. An error's offset is the 0-based character, not byte, in the SQL text.
class Remote {
 public:
  static StatusOr<std::unique_ptr<Remote>> Connect(const RemoteOptions& options);
  virtual ~Remote() = default;

  // Each parameter is like a quoted literal.
  virtual Status Execute(const std::string& sql, const std::vector<std::string>& parameters,
                         Receiver& receiver) = 0;
  StatusOr<std::vector<TextRow>> Query(const std::string& sql,
                                       const std::vector<std::string>& parameters = {});

  // Asks the server to cancel the request under way. Any thread may call it.
  virtual void Cancel() = 0;

  virtual StatusOr<std::vector<RemoteMetric>> Metrics(const std::string& name_prefix) = 0;

  virtual StatusOr<std::vector<RemotePlugin>> Plugins() = 0;
  // `name` is that of a file in the server's plugin folder, with or without ".so".
  virtual Status LoadPlugin(const std::string& name) = 0;

  virtual bool connected() const = 0;
  // "" when idle, "*" in a transaction and "!" in a failed one.
  virtual std::string_view transaction_mark() const = 0;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_REMOTE_H_
