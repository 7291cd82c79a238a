// Arrays on the host, and loops over them.
#pragma once

#include "gpu_bench/device.hpp"

#include <algorithm>

namespace gpu_bench {

/// The job's CPUs, or 1 in a build without OpenMP.
int host_threads();

/// Splits 0 to `count` into a range for each thread. Little work, at `steps_each`, stays on this one.
void in_parallel(Index count, const std::function<void(Index begin, Index end)>& range, Index steps_each = 1);

template <typename Body>
void for_each_index(Index count, Body body, Index steps_each = 1) {
    const auto range = [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i) {
            body(i);
        }
    };
    in_parallel(count, range, steps_each);
}

/// Copies share their elements. Unlike a std::vector it is filled by all threads, which matters at 8 GB.
template <typename T>
class HostArray {
  public:
    template <typename Make>
    HostArray(Index size, Make make) : size_(size), elements_(new T[size]) {
        for_each_index(size, [&](Index i) { (*this)[i] = make(i); });
    }
    explicit HostArray(Index size) : HostArray(size, [](Index /*i*/) { return T{}; }) {}

    T& operator[](Index i) const { return elements_.get()[i]; }
    T* begin() const { return elements_.get(); }
    T* end() const { return begin() + size_; }
    Index bytes() const { return size_ * Index{sizeof(T)}; }
    std::shared_ptr<const void> shared() const { return {elements_, begin()}; }

    HostArray first(Index size) const {
        HostArray part = *this;
        part.size_ = size;
        return part;
    }

  private:
    Index size_;
    std::shared_ptr<T[]> elements_;
};

} // namespace gpu_bench
