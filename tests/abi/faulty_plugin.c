/* A plugin that goes wrong in the way that the name of its file says. Each registers a function
 * first, which must not stay. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

#include "tenon/abi.h"

static const tenon_host* host;
static char name[64];

static tenon_status never_run(tenon_call* call, void* state, const tenon_vector* const* args,
                              tenon_rows rows, tenon_vector* result) {
  return TENON_OK;
}

static tenon_status add(tenon_registrar* registrar, const char* function_name,
                        const char* signature) {
  const tenon_function function = {.size = sizeof function,
                                   .name = function_name,
                                   .signature = signature,
                                   .kernel = {.run = never_run}};
  return host->functions->add_function(registrar, &function);
}

static tenon_status init(tenon_registrar* registrar, tenon_session* session) {
  const tenon_report refusal = {
      .size = sizeof refusal, .sqlstate = "P0001", .message = {"not today", 9}};
  add(registrar, "left_behind", "() -> int4");
  if (strcmp(name, "clash") == 0) return add(registrar, "md5", "(text) -> text");
  if (strcmp(name, "bad_signature") == 0) return add(registrar, "f", "(no_such_type) -> int4");
  if (strcmp(name, "overlooks") != 0) return host->session->raise(session, &refusal);
  add(registrar, "f", NULL);
  return TENON_OK;
}

const tenon_plugin* tenon_plugin_entry(const tenon_host* host_functions) {
  static tenon_plugin plugin = {
      .size = sizeof plugin, .abi_version = 1, .name = name, .init = init};
  Dl_info library;
  host = host_functions;
  dladdr(name, &library);
  const char* file = strrchr(library.dli_fname, '/') + 1;
  memcpy(name, file, strcspn(file, "."));
  if (strcmp(name, "newer") == 0) plugin.abi_version = TENON_ABI_VERSION + 1;
  if (strcmp(name, "needy") == 0) plugin.needs = "absent";
  return &plugin;
}
