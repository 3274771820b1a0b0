#include "core/catalog/signature.h"

#include <cctype>
#include <string>
#include <vector>

namespace tenon {
namespace {

class SignatureParser {
 public:
  SignatureParser(std::string_view text, absl::FunctionRef<const Type*(std::string_view)> find_type,
                  Function& function)
      : text_(text), rest_(text), find_type_(find_type), function_(function) {}

  Status Parse() {
    RETURN_IF_ERROR(ParseList(function_.parameters));
    if (!Accept("->")) return Malformed("expected ->");
    RETURN_IF_ERROR(ParseResult());
    SkipSpaces();
    return rest_.empty() ? OkStatus() : Malformed("text after the result");
  }

 private:
  Status ParseResult() {
    std::string_view word = Word();
    if ((word == "table" || word == "setof") != (function_.kind == FunctionKind::kTable)) {
      return Malformed("table functions, and no others, return setof or table");
    }
    if (word == "table") {
      function_.result_type = TENON_OID_RECORD;
      return ParseList(function_.result_columns);
    }
    if (word == "setof") word = Word();
    ASSIGN_OR_RETURN(function_.result_type, FinishType(word));
    return OkStatus();
  }

  Status ParseList(std::vector<Parameter>& list) {
    if (!Accept("(")) return Malformed("expected (");
    if (Accept(")")) return OkStatus();
    do {
      if (function_.variadic && &list == &function_.parameters) {
        return Malformed("a variadic parameter must be the last");
      }
      RETURN_IF_ERROR(ParseParameter(list.emplace_back()));
    } while (Accept(","));
    return Accept(")") ? OkStatus() : Malformed("expected )");
  }

  Status ParseParameter(Parameter& parameter) {
    std::string_view word = Word();
    if (word == "variadic") {
      function_.variadic = true;
      word = Word();
    }
    if (const std::string_view second = Word(); !second.empty()) {
      parameter.name = word;
      word = second;
    }
    ASSIGN_OR_RETURN(parameter.type, FinishType(word));
    parameter.has_default = Accept("=");
    if (!parameter.has_default || Accept("null")) return OkStatus();
    if (!Accept("'") || rest_.find('\'') == std::string_view::npos) {
      return Malformed("a default is null or quoted");
    }
    parameter.default_text = std::string(rest_.substr(0, rest_.find('\'')));
    rest_.remove_prefix(parameter.default_text->size() + 1);
    return OkStatus();
  }

  StatusOr<Oid> FinishType(std::string_view name) {
    const Type* type = find_type_(name);
    const Oid oid = type == nullptr ? kNoOid : Accept("[]") ? type->array_type : type->oid;
    if (oid == kNoOid) return Malformed(Cat("unknown type ", Quoted(name)));
    return oid;
  }

  void SkipSpaces() {
    while (!rest_.empty() && std::isspace(static_cast<unsigned char>(rest_[0])) != 0) {
      rest_.remove_prefix(1);
    }
  }

  bool Accept(std::string_view token) {
    SkipSpaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string_view Word() {
    const bool quoted = Accept("\"");
    size_t size = 0;
    while (size < rest_.size() &&
           (std::isalnum(static_cast<unsigned char>(rest_[size])) != 0 || rest_[size] == '_')) {
      ++size;
    }
    const std::string_view word = rest_.substr(0, size);
    rest_.remove_prefix(size);
    if (quoted) Accept("\"");
    return word;
  }

  Status Malformed(std::string_view reason) const {
    return SqlError(sqlstate::kInvalidFunctionDefinition, "bad signature ", Quoted(text_), " of ",
                    Quoted(function_.name), ": ", reason);
  }

  const std::string_view text_;
  std::string_view rest_;
  absl::FunctionRef<const Type*(std::string_view)> find_type_;
  Function& function_;
};

}  // namespace

Status ParseSignature(std::string_view text,
                      absl::FunctionRef<const Type*(std::string_view)> find_type,
                      Function& function) {
  return SignatureParser(text, find_type, function).Parse();
}

}  // namespace tenon
