package dev.weft.bench;

import static java.util.stream.Collectors.joining;

import dev.weft.bench.programs.Cell;
import dev.weft.bench.programs.Contender;
import dev.weft.bench.programs.Workload;
import dev.weft.bench.programs.Workload.Section;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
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
    private static final int DEFAULT_ROUNDS = 3;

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
            description = "Default: three for Weft and Go on the headline workloads, pool and echo; one for the rest.")
    private @Nullable Integer rounds;

    @Option(
            names = "--minutes",
            paramLabel = "N",
            description = "Start no cell after this long, and no further round that would not end by then.")
    private int minutes = Integer.MAX_VALUE;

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

    @Option(names = "--update-docs", description = "Put the measured cells into docs/performance.md and the README.")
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

    public static void main(String[] args) {
        Path jar = Forks.locationOf(Bench.class);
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
        require(minutes > 0, "--minutes must be at least 1.");
        require(!smoke || !(updateDocs || publishLast), "A smoke run has no figures to publish.");
        Path last = module.resolve(smoke ? "target/smoke" : "target").resolve("results.tsv");
        var publisher = new Publisher(module.resolve("..").normalize());
        boolean complete = publishLast || measure(last, publisher);
        Results results = ResultsFile.read(last);
        if (results.entries().isEmpty()) {
            throw new IOException(last + " holds no results. Run the benchmarks first.");
        }
        var report = new Report(results);
        System.out.print("\n" + report.oneCore() + report.twoCores() + report.bare() + report.kit());
        System.out.print(new Standings(results).table() + report.runs());
        if (updateDocs || publishLast) {
            publisher.publish(results).forEach(file -> System.out.println("Updated " + file));
        }
        List<String> failed = results.entries().stream()
                .filter(Results.Entry::failed)
                .map(entry -> entry.workload() + " on " + entry.contender())
                .toList();
        if (!failed.isEmpty()) {
            throw new IOException("These cells failed: " + String.join(", ", failed));
        }
        return complete ? 0 : 1;
    }

    /** Returns false if the time ran out before each cell had had one round. */
    private boolean measure(Path file, Publisher publisher) throws IOException, InterruptedException {
        List<List<Cell>> plan = plan();
        List<Cell> cells = plan.getFirst();
        require(!cells.isEmpty(), "None of those contenders runs any of those workloads. See docs/performance.md.");
        if (updateDocs) {
            publisher.checkMachine(cells, Run.here());
        }
        Effort.Depth depth = smoke ? Effort.Depth.SMOKE : quick ? Effort.Depth.QUICK : Effort.Depth.FULL;
        var effort = new Effort(depth, smoke ? 1 : iterationMillis, allocation, jvmFlags, profilers);
        var forks = new Forks(effort, file.resolveSibling("logs"));
        String software = System.getProperty("java.vendor") + " JDK " + System.getProperty("java.version");
        if (cells.stream().anyMatch(cell -> cell.contender().isGo())) {
            try {
                software += ", " + forks.buildGo(module.resolve("src/main/go"));
            } catch (IOException e) {
                String problem = "go 1.25 or later on the PATH (https://go.dev/dl). " + e.getMessage();
                require(!updateDocs, "Publishing needs " + problem);
                System.err.println("Leaving Go out: it needs " + problem);
                plan.forEach(round -> round.removeIf(cell -> cell.contender().isGo()));
                require(!cells.isEmpty(), "That leaves nothing to measure.");
            }
        }
        var runner = new Rounds(forks::measure, InstantSource.system(), Run.now(arguments, software), file);
        return runner.measure(plan, Duration.ofMinutes(minutes));
    }

    /** The cells of each round, with a workload's contenders side by side and in reverse order every other round. */
    List<List<Cell>> plan() {
        List<Workload> workloads =
                choose("workload", workloadNames, Workload.values(), Workload::section, workloadList());
        List<Contender> contenders =
                choose("contender", contenderNames, Contender.values(), contender -> contender, contenderList());
        if (quick && workloadNames.isEmpty()) {
            workloads = workloads.stream().filter(Workload::isQuick).toList();
        }
        int count = rounds != null ? rounds : quick || smoke ? 1 : DEFAULT_ROUNDS;
        var plan = new ArrayList<List<Cell>>();
        for (int round = 0; round < count; round++) {
            var cells = new ArrayList<Cell>();
            for (Workload workload : workloads) {
                for (Contender contender : round % 2 == 0 ? contenders : contenders.reversed()) {
                    if (workload.runsOn(contender) && (round == 0 || rounds != null || workload.repeatsOn(contender))) {
                        cells.add(smoke ? workload.on(contender).tiny() : workload.on(contender));
                    }
                }
            }
            plan.add(cells);
        }
        return plan;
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
                .map(section -> section.workloads().stream()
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
