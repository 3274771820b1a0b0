// Run-time settings, under PostgreSQL's names, units and scopes.
#ifndef TENON_CORE_BASE_SETTINGS_H_
#define TENON_CORE_BASE_SETTINGS_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/setting_values.h"
#include "core/base/status.h"

namespace tenon {

enum class SettingType : uint8_t { kBool, kInteger, kReal, kString, kEnum };
enum class SettingUnit : uint8_t { kNone, kKilobytes, kPages, kMegabytes, kMilliseconds, kSeconds };

// Who may change a setting.
enum class SettingScope : uint8_t {
  kInternal,   // Nobody.
  kServer,     // Only `tenond --set`.
  kSuperuser,  // A superuser, in a session.
  kUser,
};

enum SettingFlags : uint8_t {
  kSettingAffectsPlans = 1,  // Binding or planning reads it, so it is part of plan_fingerprint().
  kSettingReported = 2,      // Clients are told when it changes.
  kSettingList = 4,          // SET takes several values and joins them with ", ".
  kSettingQuotedList = 8,    // As kSettingList, and each is quoted as an identifier.
  kSettingNoReset = 16,      // RESET ALL leaves it alone.
};

// Validates a value that is already of the right type, and returns the spelling to keep. It is
// called from any thread.
using SettingCheck =
    std::function<StatusOr<std::string>(std::string_view proposed, std::string_view current)>;

struct SettingDefinition {
  // Where a built-in setting lives. An enum's field is one byte, given by its offset.
  using Field = std::variant<std::monostate, bool SettingValues::*, int64_t SettingValues::*,
                             double SettingValues::*, std::string SettingValues::*, size_t>;

  std::string name;  // Matched without regard to case.
  std::string description;
  SettingType type = SettingType::kString;
  std::string default_value;
  SettingScope scope = SettingScope::kUser;
  uint8_t flags = 0;
  SettingUnit unit = SettingUnit::kNone;
  double minimum = 0;  // With `maximum`, for numbers.
  double maximum = 0;
  std::vector<std::string> choices;  // For enums.
  SettingCheck check;
  Field field;
};

class Settings;

// The server's definitions and defaults. Thread-safe. Definitions are never removed.
class SettingRegistry {
 public:
  SettingRegistry();  // With the built-in settings.
  ~SettingRegistry();

  // Adds a plugin's setting, whose name must have a dot. A default that SetDefault received for
  // that name earlier is validated now. Fails with 42710 if the name is taken.
  Status Define(SettingDefinition definition);

  // Tells whether Define would succeed, so that a plugin can register all or nothing.
  Status CanDefine(const SettingDefinition& definition) const;

  // Adds a check to an existing setting, after its own. Fails if the default does not pass.
  Status AttachCheck(std::string_view name, SettingCheck check);

  // Changes the value that new sessions start with. An unknown name with a dot is kept as text.
  Status SetDefault(std::string_view name, std::string_view value);

  // Null if there is none. The definition lives as long as the registry.
  const SettingDefinition* Find(std::string_view name) const;

  // The server-wide values, for work outside a session. They change only through SetDefault,
  // which the daemon calls before it starts any thread.
  const SettingValues& defaults() const;

 private:
  friend class Settings;
  struct State;
  std::unique_ptr<State> state_;
};

// One row of SHOW ALL and pg_settings.
struct SettingRow {
  const SettingDefinition* definition;
  std::string value;  // In the definition's unit, which is not spelled out.
  std::string shown;  // As SHOW prints it.
  std::string reset_value;
};

// One session's values. Read the built-in ones as fields; change any only through Set. Owned by
// the session's thread; the const methods may run in several threads while none changes it.
class Settings : public SettingValues {
 public:
  enum class Lifetime : uint8_t {
    kLogin,        // For the session, and what RESET returns to. Not undone by a rollback.
    kSession,      // SET.
    kTransaction,  // SET LOCAL.
  };

  // Has the last word on each change, given the value as it would be kept.
  using Guard = std::function<Status(const SettingDefinition&, std::string_view value)>;

  // The built-in defaults, over a registry of the process's own: for tests and tools.
  Settings();
  explicit Settings(const SettingRegistry& registry);

  // Sets a value, or with nullopt resets it. An unknown name with a dot is kept as text. Fails
  // with 42704, 22023, 55P02 or 42501, and then changes nothing.
  Status Set(std::string_view name, std::optional<std::string_view> value,
             Lifetime lifetime = Lifetime::kSession);
  void ResetAll();

  // Sets a kInternal setting, such as session_authorization, for the whole session.
  void SetInternal(std::string_view name, std::string_view value);

  // As SHOW prints it ("4MB"). Fails with 42704.
  StatusOr<std::string> Show(std::string_view name) const;
  // Without a unit ("4096"), or nullopt for an unknown name. Booleans are "on" and "off".
  std::optional<std::string> Get(std::string_view name) const;
  // Every defined setting, by name.
  std::vector<SettingRow> List() const;

  const SettingRegistry& registry() const { return *registry_; }

  // Changes whenever a value does, so that what is derived from settings can be cached.
  uint64_t version() const { return version_; }
  // Equal in two sessions that agree on every kSettingAffectsPlans setting.
  uint64_t plan_fingerprint() const { return plan_fingerprint_; }

  // Transactions. A mark names the present state; 0 is the start of the transaction.
  size_t Mark() const { return undo_.size(); }
  void RollbackTo(size_t mark);
  void Commit() {
    if (!undo_.empty()) [[unlikely]]
      EndLocalValues();
  }

  void set_superuser(bool superuser) { superuser_ = superuser; }
  void set_guard(Guard guard) { guard_ = std::move(guard); }

 private:
  using TextMap = std::map<std::string, std::string, std::less<>>;  // By lower-case name.

  struct Undo {
    std::string key;
    std::string value;
    std::optional<std::string> after_commit;
  };

  std::string Current(const SettingDefinition* definition, const std::string& key) const;
  std::string ResetValue(const SettingDefinition* definition, const std::string& key) const;
  void Store(const std::string& key, std::string_view value);
  void Change(const std::string& key, std::string_view value, Lifetime lifetime);
  void EndLocalValues();

  const SettingRegistry* registry_;
  uint64_t version_ = 1;
  uint64_t plan_fingerprint_ = 0;
  bool superuser_ = true;
  Guard guard_;
  TextMap text_values_;   // Changed settings that have no field.
  TextMap login_values_;  // What RESET returns to, where that is not the server's default.
  TextMap after_commit_;  // What SET LOCAL is hiding.
  std::vector<Undo> undo_;
};

// Splits a list such as search_path's: unquoted names are folded to lower case. Nullopt if it is
// malformed.
std::optional<std::vector<std::string>> SplitIdentifierList(std::string_view list);

// "on", "yes", "t", "0" and so on, as PostgreSQL reads options.
std::optional<bool> ParseBoolOption(std::string_view text);

// As pg_settings shows it ("8kB"); empty for kNone.
std::string_view UnitName(SettingUnit unit);

}  // namespace tenon

#endif  // TENON_CORE_BASE_SETTINGS_H_
