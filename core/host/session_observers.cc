#include "core/host/session_observers.h"

#include <algorithm>
#include <span>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/heap/store.h"

namespace tenon {
namespace {

struct ObserversLink : SessionContext::Attachment {
  SessionObservers* observers = nullptr;
};

uint64_t TakeUnreportedReads(const SessionContext& session, const Relation& relation) {
  if (relation.file == 0) return 0;
  const StatusOr<std::shared_ptr<DataFile>> file =
      session.store().storage().OpenFile(static_cast<FileId>(relation.file));
  return file.ok() ? (*file)->TakeUnreportedReads() : 0;
}

tenon_relation_counters Describe(const SessionContext& session, Oid oid,
                                 const RelationCounters& counted) {
  tenon_relation_counters counters{.size = sizeof counters,
                                   .relation = oid,
                                   .scans = counted.scans,
                                   .rows_read = counted.rows_read,
                                   .rows_fetched = counted.rows_fetched,
                                   .pages_visited = counted.pages_visited,
                                   .rows_inserted = counted.rows_inserted,
                                   .rows_updated = counted.rows_updated,
                                   .rows_updated_in_page = counted.rows_updated_in_page,
                                   .rows_deleted = counted.rows_deleted};
  if (const Ref<Relation> relation = session.catalog().Find<Relation>(oid)) {
    const auto* index = relation->As<Index>();
    counters.table = index != nullptr ? index->table : oid;
    counters.pages_read = TakeUnreportedReads(session, *relation);
  }
  return counters;
}

}  // namespace

SessionObservers::SessionObservers(const PluginHooks& hooks, SessionContext& session)
    : hooks_(hooks), session_(session) {
  session.attachment<ObserversLink>().observers = this;
}

SessionObservers::~SessionObservers() {
  DrainCounters();
  session_.attachment<ObserversLink>().observers = nullptr;
  for (const Started& started : started_) {
    if (started.code.session_end != nullptr) started.code.session_end(&session_, started.state);
  }
}

SessionObservers* SessionObservers::Of(SessionContext& session) {
  return session.attachment<ObserversLink>().observers;
}

void SessionObservers::Review() {
  if (hooks_.observer_count() != started_.size()) {
    const std::vector<tenon_observer> all = hooks_.Observers();
    for (const tenon_observer& code : std::span(all).subspan(started_.size())) {
      void* state = code.context;
      if (code.session_start != nullptr) state = code.session_start(&session_, code.context);
      started_.push_back({code, state, 0});
    }
  }
  seen_settings_ = session_.settings().version();
  wanted_ = 0;
  for (Started& started : started_) {
    if (started.code.statement_end == nullptr) continue;
    started.wanted = started.code.wanted_statements == nullptr
                         ? TENON_STATEMENTS_THAT_SUCCEED | TENON_STATEMENTS_THAT_FAIL
                         : started.code.wanted_statements(&session_, started.state);
    wanted_ |= started.wanted;
  }
}

void SessionObservers::DrainCounters() {
  if (std::exchange(draining_, true)) return;
  const auto takes = [](const Started& started) { return started.code.take_counters != nullptr; };
  const bool anybody_takes = std::any_of(started_.begin(), started_.end(), takes);
  const auto hand_over = [&](const tenon_relation_counters& counters) {
    for (const Started& started : started_) {
      if (takes(started)) started.code.take_counters(&session_, started.state, &counters);
    }
  };
  session_.counters().Drain([&](Oid relation, const RelationCounters& counted) {
    if (!anybody_takes) return;
    const tenon_relation_counters counters = Describe(session_, relation, counted);
    hand_over(counters);
    // Fetching through an index reads the table's pages without touching its counters.
    if (counters.rows_fetched == 0 || counters.table == kNoOid) return;
    const tenon_relation_counters of_table = Describe(session_, counters.table, {});
    if (of_table.pages_read != 0) hand_over(of_table);
  });
  draining_ = false;
}

}  // namespace tenon
