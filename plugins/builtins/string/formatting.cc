// Functions that put values of any type into text: concat, format and quoting.
#include <algorithm>
#include <optional>

#include "plugins/builtins/common/ascii.h"
#include "plugins/builtins/common/type_calls.h"
#include "plugins/builtins/number/integer_codec.h"
#include "plugins/builtins/string/quoting.h"
#include "plugins/builtins/string/strings.h"
#include "plugins/builtins/topics.h"
#include "tenon/array.h"

namespace tenon::builtins {
namespace {

using OptionalText = std::optional<std::string_view>;

// The arguments of `variadic any` as text, whether they came one by one or in an array.
class Variadic {
 public:
  Variadic(Call& call, TypeCalls& outputs, uint32_t first)
      : call_(call), site_(call.site()), outputs_(outputs), first_(first) {}

  bool is_null_array() const { return is_array() && call_.IsNullArg(first_); }

  uint32_t size() const {
    if (!is_array()) return site_.arg_count - first_;
    return is_null_array() ? 0 : ArrayView(call_.RawArg(first_)).size();
  }

  // Empty for NULL, and if the call has failed. Valid until the next one.
  OptionalText Text(uint32_t i) const {
    if (is_array()) {
      const ArrayView array(call_.RawArg(first_));
      if (array.IsNull(i)) return std::nullopt;
      return outputs_.Apply(call_, array.element_type(), array.Raw(i));
    }
    if (call_.IsNullArg(first_ + i)) return std::nullopt;
    return outputs_.Apply(call_, site_.arg_types[first_ + i], call_.RawArg(first_ + i));
  }

 private:
  bool is_array() const { return (site_.flags & TENON_SITE_VARIADIC_ARRAY) != 0; }

  Call& call_;
  const tenon_call_site& site_;
  TypeCalls& outputs_;
  uint32_t first_;
};

// Expands one format string. Its methods return false after they have failed the call.
class Expansion {
 public:
  Expansion(Call& call, std::string_view format, const Variadic& arguments)
      : call_(call), rest_(format), arguments_(arguments) {}

  std::string Run() {
    while (!rest_.empty()) {
      if (!Consume(rest_, '%') || rest_.starts_with('%')) {
        out_ += rest_.front();
        rest_.remove_prefix(1);
      } else if (!ExpandSpecifier()) {
        break;
      }
    }
    return std::move(out_);
  }

 private:
  Failure NumberTooLarge() {
    return call_.Fail(sqlstate::kNumericValueOutOfRange, "number is out of range");
  }

  // Leaves `number` empty if no digits come next.
  bool ReadNumber(std::optional<int64_t>& number) {
    for (number.reset(); !rest_.empty() && IsDigit(rest_.front()); rest_.remove_prefix(1)) {
      number = number.value_or(0) * 10 + (rest_.front() - '0');
      if (*number > INT32_MAX) return NumberTooLarge();
    }
    return true;
  }

  // Takes the argument at a position counted from 1, or else the next.
  bool TakeArgument(std::optional<int64_t> position, OptionalText& text) {
    if (position == 0) {
      return BadParameter(call_, "format specifies argument 0, but arguments are numbered from 1");
    }
    taken_ = position.value_or(taken_ + 1);
    if (taken_ > arguments_.size()) return BadParameter(call_, "too few arguments for format()");
    text = arguments_.Text(static_cast<uint32_t>(taken_ - 1));
    return !call_.failed();
  }

  // What follows `*`.
  bool ReadWidthArgument(std::optional<int64_t>& width) {
    std::optional<int64_t> position;
    if (!ReadNumber(position)) return false;
    if (position && !Consume(rest_, '$')) {
      return BadParameter(call_, "width argument position must be ended by \"$\"");
    }
    OptionalText text;
    if (!TakeArgument(position, text)) return false;
    int64_t value = 0;
    const ParseOutcome outcome = ParseInteger(text.value_or("0"), -INT32_MAX, INT32_MAX, value);
    if (outcome == ParseOutcome::kBadSyntax) return BadSyntax(call_, "integer", text.value_or(""));
    if (outcome == ParseOutcome::kOutOfRange) return NumberTooLarge();
    width = value;
    return true;
  }

  // [position$][-][width]type
  bool ExpandSpecifier() {
    std::optional<int64_t> position;
    std::optional<int64_t> width;
    bool left_aligned = false;
    if (!ReadNumber(width)) return false;
    if (width && Consume(rest_, '$')) position.swap(width);
    if (!width) {
      while (Consume(rest_, '-')) left_aligned = true;
      if (!(Consume(rest_, '*') ? ReadWidthArgument(width) : ReadNumber(width))) return false;
    }
    if (rest_.empty()) return BadParameter(call_, "unterminated format() type specifier");
    const char type = rest_.front();
    if (type != 's' && type != 'I' && type != 'L') {
      return BadParameter(
          call_, Cat("unrecognized format() type specifier ", Quoted(FirstCharacter(rest_))));
    }
    rest_.remove_prefix(1);

    OptionalText value;
    if (!TakeArgument(position, value)) return false;
    if (type == 'I' && !value) {
      return call_.Fail(sqlstate::kNullValueNotAllowed,
                        "null values cannot be formatted as an SQL identifier");
    }
    std::string text(value.value_or(""));
    if (type != 's') text = type == 'I' ? QuoteIdentifier(text) : QuoteNullable(value);
    return AppendPadded(text, std::abs(width.value_or(0)), left_aligned || width.value_or(0) < 0);
  }

  bool AppendPadded(std::string_view text, int64_t width, bool left_aligned) {
    const size_t padding = std::max<int64_t>(width - CharacterCount(text), 0);
    if (!CheckSize(call_, out_.size() + text.size() + padding)) return false;
    out_.append(left_aligned ? 0 : padding, ' ')
        .append(text)
        .append(left_aligned ? padding : 0, ' ');
    return true;
  }

  Call& call_;
  std::string_view rest_;
  const Variadic& arguments_;
  int64_t taken_ = 0;
  std::string out_;
};

class Formatter {
 public:
  std::string Concat(Call& call) { return Join(call, "", Variadic(call, outputs_, 0)); }

  std::string ConcatWith(Call& call, OptionalText separator) {
    if (!separator) return call.Null();
    return Join(call, *separator, Variadic(call, outputs_, 1));
  }

  std::string Format(Call& call, OptionalText format) {
    if (!format) return call.Null();
    return Expansion(call, *format, Variadic(call, outputs_, 1)).Run();
  }

 private:
  static std::string Join(Call& call, std::string_view separator, const Variadic& arguments) {
    if (arguments.is_null_array()) return call.Null();
    std::string out;
    std::string_view before;
    for (uint32_t i = 0; i < arguments.size() && !call.failed() && CheckSize(call, out.size());
         ++i) {
      if (const OptionalText text = arguments.Text(i))
        Append(out, std::exchange(before, separator), *text);
    }
    return out;
  }

  TypeCalls outputs_{TENON_OP_OUTPUT};
};

// Functions that cast the argument at `kPosition` to text first.
template <uint32_t kPosition>
class Stringifier {
 public:
  explicit Stringifier(Call& call) {
    cast_.OpenCast(call, call.site().arg_types[kPosition], TENON_OID_TEXT, -1, TENON_CAST_EXPLICIT);
  }

  Bytes Concatenate(Call& call, Raw a, Raw b) {
    if (!cast_.Apply(call, (kPosition == 0 ? a : b).bytes)) return {};
    return kPosition == 0 ? Joined(call, {cast_.result(), b.bytes})
                          : Joined(call, {a.bytes, cast_.result()});
  }

  std::string Quote(Call& call, std::optional<Raw> value) {
    if (value && !cast_.Apply(call, value->bytes)) return {};
    return QuoteNullable(value ? OptionalText(cast_.result()) : std::nullopt);
  }

 private:
  Callee cast_;
};

constexpr uint32_t kStableWithNulls = kStable | kTakesNulls;

constexpr ScalarRow kFunctions[] = {
    {"concat", "(variadic any) -> text", kStableWithNulls, Kernel<&Formatter::Concat>},
    {"concat_ws", "(text, variadic any) -> text", kStableWithNulls, Kernel<&Formatter::ConcatWith>},
    {"format", "(text) -> text", kStableWithNulls, Kernel<&Formatter::Format>},
    {"format", "(text, variadic any) -> text", kStableWithNulls, Kernel<&Formatter::Format>},
    {"||", "(anynonarray, text) -> text", kStable, Kernel<&Stringifier<0>::Concatenate>},
    {"||", "(text, anynonarray) -> text", kStable, Kernel<&Stringifier<1>::Concatenate>},
    {"quote_ident", "(text) -> text", kImmutable, Kernel<QuoteIdentifier>},
    {"quote_literal", "(text) -> text", kImmutable, Kernel<QuoteNullable>},
    {"quote_literal", "(anyelement) -> text", kStable, Kernel<&Stringifier<0>::Quote>},
    {"quote_nullable", "(text) -> text", kTakesNulls, Kernel<QuoteNullable>},
    {"quote_nullable", "(anyelement) -> text", kStableWithNulls, Kernel<&Stringifier<0>::Quote>},
    {"parse_ident", "(str text, strict bool = 'true') -> text[]", kImmutable,
     Kernel<ParseQualifiedName>},
};

}  // namespace

void RegisterFormatting(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::builtins
