// What a JSON value is written to, piece by piece.
#ifndef TENON_PLUGINS_SQLJSON_DOCUMENT_SINK_H_
#define TENON_PLUGINS_SQLJSON_DOCUMENT_SINK_H_

#include <string_view>

#include "plugins/lib/calendar/fault.h"
#include "plugins/sqljson/document/jsonb.h"

namespace tenon::sqljson {

using calendar::Fault;

inline constexpr Fault kTooDeep = {sqlstate::kStatementTooComplex,
                                   "JSON is nested more than 4096 levels deep"};
inline constexpr Fault kTooLarge = {sqlstate::kProgramLimitExceeded, "JSON value is too large"};
inline constexpr Fault kDuplicateKey = {sqlstate::kDuplicateJsonObjectKeyValue,
                                        "duplicate JSON object key value"};

// The first fault sticks. A writer may go on after it, but the result is then of no use.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void Begin(Kind container) = 0;
  virtual void End() = 0;
  virtual void Key(std::string_view key) = 0;
  virtual void String(std::string_view text) = 0;
  // `digits` is a number in JSON's syntax.
  virtual void Number(std::string_view digits) = 0;
  virtual void Value(Json json) = 0;
  // `text` is a whole JSON value, known to be valid.
  virtual void Embed(std::string_view text);

  const Fault& fault() const { return fault_; }
  void Fail(const Fault& fault) {
    if (!fault_) fault_ = fault;
  }

 protected:
  void ClearFault() { fault_ = {}; }

 private:
  Fault fault_;
};

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_DOCUMENT_SINK_H_
