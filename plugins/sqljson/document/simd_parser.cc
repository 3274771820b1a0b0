#include "plugins/sqljson/document/simd_parser.h"

#include <simdjson.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace tenon::sqljson {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr size_t kMinBytes = 64;
constexpr size_t kMaxBytes = size_t{4} << 20;  // Its buffers take about 14 times the text.
constexpr int kMaxLevels = 256;

bool HasNul(std::string_view text) { return text.find('\0') != std::string_view::npos; }

// A number is taken as text, because its exact digits and scale count.
bool CopyWord(std::string_view token, Builder& builder) {
  token = token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
  if (token == "true" || token == "false" || token == "null") {
    builder.Value(token == "null" ? Json() : Json::Of(token == "true"));
    return true;
  }
  if (NumberLength(token) != token.size()) return false;
  builder.Number(token);
  return true;
}

// simdjson checks only what is asked of it, and this asks for everything. False on any error.
bool Copy(simdjson::simdjson_result<ondemand::value> result, Builder& builder, int level) {
  ondemand::value value;
  ondemand::json_type type{};
  std::string_view text;
  if (level > kMaxLevels || std::move(result).get(value) != 0 || value.type().get(type) != 0)
    return false;
  if (type == ondemand::json_type::string) {
    if (value.get_string().get(text) != 0 || HasNul(text)) return false;
    builder.String(text);
    return true;
  }
  if (type == ondemand::json_type::array) {
    builder.Begin(Kind::kArray);
    for (auto element : value.get_array()) {
      if (!Copy(element, builder, level + 1)) return false;
    }
  } else if (type == ondemand::json_type::object) {
    builder.Begin(Kind::kObject);
    for (auto member : value.get_object()) {
      if (member.unescaped_key().get(text) != 0 || HasNul(text)) return false;
      builder.Key(text);
      if (!Copy(member.value(), builder, level + 1)) return false;
    }
  } else {
    return CopyWord(value.raw_json_token(), builder);
  }
  builder.End();
  return true;
}

}  // namespace

struct SimdParser::Engine {
  simdjson::dom::parser checker;
  ondemand::parser reader;
  std::string padded;
};

SimdParser::SimdParser() = default;
SimdParser::~SimdParser() = default;

SimdParser::Engine* SimdParser::EngineFor(std::string_view text) {
  if (text.size() < kMinBytes || text.size() > kMaxBytes || (text[0] != '{' && text[0] != '['))
    return nullptr;
  if (engine_ == nullptr) engine_ = std::make_unique<Engine>();
  engine_->padded.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
  return engine_.get();
}

ParseResult SimdParser::Check(std::string_view text) {
  Engine* engine = EngineFor(text);
  if (engine != nullptr &&
      engine->checker.parse(engine->padded.data(), text.size(), false).error() == 0)
    return {};
  return Parse(text, nullptr);
}

ParseResult SimdParser::Build(std::string_view text, Builder& builder) {
  Engine* engine = EngineFor(text);
  ondemand::document document;
  if (engine != nullptr &&
      engine->reader.iterate(engine->padded.data(), text.size(), engine->padded.size())
              .get(document) == 0 &&
      Copy(document.get_value(), builder.Reset(), 0) && !builder.fault() &&
      document.current_location().error() == simdjson::OUT_OF_BOUNDS) {
    return {};
  }
  return Parse(text, &builder.Reset());
}

}  // namespace tenon::sqljson
