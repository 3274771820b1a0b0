// The steps are those of the chapter "Type Conversion" in PostgreSQL's manual.
#include "core/sql/bind/overload.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/registry.h"
#include "core/sql/bind/coercion.h"

namespace tenon::binding {
namespace {

constexpr char kStringCategory = 'S';

struct Candidate {
  const Function* function = nullptr;
  std::vector<Oid> types;          // What it declares for each argument of the call.
  std::vector<size_t> parameters;  // Which parameter each argument is for.
  bool spreads = false;            // Its variadic parameter takes several arguments.
};
using Candidates = std::vector<Candidate>;

Oid VariadicElement(Context& context, Oid declared) {
  if (declared == TENON_OID_ANYARRAY) return TENON_OID_ANYELEMENT;
  if (declared == TENON_OID_ANYCOMPATIBLEARRAY) return TENON_OID_ANYCOMPATIBLE;
  return declared == TENON_OID_ANY ? declared : context.ElementOf(declared);
}

// Pairs arguments with parameters, whatever their types.
std::optional<Candidate> Arrange(Context& context, const Function& function, size_t count,
                                 const CallForm& form) {
  const std::vector<Parameter>& parameters = function.parameters;
  Candidate candidate{&function};
  candidate.spreads = function.variadic && !form.variadic && count >= parameters.size();
  if (candidate.spreads ? !form.argument_names.empty() : count > parameters.size()) {
    return std::nullopt;
  }
  if (count < parameters.size() && !parameters.back().has_default) return std::nullopt;
  const size_t positional = count - form.argument_names.size();
  for (size_t i = 0; i < count; ++i) {
    size_t position = std::min(i, parameters.size() - 1);
    if (i >= positional) {
      position = positional;
      while (position < parameters.size() &&
             parameters[position].name != form.argument_names[i - positional]) {
        ++position;
      }
      if (position == parameters.size()) return std::nullopt;
    }
    const bool is_spread = candidate.spreads && position + 1 == parameters.size();
    const Oid declared = parameters[position].type;
    candidate.parameters.push_back(position);
    candidate.types.push_back(is_spread ? VariadicElement(context, declared) : declared);
  }
  for (size_t position = positional; position < parameters.size(); ++position) {
    if (!parameters[position].has_default &&
        std::count(candidate.parameters.begin(), candidate.parameters.end(), position) == 0) {
      return std::nullopt;
    }
  }
  return candidate;
}

bool Accepts(Context& context, const Candidate& candidate, std::span<const Oid> actual) {
  bool is_polymorphic = false;
  for (size_t i = 0; i < actual.size(); ++i) {
    const Oid declared = candidate.types[i];
    if (Polymorphism::Involves(declared)) {
      is_polymorphic = true;
    } else if (declared != TENON_OID_ANY &&
               !CanCoerce(context, actual[i], declared, CastContext::kImplicit)) {
      return false;
    }
  }
  return !is_polymorphic || Polymorphism(context).Match(candidate.types, actual);
}

// Keeps the candidates for which most argument positions are `good`.
template <typename Good>
void KeepBest(Candidates& candidates, Good good) {
  const auto score = [&](const Candidate& candidate) {
    int count = 0;
    for (size_t i = 0; i < candidate.types.size(); ++i)
      count += good(i, candidate.types[i]) ? 1 : 0;
    return count;
  };
  int best = 0;
  for (const Candidate& candidate : candidates) best = std::max(best, score(candidate));
  std::erase_if(candidates, [&](const Candidate& candidate) { return score(candidate) < best; });
}

// An untyped argument leans to the string category, or else to the one that all candidates share;
// and within that to a preferred type.
void NarrowByUntyped(Context& context, Candidates& candidates, std::span<const Oid> actual) {
  Candidates kept = candidates;
  for (size_t i = 0; i < actual.size(); ++i) {
    if (actual[i] != TENON_OID_UNKNOWN) continue;
    const auto type_of = [&](const Candidate& candidate) -> const Type& {
      return context.TypeOf(candidate.types[i]);
    };
    const auto any = [&](auto test) {
      return std::any_of(candidates.begin(), candidates.end(), test);
    };
    char category = kStringCategory;
    if (!any([&](const Candidate& each) { return type_of(each).category == category; })) {
      category = type_of(candidates[0]).category;
      if (any([&](const Candidate& each) { return type_of(each).category != category; })) return;
    }
    const bool has_preferred = any([&](const Candidate& each) {
      return type_of(each).category == category && type_of(each).is_preferred();
    });
    std::erase_if(kept, [&](const Candidate& each) {
      return type_of(each).category != category || (has_preferred && !type_of(each).is_preferred());
    });
  }
  if (!kept.empty()) candidates = std::move(kept);
}

// If the typed arguments are all of one type, the untyped ones may be too.
void NarrowByKnownType(Context& context, Candidates& candidates, std::span<const Oid> actual) {
  Oid known = TENON_OID_UNKNOWN;
  for (const Oid type : actual) {
    if (type == TENON_OID_UNKNOWN) continue;
    if (known != TENON_OID_UNKNOWN && known != type) return;
    known = type;
  }
  const std::vector<Oid> assumed(actual.size(), known);
  Candidates kept = candidates;
  std::erase_if(kept, [&](const Candidate& each) { return !Accepts(context, each, assumed); });
  if (kept.size() == 1) candidates = std::move(kept);
}

void Narrow(Context& context, Candidates& candidates, std::vector<Oid> actual) {
  std::erase_if(candidates, [&](const Candidate& each) { return !Accepts(context, each, actual); });
  if (candidates.size() <= 1) return;
  for (Oid& type : actual) type = context.Erased(context.BaseOf(type));
  KeepBest(candidates, [&](size_t i, Oid declared) { return declared == actual[i]; });
  KeepBest(candidates, [&](size_t i, Oid declared) {
    const Type& type = context.TypeOf(declared);
    return declared == actual[i] ||
           (type.is_preferred() && type.category == context.TypeOf(actual[i]).category);
  });
  if (candidates.size() > 1) NarrowByUntyped(context, candidates, actual);
  if (candidates.size() > 1) NarrowByKnownType(context, candidates, actual);
  // Of those that differ only in being variadic, the plain one wins.
  if (candidates.size() == 2 && candidates[0].types == candidates[1].types) {
    std::erase_if(candidates, [](const Candidate& each) { return each.spreads; });
  }
}

const Function* FindExact(std::span<const Function* const> functions, std::span<const Oid> types) {
  for (const Function* function : functions) {
    if (!function->variadic &&
        std::equal(types.begin(), types.end(), function->parameters.begin(),
                   function->parameters.end(),
                   [](Oid type, const Parameter& parameter) { return type == parameter.type; })) {
      return function;
    }
  }
  return nullptr;
}

// The best candidates: one, unless the call is undefined or ambiguous.
Candidates Choose(Context& context, std::string_view name, const std::vector<Oid>& actual,
                  const CallForm& form, bool is_operator) {
  const auto functions = context.catalog.registry().FindFunctions(name);
  if (form.argument_names.empty() && !form.variadic) {
    std::vector<Oid> exact = actual;
    const auto untyped = std::find(exact.begin(), exact.end(), TENON_OID_UNKNOWN);
    if (is_operator && exact.size() == 2 && untyped != exact.end()) {
      exact.assign(2, context.BaseOf(exact[untyped == exact.begin() ? 1 : 0]));
    }
    if (const Function* function = FindExact(functions, exact)) {
      return {*Arrange(context, *function, actual.size(), form)};
    }
  }
  Candidates candidates;
  for (const Function* function : functions) {
    std::optional<Candidate> candidate = Arrange(context, *function, actual.size(), form);
    if (candidate) candidates.push_back(*std::move(candidate));
  }
  Narrow(context, candidates, actual);
  return candidates;
}

StatusOr<ExprPtr> CastArgument(Context& context, const ExprPtr& arg, Oid declared,
                               Polymorphism& polymorphism, const Function& function) {
  if (declared == TENON_OID_ANY) {
    return function.name == "pg_typeof" ? arg : TextIfUntyped(context, arg);
  }
  if (declared == TENON_OID_RECORD && !IsUntyped(arg)) return WithoutDomain(context, arg);
  ASSIGN_OR_RETURN(const TypeRef type, polymorphism.Resolve(declared));
  return Coerce(context, arg, type);
}

StatusOr<TypeRef> ResultType(Context& context, const Function& function,
                             Polymorphism& polymorphism) {
  if (function.result_columns.empty()) return polymorphism.Resolve(function.result_type);
  std::vector<Field> fields;
  for (const Parameter& column : function.result_columns) {
    ASSIGN_OR_RETURN(const TypeRef type, polymorphism.Resolve(column.type));
    fields.push_back({column.name, type});
  }
  return fields.size() == 1 ? fields[0].type : context.RecordType(fields);
}

StatusOr<ExprPtr> DefaultArgument(Context& context, const Parameter& parameter,
                                  Polymorphism& polymorphism) {
  ASSIGN_OR_RETURN(const TypeRef type, polymorphism.Resolve(parameter.type));
  if (!parameter.default_text) return MakeNull(type);
  return Coerce(context, MakeConstant(kUnknownType, Value::FromRaw(*parameter.default_text)), type);
}

StatusOr<ExprPtr> BuildCall(Context& context, const Candidate& candidate, const ExprList& args,
                            std::span<const Oid> actual, const CallForm& form) {
  const Function& function = *candidate.function;
  context.UsePluginOf(function);
  Polymorphism polymorphism(context);
  polymorphism.Match(candidate.types, actual);
  ExprList arranged(std::max(function.parameters.size(), args.size()));
  for (size_t i = 0; i < args.size(); ++i) {
    ASSIGN_OR_RETURN(arranged[candidate.spreads ? i : candidate.parameters[i]],
                     CastArgument(context, args[i], candidate.types[i], polymorphism, function));
  }
  for (size_t i = 0; i < arranged.size(); ++i) {
    if (arranged[i] != nullptr) continue;
    ASSIGN_OR_RETURN(arranged[i], DefaultArgument(context, function.parameters[i], polymorphism));
  }
  uint32_t site_flags = 0;
  if (function.variadic && function.parameters.back().type == TENON_OID_ANY && form.variadic) {
    if (context.ElementOf(actual.back()) == kNoOid) {
      return SqlError(sqlstate::kDatatypeMismatch, "VARIADIC argument must be an array");
    }
    arranged.back() = WithoutDomain(context, arranged.back());
    site_flags = TENON_SITE_VARIADIC_ARRAY;
  } else if (candidate.spreads && function.parameters.back().type != TENON_OID_ANY) {
    ASSIGN_OR_RETURN(const TypeRef array, polymorphism.Resolve(function.parameters.back().type));
    const auto first = arranged.begin() + static_cast<ptrdiff_t>(function.parameters.size() - 1);
    *first = MakeExpr(ExprKind::kArray, array, ExprList(first, arranged.end()));
    arranged.resize(function.parameters.size());
  }
  ASSIGN_OR_RETURN(const TypeRef type, ResultType(context, function, polymorphism));
  return Finish({.kind = ExprKind::kCall,
                 .type = type,
                 .site_flags = site_flags,
                 .offset = form.offset,
                 .args = std::move(arranged),
                 .function = &function});
}

std::vector<Oid> TypesOf(const ExprList& args) {
  std::vector<Oid> types;
  types.reserve(args.size());
  for (const ExprPtr& arg : args) types.push_back(arg->type.oid);
  return types;
}

}  // namespace

StatusOr<ExprPtr> CallFunction(Context& context, std::string_view name, ExprList args,
                               const CallForm& form) {
  const std::vector<Oid> actual = TypesOf(args);
  const Candidates candidates = Choose(context, name, actual, form, /*is_operator=*/false);
  if (candidates.size() == 1)
    return At(form.offset, BuildCall(context, candidates[0], args, actual, form));
  std::string signature;
  for (const Oid type : actual)
    Append(signature, signature.empty() ? "" : ", ", context.TypeName(type));
  if (candidates.empty()) {
    return SqlError(sqlstate::kUndefinedFunction, "function ", name, "(", signature,
                    ") does not exist")
        .Hint(
            "No function matches the given name and argument types. "
            "You might need to add explicit type casts.")
        .At(form.offset);
  }
  return SqlError(sqlstate::kAmbiguousFunction, "function ", name, "(", signature,
                  ") is not unique")
      .Hint(
          "Could not choose a best candidate function. You might need to add explicit type casts.")
      .At(form.offset);
}

StatusOr<ExprPtr> CallOperator(Context& context, std::string_view name, ExprPtr left, ExprPtr right,
                               int offset) {
  ExprList args = left == nullptr ? ExprList{right} : ExprList{left, right};
  // An operand that is compared several times keeps the type that it got the first time.
  for (ExprPtr& arg : args) arg = context.WithInferredType(arg);
  const std::vector<Oid> actual = TypesOf(args);
  const CallForm form{.offset = offset};
  const Candidates candidates = Choose(context, name, actual, form, /*is_operator=*/true);
  if (candidates.size() == 1)
    return At(offset, BuildCall(context, candidates[0], args, actual, form));
  const std::string signature = Cat(left == nullptr ? "" : context.TypeName(actual[0]) + " ", name,
                                    " ", context.TypeName(actual.back()));
  if (candidates.empty()) {
    return SqlError(sqlstate::kUndefinedFunction, "operator does not exist: ", signature)
        .Hint(
            "No operator matches the given name and argument types. "
            "You might need to add explicit type casts.")
        .At(offset);
  }
  return SqlError(sqlstate::kAmbiguousFunction, "operator is not unique: ", signature)
      .Hint(
          "Could not choose a best candidate operator. You might need to add explicit type casts.")
      .At(offset);
}

}  // namespace tenon::binding
