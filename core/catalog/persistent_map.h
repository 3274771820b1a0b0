#ifndef TENON_CORE_CATALOG_PERSISTENT_MAP_H_
#define TENON_CORE_CATALOG_PERSISTENT_MAP_H_

#include <algorithm>
#include <memory>
#include <utility>

namespace tenon {

// An ordered map whose copies share their nodes: an AVL tree in which a change copies one path.
// Different copies may be used by different threads. A `Probe` is anything that compares with Key.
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
    const Entry* best = nullptr;
    for (const Node* node = root_.get(); node != nullptr;) {
      if (key < node->entry->first) {
        node = node->left.get();
      } else {
        best = node->entry.get();
        node = node->right.get();
      }
    }
    return best;
  }

  // Calls `visit(key, mapped)` in order, from the first key at or after `from`, while it is true.
  template <typename Probe, typename Visitor>
  void Scan(const Probe& from, Visitor&& visit) const {
    ScanNode(root_.get(), from, visit);
  }

  void Set(Key key, Mapped mapped) {
    root_ = Insert(root_, std::make_shared<const Entry>(std::move(key), std::move(mapped)));
  }
  void Erase(const Key& key) { root_ = Remove(root_, key); }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  using SharedEntry = std::shared_ptr<const Entry>;
  struct Node {
    SharedEntry entry;
    Tree left;
    Tree right;
    int height;
  };

  static int Height(const Tree& tree) { return tree ? tree->height : 0; }

  static Tree Join(Tree left, const SharedEntry& entry, Tree right) {
    const int height = 1 + std::max(Height(left), Height(right));
    return std::make_shared<const Node>(Node{entry, std::move(left), std::move(right), height});
  }

  // Joins two trees whose heights differ by at most two.
  static Tree Balance(const Tree& left, const SharedEntry& entry, const Tree& right) {
    if (Height(left) > Height(right) + 1) {
      const Tree& inner = left->right;
      if (Height(left->left) >= Height(inner)) {
        return Join(left->left, left->entry, Join(inner, entry, right));
      }
      return Join(Join(left->left, left->entry, inner->left), inner->entry,
                  Join(inner->right, entry, right));
    }
    if (Height(right) > Height(left) + 1) {
      const Tree& inner = right->left;
      if (Height(right->right) >= Height(inner)) {
        return Join(Join(left, entry, inner), right->entry, right->right);
      }
      return Join(Join(left, entry, inner->left), inner->entry,
                  Join(inner->right, right->entry, right->right));
    }
    return Join(left, entry, right);
  }

  static Tree Insert(const Tree& tree, const SharedEntry& entry) {
    if (!tree) return Join(nullptr, entry, nullptr);
    const Key& here = tree->entry->first;
    if (entry->first < here) return Balance(Insert(tree->left, entry), tree->entry, tree->right);
    if (here < entry->first) return Balance(tree->left, tree->entry, Insert(tree->right, entry));
    return Join(tree->left, entry, tree->right);
  }

  static Tree Remove(const Tree& tree, const Key& key) {
    if (!tree) return nullptr;
    const Key& here = tree->entry->first;
    if (key < here) return Balance(Remove(tree->left, key), tree->entry, tree->right);
    if (here < key) return Balance(tree->left, tree->entry, Remove(tree->right, key));
    if (!tree->right) return tree->left;
    const Node* next = tree->right.get();
    while (next->left) next = next->left.get();
    return Balance(tree->left, next->entry, Remove(tree->right, next->entry->first));
  }

  template <typename Probe, typename Visitor>
  static bool ScanNode(const Node* node, const Probe& from, Visitor& visit) {
    for (; node != nullptr; node = node->right.get()) {
      if (node->entry->first < from) continue;
      if (!ScanNode(node->left.get(), from, visit)) return false;
      if (!visit(node->entry->first, node->entry->second)) return false;
    }
    return true;
  }

  Tree root_;
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_PERSISTENT_MAP_H_
