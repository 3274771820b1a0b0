/* Tenon's plugin interface, in C11. This header and those it includes are the reference.
 *
 * A plugin is a shared library that exports `tenon_plugin_entry` and imports nothing from the
 * server. It runs as trusted code inside the daemon and once loaded is never unloaded. No exception
 * or longjmp may cross this interface.
 *
 * A plugin that is built once runs on every later release:
 *   - No field moves, no signature changes, and constants keep their values.
 *   - A struct that starts with `size` may grow at its end. Whoever owns its memory sets `size` to
 *     its sizeof and zeroes what it does not use, `reserved` fields too. Other structs never grow.
 *   - The host reads a plugin's struct by its `size`, and takes what is missing as zero. It refuses
 *     with 0A000 a field, a flag or a constant that it does not know, unless that is zero.
 *   - A plugin ignores flags and reserved fields that it does not know in the host's structs. To
 *     use what is newer than the version that it needs, it asks TENON_HAS_FIELD first.
 *
 * Each function, the host's or a plugin's, has four notes. These are their usual words:
 *   - Thread "session": only the thread that owns the session, or the session that the handle came
 *     from, makes the call. A plugin's callback is thus called for many sessions at once.
 *   - Thread "init": only inside the plugin's `init`, on its thread.
 *   - Thread "any": any thread, at any time.
 *   - Ownership "borrowed": what the arguments point to is used only during the call.
 *   - Ownership "copied": the host copies the descriptor and its strings during the call.
 *   - Errors: a function that returns TENON_FAILED has raised an error on the session, and its
 *     caller passes TENON_FAILED on. The note gives the SQLSTATEs.
 *   - Since: the ABI version that brought it. Types, fields and constants are of version 1 unless
 *     they say otherwise. */
#ifndef TENON_ABI_H_
#define TENON_ABI_H_

#include "tenon/abi/containers.h"
#include "tenon/abi/evaluator.h"
#include "tenon/abi/functions.h"
#include "tenon/abi/index.h"
#include "tenon/abi/monitor.h"
#include "tenon/abi/runtime.h"
#include "tenon/abi/session.h"
#include "tenon/abi/storage.h"
#include "tenon/abi/types.h"
#include "tenon/abi/values.h"

#define TENON_ABI_VERSION 1

/* The host's functions, by topic. They live as long as the process. */
typedef struct tenon_host {
  uint32_t size;
  uint32_t abi_version; /* The newest that the host has. */
  const struct tenon_session_api* session;
  const struct tenon_type_api* types;
  const struct tenon_function_api* functions;
  const struct tenon_evaluator_api* evaluator;
  const struct tenon_storage_api* storage;
  const struct tenon_index_api* index;
  const struct tenon_runtime_api* runtime;
  const struct tenon_monitor_api* monitor;
} tenon_host;

/* What a plugin says of itself. It must live as long as the process. */
typedef struct tenon_plugin {
  uint32_t size;
  uint32_t abi_version; /* The lowest version that the plugin needs: 1 or more. */
  const char* name;     /* As the file, without ".so". */
  const char* version;
  const char* description;
  const char* needs; /* Plugins to load first, separated by commas, or NULL. */

  /* Registers what the plugin adds. If it fails, or anything it registers is refused, nothing stays
   * registered and the library is closed, so it must leave no thread of its own running. A later
   * load may call it again. Its session has settings and the types of the plugins before it, but no
   * catalog and no transaction.
   * Thread: that of the load. Loads run one at a time.
   * Ownership: borrowed.
   * Errors: any, raised on `session`.
   * Since: 1. */
  tenon_status (*init)(tenon_registrar* registrar, tenon_session* session);
} tenon_plugin;

#ifdef __cplusplus
extern "C" {
#endif

/* The one symbol that a plugin defines. It should keep `host` and do nothing else yet: the host may
 * be older than the plugin needs.
 * Thread: that of the load.
 * Ownership: `host` and the result live as long as the process.
 * Errors: NULL fails the load.
 * Since: 1. */
__attribute__((visibility("default"))) const tenon_plugin* tenon_plugin_entry(
    const tenon_host* host);

#ifdef __cplusplus
}
#endif

#endif /* TENON_ABI_H_ */
