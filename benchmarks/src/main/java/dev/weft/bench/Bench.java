package dev.weft.bench;

import static java.util.stream.Collectors.joining;

import dev.weft.bench.programs.Cell;
import dev.weft.bench.programs.Contender;
import dev.weft.bench.programs.Workload;
import dev.weft.bench.programs.Workload.Section;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code ./weft bench} command. */
@Command(
        name = "./weft bench",
        sortOptions = false,
        exitCodeOnInvalidInput = Bench.BAD_USAGE,
        description = "Measures Weft beside Go, Kotlin coroutines, Jox and the JDK. See docs/performance.md.")
public final class Bench implements Callable<Integer> {
    static final int BAD_USAGE = 64;

    @Parameters(paramLabel = "WORKLOAD", split = ",", description = "Workloads or whole sections. Default: all.")
    private List<String> workloadNames = new ArrayList<>();

    @Option(
            names = {"-c", "--contenders"},
            paramLabel = "NAME",
            split = ",",
            description = "Default: all.")
    private List<String> contenderNames = new ArrayList<>();

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "Default: three for the headline workloads, one for the rest.")
    private @Nullable Integer rounds;

    @Option(names = "--quick", description = "One short round, without the scale section and the long cells.")
    private boolean quick;

    @Option(names = "--smoke", description = "One tiny iteration: shows that the programs work, and measures nothing.")
    private boolean smoke;

    @Option(
            names = "--millis",
            paramLabel = "N",
            description = "The least length of an iteration. Default: ${DEFAULT-VALUE}.")
    private int iterationMillis = 100;

    @Option(names = "--alloc", description = "Also report the bytes allocated per operation.")
    private boolean allocation;

    @Option(names = "--jvm", paramLabel = "FLAG", description = "One more flag for every JVM; may be repeated.")
    private List<String> jvmFlags = new ArrayList<>();

    @Option(
            names = "--prof",
            paramLabel = "PROFILER",
            description = "A JMH profiler, such as stack or jfr:dir=DIR. It reports in the cell's log.")
    private List<String> profilers = new ArrayList<>();

    @Option(names = "--update-docs", description = "Put the measured sections and the chart into docs/performance.md.")
    private boolean updateDocs;

    @Option(
            names = "--publish-last",
            description = "Do what --update-docs does with the last run's results, and measure nothing.")
    private boolean publishLast;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final Path module;
    private final List<String> arguments;

    private Bench(Path module, List<String> arguments) {
        this.module = module;
        this.arguments = arguments;
    }

    public static void main(String[] args) throws URISyntaxException {
        Path jar = Path.of(
                Bench.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        System.exit(commandLine(jar.resolve("../..").normalize(), args).execute(args));
    }

    static CommandLine commandLine(Path module, String... arguments) {
        var command = new CommandLine(new Bench(module, List.of(arguments)));
        command.getCommandSpec()
                .usageMessage()
                .footer("%nWorkloads, by section:%n" + workloadList() + "%nContenders:%n" + contenderList());
        return command.setExecutionExceptionHandler((failure, line, _) -> {
            if (!(failure instanceof IOException || failure instanceof IllegalArgumentException)) {
                throw failure;
            }
            line.getErr().println(failure.getMessage());
            return failure instanceof IOException ? 1 : BAD_USAGE;
        });
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        require(rounds == null || rounds > 0, "--rounds must be at least 1.");
        require(iterationMillis > 0, "--millis must be at least 1.");
        require(!smoke || !(updateDocs || publishLast), "A smoke run has no figures to publish.");
        Path output = module.resolve(smoke ? "target/smoke" : "target");
        var publisher = new Publisher(output, module.resolveSibling("docs"));
        if (!publishLast) {
            int failures = run(output, publisher);
            if (failures > 0) {
                throw new IOException("Cells that failed: " + failures
                        + (updateDocs ? ". The docs are unchanged; --publish-last takes the rest." : "."));
            }
        }
        if (updateDocs || publishLast) {
            System.out.println("Updated " + publisher.updateDocs());
        }
        return 0;
    }

    private int run(Path output, Publisher publisher) throws IOException, InterruptedException {
        List<Cell> plan = plan();
        require(!plan.isEmpty(), "None of those contenders runs any of those workloads. See docs/performance.md.");
        Effort.Depth depth = smoke ? Effort.Depth.SMOKE : quick ? Effort.Depth.QUICK : Effort.Depth.FULL;
        var effort = new Effort(depth, smoke ? 1 : iterationMillis, allocation, jvmFlags, profilers);
        var forks = new Forks(effort, output.resolve("logs"));
        String versions = System.getProperty("java.vendor") + " JDK " + System.getProperty("java.version");
        if (plan.stream().anyMatch(cell -> cell.contender().isGo())) {
            try {
                versions += ", " + forks.buildGo(module.resolve("src/main/go"));
            } catch (IOException e) {
                System.err.println(
                        "Leaving Go out: it needs go 1.25 or later on the PATH (https://go.dev/dl). " + e.getMessage());
                plan.removeIf(cell -> cell.contender().isGo());
                require(!plan.isEmpty(), "That leaves nothing to measure.");
            }
        }
        String conditions = conditions(versions);
        var results = new Results();
        String report = "";
        long start = System.nanoTime();
        for (int i = 0; i < plan.size(); i++) {
            var elapsed = Duration.ofNanos(System.nanoTime() - start);
            System.err.printf(
                    "[%3d/%d %2d:%02d] %-32s",
                    i + 1, plan.size(), elapsed.toMinutes(), elapsed.toSecondsPart(), plan.get(i));
            System.err.println(measure(plan.get(i), forks, results));
            // After every cell, so that stopping a long run loses nothing.
            report = publisher.write(results, conditions, allocation);
        }
        System.out.println("\n" + report);
        return results.failures();
    }

    /** Round by round, with a workload's contenders side by side and in reverse order every other round. */
    List<Cell> plan() {
        List<Workload> workloads =
                choose("workload", workloadNames, Workload.values(), Workload::section, workloadList());
        List<Contender> contenders =
                choose("contender", contenderNames, Contender.values(), contender -> contender, contenderList());
        if (quick && workloadNames.isEmpty()) {
            workloads = workloads.stream().filter(Workload::isQuick).toList();
        }
        var plan = new ArrayList<Cell>();
        for (int round = 0; round < rounds(Section.HEADLINE); round++) {
            for (Workload workload : workloads) {
                for (Contender contender : round % 2 == 0 ? contenders : contenders.reversed()) {
                    if (round < rounds(workload.section()) && workload.runsOn(contender)) {
                        plan.add(smoke ? workload.on(contender).tiny() : workload.on(contender));
                    }
                }
            }
        }
        return plan;
    }

    private int rounds(Section section) {
        if (rounds != null) {
            return rounds;
        }
        return section == Section.HEADLINE && !quick && !smoke ? 3 : 1;
    }

    /** Returns the end of the cell's progress line. */
    private static String measure(Cell cell, Forks forks, Results results) throws InterruptedException {
        if (results.failed(cell.workload(), cell.contender())) {
            return "failed before";
        }
        try {
            Result result = forks.measure(cell);
            results.add(cell, result);
            return "%10s %s"
                    .formatted(
                            new Figure(result.iterations()).asAmount(),
                            cell.workload().unit());
        } catch (IOException | RunnerException e) {
            results.fail(cell);
            return "FAILED, see " + forks.log(cell) + " (" + e.getMessage() + ")";
        }
    }

    private String conditions(String versions) throws IOException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        String processor = (Files.isReadable(cpuInfo) ? Files.readAllLines(cpuInfo) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("model name"))
                        .map(line -> line.substring(line.indexOf(':') + 1).strip())
                        .findFirst()
                        .orElse(System.getProperty("os.arch"));
        return "Measured on %s with `./weft bench%s`: %s cores (%s), %s, %s."
                .formatted(
                        LocalDate.now(ZoneOffset.UTC),
                        arguments.stream().map(argument -> " " + argument).collect(joining()),
                        Runtime.getRuntime().availableProcessors(),
                        processor,
                        System.getProperty("os.name"),
                        versions);
    }

    private static <T> List<T> choose(
            String kind, List<String> names, T[] all, Function<T, Object> group, String choices) {
        for (String name : names) {
            require(
                    Arrays.stream(all)
                            .anyMatch(one -> name.equals(one.toString())
                                    || name.equals(group.apply(one).toString())),
                    "There is no " + kind + " '" + name + "'. Choose from:\n" + choices);
        }
        return Arrays.stream(all)
                .filter(one -> names.isEmpty()
                        || names.contains(one.toString())
                        || names.contains(group.apply(one).toString()))
                .toList();
    }

    private static String workloadList() {
        return Arrays.stream(Section.values())
                .map(section -> Arrays.stream(Workload.values())
                        .filter(workload -> workload.section() == section)
                        .map(Workload::toString)
                        .collect(joining(" ", "  " + section + ": ", "")))
                .collect(joining("\n"));
    }

    private static String contenderList() {
        return Arrays.stream(Contender.values()).map(Contender::toString).collect(joining(" ", "  ", ""));
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
