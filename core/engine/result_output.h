// Where a statement's rows go.
#ifndef TENON_CORE_ENGINE_RESULT_OUTPUT_H_
#define TENON_CORE_ENGINE_RESULT_OUTPUT_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/engine/client.h"
#include "core/engine/plan_cache.h"
#include "core/runtime/function_call.h"

namespace tenon {

class SessionContext;

// Converts the rows of one shape for a client. It is kept with the plan's operators, so that a
// statement that runs again opens no function.
class ResultEncoder {
 public:
  // `shape` must outlive it.
  ResultEncoder(SessionContext& session, const ResultShape& shape)
      : session_(session), shape_(shape) {}

  const ResultShape& shape() const { return shape_; }

  // `formats` is as for Session::Bind.
  Status Start(Client& client, std::span<const Format> formats);
  Status Send(Client& client, const Batch& batch);

 private:
  struct Converter {
    Format format = Format::kStored;
    std::optional<VectorCall> call;
  };

  SessionContext& session_;
  const ResultShape& shape_;
  std::vector<Format> formats_;
  std::vector<Converter> converters_;
  std::vector<const Vector*> columns_;
};

class RowSink {
 public:
  virtual ~RowSink() = default;

  // Once, before any rows. `encoder` has their shape, and lasts until the last of them.
  virtual Status Start(ResultEncoder& encoder) = 0;
  virtual Status Add(const Batch& batch) = 0;
  // For a binary cursor, before Start.
  virtual void PreferBinary() {}
};

class ClientSink final : public RowSink {
 public:
  // Without `formats`, as in a simple query, the statement chooses.
  explicit ClientSink(Client& client, std::optional<std::span<const Format>> formats = std::nullopt)
      : client_(client), formats_(formats) {}

  Status Start(ResultEncoder& encoder) override {
    encoder_ = &encoder;
    return encoder.Start(client_, formats_.value_or(std::span<const Format>()));
  }
  Status Add(const Batch& batch) override { return encoder_->Send(client_, batch); }
  void PreferBinary() override;

 private:
  Client& client_;
  std::optional<std::span<const Format>> formats_;
  ResultEncoder* encoder_ = nullptr;
};

// Adds a column, and works out how clients see its type.
void AddField(SessionContext& session, ResultField field, ResultShape& shape);

ResultShape TextShape(std::span<const std::string> names);

// Sends a result that is all text. `cells` holds it row by row.
Status SendTextRows(SessionContext& session, const ResultShape& shape,
                    std::span<const std::string> cells, RowSink& sink);

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_RESULT_OUTPUT_H_
