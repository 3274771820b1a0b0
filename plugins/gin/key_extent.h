// How much of the tree a key takes, found without reading its rows.
#ifndef TENON_PLUGINS_GIN_KEY_EXTENT_H_
#define TENON_PLUGINS_GIN_KEY_EXTENT_H_

#include <string_view>

#include "tenon/pages.h"

namespace tenon::gin {

// What reading all of a key, or of a term, would give and take.
struct Extent {
  double rows = 0;
  double segments = 0;  // That are sought, each with a descent.
  double decoded_rows = 0;
};

// Exact for a key of one segment. For others it takes the nodes between the key's two ends to be as
// full as those at the ends, and its segments to be as long as the first. Dead rows count too.
tenon_status MeasureKey(pages::File file, std::string_view key, Extent& extent);

}  // namespace tenon::gin

#endif  // TENON_PLUGINS_GIN_KEY_EXTENT_H_
