/* The index method "flawed": a list of hashes in pages, with a fault that its option `flaw`
 * chooses. It has no `check`, so the test kit must find the fault by searching. */
#include <stdlib.h>
#include <tenon/helpers.h>

enum { NO_FLAW, LOSES_AN_ENTRY, SKIPS_THE_LOG, VACUUMS_NOTHING, CRASHES };
enum { PAGES = 32, CAPACITY = 500 };

static const tenon_host* host;

typedef struct entry {
  uint64_t hash;
  tenon_row_id row;
} entry;

typedef struct page {
  uint8_t of_host[TENON_PAGE_HEADER_BYTES];
  uint64_t count;
  entry entries[CAPACITY];
} page;

static uint64_t hash_of(tenon_slice key) {
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < key.size; ++i) hash = (hash ^ (uint8_t)key.data[i]) * 0x100000001b3;
  return hash;
}

static tenon_status store(tenon_file* file, tenon_latch* latch, const page* image) {
  const tenon_page_step step = {.page = latch,
                                .data = &image->count,
                                .offset = TENON_PAGE_HEADER_BYTES,
                                .size = sizeof image->count + image->count * sizeof(entry)};
  return host->storage->change(file, &step, 1);
}

static tenon_status add(const tenon_index* index, entry added, int flaw) {
  tenon_latch* latch;
  TENON_TRY(
      host->storage->latch_page(index->file, added.hash % PAGES, TENON_LATCH_EXCLUSIVE, &latch));
  page* cached = (page*)host->storage->latched_bytes(latch);
  page image = *cached;
  if (image.count == CAPACITY) return tenon_raise(host, index->session, "54000", "a page is full");
  image.entries[image.count++] = added;
  if (flaw == SKIPS_THE_LOG) {
    *cached = image;
  } else {
    TENON_TRY(store(index->file, latch, &image));
  }
  host->storage->unlatch(latch);
  return TENON_OK;
}

static tenon_status insert(const tenon_index* index, const tenon_index_entries* entries,
                           tenon_unique_check* unique, uint32_t* inserted) {
  static _Atomic uint32_t seen;
  const int flaw = (int)index->options[0];
  if (flaw == CRASHES) abort();
  for (*inserted = 0; *inserted < entries->count; ++*inserted) {
    if (flaw == LOSES_AN_ENTRY && ++seen % 50 == 0) continue;
    TENON_TRY(
        add(index, (entry){hash_of(entries->keys[*inserted]), entries->rows[*inserted]}, flaw));
  }
  return TENON_OK;
}

static tenon_status build(const tenon_index* index, tenon_build* source) {
  static const uint8_t empty[TENON_PAGE_BYTES];
  for (int id = 0; id < PAGES; ++id)
    TENON_TRY(host->storage->write_new_page(index->file, id, empty));
  const tenon_index_entries* entries;
  do {
    TENON_TRY(host->index->next_entries(source, &entries));
    for (uint32_t i = 0; i < entries->count; ++i)
      TENON_TRY(add(index, (entry){hash_of(entries->keys[i]), entries->rows[i]}, NO_FLAW));
  } while (entries->count > 0);
  return TENON_OK;
}

static tenon_status vacuum(const tenon_index* index, tenon_vacuum* dead_rows) {
  for (int id = 0; id < PAGES && index->options[0] != VACUUMS_NOTHING; ++id) {
    tenon_latch* latch;
    TENON_TRY(host->storage->latch_page(index->file, id, TENON_LATCH_EXCLUSIVE, &latch));
    const page* old = (const page*)host->storage->latched_bytes(latch);
    page kept = {.count = 0};
    for (uint64_t i = 0; i < old->count; ++i) {
      uint8_t dead;
      if (host->index->find_dead_rows(dead_rows, &old->entries[i].row, 1, &dead) == 0)
        kept.entries[kept.count++] = old->entries[i];
    }
    if (kept.count != old->count) TENON_TRY(store(index->file, latch, &kept));
    host->storage->unlatch(latch);
  }
  return TENON_OK;
}

typedef struct scan {
  tenon_file* file;
  uint64_t hash;
  tenon_row_id rows[CAPACITY];
} scan;

static tenon_status open_scan(const tenon_index* index, void** handle) {
  scan* opened = *handle = malloc(sizeof(scan));
  if (opened == NULL) return tenon_raise(host, index->session, "53200", "out of memory");
  opened->file = index->file;
  return TENON_OK;
}

static tenon_status start_scan(void* handle, const tenon_scan_request* request) {
  ((scan*)handle)->hash = hash_of(request->low);
  return TENON_OK;
}

static tenon_status next_matches(void* handle, tenon_matches* matches) {
  scan* search = handle;
  tenon_latch* latch;
  TENON_TRY(
      host->storage->latch_page(search->file, search->hash % PAGES, TENON_LATCH_SHARED, &latch));
  const page* list = (const page*)host->storage->latched_bytes(latch);
  for (uint64_t i = 0; i < list->count; ++i) {
    if (list->entries[i].hash == search->hash)
      search->rows[matches->count++] = list->entries[i].row;
  }
  host->storage->unlatch(latch);
  matches->rows = search->rows;
  matches->is_last = 1;
  return TENON_OK;
}

static const tenon_index_option flaw_option = {
    .name = "flaw", .kind = TENON_OPTION_INTEGER, .maximum = CRASHES};

static const tenon_index_method method = {
    .size = sizeof method,
    .capabilities = TENON_INDEX_KEY_BYTES,
    .name = "flawed",
    .option_count = 1,
    .options = &flaw_option,
    .build = build,
    .insert = insert,
    .vacuum = vacuum,
    .open_scan = open_scan,
    .start_scan = start_scan,
    .next_matches = next_matches,
    .close_scan = free,
};

static tenon_status init(tenon_registrar* registrar, tenon_session* session) {
  return host->index->register_method(registrar, &method);
}

const tenon_plugin* tenon_plugin_entry(const tenon_host* host_functions) {
  static const tenon_plugin plugin = {
      .size = sizeof plugin, .abi_version = TENON_ABI_VERSION, .name = "flawed", .init = init};
  host = host_functions;
  return &plugin;
}
