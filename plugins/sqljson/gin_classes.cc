// The keys of jsonb_ops are a document's names and scalars, each by itself. Those of
// jsonb_path_ops are a hash for each scalar, of it and the names that lead to it.
#include "plugins/sqljson/gin_classes.h"

#include <xxhash.h>

#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/sqljson/path/path.h"
#include "plugins/sqljson/support.h"
#include "tenon/array.h"
#include "tenon/gin.h"
#include "tenon/pages.h"

namespace tenon::sqljson {
namespace {

enum Strategy : uint32_t { kContains = 1, kPathExists, kPathMatches, kHas, kHasAny, kHasAll };

enum class Scheme { kSeparate, kHashedPaths };

// The hash of the names on the way to an item, on which arrays leave no mark. Empty if unknown.
using Trail = std::optional<uint64_t>;
constexpr Trail kRootTrail = 0;

Trail Extend(Trail trail, std::string_view bytes) {
  return trail ? Trail(XXH3_64bits_withSeed(bytes.data(), bytes.size(), *trail)) : trail;
}

// Makes one scheme's keys. Each method adds to `count` how many it made.
class KeyMaker {
 public:
  // Start a name's key, and no scalar's. The top names are exactly those that `?` finds.
  static constexpr char kTopName = 'T';
  static constexpr char kNestedName = 'N';

  KeyMaker(Scheme scheme, tenon_gin_keys* keys) : scheme_(scheme), keys_(keys) {}

  bool has_names() const { return scheme_ == Scheme::kSeparate; }

  tenon_status AddName(char place, std::string_view name, uint32_t& count) {
    if (!has_names()) return TENON_OK;
    ++count;
    return keys_->add_key(keys_, Slice(key_.assign(1, place).append(name)));
  }

  tenon_status AddScalar(Json scalar, Trail trail, uint32_t& count) {
    key_.clear();
    AppendKey(key_, scalar);
    if (scheme_ == Scheme::kHashedPaths) {
      if (!trail) return TENON_OK;
      const auto hash = static_cast<uint32_t>(*Extend(trail, key_));
      key_.assign(reinterpret_cast<const char*>(&hash), sizeof hash);
    }
    ++count;
    return keys_->add_key(keys_, Slice(key_));
  }

  // A document has all the keys of any that it contains.
  tenon_status AddDocument(Json json, uint32_t& count) {
    return AddItem(json, kRootTrail, 0, true, count);
  }

 private:
  tenon_status AddItem(Json json, Trail trail, int depth, bool string_is_name, uint32_t& count) {
    if (!IsContainer(json.kind())) {
      if (string_is_name && json.is(Kind::kString))
        TENON_TRY(AddName(kTopName, json.string(), count));
      return AddScalar(json, trail, count);
    }
    if (depth > kMaxDepth) {
      return Raise(keys_->session, sqlstate::kStatementTooComplex, "jsonb is nested too deeply");
    }
    for (Json::Cursor part(json); part.Next();) {
      if (json.is(Kind::kArray)) {
        TENON_TRY(AddItem(part.value(), trail, depth + 1, depth == 0, count));
      } else {
        TENON_TRY(AddName(depth == 0 ? kTopName : kNestedName, part.key(), count));
        TENON_TRY(AddItem(part.value(), Extend(trail, part.key()), depth + 1, false, count));
      }
    }
    return TENON_OK;
  }

  const Scheme scheme_;
  tenon_gin_keys* const keys_;
  std::string key_;
};

// Finds what a document must have for a path to succeed. Each method pushes one term, which is
// "true" where nothing is known. `current` is the trail of `@`.
class PathAnalyzer {
 public:
  PathAnalyzer(KeyMaker& maker, tenon_gin_query* query) : maker_(maker), query_(query) {}

  tenon_status IsTrue(const Step& predicate, Trail current) {
    switch (predicate.op) {
      case Op::kAnd:
      case Op::kOr:
        TENON_TRY(IsTrue(*predicate.left, current));
        TENON_TRY(IsTrue(*predicate.right, current));
        return (predicate.op == Op::kAnd ? query_->all_of : query_->any_of)(query_, 2);
      case Op::kNot:
      case Op::kIsUnknown:
        return query_->all_of(query_, 0);
      case Op::kExists:
      case Op::kLikeRegex:
        return Yields(*predicate.left, current);
      default:
        break;
    }
    // A comparison needs an item on each side.
    TENON_TRY(Yields(*predicate.left, current, EqualTo(predicate, *predicate.right)));
    TENON_TRY(Yields(*predicate.right, current, EqualTo(predicate, *predicate.left)));
    return query_->all_of(query_, 2);
  }

  // The chain gives an item: `scalar` or an array with it, if that is set.
  tenon_status Yields(const Step& first, Trail current, std::optional<Json> scalar = {}) {
    if (first.op != Op::kRoot && first.op != Op::kCurrent) return query_->all_of(query_, 0);
    Trail trail = first.op == Op::kRoot ? kRootTrail : current;
    uint32_t count = 0;
    for (const Step* step = first.next; step != nullptr; step = step->next) {
      if (step->op == Op::kKey) {
        TENON_TRY(HasName(step->text, count));
        trail = Extend(trail, step->text);
      } else if (step->op == Op::kAnyKey || step->op == Op::kDescendants) {
        trail.reset();
      } else if (step->op == Op::kFilter) {
        TENON_TRY(IsTrue(*step->left, trail));
        ++count;
      } else if (step->op != Op::kAnyElement && step->op != Op::kSubscripts) {
        // What a method gives is no part of the document.
        return query_->all_of(query_, count);
      }
    }
    if (scalar) TENON_TRY(maker_.AddScalar(*scalar, trail, count));
    return query_->all_of(query_, count);
  }

 private:
  // The scalar that the operand opposite `other` must be, if the comparison fixes one.
  static std::optional<Json> EqualTo(const Step& comparison, const Step& other) {
    if (comparison.op != Op::kEqual || other.op != Op::kLiteral || other.next != nullptr) return {};
    return other.literal();
  }

  tenon_status HasName(std::string_view name, uint32_t& count) {
    if (!maker_.has_names()) return TENON_OK;
    uint32_t places = 0;
    TENON_TRY(maker_.AddName(KeyMaker::kTopName, name, places));
    TENON_TRY(maker_.AddName(KeyMaker::kNestedName, name, places));
    ++count;
    return query_->any_of(query_, places);
  }

  KeyMaker& maker_;
  tenon_gin_query* const query_;
};

tenon_status QueryPath(uint32_t strategy, std::string_view text, KeyMaker& maker,
                       tenon_gin_query* query) {
  Path path;
  // The recheck reports a path that does not parse.
  if (ParsePath(text, path)) return query->all_of(query, 0);
  PathAnalyzer analyzer(maker, query);
  const Step& first = *path.first;
  if (strategy == kPathExists) return analyzer.Yields(first, std::nullopt);
  if (IsPredicate(first.op) && first.next == nullptr) return analyzer.IsTrue(first, std::nullopt);
  return analyzer.Yields(first, std::nullopt, Json::Of(true));
}

tenon_status Query(uint32_t strategy, std::string_view argument, KeyMaker maker,
                   tenon_gin_query* query) {
  uint32_t count = 0;
  if (strategy == kHas) return maker.AddName(KeyMaker::kTopName, argument, count);
  if (strategy == kHasAny || strategy == kHasAll) {
    const ArrayView names(argument);
    for (uint32_t i = 0; i < names.size(); ++i) {
      if (!names.IsNull(i)) TENON_TRY(maker.AddName(KeyMaker::kTopName, names.Raw(i), count));
    }
    return (strategy == kHasAll ? query->all_of : query->any_of)(query, count);
  }
  query->recheck = 1;
  if (strategy != kContains) return QueryPath(strategy, argument, maker, query);
  TENON_TRY(maker.AddDocument(Json(argument), count));
  return query->all_of(query, count);
}

template <Scheme kScheme>
tenon_status ExtractKeys(tenon_slice value, tenon_gin_keys* keys) {
  return pages::Guarded(keys->session, [&] {
    uint32_t count = 0;
    return KeyMaker(kScheme, keys).AddDocument(Json(View(value)), count);
  });
}

template <Scheme kScheme>
tenon_status ExtractQuery(uint32_t strategy, tenon_slice argument, tenon_gin_query* query) {
  return pages::Guarded(query->keys->session, [&] {
    return Query(strategy, View(argument), KeyMaker(kScheme, query->keys), query);
  });
}

template <Scheme kScheme>
constexpr tenon_gin_support kSupport = {sizeof(tenon_gin_support), 0, ExtractKeys<kScheme>,
                                        ExtractQuery<kScheme>};

// Those that need no keys for names come first.
constexpr tenon_class_operator kOperators[] = {
    {"@>", "jsonb", kContains, 0, "<@"}, {"@?", "jsonpath", kPathExists},
    {"@@", "jsonpath", kPathMatches},    {"?", "text", kHas},
    {"?|", "text[]", kHasAny},           {"?&", "text[]", kHasAll}};
constexpr uint32_t kOperatorsWithoutNames = 3;

constexpr tenon_operator_class kClasses[] = {
    {sizeof(tenon_operator_class), 1, "jsonb_ops", "gin", "jsonb", kOperators,
     std::size(kOperators), 0, &kSupport<Scheme::kSeparate>},
    {sizeof(tenon_operator_class), 0, "jsonb_path_ops", "gin", "jsonb", kOperators,
     kOperatorsWithoutNames, 0, &kSupport<Scheme::kHashedPaths>},
};

}  // namespace

void RegisterGinClasses(Registrar& registrar) {
  for (const tenon_operator_class& operator_class : kClasses) {
    registrar.Check(host->index->register_operator_class(registrar.handle(), &operator_class));
  }
}

}  // namespace tenon::sqljson
