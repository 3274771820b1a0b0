/* Errors, interrupts and what else a plugin may ask of the session that it runs in. */
#ifndef TENON_ABI_SESSION_H_
#define TENON_ABI_SESSION_H_

#include "tenon/abi/values.h"

/* An error or a notice. `detail` and `hint` may be empty. */
typedef struct tenon_report {
  uint32_t size;
  uint32_t reserved;
  const char* sqlstate; /* Five characters. */
  tenon_slice message;
  tenon_slice detail;
  tenon_slice hint;
} tenon_report;

enum { TENON_NOTICE = 0, TENON_WARNING = 1 };

enum { TENON_TIME_TRANSACTION = 0, TENON_TIME_STATEMENT = 1, TENON_TIME_CLOCK = 2 };

typedef struct tenon_session_api {
  uint32_t size;
  uint32_t reserved;

  /* Makes `error` the session's error, in place of any earlier one.
   * Thread: session.
   * Ownership: copied.
   * Errors: always TENON_FAILED. Without a well-formed SQLSTATE the error has XX000.
   * Since: 1. */
  tenon_status (*raise)(tenon_session* session, const tenon_report* error);

  /* The session's error, or NULL.
   * Thread: session.
   * Ownership: the result is the host's, valid until the next host call.
   * Errors: none.
   * Since: 1. */
  const tenon_report* (*error)(tenon_session* session);

  /* Forgets the session's error. Only for one that belongs to a row: see tenon_row_errors.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*clear_error)(tenon_session* session);

  /* Sends the client a TENON_NOTICE or a TENON_WARNING. A level that the host does not know counts
   * as a notice.
   * Thread: session.
   * Ownership: copied.
   * Errors: none.
   * Since: 1. */
  void (*notice)(tenon_session* session, int32_t level, const tenon_report* notice);

  /* Call it in every loop that can run long; it costs one load.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: 57014 once the statement is cancelled or out of time; whatever else ends the session.
   * Since: 1. */
  tenon_status (*check_interrupt)(tenon_session* session);

  /* Waits. A function that calls it must be TENON_FN_VOLATILE or TENON_FN_PARALLEL_UNSAFE.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: as check_interrupt; XX000 on a parallel worker.
   * Since: 1. */
  tenon_status (*sleep)(tenon_session* session, int64_t microseconds);

  /* A setting's value as SHOW gives it, or NULL if there is none of that name.
   * Thread: session.
   * Ownership: the result is the host's, valid until the session's next call of this function.
   * Errors: none.
   * Since: 1. */
  const char* (*setting)(tenon_session* session, const char* name);

  /* Never 0, and different after any of the session's settings has changed: the key under which
   * to keep what was made from them.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  uint64_t (*settings_version)(tenon_session* session);

  /* A TENON_TIME_ moment, as a timestamptz. One that the host does not know counts as the clock.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  int64_t (*time)(tenon_session* session, int32_t which);
} tenon_session_api;

#endif /* TENON_ABI_SESSION_H_ */
