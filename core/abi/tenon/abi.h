/* Tenon's plugin interface, in C11. This header and those it includes are the reference.
 *
 * A plugin is a shared library that exports `tenon_plugin_entry` and imports nothing from the
 * server. It runs as trusted code inside the daemon and is never unloaded.
 *
 * Compatibility. Tables of host functions and descriptors start with their size and only grow at
 * the end; constants keep their values. Set a descriptor's `size` to its sizeof and zero what you
 * do not use. Everything here came with version 1 unless it says otherwise.
 *
 * Unless a comment says otherwise:
 *   - the host copies descriptors and strings during the call that passes them;
 *   - a function that takes a session, or a handle made from one, belongs to the thread that owns
 *     the session, while callbacks run for many sessions at once;
 *   - a function that returns TENON_FAILED has raised an error on the session, and its caller
 *     passes TENON_FAILED on. No exception or longjmp may cross this interface. */
#ifndef TENON_ABI_H_
#define TENON_ABI_H_

#include "tenon/abi/evaluator.h"
#include "tenon/abi/functions.h"
#include "tenon/abi/index.h"
#include "tenon/abi/runtime.h"
#include "tenon/abi/session.h"
#include "tenon/abi/storage.h"
#include "tenon/abi/types.h"
#include "tenon/abi/values.h"

#define TENON_ABI_VERSION 1

/* The host's functions, by topic. They live as long as the process. */
typedef struct tenon_host {
  uint32_t size;
  uint32_t abi_version;
  const struct tenon_session_api* session;
  const struct tenon_type_api* types;
  const struct tenon_function_api* functions;
  const struct tenon_evaluator_api* evaluator;
  const struct tenon_storage_api* storage;
  const struct tenon_index_api* index;
  const struct tenon_runtime_api* runtime;
} tenon_host;

/* What a plugin says of itself. It must live as long as the process. */
typedef struct tenon_plugin {
  uint32_t size;
  uint32_t abi_version; /* The lowest version that the plugin needs. */
  const char* name;     /* As the file, without ".so". */
  const char* version;
  const char* description;
  const char* needs; /* Plugins to load first, separated by commas, or NULL. */

  /* Registers what the plugin adds. Runs once. If it fails, or anything it registers is refused,
   * nothing stays registered. Errors are raised on `session`. */
  tenon_status (*init)(tenon_registrar* registrar, tenon_session* session);
} tenon_plugin;

#ifdef __cplusplus
extern "C" {
#endif

/* The one symbol that a plugin defines. It should keep `host` and do nothing else yet. */
__attribute__((visibility("default"))) const tenon_plugin* tenon_plugin_entry(
    const tenon_host* host);

#ifdef __cplusplus
}
#endif

#endif /* TENON_ABI_H_ */
