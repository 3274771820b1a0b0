#ifndef TENON_CORE_RUNTIME_TEST_CONTEXT_H_
#define TENON_CORE_RUNTIME_TEST_CONTEXT_H_

#include "core/heap/test_store.h"
#include "core/runtime/session_context.h"
#include "core/runtime/worker_pool.h"

namespace tenon {

// A session without a catalog, on a store in memory.
struct TestContext {
  TestStore store;
  WorkerPool workers{2};
  ServerContext server{.store = &*store, .workers = &workers};
  Settings settings;
  Interrupt interrupt;
  SessionContext session{server, settings, interrupt};
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_TEST_CONTEXT_H_
