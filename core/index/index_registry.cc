#include "core/index/index_registry.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <optional>

#include "core/base/settings.h"
#include "core/base/sized_struct.h"

namespace tenon {
namespace {

constexpr uint32_t kNeedKeyBytes =
    TENON_INDEX_ORDERED | TENON_INDEX_UNIQUE | TENON_INDEX_RETURNS_KEYS | TENON_INDEX_SORTED_BUILD;
constexpr uint32_t kKnownCapabilities = 2 * TENON_INDEX_SORTED_BUILD - 1;
// Of one method's options, or one class's operators.
constexpr uint32_t kMaxMembers = 1024;

bool IsName(const char* name) {
  return name != nullptr && *name != 0 && std::strlen(name) <= kMaxNameBytes;
}

const char* FindContradiction(const IndexMethod& method) {
  if (method.build == nullptr || method.insert == nullptr || method.vacuum == nullptr ||
      method.open_scan == nullptr || method.start_scan == nullptr ||
      method.next_matches == nullptr || method.close_scan == nullptr) {
    return "A required callback is missing.";
  }
  if (!method.Has(TENON_INDEX_KEY_BYTES) && (method.capabilities & kNeedKeyBytes) != 0) {
    return "Its capabilities need TENON_INDEX_KEY_BYTES.";
  }
  if (method.Has(TENON_INDEX_ORDERED) && !method.Has(TENON_INDEX_RETURNS_KEYS)) {
    return "An ordered method must return its keys.";
  }
  if (method.Has(TENON_INDEX_UNIQUE) &&
      !method.Has(TENON_INDEX_RETURNS_KEYS | TENON_INDEX_SORTED_BUILD)) {
    return "A method with unique indexes must return its keys and ask for a sorted build.";
  }
  if (method.Has(TENON_INDEX_DISTANCE) &&
      (method.capabilities & (TENON_INDEX_KEY_BYTES | TENON_INDEX_BITMAP_ONLY)) != 0) {
    return "A method that orders by distance needs the columns' values, and plain scans.";
  }
  if (method.option_count > (method.options == nullptr ? 0 : kMaxMembers)) {
    return "Its options are missing, or too many.";
  }
  for (const tenon_index_option& option : std::span(method.options, method.option_count)) {
    if (!IsName(option.name) ||
        !(option.minimum <= option.default_value && option.default_value <= option.maximum)) {
      return "One of its options has no name, or a default out of range.";
    }
  }
  return nullptr;
}

std::optional<double> ParseBoolean(const std::string& text) {
  const std::optional<bool> value = text.empty() ? true : ParseBoolOption(text);
  return value ? std::optional<double>(*value) : std::nullopt;
}

std::optional<double> ParseNumber(const std::string& text) {
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string FormatNumber(double number) {
  char text[32];
  return {text, std::to_chars(text, std::end(text), number).ptr};
}

StatusOr<double> ParseOption(const tenon_index_option& option, const std::string& text) {
  static constexpr const char* kKindNames[] = {"integer", "floating point", "boolean"};
  std::optional<double> value =
      option.kind == TENON_OPTION_BOOLEAN ? ParseBoolean(text) : ParseNumber(text);
  if (!value) {
    return SqlError(sqlstate::kInvalidParameterValue, "invalid value for ", kKindNames[option.kind],
                    " option ", Quoted(option.name), ": ", text);
  }
  if (option.kind == TENON_OPTION_INTEGER) value = std::rint(*value);
  if (*value < option.minimum || *value > option.maximum) {
    return SqlError(sqlstate::kInvalidParameterValue, "value ", text, " out of bounds for option ",
                    Quoted(option.name))
        .Detail("Valid values are between ", Quoted(FormatNumber(option.minimum)), " and ",
                Quoted(FormatNumber(option.maximum)), ".");
  }
  return *value;
}

bool Clash(const std::unique_ptr<IndexMethod>& a, const std::unique_ptr<IndexMethod>& b) {
  return std::string_view(a->name) == b->name;
}

bool Clash(const std::unique_ptr<OperatorEstimator>& a,
           const std::unique_ptr<OperatorEstimator>& b) {
  return std::string_view(a->name) == b->name && std::string_view(a->left_type) == b->left_type &&
         std::string_view(a->right_type) == b->right_type;
}

bool Clash(const std::unique_ptr<OperatorClass>& a, const std::unique_ptr<OperatorClass>& b) {
  return std::string_view(a->method) == b->method &&
         (std::string_view(a->name) == b->name ||
          (a->is_default != 0 && b->is_default != 0 && std::string_view(a->type) == b->type));
}

// 42710 if one of `added` clashes with an earlier one or with one of `existing`.
template <typename Item>
Status CheckClashes(std::string_view what, const std::vector<Item>& existing,
                    const std::vector<Item>& added) {
  for (auto item = added.begin(); item != added.end(); ++item) {
    const auto clashes = [&](const Item& other) { return Clash(*item, other); };
    if (std::any_of(existing.begin(), existing.end(), clashes) ||
        std::any_of(added.begin(), item, clashes)) {
      return SqlError(sqlstate::kDuplicateObject, what, " ", Quoted((*item)->name),
                      " clashes with one that exists");
    }
  }
  return OkStatus();
}

}  // namespace

StatusOr<std::vector<double>> IndexMethod::ResolveOptions(std::span<const Option> given) const {
  const std::span<const tenon_index_option> known(options, option_count);
  std::vector<double> values;
  for (const tenon_index_option& option : known) values.push_back(option.default_value);
  std::vector<bool> seen(known.size());
  for (const Option& option : given) {
    const size_t position =
        std::find_if(known.begin(), known.end(),
                     [&](const tenon_index_option& other) { return option.name == other.name; }) -
        known.begin();
    if (position == known.size()) {
      return SqlError(sqlstate::kInvalidParameterValue, "unrecognized parameter ",
                      Quoted(option.name));
    }
    if (seen[position]) {
      return SqlError(sqlstate::kInvalidParameterValue, "parameter ", Quoted(option.name),
                      " specified more than once");
    }
    seen[position] = true;
    ASSIGN_OR_RETURN(values[position], ParseOption(known[position], option.value));
  }
  return values;
}

Status IndexRegistrations::AddMethod(const tenon_index_method* method) {
  auto copy = std::make_unique<IndexMethod>();
  ASSIGN_OR_RETURN(static_cast<tenon_index_method&>(*copy), CopySized(method, "an index method"));
  if (!IsName(copy->name)) {
    return SqlError(sqlstate::kInvalidObjectDefinition, "an index method has no valid name");
  }
  const std::string what = Cat("index method ", Quoted(copy->name));
  RETURN_IF_ERROR(CheckKnownFlags(copy->capabilities, kKnownCapabilities, what));
  if (const char* contradiction = FindContradiction(*copy)) {
    return SqlError(sqlstate::kInvalidObjectDefinition, what, " is invalid").Detail(contradiction);
  }
  for (const tenon_index_option& option : std::span(copy->options, copy->option_count)) {
    if (option.kind > TENON_OPTION_BOOLEAN) return UsesLaterAbi(what, "a kind of option");
    RETURN_IF_ERROR(CheckKnownFlags(option.reserved[0] | option.reserved[1], 0, what));
  }
  methods_.push_back(std::move(copy));
  return OkStatus();
}

Status IndexRegistrations::AddOperatorClass(const OperatorClass* operator_class) {
  ASSIGN_OR_RETURN(const OperatorClass copy, CopySized(operator_class, "an operator class"));
  const auto is_complete = [](const tenon_class_operator& member) {
    return IsName(member.name) && IsName(member.right_type) &&
           (member.commutator == nullptr || IsName(member.commutator));
  };
  if (!IsName(copy.name) || !IsName(copy.method) || !IsName(copy.type) ||
      copy.operator_count > (copy.operators == nullptr ? 0 : kMaxMembers) ||
      !std::all_of(copy.operators, copy.operators + copy.operator_count, is_complete)) {
    return SqlError(sqlstate::kInvalidObjectDefinition,
                    "an operator class lacks a name, a type or its operators");
  }
  const std::string what = Cat("operator class ", Quoted(copy.name));
  RETURN_IF_ERROR(CheckKnownFlags(copy.is_default, 1, what));
  RETURN_IF_ERROR(CheckKnownFlags(copy.reserved, 0, what));
  for (const tenon_class_operator& member : std::span(copy.operators, copy.operator_count)) {
    RETURN_IF_ERROR(CheckKnownFlags(member.flags, TENON_OPERATOR_DISTANCE, what));
    RETURN_IF_ERROR(CheckKnownFlags(member.reserved[0] | member.reserved[1], 0, what));
  }
  classes_.push_back(std::make_unique<OperatorClass>(copy));
  return OkStatus();
}

Status IndexRegistrations::AddEstimator(const OperatorEstimator* estimator) {
  ASSIGN_OR_RETURN(const OperatorEstimator copy, CopySized(estimator, "an estimator"));
  if (!IsName(copy.name) || !IsName(copy.left_type) || !IsName(copy.right_type) ||
      copy.estimate == nullptr) {
    return SqlError(sqlstate::kInvalidObjectDefinition,
                    "an estimator lacks a name, a type or its callback");
  }
  RETURN_IF_ERROR(CheckKnownFlags(copy.reserved, 0, Cat("estimator ", Quoted(copy.name))));
  estimators_.push_back(std::make_unique<OperatorEstimator>(copy));
  return OkStatus();
}

Status IndexRegistry::CheckNames(const IndexRegistrations& added) const {
  const absl::ReaderMutexLock lock(&mu_);
  RETURN_IF_ERROR(CheckClashes("index method", all_.methods_, added.methods_));
  RETURN_IF_ERROR(CheckClashes("estimator", all_.estimators_, added.estimators_));
  return CheckClashes("operator class", all_.classes_, added.classes_);
}

void IndexRegistry::Publish(IndexRegistrations added) {
  const absl::MutexLock lock(&mu_);
  for (auto& method : added.methods_) all_.methods_.push_back(std::move(method));
  for (auto& added_class : added.classes_) all_.classes_.push_back(std::move(added_class));
  for (auto& estimator : added.estimators_) all_.estimators_.push_back(std::move(estimator));
}

StatusOr<const IndexMethod*> IndexRegistry::FindMethod(std::string_view name) const {
  const absl::ReaderMutexLock lock(&mu_);
  for (const auto& method : all_.methods_) {
    if (name == method->name) return method.get();
  }
  return SqlError(sqlstate::kUndefinedObject, "access method ", Quoted(name), " does not exist")
      .Hint("The plugin that provides it may not be loaded.");
}

std::vector<const IndexMethod*> IndexRegistry::Methods() const {
  const absl::ReaderMutexLock lock(&mu_);
  std::vector<const IndexMethod*> methods;
  methods.reserve(all_.methods_.size());
  for (const auto& method : all_.methods_) methods.push_back(method.get());
  return methods;
}

const OperatorClass* IndexRegistry::FindClass(std::string_view method,
                                              std::string_view name) const {
  const absl::ReaderMutexLock lock(&mu_);
  for (const auto& candidate : all_.classes_) {
    if (name == candidate->name && method == candidate->method) return candidate.get();
  }
  return nullptr;
}

std::vector<const OperatorClass*> IndexRegistry::ClassesOf(std::string_view method) const {
  const absl::ReaderMutexLock lock(&mu_);
  std::vector<const OperatorClass*> classes;
  for (const auto& candidate : all_.classes_) {
    if (method == candidate->method) classes.push_back(candidate.get());
  }
  return classes;
}

std::vector<const OperatorEstimator*> IndexRegistry::EstimatorsOf(std::string_view name) const {
  const absl::ReaderMutexLock lock(&mu_);
  std::vector<const OperatorEstimator*> estimators;
  for (const auto& candidate : all_.estimators_) {
    if (name == candidate->name) estimators.push_back(candidate.get());
  }
  return estimators;
}

}  // namespace tenon
