// A type: text that keeps its case, and ignores it in comparisons. It is stored as text is.
#include <tenon/plugin.h>

#include <functional>
#include <string>
#include <string_view>

namespace {

// Calls SQL's own lower(), so that this plugin needs no Unicode tables.
class Lowerer {
 public:
  explicit Lowerer(tenon::Call& call) {
    constexpr tenon::Oid kArguments[] = {TENON_OID_TEXT};
    lower_.OpenFunction(call, "lower", kArguments);
  }

  // Valid until the next call. Empty once `call` has failed.
  std::string_view Lower(tenon::Call& call, std::string_view text) {
    return !call.failed() && lower_.Apply(call, text) ? lower_.result() : "";
  }

  // All that sorting, grouping, joins, indexes and partitions need. Text holds no zero byte, so
  // one at the end keeps a key from being the prefix of another.
  std::string Key(tenon::Call& call, std::string_view text) {
    return tenon::Cat(Lower(call, text), '\0');
  }

 private:
  tenon::Callee lower_;
};

template <typename Order>
class Comparison {
 public:
  explicit Comparison(tenon::Call& call) : left_(call), right_(call) {}

  bool Test(tenon::Call& call, std::string_view left, std::string_view right) {
    return Order()(left_.Lower(call, left), right_.Lower(call, right));
  }

 private:
  Lowerer left_;
  Lowerer right_;
};

// A client's bytes are checked as they are for text.
class Receiver {
 public:
  explicit Receiver(tenon::Call& call) {
    as_text_.OpenOperation(call, TENON_OP_RECEIVE, TENON_OID_TEXT);
  }

  tenon::Bytes Receive(tenon::Call& call, std::string_view bytes) {
    return as_text_.Apply(call, bytes) ? call.Copy(as_text_.result()) : tenon::Bytes{};
  }

 private:
  tenon::Callee as_text_;
};

tenon::Bytes Unchanged(tenon::BytesRef value) { return value; }

template <typename Order>
constexpr tenon::ScalarRow Operator(const char* name) {
  return {name, "(citext, citext) -> bool", tenon::kKeyOrder,
          tenon::Kernel<&Comparison<Order>::Test>};
}

constexpr tenon::ScalarRow kFunctions[] = {
    Operator<std::equal_to<>>("="),
    Operator<std::not_equal_to<>>("<>"),
    Operator<std::less<>>("<"),
    Operator<std::less_equal<>>("<="),
    Operator<std::greater<>>(">"),
    Operator<std::greater_equal<>>(">="),
    // A cast without a kernel keeps the bytes.
    {"text", "(citext) -> text", tenon::kImplicitCast, {}},
    {"citext", "(text) -> citext", tenon::kAssignmentCast, {}},
    {"citext", "(varchar) -> citext", tenon::kAssignmentCast, {}},
};

void Init(tenon::Registrar& registrar) {
  registrar.Add(tenon_type{.name = "citext",
                           .width = TENON_VARIABLE_WIDTH,
                           .category = 'S',
                           .input = tenon::Kernel<Unchanged>,
                           .output = tenon::Kernel<Unchanged>,
                           .receive = tenon::Kernel<&Receiver::Receive>,
                           .send = tenon::Kernel<Unchanged>,
                           .key = tenon::Kernel<&Lowerer::Key>,
                           .format_version = 1});
  registrar.Add(kFunctions);
}

}  // namespace

TENON_PLUGIN(Init, .name = "citext", .version = "1.0",
             .description = "An example: text that compares without regard to case")
