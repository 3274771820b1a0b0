/* Scalar, aggregate and table functions, operators and casts. All work by the batch.
 *
 * A signature is written as
 *     (int4, int4) -> int4
 *     (string text, flags text = '') -> setof text[]
 *     (text, variadic any) -> text
 *     (jsonb) -> table(key text, value jsonb)
 * with the names that types were registered under, `[]` for an array type, and PostgreSQL's
 * pseudo-types (any, anyelement, anyarray, anynonarray, anyenum, record, the anycompatible
 * family). A default is the text of a value, in single quotes, or `null`. `variadic any` passes
 * each argument on its own; `variadic T[]` collects them in an array. */
#ifndef TENON_ABI_FUNCTIONS_H_
#define TENON_ABI_FUNCTIONS_H_

#include "tenon/abi/values.h"

/* One use of a function in one session: it holds the memory for results and the site's state. */
typedef struct tenon_call tenon_call;

enum {
  /* Without either of these a function is immutable. */
  TENON_FN_STABLE = 1 << 0,   /* The same within a statement: it may read settings or the time. */
  TENON_FN_VOLATILE = 1 << 1, /* Run once for each row, in order, on the session's own thread. */

  /* Without this a function never sees a NULL: the row's result is NULL, an aggregate skips the
   * row, and a table function gives nothing. */
  TENON_FN_TAKES_NULLS = 1 << 2,

  /* No value makes it fail, so it may run on rows that another condition would have removed. */
  TENON_FN_NEVER_FAILS = 1 << 3,

  /* An operator named =, <>, <, <=, > or >= that agrees with the key bytes of its operands, which
   * are of one key family. Indexes, hash joins and partition pruning can then stand in for it. */
  TENON_FN_KEY_ORDER = 1 << 4,

  /* A cast from its argument type to its result type, in this context and the stricter ones. Its
   * name is not looked at. Without a kernel it keeps the bytes as they are. */
  TENON_FN_CAST_IMPLICIT = 1 << 5,
  TENON_FN_CAST_ASSIGNMENT = 1 << 6,
  TENON_FN_CAST_EXPLICIT = 1 << 7,

  /* An aggregate called with WITHIN GROUP. Its last argument is the sorted one, and arrives in
   * order; those before it are the direct arguments. */
  TENON_FN_ORDERED_SET = 1 << 8,

  /* A table function without arguments that is read as a table. Its name may have a schema. */
  TENON_FN_VIRTUAL_TABLE = 1 << 9
};

enum {
  TENON_SITE_EXPLICIT_CAST = 1 << 0, /* A typmod is applied for CAST, which may truncate. */
  TENON_SITE_VARIADIC_ARRAY = 1 << 1 /* `variadic any` was given one array, with VARIADIC. */
};

/* The types of one use, with polymorphism resolved. Domains appear as their base types, except
 * for `any` and polymorphic arguments. */
typedef struct tenon_call_site {
  uint32_t size;
  uint32_t flags;
  uint32_t arg_count;
  const tenon_oid* arg_types;
  tenon_oid result_type;
  int32_t result_typmod; /* -1 for none. */
  const void* data;      /* The descriptor's. */
} tenon_call_site;

/* State for one call site, such as a compiled pattern. Both may be NULL. `prepare` runs before
 * the first batch, and `release` if it succeeded. A site may serve many statements. */
typedef struct tenon_site_state {
  tenon_status (*prepare)(tenon_call* call, void** state);
  void (*release)(void* state);
} tenon_site_state;

/* Code that maps rows to values. `run` works through `rows` in order and sets each one's result,
 * which starts out not NULL. A result may point into an argument, or into `allocate`'s memory. */
typedef struct tenon_kernel {
  tenon_status (*run)(tenon_call* call, void* state, const tenon_vector* const* args,
                      tenon_rows rows, tenon_vector* result);
  tenon_site_state state;
} tenon_kernel;

/* A scalar function or a cast; or an operator, if its name is made of operator characters. */
typedef struct tenon_function {
  uint32_t size;
  uint32_t flags;
  const char* name;
  const char* signature;
  const void* data; /* Kept as a pointer, for the call site. */
  tenon_kernel kernel;
} tenon_function;

/* Each group has `group_bytes` of its own, zeroed at first and aligned to 16. A group is never
 * destroyed: what more it needs comes from `allocate_for_group`. Two aggregates with the same
 * `update`, `data` and arguments share their groups. */
typedef struct tenon_aggregate {
  uint32_t size;
  uint32_t flags;
  const char* name;
  const char* signature;
  const void* data;
  uint32_t group_bytes;
  tenon_site_state state;

  /* Adds each row to its group. `groups` holds pointers, and is a constant without GROUP BY. */
  tenon_status (*update)(tenon_call* call, void* state, const tenon_vector* const* args,
                         tenon_rows rows, const tenon_vector* groups);

  /* Adds from[i] to into[i]. Optional; it lets several threads aggregate. */
  tenon_status (*merge)(tenon_call* call, void* state, void* const* into, void* const* from,
                        uint32_t count);

  /* Sets row i of `result` from groups[i], and leaves the group fit for more updates. */
  tenon_status (*finish)(tenon_call* call, void* state, void* const* groups, uint32_t count,
                         tenon_vector* result);
} tenon_aggregate;

/* Where a table function writes: one vector for `setof`, one for each column of `table(...)`. */
typedef struct tenon_table_output {
  tenon_vector* const* columns;
  uint32_t count;    /* The next row to write. The function advances it. */
  uint32_t capacity; /* Greater than `count` on entry. */
  uint32_t done;     /* The function sets it once it has no more rows. */
} tenon_table_output;

typedef struct tenon_table_function {
  uint32_t size;
  uint32_t flags;
  const char* name;
  const char* signature;
  const void* data;
  tenon_site_state state;
  double estimated_rows; /* For one set of arguments; 0 if unknown. */

  /* Begins the rows for one row of arguments, abandoning any earlier ones. The arguments stay as
   * they are until the next `start`. */
  tenon_status (*start)(tenon_call* call, void* state, const tenon_vector* const* args,
                        uint32_t row);

  /* Writes at least one more row, or sets `done`. Rows may point into the arguments or into
   * `allocate`'s memory, not into `state`; that memory may be gone by the next call. */
  tenon_status (*next)(tenon_call* call, void* state, tenon_table_output* output);
} tenon_table_function;

#define TENON_NO_ROW UINT32_MAX

/* How `invoke` treats errors that belong to one row's values. Set `caught` and zero the rest. */
typedef struct tenon_row_errors {
  /* If not NULL, such a row gets a 1 here and a NULL result, and the call goes on. */
  uint8_t* caught;
  uint32_t caught_count;
  /* After TENON_FAILED, the row whose error it is; those before it have their results. It is
   * TENON_NO_ROW for an error that nobody may swallow, such as a cancel. */
  uint32_t failed_row;
} tenon_row_errors;

enum { TENON_CAST_IMPLICIT = 0, TENON_CAST_ASSIGNMENT = 1, TENON_CAST_EXPLICIT = 2 };

typedef struct tenon_function_api {
  uint32_t size;

  /* A signature's types must be registered by the end of `init`. A malformed signature, or one
   * that is taken, fails the load. */
  tenon_status (*add_function)(tenon_registrar* registrar, const tenon_function* function);
  tenon_status (*add_aggregate)(tenon_registrar* registrar, const tenon_aggregate* aggregate);
  tenon_status (*add_table_function)(tenon_registrar* registrar,
                                     const tenon_table_function* function);

  /* Both live as long as the call. */
  tenon_session* (*session)(tenon_call* call);
  const tenon_call_site* (*site)(tenon_call* call);

  /* Memory for results, aligned to 8, that lasts until this call's next batch. Raises an error
   * and returns NULL past TENON_MAX_VALUE_BYTES, or if the batch has grown too large. */
  char* (*allocate)(tenon_call* call, size_t bytes);

  /* The same for an aggregate, lasting as long as its groups. */
  char* (*allocate_for_group)(tenon_call* call, size_t bytes);

  /* Says that the values of `row` are in error. Returns 1 if the caller catches such errors: go
   * on with the next row. Returns 0 if not: raise the error and return TENON_FAILED. */
  int32_t (*catch_row)(tenon_call* call, uint32_t row);

  /* Opens a scalar function or an operator of any plugin, chosen as SQL would choose it. */
  tenon_status (*open_function)(tenon_session* session, const char* name,
                                const tenon_oid* arg_types, uint32_t arg_count, tenon_call** call);

  /* Opens a cast in a TENON_CAST_ context, with the typmod and any domain's checks. */
  tenon_status (*open_cast)(tenon_session* session, tenon_oid from, tenon_oid to, int32_t typmod,
                            int32_t context, tenon_call** call);

  /* Runs an open call, NULLs included. `result` has the result type's width and room for the
   * rows, which must not be NULL on entry. Long results last until the call's next `invoke`, and
   * no longer than the arguments. */
  tenon_status (*invoke)(tenon_call* call, const tenon_vector* const* args, tenon_rows rows,
                         tenon_vector* result, tenon_row_errors* errors);

  /* Frees a call that the plugin opened. */
  void (*close)(tenon_call* call);
} tenon_function_api;

#endif /* TENON_ABI_FUNCTIONS_H_ */
