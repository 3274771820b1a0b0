#include "tenon/plugin.h"

#include <memory>

#include "plugins/expr/program.h"

namespace tenon::expr {
namespace {

tenon_status CompileProgram(tenon_session* session, const tenon_program_source* source,
                            void** handle) noexcept try {
  auto program = std::make_unique<Program>();
  if (Compile(*source, *program) != TENON_OK) return TENON_FAILED;
  *handle = program.release();
  return TENON_OK;
} catch (...) {
  return RaiseCurrentException(session);
}

constexpr tenon_evaluator kEvaluator = {
    .size = sizeof(tenon_evaluator),
    .compile = CompileProgram,
    .run =
        [](void* program, const Vector* const* inputs, tenon_rows rows,
           tenon_program_result* result) {
          return static_cast<Program*>(program)->Run(inputs, rows, *result);
        },
    .list =
        [](void* handle) {
          Program& program = *static_cast<Program*>(handle);
          program.listing = List(program);
          return Slice(program.listing);
        },
    .release = [](void* program) { delete static_cast<Program*>(program); },
};

void Init(Registrar& registrar) {
  registrar.Check(host->evaluator->set_evaluator(registrar.handle(), &kEvaluator));
}

}  // namespace
}  // namespace tenon::expr

TENON_PLUGIN(tenon::expr::Init, .name = "expr", .version = "1.0",
             .description = "Evaluates expressions as flat programs, by the batch")
