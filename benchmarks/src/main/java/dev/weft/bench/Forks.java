package dev.weft.bench;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.weft.bench.programs.BatchBenchmark;
import dev.weft.bench.programs.Cell;
import dev.weft.bench.programs.Contender;
import dev.weft.bench.programs.Probe;
import dev.weft.bench.programs.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Measures each cell in a process of its own, whose output goes to a log. */
final class Forks {
    private static final int HANG_MINUTES = 2;
    private static final List<String> JVM_FLAGS = List.of(
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "-Djdk.virtualThreadScheduler.parallelism=1",
            "-Djdk.virtualThreadScheduler.maxPoolSize=1",
            "--sun-misc-unsafe-memory-access=allow",
            "-XX:+EnableDynamicAgentLoading",
            "-XX:+UseG1GC",
            "-XX:+ExitOnOutOfMemoryError");

    private final Effort effort;
    private final Path directory;
    private final Path goProgram;

    Forks(Effort effort, Path directory) throws IOException {
        this.effort = effort;
        this.directory = Files.createDirectories(directory);
        this.goProgram = directory.resolve("go-peer");
    }

    /** Builds Go's side with the {@code go} on the PATH, and returns that one's version. */
    String buildGo(Path sources) throws IOException, InterruptedException {
        Path log = directory.resolve("go-build.log");
        String version = run(go(sources, "env", "GOVERSION"), log).getFirst();
        run(go(sources, "test", "-c", "-o", goProgram.toString()), log);
        return version;
    }

    Path log(Cell cell) {
        return directory.resolve(cell.workload() + "-" + cell.contender() + ".log");
    }

    Result measure(Cell cell) throws IOException, InterruptedException, RunnerException {
        // JMH only interrupts a fork that hangs, and does not say which process it is.
        var limit = CompletableFuture.runAsync(
                () -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly),
                CompletableFuture.delayedExecutor(
                        HANG_MINUTES + effort.length(cell).toMinutes(), MINUTES));
        try {
            if (cell.contender().isGo()) {
                return samples(run(goCommand(cell), log(cell)));
            }
            return cell.workload().isTimed() ? jmh(cell) : samples(run(probeCommand(cell), log(cell)));
        } finally {
            limit.cancel(false);
        }
    }

    private Result jmh(Cell cell) throws RunnerException {
        var time = TimeValue.milliseconds(effort.iterationMillis());
        var options = new OptionsBuilder()
                .include(BatchBenchmark.class.getName())
                .param("workload", cell.workload().name())
                .param("contender", cell.contender().name())
                .param("tasks", String.valueOf(cell.tasks()))
                .operationsPerInvocation(cell.operations())
                .warmupIterations(effort.warmups(cell))
                .warmupTime(time)
                .measurementIterations(effort.iterations(cell))
                .measurementTime(time)
                .syncIterations(false)
                .forks(1)
                .jvmArgs(jvmFlags(cell).toArray(String[]::new))
                .shouldFailOnError(true)
                .output(log(cell).toString());
        if (effort.allocation()) {
            options.addProfiler(GCProfiler.class);
        }
        effort.profilers().forEach(profiler -> {
            String[] nameAndOptions = (profiler + (profiler.contains(":") ? "" : ":")).split(":", 2);
            options.addProfiler(nameAndOptions[0], nameAndOptions[1]);
        });
        RunResult run = new Runner(options.build()).runSingle();
        var allocated = run.getSecondaryResults().get("gc.alloc.rate.norm");
        return new Result(
                run.getAggregatedResult().getIterationResults().stream()
                        .map(iteration -> iteration.getPrimaryResult().getScore())
                        .toList(),
                allocated == null ? Double.NaN : allocated.getScore());
    }

    private List<String> jvmFlags(Cell cell) {
        var flags = new ArrayList<>(JVM_FLAGS);
        if (cell.workload().isTimed() && !effort.smoke()) {
            // Of a fixed size, since touching new pages would land in some iteration.
            String heap = cell.workload().needsLargeHeap() ? "3g" : "512m";
            flags.addAll(List.of("-Xms" + heap, "-Xmx" + heap, "-XX:+AlwaysPreTouch"));
        }
        if (cell.contender().isWeft()) {
            flags.add("-Dweft.backend=" + cell.contender());
        }
        if (cell.workload() == Workload.MILLION) {
            flags.addAll(List.of("-Xms1g", "-Xmx1g"));
        }
        if (cell.workload() == Workload.TRACED) {
            flags.add("-Dweft.trace=" + directory.resolve("trace.json"));
        }
        flags.addAll(effort.jvmFlags());
        return flags;
    }

    private ProcessBuilder probeCommand(Cell cell) {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmFlags(cell));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Probe.class.getName()));
        command.addAll(List.of(cell.workload().name(), cell.contender().name()));
        command.addAll(List.of(String.valueOf(cell.tasks()), String.valueOf(cell.operations())));
        return new ProcessBuilder(command);
    }

    private ProcessBuilder goCommand(Cell cell) {
        var command = new ProcessBuilder(
                goProgram.toString(),
                "-workload=" + cell.workload(),
                "-tasks=" + cell.tasks(),
                "-operations=" + cell.operations(),
                "-warmups=" + effort.warmups(cell),
                "-iterations=" + effort.iterations(cell),
                "-duration=" + effort.iterationMillis() + "ms");
        command.environment().put("GOMAXPROCS", cell.contender() == Contender.GO1 ? "1" : "2");
        return command;
    }

    private static ProcessBuilder go(Path sources, String... arguments) {
        var command = new ProcessBuilder("go").directory(sources.toFile());
        command.command().addAll(List.of(arguments));
        command.environment().put("GOTOOLCHAIN", "local"); // Never download another Go.
        return command;
    }

    private static List<String> run(ProcessBuilder command, Path log) throws IOException, InterruptedException {
        int status = command.redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .waitFor();
        if (status != 0) {
            throw new IOException(command.command().getFirst() + " ended with status " + status + "; see " + log);
        }
        return Files.readAllLines(log);
    }

    /** Reads lines of the form "sample FIGURE [BYTES]". */
    private static Result samples(List<String> output) throws IOException {
        List<String[]> lines = output.stream()
                .filter(line -> line.startsWith("sample "))
                .map(line -> line.split(" ", -1))
                .toList();
        if (lines.isEmpty()) {
            throw new IOException("The process printed no sample");
        }
        return new Result(
                lines.stream().map(words -> Double.valueOf(words[1])).toList(),
                lines.stream()
                        .filter(words -> words.length > 2)
                        .mapToDouble(words -> Double.parseDouble(words[2]))
                        .average()
                        .orElse(Double.NaN));
    }
}
