/* The index method "hash", in plain C on <tenon/abi.h> alone. README.md explains its structure. */
#include <stdlib.h>
#include <string.h>
#include <tenon/abi.h>

#define TRY(call)                                \
  do {                                           \
    if ((call) != TENON_OK) return TENON_FAILED; \
  } while (0)

static const tenon_host* host;
static const tenon_storage_api* storage;

/* ---- Pages ----------------------------------------------------------------------------------- */

enum { DIRECTORY = 0xd1, BUCKET = 0xb0, PILE = 0x91 };
enum { ROOT = 0, DIRECTORY_BITS = 10, MAX_DEPTH = 3 * DIRECTORY_BITS, CAPACITY = 678 };

typedef struct header {
  uint8_t kind;
  uint8_t depth; /* How many leading bits all hashes here share. */
  uint16_t count;
  uint32_t prefix;    /* Those bits, followed by zeros. */
  tenon_page_id next; /* Of a pile: the next older one. */
  uint32_t links;     /* Of a bucket: how many entries lead to piles. */
} header;

/* An entry's target is a row, or with IS_LINK the newest pile of the rows that have its hash. */
#define IS_LINK ((uint64_t)1 << 62)
#define IS_DEAD ((uint64_t)1 << 63)

typedef struct page {
  uint8_t of_host[TENON_PAGE_HEADER_BYTES];
  header head;
  union {
    tenon_page_id children[1 << DIRECTORY_BITS];
    struct {
      uint32_t hashes[CAPACITY];
      uint64_t targets[CAPACITY];
    };
  };
} page;
_Static_assert(sizeof(page) <= TENON_PAGE_BYTES, "a page must fit");

typedef struct entry {
  uint32_t hash;
  uint64_t target;
} entry;

static uint32_t hash_of(tenon_slice key) {
  uint64_t state = 0xcbf29ce484222325;
  for (size_t i = 0; i < key.size; ++i) state = (state ^ (uint8_t)key.data[i]) * 0x100000001b3;
  state = (state ^ state >> 32) * 0x9e3779b97f4a7c15;
  return (uint32_t)(state >> 32);
}

static int covers(const header* head, uint32_t hash) {
  return (uint64_t)(hash ^ head->prefix) >> (32 - head->depth) == 0;
}

static int is_sound(const header* head, uint8_t kind) {
  return head->kind == kind && head->count <= CAPACITY && head->depth <= MAX_DEPTH;
}

static uint32_t slot_of(uint32_t hash, uint32_t directory_depth) {
  return hash << directory_depth >> (32 - DIRECTORY_BITS);
}

/* Reads a viewed page's header once, so that what is checked is what is used. */
static header header_of(const tenon_page_view* view) {
  return *(const volatile header*)&((const page*)view->bytes)->head;
}

static const page* page_of(const tenon_latch* latch) {
  return (const page*)storage->latched_bytes(latch);
}

static void append(page* image, uint32_t hash, uint64_t target) {
  image->hashes[image->head.count] = hash;
  image->targets[image->head.count++] = target;
  image->head.links += (target & IS_LINK) != 0;
}

/* The position of the link for `hash`, or CAPACITY. */
static uint32_t find_link(const page* bucket, uint32_t hash) {
  for (uint32_t i = 0; bucket->head.links > 0 && i < bucket->head.count; ++i) {
    if (bucket->hashes[i] == hash && (bucket->targets[i] & IS_LINK) != 0) return i;
  }
  return CAPACITY;
}

/* ---- Changes --------------------------------------------------------------------------------- */

typedef struct change {
  uint32_t count;
  tenon_page_step steps[12];
} change;

static void add_step(change* c, tenon_latch* latch, uint16_t kind) {
  c->steps[c->count++] = (tenon_page_step){.page = latch, .kind = kind};
}

/* Makes a part of the latched page like the same part of `image`, which lasts until the commit. */
static void put(change* c, tenon_latch* latch, const page* image, const void* part, size_t size) {
  const uint16_t offset = (uint16_t)((const char*)part - (const char*)image);
  c->steps[c->count++] =
      (tenon_page_step){latch, part, TENON_PAGE_WRITE, offset, (uint16_t)size, 0};
}

/* The header, and the entries from `first` on. */
static void put_entries(change* c, tenon_latch* latch, const page* image, uint32_t first) {
  const size_t count = image->head.count - first;
  put(c, latch, image, &image->head, sizeof image->head);
  put(c, latch, image, image->hashes + first, count * sizeof(uint32_t));
  put(c, latch, image, image->targets + first, count * sizeof(uint64_t));
}

static void put_page(change* c, tenon_latch* latch, const page* image) {
  add_step(c, latch, TENON_PAGE_CLEAR);
  if (image->head.kind == DIRECTORY) {
    put(c, latch, image, &image->head, sizeof image->head + sizeof image->children);
  } else {
    put_entries(c, latch, image, 0);
  }
}

static tenon_status commit(tenon_file* file, const change* c) {
  return storage->change(file, c->steps, c->count);
}

/* The host releases the latches of a call that fails, so error paths need not. */
static tenon_status latch_entries(tenon_file* file, tenon_page_id id, uint8_t kind,
                                  tenon_latch** latch) {
  TRY(storage->latch_page(file, id, TENON_LATCH_EXCLUSIVE, latch));
  if (is_sound(&page_of(*latch)->head, kind)) return TENON_OK;
  return storage->report_damage(file, id, "its header is malformed");
}

/* ---- Finding a bucket ------------------------------------------------------------------------ */

typedef struct place {
  tenon_page_id directory;
  tenon_page_id bucket;
  tenon_page_view view; /* Of the bucket, not yet validated. */
  header head;
} place;

static tenon_status find_bucket(tenon_file* file, uint32_t hash, place* found) {
  for (;;) {
    tenon_page_view directory = {0};
    found->bucket = ROOT;
    for (uint32_t depth = 0;; depth += DIRECTORY_BITS) {
      TRY(storage->view_page(file, found->bucket, &found->view));
      found->head = header_of(&found->view);
      if (depth > 0 && is_sound(&found->head, BUCKET) && covers(&found->head, hash) &&
          found->head.depth + (uint32_t)DIRECTORY_BITS >= depth && found->head.depth <= depth) {
        return TENON_OK;
      }
      if (found->head.kind != DIRECTORY || found->head.depth != depth || depth == MAX_DEPTH) break;
      const tenon_page_id child = ((const page*)found->view.bytes)->children[slot_of(hash, depth)];
      if (!tenon_view_is_valid(&found->view)) break;
      directory = found->view;
      found->directory = found->bucket;
      found->bucket = child;
    }
    if (tenon_view_is_valid(&found->view) &&
        (!directory.bytes || tenon_view_is_valid(&directory))) {
      return storage->report_damage(file, found->bucket, "it is not what its directory says");
    }
    TRY(storage->check_interrupt(file));
  }
}

static tenon_status latch_bucket(tenon_file* file, uint32_t hash, place* found,
                                 tenon_latch** latch) {
  do {
    TRY(find_bucket(file, hash, found));
    *latch = storage->try_upgrade(file, &found->view);
  } while (*latch == NULL);
  return TENON_OK;
}

/* ---- Inserting ------------------------------------------------------------------------------- */

/* Puts a new directory, all of whose slots lead to the bucket, in the bucket's one slot. */
static tenon_status deepen(tenon_file* file, tenon_latch* directory, tenon_latch* bucket) {
  const header head = page_of(bucket)->head;
  page inner = {.head = {.kind = DIRECTORY, .depth = head.depth, .prefix = head.prefix}};
  page outer;
  tenon_latch* fresh;
  TRY(storage->allocate_page(file, &fresh));
  for (int i = 0; i < 1 << DIRECTORY_BITS; ++i) inner.children[i] = storage->latched_page(bucket);
  tenon_page_id* slot = &outer.children[slot_of(head.prefix, page_of(directory)->head.depth)];
  *slot = storage->latched_page(fresh);
  change c = {0};
  put_page(&c, fresh, &inner);
  put(&c, directory, &outer, slot, sizeof *slot);
  TRY(commit(file, &c));
  storage->unlatch(fresh);
  return TENON_OK;
}

/* Moves the entries whose next bit is 1 to a new bucket, and half of the bucket's slots too. */
static tenon_status halve(tenon_file* file, tenon_latch* directory, tenon_latch* bucket) {
  const page* old = page_of(bucket);
  const uint8_t depth = old->head.depth + 1;
  const uint32_t bit = (uint32_t)1 << (32 - depth);
  page low = {.head = {.kind = BUCKET, .depth = depth, .prefix = old->head.prefix}};
  page high = {.head = {.kind = BUCKET, .depth = depth, .prefix = old->head.prefix | bit}};
  for (uint32_t i = 0; i < old->head.count; ++i) {
    append((old->hashes[i] & bit) != 0 ? &high : &low, old->hashes[i], old->targets[i]);
  }
  tenon_latch* fresh;
  TRY(storage->allocate_page(file, &fresh));
  const uint32_t directory_depth = page_of(directory)->head.depth;
  const uint32_t slot_count = (uint32_t)1 << (directory_depth + DIRECTORY_BITS - depth);
  page outer;
  tenon_page_id* slots = &outer.children[slot_of(high.head.prefix, directory_depth) & -slot_count];
  for (uint32_t i = 0; i < slot_count; ++i) slots[i] = storage->latched_page(fresh);
  change c = {0};
  put_page(&c, bucket, &low);
  put_page(&c, fresh, &high);
  put(&c, directory, &outer, slots, slot_count * sizeof *slots);
  TRY(commit(file, &c));
  storage->unlatch(fresh);
  return TENON_OK;
}

static tenon_status split(tenon_file* file, const place* at, tenon_latch* bucket) {
  if (at->head.depth == MAX_DEPTH)
    return storage->report_damage(file, at->bucket, "foreign hashes");
  tenon_latch* directory;
  TRY(latch_entries(file, at->directory, DIRECTORY, &directory));
  const page* outer = page_of(directory);
  /* The slot leads elsewhere if a directory has been put between them since. */
  if (outer->children[slot_of(at->head.prefix, outer->head.depth)] == at->bucket) {
    const int has_one_slot = at->head.depth == outer->head.depth + DIRECTORY_BITS;
    TRY(has_one_slot ? deepen(file, directory, bucket) : halve(file, directory, bucket));
  }
  storage->unlatch(directory);
  return TENON_OK;
}

static int compare_hashes(const void* a, const void* b) {
  return (*(const uint32_t*)a > *(const uint32_t*)b) - (*(const uint32_t*)a < *(const uint32_t*)b);
}

/* Whether one hash has an eighth of a full bucket's entries, which no split would part. */
static int find_crowd(const page* bucket, uint32_t* hash) {
  uint32_t sorted[CAPACITY];
  memcpy(sorted, bucket->hashes, sizeof sorted);
  qsort(sorted, CAPACITY, sizeof *sorted, compare_hashes);
  for (uint32_t i = CAPACITY / 8; i < CAPACITY; ++i) {
    *hash = sorted[i];
    if (sorted[i - CAPACITY / 8] == *hash) return 1;
  }
  return 0;
}

/* Makes room in a full bucket: drops the dead, or else moves a crowd to a pile, or else splits. */
static tenon_status make_room(tenon_file* file, const place* at, tenon_latch* bucket) {
  const page* old = page_of(bucket);
  page kept = {.head = {.kind = BUCKET, .depth = old->head.depth, .prefix = old->head.prefix}};
  page pile = {.head = {.kind = PILE, .next = TENON_NO_PAGE}};
  uint32_t crowd;
  const int crowded = find_crowd(old, &crowd);
  for (uint32_t i = 0; i < CAPACITY; ++i) {
    if ((old->targets[i] & IS_DEAD) != 0) continue;
    append(crowded && old->hashes[i] == crowd ? &pile : &kept, old->hashes[i], old->targets[i]);
  }
  if (kept.head.count == CAPACITY) return split(file, at, bucket);
  tenon_latch* fresh = NULL;
  change c = {0};
  if (pile.head.count > 0) {
    TRY(storage->allocate_page(file, &fresh));
    append(&kept, crowd, IS_LINK | storage->latched_page(fresh));
    put_page(&c, fresh, &pile);
  }
  put_page(&c, bucket, &kept);
  TRY(commit(file, &c));
  if (fresh != NULL) storage->unlatch(fresh);
  return TENON_OK;
}

/* Appends the leading entries that belong on a bucket or a pile and fit it. */
static tenon_status append_run(tenon_file* file, tenon_latch* latch, const entry* entries,
                               uint32_t count, uint32_t* added) {
  const page* old = page_of(latch);
  page image;
  image.head = old->head;
  for (*added = 0; *added < count && image.head.count < CAPACITY; ++*added) {
    const uint32_t hash = entries[*added].hash;
    const int belongs = old->head.kind == PILE
                            ? hash == entries[0].hash
                            : covers(&old->head, hash) && find_link(old, hash) == CAPACITY;
    if (!belongs) break;
    append(&image, hash, entries[*added].target);
  }
  change c = {0};
  put_entries(&c, latch, &image, old->head.count);
  return commit(file, &c);
}

/* Appends to the newest pile of a link, or if that is full starts an empty one. */
static tenon_status add_to_pile(tenon_file* file, tenon_latch* bucket, uint32_t link,
                                const entry* entries, uint32_t count, uint32_t* added) {
  const tenon_page_id newest = (tenon_page_id)page_of(bucket)->targets[link];
  tenon_latch* pile;
  TRY(latch_entries(file, newest, PILE, &pile));
  if (page_of(pile)->head.count < CAPACITY) {
    TRY(append_run(file, pile, entries, count, added));
  } else {
    storage->unlatch(pile);
    TRY(storage->allocate_page(file, &pile));
    page image = {.head = {.kind = PILE, .next = newest}};
    image.targets[link] = IS_LINK | storage->latched_page(pile);
    change c = {0};
    put_page(&c, pile, &image);
    put(&c, bucket, &image, &image.targets[link], sizeof(uint64_t));
    TRY(commit(file, &c));
  }
  storage->unlatch(pile);
  return TENON_OK;
}

static tenon_status add_entries(tenon_file* file, const entry* entries, uint32_t count) {
  for (uint32_t added; count > 0; entries += added, count -= added) {
    place at;
    tenon_latch* bucket;
    TRY(storage->check_interrupt(file));
    TRY(latch_bucket(file, entries->hash, &at, &bucket));
    const uint32_t link = find_link(page_of(bucket), entries->hash);
    added = 0;
    if (link != CAPACITY) {
      TRY(add_to_pile(file, bucket, link, entries, count, &added));
    } else if (at.head.count < CAPACITY) {
      TRY(append_run(file, bucket, entries, count, &added));
    } else {
      TRY(make_room(file, &at, bucket));
    }
    storage->unlatch(bucket);
  }
  return TENON_OK;
}

static tenon_status insert(const tenon_index* index, const tenon_index_entries* given,
                           tenon_unique_check* unique, uint32_t* inserted) {
  (void)unique;
  entry entries[TENON_BATCH_ROWS];
  for (uint32_t i = 0; i < given->count; ++i) {
    entries[i] = (entry){hash_of(given->keys[i]), given->rows[i]};
  }
  *inserted = given->count;
  return add_entries(index->file, entries, given->count);
}

/* ---- Building -------------------------------------------------------------------------------- */

static tenon_status write_empty_index(tenon_file* file) {
  union {
    page typed;
    uint8_t bytes[TENON_PAGE_BYTES];
  } image = {.bytes = {0}};
  image.typed.head.kind = BUCKET;
  TRY(storage->write_new_page(file, ROOT + 1, image.bytes));
  image.typed.head.kind = DIRECTORY;
  for (int i = 0; i < 1 << DIRECTORY_BITS; ++i) image.typed.children[i] = ROOT + 1;
  return storage->write_new_page(file, ROOT, image.bytes);
}

static tenon_status sort_by_hash(tenon_build* source, tenon_sorter* sorter) {
  const tenon_index_entries* given;
  do {
    TRY(host->index->next_entries(source, &given));
    for (uint32_t i = 0; i < given->count; ++i) {
      const uint32_t big_endian = __builtin_bswap32(hash_of(given->keys[i]));
      const tenon_slice key = {(const char*)&big_endian, sizeof big_endian};
      const tenon_slice row = {(const char*)&given->rows[i], sizeof(tenon_row_id)};
      TRY(host->index->add_to_sorter(sorter, key, row));
    }
  } while (given->count > 0);
  return TENON_OK;
}

/* Inserts in the order of the hashes, which fills one bucket after another. */
static tenon_status build(const tenon_index* index, tenon_build* source) {
  tenon_sorter* sorter;
  TRY(write_empty_index(index->file));
  TRY(host->index->open_sorter(index, host->index->build_memory(source), &sorter));
  TRY(sort_by_hash(source, sorter));
  for (uint32_t found = 1; found;) {
    entry entries[TENON_BATCH_ROWS];
    uint32_t count = 0;
    for (; count < TENON_BATCH_ROWS; ++count) {
      tenon_slice key;
      tenon_slice row;
      TRY(host->index->next_sorted(sorter, &key, &row, &found));
      if (!found) break;
      memcpy(&entries[count].hash, key.data, sizeof(uint32_t));
      memcpy(&entries[count].target, row.data, sizeof(uint64_t));
      entries[count].hash = __builtin_bswap32(entries[count].hash);
    }
    TRY(add_entries(index->file, entries, count));
  }
  host->index->close_sorter(sorter);
  return TENON_OK;
}

/* ---- Scanning -------------------------------------------------------------------------------- */

typedef struct scan {
  tenon_file* file;
  uint32_t hash;
  uint32_t pages_read;
  tenon_page_id next_pile;
  tenon_row_id rows[CAPACITY];
  uint16_t places[CAPACITY];
} scan;

static tenon_status open_scan(const tenon_index* index, void** handle) {
  scan* s = *handle = malloc(sizeof(scan));
  if (s == NULL) {
    const tenon_report error = {
        .size = sizeof error, .sqlstate = "53200", .message = {"out of memory", 13}};
    return host->session->raise(index->session, &error);
  }
  s->file = index->file;
  return TENON_OK;
}

static tenon_status start_scan(void* handle, const tenon_scan_request* request) {
  scan* s = handle;
  s->hash = hash_of(request->low);
  s->pages_read = 0;
  return TENON_OK;
}

/* Views the scan's next page: its bucket, or a pile. */
static tenon_status view_next(const scan* s, place* at) {
  if (s->pages_read == 0) return find_bucket(s->file, s->hash, at);
  at->bucket = s->next_pile;
  do {
    TRY(storage->view_page(s->file, at->bucket, &at->view));
    at->head = header_of(&at->view);
  } while (!tenon_view_is_valid(&at->view));
  if (is_sound(&at->head, PILE) && s->pages_read <= storage->page_count(s->file)) return TENON_OK;
  return storage->report_damage(s->file, at->bucket, "a chain of piles is broken");
}

static tenon_status next_matches(void* handle, tenon_matches* matches) {
  scan* s = handle;
  place at;
  tenon_page_id next;
  do {
    TRY(view_next(s, &at));
    const page* leaf = (const page*)at.view.bytes;
    next = at.head.kind == PILE ? at.head.next : TENON_NO_PAGE;
    matches->count = 0;
    for (uint16_t i = 0; i < at.head.count; ++i) {
      if (leaf->hashes[i] != s->hash) continue;
      const uint64_t target = leaf->targets[i];
      if ((target & IS_LINK) != 0) {
        next = (tenon_page_id)target;
      } else if ((target & IS_DEAD) == 0) {
        s->rows[matches->count] = target;
        s->places[matches->count++] = i;
      }
    }
  } while (!tenon_view_is_valid(&at.view));
  ++s->pages_read;
  s->next_pile = next;
  matches->is_last = next == TENON_NO_PAGE;
  matches->recheck = 1; /* Other keys may have the same hash. */
  matches->rows = s->rows;
  matches->places = s->places;
  matches->leaf = at.view;
  matches->leaf_page = at.bucket;
  return TENON_OK;
}

static tenon_status mark_dead(const tenon_index* index, tenon_latch* leaf, const uint16_t* places,
                              uint32_t count) {
  page image;
  tenon_page_step steps[CAPACITY];
  for (uint32_t i = 0; i < count; ++i) {
    change one = {0};
    uint64_t* target = &image.targets[places[i]];
    *target = page_of(leaf)->targets[places[i]] | IS_DEAD;
    put(&one, leaf, &image, target, sizeof *target);
    steps[i] = one.steps[0];
  }
  return storage->change(index->file, steps, count);
}

/* ---- Going over all entries ------------------------------------------------------------------ */

typedef tenon_status (*page_visitor)(tenon_file* file, tenon_latch* latch, void* context);

/* Visits the piles of a bucket's link, and unlinks the empty ones after the newest. */
static tenon_status visit_piles(tenon_file* file, tenon_page_id id, page_visitor visit,
                                void* context) {
  tenon_latch* newer = NULL;
  for (tenon_page_id steps = 0; id != TENON_NO_PAGE; ++steps) {
    if (steps > storage->page_count(file)) return storage->report_damage(file, id, "piles loop");
    tenon_latch* pile;
    TRY(latch_entries(file, id, PILE, &pile));
    TRY(visit(file, pile, context));
    id = page_of(pile)->head.next;
    if (newer != NULL && page_of(pile)->head.count == 0) {
      page image;
      image.head.next = id;
      change c = {0};
      put(&c, newer, &image, &image.head.next, sizeof id);
      add_step(&c, pile, TENON_PAGE_RETIRE); /* A paused scan may be about to read it. */
      TRY(commit(file, &c));
      storage->unlatch(pile);
    } else {
      if (newer != NULL) storage->unlatch(newer);
      newer = pile;
    }
  }
  if (newer != NULL) storage->unlatch(newer);
  return TENON_OK;
}

/* Goes by hash, so that it misses nothing that a split moves. */
static tenon_status visit_all(tenon_file* file, page_visitor visit, void* context) {
  for (uint64_t hash = 0; hash <= UINT32_MAX;) {
    place at;
    tenon_latch* bucket;
    TRY(storage->check_interrupt(file));
    TRY(latch_bucket(file, (uint32_t)hash, &at, &bucket));
    TRY(visit(file, bucket, context));
    const page* entries = page_of(bucket);
    for (uint32_t i = 0; i < entries->head.count; ++i) {
      if ((entries->targets[i] & IS_LINK) == 0) continue;
      TRY(visit_piles(file, (tenon_page_id)entries->targets[i], visit, context));
    }
    storage->unlatch(bucket);
    hash += (uint64_t)1 << (32 - at.head.depth);
  }
  return TENON_OK;
}

static tenon_status vacuum_page(tenon_file* file, tenon_latch* latch, void* vacuum) {
  const page* old = page_of(latch);
  page kept = {.head = old->head};
  kept.head.count = 0;
  kept.head.links = 0;
  for (uint32_t i = 0; i < old->head.count; ++i) {
    const uint64_t target = old->targets[i];
    uint8_t dead = (target & IS_DEAD) != 0;
    if (!dead && (target & IS_LINK) == 0) host->index->find_dead_rows(vacuum, &target, 1, &dead);
    if (!dead) append(&kept, old->hashes[i], target);
  }
  if (kept.head.count == old->head.count) return TENON_OK;
  change c = {0};
  put_page(&c, latch, &kept);
  return commit(file, &c);
}

static tenon_status vacuum(const tenon_index* index, tenon_vacuum* dead_rows) {
  return visit_all(index->file, vacuum_page, dead_rows);
}

static tenon_status check_page(tenon_file* file, tenon_latch* latch, void* audit) {
  const page* entries = page_of(latch);
  for (uint32_t i = 0; i < entries->head.count; ++i) {
    const uint32_t hash = entries->hashes[i];
    if (entries->head.kind == PILE ? hash != entries->hashes[0] : !covers(&entries->head, hash)) {
      return storage->report_damage(file, storage->latched_page(latch), "an entry is astray");
    }
    if ((entries->targets[i] & (IS_LINK | IS_DEAD)) != 0) continue;
    const tenon_index_entries one = {.size = sizeof one, .count = 1, .rows = &entries->targets[i]};
    TRY(host->index->audit_entries(audit, &one));
  }
  return TENON_OK;
}

static tenon_status check(const tenon_index* index, tenon_audit* audit) {
  return visit_all(index->file, check_page, audit);
}

/* ---- The plugin ------------------------------------------------------------------------------ */

/* No descent: one bucket, and for many matches the piles. */
static tenon_status estimate(const tenon_index* index, tenon_index_estimate* question) {
  (void)index;
  question->entries_visited = question->selectivity * question->table_rows;
  question->pages_read = 1 + question->entries_visited / CAPACITY;
  return TENON_OK;
}

static const tenon_index_method method = {
    .size = sizeof method,
    .capabilities = TENON_INDEX_KEY_BYTES,
    .name = "hash",
    .format_version = 1,
    .build = build,
    .insert = insert,
    .vacuum = vacuum,
    .open_scan = open_scan,
    .start_scan = start_scan,
    .next_matches = next_matches,
    .close_scan = free,
    .mark_dead = mark_dead,
    .estimate = estimate,
    .check = check,
};

static tenon_status init(tenon_registrar* registrar, tenon_session* session) {
  (void)session;
  return host->index->register_method(registrar, &method);
}

const tenon_plugin* tenon_plugin_entry(const tenon_host* host_functions) {
  static const tenon_plugin plugin = {
      .size = sizeof plugin,
      .abi_version = TENON_ABI_VERSION,
      .name = "hash",
      .version = "1.0",
      .description = "An example: a hash index method in C",
      .init = init,
  };
  host = host_functions;
  storage = host->storage;
  return &plugin;
}
