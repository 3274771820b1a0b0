// Containment and existence.
#include <cstdint>
#include <string_view>

#include "plugins/sqljson/support.h"
#include "tenon/array.h"

namespace tenon::sqljson {
namespace {

bool ContainsRight(Call& call, std::string_view left, std::string_view right) {
  return Contains(Json(left), Json(right), [&call] { return call.CheckInterrupt(); });
}
bool ContainsLeft(Call& call, std::string_view left, std::string_view right) {
  return ContainsRight(call, right, left);
}

// As a key, a string element, or the whole value.
bool Exists(std::string_view stored, std::string_view text) {
  const Json json(stored);
  if (json.is(Kind::kObject)) return json.Find(text).has_value();
  const auto matches = [&](Json value) {
    return value.is(Kind::kString) && value.string() == text;
  };
  for (Json::Cursor element(json); json.is(Kind::kArray) && element.Next();) {
    if (matches(element.value())) return true;
  }
  return matches(json);
}

template <bool kAll>
bool Exist(Call& call, std::string_view stored, std::string_view array) {
  const ArrayView texts(array);
  for (uint32_t i = 0; i < texts.size(); ++i) {
    if (!texts.IsNull(i) && Exists(stored, texts.Raw(i)) != kAll) return !kAll;
    if (i % 64 == 63 && !call.CheckInterrupt()) return false;
  }
  return kAll;
}

constexpr ScalarRow kFunctions[] = {
    {"@>", "(jsonb, jsonb) -> bool", kNeverFails, Kernel<ContainsRight>},
    {"<@", "(jsonb, jsonb) -> bool", kNeverFails, Kernel<ContainsLeft>},
    {"?", "(jsonb, text) -> bool", kNeverFails, Kernel<Exists>},
    {"?|", "(jsonb, text[]) -> bool", kNeverFails, Kernel<Exist<false>>},
    {"?&", "(jsonb, text[]) -> bool", kNeverFails, Kernel<Exist<true>>},
    {"jsonb_contains", "(jsonb, jsonb) -> bool", kNeverFails, Kernel<ContainsRight>},
    {"jsonb_contained", "(jsonb, jsonb) -> bool", kNeverFails, Kernel<ContainsLeft>},
    {"jsonb_exists", "(jsonb, text) -> bool", kNeverFails, Kernel<Exists>},
    {"jsonb_exists_any", "(jsonb, text[]) -> bool", kNeverFails, Kernel<Exist<false>>},
    {"jsonb_exists_all", "(jsonb, text[]) -> bool", kNeverFails, Kernel<Exist<true>>},
};

}  // namespace

void RegisterPredicates(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::sqljson
