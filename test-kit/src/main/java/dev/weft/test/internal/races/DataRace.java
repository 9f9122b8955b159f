package dev.weft.test.internal.races;

import dev.weft.internal.sim.Simulator;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The failure of a run that has a data race. Its stack is that of the task that arrived second. */
final class DataRace extends AssertionError {
    private static final long serialVersionUID = 1;

    DataRace(RaceTask paused, Touch first, RaceTask arriving, Touch second) {
        Variable source = first.variable() != null ? first.variable() : paused.sourceOf(first.target());
        if (source == null) source = arriving.sourceOf(first.target());
        super("data race on " + subject(first, source) + half(paused, first) + half(arriving, second)
                + "\nHint: nothing orders the two. Guard both with one lock, or use "
                + (first.isCall() ? "a thread-safe class." : "a volatile or an atomic.") + excuse(source));
        setStackTrace(Arrays.stream(getStackTrace())
                .dropWhile(frame -> frame.getClassName().startsWith("dev.weft.test.internal."))
                .toArray(StackTraceElement[]::new));
    }

    private static String subject(Touch touch, @Nullable Variable source) {
        if (touch.variable() != null) return touch.variable().label();
        String type = Site.label(touch.target().getClass());
        return (touch.isCall() ? "" : "element " + touch.part() + " of ")
                + (source == null ? "one " + type : "the " + type + " in " + source.label());
    }

    private static String half(RaceTask task, Touch touch) {
        String deed = touch.isCall() ? "call " + touch.site().member.name() : touch.writes() ? "write it" : "read it";
        return "\n  " + task.handle + " is about to " + deed + " at " + where(touch.site());
    }

    static String where(Site site) {
        StackTraceElement frame = site.frame();
        return Objects.requireNonNullElse(Simulator.siteIn(new StackTraceElement[] {frame}), frame.toString());
    }

    private static String excuse(@Nullable Variable source) {
        if (source == null || !(source.field() instanceof Field field)) return "";
        return " If it is harmless, say ignoreRace(" + Site.label(field.getDeclaringClass()) + ".class, \""
                + field.getName() + "\").";
    }
}
