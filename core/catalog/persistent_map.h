#ifndef TENON_CORE_CATALOG_PERSISTENT_MAP_H_
#define TENON_CORE_CATALOG_PERSISTENT_MAP_H_

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

namespace tenon {

// A number that never falls as keys rise, so that most comparisons need not reach for the key.
template <std::integral Number>
uint64_t HeadOfKey(Number key) {
  return static_cast<uint64_t>(key) ^ (std::is_signed_v<Number> ? uint64_t{1} << 63 : 0);
}
template <typename First, typename Second>
uint64_t HeadOfKey(const std::pair<First, Second>& key) {
  return HeadOfKey(key.first);
}
inline uint64_t HeadOfKey(std::string_view key) {
  uint64_t head = 0;
  key.copy(reinterpret_cast<char*>(&head), sizeof head);
  return __builtin_bswap64(head);
}

// An ordered map whose copies share their nodes: a B+-tree in which a change copies one path, and
// a node goes only when it is empty. Different copies may be used by different threads. A `Probe`
// is anything that compares with Key and has the same heads.
template <typename Key, typename Mapped>
class PersistentMap {
 public:
  using Entry = std::pair<Key, Mapped>;

  bool empty() const { return root_ == nullptr; }

  // Pointers stay valid until this copy is changed or destroyed.
  template <typename Probe>
  const Mapped* Find(const Probe& key) const {
    const Entry* entry = Floor(key);
    return entry != nullptr && !(entry->first < key) ? &entry->second : nullptr;
  }

  // The last entry at or before `key`, or null.
  template <typename Probe>
  const Entry* Floor(const Probe& key) const {
    for (const Node* node = root_.get(); node != nullptr;) {
      const int rank = node->CountUpTo(key);
      if (rank == 0) break;
      if (node->is_leaf) return node->slots[rank - 1].first;
      node = node->Child(rank - 1);
    }
    return nullptr;
  }

  // Calls `visit(key, mapped)` in order, from the first key at or after `from`, while it is true.
  template <typename Probe, typename Visitor>
  void Scan(const Probe& from, Visitor&& visit) const {
    if (root_ != nullptr) ScanNode(*root_, &from, visit);
  }

  void Set(Key key, Mapped mapped) {
    const auto entry = std::make_shared<const Entry>(std::move(key), std::move(mapped));
    const auto [left, right] = Insert(root_ != nullptr ? *root_ : Node(), entry);
    root_ = left;
    if (right == nullptr) return;
    const auto root = std::make_shared<Node>();
    root->is_leaf = false;
    root->Append(left);
    root->Append(right);
    root_ = root;
  }

  void Erase(const Key& key) {
    if (Find(key) == nullptr) return;
    root_ = Remove(*root_, key);
    while (root_ != nullptr && !root_->is_leaf && root_->count == 1)
      root_ = std::static_pointer_cast<const Node>(root_->slots[0].held);
  }

 private:
  static constexpr int kFanOut = 15;

  struct Node;
  using Tree = std::shared_ptr<const Node>;
  struct Slot {
    const Entry* first = nullptr;      // The lowest in what it holds.
    std::shared_ptr<const void> held;  // In a leaf that entry, otherwise a node.
  };

  struct Node {
    const Node* Child(int i) const { return static_cast<const Node*>(slots[i].held.get()); }

    // How many slots start at or before `key`.
    template <typename Probe>
    int CountUpTo(const Probe& key) const {
      const uint64_t head = HeadOfKey(key);
      int below = 0;
      int tied = 0;
      for (int i = 0; i < count; ++i) {
        below += heads[i] < head;
        tied += heads[i] == head;
      }
      const auto is_after = [](const Probe& it, const Slot& slot) {
        return it < slot.first->first;
      };
      return std::upper_bound(slots + below, slots + below + tied, key, is_after) - slots;
    }

    void Append(uint64_t head, Slot slot) {
      heads[count] = head;
      slots[count++] = std::move(slot);
    }
    void Append(const Tree& child) { Append(child->heads[0], {child->slots[0].first, child}); }
    void Append(const Node& other, int from, int to) {
      for (int i = from; i < to; ++i) Append(other.heads[i], other.slots[i]);
    }

    bool is_leaf = true;
    int count = 0;
    uint64_t heads[kFanOut + 1] = {};  // The last place is used only just before a split.
    Slot slots[kFanOut + 1];
  };

  static std::shared_ptr<Node> Copy(const Node& node, int from, int to) {
    auto copy = std::make_shared<Node>();
    copy->is_leaf = node.is_leaf;
    copy->Append(node, from, to);
    return copy;
  }

  // The second is null unless the node splits.
  static std::pair<Tree, Tree> Insert(const Node& node, const std::shared_ptr<const Entry>& entry) {
    const int rank = node.CountUpTo(entry->first);
    const bool adds =
        node.is_leaf && (rank == 0 || node.slots[rank - 1].first->first < entry->first);
    const int place = adds ? rank : std::max(rank - 1, 0);
    const std::shared_ptr<Node> copy = Copy(node, 0, place);
    if (node.is_leaf) {
      copy->Append(HeadOfKey(entry->first), {entry.get(), entry});
    } else {
      const auto [left, right] = Insert(*node.Child(place), entry);
      copy->Append(left);
      if (right != nullptr) copy->Append(right);
    }
    copy->Append(node, adds ? place : place + 1, node.count);
    if (copy->count <= kFanOut) return {copy, nullptr};
    return {Copy(*copy, 0, copy->count / 2), Copy(*copy, copy->count / 2, copy->count)};
  }

  // `key` must be there. Null if nothing is left.
  static Tree Remove(const Node& node, const Key& key) {
    const int place = node.CountUpTo(key) - 1;
    const std::shared_ptr<Node> copy = Copy(node, 0, place);
    if (const Tree child = node.is_leaf ? nullptr : Remove(*node.Child(place), key))
      copy->Append(child);
    copy->Append(node, place + 1, node.count);
    return copy->count == 0 ? nullptr : copy;
  }

  // Without `from`, all of it.
  template <typename Probe, typename Visitor>
  static bool ScanNode(const Node& node, const Probe* from, Visitor& visit) {
    for (int i = from != nullptr ? std::max(node.CountUpTo(*from) - 1, 0) : 0; i < node.count;
         ++i, from = nullptr) {
      const Entry& entry = *node.slots[i].first;
      if (!node.is_leaf) {
        if (!ScanNode(*node.Child(i), from, visit)) return false;
      } else if (from == nullptr || !(entry.first < *from)) {
        if (!visit(entry.first, entry.second)) return false;
      }
    }
    return true;
  }

  Tree root_;
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_PERSISTENT_MAP_H_
