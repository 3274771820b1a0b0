// Turns bound expressions into the few node kinds of tenon/abi/evaluator.h.
#ifndef TENON_CORE_SQL_TREE_LOWERING_H_
#define TENON_CORE_SQL_TREE_LOWERING_H_

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/sql/tree/callee.h"
#include "core/sql/tree/program.h"

namespace tenon {

// What a compiled program keeps reading.
struct ProgramInputs {
  struct FromBatch {
    uint32_t input;
    uint32_t column;
  };

  std::vector<const Vector*> vectors;  // The scope's are set; those from the batch at each run.
  std::vector<FromBatch> from_batch;
  std::deque<Constant> constants;
};

// Equal expressions become one node, unless they are volatile. The nodes last as long as this.
class Lowering {
 public:
  Lowering(SessionContext& session, const ProgramSpec& spec, ProgramInputs& inputs);

  StatusOr<const tenon_node*> Lower(const Expr& expr) { return Lower(expr, variables_); }
  uint32_t node_count() const { return static_cast<uint32_t>(nodes_.size()); }

 private:
  using NodeList = std::vector<const tenon_node*>;
  using Variables = std::span<const tenon_node* const>;
  using Opener = decltype(tenon_callee::open);

  struct OwnedNode : tenon_node {
    NodeList child_list;
    tenon_callee owned_callee;
  };

  StatusOr<const tenon_node*> Lower(const Expr& expr, Variables variables);
  StatusOr<const tenon_node*> LowerOver(const Expr& expr, NodeList args);
  StatusOr<const tenon_node*> LowerLet(const Expr& expr, NodeList args);
  StatusOr<const tenon_node*> LowerIn(const Expr& expr, NodeList args);
  StatusOr<const tenon_node*> LowerColumn(const Expr& expr);

  const tenon_node* BatchInput(uint32_t column, uint8_t width);
  const tenon_node* ScopeInput(const Vector* vector);
  const tenon_node* ConstantNode(uint8_t width, const Value& value);
  const tenon_node* Operation(uint8_t kind, uint8_t width, NodeList children);
  const tenon_node* TypeCall(uint32_t operation, TypeRef type, uint8_t width,
                             const tenon_node* arg);
  // `identity` tells callees apart.
  const tenon_node* CallNode(std::string identity, const char* label, uint32_t flags, uint8_t width,
                             NodeList args, Opener open);
  // The node with this key, and whether it is new and so has yet to be filled in.
  std::pair<OwnedNode*, bool> Intern(std::string key, uint8_t kind, uint8_t width,
                                     NodeList children);

  SessionContext& session_;
  const ProgramSpec& spec_;
  ProgramInputs& inputs_;
  NodeList variables_;
  std::deque<OwnedNode> nodes_;
  absl::flat_hash_map<std::string, OwnedNode*> by_key_;
  absl::flat_hash_map<const Expr*, const tenon_node*> by_expr_;
};

}  // namespace tenon

#endif  // TENON_CORE_SQL_TREE_LOWERING_H_
