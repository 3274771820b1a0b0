// The types, functions and evaluator that plugins have registered.
#ifndef TENON_CORE_CATALOG_REGISTRY_H_
#define TENON_CORE_CATALOG_REGISTRY_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/catalog/function.h"
#include "core/catalog/type.h"
#include "tenon/abi/evaluator.h"

namespace tenon {

// What one plugin registers while it loads.
struct Registrations {
  struct Declared {
    Function function;  // Without what the signature says.
    std::string signature;
  };
  struct DeclaredType {
    std::string name;
    std::string sql_name;
    TypeBehavior behavior;
  };

  std::string plugin;
  std::vector<DeclaredType> types;
  std::vector<Declared> functions;
  tenon_evaluator evaluator{};
};

// Thread-safe, and without a lock for readers. Nothing is removed, so all that it gives lasts as
// long as it does. It starts with the pseudo-types and the window functions.
class Registry {
 public:
  Registry();
  ~Registry();

  // Null or empty if there is none. Array types are found too, by name as "_int4".
  Ref<Type> FindType(Oid oid) const;
  Ref<Type> FindType(std::string_view name) const;
  // Scalar, aggregate, table and window functions; or the operators of that name.
  std::span<const Function* const> FindFunctions(std::string_view name) const;
  const Function* FindCast(Oid from, Oid to) const;
  const Function* FindVirtualTable(std::string_view schema, std::string_view name) const;
  const tenon_evaluator* evaluator() const;
  bool HasPlugin(std::string_view name) const;

  // In the order of registration. Functions include operators, casts and virtual tables.
  std::span<const Ref<Type>> types() const;
  std::span<const Function* const> functions() const;

  // Changes with every Publish.
  uint64_t version() const { return version_.load(std::memory_order_acquire); }

  // A load is Prepare, which checks everything and changes nothing, then Publish. The caller lets
  // one load run at a time.
  struct Contents;
  StatusOr<std::shared_ptr<Contents>> Prepare(Registrations added) const;
  void Publish(std::shared_ptr<Contents> contents);
  // What types() will give once `contents` is published.
  static std::span<const Ref<Type>> TypesOf(const Contents& contents);

 private:
  const Contents& current() const { return *current_.load(std::memory_order_acquire); }

  std::atomic<const Contents*> current_;
  std::atomic<uint64_t> version_ = 0;
  std::vector<std::shared_ptr<Contents>> published_;  // Readers may still be in an older one.
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_REGISTRY_H_
