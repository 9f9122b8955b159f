package dev.weft.bench;

import dev.weft.bench.programs.Probe;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/** Has JMH report the CPU time of the whole process, per operation. */
public final class CpuProfiler implements InternalProfiler {
    static final String RESULT = "cpu";

    private Duration before = Duration.ZERO;

    /** For JMH. */
    public CpuProfiler() {}

    @Override
    public String getDescription() {
        return "The process's CPU time per operation";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        before = Probe.cpuTime();
    }

    @Override
    public Collection<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        double nanos = (double) Probe.cpuTime().minus(before).toNanos();
        double operations = (double) result.getMetadata().getAllOps();
        return List.of(new ScalarResult(RESULT, nanos / operations, "ns/op", AggregationPolicy.AVG));
    }
}
