#include "common/gpu.hpp"
#include "count3s/counter.hpp"
#include "count3s/gpu_kernels.hpp"

namespace count3s {
namespace {

class GpuCounter final : public Counter {
  public:
    GpuCounter(const Needle& needle, int rank_on_node)
        : needle_(needle), name_(gpu::select(rank_on_node)), tally_(gpu::allocate<Tally>(1)) {
        const Tally empty;
        gpu::check(cudaMemcpy(tally_.get(), &empty, sizeof empty, cudaMemcpyHostToDevice));
    }

    std::string hardware() const override { return name_; }
    int threads() const override { return 1; }

    void generate(Share batch, std::uint64_t seed) override {
        const std::uint64_t draw_bytes = std::uint64_t{digits_per_draw} * needle_.width;
        const std::uint64_t draws = batch.size() / draw_bytes + 1;
        const bool grows = !generated_ || batch.size() > generated_bytes_;
        if (grows) {
            generated_ = gpu::allocate<unsigned char>(draws * draw_bytes);
        }
        generated_bytes_ = batch.size();
        launch_generate(generated_.get(), needle_.width, seed, batch.begin / draw_bytes, draws);
        if (grows) {
            // CUDA loads a kernel at its first launch, which should not be timed as counting.
            count_generated();
        }
        gpu::check(cudaDeviceSynchronize());
    }

    std::uint64_t count_generated() override { return count(generated_.get(), generated_bytes_).matches; }

    std::uint64_t count_file(const DataFile& file, Share share) override {
        constexpr std::size_t piece_bytes = 4 << 20;
        const auto on_host = gpu::allocate_pinned(piece_bytes + 2 * text_margin);
        const auto on_device = gpu::allocate<unsigned char>(piece_bytes + 2 * text_margin);
        std::uint64_t matches = 0;
        for (std::uint64_t at = share.begin; at < share.end; at += piece_bytes) {
            const Share piece = share.piece(at, piece_bytes);
            file.read(piece, on_host.get() + text_margin);
            gpu::check(cudaMemcpyAsync(on_device.get(), on_host.get(), piece.size() + 2 * text_margin,
                                       cudaMemcpyHostToDevice));
            const Tally tally = count(on_device.get() + text_margin, piece.size());
            if (tally.bad_word != nowhere) {
                file.refuse_word(at + tally.bad_word);
            }
            matches += tally.matches;
        }
        return matches;
    }

  private:
    Tally count(const unsigned char* on_device, std::size_t bytes) {
        launch_count(on_device, bytes, needle_, tally_.get());
        Tally tally = gpu::fetch(tally_.get());
        tally.matches -= counted_;
        counted_ += tally.matches;
        return tally;
    }

    Needle needle_;
    std::string name_;
    gpu::DeviceMemory<Tally> tally_;
    std::uint64_t counted_ = 0;
    gpu::DeviceMemory<unsigned char> generated_;
    std::size_t generated_bytes_ = 0;
};

} // namespace

std::unique_ptr<Counter> make_gpu_counter(const Needle& needle, int rank_on_node) {
    return std::make_unique<GpuCounter>(needle, rank_on_node);
}

} // namespace count3s
