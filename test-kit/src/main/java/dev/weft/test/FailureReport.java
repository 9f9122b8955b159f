package dev.weft.test;

import dev.weft.DeadlockException;
import dev.weft.internal.sim.Simulator;
import dev.weft.internal.sim.Trace;
import dev.weft.test.internal.Token;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a finding into what the test throws: the verdict, the story, the timeline and a line to paste. */
final class FailureReport {
    // Everything here runs on the thread that called explore, whose stack says which test this is.
    private static final String JUNIT_INVOKER = "org.junit.platform.commons.util.ReflectionUtils";

    private FailureReport() {}

    static ExplorationFailure of(Plan plan, Finding finding) {
        Token token = finding.token();
        boolean replayed = plan.replay != null && token.toString().equals(plan.replay.toString());
        String test = testOf(plan);
        String which = replayed || plan.isExhaustive() ? "" : " of " + plan.runs;
        String message = (replayed ? "replayed schedule " : "schedule ") + token.run() + which + " failed (seed "
                + token.seed() + "): " + describe(finding.failure())
                + finding.account()
                + (finding.trace() == null ? "" : writeTimeline(plan, test, finding, finding.trace()))
                + "\n  Replay: " + command(test) + "-Dweft.replay=" + token
                + (replayed || token.script() == null ? "" : "   # or search again: " + searchAgain(plan, token));
        return new ExplorationFailure(
                Simulator.encodable(message), finding.failure(), token.seed(), token.run(), token.toString());
    }

    static String describe(Throwable failure) {
        // Indented, so that no line of a user's message can pass for one of the report's own.
        return textOf(failure).strip().replaceAll("\\R", "\n  ");
    }

    private static String textOf(Throwable failure) {
        boolean speaksForItself = failure instanceof AssertionError
                || failure instanceof DeadlockException
                || failure instanceof TaskLeakException;
        try {
            return speaksForItself && failure.getMessage() != null ? failure.getMessage() : failure.toString();
        } catch (RuntimeException _) {
            return failure.getClass().getName(); // a broken getMessage must not cost the token
        }
    }

    private static String command(@Nullable String test) {
        boolean gradle = System.getProperty("org.gradle.test.worker") != null;
        return test == null || gradle ? "" : "mvn test -Dtest='" + test + "' ";
    }

    private static String searchAgain(Plan plan, Token token) {
        return "-Dweft.seed=" + token.seed() + (token.run() > plan.runsInCode ? " -Dweft.runs=" + token.run() : "");
    }

    /** Returns {@code BankTest#transfers}, or null if JUnit is not the caller. */
    static @Nullable String testOf(Plan plan) {
        if (plan.test != null) return plan.test;
        List<StackWalker.StackFrame> frames = StackWalker.getInstance().walk(Stream::toList);
        for (int i = 1; i < frames.size(); i++) {
            if (frames.get(i).getClassName().equals(JUNIT_INVOKER)) {
                return selector(
                        frames.get(i - 1).getClassName(), frames.get(i - 1).getMethodName());
            }
        }
        return null;
    }

    static String selector(String className, String method) {
        return className.substring(className.lastIndexOf('.') + 1) + "#" + method;
    }

    private static String writeTimeline(Plan plan, @Nullable String test, Finding finding, Trace trace) {
        String subject = Objects.requireNonNullElse(test, "exploration").replaceAll("[^A-Za-z0-9]+", "-");
        // The story tells apart the failures of one test that have the same schedule.
        int id = Objects.hash(finding.token().toString(), finding.account());
        String name = subject.substring(0, Math.min(subject.length(), 120)) + "-" + Integer.toHexString(id) + ".html";
        try {
            Path file = directory(plan).resolve(name).toAbsolutePath();
            trace.write(file, finding.failure());
            return "\n  Timeline: " + file;
        } catch (IOException | UncheckedIOException e) {
            return "\n  Timeline: not written (" + e + "). Choose another directory with -Dweft.timelines.";
        }
    }

    private static Path directory(Plan plan) throws IOException {
        if (plan.timelines != null) return plan.timelines;
        for (String build : List.of("target", "build")) {
            if (Files.isDirectory(Path.of(build))) return Path.of(build, "weft");
        }
        return Temporary.directory();
    }

    /** One private directory for the JVM: a fixed name in a shared place could be anyone's. */
    private static final class Temporary {
        private static @Nullable Path directory;

        static synchronized Path directory() throws IOException {
            if (directory == null) directory = Files.createTempDirectory("weft-");
            return directory;
        }
    }
}
