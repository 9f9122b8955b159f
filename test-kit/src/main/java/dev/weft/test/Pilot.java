package dev.weft.test;

import dev.weft.Task;
import dev.weft.internal.sim.Choice;
import dev.weft.internal.sim.Simulator;
import dev.weft.internal.sim.Simulator.Rules;
import dev.weft.internal.sim.Simulator.Trouble;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.test.internal.Access;
import dev.weft.test.internal.Exhaustive;
import dev.weft.test.internal.Strategy;
import dev.weft.test.internal.Token;
import dev.weft.test.internal.agent.Agent;
import dev.weft.test.internal.races.RaceRun;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Steers one run by a strategy, and logs its steps until it fails. */
class Pilot implements RaceRun.Host {
    final Token token;
    final Steps steps;
    private final Strategy strategy;
    private @Nullable RandomGenerator random;
    private @Nullable HeldMonitors monitors;
    private @Nullable RaceRun races;
    private @Nullable Access aim;
    private long choices;
    private boolean failed;

    /** Takes only the rules and the random numbers from the token. */
    Pilot(Token token, Strategy strategy, Steps steps) {
        this.token = token;
        this.strategy = strategy;
        this.steps = steps;
        steps.clear();
    }

    /** Returns the token of this run, unless it is one of the shrinker's trials. */
    final Token schedule() {
        return strategy instanceof Exhaustive tree ? token.withScript(tree.script()) : token;
    }

    final void checkSwitchesWith(HeldMonitors check) {
        monitors = check;
    }

    final void probeWith(RaceRun run) {
        races = run;
    }

    @Override
    public final @Nullable RaceRun races() {
        return races;
    }

    @Override
    public final void mayDiffer() {
        steps.usedRandom();
    }

    @Override
    public final void releasing(Task task) {
        if (races != null) races.releasing(task);
    }

    @Override
    public final boolean hasFailed() {
        return failed;
    }

    @Override
    public int choose(Choice choice) {
        int pick = strategy.choose(choice, choices++);
        steps.choice(pick);
        return pick;
    }

    @Override
    public void spawned(Task task, SchedulerWaiter spawner) {
        // An outsider that starts a task fails the run, and must keep off the carrier's strategy.
        if (Simulator.isCallerOnCarrierOf(task)) strategy.spawned(task.id(), Simulator.codeOf(task));
    }

    @Override
    public final void aims(Access next) {
        aim = next;
    }

    @Override
    public void approaching(Task task, Operation operation, @Nullable Object target) {
        Access next = aim != null
                ? aim
                : new Access(target, 0, true, false, operation.name().hashCode());
        aim = null;
        strategy.approaching(task.id(), next);
    }

    @Override
    public void operation(Task task, Operation operation, @Nullable Guard guard) {
        if (failed) return;
        steps.operation(task, operation, guard);
        strategy.stepped(task.id());
    }

    @Override
    public void parking(Task task, Operation operation, @Nullable Guard guard) {
        if (monitors != null && !failed) monitors.check(task);
    }

    @Override
    public void leaving(Task task, Operation operation, @Nullable Guard guard) {
        if (monitors != null) monitors.check(task);
    }

    @Override
    public final RandomGenerator random() {
        if (random == null) {
            steps.usedRandom();
            random = token.random();
        }
        return random;
    }

    @Override
    public final String howToLoadAgent() {
        return Agent.howToLoad();
    }

    @Override
    public void failed() {
        failed = true;
    }

    @Override
    public final Throwable failureFor(Trouble trouble, Rules rules, boolean bodyEnded, Supplier<String> tasks) {
        String limit = trouble == Trouble.TIME_LIMIT
                ? Words.time(rules.timeLimitNanos()) + " of virtual time"
                : Words.count(rules.stepLimit(), "step");
        if (bodyEnded) {
            String state = trouble == Trouble.STUCK ? "are stuck for good" : "are still alive after " + limit;
            String hint = rules.allowLeftovers()
                    ? "they were cancelled when the body returned. Let CancellationException pass, and keep cleanup short."
                    : "end them before the body returns, or have them cancelled with allowLeftovers().";
            return new TaskLeakException(
                    "the body returned, and left tasks that " + state + tasks.get() + "\n  Hint: " + hint);
        }
        String remedy = trouble == Trouble.TIME_LIMIT ? "timeLimit" : "stepLimit";
        return new IllegalStateException("the body has not returned after " + limit + tasks.get()
                + "\n  Hint: if the test needs more, raise " + remedy + "."
                + (trouble == Trouble.STEP_LIMIT ? hintsOnSpinning(rules) : ""));
    }

    private static String hintsOnSpinning(Rules rules) {
        return (rules.eagerTimers()
                        ? ""
                        : "\n  Hint: time stands still while a task is busy, unless eagerTimers() is on.")
                + (rules.preemptive()
                        ? ""
                        : "\n  Hint: a loop of try calls lets no other task run, unless preemptive() is on.");
    }
}
