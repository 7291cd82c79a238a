#include "binary/loader_cache.hpp"

namespace jobkit {
namespace {

struct CacheEntry {
    std::uint32_t flags, name, path, unused;
    std::uint64_t hardware;
};

/// Before glibc 2.32, a table in an older format comes first.
std::string_view without_old_table(std::string_view cache) {
    const std::uint64_t end = 16 + std::uint64_t{read_at<std::uint32_t>(cache, 12)} * 12;
    return cache.starts_with("ld.so-1.7.0") ? slice(cache, (end + 7) / 8 * 8) : cache;
}

std::uint32_t architecture_flag(const ElfTarget& target) {
    return target.machine == EM_X86_64 ? 3 : target.machine == EM_PPC64 ? 5 : target.machine == EM_AARCH64 ? 10 : 0;
}

} // namespace

std::vector<CachedLibrary> cached_libraries(std::string_view cache, std::string_view name, const ElfTarget& target) {
    constexpr std::string_view magic = "glibc-ld.so.cache1.1";
    constexpr std::size_t header_size = 48;
    cache = without_old_table(cache);
    const std::uint64_t count = cache.starts_with(magic) ? read_at<std::uint32_t>(cache, magic.size()) : 0;
    const std::string_view entries = slice(cache, header_size, count * sizeof(CacheEntry));
    std::vector<CachedLibrary> found;
    for (std::size_t at = 0; at < entries.size(); at += sizeof(CacheEntry)) {
        const auto entry = read_at<CacheEntry>(entries, at);
        // Most names are of another length, which their terminator shows at once.
        if (read_at<char>(cache, entry.name + name.size()) == '\0' && string_at(cache, entry.name) == name &&
            entry.flags >> 8 == architecture_flag(target)) {
            found.push_back({string_at(cache, entry.path), entry.hardware != 0});
        }
    }
    return found;
}

} // namespace jobkit
