package dev.weft.test;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.internal.sim.Simulator;
import dev.weft.test.internal.Token;
import dev.weft.test.internal.Token.Mode;
import dev.weft.test.internal.agent.Agent;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/**
 * Runs a body many times under virtual time, each time with its tasks in another order, until one order fails.
 *
 * <p>The body runs as the task "main" of a new scheduler each time. It must make the state that it uses, and do the
 * same whenever it is scheduled the same way. Runs never overlap, and each happens-before the next and before the return
 * of {@code explore}, so a body may collect results in a plain collection.
 */
public final class Explorer {
    static {
        // Where Weft is a module and the kit is not, this is what lets the kit in.
        try {
            MethodHandles.lookup().ensureInitialized(Scheduler.class);
        } catch (IllegalAccessException e) {
            throw new LinkageError("Scheduler is public", e);
        }
    }

    private Explorer() {}

    /** Explores with the default options: 1,000 runs and a fixed seed. See {@link Options#explore}. */
    public static Exploration explore(Body<?> body) {
        return options().explore(body);
    }

    /** Returns the default options, to be changed. */
    public static Options options() {
        return new Options();
    }

    /**
     * Waits until every other task is parked or has ended, while time stands still. A switch point, which throws
     * CancellationException in a cancelled task.
     *
     * @throws IllegalStateException outside a simulation
     */
    public static void settle() {
        Simulator.settle();
    }

    /** How to search. Each method changes these options and returns them; {@link #explore} leaves them as they are. */
    public static final class Options {
        final Plan plan = new Plan();

        private Options() {}

        /**
         * Sets the number of runs, unless {@code -Dweft.runs} does. The default is 1,000, and 1,000,000 at most for an
         * exhaustive search.
         */
        public Options runs(int n) {
            if (n < 1) throw new IllegalArgumentException("runs must be at least 1, not " + n);
            plan.runs = n;
            return this;
        }

        /** Sets the seed of the schedules and of {@code Weft.random()}, unless {@code -Dweft.seed} does. The default is 1. */
        public Options seed(long seed) {
            plan.seed = seed;
            return this;
        }

        /**
         * Runs only the schedule of a failure's token, which also says whether the run has {@link #preemptive},
         * {@link #eagerTimers}, {@link #jdkThreads} and {@link #races}. If the body no longer offers the schedule's choices, {@code explore} throws IllegalStateException.
         *
         * @throws IllegalArgumentException if the token is damaged
         */
        public Options replay(String token) {
            plan.replay =
                    Token.parse(Objects.requireNonNull(token, "the token is null: pass a failure's replayToken()"));
            return this;
        }

        /** Allows a switch before every Weft operation, as on OS threads, and not only at switch points. */
        public Options preemptive() {
            plan.modes.add(Mode.PREEMPTIVE);
            return this;
        }

        /** Allows time to pass while tasks can run, so that timeouts race with work. */
        public Options eagerTimers() {
            plan.modes.add(Mode.EAGER_TIMERS);
            return this;
        }

        /**
         * Makes tasks of the threads that the body starts, and simulates their waits on the JDK's latches, queues,
         * futures and monitors. Platform threads, executors and the JDK's timeouts need the test kit's jar as a
         * {@code -javaagent}.
         */
        public Options jdkThreads() {
            plan.modes.add(Mode.JDK_THREADS);
            return this;
        }

        /**
         * Allows a switch at the fields, arrays, atomics and monitors of your classes, and fails a run that has a data
         * race. It implies {@link #preemptive}, and needs the test kit's jar as a {@code -javaagent}.
         */
        public Options races() {
            plan.modes.add(Mode.RACES);
            return preemptive();
        }

        /**
         * Excuses the data races on one field, such as a lazily cached hash. Tasks still switch there.
         *
         * @throws IllegalArgumentException if the class neither declares nor inherits the field
         */
        public Options ignoreRace(Class<?> type, String field) {
            Objects.requireNonNull(type, "the class whose race to ignore is null");
            Objects.requireNonNull(field, "the name of the field whose race to ignore is null");
            var names = new TreeSet<String>();
            for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
                for (Field declared : owner.getDeclaredFields()) {
                    if (declared.getName().equals(field)) {
                        plan.ignoredRaces.add(declared);
                        return this;
                    }
                    if (!declared.isSynthetic()) names.add(declared.getName());
                }
            }
            throw new IllegalArgumentException("ignoreRace: " + type.getName() + " has no field "
                    + Simulator.quote(field) + ". Name one of " + names + ", or the class that declares it.");
        }

        /**
         * Tries every schedule that forces at most this many switches, instead of a sample. Letting time pass early
         * counts as one. {@link Exploration#exhausted} says whether the search got to the end.
         */
        public Options exhaustive(int preemptions) {
            if (preemptions < 0)
                throw new IllegalArgumentException("preemptions must be 0 or more, not " + preemptions);
            plan.modes.add(Mode.EXHAUSTIVE);
            plan.preemptions = preemptions;
            return this;
        }

        /** Fails a run whose tasks, all parked, would wait for more virtual time than this in all. The default is none. */
        public Options timeLimit(Duration virtualTime) {
            Objects.requireNonNull(virtualTime, "the time limit is null: leave out timeLimit for none");
            if (virtualTime.isNegative()) {
                throw new IllegalArgumentException("timeLimit must be zero or more, not " + virtualTime);
            }
            plan.timeLimitNanos = TimeUnit.NANOSECONDS.convert(virtualTime);
            return this;
        }

        /** Fails a run that takes more Weft operations than this. The default is 100,000. */
        public Options stepLimit(long steps) {
            if (steps < 1) throw new IllegalArgumentException("stepLimit must be at least 1, not " + steps);
            plan.stepLimit = steps;
            return this;
        }

        /** Fails a run that spends this much real time without a Weft operation. The default is five seconds. */
        public Options stallLimit(Duration realTime) {
            Objects.requireNonNull(realTime, "the stall limit is null: leave out stallLimit for five seconds");
            if (!realTime.isPositive())
                throw new IllegalArgumentException("stallLimit must be positive, not " + realTime);
            plan.stallLimitNanos = TimeUnit.NANOSECONDS.convert(realTime);
            return this;
        }

        /** Cancels the tasks that are left when the body returns, instead of running them on and failing on a leak. */
        public Options allowLeftovers() {
            plan.allowLeftovers = true;
            return this;
        }

        /** Sets the backend, instead of {@code -Dweft.backend}. One seed gives the same schedules on both. */
        public Options backend(Backend backend) {
            Objects.requireNonNull(backend, "the backend is null");
            if (backend == Backend.THREADS || backend == Backend.PARALLEL) {
                throw new IllegalArgumentException("A simulation runs on a single carrier: use VIRTUAL or CONTINUATION."
                        + " To try the orders that threads allow, add preemptive().");
            }
            plan.backend = backend;
            return this;
        }

        /**
         * Sets where the timeline of a failure is written, instead of {@code -Dweft.timelines}. The default is
         * {@code weft} in the project's build directory, or else in the directory for temporary files.
         */
        public Options timelines(Path directory) {
            plan.timelines =
                    Objects.requireNonNull(directory, "the directory is null: leave out timelines for the default");
            return this;
        }

        /**
         * Runs the body until a schedule fails or the search is over. After a failure the body runs some more times, to
         * find a simpler schedule that fails in the same way.
         *
         * @throws ExplorationFailure if a task throws, the tasks deadlock or leak, or a limit is reached
         * @throws java.util.concurrent.CancellationException if the caller is interrupted; its flag stays set
         * @throws IllegalStateException inside a task
         */
        public Exploration explore(Body<?> body) {
            Objects.requireNonNull(body, "the body to explore is null");
            Agent.refuseBadSetUp();
            return Watch.explore(plan.withSystemProperties(), body);
        }
    }
}
