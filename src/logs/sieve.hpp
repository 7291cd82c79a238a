#pragma once

#include "logs/signatures.hpp"

#include <cstring>

namespace jobkit {

/// Finds the literals of all signatures at once, in any letter case. It looks at four bytes in every four: wherever a
/// literal lies, one such look falls wholly inside seven chosen bytes of it.
class Sieve {
  public:
    static constexpr std::size_t step = 4;

    /// Chooses of each literal the bytes that are rarest in `sample`.
    Sieve(const std::vector<Signature>& signatures, std::string_view sample);

    /// Calls `found(signature, offset)` for each literal whose chosen bytes are met from `from` to `to`, unless
    /// `is_wanted(signature)` is false. There must be `step` bytes after `to`.
    void search(std::string_view text, std::size_t from, std::size_t to, const auto& is_wanted,
                const auto& found) const {
        for (std::size_t at = next_suspect(text.data(), from, to); at < to;
             at = next_suspect(text.data(), at + step, to)) {
            const std::uint32_t gram = gram_at(text.data() + at);
            const std::uint32_t bucket = hash_of(gram) >> (hash_bits - bucket_bits);
            for (std::uint32_t index = bucket_starts_[bucket]; index < bucket_starts_[bucket + 1]; ++index) {
                const Entry& entry = entries_[index];
                if (entry.gram == gram && entry.offset <= at && is_wanted(entry.signature) &&
                    starts_with_folded(text.substr(at - entry.offset), signatures_[entry.signature].literal)) {
                    found(entry.signature, at - entry.offset);
                }
            }
        }
    }

  private:
    static constexpr int hash_bits = 18;
    static constexpr int bucket_bits = 13;

    struct Entry {
        std::uint32_t gram;
        std::uint32_t signature;
        /// Of the gram in the literal.
        std::uint32_t offset;
    };

    static std::uint32_t gram_at(const char* bytes) {
        std::uint32_t gram = 0;
        std::memcpy(&gram, bytes, sizeof gram);
        return gram | 0x20202020U;
    }

    static std::uint32_t hash_of(std::uint32_t gram) { return gram * 0x9E3779B1U >> (32 - hash_bits); }
    static bool starts_with_folded(std::string_view text, std::string_view literal);
    std::size_t next_suspect(const char* text, std::size_t at, std::size_t to) const;

    const std::vector<Signature>& signatures_;
    /// For each hash, whether an entry has it.
    std::vector<std::uint8_t> is_suspect_;
    std::vector<Entry> entries_;
    std::vector<std::uint32_t> bucket_starts_;
};

} // namespace jobkit
