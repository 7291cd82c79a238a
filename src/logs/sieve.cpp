#include "logs/sieve.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <unordered_map>
#include <utility>

namespace jobkit {
namespace {

static_assert(std::endian::native == std::endian::little, "a mark is the low seven bytes of a word");

constexpr std::size_t step = 4;
constexpr int look_bits = 18;
constexpr int mark_bits = 15;

/// Setting this bit makes capitals small. It confuses a few other bytes too, which a pattern then tells apart.
template <typename Word>
Word folded(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word | static_cast<Word>(0x2020202020202020U);
}

std::uint32_t look_at(const char* bytes) {
    return folded<std::uint32_t>(bytes) * 0x9E3779B1U >> (32 - look_bits);
}

std::uint64_t mark_at(const char* bytes) {
    return folded<std::uint64_t>(bytes) << 8;
}

std::size_t hash_of(std::uint64_t mark) {
    return mark * 0x9E3779B97F4A7C15U >> (64 - mark_bits);
}

/// Seven bytes at a time, which is the least that a literal has.
bool starts_with_folded(std::string_view text, std::string_view literal) {
    if (text.size() < literal.size()) {
        return false;
    }
    const std::size_t last = literal.size() - shortest_literal;
    for (std::size_t at = 0; at < last; at += shortest_literal) {
        if (mark_at(&text[at]) != mark_at(&literal[at])) {
            return false;
        }
    }
    return mark_at(&text[last]) == mark_at(&literal[last]);
}

std::size_t rarest_offset(std::string_view literal, const std::vector<std::uint16_t>& seen) {
    std::pair<std::size_t, std::size_t> best{SIZE_MAX, 0};
    for (std::size_t first = 0; !seen.empty() && first + shortest_literal <= literal.size(); ++first) {
        std::size_t often = 0;
        for (std::size_t place = 0; place < step; ++place) {
            often += seen[look_at(&literal[first + place])];
        }
        best = std::min(best, {often, first});
    }
    return best.second;
}

} // namespace

Sieve::Sieve(const std::vector<Signature>& signatures, std::string_view sample)
    : places_(std::size_t{1} << look_bits), firsts_(std::size_t{1} << mark_bits) {
    std::unordered_map<std::string_view, std::size_t> known(signatures.size());
    for (std::uint32_t number = 0; number < signatures.size(); ++number) {
        const auto [place, is_new] = known.try_emplace(signatures[number].literal, literals_.size());
        (is_new ? literals_.emplace_back(Literal{place->first}) : literals_[place->second])
            .signatures.push_back(number);
    }
    std::vector<std::uint16_t> seen(sample.empty() ? 0 : places_.size());
    for (std::size_t at = 0; at + step <= std::min<std::size_t>(sample.size(), UINT16_MAX); ++at) {
        ++seen[look_at(&sample[at])];
    }
    for (std::uint16_t count = 0; Literal & literal : literals_) {
        literal.mark_offset = rarest_offset(literal.text, seen);
        // The eighth byte is at worst the string's terminator.
        literal.mark = mark_at(&literal.text[literal.mark_offset]);
        literal.next = std::exchange(firsts_[hash_of(literal.mark)], ++count);
        for (std::size_t place = 0; place < step; ++place) {
            places_[look_at(&literal.text[literal.mark_offset + place])] |= static_cast<std::uint8_t>(1U << place);
        }
    }
}

void Sieve::look_closer(std::string_view text, std::size_t at, std::vector<Find>& finds) const {
    for (unsigned places = places_[look_at(text.data() + at)]; places != 0; places &= places - 1) {
        const std::size_t place = std::countr_zero(places);
        const std::uint64_t mark = mark_at(text.data() + at - place);
        for (std::size_t number = firsts_[hash_of(mark)]; number != 0; number = literals_[number - 1].next) {
            const Literal& literal = literals_[number - 1];
            if (const std::size_t before = place + literal.mark_offset;
                literal.mark == mark && before <= at && starts_with_folded(text.substr(at - before), literal.text)) {
                finds.push_back({&literal.signatures, at - before});
            }
        }
    }
}

void Sieve::search(std::string_view text, std::size_t from, std::size_t to, std::vector<Find>& finds) const {
    // Suspects are noted without a branch, which the processor could not foresee.
    constexpr std::size_t batch = 1024;
    std::array<std::uint32_t, batch + 1> suspects{};
    const std::uint8_t* const places = places_.data();
    finds.clear();
    for (; from < to; from += batch * step) {
        const char* const bytes = text.data() + from;
        const auto length = static_cast<std::uint32_t>(std::min(to - from, batch * step));
        std::uint32_t* next = suspects.data();
        for (std::uint32_t at = 0; at < length; at += step) {
            *next = at;
            next += places[look_at(bytes + at)] != 0 ? 1 : 0;
        }
        std::for_each(suspects.data(), next, [&](std::uint32_t at) { look_closer(text, from + at, finds); });
    }
}

} // namespace jobkit
