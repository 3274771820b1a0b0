/* What an operator class of the `gin` index method supplies. C11.
 *
 * A class takes a value apart into keys, and turns `column OPERATOR argument` into a formula over
 * keys. Keys are any bytes, and are only ever compared for equality. They reach the disk, so a
 * class must always make the same keys of the same value.
 *
 * Register a tenon_operator_class whose `method` is "gin" and whose `support` points at a
 * tenon_gin_support. Its functions run for many sessions at once, never get NULL, and pass on the
 * failure of any function here. What they are handed is valid only during the call. */
#ifndef TENON_GIN_H_
#define TENON_GIN_H_

#include "tenon/abi/values.h"

/* Takes keys, in any order, repeats too. It copies them, and checks for interrupts. */
typedef struct tenon_gin_keys tenon_gin_keys;
struct tenon_gin_keys {
  uint32_t size;
  tenon_session* session;
  tenon_status (*add_key)(tenon_gin_keys* keys, tenon_slice key);
  /* Adds the key bytes of a value in its stored form. Fails with 42883 if the type has none. */
  tenon_status (*add_value)(tenon_gin_keys* keys, tenon_oid type, tenon_slice stored);
};

/* Takes a formula in postfix order, on a stack of terms. */
typedef struct tenon_gin_query tenon_gin_query;
struct tenon_gin_query {
  uint32_t size;
  /* Set it unless the operator is true of every value that meets the formula. */
  uint32_t recheck;
  /* Each key added here pushes the term "the value has this key". */
  tenon_gin_keys* keys;
  /* Pushes "the value has no key at all". */
  tenon_status (*add_keyless)(tenon_gin_query* query);
  /* Replaces the last `count` terms by their conjunction. With 0 it pushes "true". */
  tenon_status (*all_of)(tenon_gin_query* query, uint32_t count);
  /* Replaces the last `count` terms by their disjunction. With 0 it pushes "false". */
  tenon_status (*any_of)(tenon_gin_query* query, uint32_t count);
};

typedef struct tenon_gin_support {
  uint32_t size;
  /* Adds the keys of a column's value, given in its stored form. There may be none. */
  tenon_status (*extract_keys)(tenon_slice value, tenon_gin_keys* keys);
  /* Leaves exactly one term, which every value meets that the operator is true of. */
  tenon_status (*extract_query)(uint16_t strategy, tenon_slice argument, tenon_gin_query* query);
} tenon_gin_support;

#endif /* TENON_GIN_H_ */
