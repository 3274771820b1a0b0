// Functions about the session: who and where it is, its settings, its transaction and its
// advisory locks.
#include "absl/strings/match.h"
#include "core/system/system_table.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

std::string NameOrNull(Call& call, Oid oid) {
  const Ref<CatalogObject> object = CatalogOf(call).FindObject(oid);
  return ValueOrNull(call, object ? std::optional(object->name) : std::nullopt);
}

std::string CurrentUser(Call& call) { return NameOrNull(call, CatalogOf(call).role()); }
std::string SessionUser(Call& call) { return NameOrNull(call, SessionOf(call).login_role); }
std::string CurrentDatabase(Call& call) { return NameOrNull(call, CatalogOf(call).database()); }

std::string CurrentSchema(Call& call) {
  const std::vector<Oid> path = CatalogOf(call).SearchPath(false);
  return NameOrNull(call, path.empty() ? kNoOid : path.front());
}

std::string CurrentSchemas(Call& call, bool implicit) {
  std::vector<std::string> names;
  for (const Oid schema : CatalogOf(call).SearchPath(implicit))
    names.push_back(CatalogOf(call).SchemaName(schema));
  return TextArray(names, TENON_OID_NAME);
}

Oid TempSchema(Call& call) { return CatalogOf(call).temp_schema(); }

bool IsOtherTempSchema(Call& call, Oid oid) {
  const Ref<Schema> schema = CatalogOf(call).Find<Schema>(oid);
  return schema && schema->temporary && oid != TempSchema(call);
}

int32_t ProcessId(Call& call) { return SessionOf(call).process_id; }

std::string Version(Call& call) {
  const std::string version = SessionOf(call).settings().Get("server_version").value_or("");
  return Cat("PostgreSQL ", version, version.find("Tenon") == std::string::npos ? " (Tenon)" : "",
             " on x86_64-pc-linux-gnu, 64-bit");
}

std::string CurrentSetting(Call& call, std::string_view name, bool missing_ok) {
  StatusOr<std::string> value = SessionOf(call).settings().Show(name);
  if (!value.ok() && missing_ok) return ValueOrNull<std::string>(call, std::nullopt);
  return ValueOrAbort(call, std::move(value));
}

std::string SetConfig(Call& call, std::optional<std::string_view> name,
                      std::optional<std::string_view> value, std::optional<bool> is_local) {
  Settings& settings = SessionOf(call).settings();
  const Status set = name ? settings.Set(*name, value,
                                         is_local == true ? Settings::Lifetime::kTransaction
                                                          : Settings::Lifetime::kSession)
                          : SqlError(sqlstate::kNullValueNotAllowed, "SET requires parameter name");
  return ValueOrAbort(call, set.ok() ? settings.Show(*name) : set);
}

int64_t TransactionId(Call& call) {
  return static_cast<int64_t>(ValueOrAbort(call, SessionOf(call).transaction().TopId()));
}

int64_t TransactionIdIfAssigned(Call& call) {
  if (!SessionOf(call).transaction().has_id()) return call.Null();
  return TransactionId(call);
}

struct AdvisoryKind {
  LockMode mode;
  LockScope scope;
};

LockTag AdvisoryTag(Call& call) {
  const Oid database = CatalogOf(call).database();
  if (call.site().arg_count == 1)
    return LockTag::Advisory(database, ValueAt<int64_t>(call.arg(0), call.row()));
  return LockTag::Advisory(database, ValueAt<int32_t>(call.arg(0), call.row()),
                           ValueAt<int32_t>(call.arg(1), call.row()));
}

const AdvisoryKind& KindOf(Call& call) {
  return *static_cast<const AdvisoryKind*>(call.site().data);
}

uint8_t AdvisoryLock(Call& call) {
  const Status locked =
      SessionOf(call).transaction().Lock(AdvisoryTag(call), KindOf(call).mode, KindOf(call).scope);
  if (!locked.ok()) Abort(call, locked);
  return 0;
}

bool TryAdvisoryLock(Call& call) {
  return SessionOf(call).transaction().TryLock(AdvisoryTag(call), KindOf(call).mode,
                                               KindOf(call).scope);
}

bool AdvisoryUnlock(Call& call) {
  if (SessionOf(call).transaction().UnlockSession(AdvisoryTag(call), KindOf(call).mode))
    return true;
  SessionOf(call).Notify(MessageLevel::kWarning,
                         SqlError(sqlstate::kWarning, "you don't own a lock of type ",
                                  LockModeName(KindOf(call).mode)));
  return false;
}

uint8_t AdvisoryUnlockAll(Call& call) {
  SessionOf(call).transaction().UnlockSessionAdvisory();
  return 0;
}

void AddAdvisoryFunctions(Registrar& registrar) {
  static constexpr AdvisoryKind kKinds[] = {{LockMode::kExclusive, LockScope::kSession},
                                            {LockMode::kShare, LockScope::kSession},
                                            {LockMode::kExclusive, LockScope::kTransaction},
                                            {LockMode::kShare, LockScope::kTransaction}};
  for (const AdvisoryKind& kind : kKinds) {
    const bool of_session = kind.scope == LockScope::kSession;
    const auto add = [&](std::string_view stem, std::string_view result, tenon_kernel kernel) {
      const std::string name = Cat(stem, kind.mode == LockMode::kShare ? "_shared" : "");
      for (const char* parameters : {"(int8) -> ", "(int4, int4) -> "}) {
        registrar.Add(
            ScalarRow{name.c_str(), Cat(parameters, result).c_str(), kVolatile, kernel, &kind});
      }
    };
    add(of_session ? "pg_advisory_lock" : "pg_advisory_xact_lock", "void", Kernel<AdvisoryLock>);
    add(of_session ? "pg_try_advisory_lock" : "pg_try_advisory_xact_lock", "bool",
        Kernel<TryAdvisoryLock>);
    if (of_session) add("pg_advisory_unlock", "bool", Kernel<AdvisoryUnlock>);
  }
}

// There is one encoding, and no standby.
constexpr int32_t kUtf8 = 6;
std::string EncodingName() { return "UTF8"; }
std::string EncodingToName(int32_t encoding) { return encoding == kUtf8 ? EncodingName() : ""; }
int32_t EncodingFromName(std::string_view name) {
  return absl::EqualsIgnoreCase({name.data(), name.size()}, EncodingName()) ? kUtf8 : -1;
}
bool IsInRecovery() { return false; }

constexpr ScalarRow kFunctions[] = {
    {"current_user", "() -> name", kStable, Kernel<CurrentUser>},
    {"session_user", "() -> name", kStable, Kernel<SessionUser>},
    {"current_database", "() -> name", kStable, Kernel<CurrentDatabase>},
    {"current_schema", "() -> name", kStable, Kernel<CurrentSchema>},
    {"current_schemas", "(bool) -> name[]", kStable, Kernel<CurrentSchemas>},
    {"pg_my_temp_schema", "() -> oid", kStable, Kernel<TempSchema>},
    {"pg_is_other_temp_schema", "(oid) -> bool", kStable, Kernel<IsOtherTempSchema>},
    {"pg_backend_pid", "() -> int4", kStable, Kernel<ProcessId>},
    {"version", "() -> text", kStable, Kernel<Version>},
    {"current_setting", "(text, missing_ok bool = 'false') -> text", kStable,
     Kernel<CurrentSetting>},
    {"set_config", "(text, text, bool) -> text", kVolatile | kTakesNulls, Kernel<SetConfig>},
    {"txid_current", "() -> int8", kVolatile, Kernel<TransactionId>},
    {"txid_current_if_assigned", "() -> int8", kVolatile, Kernel<TransactionIdIfAssigned>},
    {"pg_advisory_unlock_all", "() -> void", kVolatile, Kernel<AdvisoryUnlockAll>},
    {"getdatabaseencoding", "() -> name", kStable, Kernel<EncodingName>},
    {"pg_client_encoding", "() -> name", kStable, Kernel<EncodingName>},
    {"pg_encoding_to_char", "(int4) -> name", kStable, Kernel<EncodingToName>},
    {"pg_char_to_encoding", "(name) -> int4", kStable, Kernel<EncodingFromName>},
    {"pg_is_in_recovery", "() -> bool", kStable, Kernel<IsInRecovery>},
};

}  // namespace

void RegisterSessionFunctions(Registrar& registrar) {
  registrar.Add(kFunctions);
  AddAdvisoryFunctions(registrar);
}

}  // namespace tenon
