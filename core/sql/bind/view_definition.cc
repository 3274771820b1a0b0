// A view's text with its frozen names brought up to date.
#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/catalog_view.h"
#include "core/runtime/session_context.h"
#include "core/sql/bind/binder.h"
#include "core/sql/parse/keywords.h"
#include "core/sql/parse/lexer.h"

namespace tenon {
namespace {

class ViewEditor {
 public:
  ViewEditor(const CatalogView& catalog, const SqlView& view) : catalog_(catalog), view_(view) {}

  StatusOr<std::string> Run() {
    Lexer lexer(view_.query);
    do {
      tokens_.push_back(lexer.Next());
    } while (tokens_.back().kind != TokenKind::kEnd);
    RETURN_IF_ERROR(lexer.error());
    for (size_t first = 0; first + 1 < tokens_.size(); ++first) {
      const auto binding = std::find_if(
          view_.bindings.begin(), view_.bindings.end(),
          [&](const ViewBinding& each) { return each.offset == tokens_[first].offset; });
      if (binding == view_.bindings.end()) continue;
      size_t last = first;
      while (last + 2 < tokens_.size() && tokens_[last + 1].text == ".") last += 2;
      const Ref<Relation> relation = catalog_.Find<Relation>(binding->oid);
      if (relation != nullptr && tokens_[first].kind == TokenKind::kString) {
        Replace(first, last, QuoteString(NameOf(*relation)));
      } else if (relation != nullptr) {
        EditRelation(first, last, *relation, *binding);
      } else if (catalog_.FindType(binding->oid) != nullptr) {
        Replace(first, last, catalog_.FormatType({binding->oid}, false, QuoteName));
      } else if (const Ref<Enum> type = catalog_.Find<Enum>(binding->oid)) {
        for (const EnumMember& member : type->members) {
          if (member.oid == binding->oid) Replace(first, first, QuoteString(member.label));
        }
      }
    }
    return Cat(text_, std::string_view(view_.query).substr(copied_));
  }

 private:
  std::string Word(size_t position) const {
    return tokens_[position].kind == TokenKind::kWord ? Decode(tokens_[position]).value_or("") : "";
  }

  void Replace(size_t first, size_t last, std::string_view replacement) {
    Append(text_, std::string_view(view_.query).substr(copied_, tokens_[first].offset - copied_),
           replacement);
    copied_ = tokens_[last].offset + tokens_[last].text.size();
  }

  std::string NameOf(const Relation& relation) const {
    const StatusOr<Ref<Relation>> visible = catalog_.LookUpRelation("", relation.name);
    if (visible.ok() && *visible != nullptr && (*visible)->oid == relation.oid)
      return QuoteName(relation.name);
    return Cat(QuoteName(catalog_.SchemaName(relation.schema)), '.', QuoteName(relation.name));
  }

  // A select list that gives the columns as the view knew them; empty if they still are so.
  static std::string FrozenColumns(const Relation& relation, const ViewBinding& binding) {
    std::string list;
    bool differs = false;
    for (const int position : relation.LiveColumns()) {
      const std::string& name = relation.columns[position].name;
      const bool is_known = static_cast<size_t>(position) < binding.column_names.size();
      differs |= !is_known || name != binding.column_names[position];
      if (!is_known) continue;
      Append(list, list.empty() ? "" : ", ", QuoteName(name));
      if (name != binding.column_names[position])
        Append(list, " AS ", QuoteName(binding.column_names[position]));
    }
    return differs ? list : "";
  }

  bool HasAlias(size_t last) const {
    const std::string next = Word(last + 1);
    return tokens_[last + 1].kind == TokenKind::kQuotedName || next == "as" ||
           (!next.empty() && ClassifyWord(next) <= WordClass::kColumnName);
  }

  void EditRelation(size_t first, size_t last, const Relation& relation,
                    const ViewBinding& binding) {
    const std::string written_name = Decode(tokens_[last]).value_or("");
    std::string text = NameOf(relation);
    if (tokens_[last + 1].text == "*") ++last;
    if (first > 1 && tokens_[first - 1].text == "(" && Word(first - 2) == "only") {
      --first;
      ++last;
    }
    if (first > 0 && Word(first - 1) == "only") {
      --first;
      text = "ONLY " + text;
    }
    const std::string columns = FrozenColumns(relation, binding);
    if (first > 0 && Word(first - 1) == "table") {
      if (columns.empty()) return Replace(first, last, text);
      return Replace(first - 1, last, Cat("SELECT ", columns, " FROM ", text));
    }
    if (!columns.empty()) text = Cat("(SELECT ", columns, " FROM ", text, ")");
    if ((!columns.empty() || written_name != relation.name) && !HasAlias(last)) {
      Append(text, ' ', QuoteName(written_name));
    }
    Replace(first, last, text);
  }

  const CatalogView& catalog_;
  const SqlView& view_;
  std::vector<Token> tokens_;
  std::string text_;
  size_t copied_ = 0;  // How much of the view's text `text_` stands for.
};

}  // namespace

StatusOr<std::string> ViewDefinition(SessionContext& session, const SqlView& view) {
  return ViewEditor(session.catalog(), view).Run();
}

}  // namespace tenon
