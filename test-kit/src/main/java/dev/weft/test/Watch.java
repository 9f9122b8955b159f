package dev.weft.test;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Weft;
import dev.weft.internal.sim.Simulator;
import dev.weft.internal.sim.Simulator.Holdup;
import dev.weft.test.internal.Token.Mode;
import dev.weft.test.internal.agent.Agent;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.NOPLoggerFactory;

/** The calling thread's part in an exploration: it waits for the carrier, logs for it, and ends it if it is stuck. */
final class Watch {
    // The carrier sends chores, the last of which sets the outcome. All other fields belong to the calling thread.
    // Standing still is counted in looks and not in time, so that a pause of the whole JVM is no stall.
    private static final long LOOK_EVERY_NANOS = 50_000_000;
    private static final long UNWINDING_NANOS = 1_000_000_000;
    private static final long LONGEST_LOG_GAP_NANOS = 60_000_000_000L;

    private static final String HINT_ON_AWAIT =
            "\n  Hint: it is stuck in await: nothing has completed the future, and no task is left that could run."
                    + "\n      Complete the future on every path, also when the work fails. If a thread outside the"
                    + " simulation is just slow to, raise stallLimit.";

    private final Plan plan;
    private final Runner runner;
    private final BlockingQueue<Runnable> chores = new LinkedBlockingQueue<>();
    private final CountDownLatch carrierDone = new CountDownLatch(1);
    private final long start = System.nanoTime();
    private long nextLog;
    private long lastProgress;
    private long lastClasses;
    private long stillNanos;
    private @Nullable Exploration passed;

    private Watch(Plan plan, Body<?> body) {
        this.plan = plan;
        this.nextLog = plan.firstLogNanos;
        this.runner = new Runner(plan, body, plan.reset == null ? () -> {} : this::haveCallerReset);
    }

    static Exploration explore(Plan plan, Body<?> body) {
        return new Watch(plan, body).explore();
    }

    private Exploration explore() {
        Simulator simulator = Simulator.start(backend(), this::work);
        try {
            while (passed == null) {
                Runnable chore = chores.poll(LOOK_EVERY_NANOS, TimeUnit.NANOSECONDS);
                if (chore != null) chore.run();
                else lookForStall(simulator);
                logProgress();
            }
            return passed;
        } catch (InterruptedException _) {
            var cancelled = new CancellationException("The exploration was interrupted in run "
                    + runner.present().run() + " (seed " + runner.present().seed() + ")");
            if (runner.firstFinding() instanceof Finding finding) cancelled.addSuppressed(report(finding));
            stop(simulator, cancelled);
            Thread.currentThread().interrupt();
            throw cancelled;
        } finally {
            runner.stop();
        }
    }

    private Backend backend() {
        boolean races = plan.modes.contains(Mode.RACES) || (plan.replay != null && plan.replay.is(Mode.RACES));
        // First, since the agent also stands in for the flag that a backend would ask for.
        if (races && !Agent.isLoaded()) {
            throw new IllegalStateException(
                    "races() needs the test kit's agent, which puts probes into your classes." + Agent.howToLoad());
        }
        Backend backend = plan.backend != null ? plan.backend : Simulator.defaultBackend();
        if (races && backend != Backend.VIRTUAL) {
            throw new IllegalStateException("races() switches tasks inside synchronized, which the continuation backend"
                    + " cannot do. Use backend(Backend.VIRTUAL) or -Dweft.backend=virtual.");
        }
        return backend;
    }

    private void work(Simulator simulator) {
        runner.runOn(simulator);
        try {
            Search.Result result = new Search(runner, warning -> chores.add(() -> warn(subject() + warning))).run();
            chores.add(() -> {
                if (result.failed() != null) throw report(result.failed());
                passed = result.passed();
            });
        } catch (Runner.Stopped stopped) {
            chores.add(() -> {
                throw interference(Objects.requireNonNull(stopped.getCause()));
            });
        } catch (RuntimeException | Error e) {
            chores.add(() -> {
                throw e;
            });
        } finally {
            carrierDone.countDown();
        }
    }

    /** On the carrier. A fixture may be bound to the test's thread, so that is where it is torn down and set up. */
    private void haveCallerReset() {
        var done = new CountDownLatch(1);
        chores.add(() -> {
            Objects.requireNonNull(plan.reset).run();
            done.countDown();
        });
        try {
            while (!done.await(LOOK_EVERY_NANOS, TimeUnit.NANOSECONDS)) {
                if (runner.isStopped()) return;
            }
        } catch (InterruptedException _) {
            throw new Runner.Stopped(null);
        }
    }

    private void lookForStall(Simulator simulator) {
        long progress = simulator.progress();
        // A library's first use, such as Mockito's, can spend seconds on loading classes. The count is the whole JVM's,
        // so it only slows the verdict down.
        long classes = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
        long still = classes == lastClasses ? LOOK_EVERY_NANOS : LOOK_EVERY_NANOS / 10;
        stillNanos = progress == lastProgress ? stillNanos + still : 0;
        lastProgress = progress;
        lastClasses = classes;
        if (stillNanos < plan.stallLimitNanos || isDebugged()) return;
        Holdup holdup = simulator.holdup();
        String who = holdup == null ? "the run" : Words.name(holdup.task());
        var stall = new IllegalStateException(who + " has made no Weft call for " + Words.time(plan.stallLimitNanos)
                + " of real time" + (holdup == null ? "" : Words.at(holdup.stack()))
                + (holdup != null && isInAwait(holdup) ? HINT_ON_AWAIT : hintOnStall()));
        if (holdup != null) stall.setStackTrace(holdup.stack());
        ExplorationFailure failure = interference(stall);
        stop(simulator, stall);
        throw failure;
    }

    private static boolean isInAwait(Holdup holdup) {
        return Arrays.stream(holdup.stack())
                .anyMatch(frame -> frame.getClassName().equals(Weft.class.getName())
                        && frame.getMethodName().equals("await"));
    }

    private String hintOnStall() {
        boolean simulatesWaits = runner.present().jdk() == Simulator.Jdk.THREADS;
        return "\n  Hint: time stands still while a task spins on a field, or waits for something that may be real."
                + (simulatesWaits ? "" : "\n      If another task is to end its wait in the JDK, add jdkThreads().")
                + "\n      If it is just slow, raise stallLimit.";
    }

    /** A breakpoint looks just like a stall. */
    private static boolean isDebugged() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .anyMatch(argument -> argument.startsWith("-agentlib:jdwp") || argument.startsWith("-Xrunjdwp"));
    }

    private ExplorationFailure interference(Throwable cause) {
        Finding first = runner.firstFinding();
        if (first == null) return report(new Finding(runner.present(), cause, ""));
        String why =
                "\n  The schedule is not shrunk, because a rerun was held up or disturbed. See the suppressed failure.";
        ExplorationFailure failure = report(new Finding(first.token(), first.failure(), why));
        failure.addSuppressed(cause);
        return failure;
    }

    private ExplorationFailure report(Finding finding) {
        List<String> escapes = runner.escapes();
        String account = finding.account() + (escapes.isEmpty() ? "" : "\n  Note:" + Exploration.tell(escapes));
        return FailureReport.of(plan, new Finding(finding.token(), finding.failure(), account, finding.trace()));
    }

    /** Cancels the tasks so that their finally blocks run, and gives up on those that do not react. */
    private void stop(Simulator simulator, Throwable why) {
        runner.stop();
        simulator.fail(why);
        try {
            if (carrierDone.await(Math.min(UNWINDING_NANOS, plan.stallLimitNanos), TimeUnit.NANOSECONDS)) return;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        simulator.abandon();
    }

    private void logProgress() {
        long elapsed = System.nanoTime() - start;
        if (elapsed < nextLog) return;
        nextLog = elapsed + Math.min(elapsed, LONGEST_LOG_GAP_NANOS);
        log().info(
                        "{}{} run {} of {}{} after {} s (seed {})",
                        subject(),
                        runner.firstFinding() == null ? "at" : "shrinking the failure of",
                        runner.present().run(),
                        plan.isExhaustive() ? "at most " : "",
                        plan.runs,
                        TimeUnit.NANOSECONDS.toSeconds(elapsed),
                        plan.seed);
    }

    private String subject() {
        String test = FailureReport.testOf(plan);
        return test == null ? "Exploration: " : "Exploration in " + test + ": ";
    }

    /** A warning may be the only sign that a pass is incomplete, so it does not get lost for want of a provider. */
    private static void warn(String warning) {
        if (LoggerFactory.getILoggerFactory() instanceof NOPLoggerFactory) System.err.println("WARN " + warning);
        else log().warn("{}", warning);
    }

    /** Looked up late, so that a search with nothing to say needs no logging provider. */
    private static Logger log() {
        return LoggerFactory.getLogger(Explorer.class);
    }
}
