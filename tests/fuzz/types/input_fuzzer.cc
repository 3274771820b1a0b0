// Feeds text or binary input to each built-in type and its array type. Input must fail cleanly or
// give a value that survives a trip through text, through the binary format and through its key.
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>
#include <vector>

#include "core/base/interrupt.h"
#include "core/base/settings.h"
#include "core/base/utf8.h"
#include "core/catalog/registry.h"
#include "core/host/host_tables.h"
#include "core/host/plugin_host.h"
#include "core/index/index_registry.h"
#include "core/runtime/type_operations.h"

namespace tenon {
namespace {

void Require(bool condition, std::string_view what) {
  if (condition) return;
  std::cerr << "violated: " << what << '\n';
  std::abort();
}

// The builtins plugin in a session without a database.
class Harness {
 public:
  Harness() {
    Require(plugins_.LoadLinked(*tenon_plugin_entry(&host_)).ok(), "the plugin loads");
    for (const Ref<Type>& type : registry_.types()) {
      if (KeyTraitsOf(session_, type->oid).has_key && type->kind != TypeKind::kPseudo)
        types_.push_back(type->ref());
    }
  }

  void Check(uint8_t choice, bool binary, std::string_view input) {
    if (!binary && !IsValidText(input)) return;
    const TypeRef type = types_[choice % types_.size()];
    const StatusOr<Value> value = Apply(binary ? TypeOperation::kReceive : TypeOperation::kInput,
                                        type, Value::FromRaw(input));
    if (!value.ok())
      return Require(!HasSqlState(value.status(), sqlstate::kInternalError),
                     "errors are not internal");

    // As in PostgreSQL, a POSIX zone such as "a19" gives a timetz an offset that no input accepts.
    const Value sent = MustApply(TypeOperation::kSend, type, *value);
    if (HasSqlState(Apply(TypeOperation::kReceive, type, sent).status(), "22009")) return;

    CheckTrip(type, *value, TypeOperation::kSend, TypeOperation::kReceive);
    // PostgreSQL's binary formats admit a few dates and offsets that its text formats do not.
    if (!binary) CheckTrip(type, *value, TypeOperation::kOutput, TypeOperation::kInput);
    if (KeyTraitsOf(session_, type.oid).lossless) {
      CheckTrip(type, *value, TypeOperation::kKey, TypeOperation::kFromKey);
    }
  }

 private:
  StatusOr<Value> Apply(TypeOperation operation, TypeRef type, const Value& value) {
    ASSIGN_OR_RETURN(VectorCall call, OpenTypeOperation(session_, operation, type, 1));
    return call.Apply(value);
  }

  Value MustApply(TypeOperation operation, TypeRef type, const Value& value) {
    StatusOr<Value> result = Apply(operation, type, value);
    Require(result.ok(), result.status().ToString());
    return *std::move(result);
  }

  void CheckTrip(TypeRef type, const Value& value, TypeOperation there, TypeOperation back) {
    const Value returned = MustApply(back, type, MustApply(there, type, value));
    for (const TypeOperation view : {TypeOperation::kKey, TypeOperation::kOutput}) {
      Require(MustApply(view, type, returned) == MustApply(view, type, value),
              "the value is unchanged");
    }
  }

  const tenon_host host_{.size = sizeof host_,
                         .abi_version = TENON_ABI_VERSION,
                         .session = &SessionApi(),
                         .types = &TypeApi(),
                         .functions = &FunctionApi(),
                         .runtime = &RuntimeApi()};
  Registry registry_;
  IndexRegistry indexes_;
  SettingRegistry setting_registry_;
  const ServerContext server_{.registry = &registry_, .indexes = &indexes_};
  PluginHost plugins_{server_,           registry_, indexes_,
                      setting_registry_, "",        [](const PluginOffer&) { return OkStatus(); }};
  Settings settings_{setting_registry_};
  Interrupt interrupt_;
  SessionContext session_{server_, settings_, interrupt_};
  std::vector<TypeRef> types_;
};

}  // namespace
}  // namespace tenon

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static tenon::Harness harness;
  if (size == 0) return 0;
  harness.Check(data[0] / 2, data[0] % 2 == 1, {reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
