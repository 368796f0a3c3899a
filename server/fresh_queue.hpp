#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <utility>

namespace sinew::server {

// A bounded queue in which the newest wins. It has no lock of its own.
template <class T>
class FreshQueue {
 public:
  explicit FreshQueue(std::size_t capacity) : capacity_(capacity) {}

  // Returns the oldest item if it had to make room.
  std::optional<T> push(T item) {
    items_.push_back(std::move(item));
    if (items_.size() <= capacity_) return std::nullopt;
    return pop();
  }

  T pop() {
    T item = std::move(items_.front());
    items_.pop_front();
    return item;
  }

  T& oldest() { return items_.front(); }
  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }

 private:
  std::size_t capacity_;
  std::deque<T> items_;
};

}  // namespace sinew::server
