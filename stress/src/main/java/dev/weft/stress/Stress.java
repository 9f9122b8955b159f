package dev.weft.stress;

import static java.util.stream.Collectors.joining;

import dev.weft.test.Explorer;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The {@code ./weft stress} command. */
@Command(
        name = "./weft stress",
        sortOptions = false,
        exitCodeOnInvalidInput = Stress.BAD_USAGE,
        description = "Tries to break Weft, in about twenty minutes. See docs/stress.md.",
        footer = {
            "%nParts:",
            "  model     random programs against a sequential model, on every backend",
            "  lincheck  linearizability of channels, select, Semaphore and ParkingSpot",
            "  jcstress  the guard, the waiter's claim and the happens-before edges",
            "  soak      schedulers and threads share primitives while cancels strike",
            "  scale     a million tasks cancelled at once, 10,000 runs, 100,000 connections",
            "  growth    ten times the tasks must not cost far more than ten times the CPU",
            "  classics  the test kit must find classic bugs in plain Java, and no others",
            "  faults    plants bugs in a copy of Weft, which the other parts must catch"
        })
public final class Stress implements Callable<Integer> {
    static final int BAD_USAGE = 64;

    private static final int PATIENCE_SECONDS = 30;
    private static final int LINES_OF_A_FAILURE = 120;

    enum Part {
        MODEL,
        LINCHECK,
        JCSTRESS,
        SOAK,
        SCALE,
        CLASSICS,
        GROWTH,
        FAULTS;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Parameters(paramLabel = "PART", split = ",", description = "Default: all.")
    private List<Part> parts = new ArrayList<>();

    @Option(names = "--seed", paramLabel = "N", description = "Of the model and the soak. Default: a new one.")
    private long seed = ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE);

    @Option(names = "--seconds", paramLabel = "N", description = "The soak's length. Default: ${DEFAULT-VALUE}.")
    private int seconds = 300;

    @Option(
            names = "--programs",
            paramLabel = "N",
            description = "The model's programs for each primitive. Default: ${DEFAULT-VALUE}.")
    private int programs = 500;

    @Option(
            names = "--scenarios",
            paramLabel = "N",
            description = "Lincheck's scenarios for each primitive. Default: ${DEFAULT-VALUE}.")
    private int scenarios = 30;

    @Option(names = "--fault", paramLabel = "NAME", split = ",", description = "The faults to plant. Default: all.")
    private List<String> faultNames = new ArrayList<>();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final CommandLine commandLine;
    private final Path root;
    private final Forks forks;

    private Stress(Path root, Forks forks) {
        this.root = root;
        this.forks = forks;
        commandLine = new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true);
    }

    public static void main(String[] args) throws URISyntaxException {
        Path jar = jarOf(Stress.class);
        Path root = jar.resolve("../../../..").normalize();
        System.exit(commandLine(root, jar.resolveSibling("logs")).execute(args));
    }

    private static Path jarOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    static CommandLine commandLine(Path root, Path logs) {
        String classPath = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(joining(File.pathSeparator));
        return new Stress(root, new Forks(logs, classPath)).commandLine;
    }

    @Override
    public Integer call() throws IOException, InterruptedException, URISyntaxException {
        requirePositive("--seconds", seconds);
        requirePositive("--programs", programs);
        requirePositive("--scenarios", scenarios);
        List<Fault> faults = chosenFaults();
        PrintWriter out = commandLine.getOut();
        out.println("Seed " + seed + ". Logs are in " + forks.directory());
        var failed = new ArrayList<String>();
        for (Part part : parts.isEmpty() ? EnumSet.allOf(Part.class) : EnumSet.copyOf(parts)) {
            out.println(part + " ...");
            long start = System.nanoTime();
            boolean passed = switch (part) {
                case MODEL -> passes(Check.model(seed, programs, PATIENCE_SECONDS), programs);
                case LINCHECK -> passes(Check.lincheck(scenarios), 60L * scenarios);
                case JCSTRESS -> passes(Check.jcstress("dev.weft", 5), 1200);
                case SOAK -> passes(Check.soak(seed, seconds, PATIENCE_SECONDS), seconds);
                case SCALE -> passes(Check.scale(root), 1200);
                case GROWTH -> passes(Check.growth(), 1200);
                case CLASSICS -> passes(Check.classics(jarOf(Explorer.class), 10, 1_000), 1200);
                case FAULTS -> areCaught(faults);
            };
            long took = Duration.ofNanos(System.nanoTime() - start).toSeconds();
            out.println(part + (passed ? " passed in " : " FAILED after ") + took + " s");
            if (!passed) failed.add(part.toString());
        }
        if (failed.isEmpty()) return 0;
        out.println("To repeat: ./weft stress " + String.join(" ", failed) + " --seed " + seed);
        return 1;
    }

    private void requirePositive(String option, int value) {
        if (value < 1) throw new ParameterException(commandLine, option + " must be 1 or more, not " + value);
    }

    private List<Fault> chosenFaults() {
        List<Fault> all = Fault.all(seed);
        List<String> known = all.stream().map(Fault::name).toList();
        for (String name : faultNames) {
            if (!known.contains(name)) {
                throw new ParameterException(commandLine, "There is no fault '" + name + "': choose from " + known);
            }
        }
        return all.stream()
                .filter(fault -> faultNames.isEmpty() || faultNames.contains(fault.name()))
                .toList();
    }

    /** The checks find hangs themselves. The limit is for one that hangs too. */
    private boolean passes(Check check, long ampleSeconds) throws IOException, InterruptedException {
        PrintWriter out = commandLine.getOut();
        Duration limit = Duration.ofSeconds(ampleSeconds).plusMinutes(10);
        Forks.Result result = forks.run(check, limit, line -> out.println("  " + line));
        if (!result.passed()) {
            List<String> lines = result.output().lines().toList();
            lines.subList(Math.max(0, lines.size() - LINES_OF_A_FAILURE), lines.size())
                    .forEach(out::println);
            out.println("The whole log is " + result.log());
        }
        return result.passed();
    }

    private boolean areCaught(List<Fault> faults) throws IOException, InterruptedException {
        var planting = new Planting(root, forks, commandLine.getOut());
        boolean all = true;
        for (Fault fault : faults) all &= planting.isCaught(fault);
        return all;
    }
}
