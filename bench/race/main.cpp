// Registers each case with Google Benchmark, which runs them and writes the JSON. It times one
// function at a time, so the interleaving is ours and reaches it as manual time and counters.
extern "C" {
#include "meet.h"
}

#include <benchmark/benchmark.h>

#include <cstdio>
#include <set>
#include <string>
#include <vector>

namespace
{

// The meet prints its own table, a line as each case ends.
class Silent : public benchmark::BenchmarkReporter
{
    bool ReportContext(const Context & /*context*/) override { return true; }
    void ReportRuns(const std::vector<Run> & /*runs*/) override {}
};

void run_case(benchmark::State &state, Meet *meet, const Heat *heat, size_t index)
{
    const Case *c = &heat->cases.items[index];
    const Result result = meet_run(meet, heat, index);
    if (result.error[0] != '\0') {
        state.SkipWithError(result.error);
        return;
    }
    while (state.KeepRunning()) state.SetIterationTime(case_flops(c) * 1e-9 / result.gflops[0]);
    state.SetLabel(meet->lineup.lanes[result.best].identity.name);
    state.counters["gflops"] = result.gflops[0];
    state.counters["ratio"] = result.ratios[result.best];
    state.counters["peak"] = result.peak;
    state.counters["bandwidth"] = result.bandwidth;
    state.counters["bound"] = result.bound;
    state.counters["data_bound"] = result.data_bound;
    state.counters["confirmed"] = result.confirmed;
    state.counters["rounds"] = result.rounds;
    state.counters["uncertainty"] = result.uncertainty;
    state.counters["busy"] = meet->busy;
    state.counters["library_threads"] = meet->lineup.lanes[0].threads;
    for (int i = 1; i < meet->lineup.count; i++) {
        if (result.gflops[i] <= 0) continue;
        const std::string name = meet->lineup.lanes[i].identity.name;
        state.counters["gflops:" + name] = result.gflops[i];
        state.counters["ratio:" + name] = result.ratios[i];
    }
}

} // namespace

int main(int argc, char **argv)
{
    static Options options;
    static Meet meet;
    benchmark::Initialize(&argc, argv, options_usage);
    if (!options_read(&options, argc, argv)) return 2;
    if (!options.list && !meet_open(&meet, &options)) return 2;

    for (int i = 0; i < meet.lineup.libraries; i++) {
        const Lane &lane = meet.lineup.lanes[i];
        benchmark::AddCustomContext(std::string("library:") + lane.identity.name,
                                    std::string(lane.identity.details) + " (" + lane.path + ")");
    }
    benchmark::AddCustomContext("loss", std::to_string(options.loss));
    std::set<const Set *> named;
    for (int h = 0; h < options.heat_count; h++) {
        const Heat *heat = &options.heats[h];
        if (named.insert(heat->set).second)
            benchmark::AddCustomContext(std::string("set:") + heat->set->name, heat->set->title);
        for (size_t i = 0; i < heat->cases.count; i++) {
            char name[NAME_SIZE];
            case_name(&heat->cases.items[i], name);
            if (options.list) std::puts(name);
            const std::string path = std::string(heat->set->name) + "/" + name;
            benchmark::RegisterBenchmark(path.c_str(), run_case, &meet, heat, i)
                ->Iterations(1)
                ->Repetitions(1)
                ->UseManualTime();
        }
    }
    Silent silent;
    if (!options.list) benchmark::RunSpecifiedBenchmarks(&silent, ".");
    benchmark::Shutdown();
    return meet.failures > 0 ? 1 : 0;
}
