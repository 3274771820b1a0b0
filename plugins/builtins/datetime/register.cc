#include "plugins/builtins/datetime/register.h"

#include "plugins/builtins/datetime/adapter.h"
#include "plugins/builtins/datetime/zone_table.h"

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
  RegisterZoneTable(registrar);
}

}  // namespace tenon::datetime
