// What a service implements to receive a session's output.
#ifndef TENON_CORE_ENGINE_CLIENT_H_
#define TENON_CORE_ENGINE_CLIENT_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/status.h"
#include "core/base/value.h"

namespace tenon {

// How a value travels between a session and its client.
enum class Format : uint8_t {
  kText,
  kBinary,  // PostgreSQL's binary format.
  kStored,  // The type's own layout, unconverted. For results only.
};

struct ResultField {
  std::string name;
  TypeRef type;   // As clients see it: a domain's base type, and `record` for any anonymous row.
  Oid table = 0;  // With `column`, where the field is a table's column.
  int16_t column = 0;
};

// What a statement did, such as "INSERT 0" and 3.
struct Completion {
  std::string_view tag;  // Empty for a text without a statement.
  std::optional<uint64_t> row_count;
};

// Called by the thread that owns the session. What it is given lasts only for the call. An error
// that it returns fails the statement. A call that waits for the network should return when
// Session::CheckInterrupt fails.
class Client {
 public:
  virtual ~Client() = default;

  // Starts a result. `formats` has one entry a field, which the client may change.
  virtual Status StartRows(std::span<const ResultField> fields, std::span<Format> formats) = 0;
  // Columns in kText or kBinary are of variable width.
  virtual Status SendRows(const Batch& batch) = 0;
  // Ends each statement that succeeds.
  virtual Status Complete(const Completion& completion) = 0;

  // `severity` is "WARNING", "NOTICE" and so on.
  virtual void Notice(std::string_view severity, const Report& report) = 0;

  // COPY FROM STDIN. ReadCopyData returns the next piece, cut anywhere and valid until the next
  // call, or nullopt at the end.
  virtual Status StartCopyIn(bool binary, size_t column_count) = 0;
  virtual StatusOr<std::optional<std::string_view>> ReadCopyData() = 0;

  // COPY TO STDOUT. Each piece is one row, or the header or trailer.
  virtual Status StartCopyOut(bool binary, size_t column_count) = 0;
  virtual Status SendCopyData(std::string_view data) = 0;
  virtual Status EndCopyOut() = 0;

  // The session has ended while nobody had it locked: by a timeout, a shutdown or another
  // session. Called from any thread, at most once; it must only wake whoever destroys the session.
  virtual void SessionEnded() = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_CLIENT_H_
