// COPY FROM, and what COPY TO shares with it.
#ifndef TENON_CORE_COMMANDS_COPY_COPY_FROM_H_
#define TENON_CORE_COMMANDS_COPY_COPY_FROM_H_

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/catalog/relation.h"
#include "core/commands/copy/copy_reader.h"
#include "core/sql/parse/ast_utility.h"

namespace tenon {

class SessionContext;

// Locks the statement's table for its direction.
StatusOr<Ref<Table>> LockCopyTable(SessionContext& session, const ast::Copy& copy);

// The positions of the named columns, or without names of all that can be copied.
StatusOr<std::vector<int>> ResolveCopyColumns(const Table& table,
                                              std::span<const std::string> names);

// For each of the copied columns, whether the option names it.
StatusOr<std::vector<bool>> ChooseCopyColumns(const CopyColumnChoice& choice,
                                              std::string_view option,
                                              std::span<const std::string> copied);

// Inserts what `source` gives, a batch at a time, in the session's transaction. `start` is called
// with the number of columns once the statement is known to be valid. Returns the rows inserted.
StatusOr<uint64_t> CopyFrom(SessionContext& session, const ast::Copy& copy,
                            const CopyOptions& options, const std::function<Status(size_t)>& start,
                            CopySource source);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_COPY_COPY_FROM_H_
