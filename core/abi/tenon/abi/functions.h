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
  TENON_FN_VIRTUAL_TABLE = 1 << 9,

  /* It needs the client's own session, or is not safe on several threads for one statement. A
   * statement that calls it gets no parallel workers. */
  TENON_FN_PARALLEL_UNSAFE = 1 << 10,

  /* Gives way, in any order of loading, to another plugin's function of the same name and argument
   * types, which would otherwise be a clash. For what is added to a plugin that others live beside.
   */
  TENON_FN_FALLBACK = 1 << 11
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
  uint32_t reserved;
  const tenon_oid* arg_types;
  tenon_oid result_type;
  int32_t result_typmod; /* -1 for none. */
  const void* data;      /* The descriptor's. */
} tenon_call_site;

/* State for one call site, such as a compiled pattern. A site may serve many statements, and each
 * parallel worker has one of its own. Both functions may be NULL. */
typedef struct tenon_site_state {
  /* Runs before the site's first batch.
   * Thread: session.
   * Ownership: `*state` is the plugin's. `call` is valid until `release` has run.
   * Errors: any; `release` is then not called.
   * Since: 1. */
  tenon_status (*prepare)(tenon_call* call, void** state);

  /* Frees the state, and closes the calls that it holds.
   * Thread: session, maybe outside any transaction.
   * Ownership: takes `state`.
   * Errors: none.
   * Since: 1. */
  void (*release)(void* state);

  const void* reserved; /* Descriptors embed this struct, so it cannot grow. */
} tenon_site_state;

/* Code that maps rows to values. */
typedef struct tenon_kernel {
  /* Works through `rows` in order and sets each one's result, which starts out not NULL.
   * Thread: session.
   * Ownership: borrowed. A result may point into an argument, or into `allocate`'s memory.
   * Errors: any. For one in a row's values, ask `catch_row` first.
   * Since: 1. */
  tenon_status (*run)(tenon_call* call, void* state, const tenon_vector* const* args,
                      tenon_rows rows, tenon_vector* result);
  tenon_site_state state;
  const void* reserved[2]; /* Descriptors embed this struct, so it cannot grow. */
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
  uint32_t reserved;
  tenon_site_state state;

  /* Adds each row to its group. `groups` holds pointers, and is a constant without GROUP BY.
   * Thread: session.
   * Ownership: borrowed, so a group copies the long values that it keeps.
   * Errors: any.
   * Since: 1. */
  tenon_status (*update)(tenon_call* call, void* state, const tenon_vector* const* args,
                         tenon_rows rows, const tenon_vector* groups);

  /* Optional: adds from[i] to into[i]. It lets several threads aggregate.
   * Thread: session. The groups of `from` were updated through another call, on another thread.
   * Ownership: borrowed, so `into` copies what it keeps of `from`.
   * Errors: any.
   * Since: 1. */
  tenon_status (*merge)(tenon_call* call, void* state, void* const* into, void* const* from,
                        uint32_t count);

  /* Sets row i of `result` from groups[i], and leaves the group fit for more updates.
   * Thread: session.
   * Ownership: a result may point into `allocate`'s memory, or into that of its group.
   * Errors: any.
   * Since: 1. */
  tenon_status (*finish)(tenon_call* call, void* state, void* const* groups, uint32_t count,
                         tenon_vector* result);

  /* Optional: undoes `update` for `rows`, the oldest that `group` holds, as a window's frame moves
   * on. `finish` must then give exactly what it would have without them, also if no row is left.
   * If that cannot be done, it sets `*gave_up` to 1, and the host starts a new group.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: any.
   * Since: 1. */
  tenon_status (*remove)(tenon_call* call, void* state, const tenon_vector* const* args,
                         tenon_rows rows, void* group, uint32_t* gave_up);
} tenon_aggregate;

/* Where a table function writes. The host owns it. */
typedef struct tenon_table_output {
  uint32_t size;
  uint32_t count;               /* The next row to write. The function advances it. */
  uint32_t capacity;            /* Greater than `count` on entry. */
  uint32_t done;                /* The function sets it once it has no more rows. */
  tenon_vector* const* columns; /* One for `setof`; one for each column of `table(...)`. */
} tenon_table_output;

typedef struct tenon_table_function {
  uint32_t size;
  uint32_t flags;
  const char* name;
  const char* signature;
  const void* data;
  tenon_site_state state;
  double estimated_rows; /* For one set of arguments; 0 if unknown. */

  /* Begins the rows for one row of arguments, abandoning any earlier ones.
   * Thread: session.
   * Ownership: the arguments stay as they are until the next `start`.
   * Errors: any.
   * Since: 1. */
  tenon_status (*start)(tenon_call* call, void* state, const tenon_vector* const* args,
                        uint32_t row);

  /* Writes at least one more row, or sets `done`.
   * Thread: session.
   * Ownership: rows may point into the arguments or into `allocate`'s memory, not into `state`.
   * That memory may be gone by the next call.
   * Errors: any.
   * Since: 1. */
  tenon_status (*next)(tenon_call* call, void* state, tenon_table_output* output);
} tenon_table_function;

#define TENON_NO_ROW UINT32_MAX

/* How `invoke` treats errors that belong to one row's values. Set `size`, and maybe `caught`. */
typedef struct tenon_row_errors {
  uint32_t size;
  uint32_t reserved;
  /* If not NULL, such a row gets a 1 here and a NULL result, and the call goes on. */
  uint8_t* caught;
  uint32_t caught_count; /* The host adds to it. */
  /* After TENON_FAILED, the row whose error it is; those before it have their results. It is
   * TENON_NO_ROW for an error that nobody may swallow, such as a cancel. */
  uint32_t failed_row;
} tenon_row_errors;

enum { TENON_CAST_IMPLICIT = 0, TENON_CAST_ASSIGNMENT = 1, TENON_CAST_EXPLICIT = 2 };

typedef struct tenon_function_api {
  uint32_t size;
  uint32_t reserved;

  /* Adds a scalar function, an operator or a cast. The types in its signature must be registered
   * by the end of `init`.
   * Thread: init.
   * Ownership: copied.
   * Errors: 42P13 for a descriptor that is incomplete or contradicts itself. After `init`, the
   * load fails on a malformed signature, or with 42723 on one that is taken.
   * Since: 1. */
  tenon_status (*add_function)(tenon_registrar* registrar, const tenon_function* function);

  /* Adds an aggregate, which serves as a window function too.
   * Thread: init.
   * Ownership: copied.
   * Errors: as add_function.
   * Since: 1. */
  tenon_status (*add_aggregate)(tenon_registrar* registrar, const tenon_aggregate* aggregate);

  /* Adds a function that returns rows, or a virtual table.
   * Thread: init.
   * Ownership: copied.
   * Errors: as add_function.
   * Since: 1. */
  tenon_status (*add_table_function)(tenon_registrar* registrar,
                                     const tenon_table_function* function);

  /* The session that a call runs in.
   * Thread: session.
   * Ownership: the result outlives the call.
   * Errors: none.
   * Since: 1. */
  tenon_session* (*session)(tenon_call* call);

  /* The types of a call's arguments and result.
   * Thread: session.
   * Ownership: the result is the host's, and lives as long as the call.
   * Errors: none.
   * Since: 1. */
  const tenon_call_site* (*site)(tenon_call* call);

  /* Memory for results, aligned to 8.
   * Thread: session.
   * Ownership: the host frees it, at this call's next batch.
   * Errors: NULL, with 54000 raised past TENON_MAX_VALUE_BYTES, or 53200 if the batch has grown too
   * large. The host may then run the rows again, fewer at a time.
   * Since: 1. */
  char* (*allocate)(tenon_call* call, size_t bytes);

  /* Memory for an aggregate's groups, aligned to 8.
   * Thread: session.
   * Ownership: the host frees it, with the groups.
   * Errors: NULL, with 54000 raised for too large a size, or XX000 if the call is no aggregate's.
   * Since: 1. */
  char* (*allocate_for_group)(tenon_call* call, size_t bytes);

  /* Says that the values of `row` are in error. Returns 1 if the caller catches such errors: go
   * on with the next row. Returns 0 if not: raise the error and return TENON_FAILED.
   * Thread: session, inside the callback that was given `call`.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  int32_t (*catch_row)(tenon_call* call, uint32_t row);

  /* Opens a scalar function or an operator of any plugin, chosen as SQL would choose it.
   * Thread: session.
   * Ownership: the caller closes `*call`, at the latest when its own state is released.
   * Errors: 42883 if none fits; 42725 if several do; 42704 for an unknown type; 55000 in a session
   * without a catalog.
   * Since: 1. */
  tenon_status (*open_function)(tenon_session* session, const char* name,
                                const tenon_oid* arg_types, uint32_t arg_count, tenon_call** call);

  /* Opens a cast in a TENON_CAST_ context, with the typmod and any domain's checks.
   * Thread: session.
   * Ownership: as open_function.
   * Errors: 42846 if there is none; 0A000 for an unknown context; 42704 for an unknown type; 55000
   * in a session without a catalog.
   * Since: 1. */
  tenon_status (*open_cast)(tenon_session* session, tenon_oid from, tenon_oid to, int32_t typmod,
                            int32_t context, tenon_call** call);

  /* Runs an open call, NULLs included. `result` has the result type's width and room for the
   * rows, which must not be NULL on entry. With `errors` NULL, no error is caught.
   * Thread: session.
   * Ownership: long results last until the call's next `invoke`, and no longer than the arguments.
   * Errors: those of the function; see tenon_row_errors.
   * Since: 1. */
  tenon_status (*invoke)(tenon_call* call, const tenon_vector* const* args, tenon_rows rows,
                         tenon_vector* result, tenon_row_errors* errors);

  /* Frees a call that the plugin opened. Does nothing with NULL.
   * Thread: session.
   * Ownership: takes `call`.
   * Errors: none.
   * Since: 1. */
  void (*close)(tenon_call* call);
} tenon_function_api;

#endif /* TENON_ABI_FUNCTIONS_H_ */
