// Small functions that PostgreSQL's tools and drivers use in their catalog queries.
#include "core/sql/parse/keywords.h"
#include "core/system/system_table.h"
#include "tenon/array.h"

namespace tenon {
namespace {

// Words that may name anything are left out.
class Keywords {
 public:
  void Start() { next_ = 0; }
  bool Next(OutputRow& row) {
    constexpr std::string_view kClasses[] = {"unreserved",
                                             "unreserved (cannot be function or type name)",
                                             "reserved (can be function or type name)", "reserved"};
    if (next_ == words_.size()) return false;
    const std::string_view word = words_[next_++];
    const auto word_class = static_cast<size_t>(ClassifyWord(word));
    const bool is_bare = !LabelNeedsAs(word);
    row.SetAll(word, "UCTR"[word_class], is_bare, kClasses[word_class],
               std::string_view(is_bare ? "can be bare label" : "requires AS"));
    return true;
  }

 private:
  const std::vector<std::string_view> words_ = RestrictedWords();
  size_t next_ = 0;
};

// Splits "name=value" items.
class Options {
 public:
  static constexpr double kEstimatedRows = 3;

  void Start(std::string_view array) {
    items_.emplace(array);
    next_ = 0;
  }
  bool Next(OutputRow& row) {
    while (next_ < items_->size() && items_->IsNull(next_)) ++next_;
    if (next_ == items_->size()) return false;
    const std::string_view item = items_->Raw(next_++);
    const size_t sign = item.find('=');
    row.SetAll(item.substr(0, sign),
               sign != item.npos ? std::optional(item.substr(sign + 1)) : std::nullopt);
    return true;
  }

 private:
  std::optional<ArrayView> items_;
  uint32_t next_ = 0;
};

// name[i] is a byte of the name, from 0, as if it were padded with zeros.
char NameByte(Call& call, std::string_view name, int32_t index) {
  if (index < 0 || static_cast<size_t>(index) > kMaxNameBytes) return call.Null();
  return static_cast<size_t>(index) < name.size() ? name[index] : '\0';
}

// Every object of these kinds is in pg_catalog.
bool IsAlwaysVisible() { return true; }

constexpr TableRow kTableFunctions[] = {
    {"pg_get_keywords",
     "() -> table(word text, catcode char, barelabel bool, catdesc text, baredesc text)",
     kImmutable, TableFunction<Keywords>},
    {"pg_options_to_table", "(text[]) -> table(option_name text, option_value text)", kImmutable,
     TableFunction<Options>},
};

}  // namespace

void RegisterClientFunctions(Registrar& registrar) {
  registrar.Add(kTableFunctions);
  registrar.Add(ScalarRow{"name_subscript", "(name, int4) -> char", kImmutable, Kernel<NameByte>});
  for (const char* kind : {"collation", "conversion", "opclass", "opfamily", "statistics_obj",
                           "ts_config", "ts_dict", "ts_parser", "ts_template"}) {
    registrar.Add(ScalarRow{Cat("pg_", kind, "_is_visible").c_str(), "(oid) -> bool", kStable,
                            Kernel<IsAlwaysVisible>});
  }
}

}  // namespace tenon
