// Writes JSON text.
#ifndef TENON_PLUGINS_SQLJSON_DOCUMENT_PRINTER_H_
#define TENON_PLUGINS_SQLJSON_DOCUMENT_PRINTER_H_

#include <string>
#include <string_view>

#include "plugins/sqljson/document/sink.h"

namespace tenon::sqljson {

// These append to `out`. The two that take a Json stop early once `out` is too large for a value.
void PrintString(std::string& out, std::string_view text);
void Print(std::string& out, Json json);
void PrintIndented(std::string& out, Json json);
// In ISO 8601's form, without quotes.
void PrintDateTime(std::string& out, Kind kind, DateTime value);

// A sink that appends text without white space, but for what `Punctuation` puts at the top level.
class TextWriter final : public Sink {
 public:
  struct Punctuation {
    std::string_view comma = ",";
    std::string_view colon = ":";
  };

  TextWriter& Reset(Punctuation top);
  TextWriter& Reset() { return Reset({",", ":"}); }

  void Begin(Kind container) override;
  void End() override;
  void Key(std::string_view key) override;
  void String(std::string_view text) override { PrintString(Separate(), text); }
  void Number(std::string_view digits) override { Separate() += digits; }
  void Value(Json json) override { Print(Separate(), json); }
  void Embed(std::string_view text) override { Separate() += text; }

  std::string_view text() const { return text_; }

 private:
  // Writes the comma that is due, if any.
  std::string& Separate();

  std::string text_;
  std::string closers_;
  Punctuation top_;
  bool comma_due_ = false;
};

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_DOCUMENT_PRINTER_H_
