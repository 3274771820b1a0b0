/* Taking part in the server's life: observers, timers, workers, settings, memory, saved state and
 * resources. */
#ifndef TENON_ABI_RUNTIME_H_
#define TENON_ABI_RUNTIME_H_

#include "tenon/abi/values.h"

/* A statement that has ended. No text in it shows the value of a PASSWORD clause. */
typedef struct tenon_statement {
  uint32_t size;
  tenon_oid role; /* The session's current role. */
  /* As the client sent it. If a text of several statements cannot be parsed, it is all of them. */
  tenon_slice text;
  /* The same with $1, $2... for its literals and without comments, cut at 4,096 bytes. */
  tenon_slice normalized_text;
  /* Never 0. Equal for statements that differ only in literals, spacing, comments, the case of
   * unquoted words or the length of a list of literals; the same after a restart. */
  uint64_t fingerprint;
  const char* sqlstate; /* NULL if it succeeded. */
  uint64_t rows;        /* Returned or changed. */
  int64_t start_time;   /* A timestamptz. */
  /* From its first message to its end, planning and waits included. */
  int64_t duration_nanoseconds;
} tenon_statement;

/* What a session did to a table or an index. Aborted work counts too. */
typedef struct tenon_relation_counters {
  uint32_t size;
  tenon_oid relation;
  tenon_oid table; /* Of an index; a table's own OID; 0 if the relation is gone. */
  uint32_t reserved;
  uint64_t scans;         /* Sequential scans of a table; scans and probes of an index. */
  uint64_t rows_read;     /* By those scans. */
  uint64_t rows_fetched;  /* From the table, through this index. */
  uint64_t pages_visited; /* By those scans; of an index, its leaves. */
  uint64_t pages_read;    /* From disk, by anybody, since any session last reported them. */
  uint64_t rows_inserted;
  uint64_t rows_updated;
  uint64_t rows_updated_in_page; /* Those of rows_updated that needed no index entry. */
  uint64_t rows_deleted;
} tenon_relation_counters;

enum { TENON_STATEMENTS_THAT_SUCCEED = 1, TENON_STATEMENTS_THAT_FAIL = 2 };

enum { TENON_MAINTENANCE_VACUUM = 0, TENON_MAINTENANCE_ANALYZE = 1 };

/* The host calls every observer itself, in the order of loading. Any callback may be NULL. Those
 * that take a `state` run only for clients' sessions. */
typedef struct tenon_observer {
  uint32_t size;
  uint32_t reserved;
  void* context; /* The plugin's. It must last as long as the process. */

  /* Runs before any other callback for a session: at its login, or at its first statement after
   * the plugin was loaded. Its result is their `state`; without it, `context` is.
   * Thread: session.
   * Ownership: the result is the plugin's, to free in session_end.
   * Errors: none.
   * Since: 1. */
  void* (*session_start)(tenon_session* session, void* context);

  /* Says for which statements statement_end is to run, as TENON_STATEMENTS_ bits. It is asked
   * before a session's first statement, and again after the session's settings have changed.
   * Without it, all are wanted. A statement that nobody wants is neither timed nor normalised.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  uint32_t (*wanted_statements)(tenon_session* session, void* state);

  /* Runs after a statement: before or after transaction_end, if it ends a transaction too.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*statement_end)(tenon_session* session, void* state, const tenon_statement* statement);

  /* Runs after a transaction has committed or rolled back.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*transaction_end)(tenon_session* session, void* state, int32_t committed);

  /* Receives one relation's counts, whenever any plugin calls drain_counters and once more before
   * session_end. Each observer gets each count exactly once. It must not call drain_counters.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*take_counters)(tenon_session* session, void* state,
                        const tenon_relation_counters* counters);

  /* The last callback for a session, outside a transaction.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*session_end)(tenon_session* session, void* state);

  /* Runs after a table has had the TENON_MAINTENANCE_ `kind` done to it; ignore a kind that you do
   * not know. `automatic` is 1 in the server's own session, and 0 in a client's.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*maintenance_end)(tenon_session* session, void* context, tenon_oid table, int32_t kind,
                          int32_t automatic);

  /* Runs once at a clean stop, after all sessions and workers have ended: the time to save_state.
   * The session is a superuser's, in a transaction and in no database.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: any; it is logged, and the server stops all the same.
   * Since: 1. */
  tenon_status (*server_stop)(tenon_session* session, void* context);
} tenon_observer;

/* A one-shot timer of one session. */
typedef struct tenon_timer tenon_timer;

/* Runs with the timer disarmed: while the session is idle or sleeps, or at any interrupt check.
 * Thread: session.
 * Ownership: borrowed.
 * Errors: any; it ends the statement that is running, if there is one.
 * Since: 1. */
typedef tenon_status (*tenon_timer_callback)(tenon_session* session, void* context);

/* A thread of its own, from the end of the load until the server stops, when check_interrupt and
 * sleep fail. Its session has settings and timers, and neither a transaction nor a catalog. */
typedef struct tenon_worker {
  uint32_t size;
  uint32_t reserved;
  const char* name;

  /* The thread's body. It is not started again once it has returned.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: any; it is logged, unless the server is stopping.
   * Since: 1. */
  tenon_status (*run)(tenon_session* session, void* context);
  void* context; /* The plugin's. It must last as long as the process. */
} tenon_worker;

enum {
  TENON_SETTING_BOOL = 0,
  TENON_SETTING_INTEGER = 1,
  TENON_SETTING_REAL = 2,
  TENON_SETTING_TEXT = 3,
  TENON_SETTING_CHOICE = 4
};

/* Who may change a setting: anybody, a superuser, or only the command line. */
enum { TENON_SCOPE_USER = 0, TENON_SCOPE_SUPERUSER = 1, TENON_SCOPE_SERVER = 2 };

/* What a bare number counts. A value may name another unit of the same sort: "2MB", "1min". */
enum {
  TENON_UNIT_NONE = 0,
  TENON_UNIT_KILOBYTES = 1,
  TENON_UNIT_MILLISECONDS = 2,
  TENON_UNIT_SECONDS = 3
};

/* Planning reads the setting, as a cost callback may: sessions that differ in it share no plan. */
enum { TENON_SETTING_AFFECTS_PLANS = 1 };

typedef struct tenon_setting {
  uint32_t size;
  uint32_t flags;   /* 0 or TENON_SETTING_AFFECTS_PLANS. */
  const char* name; /* With a dot: "hnsw.ef_search". */
  const char* description;
  const char* default_value;
  int32_t type;   /* From TENON_SETTING_BOOL to TENON_SETTING_CHOICE. */
  int32_t scope;  /* A TENON_SCOPE_ value. */
  double minimum; /* Of a number. */
  double maximum;
  const char* choices; /* Of a TENON_SETTING_CHOICE: lower-case words, separated by commas. */
  int32_t unit;        /* Of a number: a TENON_UNIT_ value. */
  uint32_t reserved;
} tenon_setting;

/* Writes the spelling to keep for a proposed value, as snprintf would, and returns 1; or returns 0
 * to refuse it. `capacity` is at least 256 more than the value's size.
 * Thread: any.
 * Ownership: borrowed.
 * Errors: none; the host reports a refusal as 22023.
 * Since: 1. */
typedef int32_t (*tenon_setting_check)(void* context, tenon_slice proposed, char* spelling,
                                       size_t capacity);

/* A sort of thing that a transaction can hold. */
typedef struct tenon_resource_kind tenon_resource_kind;

/* Lets go of a resource that was still remembered when its transaction ended.
 * Thread: session.
 * Ownership: the resource passes back to the plugin.
 * Errors: none.
 * Since: 1. */
typedef void (*tenon_resource_release)(void* context, uint64_t handle);

/* Receives what save_state saved.
 * Thread: session.
 * Ownership: borrowed.
 * Errors: any; load_state fails with it.
 * Since: 1. */
typedef tenon_status (*tenon_state_reader)(void* argument, tenon_slice contents);

enum { TENON_LOG_INFO = 0, TENON_LOG_WARNING = 1 };

typedef struct tenon_runtime_api {
  uint32_t size;
  uint32_t reserved;

  /* Adds an observer. Sessions that are open already are observed from their next statement.
   * Thread: init.
   * Ownership: copied.
   * Errors: 42P17 or 0A000 for a bad descriptor.
   * Since: 1. */
  tenon_status (*add_observer)(tenon_registrar* registrar, const tenon_observer* observer);

  /* Adds a worker, which starts once the load has succeeded.
   * Thread: init.
   * Ownership: copied.
   * Errors: 42P17 or 0A000 for a bad descriptor.
   * Since: 1. */
  tenon_status (*add_worker)(tenon_registrar* registrar, const tenon_worker* worker);

  /* Adds a setting. A value that the command line gave for its name becomes its default.
   * Thread: init.
   * Ownership: copied.
   * Errors: 42P17 or 0A000 for a bad descriptor. The load fails with 42710 if the name is taken,
   * and with 22023 for a bad default.
   * Since: 1. */
  tenon_status (*add_setting)(tenon_registrar* registrar, const tenon_setting* setting);

  /* Adds a check to a setting of the server's, or to one that this plugin has added.
   * Thread: init.
   * Ownership: `name` is copied; `context` is the plugin's, and must last as long as the process.
   * Errors: 42P17 without a name or a check. The load fails with 42704 for an unknown name, and
   * with 22023 if the check refuses the default.
   * Since: 1. */
  tenon_status (*add_setting_check)(tenon_registrar* registrar, const char* name,
                                    tenon_setting_check check, void* context);

  /* The session's value of a numeric setting, in the setting's unit; of a Boolean one, 0 or 1. Keep
   * it under settings_version: it is looked up by name.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: 42704 for an unknown name; 42804 for a setting of another type.
   * Since: 1. */
  tenon_status (*setting_number)(tenon_session* session, const char* name, double* value);

  /* Adds a kind of resource. Reports of leaks call it `name`.
   * Thread: init.
   * Ownership: `*kind` is the host's and `context` the plugin's; both last as long as the process.
   * Errors: 42P17 without a name or `release`.
   * Since: 1. */
  tenon_status (*add_resource_kind)(tenon_registrar* registrar, const char* name,
                                    tenon_resource_release release, void* context,
                                    const tenon_resource_kind** kind);

  /* Makes a timer that is not armed.
   * Thread: session.
   * Ownership: the caller closes `*timer` before the session ends; `name` is copied.
   * Errors: 55000 in a parallel worker's session; 22023 without a name or a callback.
   * Since: 1. */
  tenon_status (*open_timer)(tenon_session* session, const char* name,
                             tenon_timer_callback callback, void* context, tenon_timer** timer);

  /* Sets or moves the deadline, at the cost of reading the clock. So on a busy path, leave an
   * armed timer as it is and let its callback decide whether there is work.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*arm_timer)(tenon_timer* timer, int64_t microseconds);

  /* The callback will not run, even if the deadline has passed. It costs one store.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*disarm_timer)(tenon_timer* timer);

  /* Disarms and frees a timer, but not from its own callback. NULL is allowed.
   * Thread: session.
   * Ownership: the timer passes back to the host.
   * Errors: none.
   * Since: 1. */
  void (*close_timer)(tenon_timer* timer);

  /* 1 from a transaction's first statement to its end.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  int32_t (*in_transaction)(tenon_session* session);

  /* The session's own bytes for `key`, which is any address of the plugin's. They start as zeros
   * and are aligned to 16 bytes. Always ask for the same size.
   * Thread: session.
   * Ownership: the host frees them when the session ends, and runs no destructor.
   * Errors: none.
   * Since: 1. */
  void* (*session_memory)(tenon_session* session, const void* key, size_t bytes);

  /* Memory that all sessions share, aligned to 4 KiB, made at the first call for its name. It
   * starts as zeros and takes room only where it is touched. All plugins share the names, so start
   * yours with the plugin's.
   * Thread: session.
   * Ownership: the host's, until the server stops.
   * Errors: 53200 if it cannot be mapped; 42710 if it exists with another size.
   * Since: 1. */
  tenon_status (*attach_segment)(tenon_session* session, const char* name, size_t bytes,
                                 void** memory);

  /* Durably replaces the file `name` in the data directory's folder for plugins: a crash leaves
   * the old contents or the new. It is outside transactions and backups. A name has up to 63
   * letters, digits, _ and -; all plugins share the names, so start yours with the plugin's.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: 42602 for a bad name; 54000 past 1 GiB; 53100 or 58030 from the disk.
   * Since: 1. */
  tenon_status (*save_state)(tenon_session* session, const char* name, tenon_slice contents);

  /* Calls `read` with what was last saved as `name`, or not at all if nothing is.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: the reader's; 42602 for a bad name; XX001 if the file is damaged; 58030.
   * Since: 1. */
  tenon_status (*load_state)(tenon_session* session, const char* name, tenon_state_reader read,
                             void* argument);

  /* Durably removes what was saved as `name`, if anything is.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: 42602 for a bad name; 58030.
   * Since: 1. */
  tenon_status (*remove_state)(tenon_session* session, const char* name);

  /* Makes room to remember one resource. Reserve, acquire, then remember, which cannot fail.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: 25P01 outside a transaction; 55000 in a parallel worker's session.
   * Since: 1. */
  tenon_status (*reserve_resource)(tenon_session* session);

  /* Any handle is legal. What is not forgotten when its transaction ends, or its savepoint is
   * rolled back, is released and reported as a leak.
   * Thread: session.
   * Ownership: the transaction holds the resource until it is forgotten.
   * Errors: none.
   * Since: 1. */
  void (*remember_resource)(tenon_session* session, const tenon_resource_kind* kind,
                            uint64_t handle);

  /* Takes back a resource that is remembered, without releasing it.
   * Thread: session.
   * Ownership: the resource passes back to the plugin.
   * Errors: none.
   * Since: 1. */
  void (*forget_resource)(tenon_session* session, const tenon_resource_kind* kind, uint64_t handle);

  /* Hands what the session has counted since the last call, by any plugin, to the take_counters of
   * every observer. It costs what was touched, not what exists. In a session that is not a
   * client's it does nothing.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*drain_counters)(tenon_session* session);

  /* Writes one line to the server's log, at a TENON_LOG_ level.
   * Thread: any.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*write_log)(int32_t level, tenon_slice line);
} tenon_runtime_api;

#endif /* TENON_ABI_RUNTIME_H_ */
