#ifndef TENON_CORE_ENGINE_SILENT_CLIENT_H_
#define TENON_CORE_ENGINE_SILENT_CLIENT_H_

#include "core/engine/client.h"

namespace tenon {

// Discards all output, and has no input for COPY.
class SilentClient : public Client {
 public:
  Status StartRows(std::span<const ResultField> fields, std::span<Format> formats) override {
    return OkStatus();
  }
  Status SendRows(const Batch& batch) override { return OkStatus(); }
  Status Complete(const Completion& completion) override { return OkStatus(); }
  void Notice(std::string_view severity, const Report& report) override {}
  Status StartCopyIn(bool binary, size_t column_count) override {
    return NotSupported("COPY FROM STDIN in this session");
  }
  StatusOr<std::optional<std::string_view>> ReadCopyData() override { return std::nullopt; }
  Status StartCopyOut(bool binary, size_t column_count) override { return OkStatus(); }
  Status SendCopyData(std::string_view data) override { return OkStatus(); }
  Status EndCopyOut() override { return OkStatus(); }
  void SessionEnded() override {}
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_SILENT_CLIENT_H_
