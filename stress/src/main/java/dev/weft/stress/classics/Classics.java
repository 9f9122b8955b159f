package dev.weft.stress.classics;

import dev.weft.Body;
import dev.weft.test.Exploration;
import dev.weft.test.ExplorationFailure;
import dev.weft.test.Explorer;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Sets the test kit on classic bugs in plain Java. It must find each on every seed, replay it from its token, and flag
 * no correct program. The JVM needs the kit's agent, told to rewrite this package.
 */
public final class Classics {
    private static final List<Class<?>> KINDS = List.of(
            LostUpdates.class,
            CheckThenAct.class,
            LazyInitialization.class,
            WrongLocks.class,
            LostNotifications.class,
            LockOrders.class,
            PoolStarvation.class,
            Timeouts.class,
            HandOvers.class,
            Algorithms.class,
            Services.class);

    private final int seeds;
    private final int runsOfCorrect;
    private int bugs;
    private int bugsFound;
    private int correct;
    private int correctPassed;

    private Classics(int seeds, int runsOfCorrect) {
        this.seeds = seeds;
        this.runsOfCorrect = runsOfCorrect;
    }

    /** Takes how many seeds to try, how many runs a correct program gets on each, and a pattern of programs' names. */
    public static void main(String[] args) {
        var suite = new Classics(Integer.parseInt(args[0]), Integer.parseInt(args[1]));
        Pattern chosen = Pattern.compile(args[2]);
        KINDS.stream()
                .flatMap(kind -> Arrays.stream(kind.getDeclaredMethods()).sorted(Comparator.comparing(Method::getName)))
                .filter(program -> chosen.matcher(nameOf(program)).find())
                .forEach(suite::judge);
        System.out.printf(
                "Bugs found on every seed: %d of %d. Correct programs never flagged: %d of %d.%n",
                suite.bugsFound, suite.bugs, suite.correctPassed, suite.correct);
        System.exit(suite.bugsFound == suite.bugs && suite.correctPassed == suite.correct ? 0 : 1);
    }

    private static String nameOf(Method program) {
        return program.getDeclaringClass().getSimpleName() + "." + program.getName();
    }

    private void judge(Method program) {
        if (program.isAnnotationPresent(Bug.class)) {
            String found = searchForBug(program);
            System.out.printf("%-50s %s; twin %s%n", nameOf(program), found, searchCorrect(program, true));
        } else if (program.isAnnotationPresent(Correct.class)) {
            System.out.printf("%-50s %s%n", nameOf(program), searchCorrect(program));
        }
    }

    private String searchForBug(Method program) {
        Symptom expected = program.getAnnotation(Bug.class).value();
        Body<?> body = bodyOf(program, false);
        Set<Symptom> seen = EnumSet.noneOf(Symptom.class);
        var runs = new ArrayList<Integer>();
        for (int seed = 1; seed <= seeds; seed++) {
            try {
                optionsFor(program, seed).explore(body);
            } catch (ExplorationFailure failure) {
                Symptom symptom = Symptom.of(failure.getCause());
                seen.add(symptom);
                if (expected.mayShowAs(symptom) && replays(failure, body)) runs.add(failure.run());
                else System.out.println("UNEXPECTED, or not replayed: " + failure.getMessage());
            }
        }
        bugs++;
        if (runs.size() == seeds) bugsFound++;
        runs.sort(null);
        return (runs.size() == seeds ? "" : "MISSED: ") + seen + " on " + runs.size() + " of " + seeds
                + " seeds, in runs " + runs;
    }

    private static boolean replays(ExplorationFailure found, Body<?> body) {
        try {
            Explorer.options().replay(found.replayToken()).explore(body);
            return false;
        } catch (ExplorationFailure again) {
            return Symptom.of(again.getCause()) == Symptom.of(found.getCause());
        } catch (IllegalStateException _) {
            return false; // the token does not fit
        }
    }

    private String searchCorrect(Method program, Object... arguments) {
        correct++;
        for (int seed = 1; seed <= seeds; seed++) {
            try {
                Exploration search =
                        optionsFor(program, seed).runs(runsOfCorrect).explore(bodyOf(program, arguments));
                // Guava is left as it is on purpose: its locks must do without probes.
                if (search.toString().lines().skip(1).anyMatch(escape -> !escape.contains("com.google.common")))
                    return "ESCAPED: " + search;
            } catch (ExplorationFailure failure) {
                return "FLAGGED: " + failure.getMessage();
            }
        }
        correctPassed++;
        return "passes";
    }

    private static Explorer.Options optionsFor(Method program, int seed) {
        Explorer.Options options = Explorer.options().jdkThreads().races().seed(seed);
        return program.getDeclaringClass() == Timeouts.class ? options.eagerTimers() : options;
    }

    private static Body<?> bodyOf(Method program, Object... arguments) {
        try {
            MethodHandle call =
                    MethodHandles.insertArguments(MethodHandles.lookup().unreflect(program), 0, arguments);
            return () -> {
                try {
                    call.invokeExact();
                } catch (Exception | Error e) {
                    throw e;
                } catch (Throwable other) {
                    throw new IllegalStateException(other);
                }
            };
        } catch (IllegalAccessException e) {
            throw new IllegalArgumentException(nameOf(program) + " must not be private", e);
        }
    }
}
