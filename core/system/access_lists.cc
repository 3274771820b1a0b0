// Access control lists, and the catalogs of what they were to begin with.
#include "core/system/access_lists.h"

#include "core/catalog/privileges.h"
#include "core/sql/parse/keywords.h"
#include "core/system/catalog_types.h"
#include "tenon/array.h"

namespace tenon {
namespace {

// An item is stored as its text: "grantee=letters/grantor", with no grantee for PUBLIC.
std::string RoleText(const CatalogView& catalog, Oid oid) {
  if (oid == kPublicRole) return "";
  const Ref<Role> role = catalog.Find<Role>(oid);
  return role ? QuoteName(role->name) : Cat(oid);
}

// Takes a name off the front of an item.
std::string TakeName(std::string_view& text) {
  std::string name;
  for (bool quoted = false; !text.empty() && (quoted || text.front() != '=');) {
    const bool is_escape = quoted && text.starts_with("\"\"");
    if (text.front() != '"' || is_escape) {
      name += text.front();
    } else {
      quoted = !quoted;
    }
    text.remove_prefix(is_escape ? 2 : 1);
  }
  return name;
}

// What an owner and PUBLIC hold on a new object, by the letter of its kind.
struct DefaultAccess {
  char kind;
  std::string_view of_owner;
  std::string_view of_public = {};
};
constexpr DefaultAccess kDefaults[] = {
    {'c', ""},       {'r', "arwdDxtm"}, {'s', "rwU"},   {'d', "CTc", "Tc"}, {'f', "X", "X"},
    {'l', "U", "U"}, {'L', "rw"},       {'n', "UC"},    {'p', "sA"},        {'t', "C"},
    {'F', "U"},      {'S', "U"},        {'T', "U", "U"}};

std::string DefaultList(Call& call, char kind, Oid owner) {
  const std::string name = RoleText(CatalogOf(call), owner);
  for (const DefaultAccess& it : kDefaults) {
    if (it.kind != kind) continue;
    std::vector<std::string> items;
    if (!it.of_public.empty()) items.push_back(Cat('=', it.of_public, '/', name));
    if (!it.of_owner.empty()) items.push_back(Cat(name, '=', it.of_owner, '/', name));
    return TextArray(items, kAclItemOid);
  }
  return call.Fail(sqlstate::kInvalidParameterValue, "unrecognized object type abbreviation");
}

std::string_view PrivilegeOfLetter(char letter) {
  for (const PrivilegeName& it : kPrivilegeNames) {
    if (it.letter == letter) return it.name;
  }
  // These are only in default lists.
  if (letter == 'X') return "EXECUTE";
  if (letter == 's') return "SET";
  return letter == 'A' ? "ALTER SYSTEM" : "";
}

// A row for each privilege of each item.
class Explode {
 public:
  static constexpr double kEstimatedRows = 10;

  void Start(Call& call, std::string_view stored) {
    entries_.clear();
    next_ = 0;
    const ArrayView items(stored);
    for (uint32_t i = 0; i < items.size(); ++i) {
      const Status added = items.IsNull(i) ? SqlError(sqlstate::kNullValueNotAllowed,
                                                      "ACL arrays must not contain null values")
                                           : Add(CatalogOf(call), items.Raw(i));
      if (!added.ok()) return static_cast<void>(Abort(call, added));
    }
  }

  bool Next(OutputRow& row) {
    if (next_ == entries_.size()) return false;
    const Entry& it = entries_[next_++];
    row.SetAll(it.grantor, it.grantee, it.privilege, it.grantable);
    return true;
  }

 private:
  struct Entry {
    Oid grantor;
    Oid grantee;
    std::string_view privilege;
    bool grantable;
  };

  static StatusOr<Oid> TakeRole(const CatalogView& catalog, std::string_view& text) {
    const std::string name = TakeName(text);
    if (name.empty()) return kPublicRole;
    if (const Ref<Role> role = catalog.FindRole(name)) return role->oid;
    return SqlError(sqlstate::kUndefinedObject, "role ", Quoted(name), " does not exist");
  }

  Status Add(const CatalogView& catalog, std::string_view item) {
    const auto malformed = [&] {
      return SqlError(sqlstate::kInvalidTextRepresentation, "invalid aclitem ", Quoted(item));
    };
    std::string_view rest = item;
    ASSIGN_OR_RETURN(const Oid grantee, TakeRole(catalog, rest));
    const size_t slash = rest.find('/');
    if (slash == std::string_view::npos) return malformed();
    std::string_view letters = rest.substr(1, slash - 1);
    rest.remove_prefix(slash + 1);
    ASSIGN_OR_RETURN(const Oid grantor, TakeRole(catalog, rest));
    while (!letters.empty()) {
      const bool grantable = letters.substr(1).starts_with('*');
      entries_.push_back({grantor, grantee, PrivilegeOfLetter(letters.front()), grantable});
      if (entries_.back().privilege.empty()) return malformed();
      letters.remove_prefix(grantable ? 2 : 1);
    }
    return OkStatus();
  }

  std::vector<Entry> entries_;
  size_t next_ = 0;
};

// pg_dump leaves out the privileges that are listed here.
Status FillInitialPrivileges(TableRows& rows) {
  const auto add = [&](std::string_view catalog, const CatalogObject& object) {
    if (object.has_grants && object.database == kNoOid) {
      rows.Add(
          {object.oid, SystemTableOid(rows.catalog, catalog), AccessList(rows.catalog, object)});
    }
  };
  for (const Ref<Schema>& it : rows.catalog.List<Schema>()) add("pg_namespace", *it);
  for (const Ref<Relation>& it : AllRelations(rows.catalog)) add("pg_class", *it);
  return OkStatus();
}

constexpr SystemTable kTables[] = {
    {"pg_init_privs",
     "objoid oid, classoid oid, objsubid int4=0, privtype char=i, initprivs aclitem[]",
     FillInitialPrivileges},
};

}  // namespace

Cell AccessList(const CatalogView& catalog, const CatalogObject& object) {
  std::vector<std::string> items;
  for (const Grant& grant : object.grants) {
    std::string& item = items.emplace_back(Cat(RoleText(catalog, grant.grantee), '='));
    for (const PrivilegeName& it : kPrivilegeNames) {
      if ((grant.privileges & it.privilege) != 0)
        Append(item, it.letter, (grant.grantable & it.privilege) != 0 ? "*" : "");
    }
    Append(item, '/', RoleText(catalog, grant.grantor));
  }
  return If(object.has_grants, TextArray(items, kAclItemOid));
}

void RegisterAccessLists(Registrar& registrar) {
  AddSystemTables(registrar, kTables);
  registrar.Add(ScalarRow{"acldefault", "(char, oid) -> aclitem[]", kStable, Kernel<DefaultList>});
  registrar.Add(TableRow{
      "aclexplode",
      "(aclitem[]) -> table(grantor oid, grantee oid, privilege_type text, is_grantable bool)",
      kStable, TableFunction<Explode>});
}

}  // namespace tenon
