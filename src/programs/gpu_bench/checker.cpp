#include "gpu_bench/checker.hpp"

#include "gpu_bench/launches.hpp"

#include <atomic>
#include <cmath>
#include <cstring>
#include <sstream>

namespace gpu_bench {
namespace {

template <typename T>
T word_at(const void* words, Index i) {
    T word{};
    std::memcpy(&word, static_cast<const char*>(words) + 4 * i, sizeof word);
    return word;
}

bool agrees(const Output& output, Index i, const std::uint32_t& word) {
    // Written so that NaN fails.
    return word == word_at<std::uint32_t>(output.expected.get(), i) ||
           (output.tolerance > 0 &&
            std::abs(word_at<float>(&word, 0) - word_at<float>(output.expected.get(), i)) <= output.tolerance);
}

std::string describe(const Output& output, Index i, const std::uint32_t& word) {
    std::ostringstream out;
    out << "word " << i << " of the result is ";
    if (output.tolerance > 0) {
        out << word_at<float>(&word, 0) << ", and the CPU has " << word_at<float>(output.expected.get(), i);
    } else {
        out << std::hex << "0x" << word << ", and the CPU has 0x" << word_at<std::uint32_t>(output.expected.get(), i);
    }
    return out.str();
}

} // namespace

Checker::Checker(Device& device, const std::vector<Output>& outputs)
    : device_(device), outputs_(outputs), sum_(device.allocate(sizeof checksum_)) {
    const int block = std::min(usual_block, device.facts().max_block);
    for (const Output& output : outputs) {
        checksums_.push_back(sum_with("sum_weighted", device, output.buffer, output.bytes / 4, sum_, block));
    }
}

void Checker::poison() {
    for (const Output& output : outputs_) {
        device_.poison({output.buffer.handle, output.bytes});
    }
}

std::string Checker::mistake() {
    if (runs_++ == 0) {
        for (const Output& output : outputs_) {
            if (std::string difference = compare(output); !difference.empty()) {
                return difference;
            }
        }
        return "";
    }
    std::uint64_t total = 0;
    for (const Work& add_up : checksums_) {
        std::uint64_t sum = 0;
        device_.poison(sum_);
        add_up();
        device_.download(sum_, 0, sizeof sum, &sum);
        total += sum;
    }
    return total == checksum_ ? "" : "timed run " + std::to_string(runs_ - 1) + " differs from the first, correct one";
}

std::string Checker::compare(const Output& output) {
    const Index words = output.bytes / 4;
    const Index most = std::min(words, Index{1} << 22);
    const std::shared_ptr<void> pinned = device_.allocate_pinned(most * 4);
    const auto* piece = static_cast<const std::uint32_t*>(pinned.get());
    for (Index first = 0; first < words; first += most) {
        const Index count = std::min(most, words - first);
        device_.download(output.buffer, first * 4, count * 4, pinned.get());
        std::atomic<bool> differs{false};
        std::atomic<std::uint64_t> weighted{0};
        in_parallel(count, [&](Index begin, Index end) {
            std::uint64_t sum = 0;
            for (Index i = begin; i < end; ++i) {
                sum += piece[i] * static_cast<std::uint64_t>(2 * (first + i) + 1); // as the kernel sum_weighted
                if (!agrees(output, first + i, piece[i])) {
                    differs = true;
                    return;
                }
            }
            weighted += sum;
        });
        checksum_ += weighted;
        for (Index i = 0; differs && i < count; ++i) {
            if (!agrees(output, first + i, piece[i])) {
                return describe(output, first + i, piece[i]);
            }
        }
    }
    return "";
}

} // namespace gpu_bench
