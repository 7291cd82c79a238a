#include "gpu_bench/launches.hpp"
#include "gpu_bench/opencl/opencl.hpp"

#include <algorithm>

namespace gpu_bench {
namespace opencl {
namespace {

/// Calls one of the clCreate functions, and owns what it returns.
template <typename Release, typename Create, typename... Arguments>
auto make(Release release, Create create, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    auto* made = create(arguments..., &status);
    check(status);
    return std::shared_ptr<std::remove_pointer_t<decltype(made)>>(made, std::move(release));
}

cl_mem memory(const Buffer& buffer) {
    return static_cast<cl_mem>(buffer.handle.get());
}

struct SetArgument {
    cl_kernel kernel;
    cl_uint position;

    void operator()(const Buffer& buffer) const { (*this)(memory(buffer)); }

    template <typename T>
    void operator()(T value) const {
        check(clSetKernelArg(kernel, position, sizeof(T), static_cast<const void*>(&value)));
    }
};

/// OpenCL refuses empty buffers, copies and grids, so each is stepped around here.
class OpenclDevice final : public Device {
  public:
    explicit OpenclDevice(cl_device_id id)
        : id_(id), facts_(facts_of(id)),
          context_(make(clReleaseContext, clCreateContext, nullptr, 1, &id, nullptr, nullptr)),
          queue_(make(clReleaseCommandQueue, clCreateCommandQueue, context_.get(), id, CL_QUEUE_PROFILING_ENABLE)) {
        const char* source = kernel_source;
        program_ = make(clReleaseProgram, clCreateProgramWithSource, context_.get(), 1, &source, nullptr);
        if (clBuildProgram(program_.get(), 1, &id, "-w", nullptr, nullptr) != CL_SUCCESS) {
            throw std::runtime_error("the OpenCL driver cannot compile the kernels:\n" +
                                     text_info(clGetProgramBuildInfo, program_.get(), id, CL_PROGRAM_BUILD_LOG));
        }
    }

    ~OpenclDevice() override { clFinish(queue_.get()); }

    const DeviceFacts& facts() const override { return facts_; }
    Libraries* libraries() override { return nullptr; }

    Buffer allocate(Index bytes) override { return allocate(bytes, CL_MEM_READ_WRITE); }

    std::shared_ptr<void> allocate_pinned(Index bytes) override {
        const Buffer buffer = allocate(std::max<Index>(bytes, 1), CL_MEM_ALLOC_HOST_PTR);
        const auto unmap = [buffer, queue = queue_](void* mapped) {
            clEnqueueUnmapMemObject(queue.get(), memory(buffer), mapped, 0, nullptr, nullptr);
        };
        return make(unmap, clEnqueueMapBuffer, queue_.get(), memory(buffer), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                    buffer.bytes, 0, nullptr, nullptr);
    }

    void upload(const void* from, const Buffer& to) override {
        if (to.bytes > 0) {
            check(enqueue(clEnqueueWriteBuffer, memory(to), CL_TRUE, 0, to.bytes, from));
        }
    }

    void download(const Buffer& from, Index offset, Index bytes, void* to) override {
        check(enqueue(clEnqueueReadBuffer, memory(from), CL_TRUE, offset, bytes, to));
    }

    void copy(const Buffer& from, const Buffer& to) override {
        if (from.bytes > 0) {
            check(enqueue(clEnqueueCopyBuffer, memory(from), memory(to), 0, 0, from.bytes));
        }
    }

    void poison(const Buffer& buffer) override {
        // NVIDIA's clEnqueueFillBuffer faults on buffers of several GB.
        const Index words = buffer.bytes / 4;
        kernel("set_all_bits", grid_over(words, std::min(usual_block, facts_.max_block), quad), {buffer, words})();
    }

    Work kernel(const std::string& name, Grid grid, const std::vector<Argument>& arguments) override {
        if (grid.threads > facts_.max_block ||
            grid.shared_bytes > static_cast<Index>(device_info<cl_ulong>(id_, CL_DEVICE_LOCAL_MEM_SIZE))) {
            throw BlockTooLarge(grid.threads);
        }
        const auto function = make(clReleaseKernel, clCreateKernel, program_.get(), name.c_str());
        cl_uint position = 0;
        for (const Argument& argument : arguments) {
            std::visit(SetArgument{function.get(), position++}, argument);
        }
        if (grid.shared_bytes > 0) {
            check(clSetKernelArg(function.get(), position, grid.shared_bytes, nullptr));
        }
        return [this, function, grid, kept_alive = arguments] { launch(function.get(), grid); };
    }

    double milliseconds(const Work& work) override {
        first_ = last_ = nullptr;
        work();
        check(clFinish(queue_.get()));
        const cl_ulong nanoseconds =
            first_ ? moment(last_.get(), CL_PROFILING_COMMAND_END) - moment(first_.get(), CL_PROFILING_COMMAND_START)
                   : 0;
        return static_cast<double>(nanoseconds) / 1e6;
    }

  private:
    Buffer allocate(Index bytes, cl_mem_flags flags) {
        const auto most = static_cast<Index>(device_info<cl_ulong>(id_, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
        if (bytes > most) {
            throw std::runtime_error("this size needs an array of " + std::to_string(bytes) + " bytes, and OpenCL on " +
                                     facts_.name + " allows " + std::to_string(most) + ". Choose a smaller --size");
        }
        return {make(clReleaseMemObject, clCreateBuffer, context_.get(), flags, std::max<Index>(bytes, 1), nullptr),
                bytes};
    }

    void launch(cl_kernel function, Grid grid) {
        const std::size_t block = grid.threads;
        const std::size_t all = grid.blocks * block;
        const cl_int status = all > 0 ? enqueue(clEnqueueNDRangeKernel, function, 1, nullptr, &all, &block) : 0;
        // Only trying tells: the limit that NVIDIA's driver reports for a kernel is far below what runs.
        if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_OUT_OF_RESOURCES) {
            throw BlockTooLarge(grid.threads);
        }
        check(status);
    }

    /// Calls one of the clEnqueue functions, and keeps the events that `milliseconds` needs.
    template <typename Command, typename... Arguments>
    cl_int enqueue(Command command, Arguments... arguments) {
        cl_event event = nullptr;
        const cl_int status = command(queue_.get(), arguments..., 0, nullptr, &event);
        if (status == CL_SUCCESS) {
            last_.reset(event, clReleaseEvent);
            first_ = first_ ? first_ : last_;
        }
        return status;
    }

    static cl_ulong moment(cl_event event, cl_profiling_info which) {
        cl_ulong nanoseconds = 0;
        check(clGetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, nullptr));
        return nanoseconds;
    }

    cl_device_id id_;
    DeviceFacts facts_;
    std::shared_ptr<_cl_context> context_;
    std::shared_ptr<_cl_command_queue> queue_;
    std::shared_ptr<_cl_program> program_;
    std::shared_ptr<_cl_event> first_;
    std::shared_ptr<_cl_event> last_;
};

std::unique_ptr<Device> open(int number) {
    const std::vector<cl_device_id> devices = all_devices();
    require_device(number, devices.size());
    const auto gpu =
        std::find_if(devices.begin(), devices.end(), [](cl_device_id id) { return facts_of(id).type == "gpu"; });
    return std::make_unique<OpenclDevice>(number >= 0 ? devices[number] : gpu != devices.end() ? *gpu : devices[0]);
}

} // namespace
} // namespace opencl

Backend opencl_backend() {
    return {opencl::describe, opencl::open};
}

} // namespace gpu_bench
