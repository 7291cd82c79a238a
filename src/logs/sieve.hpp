#pragma once

#include "logs/signatures.hpp"

#include <cstdint>

namespace jobkit {

/// Finds the literals of all signatures at once, in any letter case. Seven bytes of each literal are its mark. The
/// sieve looks at four bytes in every four: wherever a mark lies, one such look falls wholly inside it.
class Sieve {
  public:
    /// How far it may read before and after the text that it is given.
    static constexpr std::size_t overreach = 8;

    struct Find {
        /// Those that have this literal.
        const std::vector<std::uint32_t>* signatures;
        std::size_t offset;
    };

    /// Chooses as each mark the bytes that are rarest in `sample`.
    Sieve(const std::vector<Signature>& signatures, std::string_view sample);

    /// Replaces `finds` with the literals whose marks are met from `from` to `to`.
    void search(std::string_view text, std::size_t from, std::size_t to, std::vector<Find>& finds) const;

  private:
    struct Literal {
        std::string_view text;
        std::vector<std::uint32_t> signatures;
        std::size_t mark_offset = 0;
        std::uint64_t mark = 0;
        /// The next with the same hash of its mark, counted from 1.
        std::uint16_t next = 0;
    };

    void look_closer(std::string_view text, std::size_t at, std::vector<Find>& finds) const;

    std::vector<Literal> literals_;
    /// By the hash of four bytes: a bit for each place that they have in some mark.
    std::vector<std::uint8_t> places_;
    /// By the hash of a mark: the first literal, counted from 1.
    std::vector<std::uint16_t> firsts_;
};

} // namespace jobkit
