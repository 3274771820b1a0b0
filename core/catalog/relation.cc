#include "core/catalog/relation.h"

#include <charconv>

namespace tenon {

int Relation::FindColumn(std::string_view column_name) const {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].dropped && columns[i].name == column_name) return static_cast<int>(i);
  }
  return kNoColumn;
}

std::vector<int> Relation::LiveColumns() const {
  std::vector<int> positions;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].dropped) positions.push_back(static_cast<int>(i));
  }
  return positions;
}

const std::string* Relation::FindOption(std::string_view option_name) const {
  for (const Option& option : options) {
    if (option.name == option_name) return &option.value;
  }
  return nullptr;
}

std::vector<int> MapColumnsByName(const Relation& from, const Relation& to) {
  std::vector<int> positions(from.columns.size(), kNoColumn);
  for (size_t i = 0; i < from.columns.size(); ++i) {
    const Column& column = from.columns[i];
    if (column.dropped) continue;
    const bool in_place = i < to.columns.size() && to.columns[i].name == column.name;
    positions[i] = in_place ? static_cast<int>(i) : to.FindColumn(column.name);
  }
  return positions;
}

const Constraint* Table::FindConstraint(std::string_view constraint_name) const {
  for (const Constraint& constraint : constraints) {
    if (constraint.name == constraint_name) return &constraint;
  }
  return nullptr;
}

const Constraint* Table::FindConstraint(Oid constraint_oid) const {
  for (const Constraint& constraint : constraints) {
    if (constraint.oid == constraint_oid) return &constraint;
  }
  return nullptr;
}

const Constraint* Table::FindNotNull(int column) const {
  for (const Constraint& constraint : constraints) {
    if (constraint.kind == ConstraintKind::kNotNull && constraint.columns[0] == column) {
      return &constraint;
    }
  }
  return nullptr;
}

const Constraint* Table::primary_key() const {
  for (const Constraint& constraint : constraints) {
    if (constraint.kind == ConstraintKind::kPrimaryKey) return &constraint;
  }
  return nullptr;
}

int Table::fill_factor() const {
  int percent = 100;
  if (const std::string* text = FindOption("fillfactor")) {
    std::from_chars(text->data(), text->data() + text->size(), percent);
  }
  return percent;
}

}  // namespace tenon
