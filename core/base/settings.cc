#include "core/base/settings.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/base/setting_text.h"

namespace tenon {
namespace {

// Bounds on what a client can make a session keep.
constexpr size_t kMaxValueBytes = 1 << 20;
constexpr size_t kMaxChanges = 1'000'000;
constexpr size_t kMaxTextSettings = 10'000;

bool HasField(const SettingDefinition* definition) {
  return definition != nullptr && definition->field.index() != 0;
}

// Two or more identifiers joined by dots.
bool IsCustomName(std::string_view key) {
  bool at_start = true;
  for (const char character : key) {
    const bool letter = (character >= 'a' && character <= 'z') || character == '_' ||
                        static_cast<unsigned char>(character) >= 0x80;
    const bool inner =
        (character >= '0' && character <= '9') || character == '$' || character == '.';
    if (!letter && (at_start || !inner)) return false;
    at_start = character == '.';
  }
  return !at_start && key.find('.') != std::string_view::npos && !key.starts_with("tenon.");
}

SqlError UnknownSetting(std::string_view name) {
  return SqlError(sqlstate::kUndefinedObject, "unrecognized configuration parameter ",
                  Quoted(name));
}

uint64_t HashOf(std::string_view key, std::string_view value) {
  return std::hash<std::string>()(Cat(key, '=', value));
}

const SettingRegistry& ProcessRegistry() {
  static const SettingRegistry* const registry = new SettingRegistry;
  return *registry;
}

}  // namespace

struct SettingRegistry::State {
  struct Entry {
    SettingDefinition definition;
    std::vector<SettingCheck> attached_checks;
  };

  StatusOr<std::string> Validate(const SettingDefinition& definition, std::string_view text,
                                 std::string_view current) const {
    ASSIGN_OR_RETURN(std::string kept, NormalizeSetting(definition, text));
    std::vector<SettingCheck> checks;
    if (definition.check) checks.push_back(definition.check);
    {
      const std::lock_guard lock(mutex);
      if (const auto found = entries.find(LowerAscii(definition.name)); found != entries.end()) {
        const std::vector<SettingCheck>& attached = found->second.attached_checks;
        checks.insert(checks.end(), attached.begin(), attached.end());
      }
    }
    for (const SettingCheck& check : checks) {
      ASSIGN_OR_RETURN(kept, check(kept, current));
    }
    return kept;
  }

  std::optional<std::string> DefaultOf(const std::string& key) const {
    const std::lock_guard lock(mutex);
    const auto found = default_texts.find(key);
    if (found == default_texts.end()) return std::nullopt;
    return found->second;
  }

  void StoreDefault(const SettingDefinition* definition, const std::string& key, std::string kept) {
    const std::lock_guard lock(mutex);
    if (HasField(definition)) WriteField(*definition, kept, defaults);
    default_texts[key] = std::move(kept);
  }

  void Add(SettingDefinition definition, std::string kept) {
    const std::string key = LowerAscii(definition.name);
    StoreDefault(&definition, key, std::move(kept));
    const std::lock_guard lock(mutex);
    entries.emplace(key, Entry{std::move(definition)});
  }

  StatusOr<std::string> FirstValue(const SettingDefinition& definition) const {
    const std::string& fallback = definition.default_value;
    return Validate(definition, DefaultOf(LowerAscii(definition.name)).value_or(fallback),
                    fallback);
  }

  mutable std::mutex mutex;
  std::map<std::string, Entry> entries;  // By lower-case name, as is `default_texts`.
  std::map<std::string, std::string> default_texts;
  SettingValues defaults{};
};

SettingRegistry::SettingRegistry() : state_(std::make_unique<State>()) {
  for (SettingDefinition& definition : BuiltinSettings()) {
    StatusOr<std::string> kept = NormalizeSetting(definition, definition.default_value);
    TENON_CHECK(kept.ok());
    state_->Add(std::move(definition), *std::move(kept));
  }
}

SettingRegistry::~SettingRegistry() = default;

Status SettingRegistry::CanDefine(const SettingDefinition& definition) const {
  if (Find(definition.name) != nullptr) {
    return SqlError(sqlstate::kDuplicateObject, "parameter ", Quoted(definition.name),
                    " is already defined");
  }
  if (!IsCustomName(LowerAscii(definition.name)) || HasField(&definition)) {
    return SqlError(sqlstate::kInvalidName, "invalid configuration parameter name ",
                    Quoted(definition.name))
        .Detail("A plugin's parameter is named by two or more identifiers joined by dots.");
  }
  return state_->FirstValue(definition).status();
}

Status SettingRegistry::Define(SettingDefinition definition) {
  RETURN_IF_ERROR(CanDefine(definition));
  ASSIGN_OR_RETURN(std::string kept, state_->FirstValue(definition));
  state_->Add(std::move(definition), std::move(kept));
  return OkStatus();
}

Status SettingRegistry::AttachCheck(std::string_view name, SettingCheck check) {
  const SettingDefinition* definition = Find(name);
  if (definition == nullptr) return UnknownSetting(name);
  const std::string key = LowerAscii(name);
  const std::string current = state_->DefaultOf(key).value_or("");
  ASSIGN_OR_RETURN(std::string kept, check(current, current));
  if (kept != current) state_->StoreDefault(definition, key, std::move(kept));
  const std::lock_guard lock(state_->mutex);
  state_->entries.at(key).attached_checks.push_back(std::move(check));
  return OkStatus();
}

Status SettingRegistry::SetDefault(std::string_view name, std::string_view value) {
  const std::string key = LowerAscii(name);
  const SettingDefinition* definition = Find(key);
  std::string kept(value);
  if (definition == nullptr) {
    if (!IsCustomName(key)) return UnknownSetting(name);
  } else if (definition->scope == SettingScope::kInternal) {
    return SqlError(sqlstate::kCantChangeRuntimeParam, "parameter ", Quoted(definition->name),
                    " cannot be changed");
  } else {
    ASSIGN_OR_RETURN(kept,
                     state_->Validate(*definition, value, state_->DefaultOf(key).value_or("")));
  }
  state_->StoreDefault(definition, key, std::move(kept));
  return OkStatus();
}

const SettingDefinition* SettingRegistry::Find(std::string_view name) const {
  const std::string key = LowerAscii(name);
  const std::lock_guard lock(state_->mutex);
  const auto found = state_->entries.find(key);
  return found == state_->entries.end() ? nullptr : &found->second.definition;
}

const SettingValues& SettingRegistry::defaults() const { return state_->defaults; }

Settings::Settings() : Settings(ProcessRegistry()) {}

Settings::Settings(const SettingRegistry& registry) : registry_(&registry) {
  const std::lock_guard lock(registry.state_->mutex);
  static_cast<SettingValues&>(*this) = registry.state_->defaults;
}

std::string Settings::Current(const SettingDefinition* definition, const std::string& key) const {
  if (HasField(definition)) return ReadField(*definition, *this);
  if (const auto found = text_values_.find(key); found != text_values_.end()) {
    // The value may have been set before a plugin defined its type.
    if (definition == nullptr) return found->second;
    StatusOr<std::string> kept = NormalizeSetting(*definition, found->second);
    if (kept.ok()) return *std::move(kept);
  }
  return registry_->state_->DefaultOf(key).value_or("");
}

std::string Settings::ResetValue(const SettingDefinition* definition,
                                 const std::string& key) const {
  if (const auto found = login_values_.find(key); found != login_values_.end())
    return found->second;
  return registry_->state_->DefaultOf(key).value_or("");
}

void Settings::Store(const std::string& key, std::string_view value) {
  const SettingDefinition* definition = registry_->Find(key);
  if (definition != nullptr && (definition->flags & kSettingAffectsPlans) != 0) {
    // Relative to the server's defaults, which all sessions share.
    plan_fingerprint_ ^= HashOf(key, Current(definition, key)) ^ HashOf(key, value);
  }
  if (HasField(definition)) {
    WriteField(*definition, value, *this);
  } else {
    text_values_[key] = value;
  }
  ++version_;
}

void Settings::Change(const std::string& key, std::string_view value, Lifetime lifetime) {
  if (lifetime == Lifetime::kLogin) {
    login_values_[key] = value;
    return Store(key, value);
  }
  Undo undo{key, Current(registry_->Find(key), key)};
  if (const auto hidden = after_commit_.find(key); hidden != after_commit_.end()) {
    undo.after_commit = hidden->second;
  }
  if (lifetime == Lifetime::kTransaction) {
    after_commit_.try_emplace(key, undo.value);
  } else {
    after_commit_.erase(key);
  }
  undo_.push_back(std::move(undo));
  Store(key, value);
}

Status Settings::Set(std::string_view name, std::optional<std::string_view> value,
                     Lifetime lifetime) {
  const std::string key = LowerAscii(name);
  const SettingDefinition* definition = registry_->Find(key);
  if (value.value_or("").size() + key.size() > kMaxValueBytes) {
    return SqlError(sqlstate::kProgramLimitExceeded, "parameter value is too long");
  }
  if (undo_.size() >= kMaxChanges) {
    return SqlError(sqlstate::kProgramLimitExceeded,
                    "too many changes of parameters in one transaction");
  }
  if (definition == nullptr) {
    if (!IsCustomName(key)) return UnknownSetting(name);
    if (text_values_.size() >= kMaxTextSettings && !text_values_.contains(key)) {
      return SqlError(sqlstate::kProgramLimitExceeded, "too many custom parameters");
    }
    Change(key, value ? std::string(*value) : ResetValue(nullptr, key), lifetime);
    return OkStatus();
  }
  if (definition->scope <= SettingScope::kServer) {
    return SqlError(
        sqlstate::kCantChangeRuntimeParam, "parameter ", Quoted(definition->name),
        " cannot be changed",
        definition->scope == SettingScope::kServer ? " without restarting the server" : "");
  }
  if (definition->scope == SettingScope::kSuperuser && !superuser_) {
    return SqlError(sqlstate::kInsufficientPrivilege, "permission denied to set parameter ",
                    Quoted(definition->name));
  }
  std::string kept = ResetValue(definition, key);
  if (value) {
    ASSIGN_OR_RETURN(kept,
                     registry_->state_->Validate(*definition, *value, Current(definition, key)));
  } else if (key.starts_with("transaction_") && (definition->flags & kSettingNoReset) != 0) {
    return SqlError(sqlstate::kFeatureNotSupported, "parameter ", Quoted(key), " cannot be reset");
  }
  if (guard_) RETURN_IF_ERROR(guard_(*definition, kept));
  Change(key, kept, lifetime);
  return OkStatus();
}

void Settings::ResetAll() {
  std::vector<std::string> custom_keys;
  for (const auto& [key, value] : text_values_) {
    if (registry_->Find(key) == nullptr) custom_keys.push_back(key);
  }
  for (const std::string& key : custom_keys) {
    Change(key, ResetValue(nullptr, key), Lifetime::kSession);
  }
  for (const SettingRow& row : List()) {
    const SettingDefinition& definition = *row.definition;
    const std::string key = LowerAscii(definition.name);
    if (definition.scope <= SettingScope::kServer || (definition.flags & kSettingNoReset) != 0)
      continue;
    if (row.value != row.reset_value || after_commit_.contains(key)) {
      Change(key, row.reset_value, Lifetime::kSession);
    }
  }
}

void Settings::SetInternal(std::string_view name, std::string_view value) {
  Change(LowerAscii(name), value, Lifetime::kLogin);
}

std::optional<std::string> Settings::Get(std::string_view name) const {
  const std::string key = LowerAscii(name);
  const SettingDefinition* definition = registry_->Find(key);
  if (definition == nullptr && !text_values_.contains(key))
    return registry_->state_->DefaultOf(key);
  return Current(definition, key);
}

StatusOr<std::string> Settings::Show(std::string_view name) const {
  std::optional<std::string> kept = Get(name);
  if (!kept) return UnknownSetting(name);
  const SettingDefinition* definition = registry_->Find(name);
  return definition == nullptr ? *std::move(kept) : DisplaySetting(*definition, *kept);
}

std::vector<SettingRow> Settings::List() const {
  std::vector<SettingRow> rows;
  {
    const std::lock_guard lock(registry_->state_->mutex);
    for (const auto& [key, entry] : registry_->state_->entries) rows.push_back({&entry.definition});
  }
  for (SettingRow& row : rows) {
    const std::string key = LowerAscii(row.definition->name);
    row.value = Current(row.definition, key);
    row.shown = DisplaySetting(*row.definition, row.value);
    row.reset_value = ResetValue(row.definition, key);
  }
  return rows;
}

void Settings::RollbackTo(size_t mark) {
  for (; undo_.size() > mark; undo_.pop_back()) {
    Undo& undo = undo_.back();
    Store(undo.key, undo.value);
    if (undo.after_commit) {
      after_commit_[undo.key] = *std::move(undo.after_commit);
    } else {
      after_commit_.erase(undo.key);
    }
  }
}

void Settings::EndLocalValues() {
  for (const auto& [key, value] : after_commit_) Store(key, value);
  after_commit_.clear();
  undo_.clear();
}

}  // namespace tenon
