// Writes jsonb.
#ifndef TENON_PLUGINS_SQLJSON_DOCUMENT_BUILDER_H_
#define TENON_PLUGINS_SQLJSON_DOCUMENT_BUILDER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/sqljson/document/sink.h"

namespace tenon::sqljson {

class Builder final : public Sink {
 public:
  // What to do about a key that an object has twice.
  enum class Duplicates : uint8_t { kKeepLast, kKeepFirst, kRefuse };

  // Starts a value, and keeps the memory of the last one.
  Builder& Reset(Duplicates duplicates = Duplicates::kKeepLast);

  void Begin(Kind container) override;
  void End() override;
  void Key(std::string_view key) override;
  void String(std::string_view text) override;
  void Number(std::string_view digits) override;
  // A date or time becomes a string.
  void Value(Json json) override;

  void Number(const decimal::Decimal& number);
  // Copies the bytes, whatever their kind.
  void Verbatim(Json json);
  void Member(std::string_view key, Json value) {
    Key(key);
    Value(value);
  }

  // The finished value, until the next Reset. Only if there is no fault.
  Json json() const { return Json(bytes_); }

 private:
  struct Open {
    Kind kind;
    size_t first_piece;
    size_t start;
  };

  // Starts a key or a value. False once there is a fault.
  bool StartPiece();
  std::string_view Piece(size_t i) const;
  // Replaces `order_` by the object's distinct keys in order, and then their values.
  void SortMembers(size_t first_piece);

  std::string bytes_;
  std::vector<size_t> starts_;  // Of the pieces of all open containers.
  std::vector<Open> open_;
  std::vector<size_t> order_;
  std::string scratch_;
  size_t bytes_moved_ = 0;
  Duplicates duplicates_ = Duplicates::kKeepLast;
};

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_DOCUMENT_BUILDER_H_
