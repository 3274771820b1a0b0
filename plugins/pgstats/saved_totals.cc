// The file is a heading, then records: a letter for the kind, a 32-bit length, and the struct of
// totals.h without the zeros at its end. So a struct may grow, and an unknown kind is skipped.
#include "plugins/pgstats/saved_totals.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include "plugins/pgstats/totals.h"
#include "tenon/helpers.h"

namespace tenon::pgstats {
namespace {

constexpr char kFileName[] = "pgstats";
constexpr std::string_view kHeading = "pgstats 1\n";

enum Kind : char { kServer = 'S', kDatabase = 'D', kRelation = 'R', kStatement = 'Q' };

template <typename Entry>
void AppendRecord(std::string& file, Kind kind, const Entry& entry) {
  std::string_view bytes(reinterpret_cast<const char*>(&entry), sizeof entry);
  bytes = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  const auto length = static_cast<uint32_t>(bytes.size());
  file.append(1, kind).append(reinterpret_cast<const char*>(&length), sizeof length).append(bytes);
}

template <typename Entry>
void AppendTable(std::string& file, Kind kind, SharedTable<Entry>& table) {
  table.ForEach([&](const Entry& entry) { AppendRecord(file, kind, entry); });
}

template <typename Entry>
Entry Decode(std::string_view bytes) {
  Entry entry{};
  std::memcpy(&entry, bytes.data(), std::min(bytes.size(), sizeof entry));
  return entry;
}

// What a smaller table has no room for is dropped.
template <typename Entry>
void Restore(SharedTable<Entry>& table, std::string_view bytes) {
  const auto saved = Decode<Entry>(bytes);
  table.Update(saved.key, [&](Entry& entry) { entry = saved; });
}

// False if the file is not whole, or of another version.
bool RestoreRecords(std::string_view file, Totals& totals) {
  constexpr size_t kPrefixBytes = 1 + sizeof(uint32_t);
  if (!file.starts_with(kHeading)) return false;
  for (file.remove_prefix(kHeading.size()); file.size() >= kPrefixBytes;) {
    const auto length = Decode<uint32_t>(file.substr(1));
    if (length > file.size() - kPrefixBytes) return false;
    const std::string_view bytes = file.substr(kPrefixBytes, length);
    if (file[0] == kServer)
      totals.UpdateServer([&](ServerTotals& server) { server = Decode<ServerTotals>(bytes); });
    if (file[0] == kDatabase) Restore(totals.databases, bytes);
    if (file[0] == kRelation) Restore(totals.relations, bytes);
    if (file[0] == kStatement) Restore(totals.statements, bytes);
    file.remove_prefix(kPrefixBytes + length);
  }
  return file.empty();
}

tenon_status Read(void* session, tenon_slice file) noexcept {
  if (RestoreRecords(View(file), Totals::Shared())) return TENON_OK;
  return Raise(static_cast<tenon_session*>(session), sqlstate::kDataCorrupted,
               "the file has an unknown format");
}

void LogIfFailed(tenon_session* session, tenon_status status, std::string_view action) {
  if (status == TENON_OK) return;
  const std::string line =
      Cat("could not ", action,
          " the saved statistics: ", View(host->session->error(session)->message));
  host->runtime->write_log(TENON_LOG_WARNING, Slice(line));
  host->session->clear_error(session);
}

}  // namespace

tenon_status SaveTotals(tenon_session* session) {
  Totals& totals = Totals::Shared();
  // The OID of a dropped relation may be given out again after the restart.
  TENON_TRY(totals.Sweep(session));
  std::string file(kHeading);
  AppendRecord(file, kServer, totals.Server(session));
  AppendTable(file, kDatabase, totals.databases);
  AppendTable(file, kRelation, totals.relations);
  AppendTable(file, kStatement, totals.statements);
  return host->runtime->save_state(session, kFileName, Slice(file));
}

void RestoreTotals(tenon_session* session) {
  LogIfFailed(session, host->runtime->load_state(session, kFileName, Read, session), "read");
  LogIfFailed(session, host->runtime->remove_state(session, kFileName), "remove");
}

}  // namespace tenon::pgstats
