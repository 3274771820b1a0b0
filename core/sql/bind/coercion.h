// Casts and common types. An untyped literal is a kConstant of type `unknown` until it is cast.
#ifndef TENON_CORE_SQL_BIND_COERCION_H_
#define TENON_CORE_SQL_BIND_COERCION_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/sql/bind/context.h"

namespace tenon::binding {

inline constexpr Oid kRegclassOid = 2205;

inline bool IsUntyped(const ExprPtr& expr) { return expr->type.oid == TENON_OID_UNKNOWN; }

bool CanCoerce(Context& context, Oid from, Oid to, CastContext cast_context);

// With the typmod and a domain's checks. 42846 if there is no such cast.
StatusOr<ExprPtr> Coerce(Context& context, const ExprPtr& expr, TypeRef to,
                         CastContext cast_context = CastContext::kImplicit);

// An assignment cast, or 42804: `what` ("column \"a\"") is of type ... but expression is ...
StatusOr<ExprPtr> Assign(Context& context, const ExprPtr& expr, TypeRef to, std::string_view what);

// An assignment cast, or 42804: argument of `construct` must be type ...
StatusOr<ExprPtr> RequireType(Context& context, const ExprPtr& expr, TypeRef to,
                              std::string_view construct);

StatusOr<ExprPtr> TextIfUntyped(Context& context, const ExprPtr& expr);
ExprPtr Relabel(const ExprPtr& expr, TypeRef to);
ExprPtr WithoutDomain(Context& context, const ExprPtr& expr);

// The type that UNION, CASE and their like choose; text if all are untyped. Null if the types
// are of different categories, and then `mismatch` is the first that differs.
std::optional<Oid> CommonType(Context& context, std::span<const Oid> types,
                              size_t* mismatch = nullptr);

// Casts `exprs` to their common type, with the typmod that all share, and gives that type.
StatusOr<TypeRef> Unify(Context& context, ExprList& exprs, std::string_view construct);

// 42883 unless values of the type can be sorted and grouped. `need` is "ordering" or "equality".
Status RequireKey(Context& context, const ExprPtr& expr, std::string_view need);

StatusOr<TypeRef> ResolveType(Context& context, const ast::TypeName& name);

// `whole`, which may contain each of `parts` several times, as a kLet that evaluates each once.
// `spelling` and `lazy_args` are as in Expr, and number the parts.
ExprPtr Share(Context& context, const ExprPtr& whole, ExprList parts, std::string spelling = {},
              uint64_t lazy_args = 0);

// Whether evaluating `expr` twice is both harmless and cheap enough.
bool CanRepeat(const ExprPtr& expr);

// `expr` at an offset, or in another notation.
ExprPtr Located(const ExprPtr& expr, int offset);
ExprPtr Noted(const ExprPtr& expr, Notation notation);

ExprPtr TextConstant(std::string_view text);
ExprPtr Int4Constant(int32_t value);

}  // namespace tenon::binding

#endif  // TENON_CORE_SQL_BIND_COERCION_H_
