#ifndef TENON_CORE_PLAN_KEY_MAKER_H_
#define TENON_CORE_PLAN_KEY_MAKER_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/base/value.h"
#include "core/runtime/key_encoder.h"

namespace tenon {

class SessionContext;

// The ascending keys of single values, as a KeyEncoder makes them; but NULL is the empty string.
class KeyMaker {
 public:
  explicit KeyMaker(SessionContext& session) : session_(session) {}

  // Appends the key of row 0, or with `elements` one for each element of that array.
  Status Append(TypeRef type, const Vector& value, bool elements, std::vector<std::string>& keys);

 private:
  StatusOr<KeyEncoder*> EncoderFor(TypeRef type);

  SessionContext& session_;
  std::vector<std::pair<Oid, KeyEncoder>> encoders_;
};

}  // namespace tenon

#endif  // TENON_CORE_PLAN_KEY_MAKER_H_
