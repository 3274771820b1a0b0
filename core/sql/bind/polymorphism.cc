// The two families of polymorphic pseudo-types. All of anyelement's family stand for exactly one
// type or its array; those of anycompatible's for a common type, to which arguments are cast.
#include <vector>

#include "core/sql/bind/coercion.h"
#include "core/sql/bind/overload.h"

namespace tenon::binding {
namespace {

bool IsSimple(Oid declared) {
  return declared == TENON_OID_ANYELEMENT || declared == TENON_OID_ANYARRAY ||
         declared == TENON_OID_ANYNONARRAY || declared == TENON_OID_ANYENUM;
}

bool IsCompatible(Oid declared) {
  return declared == TENON_OID_ANYCOMPATIBLE || declared == TENON_OID_ANYCOMPATIBLEARRAY ||
         declared == TENON_OID_ANYCOMPATIBLENONARRAY;
}

}  // namespace

bool Polymorphism::Involves(Oid declared) { return IsSimple(declared) || IsCompatible(declared); }

bool Polymorphism::Match(std::span<const Oid> declared, std::span<const Oid> actual) {
  return MatchSimpleFamily(declared, actual) && MatchCompatibleFamily(declared, actual);
}

bool Polymorphism::MatchSimpleFamily(std::span<const Oid> declared, std::span<const Oid> actual) {
  bool needs_scalar = false;
  bool needs_enum = false;
  for (size_t i = 0; i < actual.size(); ++i) {
    needs_scalar |= declared[i] == TENON_OID_ANYNONARRAY;
    needs_enum |= declared[i] == TENON_OID_ANYENUM;
    if (!IsSimple(declared[i]) || actual[i] == TENON_OID_UNKNOWN) continue;
    const bool is_array = declared[i] == TENON_OID_ANYARRAY;
    const Oid element = is_array ? context_.ElementOf(actual[i]) : actual[i];
    if (element == kNoOid) return false;
    if (element_ == kNoOid || element_ == element) {
      element_ = element;
      if (is_array) array_ = context_.BaseOf(actual[i]);
    } else if (context_.Erased(element_) == context_.Erased(element)) {
      element_ = context_.Erased(element);
      array_ = kNoOid;
    } else {
      return false;
    }
  }
  if (needs_enum && context_.TypeOf(element_).kind != TypeKind::kEnum) return false;
  return !needs_scalar || element_ == kNoOid || context_.ElementOf(element_) == kNoOid;
}

bool Polymorphism::MatchCompatibleFamily(std::span<const Oid> declared,
                                         std::span<const Oid> actual) {
  std::vector<Oid> elements;
  bool needs_scalar = false;
  for (size_t i = 0; i < actual.size(); ++i) {
    needs_scalar |= declared[i] == TENON_OID_ANYCOMPATIBLENONARRAY;
    if (!IsCompatible(declared[i]) || actual[i] == TENON_OID_UNKNOWN) continue;
    const bool is_array = declared[i] == TENON_OID_ANYCOMPATIBLEARRAY;
    elements.push_back(is_array ? context_.ElementOf(actual[i]) : actual[i]);
    if (elements.back() == kNoOid) return false;
  }
  if (elements.empty()) return true;
  const std::optional<Oid> common = CommonType(context_, elements);
  if (!common) return false;
  compatible_ = *common;
  for (const Oid element : elements) {
    if (!CanCoerce(context_, element, compatible_, CastContext::kImplicit)) return false;
  }
  return !needs_scalar || context_.ElementOf(compatible_) == kNoOid;
}

StatusOr<TypeRef> Polymorphism::Resolve(Oid declared) {
  if (!Involves(declared)) return context_.TypeOf(declared).ref();
  if (IsSimple(declared) && element_ == kNoOid) {
    return SqlError(sqlstate::kDatatypeMismatch,
                    "could not determine polymorphic type because input has type unknown");
  }
  if (declared == TENON_OID_ANYARRAY && array_ != kNoOid) return TypeRef{array_};
  const TypeRef element = context_.TypeOf(IsSimple(declared) ? element_ : compatible_).ref();
  const bool is_array = declared == TENON_OID_ANYARRAY || declared == TENON_OID_ANYCOMPATIBLEARRAY;
  return is_array ? context_.ArrayOf(element) : element;
}

}  // namespace tenon::binding
