// A view of valid JSON text that offers what Json does, so that one template serves both types.
#ifndef TENON_PLUGINS_SQLJSON_DOCUMENT_TEXT_JSON_H_
#define TENON_PLUGINS_SQLJSON_DOCUMENT_TEXT_JSON_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/sqljson/document/jsonb.h"

namespace tenon::sqljson {

class TextJson {
 public:
  class Cursor;

  // Drops the white space around the value.
  explicit TextJson(std::string_view text = "null");

  std::string_view bytes() const { return text_; }
  Kind kind() const;
  bool is(Kind other) const { return kind() == other; }

  // These read through the container. Of equal keys, the last counts.
  uint32_t size() const;
  TextJson operator[](uint32_t i) const;
  std::optional<TextJson> Find(std::string_view key) const;

  // Escapes are taken to be valid.
  std::string_view Unquoted(std::string& scratch) const;
  std::string_view Text(std::string& /*scratch*/) const { return text_; }

 private:
  std::string_view text_;
};

class TextJson::Cursor {
 public:
  explicit Cursor(TextJson container)
      : rest_(container.text_), is_object_(container.is(Kind::kObject)) {}

  bool Next();
  // Valid until the next call.
  std::string_view key() { return key_.Unquoted(scratch_); }
  TextJson value() const { return value_; }

 private:
  // Takes the mark before a value, and the value.
  std::string_view TakeValue();

  std::string_view rest_;
  bool is_object_;
  TextJson key_;
  TextJson value_;
  std::string scratch_;
};

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_DOCUMENT_TEXT_JSON_H_
