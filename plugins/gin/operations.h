// The method's callbacks that are no part of a scan, and its own operator class.
#ifndef TENON_PLUGINS_GIN_OPERATIONS_H_
#define TENON_PLUGINS_GIN_OPERATIONS_H_

#include <span>

#include "tenon/abi/index.h"

namespace tenon::gin {

tenon_status Build(const tenon_index& index, tenon_build* build);
tenon_status Insert(const tenon_index& index, const tenon_index_entries& entries);
tenon_status Vacuum(const tenon_index& index, tenon_vacuum* vacuum);
tenon_status Estimate(const tenon_index& index, tenon_index_estimate& estimate);
tenon_status Check(const tenon_index& index, tenon_audit* audit);

const tenon_operator_class& ArrayClass();
std::span<const tenon_estimator> ArrayEstimators();

}  // namespace tenon::gin

#endif  // TENON_PLUGINS_GIN_OPERATIONS_H_
