// Streams, events and graphs. Work is done at once, unless it is being captured.
#include <chrono>
#include <memory>
#include <set>
#include <vector>

#include "connection.h"

struct CUgraph_st {
  std::vector<std::function<cudaError_t()>> work;
  bool is_open = true;
};

struct CUgraphExec_st : CUgraph_st {};

// A capture spreads from stream to stream through events.
struct Capturing {
  std::shared_ptr<CUgraph_st> graph;
  bool captures() const { return graph && graph->is_open; }
};

struct CUstream_st : Capturing {};

struct CUevent_st : Capturing {
  bool is_timed, is_recorded = false;
  std::chrono::steady_clock::time_point time;
};

namespace warptest {

template <class T>
static std::set<T*>& live() {
  static auto* all = new std::set<T*>;
  return *all;
}

template <class T>
static cudaError_t create(T** handle, T made = {}) {
  Turn turn;
  if (!handle) return note(cudaErrorInvalidValue);
  live<T>().insert(*handle = new T(std::move(made)));
  return cudaSuccess;
}

template <class T, class Use>
static cudaError_t with(T* handle, Use use) {
  Turn turn;
  return note(live<T>().count(handle) ? use(*handle) : cudaErrorInvalidResourceHandle);
}

template <class T>
static cudaError_t destroy(T* handle) {
  return with(handle, [&](T&) { return live<T>().erase(handle), delete handle, cudaSuccess; });
}

template <class Use>
static cudaError_t withStream(cudaStream_t stream, Use use) {
  static thread_local CUstream_st per_thread;
  Turn turn;
  CUstream_st legacy;
  if (uintptr_t(stream) > uintptr_t(cudaStreamPerThread)) return with(stream, use);
  return note(use(stream == cudaStreamPerThread ? per_thread : legacy));
}

cudaError_t enqueue(cudaStream_t stream, std::function<cudaError_t()> work) {
  return withStream(stream, [&](CUstream_st& s) {
    return s.captures() ? (s.graph->work.push_back(work), cudaSuccess) : work();
  });
}

}  // namespace warptest

using namespace warptest;

cudaError_t cudaDeviceSynchronize() { return cudaStreamSynchronize(nullptr); }

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return create(stream); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy(stream); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return withStream(stream, [](CUstream_st& s) {
    return s.captures() ? cudaErrorStreamCaptureUnsupported : collect();
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return enqueue(stream, [=] { return function(data), cudaSuccess; });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned) {
  return enqueue(stream, [=] { return function(stream, cudaSuccess, data), cudaSuccess; });
}

cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return create(event, {{}, !(flags & cudaEventDisableTiming)});
}

cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return with(event, [&](CUevent_st& e) {
    return withStream(stream, [&](CUstream_st& s) {
      e.graph = s.graph, e.is_recorded = !s.captures(), e.time = std::chrono::steady_clock::now();
      return cudaSuccess;
    });
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return with(event, [&](CUevent_st& e) {
    return withStream(stream, [&](CUstream_st& s) {
      return s.graph = e.captures() ? e.graph : s.graph, cudaSuccess;
    });
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return with(event, [](CUevent_st&) { return collect(); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return with(start, [&](CUevent_st& a) {
    return with(end, [&](CUevent_st& b) {
      if (!a.is_timed || !b.is_timed || !a.is_recorded || !b.is_recorded)
        return cudaErrorInvalidResourceHandle;
      return *milliseconds = std::chrono::duration<float, std::milli>(b.time - a.time).count(),
             cudaSuccess;
    });
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  if (!stream || stream == cudaStreamLegacy) return note(cudaErrorStreamCaptureUnsupported);
  return withStream(stream, [](CUstream_st& s) {
    return s.captures() ? cudaErrorIllegalState
                        : (s.graph = std::make_shared<CUgraph_st>(), cudaSuccess);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return withStream(stream, [&](CUstream_st& s) {
    return s.captures() ? (s.graph->is_open = false, create(graph, *s.graph))
                        : cudaErrorIllegalState;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return withStream(stream, [&](CUstream_st& s) {
    return *status = cudaStreamCaptureStatus(s.captures()), cudaSuccess;
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return with(graph, [&](CUgraph_st& g) {
    return nodes ? cudaErrorNotSupported : (*count = g.work.size(), cudaSuccess);
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* replay, cudaGraph_t graph, unsigned long long) {
  return with(graph, [&](CUgraph_st& g) { return create(replay, {g}); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t replay, cudaStream_t stream) {
  return with(replay, [&](CUgraphExec_st& g) {
    cudaError_t error = cudaSuccess;
    for (size_t i = 0; i < g.work.size() && !error; i++) error = enqueue(stream, g.work[i]);
    return error;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(graph); }

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t replay) { return destroy(replay); }
