// The dictionary that operators take and return.
#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <unordered_map>
#include <utility>

namespace opferry {

/// A handle, as List is. Its entries stay in the order in which they were inserted.
template <typename Key, typename Value>
class Dict {
 public:
  class Entry {
   public:
    Entry(Key key, Value value) : key_(std::move(key)), value_(std::move(value)) {}
    const Key& key() const { return key_; }
    const Value& value() const { return value_; }

   private:
    friend class Dict;
    Key key_;
    Value value_;
  };

  using key_type = Key;
  using mapped_type = Value;
  using iterator = typename std::list<Entry>::iterator;

  Dict() = default;
  // With no move, since a dictionary that has been moved from must stay usable.
  Dict(const Dict&) = default;
  Dict& operator=(const Dict&) = default;

  size_t size() const { return state_->entries.size(); }
  bool empty() const { return state_->entries.empty(); }
  iterator begin() const { return state_->entries.begin(); }
  iterator end() const { return state_->entries.end(); }

  bool contains(const Key& key) const { return state_->index.count(key) != 0; }
  iterator find(const Key& key) const { return contains(key) ? state_->index.at(key) : end(); }
  Value at(const Key& key) const { return state_->index.at(key)->value_; }

  std::pair<iterator, bool> insert(const Key& key, Value value) const {
    if (contains(key)) return {find(key), false};
    return {state_->index[key] = state_->entries.emplace(end(), key, std::move(value)), true};
  }

  std::pair<iterator, bool> insert_or_assign(const Key& key, Value value) const {
    const auto result = insert(key, value);
    result.first->value_ = std::move(value);
    return result;
  }

 private:
  struct State {
    std::list<Entry> entries;
    std::unordered_map<Key, iterator> index;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace opferry
