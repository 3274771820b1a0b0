// Choosing among functions or operators of one name.
#ifndef TENON_CORE_SQL_BIND_OVERLOAD_H_
#define TENON_CORE_SQL_BIND_OVERLOAD_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/sql/bind/context.h"

namespace tenon::binding {

struct CallForm {
  std::span<const std::string> argument_names;  // Of the last arguments.
  bool variadic = false;                        // The last argument is the whole variadic array.
  int offset = -1;
};

// A kCall of any kind of function, its arguments cast and its defaults filled in. The type of one
// with result columns is their anonymous record. Fails with 42883 or 42725 if there is no choice.
StatusOr<ExprPtr> CallFunction(Context& context, std::string_view name, ExprList args,
                               const CallForm& form = {});

// `left` is null for a prefix operator.
StatusOr<ExprPtr> CallOperator(Context& context, std::string_view name, ExprPtr left, ExprPtr right,
                               int offset = -1);

// What the pseudo-types of one call stand for. See polymorphism.cc.
class Polymorphism {
 public:
  explicit Polymorphism(Context& context) : context_(context) {}

  static bool Involves(Oid declared);

  // Takes in the arguments. False if they contradict each other.
  bool Match(std::span<const Oid> declared, std::span<const Oid> actual);

  // The type that `declared` stands for, which is itself unless it is polymorphic.
  StatusOr<TypeRef> Resolve(Oid declared);

 private:
  bool MatchSimpleFamily(std::span<const Oid> declared, std::span<const Oid> actual);
  bool MatchCompatibleFamily(std::span<const Oid> declared, std::span<const Oid> actual);

  Context& context_;
  Oid element_ = kNoOid;
  Oid array_ = kNoOid;
  Oid compatible_ = TENON_OID_TEXT;
};

}  // namespace tenon::binding

#endif  // TENON_CORE_SQL_BIND_OVERLOAD_H_
