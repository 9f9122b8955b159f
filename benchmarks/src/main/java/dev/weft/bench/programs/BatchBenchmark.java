package dev.weft.bench.programs;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/** The JMH benchmark of every timed cell on the JVM. An invocation is one batch of operations. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls start.
public class BatchBenchmark {
    @Param("PINGPONG")
    Workload workload;

    @Param("VIRTUAL")
    Contender contender;

    @Param("2")
    int tasks;

    private Session session;

    /** For JMH. */
    public BatchBenchmark() {}

    @Setup
    public void start(BenchmarkParams params) {
        // A scheduler registers its bean after two seconds. Starting JMX then would take a core from some iteration.
        if (contender.isWeft()) ManagementFactory.getPlatformMBeanServer();
        session = Session.start(new Cell(workload, contender, tasks, params.getOpsPerInvocation()));
    }

    @Benchmark
    public void batch() {
        session.runBatch();
    }

    /** Only a traced run is ended, to see its trace. The others die with the fork, which saves unwinding them. */
    @TearDown
    public void checkTrace() throws IOException {
        if (workload == Workload.TRACED) {
            var trace = Path.of(requireNonNull(System.getProperty("weft.trace"), "-Dweft.trace is not set"));
            Files.deleteIfExists(trace);
            session.finish();
            if (!Files.exists(trace)) {
                throw new IllegalStateException("Tracing was off: the run did not write " + trace);
            }
        }
    }
}
