#ifndef TENON_CORE_EXEC_CONSTRAINTS_FOREIGN_KEY_H_
#define TENON_CORE_EXEC_CONSTRAINTS_FOREIGN_KEY_H_

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/exec/execution.h"
#include "core/exec/modify/pending_checks.h"
#include "core/exec/modify/table_rows.h"

namespace tenon {

// Enforces one foreign key by running small statements, whose plans it keeps. They check no
// privilege. Valid while the catalog stays the same.
class ForeignKeyEnforcer {
 public:
  // `key` is a constraint of `holder`.
  ForeignKeyEnforcer(SessionContext& session, Ref<Table> holder, const Constraint& key);

  // What has to be done about these rows; for NO ACTION and the child's side only a check.
  static ReferentialAction ActionFor(const Constraint& key, CheckList::Kind kind);
  // The caller has locked the table on the other side of the key.
  Status Enforce(const CheckList& list);

 private:
  using Key = std::vector<Value>;
  enum Purpose : uint8_t {
    kFindParent,
    kFindReplacement,
    kFindChild,
    kActOnDelete,
    kActOnUpdate,
    kPurposes
  };

  // Reads the key's columns from one table of either side.
  struct KeyReader {
    std::unique_ptr<OpenTable> table;
    std::unique_ptr<VersionReader> reader;
  };

  StatusOr<KeyReader*> ReaderFor(Oid table, bool parent_side);
  StatusOr<Key> ReadKey(Oid table, bool parent_side, RowId version);
  std::string SqlFor(Purpose purpose) const;
  // True if the statement gave a row.
  StatusOr<bool> Run(Purpose purpose, const Key& key, const Key& new_key = {});
  Status CheckChildren(const CheckList& list);
  Status RequireParent(const Key& key);
  Status ActOnParent(const CheckList& list, size_t position);
  StatusOr<std::string> DescribeKey(bool parent_side, const Key& key);
  Status ChildError(std::string_view detail) const;

  SessionContext& session_;
  const Ref<Table> child_;
  const Constraint& key_;
  const Ref<Table> parent_;
  std::vector<TypeRef> child_types_;
  std::vector<TypeRef> parent_types_;
  std::array<std::unique_ptr<Execution>, kPurposes> queries_;
  absl::flat_hash_map<std::pair<Oid, bool>, KeyReader> readers_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_CONSTRAINTS_FOREIGN_KEY_H_
