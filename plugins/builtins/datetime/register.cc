#include "plugins/builtins/datetime/register.h"

#include "plugins/builtins/datetime/adapter.h"

namespace tenon::datetime {

void Register(Registrar& registrar) {
  RegisterTypes(registrar);
  RegisterComparisons(registrar);
  RegisterConversions(registrar);
  RegisterArithmetic(registrar);
  RegisterFields(registrar);
  RegisterConstructors(registrar);
  RegisterFormatting(registrar);
  RegisterSeries(registrar);
  RegisterZoneSetting(registrar);
}

}  // namespace tenon::datetime
