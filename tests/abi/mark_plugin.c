/* Many builds of one plugin. Its type `mark` is a letter with the format version that stored it,
 * and prints as both. The file mark.so.build says which build this is: its format version, the
 * older formats that it reads, and the type's width, or 0 for no type. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>

#include "tenon/helpers.h"

static const tenon_host* host;
static unsigned long format_version;

typedef struct mark {
  uint32_t format_version;
  uint32_t letter;
} mark;

static tenon_status input(tenon_call* call, void* state, const tenon_vector* const* args,
                          tenon_rows rows, tenon_vector* result) {
  for (uint32_t i = 0; i < rows.count; ++i) {
    const tenon_slice text = tenon_slice_at(args[0], rows.ids[i]);
    const mark value = {(uint32_t)format_version, text.size == 0 ? '?' : (uint8_t)text.data[0]};
    TENON_AT(mark, result, rows.ids[i]) = value;
  }
  return TENON_OK;
}

static tenon_status output(tenon_call* call, void* state, const tenon_vector* const* args,
                           tenon_rows rows, tenon_vector* result) {
  for (uint32_t i = 0; i < rows.count; ++i) {
    const mark value = TENON_AT(const mark, args[0], rows.ids[i]);
    const char text[] = {(char)value.letter, (char)('0' + value.format_version)};
    tenon_set_bytes(result, rows.ids[i], text, sizeof text);
  }
  return TENON_OK;
}

static tenon_status init(tenon_registrar* registrar, tenon_session* session) {
  Dl_info library;
  char path[4096];
  char line[32] = "";
  dladdr(&format_version, &library);
  snprintf(path, sizeof path, "%s.build", library.dli_fname);
  FILE* file = fopen(path, "r");
  if (file == NULL) return tenon_raise(host, session, "58P01", "cannot read %s", path);
  char* next = fgets(line, sizeof line, file);
  fclose(file);
  if (next == NULL) return tenon_raise(host, session, "58030", "%s is empty", path);
  format_version = strtoul(next, &next, 10);
  const unsigned long older_formats = strtoul(next, &next, 10);
  const unsigned long width = strtoul(next, &next, 10);
  const tenon_type type = {.size = sizeof type,
                           .name = "mark",
                           .width = (uint8_t)width,
                           .input = {.run = input},
                           .output = {.run = output},
                           .format_version = (uint16_t)format_version,
                           .older_formats = (uint16_t)older_formats};
  return width == 0 ? TENON_OK : host->types->add_type(registrar, &type);
}

const tenon_plugin* tenon_plugin_entry(const tenon_host* host_functions) {
  static const tenon_plugin plugin = {
      .size = sizeof plugin, .abi_version = 1, .name = "mark", .init = init};
  host = host_functions;
  return &plugin;
}
