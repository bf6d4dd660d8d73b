// libggml-mopa: an extra buffer type of ggml's CPU backend. llama.cpp gives each weight to the
// first such type that can multiply by it, and the backend then offers it that weight's operations.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <new>
#include <string>

#include "interface/plugin.h"
#include "products.h"
#include "traits.h"
#include "weights.h"

// ggml's own are out of the linker's reach, and as empty.
ggml::cpu::tensor_traits::~tensor_traits() = default;
ggml::cpu::extra_buffer_type::~extra_buffer_type() = default;

namespace
{

ggml_backend_buffer_type buffer_type;

// llama.cpp catches this as it loads a model, and reports that it could not.
void require_memory(bool had)
{
    if (!had) throw std::bad_alloc();
}

// ggml can run a model that exceeds the memory, from its mapped file, and copies cannot be paged
// out like that. So the weights beyond a share of the memory stay with ggml.
class allowance
{
  public:
    // llama.cpp asks about all of a model's weights, perhaps more than once, before it allocates.
    bool promise(const ggml_tensor *tensor)
    {
        const std::lock_guard<std::mutex> guard(lock);
        const size_t bytes = host.ggml_nbytes(tensor);
        size_t &earlier = promises[tensor->name];
        if (held + promised - earlier + bytes > limit) return false;
        promised += bytes - earlier;
        earlier = bytes;
        return true;
    }

    void take(size_t bytes)
    {
        const std::lock_guard<std::mutex> guard(lock);
        promises.clear();
        promised = 0;
        held += bytes;
    }

    void give_back(size_t bytes)
    {
        const std::lock_guard<std::mutex> guard(lock);
        held -= bytes;
    }

  private:
    static size_t usable()
    {
        size_t bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
        if (const size_t container = mopa_private_memory_limit())
            bytes = std::min(bytes, container);
        rlimit own{};
        if (getrlimit(RLIMIT_DATA, &own) == 0) bytes = std::min<size_t>(bytes, own.rlim_cur);
        // A weight has addresses in the file, in the buffer and in its handle.
        if (getrlimit(RLIMIT_AS, &own) == 0) bytes = std::min<size_t>(bytes, own.rlim_cur / 4);
        return bytes;
    }

    const size_t limit = usable() / 2; // the rest is for ggml's copies, caches and buffers
    size_t held = 0, promised = 0;
    std::map<std::string, size_t> promises;
    std::mutex lock;
};

allowance *memory; // never destroyed: a model may be freed as the program exits

bool is_ours(const ggml_tensor *tensor)
{
    const ggml_tensor *owner = tensor && tensor->view_src ? tensor->view_src : tensor;
    return owner && owner->buffer && owner->buffer->buft == &buffer_type;
}

bool runs_on_mopa(const ggml_tensor *op)
{
    return is_ours(op->src[0]) && handle_of(op->src[0], 0) && is_layer(op);
}

bool is_only_a_view(const ggml_tensor *op)
{
    return op->op == GGML_OP_NONE || op->op == GGML_OP_VIEW || op->op == GGML_OP_RESHAPE ||
           op->op == GGML_OP_PERMUTE || op->op == GGML_OP_TRANSPOSE;
}

class extension final : public ggml::cpu::extra_buffer_type, public ggml::cpu::tensor_traits
{
  public:
    bool supports_op(ggml_backend_dev_t cpu, const ggml_tensor *op) override
    {
        ggml_tensor plain = *op;
        ggml_tensor sources[GGML_MAX_SRC];
        for (int i = 0; i < GGML_MAX_SRC; i++) {
            const ggml_tensor *source = op->src[i];
            if (!is_ours(source) || !source->buffer) continue;
            // With an empty buffer, the question is whether to put the weight here.
            if (!source->data && source->buffer->usage != GGML_BACKEND_BUFFER_USAGE_WEIGHTS)
                return i == 0 && is_layer(op) && memory->promise(source);
            sources[i] = *source;
            sources[i].buffer = nullptr;
            plain.src[i] = &sources[i];
        }
        return host.ggml_backend_dev_supports_op(cpu, &plain);
    }

    tensor_traits *get_tensor_traits(const ggml_tensor *op) override
    {
        return is_ours(op) || std::any_of(op->src, op->src + GGML_MAX_SRC, is_ours) ? this
                                                                                    : nullptr;
    }

    // One thread calls this for each operation, before a graph runs.
    bool work_size(int threads, const ggml_tensor *op, size_t &size) override
    {
        if (is_only_a_view(op)) return false;
        if (is_ours(op)) require_memory(make_plain(op, true));
        const bool taken = runs_on_mopa(op);
        for (int i = taken ? 1 : 0; i < GGML_MAX_SRC; i++)
            if (is_ours(op->src[i])) require_memory(make_plain(op->src[i], false));
        if (taken) size = work_bytes(op, threads);
        return taken;
    }

    bool compute_forward(ggml_compute_params *params, ggml_tensor *op) override
    {
        const bool taken = runs_on_mopa(op);
        if (taken) run_layer(params, op);
        return taken;
    }
};

store *store_of(ggml_backend_buffer_t buffer) { return static_cast<store *>(buffer->context); }

// By name, since the members differ between versions.
ggml_backend_buffer_i buffer_interface()
{
    ggml_backend_buffer_i i{};
    i.free_buffer = [](ggml_backend_buffer_t buffer) {
        memory->give_back(buffer->size);
        store_free(store_of(buffer));
    };
    i.get_base = [](ggml_backend_buffer_t buffer) { return store_base(store_of(buffer)); };
    i.init_tensor = [](ggml_backend_buffer_t buffer, ggml_tensor *tensor) {
        return store_add(store_of(buffer), tensor) ? GGML_STATUS_SUCCESS : GGML_STATUS_ALLOC_FAILED;
    };
    i.set_tensor = [](ggml_backend_buffer_t, ggml_tensor *tensor, const void *from, size_t offset,
                      size_t bytes) { require_memory(write_weights(tensor, from, offset, bytes)); };
    i.get_tensor = [](ggml_backend_buffer_t, const ggml_tensor *tensor, void *to, size_t offset,
                      size_t bytes) {
        require_memory(make_plain(tensor, false));
        std::memcpy(to, static_cast<const char *>(tensor->data) + offset, bytes);
    };
    i.memset_tensor = [](ggml_backend_buffer_t, ggml_tensor *tensor, uint8_t value, size_t offset,
                         size_t bytes) {
        require_memory(make_plain(tensor, true));
        std::memset(static_cast<char *>(tensor->data) + offset, value, bytes);
    };
    i.clear = [](ggml_backend_buffer_t buffer, uint8_t value) {
        require_memory(store_fill(store_of(buffer), value));
    };
    return i;
}

ggml_backend_buffer_t allocate(ggml_backend_buffer_type_t type, size_t bytes)
{
    store *const made = store_new(bytes);
    if (!made) return nullptr;
    memory->take(bytes);
    return host.ggml_backend_buffer_init(type, buffer_interface(), made, bytes);
}

bool install(const void *caller)
{
    if (!find_host(caller)) return false;
    if (!mopa_private_block_kernels().are_tuned)
        return decline("it needs AVX2, or NEON with dot products, and here Mopa uses neither");
    memory = new allowance;
    buffer_type.iface.get_name = [](ggml_backend_buffer_type_t) { return "CPU_MOPA"; };
    buffer_type.iface.alloc_buffer = allocate;
    buffer_type.iface.get_alignment = [](ggml_backend_buffer_type_t) -> size_t { return 64; };
    buffer_type.device = host.cpu;
    buffer_type.context = static_cast<ggml::cpu::extra_buffer_type *>(new extension);

    // Intel's matrix unit, which Mopa does not use, keeps the first pick.
    auto &types =
        *static_cast<std::vector<ggml_backend_buffer_type_t> *>(host.extra_buffer_types());
    const bool amx =
        !types.empty() && std::strcmp(host.ggml_backend_buft_name(types[0]), "AMX") == 0;
    types.insert(types.begin() + amx, &buffer_type);
    return true;
}

bool is_installed(const void *caller)
{
    static const bool installed = install(caller);
    return installed;
}

// A program that is linked to the CPU backend may never look for others, so being loaded is enough.
__attribute__((constructor)) void install_if_linked()
{
    if (const void *backend = linked_backend()) is_installed(backend);
}

} // namespace

#define EXPORT extern "C" __attribute__((visibility("default")))

// ggml asks this first, and takes 0 for a backend that does not suit the machine.
EXPORT int ggml_backend_score() { return is_installed(__builtin_return_address(0)); }

// The backend has no device of its own.
EXPORT ggml_backend_reg_t ggml_backend_init()
{
    static ggml_backend_reg registration = [] {
        ggml_backend_reg made{};
        made.api_version = GGML_BACKEND_API_VERSION;
        made.iface.get_name = [](ggml_backend_reg_t) { return "Mopa"; };
        made.iface.get_device_count = [](ggml_backend_reg_t) -> size_t { return 0; };
        return made;
    }();
    return is_installed(__builtin_return_address(0)) ? &registration : nullptr;
}
