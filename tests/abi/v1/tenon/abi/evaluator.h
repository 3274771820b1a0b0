/* The expression evaluator: it compiles bound trees into programs, and runs those by the batch. */
#ifndef TENON_ABI_EVALUATOR_H_
#define TENON_ABI_EVALUATOR_H_

#include "tenon/abi/functions.h"

/* Something to call: a function, a cast, or a subquery that the executor runs. */
typedef struct tenon_callee tenon_callee;

/* A child is evaluated only for the rows that still need it, in the order given. An evaluator gets
 * a kind of a later version only if it asks for it. */
enum {
  TENON_NODE_INPUT = 0,    /* Input vector number `input`. */
  TENON_NODE_CONSTANT = 1, /* `constant`. */
  TENON_NODE_CALL = 2,     /* `callee` over the children. */
  TENON_NODE_AND = 3,
  TENON_NODE_OR = 4,
  TENON_NODE_NOT = 5,
  TENON_NODE_IS_NULL = 6,
  TENON_NODE_CASE = 7, /* Pairs of condition and result, then the result for all other rows. */
  TENON_NODE_COALESCE = 8,
  TENON_NODE_LET = 9,  /* Evaluates every child, and gives the last. */
  TENON_NODE_TRY = 10, /* The first child; the second for rows where the first has a row error. */
  /* Whether the first child has the same bytes as another, by SQL's NULL rules. */
  TENON_NODE_IN = 11
};

/* Nodes form a graph without cycles. A node with several parents is one value: where it has been
 * evaluated for a row already, it must not be evaluated again. */
typedef struct tenon_node {
  uint32_t size;
  uint32_t id; /* Unique in the program, and less than its `node_count`. */
  uint8_t kind;
  uint8_t width;
  uint16_t reserved;
  uint32_t flags; /* The callee's TENON_FN_ flags. */
  uint32_t input;
  uint32_t child_count;
  const struct tenon_node* const* children;
  const tenon_vector* constant; /* Lives as long as the program. */
  const tenon_callee* callee;
  const char* label; /* The callee's name, for listings. Lives as long as the program. */
} tenon_node;

/* Keep the rows for which each condition in turn is true; evaluate the outputs for those. */
typedef struct tenon_program_source {
  uint32_t size;
  uint32_t node_count;
  uint32_t input_count;
  uint32_t capacity; /* Every row id will be less. */
  uint32_t condition_count;
  uint32_t output_count;
  const tenon_node* const* conditions;
  const tenon_node* const* outputs;
} tenon_program_source;

/* The host sets `size`, and the evaluator the rest. An output may be an input, or a constant. */
typedef struct tenon_program_result {
  uint32_t size;
  /* After TENON_FAILED: the first row in error, with `rows` and `outputs` complete for those
   * before it; or TENON_NO_ROW, with nothing. */
  uint32_t failed_row;
  tenon_rows rows;
  const tenon_vector* const* outputs;
} tenon_program_result;

typedef struct tenon_evaluator {
  uint32_t size;
  uint32_t reserved;

  /* Makes a program for `session`.
   * Thread: session.
   * Ownership: `source` and its nodes are borrowed. The host passes the program to `release`.
   * Errors: any; there is then no program.
   * Since: 1. */
  tenon_status (*compile)(tenon_session* session, const tenon_program_source* source,
                          void** program);

  /* Evaluates one batch.
   * Thread: session.
   * Ownership: what `result` points to is the program's, valid until its next run.
   * Errors: those of the program's calls, with `failed_row`.
   * Since: 1. */
  tenon_status (*run)(void* program, const tenon_vector* const* inputs, tenon_rows rows,
                      tenon_program_result* result);

  /* A line for each step, for EXPLAIN.
   * Thread: session.
   * Ownership: the text is the program's, valid until its next `list` or its release.
   * Errors: none.
   * Since: 1. */
  tenon_slice (*list)(void* program);

  /* Frees a program and closes its calls.
   * Thread: session.
   * Ownership: takes `program`.
   * Errors: none.
   * Since: 1. */
  void (*release)(void* program);
} tenon_evaluator;

typedef struct tenon_evaluator_api {
  uint32_t size;
  uint32_t reserved;

  /* A server has one evaluator.
   * Thread: init.
   * Ownership: copied.
   * Errors: 42P17 if it lacks a function. A second evaluator fails the load with 42710.
   * Since: 1. */
  tenon_status (*set_evaluator)(tenon_registrar* registrar, const tenon_evaluator* evaluator);

  /* Opens a new call of `callee`, for `invoke`.
   * Thread: session, during `compile`.
   * Ownership: the evaluator closes the call.
   * Errors: those of the callee's `prepare`.
   * Since: 1. */
  tenon_status (*open_callee)(const tenon_callee* callee, tenon_call** call);
} tenon_evaluator_api;

#endif /* TENON_ABI_EVALUATOR_H_ */
