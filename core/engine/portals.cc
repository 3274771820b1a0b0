#include "core/engine/portals.h"

#include <algorithm>

namespace tenon {
namespace {

constexpr size_t kMaxPortals = 10'000;

void Empty(Portal& portal) {
  portal.state = Portal::State::kClosed;
  portal.cursor.reset();
  portal.runner.reset();
  portal.prepared.reset();
  portal.arguments.clear();
}

bool ReadsTable(const Portal& portal, Oid table) {
  if (portal.state != Portal::State::kReady) return false;
  const CompiledQuery* query = portal.cursor ? portal.cursor->running_query() : nullptr;
  if (portal.runner != nullptr) query = &portal.runner->query();
  return query != nullptr && std::any_of(query->locks.begin(), query->locks.end(),
                                         [&](const auto& lock) { return lock.first == table; });
}

}  // namespace

template <typename Predicate>
void Portals::CloseIf(Predicate doomed) {
  const auto closes = [&](const Portal& portal) {
    return portal.state != Portal::State::kRunning && doomed(portal);
  };
  if (unnamed_.state != Portal::State::kClosed && closes(unnamed_)) Empty(unnamed_);
  if (!named_.empty())
    std::erase_if(named_, [&](const auto& entry) { return closes(entry.second); });
}

StatusOr<Portal*> Portals::Open(std::string_view name, uint64_t savepoint) {
  Portal* portal = &unnamed_;
  if (name.empty()) {
    Empty(unnamed_);
  } else {
    if (named_.size() == kMaxPortals)
      return SqlError(sqlstate::kProgramLimitExceeded, "too many open cursors");
    const auto [entry, is_new] = named_.try_emplace(std::string(name));
    if (!is_new)
      return SqlError(sqlstate::kDuplicateCursor, "cursor ", Quoted(name), " already exists");
    portal = &entry->second;
  }
  portal->state = Portal::State::kFailed;  // Until the caller has filled it.
  portal->savepoint = savepoint;
  return portal;
}

Portal* Portals::Find(std::string_view name) {
  if (name.empty()) return unnamed_.state == Portal::State::kClosed ? nullptr : &unnamed_;
  const auto found = named_.find(name);
  return found == named_.end() ? nullptr : &found->second;
}

void Portals::Close(std::string_view name) {
  const Portal* portal = Find(name);
  if (portal == nullptr || portal->state == Portal::State::kRunning) return;
  if (name.empty()) return Empty(unnamed_);
  named_.erase(named_.find(name));
}

void Portals::CloseAll() {
  CloseIf([](const Portal&) { return true; });
}

Status Portals::PrepareCommit() {
  CloseIf([](const Portal& portal) {
    return !portal.with_hold ||
           (portal.state == Portal::State::kFailed && !portal.outlived_transaction);
  });
  for (auto& [name, portal] : named_) {
    if (portal.with_hold && !portal.outlived_transaction) RETURN_IF_ERROR(portal.cursor->Detach());
  }
  return OkStatus();
}

void Portals::Committed() {
  for (auto& [name, portal] : named_) portal.outlived_transaction = portal.with_hold;
}

void Portals::RollBack(uint64_t savepoint) {
  CloseIf([&](const Portal& portal) {
    return !portal.outlived_transaction && portal.savepoint >= savepoint;
  });
}

bool Portals::Reads(Oid table) const {
  return ReadsTable(unnamed_, table) ||
         std::any_of(named_.begin(), named_.end(),
                     [&](const auto& entry) { return ReadsTable(entry.second, table); });
}

}  // namespace tenon
