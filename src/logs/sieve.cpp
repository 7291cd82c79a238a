#include "logs/sieve.hpp"

#include <algorithm>
#include <numeric>

namespace jobkit {

Sieve::Sieve(const std::vector<Signature>& signatures, std::string_view sample)
    : signatures_(signatures), is_suspect_(std::size_t{1} << hash_bits), bucket_starts_((1 << bucket_bits) + 1) {
    std::vector<std::uint16_t> seen(sample.empty() ? 0 : is_suspect_.size());
    for (std::size_t at = 0; at + step <= std::min<std::size_t>(sample.size(), UINT16_MAX); ++at) {
        ++seen[hash_of(gram_at(sample.data() + at))];
    }
    for (std::uint32_t number = 0; number < signatures.size(); ++number) {
        const std::string& literal = signatures[number].literal;
        std::uint32_t best = 0;
        std::size_t least = SIZE_MAX;
        for (std::uint32_t first = 0; !seen.empty() && first + shortest_literal <= literal.size(); ++first) {
            std::size_t often = 0;
            for (std::size_t offset = first; offset < first + step; ++offset) {
                often += seen[hash_of(gram_at(&literal[offset]))];
            }
            best = often < least ? first : best;
            least = std::min(often, least);
        }
        for (std::uint32_t offset = best; offset < best + step && offset + step <= literal.size(); ++offset) {
            const std::uint32_t gram = gram_at(&literal[offset]);
            entries_.push_back({gram, number, offset});
            is_suspect_[hash_of(gram)] = 1;
            ++bucket_starts_[(hash_of(gram) >> (hash_bits - bucket_bits)) + 1];
        }
    }
    std::ranges::sort(entries_, {}, [](const Entry& entry) { return hash_of(entry.gram); });
    std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
}

bool Sieve::starts_with_folded(std::string_view text, std::string_view literal) {
    return text.size() >= literal.size() &&
           std::equal(literal.begin(), literal.end(), text.begin(),
                      [](char one, char other) { return (one | ' ') == (other | ' '); });
}

std::size_t Sieve::next_suspect(const char* text, std::size_t at, std::size_t to) const {
    const auto is_suspect = [&](std::size_t offset) { return is_suspect_[hash_of(gram_at(text + offset))]; };
    // One branch for four looks.
    while (at + 4 * step <= to &&
           (is_suspect(at) | is_suspect(at + step) | is_suspect(at + 2 * step) | is_suspect(at + 3 * step)) == 0) {
        at += 4 * step;
    }
    while (at < to && is_suspect(at) == 0) {
        at += step;
    }
    return at;
}

} // namespace jobkit
