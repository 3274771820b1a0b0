// Turns a C++ class into an aggregate function.
#ifndef TENON_AGGREGATE_H_
#define TENON_AGGREGATE_H_

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tenon/kernel.h"

namespace tenon {
namespace internal {

template <typename Group>
struct SiteOf {
  using Type = void;
};
template <typename Group>
requires requires { typename Group::Site; }
struct SiteOf<Group> {
  using Type = typename Group::Site;
};

// The Call of an aggregate whose group has a `Site`.
struct SitedCall : Call {
  SitedCall(tenon_call* handle, const Vector* const* args, void* site_state)
      : Call(handle, args), state(site_state) {}
  void* state;
};

template <typename Group, typename Args = typename Shape<decltype(&Group::Add)>::Args,
          typename Positions = typename Shape<decltype(&Group::Add)>::Positions>
struct GroupLoop;

template <typename Group, typename... Args, size_t... Positions>
struct GroupLoop<Group, List<Args...>, std::index_sequence<Positions...>> {
  static tenon_status Update(tenon_call* handle, void* state, const Vector* const* args,
                             tenon_rows rows, const Vector* groups) noexcept try {
    SitedCall call(handle, args, state);
    return Each(call, rows, Reader<void*>(*groups), Reader<Args>(*args[Positions])...);
  } catch (...) {
    return RaiseCurrentException(host->functions->session(handle));
  }

  [[gnu::always_inline]] static tenon_status Each(Call& call, Rows rows, const Reader<void*> groups,
                                                  const Reader<Args>... readers) {
    for (const uint32_t row : rows) {
      call.BeginRow(row);
      Apply<&Group::Add>(call, groups(row), readers(row)...);
      if (call.stopped()) [[unlikely]]
        return TENON_FAILED;
    }
    return TENON_OK;
  }

  static tenon_status Remove(tenon_call* handle, void* state, const Vector* const* args,
                             tenon_rows rows, void* group, uint32_t* gave_up) noexcept try {
    SitedCall call(handle, args, state);
    for (const uint32_t row : Rows(rows)) {
      call.BeginRow(row);
      if (!Apply<&Group::Remove>(call, group, Reader<Args>(*args[Positions])(row)...)) *gave_up = 1;
      if (call.stopped() || *gave_up != 0) break;
    }
    return call.status();
  } catch (...) {
    return RaiseCurrentException(host->functions->session(handle));
  }

  static tenon_status Merge(tenon_call* handle, void* state, void* const* into, void* const* from,
                            uint32_t count) noexcept try {
    SitedCall call(handle, nullptr, state);
    for (uint32_t i = 0; i < count && !call.stopped(); ++i) {
      Apply<&Group::Merge>(call, into[i], *static_cast<const Group*>(from[i]));
    }
    return call.status();
  } catch (...) {
    return RaiseCurrentException(host->functions->session(handle));
  }
};

template <auto Finish>
tenon_status FinishGroups(tenon_call* handle, void* state, void* const* groups, uint32_t count,
                          Vector* result) noexcept try {
  SitedCall call(handle, nullptr, state);
  for (uint32_t row = 0; row < count; ++row) {
    call.BeginRow(row);
    Write(call, *result, result->values, row, Apply<Finish>(call, groups[row]));
    if (call.failed() && !call.SettleRow(*result)) return TENON_FAILED;
  }
  return TENON_OK;
} catch (...) {
  return RaiseCurrentException(host->functions->session(handle));
}

}  // namespace internal

// `Aggregate<&Sum::Total>`. The class of `Finish` is a group: plain data that starts as zeros, with
//   void Add([Call&,] arguments...);
//   void Merge([Call&,] const Group& other);   optional
//   bool Remove([Call&,] arguments...);        optional: undoes Add, or is false if it cannot
//   Result Finish([Call&]) const;              any name, so that sum and avg can share a group
// where arguments and results are as in kernel.h. If it has a member type `Site`, one of those is
// made for each call site, and `SiteState<Site>(call)` finds it.
template <auto Finish>
inline constexpr tenon_aggregate Aggregate = [] {
  using Group = typename internal::Shape<decltype(Finish)>::Class;
  static_assert(std::is_trivially_copyable_v<Group> && alignof(Group) <= 16);
  tenon_aggregate aggregate{};
  aggregate.size = sizeof aggregate;
  aggregate.group_bytes = sizeof(Group);
  aggregate.state = internal::SiteState<typename internal::SiteOf<Group>::Type>();
  aggregate.update = internal::GroupLoop<Group>::Update;
  if constexpr (requires { &Group::Merge; }) aggregate.merge = internal::GroupLoop<Group>::Merge;
  if constexpr (requires { &Group::Remove; }) aggregate.remove = internal::GroupLoop<Group>::Remove;
  aggregate.finish = internal::FinishGroups<Finish>;
  return aggregate;
}();

template <typename Site>
Site& SiteState(Call& aggregate_call) {
  return *static_cast<Site*>(static_cast<internal::SitedCall&>(aggregate_call).state);
}

}  // namespace tenon

#endif  // TENON_AGGREGATE_H_
