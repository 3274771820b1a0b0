// The index methods, operator classes and estimators that plugins have registered.
#ifndef TENON_CORE_INDEX_INDEX_REGISTRY_H_
#define TENON_CORE_INDEX_INDEX_REGISTRY_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/base/status.h"
#include "core/catalog/object.h"
#include "tenon/abi/index.h"

namespace tenon {

using OperatorClass = tenon_operator_class;
using OperatorEstimator = tenon_estimator;

// A method's descriptor at the host's size: what an older plugin lacks is null.
struct IndexMethod : tenon_index_method {
  // True if it has all of these TENON_INDEX_* capabilities.
  bool Has(uint32_t wanted) const { return (capabilities & wanted) == wanted; }

  // The value of each of the method's options. 22023 for an unknown, repeated or bad one.
  StatusOr<std::vector<double>> ResolveOptions(std::span<const Option> given) const;
};

// What one plugin registers while it loads. Nobody sees it before IndexRegistry::Publish.
class IndexRegistrations {
 public:
  // Each keeps a copy at the host's size. 42P17 for a bad descriptor, 0A000 for a newer one.
  Status AddMethod(const tenon_index_method* method);
  Status AddOperatorClass(const OperatorClass* operator_class);
  Status AddEstimator(const OperatorEstimator* estimator);

  const std::vector<std::unique_ptr<IndexMethod>>& methods() const { return methods_; }
  const std::vector<std::unique_ptr<OperatorClass>>& classes() const { return classes_; }

 private:
  friend class IndexRegistry;
  std::vector<std::unique_ptr<IndexMethod>> methods_;
  std::vector<std::unique_ptr<OperatorClass>> classes_;
  std::vector<std::unique_ptr<OperatorEstimator>> estimators_;
};

// Thread-safe. Nothing is ever removed, so the pointers it gives last as long as it does. It takes
// a lock: look things up when planning, not when running.
class IndexRegistry {
 public:
  // 42710 if a name in `added` is taken.
  Status CheckNames(const IndexRegistrations& added) const;
  // Call after CheckNames, with no other load in between.
  void Publish(IndexRegistrations added);

  // 42704 if there is none.
  StatusOr<const IndexMethod*> FindMethod(std::string_view name) const;
  std::vector<const IndexMethod*> Methods() const;

  // Null if there is none.
  const OperatorClass* FindClass(std::string_view method, std::string_view name) const;
  std::vector<const OperatorClass*> ClassesOf(std::string_view method) const;

  // Those for operators or functions of this name, whatever their types.
  std::vector<const OperatorEstimator*> EstimatorsOf(std::string_view name) const;

 private:
  mutable absl::Mutex mu_;
  IndexRegistrations all_ ABSL_GUARDED_BY(mu_);
};

}  // namespace tenon

#endif  // TENON_CORE_INDEX_INDEX_REGISTRY_H_
