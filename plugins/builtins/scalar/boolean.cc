// bool and its aggregates.
#include "plugins/builtins/common/ascii.h"
#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/common/wire.h"
#include "plugins/builtins/topics.h"
#include "plugins/lib/hash/value_hash.h"

namespace tenon::builtins {
namespace {

bool Input(Call& call, std::string_view text) {
  const std::string_view word = TrimSpaces(text);
  const auto abbreviates = [&](std::string_view whole, size_t shortest = 1) {
    return word.size() >= shortest && EqualsIgnoringCase(word, whole.substr(0, word.size()));
  };
  if (abbreviates("true") || abbreviates("yes") || abbreviates("on", 2) || word == "1") return true;
  if (abbreviates("false") || abbreviates("no") || abbreviates("off", 2) || word == "0")
    return false;
  return BadSyntax(call, "boolean", text);
}

Bytes Output(bool value) { return MakeBytes(value ? "t" : "f"); }
Bytes ToText(bool value) { return MakeBytes(value ? "true" : "false"); }
bool Receive(Call& call, std::string_view bytes) { return ReceiveFixed<uint8_t>(call, bytes) != 0; }
int32_t ToInt4(bool value) { return value ? 1 : 0; }
bool FromInt4(int32_t value) { return value != 0; }

struct Truths {
  void Add(bool value) { (value ? any_true : any_false) = true; }
  void Merge(const Truths& other) {
    any_true |= other.any_true;
    any_false |= other.any_false;
  }
  bool All(Call& call) const {
    if (!any_true && !any_false) return call.Null();
    return !any_false;
  }
  bool Any(Call& call) const {
    if (!any_true && !any_false) return call.Null();
    return any_true;
  }

  bool any_true;
  bool any_false;
};

constexpr AggregateRow kAggregates[] = {
    {"bool_and", "(bool) -> bool", kImmutable, Aggregate<&Truths::All>},
    {"every", "(bool) -> bool", kImmutable, Aggregate<&Truths::All>},
    {"bool_or", "(bool) -> bool", kImmutable, Aggregate<&Truths::Any>},
};

}  // namespace

void RegisterBoolean(Registrar& registrar) {
  registrar.Add(tenon_type{.flags = TENON_TYPE_PREFERRED | TENON_TYPE_BITWISE_EQUAL,
                           .name = "bool",
                           .sql_name = "boolean",
                           .oid = TENON_OID_BOOL,
                           .array_oid = 1000,
                           .width = 1,
                           .category = 'B',
                           .input = Kernel<Input>,
                           .output = Kernel<Output>,
                           .receive = Kernel<Receive>,
                           .send = Kernel<SendFixed<uint8_t>>,
                           .key = Kernel<SendFixed<uint8_t>>,
                           .from_key = Kernel<Receive>,
                           .key_length = FixedKeyLength<1>,
                           .hash = Kernel<hash::Integer<bool>>});
  AddComparisons<NaturalOrdering<uint8_t>>(registrar, "bool", "bool");
  AddCast(registrar, "bool", "int4", kExplicitCast | kNeverFails, Kernel<ToInt4>);
  AddCast(registrar, "int4", "bool", kExplicitCast | kNeverFails, Kernel<FromInt4>);
  for (const char* type : {"text", "varchar", "bpchar"}) {
    AddCast(registrar, "bool", type, kAssignmentCast | kNeverFails, Kernel<ToText>);
  }
  registrar.Add(kAggregates);
}

}  // namespace tenon::builtins
