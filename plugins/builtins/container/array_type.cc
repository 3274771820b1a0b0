// The I/O and keys of every array type.
#include <array>
#include <charconv>

#include "plugins/builtins/common/ascii.h"
#include "plugins/builtins/common/wire.h"
#include "plugins/builtins/container/arrays.h"
#include "plugins/builtins/number/integer_codec.h"
#include "plugins/builtins/topics.h"
#include "plugins/lib/hash/value_hash.h"

namespace tenon::builtins {
namespace {

// Reads one array literal. Its methods return false after they have failed the call.
class LiteralParser {
 public:
  LiteralParser(Call& call, std::string_view text, Callee& input, ArrayBuilder& builder)
      : call_(call), text_(text), rest_(text), input_(input), builder_(builder) {
    for (ArrayDimension& dimension : shape_.dimensions) dimension.length = kUnknownLength;
  }

  Bytes Parse() {
    if (!ParseBounds()) return {};
    if (!rest_.starts_with('{')) {
      return Malformed("Array value must start with \"{\" or dimension information.");
    }
    if (!ParseList(0)) return {};
    SkipSpaces(rest_);
    if (!rest_.empty()) return Malformed("Junk after closing right brace.");
    return ArrayResult(call_, builder_, shape_);
  }

 private:
  static constexpr int32_t kUnknownLength = -1;

  Failure Malformed(std::string_view detail) {
    if (call_.Caught()) return {};
    return call_.Abort(sqlstate::kInvalidTextRepresentation,
                       Cat("malformed array literal: ", Quoted(text_)), detail);
  }
  Failure Ragged() {
    return Malformed("Multidimensional arrays must have sub-arrays with matching dimensions.");
  }

  bool ParseBound(int32_t& bound) {
    if (!rest_.starts_with("+-")) Consume(rest_, '+');
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), bound);
    if (error == std::errc::result_out_of_range) {
      return call_.Fail(sqlstate::kProgramLimitExceeded, "array bound is out of integer range");
    }
    if (error != std::errc()) return Malformed("Missing array dimension value.");
    rest_.remove_prefix(end - rest_.data());
    return true;
  }

  // The optional "[1:2][3]=".
  bool ParseBounds() {
    for (SkipSpaces(rest_); Consume(rest_, '['); SkipSpaces(rest_)) {
      if (shape_.rank == kMaxArrayDimensions) return TooManyDimensions(call_);
      int32_t lower = 1;
      int32_t upper = 0;
      if (!ParseBound(upper)) return false;
      if (Consume(rest_, ':')) {
        lower = upper;
        if (!ParseBound(upper)) return false;
      }
      if (!Consume(rest_, ']')) return Malformed("Missing \"]\" after array dimensions.");
      if (upper < lower) {
        return call_.Fail(sqlstate::kArraySubscriptError,
                          "upper bound cannot be less than lower bound");
      }
      if (!MakeDimension(call_, lower, int64_t{upper} - lower + 1,
                         shape_.dimensions[shape_.rank++])) {
        return false;
      }
    }
    rank_is_known_ = shape_.rank > 0;
    if (rank_is_known_ && !Consume(rest_, '='))
      return Malformed("Missing \"=\" after array dimensions.");
    SkipSpaces(rest_);
    return true;
  }

  bool ParseList(int depth) {
    if (depth == kMaxArrayDimensions) return TooManyDimensions(call_);
    if (depth == shape_.rank) {
      if (rank_is_known_) return Ragged();
      ++shape_.rank;
    }
    rest_.remove_prefix(1);
    SkipSpaces(rest_);
    int32_t length = 0;
    for (; !Consume(rest_, '}'); ++length, SkipSpaces(rest_)) {
      if (length > 0 && !Consume(rest_, ',')) return Unexpected();
      SkipSpaces(rest_);
      if (!(rest_.starts_with('{') ? ParseList(depth + 1) : ParseElement(depth))) return false;
    }
    int32_t& expected = shape_.dimensions[depth].length;
    if (expected != kUnknownLength && expected != length) return Ragged();
    expected = length;
    return true;
  }

  Failure Unexpected() {
    if (rest_.empty()) return Malformed("Unexpected end of input.");
    const bool structural = std::string_view("{},").find(rest_.front()) != std::string_view::npos;
    return Malformed(structural ? Cat("Unexpected \"", rest_.front(), "\" character.")
                                : "Incorrectly quoted array element.");
  }

  bool ParseElement(int depth) {
    const bool quoted = Consume(rest_, '"');
    const std::string_view stops = quoted ? "\"" : "\"{},";
    size_t significant = 0;  // Leaves out trailing spaces that are not escaped.
    bool plain = !quoted;
    element_.clear();
    for (; !rest_.empty() && stops.find(rest_.front()) == std::string_view::npos;
         rest_.remove_prefix(1)) {
      const bool escaped = Consume(rest_, '\\');
      if (rest_.empty()) break;
      element_ += rest_.front();
      if (quoted || escaped || !IsSpace(rest_.front())) significant = element_.size();
      plain = plain && !escaped;
    }
    element_.resize(significant);
    if (quoted && !Consume(rest_, '"')) return Unexpected();
    SkipSpaces(rest_);
    if ((plain && element_.empty()) || !(rest_.starts_with(',') || rest_.starts_with('}'))) {
      return Unexpected();
    }

    const bool null = plain && EqualsIgnoringCase(element_, "null");
    if (!(null ? input_.ApplyToNull(call_) : input_.Apply(call_, element_))) return false;
    null ? builder_.AddNull() : builder_.Add(input_.result());
    rank_is_known_ = true;
    if (depth + 1 != shape_.rank) return Ragged();
    return KeepBuilding(call_, builder_);
  }

  Call& call_;
  std::string_view text_;
  std::string_view rest_;
  Callee& input_;
  ArrayBuilder& builder_;
  ArrayShape shape_;
  bool rank_is_known_ = false;
  std::string element_;
};

template <int32_t kOperation>
class Reader {
 public:
  explicit Reader(Call& call) : element_(call) {}

  Bytes Input(Call& call, std::string_view text) {
    Callee* input = Begin(call);
    return input == nullptr ? Bytes{} : LiteralParser(call, text, *input, builder_).Parse();
  }

  Bytes Receive(Call& call, std::string_view bytes) {
    WireReader reader(bytes);
    ArrayShape shape;
    shape.rank = reader.Read<int32_t>();
    const auto flags = reader.Read<uint32_t>();
    const auto element_type = reader.Read<Oid>();
    if (!reader.ok() || shape.rank < 0 || flags > 1) return BadBinary(call);
    if (shape.rank > kMaxArrayDimensions) return TooManyDimensions(call);
    if (!CheckWireType(call, element_type, element_.type)) return {};
    for (int d = 0; d < shape.rank; ++d) {
      const auto length = reader.Read<int32_t>();
      if (!MakeDimension(call, reader.Read<int32_t>(), length, shape.dimensions[d])) return {};
    }
    Callee* receive = Begin(call);
    if (receive == nullptr || !CheckShape(call, shape, element_.width)) return {};
    for (uint32_t left = shape.ElementCount(); left > 0; --left) {
      const std::optional<std::string_view> field = reader.ReadField();
      if (!reader.ok()) break;
      if (!(field ? receive->Apply(call, *field) : receive->ApplyToNull(call))) return {};
      field ? builder_.Add(receive->result()) : builder_.AddNull();
      if (!KeepBuilding(call, builder_)) return {};
    }
    if (!reader.done()) return BadBinary(call);
    return ArrayResult(call, builder_, shape);
  }

 private:
  Callee* Begin(Call& call) {
    builder_.Reset(element_.type, element_.width);
    return readers_.For(call, element_.type, call.site().result_typmod);
  }

  ResultElement element_;
  TypeCalls readers_{kOperation};
  ArrayBuilder builder_;
};

void AppendElementText(std::string& out, std::string_view text) {
  if (!text.empty() && !EqualsIgnoringCase(text, "null") &&
      text.find_first_of("\"\\{}, \t\n\v\f\r") == std::string_view::npos) {
    out += text;
    return;
  }
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  out += '"';
}

// How many of the innermost dimensions begin at an element.
size_t ListsStartingAt(const ArrayView& array, uint32_t index) {
  size_t lists = 0;
  for (int d = array.rank() - 1; d >= 0 && index % array.dimension(d).length == 0; --d) {
    index /= array.dimension(d).length;
    ++lists;
  }
  return lists;
}

template <int32_t kOperation>
class Writer {
 public:
  Bytes Output(Call& call, std::string_view stored) {
    const ArrayView array(stored);
    if (array.empty()) return MakeBytes("{}");
    out_.clear();
    for (int d = 0; d < array.rank() && out_.empty(); ++d) {
      if (array.dimension(d).lower != 1) out_ = DimensionsText(array) + '=';
    }
    for (uint32_t i = 0; i < array.size(); ++i) {
      if (i > 0) out_ += ',';
      out_.append(ListsStartingAt(array, i), '{');
      const std::optional<std::string_view> text = Element(call, array, i);
      if (call.failed()) return {};
      text ? AppendElementText(out_, *text) : Append(out_, "NULL");
      out_.append(ListsStartingAt(array, i + 1), '}');
    }
    return call.Copy(out_);
  }

  Bytes Send(Call& call, std::string_view stored) {
    const ArrayView array(stored);
    out_.clear();
    AppendBigEndian<int32_t>(out_, array.rank());
    AppendBigEndian<int32_t>(out_, array.has_nulls() ? 1 : 0);
    AppendBigEndian(out_, ClientOid(call, array.element_type()));
    for (int d = 0; d < array.rank(); ++d) {
      AppendBigEndian(out_, array.dimension(d).length);
      AppendBigEndian(out_, array.dimension(d).lower);
    }
    for (uint32_t i = 0; i < array.size() && !call.failed(); ++i) {
      AppendField(out_, Element(call, array, i));
    }
    return call.Copy(out_);
  }

  // Arrays compare by their elements, then by their lengths, then by their lower bounds.
  Bytes Key(Call& call, std::string_view stored) {
    const ArrayView array(stored);
    out_.clear();
    for (uint32_t i = 0; i < array.size() && !call.failed(); ++i) {
      const std::optional<std::string_view> key = Element(call, array, i);
      Append(out_, key ? kKeyValue : kKeyNull, key.value_or(""));
    }
    Append(out_, kKeyEnd, static_cast<char>(array.rank()));
    for (const auto member : {&ArrayDimension::length, &ArrayDimension::lower}) {
      for (int d = 0; d < array.rank(); ++d) {
        const Bytes key = IntegerKey(array.dimension(d).*member);
        out_ += View(key);
      }
    }
    return call.Copy(out_);
  }

 private:
  // Empty for NULL, and if the call has failed.
  std::optional<std::string_view> Element(Call& call, const ArrayView& array, uint32_t i) {
    if (!CheckSize(call, out_.size()) ||
        (i % kBatchRows == kBatchRows - 1 && !call.CheckInterrupt()) || array.IsNull(i)) {
      return std::nullopt;
    }
    return writers_.Apply(call, array.element_type(), array.Raw(i));
  }

  TypeCalls writers_{kOperation};
  std::string out_;
};

class Hasher {
 public:
  uint64_t Hash(Call& call, std::string_view stored, uint64_t seed) {
    const ArrayView array(stored);
    uint64_t result = 1;
    for (uint32_t i = 0; i < array.size() && !call.failed(); ++i) {
      if (i % kBatchRows == kBatchRows - 1 && !call.CheckInterrupt()) break;
      result = hash::WithMember(
          result,
          array.IsNull(i) ? 0 : hashes_.Hash(call, array.element_type(), array.Raw(i), seed));
    }
    return result;
  }

 private:
  TypeCalls hashes_{TENON_OP_HASH};
};

}  // namespace

void RegisterArrayType(Registrar& registrar) {
  registrar.Add(tenon_type{.name = "anyarray",
                           .oid = TENON_OID_ANYARRAY,
                           .width = kVariableWidth,
                           .category = 'P',
                           .input = Kernel<&Reader<TENON_OP_INPUT>::Input>,
                           .output = Kernel<&Writer<TENON_OP_OUTPUT>::Output>,
                           .receive = Kernel<&Reader<TENON_OP_RECEIVE>::Receive>,
                           .send = Kernel<&Writer<TENON_OP_SEND>::Send>,
                           .key = Kernel<&Writer<TENON_OP_KEY>::Key>,
                           .hash = Kernel<&Hasher::Hash>,
                           .io_flags = kStable});
}

}  // namespace tenon::builtins
