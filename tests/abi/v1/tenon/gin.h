/* What an operator class of the `gin` index method supplies. C11.
 *
 * A class takes a value apart into keys, and turns `column OPERATOR argument` into a formula over
 * keys. Keys are any bytes, and are only ever compared for equality. They reach the disk, so a
 * class must always make the same keys of the same value.
 *
 * Register a tenon_operator_class whose `method` is "gin" and whose `support` points at a
 * tenon_gin_support. The rules and the words of tenon/abi.h hold here too, with `gin` as the host:
 * it reads the support table by its size, and refuses with 0A000 a field that it does not know. */
#ifndef TENON_GIN_H_
#define TENON_GIN_H_

#include "tenon/abi/values.h"

/* Takes keys, in any order, repeats too. It is valid during the call that is handed it. */
typedef struct tenon_gin_keys tenon_gin_keys;
struct tenon_gin_keys {
  uint32_t size;
  uint32_t reserved;
  tenon_session* session;

  /* Adds a key of any length.
   * Thread: session.
   * Ownership: copied.
   * Errors: 57014 on a cancel; 53200 without memory.
   * Since: 1. */
  tenon_status (*add_key)(tenon_gin_keys* keys, tenon_slice key);

  /* Adds the key bytes of a value, given in its stored form.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: as add_key; 42883 if the type has no key bytes.
   * Since: 1. */
  tenon_status (*add_value)(tenon_gin_keys* keys, tenon_oid type, tenon_slice stored);
};

/* Takes a formula in postfix order, on a stack of terms. It is valid during `extract_query`.
 * A formula that grows too large or too deep counts as "true", with a recheck. */
typedef struct tenon_gin_query tenon_gin_query;
struct tenon_gin_query {
  uint32_t size;
  /* Set it to 1 unless the operator is true of every value that meets the formula. */
  uint32_t recheck;
  /* Each key added here pushes the term "the value has this key". */
  tenon_gin_keys* keys;

  /* Pushes "the value has no key at all".
   * Thread: session.
   * Ownership: borrowed.
   * Errors: as add_key.
   * Since: 1. */
  tenon_status (*add_keyless)(tenon_gin_query* query);

  /* Replaces the last `count` terms by their conjunction. With 0 it pushes "true".
   * Thread: session.
   * Ownership: borrowed.
   * Errors: as add_key; XX000 if there are fewer terms.
   * Since: 1. */
  tenon_status (*all_of)(tenon_gin_query* query, uint32_t count);

  /* Replaces the last `count` terms by their disjunction. With 0 it pushes "false".
   * Thread: session.
   * Ownership: borrowed.
   * Errors: as all_of.
   * Since: 1. */
  tenon_status (*any_of)(tenon_gin_query* query, uint32_t count);
};

/* A class's functions. Neither gets SQL's NULL. The table must live as long as the process. */
typedef struct tenon_gin_support {
  uint32_t size;
  uint32_t reserved;

  /* Adds the keys of a column's value, given in its stored form. There may be none.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: any, raised on `keys->session`.
   * Since: 1. */
  tenon_status (*extract_keys)(tenon_slice value, tenon_gin_keys* keys);

  /* Leaves exactly one term, which every value meets that the operator is true of.
   * Thread: session, for a scan or for the planner's estimate of one.
   * Ownership: borrowed.
   * Errors: any, raised on `query->keys->session`.
   * Since: 1. */
  tenon_status (*extract_query)(uint32_t strategy, tenon_slice argument, tenon_gin_query* query);
} tenon_gin_support;

#endif /* TENON_GIN_H_ */
