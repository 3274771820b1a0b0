#include "core/sql/bind/absent_features.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace tenon::binding {
namespace {

// Each list is of names between spaces. A star at either end of one stands for any text.
constexpr std::string_view kTypes =
    "bit box cidr circle datemultirange daterange inet int4multirange int4range int8multirange "
    "int8range line lseg macaddr macaddr8 money nummultirange numrange path pg_lsn pg_snapshot "
    "point polygon refcursor regcollation regconfig regdictionary regoper "
    "tsmultirange tsquery tsrange tstzmultirange tstzrange tsvector txid_snapshot varbit xid8 xml";

struct Feature {
  std::string_view name;
  std::string_view functions;
};

constexpr Feature kFeatures[] = {
    {"text search", "*to_tsvector *to_tsquery ts_* tsvector_* setweight strip numnode querytree"},
    {"a range type", "range_* multirange isempty lower_inc upper_inc lower_inf upper_inf"},
    {"a network type", "inet_* host hostmask netmask masklen set_masklen network broadcast abbrev"},
    {"XML", "xpath xpath_exists xml* *_to_xml *_to_xmlschema *_to_xml_and_xmlschema"},
    {"a large object", "lo_* loread lowrite"},
    {"NOTIFY", "pg_notify pg_listening_channels pg_notification_queue_usage"},
    {"access to snapshots", "*_snapshot pg_snapshot_* txid_snapshot_* txid_status pg_xact_*"},
    {"replication", "*_replication_slot pg_replication_* pg_logical_* pg_promote"},
    {"access to the server's files", "pg_read_file pg_read_binary_file pg_stat_file pg_ls_*"},
    {"type xid8", "pg_current_xact_id*"},
    {"naming the authenticated user", "system_user"},
    {"the text of the current query", "current_query"},
    {"conversion to ASCII", "to_ascii"},
};

bool Matches(std::string_view pattern, std::string_view name) {
  if (pattern.starts_with('*')) return name.ends_with(pattern.substr(1));
  if (pattern.ends_with('*')) return name.starts_with(pattern.substr(0, pattern.size() - 1));
  return name == pattern;
}

bool IsListed(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    const size_t end = std::min(list.find(' '), list.size());
    if (Matches(list.substr(0, end), name)) return true;
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return false;
}

// Such as en_US or de_DE.utf8.
bool IsLocale(std::string_view name) {
  return name.size() >= 5 && name[2] == '_' && absl::ascii_islower(name[0]) &&
         absl::ascii_islower(name[1]) && absl::ascii_isupper(name[3]) &&
         absl::ascii_isupper(name[4]);
}

}  // namespace

Status RefuseAbsentType(std::string_view name) {
  if (!IsListed(kTypes, name)) return OkStatus();
  return NotSupported(Cat("type ", name));
}

Status RefuseAbsentFunction(std::string_view name) {
  for (const Feature& feature : kFeatures) {
    if (IsListed(feature.functions, name)) {
      return NotSupported(Cat(feature.name, " (function ", name, ")"));
    }
  }
  return RefuseAbsentType(name);
}

Status RefuseAbsentCollation(std::string_view name) {
  if (!IsLocale(name) && !IsListed("*-x-icu unicode pg_unicode_fast", name)) return OkStatus();
  return NotSupported(Cat("collation ", Quoted(name))).Hint("Only the \"C\" order is supported.");
}

}  // namespace tenon::binding
