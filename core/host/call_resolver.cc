// Resolves plugins' requests by name with the binder, over variables in place of arguments.
#include <utility>

#include "core/host/plugin_host.h"
#include "core/sql/bind/binder.h"
#include "core/sql/tree/program.h"

namespace tenon {
namespace {

class BindingResolver final : public CallResolver {
 public:
  StatusOr<std::unique_ptr<FunctionCall>> OpenFunction(
      SessionContext& session, std::string_view name,
      std::span<const TypeRef> args) const override {
    ExprList variables;
    for (const TypeRef& type : args)
      variables.push_back(MakeVariable(static_cast<uint32_t>(variables.size()), type));
    ASSIGN_OR_RETURN(const ExprPtr call, ResolveCall(session, name, std::move(variables)));
    return OpenBody(session, call, args);
  }

  StatusOr<std::unique_ptr<FunctionCall>> OpenCast(SessionContext& session, TypeRef from,
                                                   TypeRef to, CastContext context) const override {
    ASSIGN_OR_RETURN(const ExprPtr cast,
                     CoerceExpression(session, MakeVariable(0, from), to, context));
    return OpenBody(session, cast, {&from, 1});
  }

  StatusOr<TypeRef> ParseTypeName(SessionContext& session, std::string_view name) const override {
    return BindType(session, name);
  }
};

}  // namespace

const CallResolver& PluginHost::Resolver() {
  static const BindingResolver kResolver;
  return kResolver;
}

}  // namespace tenon
