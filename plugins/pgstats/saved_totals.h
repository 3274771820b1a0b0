// Keeps the totals over a clean stop. After a crash they start from zero.
#ifndef TENON_PLUGINS_PGSTATS_SAVED_TOTALS_H_
#define TENON_PLUGINS_PGSTATS_SAVED_TOTALS_H_

#include "tenon/plugin.h"

namespace tenon::pgstats {

tenon_status SaveTotals(tenon_session* session);

// Takes in what was saved, and removes it. A file that cannot be used is logged and left out.
void RestoreTotals(tenon_session* session);

}  // namespace tenon::pgstats

#endif  // TENON_PLUGINS_PGSTATS_SAVED_TOTALS_H_
