// What is counted, in terms that the CPU and the GPU code share. nvcc reads this as C++14.
#pragma once

#include "common/random.hpp"

#include <cstddef>
#include <cstdint>

namespace count3s {

/// What to look for: binary items of `width` bytes that have these bits, or integers in text.
struct Needle {
    bool is_text;
    unsigned width;
    std::uint64_t bits;
};

constexpr std::uint64_t nowhere = ~std::uint64_t{0};

struct Tally {
    std::uint64_t matches = 0;
    /// Offset of the first word of text that is not an integer.
    std::uint64_t bad_word = nowhere;
};

constexpr unsigned digits_per_draw = 8;

/// Generated items 8*index to 8*index+7, a digit in each byte: SplitMix64, scaled byte by byte to 0-9.
/// It depends on the position alone, so any split of the work makes the same data.
ON_CPU_AND_GPU std::uint64_t draw_digits(std::uint64_t seed, std::uint64_t index) {
    const std::uint64_t bits = split_mix(seed, index);
    const std::uint64_t even = 0x00FF00FF00FF00FF;
    return (((bits & even) * 10 >> 8) & even) | (((bits >> 8) & even) * 10 & ~even);
}

template <typename Item>
ON_CPU_AND_GPU void store_digits(std::uint64_t digits, Item* items) {
    for (unsigned i = 0; i < digits_per_draw; ++i) {
        items[i] = static_cast<Item>((digits >> (8 * i)) & 0xFF);
    }
}

/// A word belongs to the piece of text where it starts. Whoever counts a piece may therefore read
/// this many bytes on either side of it, and a word this long is refused.
constexpr std::size_t text_margin = 256;

ON_CPU_AND_GPU bool is_separator(unsigned char byte) {
    return byte == ' ' || byte == ',' || byte == ';' || (byte >= '\t' && byte <= '\r');
}

enum class Word { none, other, match, bad };

/// Judges the word that starts at `text`, if one does: an integer with an optional sign, bare or in double quotes.
ON_CPU_AND_GPU Word read_word(const unsigned char* text, std::int64_t value) {
    if (is_separator(text[0]) || !is_separator(text[-1])) {
        return Word::none;
    }
    const unsigned char* const limit = text + text_margin - 1;
    const bool quoted = *text == '"';
    text += quoted ? 1 : 0;
    const bool negative = *text == '-';
    text += negative || *text == '+' ? 1 : 0;
    const unsigned char* const first_digit = text;
    std::uint64_t magnitude = 0;
    for (; text < limit && *text >= '0' && *text <= '9'; ++text) {
        // Saturates, so that a huge number cannot wrap around to the value.
        magnitude = magnitude > (nowhere - 9) / 10 ? nowhere : magnitude * 10 + (*text - '0');
    }
    if (text == first_digit || (quoted && *text != '"') || !is_separator(text[quoted ? 1 : 0])) {
        return Word::bad;
    }
    const auto bits = static_cast<std::uint64_t>(value);
    const bool same = magnitude == (value < 0 ? 0 - bits : bits) && (negative == (value < 0) || value == 0);
    return same ? Word::match : Word::other;
}

} // namespace count3s
