#include "logs/scan.hpp"

#include "logs/pattern.hpp"
#include "logs/sieve.hpp"
#include "sys/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace jobkit {
namespace {

constexpr std::size_t chunk_size = 256 << 10;
/// What stays in the buffer on either side of the part that is searched.
constexpr std::size_t margin = 32 << 10;
/// Of a longer line only this much on either side of a literal is read.
constexpr std::size_t line_reach = 1500;
constexpr std::size_t passage_lines = 12;
constexpr std::size_t kept_hits = 3;
constexpr std::size_t tail_lines = 40;

std::int64_t count_lines(std::string_view text) {
    // Small sums of bytes are what compilers vectorise well.
    constexpr std::size_t block = 128;
    std::int64_t count = 0;
    for (; text.size() >= block; text.remove_prefix(block)) {
        std::uint8_t in_block = 0;
        for (std::size_t at = 0; at < block; ++at) {
            in_block += static_cast<std::uint8_t>(text[at] == '\n');
        }
        count += in_block;
    }
    return count + std::ranges::count(text, '\n');
}

std::string_view line_around(std::string_view text, std::size_t at) {
    const std::size_t earliest = at - std::min(at, line_reach);
    const std::size_t first = earliest + text.substr(earliest, at - earliest).rfind('\n') + 1;
    return text.substr(first, at - first + cut(text.substr(at, line_reach), "\n").before.size());
}

/// From the start of `line`, which is a part of `text`.
std::string_view lines_from(std::string_view text, std::string_view line, std::size_t count) {
    const std::string_view rest = text.substr(line.data() - text.data(), 4 * line_reach);
    std::size_t end = 0;
    for (; count > 0 && end < rest.size(); --count) {
        end = std::min(rest.find('\n', end), rest.size()) + 1;
    }
    return rest.substr(0, end);
}

/// The first line after a traceback's heading that is not indented further than it. Other ranks may write in between.
std::string_view end_of_traceback(std::string_view text, std::string_view heading, std::size_t column) {
    for (Cut rest = cut(text.substr(heading.data() - text.data(), margin), "\n"); rest.found;) {
        rest = cut(rest.after, "\n");
        const std::string_view own = rest.before.substr(std::min(column, rest.before.size()));
        const std::string_view name = cut(own, ":").before;
        if (is_word(trim(name), "._") && !name.starts_with(' ') && lower(name) != name) {
            return rest.before;
        }
    }
    return heading;
}

/// Lines that differ only in their numbers have the same.
std::uint64_t shape_of(std::string_view line) {
    std::uint64_t shape = 0;
    for (const char character : line) {
        shape = is_digit(character) ? shape : shape * 31 + static_cast<unsigned char>(character);
    }
    return shape;
}

class Scanner {
  public:
    /// Each call goes on where the last one stopped.
    void search(const Sieve& sieve, std::string_view text, std::size_t from, std::size_t to, bool is_last) {
        counted_ = from;
        ++chunk_;
        sieve.search(text, from, to, finds_);
        for (const auto& [signatures, offset] : finds_) {
            std::optional<std::string_view> line;
            for (const std::uint32_t number : *signatures) {
                Tally& tally = tallies_[number];
                tally.in_chunk = std::exchange(tally.chunk, chunk_) == chunk_ ? tally.in_chunk : 0;
                // A line that comes a million times is looked at only a few times in each chunk.
                if (tally.in_chunk >= kept_hits && !is_last) {
                    continue;
                }
                if (!line) {
                    line = line_around(text, offset + 1);
                    normalise(*line, plain_);
                }
                examine(number, text, *line, offset);
            }
        }
        count_to(text, to);
    }

    std::int64_t line() const { return line_; }

    std::vector<Hit> hits() && {
        std::vector<Hit> all;
        for (const Tally& tally : tallies_) {
            append(all, tally.hits);
        }
        return all;
    }

  private:
    struct Tally {
        std::vector<Hit> hits;
        std::size_t chunk = 0;
        std::size_t in_chunk = 0;
        std::uint64_t excepted_shape = 0;
    };

    void count_to(std::string_view text, std::size_t at) {
        const std::int64_t between =
            count_lines(text.substr(std::min(at, counted_), std::max(at, counted_) - std::min(at, counted_)));
        line_ += at > counted_ ? between : -between;
        counted_ = at;
    }

    bool fits(const Signature& signature, std::string_view text, std::string_view line) {
        if (!matches(signature.pattern, plain_)) {
            return false;
        }
        if (!signature.passage.empty()) {
            normalise(lines_from(text, line, passage_lines), passage_);
        }
        return signature.passage.empty() || matches(signature.passage, passage_);
    }

    bool is_excepted(const Signature& signature, std::string_view text, std::string_view line) {
        const auto lists = [&](std::string_view fault) {
            const auto found = known_.exceptions.find(fault);
            return found != known_.exceptions.end() &&
                   std::ranges::any_of(found->second, [&](const Signature& one) { return fits(one, text, line); });
        };
        // Only a proof can be sure enough of itself, and a context makes no claim.
        return signature.sign != Sign::context &&
               (lists(signature.fault) || (signature.sign != Sign::proof && lists("")));
    }

    /// `plain_` has the line, and `at` is where its literal starts.
    void examine(std::size_t number, std::string_view text, std::string_view line, std::size_t at) {
        const Signature& signature = known_.all[number];
        Tally& tally = tallies_[number];
        if (!fits(signature, text, line)) {
            return;
        }
        if (const std::uint64_t shape = shape_of(line);
            (shape == tally.excepted_shape && signature.sign != Sign::traceback) ||
            is_excepted(signature, text, line)) {
            tally.excepted_shape = shape;
            return;
        }
        if (signature.sign == Sign::traceback) {
            // As in "Exception ignored in", the line before may say that it does not matter.
            const std::string_view before = line_around(text, std::max<std::size_t>(line.data() - text.data(), 1) - 1);
            normalise(before, plain_);
            if (contains(plain_, "ignored") && is_excepted(signature, text, before)) {
                return;
            }
            line = end_of_traceback(text, line, at - (line.data() - text.data()));
            normalise(line, plain_);
            if (is_excepted(signature, text, line)) {
                return;
            }
        }
        count_to(text, line.data() - text.data());
        ++tally.in_chunk;
        if (tally.hits.size() == 2 * kept_hits) {
            tally.hits.erase(tally.hits.begin() + kept_hits);
        }
        const bool goes_on = plain_.ends_with(':') || plain_.ends_with(',') || contains(plain_, "an instance of") ||
                             !signature.passage.empty();
        const Strings next = goes_on ? fields(cut(lines_from(text, line, 3), "\n").after, "\n") : Strings{};
        tally.hits.push_back({&signature, line_, std::string(trim(line)), next.empty() ? "" : next.front()});
        if (signature.sign == Sign::script) {
            tally.hits.back().sequel = without_colour(lines_from(text, line, tail_lines));
        }
    }

    const Signatures& known_ = signatures();
    std::vector<Tally> tallies_{known_.all.size()};
    /// The number of the line that `counted_` is in. The buffer starts with a line feed of ours.
    std::int64_t line_ = 0;
    std::size_t counted_ = 0;
    std::size_t chunk_ = 0;
    std::vector<Sieve::Find> finds_;
    std::string plain_;
    std::string passage_;
};

Status require_text(std::string_view start, const Path& file) {
    const bool is_utf16 = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
    if (!is_utf16 && !start.starts_with("\x1F\x8B")) {
        return {};
    }
    return cannot_run(
        error(fault::file_encoding, fmt::format("{} is {}", file.string(), is_utf16 ? "UTF-16" : "compressed"))
            .with_fix(fmt::format("{} FILE | jobkit explain -", is_utf16 ? "iconv -f UTF-16" : "zcat")));
}

} // namespace

Result<Scan> scan_log(const Path& file) {
    static const Sieve usual_sieve(signatures().all, {});
    const Descriptor log = Descriptor::open(file, O_RDONLY);
    // The line feed lets a pattern with ^ find the first line.
    std::string padded(chunk_size + 2 * margin + 2 * Sieve::overreach, '\n');
    char* const buffer = &padded[Sieve::overreach];
    std::size_t size = 1;
    std::optional<Sieve> fitted_sieve;
    Scanner scanner;
    std::size_t chunks = 0;
    for (std::size_t from = 0;; from = margin) {
        ssize_t got = log ? 1 : -1;
        while (got > 0 && size < chunk_size + 2 * margin) {
            got = TEMP_FAILURE_RETRY(::read(log.number(), &buffer[size], chunk_size + 2 * margin - size));
            size += std::max<ssize_t>(got, 0);
        }
        if (got < 0) {
            return cannot_read(file);
        }
        const std::string_view text(buffer, size);
        TRY(from == 0 ? require_text(text.substr(1), file) : Status{});
        if (got == 0) {
            scanner.search(fitted_sieve ? *fitted_sieve : usual_sieve, text, from, size, true);
            const std::string_view whole = text.substr(0, size - (text.ends_with('\n') ? 1 : 0));
            const std::vector<std::string_view> last = split(whole.substr(size - std::min(size, margin)), '\n');
            return Scan{file,
                        scanner.line() - (text.ends_with('\n') ? 1 : 0),
                        std::move(scanner).hits(),
                        {last.end() - std::min<std::ptrdiff_t>(std::ssize(last) - 1, tail_lines), last.end()}};
        }
        // A log changes its tune, so the sieve is fitted anew now and then.
        constexpr std::size_t chunks_between_fittings = 256;
        if (chunks++ % chunks_between_fittings == 1) {
            fitted_sieve.emplace(signatures().all, text.substr(chunk_size));
        }
        scanner.search(fitted_sieve ? *fitted_sieve : usual_sieve, text, from, size - margin, false);
        std::copy(text.end() - 2 * margin, text.end(), buffer);
        size = 2 * margin;
    }
}

} // namespace jobkit
