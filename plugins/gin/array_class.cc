// array_ops. An array's keys are its elements, without the NULLs, which equal nothing.
#include <iterator>

#include "plugins/gin/operations.h"
#include "tenon/array.h"
#include "tenon/gin.h"
#include "tenon/pages.h"

namespace tenon::gin {
namespace {

enum Strategy : uint32_t { kOverlaps = 1, kContains, kIsContained };

tenon_status AddElements(const ArrayView& array, tenon_gin_keys* keys, uint32_t& count) {
  for (uint32_t i = 0; i < array.size(); ++i) {
    if (array.IsNull(i)) continue;
    TENON_TRY(keys->add_value(keys, array.element_type(), Slice(array.Raw(i))));
    ++count;
  }
  return TENON_OK;
}

tenon_status ExtractKeys(tenon_slice value, tenon_gin_keys* keys) {
  uint32_t count = 0;
  return AddElements(ArrayView(View(value)), keys, count);
}

tenon_status ExtractQuery(uint32_t strategy, tenon_slice argument, tenon_gin_query* query) {
  const ArrayView array(View(argument));
  if (strategy == kContains && array.has_nulls()) return query->any_of(query, 0);
  uint32_t count = 0;
  TENON_TRY(AddElements(array, query->keys, count));
  if (strategy == kContains) return query->all_of(query, count);
  if (strategy == kOverlaps) return query->any_of(query, count);
  query->recheck = 1;
  TENON_TRY(query->add_keyless(query));
  return query->any_of(query, count + 1);
}

constexpr tenon_gin_support kSupport = {sizeof kSupport, 0, ExtractKeys, ExtractQuery};
constexpr tenon_class_operator kOperators[] = {{"&&", "anyarray", kOverlaps, 0, "&&"},
                                               {"@>", "anyarray", kContains, 0, "<@"},
                                               {"<@", "anyarray", kIsContained, 0, "@>"}};
constexpr tenon_operator_class kClass = {.size = sizeof kClass,
                                         .is_default = 1,
                                         .name = "array_ops",
                                         .method = "gin",
                                         .type = "anyarray",
                                         .operators = kOperators,
                                         .operator_count = std::size(kOperators),
                                         .support = &kSupport};

}  // namespace

const tenon_operator_class& ArrayClass() { return kClass; }

}  // namespace tenon::gin
