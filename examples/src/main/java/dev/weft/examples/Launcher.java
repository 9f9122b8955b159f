package dev.weft.examples;

import dev.weft.Backend;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command behind {@code ./weft run}. */
@Command(
        name = "./weft run",
        description = "Runs an example, or with no example a short tour.",
        synopsisSubcommandLabel = "[EXAMPLE]",
        commandListHeading = "%nExamples:%n",
        footer = "%nExit status: 0 success, 1 failure, 2 deadlock, 64 wrong arguments.")
public final class Launcher implements Callable<Integer> {
    static final int SUCCESS = 0;
    static final int FAILURE = 1;
    static final int DEADLOCK = 2;
    static final int USAGE = 64;

    @Option(
            names = "--backend",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            defaultValue = "${sys:weft.backend:-virtual}",
            description = "virtual (the default), continuation, threads or parallel.")
    private Backend backend = Backend.VIRTUAL;

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "Write a timeline: FILE.html for a browser, or FILE.json for Perfetto.")
    private @Nullable TraceOption trace;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Launcher() {}

    public static void main(String[] args) {
        System.exit(execute(args));
    }

    static int execute(String... args) {
        CommandLine commandLine = commandLine();
        int status = commandLine.execute(args);
        TraceOption trace = commandLine.<Launcher>getCommand().trace;
        if (trace != null && status != USAGE) trace.tell(commandLine.getErr());
        return status;
    }

    private static CommandLine commandLine() {
        var commandLine = new CommandLine(new Launcher());
        Catalogue.examples().forEach(commandLine::addSubcommand);
        return commandLine
                .registerConverter(Backend.class, Launcher::backendNamed)
                .registerConverter(TraceOption.class, TraceOption::parse)
                .setExpandAtFiles(false)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler(Launcher::explainUsage)
                .setExecutionExceptionHandler(Launcher::explainFailure);
    }

    @Override
    public Integer call() {
        Tour.give(this::scheduler);
        System.out.print(
                "\nMore to try, with ./weft run EXAMPLE [--fixed] [--backend NAME] [--trace FILE] [--help]:\n\n");
        System.out.print(commandLine().getHelp().commandList());
        return SUCCESS;
    }

    Scheduler.Builder scheduler() {
        Scheduler.Builder scheduler = Scheduler.builder().backend(backend);
        return trace == null ? scheduler : scheduler.trace(trace.file());
    }

    Backend backend() {
        return backend;
    }

    private static Backend backendNamed(String name) {
        return Arrays.stream(Backend.values())
                .filter(backend -> backend.name().equals(name.toUpperCase(Locale.ROOT)))
                .findAny()
                .orElseThrow(() -> new TypeConversionException(
                        "there is no backend '" + name + "'. Choose virtual, continuation, threads or parallel."));
    }

    private static int explainUsage(ParameterException problem, String[] args) {
        CommandLine command = problem.getCommandLine();
        PrintWriter err = command.getErr();
        if (problem instanceof UnmatchedArgumentException unmatched
                && !unmatched.isUnknownOption()
                && command.getParent() == null) {
            err.println("There is no example '" + unmatched.getUnmatched().getFirst() + "'. Choose one of:");
            err.print(command.getHelp().commandList());
        } else {
            err.println(problem.getMessage());
            err.println("See " + command.getCommandSpec().qualifiedName() + " --help");
        }
        err.flush();
        return USAGE;
    }

    private static int explainFailure(Exception failure, CommandLine command, ParseResult parsed) {
        PrintWriter err = command.getErr();
        switch (failure) {
            case DeadlockException _, ExampleFailure _ -> err.println(failure.getMessage());
            default -> failure.printStackTrace(err);
        }
        if (!(failure instanceof DeadlockException)) return FAILURE;
        for (Throwable whileUnwinding : failure.getSuppressed()) whileUnwinding.printStackTrace(err);
        if (command.getCommand() instanceof DeadlockExample) {
            err.println("\nThe corrected program: " + command.getCommandSpec().qualifiedName() + " --fixed");
        }
        return DEADLOCK;
    }
}
