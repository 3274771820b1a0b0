#ifndef TENON_CORE_HOST_TYPE_DESCRIPTIONS_H_
#define TENON_CORE_HOST_TYPE_DESCRIPTIONS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/catalog/type.h"
#include "core/runtime/session_context.h"

namespace tenon {

// What the ABI's `describe` has told one session. Nothing is freed during the statement in which it
// was asked for, so no callback that holds a description can lose it.
class TypeDescriptions : public SessionContext::Attachment {
 public:
  const tenon_type_info& Describe(SessionContext& session, Ref<Type> type);

 private:
  struct Description {
    Description(SessionContext& session, Ref<Type> described);

    const Ref<Type> type;
    const std::string name;
    uint64_t settings_version;  // The search path decides whether `name` has a schema.
    std::vector<tenon_member> members;
    std::vector<const tenon_member*> member_pointers;
    tenon_type_info info{};
  };

  absl::flat_hash_map<Oid, std::unique_ptr<Description>> current_;
  std::vector<std::unique_ptr<Description>> replaced_;
  int64_t statement_time_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_HOST_TYPE_DESCRIPTIONS_H_
