#ifndef TENON_CORE_INDEX_OPEN_INDEX_H_
#define TENON_CORE_INDEX_OPEN_INDEX_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/catalog/relation.h"
#include "core/index/index_registry.h"
#include "core/index/key_codec.h"
#include "core/index/plugin_file.h"
#include "core/runtime/session_context.h"

namespace tenon {

// What the scans of one OpenIndex have done to its leaves. They never pin one.
struct ProtocolCounters {
  uint64_t lsn_reads = 0;
  uint64_t entries_marked = 0;
};

// One session's handle on one version of an index: the ABI's tenon_index. Its user holds a lock on
// the table whenever it uses it.
class OpenIndex : public tenon_index {
 public:
  // Fails if the method or an operator class is not loaded, or has another format version.
  static StatusOr<std::unique_ptr<OpenIndex>> Open(SessionContext& session, Ref<Index> index);
  ~OpenIndex();

  static OpenIndex& From(const tenon_index* handle) {
    return *static_cast<OpenIndex*>(const_cast<tenon_index*>(handle));
  }

  SessionContext& context() const { return file_.session(); }
  const Index& definition() const { return *definition_; }
  const IndexMethod& method() const { return method_; }
  bool has_key_bytes() const { return method_.Has(TENON_INDEX_KEY_BYTES); }
  const KeyLayout& layout() const { return layout_; }  // Only with key bytes.
  PluginFile& pages() { return file_; }
  RelationCounters& counters() { return counters_->Touch(); }
  ProtocolCounters& protocol() { return protocol_; }

  // Takes what one of the method's callbacks returned, and releases what it left behind.
  Status Returned(tenon_status status) {
    if (status == TENON_OK && file_.latches_held() == 0 && sorters_.empty()) [[likely]] {
      return OkStatus();
    }
    return CleanUp(status);
  }

  tenon_sorter* OpenSorter(size_t memory_bytes);
  void CloseSorter(tenon_sorter* sorter);

  // XX002.
  Status Damaged(std::string_view problem) const;
  Status MalformedEntry() const { return Damaged("an entry is malformed"); }

  // "(a, lower(b))=(1, x)", for messages. `table` is the index's.
  StatusOr<std::string> DescribeKey(const Table& table, tenon_slice key, tenon_slice payload) const;

 private:
  OpenIndex(SessionContext& context, Ref<Index> index, const IndexMethod& method,
            std::shared_ptr<DataFile> data);
  Status CleanUp(tenon_status status);

  const Ref<Index> definition_;
  const IndexMethod& method_;
  PluginFile file_;
  KeyLayout layout_;
  std::vector<tenon_index_column> columns_;
  std::vector<double> options_;
  std::shared_ptr<SessionCounters::Entry> counters_;
  ProtocolCounters protocol_;
  std::vector<std::unique_ptr<tenon_sorter>> sorters_;
};

}  // namespace tenon

#endif  // TENON_CORE_INDEX_OPEN_INDEX_H_
