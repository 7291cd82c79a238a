#include "gpu_bench/report.hpp"

#include "common/table.hpp"
#include "gpu_bench/host.hpp"

namespace gpu_bench {
namespace {

struct Show {
    bool json;

    std::string operator()(std::monostate /*unknown*/) const { return json ? "null" : "unknown"; }
    std::string operator()(bool yes) const { return json ? (yes ? "true" : "false") : (yes ? "yes" : "no"); }

    std::string operator()(std::string text) const {
        const auto is_control = [](unsigned char byte) { return byte < ' '; };
        std::replace_if(text.begin(), text.end(), is_control, ' ');
        return json ? streamed(std::quoted(text)) : text;
    }

    template <typename Number>
    std::string operator()(Number number) const {
        return streamed(number);
    }

    template <typename T>
    static std::string streamed(const T& value) {
        std::ostringstream out;
        out << value;
        return out.str();
    }
};

double ratio(double a, double b) {
    return b > 0 ? a / b : 0;
}

struct Speeds {
    Speeds(const Measurement& measurement, const Result& result)
        : gb_per_s(giga_per_s(static_cast<double>(result.bytes), result.timing->median_ms)),
          gflop_per_s(giga_per_s(measurement.flops.value_or(0), result.timing->median_ms)),
          share_of_copy(ratio(gb_per_s, measurement.copy_gb_per_s)),
          speedup(ratio(measurement.reference_ms, result.timing->median_ms)) {}

    double gb_per_s;
    double gflop_per_s;
    double share_of_copy;
    double speedup;
};

Record record_of(const Measurement& measurement, const Result& result, const DeviceFacts& device,
                 const Options& options) {
    Record record{{"kernel", options.kernel},    {"variant", result.variant},
                  {"backend", options.backend},  {"device", device.name},
                  {"device_type", device.type},  {"size", options.size},
                  {"runs", whole(options.runs)}, {"block", result.block > 0 ? whole(result.block) : Value{}}};
    if (options.mask) {
        record.emplace_back("mask", *options.mask);
    }
    if (options.keep_percent) {
        record.emplace_back("keep", whole(*options.keep_percent));
    }
    record.emplace_back("verified", result.mistake.empty());
    if (!result.timing) {
        // A wrong answer has no speed.
        record.insert(record.end(), {{"median_ms", Value{}}, {"gb_per_s", Value{}}});
        return record;
    }
    const Speeds speeds(measurement, result);
    record.insert(record.end(), {{"median_ms", result.timing->median_ms},
                                 {"min_ms", result.timing->min_ms},
                                 {"spread", result.timing->spread},
                                 {"gb_per_s", speeds.gb_per_s},
                                 {"gflop_per_s", measurement.flops ? Value(speeds.gflop_per_s) : Value{}},
                                 {"copy_gb_per_s", measurement.copy_gb_per_s},
                                 {"share_of_copy", speeds.share_of_copy},
                                 {"cpu_ms", measurement.reference_ms},
                                 {"speedup", speeds.speedup},
                                 {"checksum", std::to_string(result.checksum)}});
    return record;
}

table::Row row_of(const Measurement& measurement, const Result& result) {
    table::Row row{result.variant, result.block > 0 ? std::to_string(result.block) : "-"};
    if (!result.timing) {
        row.emplace_back(result.mistake.empty() ? "does not fit" : "WRONG");
        return row;
    }
    const Speeds speeds(measurement, result);
    row.insert(row.end(), {"ok", table::fixed(result.timing->min_ms, 4), table::fixed(result.timing->median_ms, 4),
                           table::fixed(100 * result.timing->spread, 1) + "%",
                           table::fixed(measurement.flops ? speeds.gflop_per_s : speeds.gb_per_s, 1),
                           table::fixed(100 * speeds.share_of_copy, 0) + "%", table::fixed(speeds.speedup, 1) + "x"});
    return row;
}

std::string fastest_line(const std::vector<Result>& results) {
    const Result* fastest = nullptr;
    for (const Result& result : results) {
        if (result.timing && result.block > 0 &&
            (fastest == nullptr || result.timing->median_ms < fastest->timing->median_ms)) {
            fastest = &result;
        }
    }
    return fastest == nullptr
               ? ""
               : "Fastest: --variant " + fastest->variant + " --block " + std::to_string(fastest->block) + "\n";
}

std::string text_of(const Measurement& measurement, const DeviceFacts& device, const Options& options) {
    std::ostringstream out;
    out << options.kernel << ", size " << options.size;
    out << (options.mask ? ", mask " + std::to_string(*options.mask) : "");
    out << (options.keep_percent ? ", keeping " + std::to_string(*options.keep_percent) + "%" : "");
    out << ", with " << options.backend << " on " << device.name;
    out << (device.type == "gpu" ? "" : ", which is NOT A GPU (" + device.type + ")") << '\n';

    std::vector<table::Row> rows{{"variant", "block", "check", "min ms", "median ms", "spread",
                                  measurement.flops ? "GFLOP/s" : "GB/s", "of copy", "over CPU"}};
    for (const Result& result : measurement.results) {
        rows.push_back(row_of(measurement, result));
    }
    out << table::text(rows) << "Copy limit: " << table::fixed(measurement.copy_gb_per_s, 1)
        << " GB/s. CPU reference: " << table::fixed(measurement.reference_ms, 3) << " ms with " << host_threads()
        << (host_threads() == 1 ? " CPU\n" : " CPUs\n") << (options.tune ? fastest_line(measurement.results) : "");
    return out.str();
}

} // namespace

std::string report(const Measurement& measurement, const DeviceFacts& device, const Options& options) {
    if (!options.json) {
        return text_of(measurement, device, options);
    }
    std::string lines;
    for (const Result& result : measurement.results) {
        if (result.timing || !result.mistake.empty()) {
            lines += report(record_of(measurement, result, device, options), true);
        }
    }
    return lines;
}

std::string report(const Record& record, bool json) {
    std::string members;
    std::vector<table::Row> rows;
    for (const auto& [key, value] : record) {
        rows.push_back({key, std::visit(Show{json}, value)});
        members += (members.empty() ? "\"" : ", \"") + key + "\": " + rows.back()[1];
    }
    return json ? "{" + members + "}\n" : table::text(rows) + "\n";
}

} // namespace gpu_bench
