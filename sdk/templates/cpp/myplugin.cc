#include <tenon/plugin.h>

#include <string>
#include <string_view>

namespace {

// Written for one row. The wrapper runs it over each batch, and the host deals with NULLs.
std::string Greet(tenon::Call& call, std::string_view name) {
  if (name.empty()) return call.Fail(tenon::sqlstate::kInvalidParameterValue, "nobody to greet");
  return tenon::Cat("Hello, ", name, "!");
}

// The C++ types must match the signatures: see the top of tenon/kernel.h.
constexpr tenon::ScalarRow kFunctions[] = {
    {"myplugin_greet", "(text) -> text", tenon::kImmutable, tenon::Kernel<Greet>},
};

void Init(tenon::Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace

TENON_PLUGIN(Init, .name = "myplugin", .version = "0.1", .description = "Greets people")
