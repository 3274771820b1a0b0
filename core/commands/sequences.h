#ifndef TENON_CORE_COMMANDS_SEQUENCES_H_
#define TENON_CORE_COMMANDS_SEQUENCES_H_

#include "core/commands/ddl_context.h"

namespace tenon {

Status CreateSequence(Ddl& ddl, const ast::CreateSequence& statement);
Status AlterSequence(Ddl& ddl, const ast::AlterSequence& statement);

// The sequence of a serial or an identity column.
StatusOr<Oid> CreateColumnSequence(Ddl& ddl, const Table& table, int column,
                                   const ast::SequenceOptions& options);
// That of an identity column, which for a partition is its root's.
Ref<Sequence> IdentitySequenceOf(Ddl& ddl, const Table& table, int column);

// Locks the sequence and changes it. It gets a new file, so that a rollback restores its position.
Status ChangeSequence(Ddl& ddl, Oid sequence, const ast::SequenceOptions& options);

// The options that would make its like.
ast::SequenceOptions OptionsOf(const Sequence& sequence);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_SEQUENCES_H_
