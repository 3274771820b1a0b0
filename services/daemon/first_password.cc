#include "services/daemon/first_password.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <system_error>

#include "core/base/log.h"
#include "core/base/scram.h"
#include "core/engine/silent_client.h"

namespace tenon {
namespace {

bool SyncAndClose(int fd) {
  const bool synced = fsync(fd) == 0;
  return close(fd) == 0 && synced;
}

Status WriteSecretFile(const std::string& directory, const std::string& path,
                       const std::string& content) {
  unlink(path.c_str());  // An older file may have wider permissions.
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  const bool written = fd >= 0 && write(fd, content.data(), content.size()) == std::ssize(content);
  if (SyncAndClose(fd) && written &&
      SyncAndClose(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC))) {
    return OkStatus();
  }
  return SqlError(sqlstate::kIoError, "cannot write ", Quoted(path), ": ",
                  std::generic_category().message(errno));
}

}  // namespace

Status EnsureFirstPassword(Database& database, const std::string& data_dir) {
  if (database.PasswordVerifier(kDefaultRole)) return OkStatus();
  SilentClient client;
  const auto session =
      database.Connect({std::string(kDefaultRole), std::string(kDefaultDatabase)}, client);
  if (!session.ok()) return OkStatus();  // The administrator has retired that role or database.

  // The file comes first: a crash in between then only leads to another password.
  const std::string password = EncodeBase64(RandomBytes(18));
  const std::string path = data_dir + "/password";
  RETURN_IF_ERROR(WriteSecretFile(data_dir, path, password + "\n"));
  const std::lock_guard lock(**session);
  RETURN_IF_ERROR((*session)->Execute(Cat("ALTER ROLE ", kDefaultRole, " PASSWORD '",
                                          ScramVerifier::ForPassword(password).ToString(), "'"),
                                      /*sync=*/true));
  LogInfo("the password of ", kDefaultRole, " is in ", path);
  return OkStatus();
}

}  // namespace tenon
