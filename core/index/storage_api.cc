#include "core/index/host_api.h"
#include "core/index/plugin_file.h"
#include "core/runtime/session_context.h"

namespace tenon {
namespace {

tenon_status Report(tenon_file* file, Status status) {
  return PluginFile::From(file).session().FromStatus(std::move(status));
}

tenon_status GiveLatch(tenon_file* file, StatusOr<tenon_latch*> result, tenon_latch** latch) {
  if (!result.ok()) return Report(file, std::move(result).status());
  *latch = *result;
  return TENON_OK;
}

tenon_page_id PageCount(tenon_file* file) { return PluginFile::From(file).data().page_count(); }

[[gnu::noinline]] tenon_status ViewUncachedPage(PluginFile& file, PageNumber page,
                                                tenon_page_view* view) {
  OptimisticPage seen;
  Status status = file.EndBulkWriting();
  if (status.ok()) status = file.data().ReadOptimistic(page, seen);
  *view = ViewOf(seen);
  return Report(&file, std::move(status));
}

tenon_status ViewPage(tenon_file* handle, tenon_page_id page, tenon_page_view* view) {
  PluginFile& file = PluginFile::From(handle);
  OptimisticPage seen;
  if (!file.data().TryReadCached(page, seen)) return ViewUncachedPage(file, page, view);
  // The page's first lines then load while its version does.
  __builtin_prefetch(seen.bytes);
  __builtin_prefetch(seen.bytes + 64);
  *view = ViewOf(seen);
  return TENON_OK;
}

void PrefetchPage(tenon_file* file, tenon_page_id page, uint32_t size) {
  const char* bytes = PluginFile::From(file).data().Peek(page);
  if (bytes == nullptr) return;
  for (uint32_t offset = 0; offset < size && offset < kPageSize; offset += 64) {
    __builtin_prefetch(bytes + offset);
  }
}

tenon_status LatchPage(tenon_file* file, tenon_page_id page, uint32_t mode, tenon_latch** latch) {
  return GiveLatch(file, PluginFile::From(file).LatchPage(page, mode), latch);
}

tenon_latch* TryUpgrade(tenon_file* file, const tenon_page_view* view) {
  return PluginFile::From(file).TryUpgrade(*view);
}

tenon_status AllocatePage(tenon_file* file, tenon_latch** latch) {
  return GiveLatch(file, PluginFile::From(file).Allocate(), latch);
}

tenon_page_id LatchedPage(const tenon_latch* latch) { return latch->page(); }

const uint8_t* LatchedBytes(const tenon_latch* latch) {
  return reinterpret_cast<const uint8_t*>(latch->bytes());
}

void LatchedView(const tenon_latch* latch, tenon_page_view* view) {
  *view =
      ViewOf(latch->exclusive.held() ? latch->exclusive.optimistic() : latch->shared.optimistic());
}

void Unlatch(tenon_latch* latch) {
  if (latch->file != nullptr) latch->file->Unlatch(*latch);
}

tenon_status Change(tenon_file* file, const tenon_page_step* steps, uint32_t count) {
  return Report(file, PluginFile::From(file).Change({steps, count}));
}

tenon_status WriteNewPage(tenon_file* file, tenon_page_id page, const void* bytes) {
  return Report(file, PluginFile::From(file).WriteNewPage(page, bytes));
}

tenon_status ReportDamage(tenon_file* file, tenon_page_id page, const char* problem) {
  return Report(file, PluginFile::From(file).Damaged(page, problem));
}

tenon_status CheckInterrupt(tenon_file* file) {
  return Report(file, PluginFile::From(file).session().CheckInterrupt());
}

}  // namespace

const tenon_storage_api& StorageApi() {
  static constexpr tenon_storage_api kApi = {
      .size = sizeof(tenon_storage_api),
      .page_count = PageCount,
      .view_page = ViewPage,
      .prefetch_page = PrefetchPage,
      .latch_page = LatchPage,
      .try_upgrade = TryUpgrade,
      .allocate_page = AllocatePage,
      .latched_page = LatchedPage,
      .latched_bytes = LatchedBytes,
      .latched_view = LatchedView,
      .unlatch = Unlatch,
      .change = Change,
      .write_new_page = WriteNewPage,
      .report_damage = ReportDamage,
      .check_interrupt = CheckInterrupt,
  };
  return kApi;
}

}  // namespace tenon
