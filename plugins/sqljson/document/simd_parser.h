// Reads JSON text with simdjson, and falls back on parser.h for what that refuses: huge numbers,
// deep nesting, lone surrogates, and all text that needs an error message.
#ifndef TENON_PLUGINS_SQLJSON_DOCUMENT_SIMD_PARSER_H_
#define TENON_PLUGINS_SQLJSON_DOCUMENT_SIMD_PARSER_H_

#include <memory>
#include <string_view>

#include "plugins/sqljson/document/builder.h"
#include "plugins/sqljson/document/parser.h"

namespace tenon::sqljson {

class SimdParser {
 public:
  SimdParser();
  ~SimdParser();

  // As Parse without a sink.
  ParseResult Check(std::string_view text);
  // Resets `builder`, and then as Parse.
  ParseResult Build(std::string_view text, Builder& builder);

 private:
  struct Engine;

  // Null for text that simdjson is not worth starting for, or would need too much memory for.
  Engine* EngineFor(std::string_view text);

  std::unique_ptr<Engine> engine_;
};

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_DOCUMENT_SIMD_PARSER_H_
