package dev.weft.bench;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import dev.weft.Weft;
import dev.weft.bench.programs.BatchBenchmark;
import dev.weft.bench.programs.Cell;
import dev.weft.bench.programs.Hello;
import dev.weft.bench.programs.Probe;
import dev.weft.bench.programs.Workload;
import dev.weft.chan.Chan;
import dev.weft.test.Explorer;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.slf4j.Logger;

/** Measures each cell in a process of its own, whose output goes to a log. */
final class Forks {
    private static final Duration HANG = Duration.ofSeconds(75);
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final String OPENS = "--add-opens=java.base/java.lang=ALL-UNNAMED";
    private static final List<String> JVM_FLAGS = List.of(
            OPENS,
            "-XX:ActiveProcessorCount=2",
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

    private Path log(Cell cell) {
        return directory.resolve(cell.workload() + "-" + cell.contender() + ".log");
    }

    Result measure(Cell cell) throws IOException, InterruptedException {
        // JMH only interrupts a fork that hangs, and does not say which process it is.
        var limit = CompletableFuture.runAsync(
                () -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly),
                CompletableFuture.delayedExecutor(HANG.plus(effort.length(cell)).toSeconds(), SECONDS));
        try {
            if (cell.contender().isGo()) {
                return samples(cell, goCommand(cell));
            }
            if (cell.workload() == Workload.HELLO) {
                return wholeProcess(cell);
            }
            return cell.workload().isTimed() ? jmh(cell) : samples(cell, probeCommand(cell));
        } catch (RunnerException e) {
            throw new IOException("JMH failed; see " + log(cell), e);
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
        if (cell.workload().countsCpu()) {
            options.addProfiler(CpuProfiler.class);
        }
        if (effort.allocation()) {
            options.addProfiler(GCProfiler.class);
        }
        effort.profilers().forEach(profiler -> {
            String[] nameAndOptions = (profiler + (profiler.contains(":") ? "" : ":")).split(":", 2);
            options.addProfiler(nameAndOptions[0], nameAndOptions[1]);
        });
        RunResult run = new Runner(options.build()).runSingle();
        List<Double> times = run.getAggregatedResult().getIterationResults().stream()
                .map(iteration -> iteration.getPrimaryResult().getScore())
                .toList();
        return new Result(new Figure(times).median(), mean(run, CpuProfiler.RESULT), mean(run, "gc.alloc.rate.norm"));
    }

    private static double mean(RunResult run, String secondaryResult) {
        var result = run.getSecondaryResults().get(secondaryResult);
        return result == null ? Double.NaN : result.getScore();
    }

    private List<String> jvmFlags(Cell cell) {
        var flags = new ArrayList<>(JVM_FLAGS);
        flags.add("-Djdk.virtualThreadScheduler.parallelism=" + cell.contender().cores());
        flags.add("-Djdk.virtualThreadScheduler.maxPoolSize=" + cell.contender().cores());
        if (cell.workload().isTimed() && !effort.smoke()) {
            // Of a fixed size, since touching new pages would land in some iteration.
            String heap = cell.workload().needsLargeHeap() ? "3g" : "512m";
            flags.addAll(List.of("-Xms" + heap, "-Xmx" + heap, "-XX:+AlwaysPreTouch"));
        }
        if (cell.contender().isWeft()) {
            flags.add("-Dweft.backend=" + cell.contender());
        }
        if (cell.workload() == Workload.MILLION) {
            flags.addAll(List.of("-Xms2g", "-Xmx2g"));
        }
        if (cell.workload() == Workload.RACES && cell.contender().isWeft()) {
            flags.add("-javaagent:" + locationOf(Explorer.class));
        }
        if (cell.workload() == Workload.TRACED) {
            flags.add("-Dweft.trace=" + directory.resolve("trace.json"));
        }
        flags.addAll(effort.jvmFlags());
        return flags;
    }

    /** Times a JVM from its launch to its exit, with only the flags and libraries that a user's program would have. */
    private Result wholeProcess(Cell cell) throws IOException, InterruptedException {
        Class<?> program = cell.contender().isWeft() ? Hello.OnWeft.class : Hello.OnVirtualThread.class;
        var command = new ArrayList<>(List.of(JAVA, "-cp", helloClassPath(program)));
        if (cell.contender().isWeft()) {
            command.addAll(List.of(OPENS, "-Dweft.backend=" + cell.contender()));
        }
        command.addAll(effort.jvmFlags());
        command.add(program.getName());
        var millis = new ArrayList<Double>();
        for (int i = 0; i <= 2 * effort.iterations(cell); i++) {
            long start = System.nanoTime();
            List<String> output = run(new ProcessBuilder(command), log(cell));
            // The first launch fills the file cache.
            if (i > 0) millis.add((double) (System.nanoTime() - start) / 1e6);
            if (!output.contains(Hello.GREETING)) {
                throw new IOException("The process printed no greeting; see " + log(cell));
            }
        }
        return Result.of(new Figure(millis).median());
    }

    /** The program gets a folder of its own, since the manifest of this jar would bring in every peer's library. */
    private String helloClassPath(Class<?> program) throws IOException {
        String name = program.getName().replace('.', '/') + ".class";
        Path folder = directory.resolve("hello");
        Files.createDirectories(folder.resolve(name).getParent());
        try (var bytes = requireNonNull(program.getResourceAsStream("/" + name))) {
            Files.copy(bytes, folder.resolve(name), REPLACE_EXISTING);
        }
        return Stream.of(folder, locationOf(Weft.class), locationOf(Chan.class), locationOf(Logger.class))
                .map(Path::toString)
                .collect(joining(File.pathSeparator));
    }

    /** The jar or folder that holds the class. */
    static Path locationOf(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    private ProcessBuilder probeCommand(Cell cell) {
        var command = new ArrayList<>(List.of(JAVA));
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
        command.environment().put("GOMAXPROCS", String.valueOf(cell.contender().cores()));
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

    /** Runs a program that prints lines of the form "sample AMOUNT [CPU BYTES]". */
    private Result samples(Cell cell, ProcessBuilder command) throws IOException, InterruptedException {
        List<String[]> lines = run(command, log(cell)).stream()
                .filter(line -> line.startsWith("sample "))
                .map(line -> line.split(" ", -1))
                .toList();
        if (lines.isEmpty()) {
            throw new IOException("The process printed no sample; see " + log(cell));
        }
        return new Result(
                new Figure(lines.stream().map(words -> Double.valueOf(words[1])).toList()).median(),
                cell.workload().countsCpu() ? mean(lines, 2) : Double.NaN,
                effort.allocation() ? mean(lines, 3) : Double.NaN);
    }

    private static double mean(List<String[]> lines, int column) {
        return lines.stream()
                .filter(words -> words.length > column)
                .mapToDouble(words -> Double.parseDouble(words[column]))
                .average()
                .orElse(Double.NaN);
    }
}
