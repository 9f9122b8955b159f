package dev.weft.examples;

import static java.util.Objects.requireNonNull;

import dev.weft.Backend;
import dev.weft.Scheduler;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A program that the launcher can run. Its {@code @Command} annotation gives its name and description. */
public abstract class Example implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    /** Runs the example, given a builder that is set to the user's backend and trace file. */
    protected abstract void run(Scheduler.Builder scheduler) throws Exception;

    @Override
    public final Integer call() throws Exception {
        run(launcher().scheduler());
        return Launcher.SUCCESS;
    }

    protected final Backend backend() {
        return launcher().backend();
    }

    private Launcher launcher() {
        return (Launcher) requireNonNull(spec).root().userObject();
    }

    /** Returns the exception to throw for arguments that make no sense. */
    protected final ParameterException usageError(String message) {
        return new ParameterException(requireNonNull(spec).commandLine(), message);
    }

    protected final void requireRange(String option, long value, long min, long max) {
        if (value < min || value > max) {
            throw usageError(option + " must be from " + min + " to " + max + ", not " + value + ".");
        }
    }
}
