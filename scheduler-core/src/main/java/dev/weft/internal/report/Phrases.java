package dev.weft.internal.report;

import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.WaitInfo;
import dev.weft.diagnostics.WaitInfo.Blocker;
import dev.weft.internal.jdk.JdkWaits;
import dev.weft.internal.util.Text;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The words that reports have for one task, wait or number. */
public final class Phrases {
    private static final int MOST_BLOCKERS = 3;
    private static final Set<String> LOCKING = Set.of("lock", "read lock", "write lock", "hold");

    private Phrases() {}

    /** Returns a task's name in quotes, or its number without. */
    public static String label(long id, String name) {
        return name.equals("task#" + id) ? name : Text.quote(name);
    }

    static String label(TaskInfo task) {
        return isOutsider(task) ? task.name() : label(task.id(), task.name());
    }

    /** Returns whether it stands for a thread or another scheduler's task. Its name is then a whole label. */
    static boolean isOutsider(TaskInfo task) {
        return task.id() < 0;
    }

    static boolean isWaiting(TaskInfo task) {
        return task.state() == TaskInfo.State.PARKED || task.state() == TaskInfo.State.IN_JDK_WAIT;
    }

    static boolean isJoin(WaitInfo wait) {
        return wait.operation().equals("join")
                && kind(wait).equals("Task")
                && wait.blockers().size() == 1;
    }

    static boolean isLock(WaitInfo wait) {
        return LOCKING.contains(wait.operation());
    }

    /** Returns {@code Mutex} for {@code Mutex "savings"} or {@code Mutex#3}, and a JDK lock without its hash. */
    static String kind(WaitInfo wait) {
        String primitive = wait.primitive();
        int end = 0;
        while (end < primitive.length() && "\"#@".indexOf(primitive.charAt(end)) < 0) end++;
        return primitive.substring(0, end).strip();
    }

    /** Returns a task and all that it waits for, on one line. */
    public static String line(TaskInfo task) {
        return label(task) + " " + doing(task, false) + (task.waits().isEmpty() ? "" : " " + waitingFor(task));
    }

    /** Returns what one of a task's waits is for, or all of them for a select. */
    public static String waitingFor(TaskInfo task) {
        return some(task.waits(), MOST_BLOCKERS, Phrases::waitingFor, " or ");
    }

    /** Returns the verb, for one task or several, and the place. */
    static String doing(TaskInfo task, boolean several) {
        String at = at(task.site());
        String s = several ? "" : "s";
        String words = switch (task.state()) {
            case RUNNING -> "run" + s + at + jdkCall(task);
            case RUNNABLE ->
                task.stack().isEmpty()
                        ? (several ? "have" : "has") + " not started"
                        : (several ? "are" : "is") + " ready to run" + at;
            case IN_JDK_WAIT -> "wait" + s + (task.waits().isEmpty() ? " in the JDK" + at + jdkCall(task) : at);
            case PARKED -> {
                if (!task.waits().isEmpty()) yield "wait" + s + (task.isTimed() ? " with a time limit" : "") + at;
                yield task.isTimed() ? "sleep" + s + at : "wait" + s + at + " in a select with no case";
            }
        };
        return task.waits().size() > 1 ? words + " in a select" : words;
    }

    /** Returns {@code " at Bank.transfer(Bank.java:42)"}, or nothing if the place is unknown. */
    public static String at(@Nullable StackTraceElement site) {
        return site == null ? "" : " at " + Text.oneLine(UserFrames.format(site));
    }

    private static String jdkCall(TaskInfo task) {
        StackTraceElement call = UserFrames.jdkCall(task.stack());
        if (JdkWaits.isForJob(task.stack().toArray(StackTraceElement[]::new))) return ", idle in its pool";
        return call == null ? "" : ", in " + UserFrames.method(call);
    }

    /** Returns what follows "waits": {@code for Mutex "savings", held by "refund"}. */
    static String waitingFor(WaitInfo wait) {
        if (isJoin(wait)) return "to join " + wait.blockers().getFirst().label();
        var words = new StringBuilder(Text.oneLine(reachingFor(wait.operation(), wait.primitive())));
        if (!wait.details().isEmpty()) {
            words.append(" (")
                    .append(Text.oneLine(String.join(", ", wait.details())))
                    .append(')');
        }
        if (!wait.blockers().isEmpty()) {
            words.append(", ").append(some(wait.blockers(), MOST_BLOCKERS, Phrases::inTheWay, ", "));
        }
        return words.toString();
    }

    private static String reachingFor(String operation, String primitive) {
        return switch (operation) {
            case "lock", "hold", "await" -> "for " + primitive;
            case "blocking" -> "for a " + primitive;
            case "send" -> "to send on " + primitive;
            case "receive" -> "to receive from " + primitive;
            case "read lock", "write lock" -> "for the " + operation + " of " + primitive;
            default -> "in " + operation + " on " + primitive;
        };
    }

    private static String inTheWay(Blocker blocker) {
        String role = Text.oneLine(blocker.role());
        if (!blocker.holds()) return "queued behind the " + role + " " + blocker.label();
        StackTraceElement since = blocker.since();
        return role + " by " + blocker.label() + (blocker.hasEnded() ? " (which has ended)" : "")
                + (since == null ? "" : " since " + Text.oneLine(UserFrames.format(since)));
    }

    /** Joins the first few, and counts the rest. */
    static <T> String some(List<T> all, int most, Function<T, String> words, String separator) {
        String first = all.stream().limit(most).map(words).collect(Collectors.joining(separator));
        return all.size() <= most ? first : first + separator + number(all.size() - most) + " more";
    }

    static String count(long count, String one, String many) {
        return number(count) + " " + (count == 1 ? one : many);
    }

    static String number(long number) {
        return number < 1000 ? Long.toString(number) : String.format(Locale.ROOT, "%,d", number);
    }

    /** Returns a time as {@code 1.2 s}, {@code 14 min} or {@code 30 h}. */
    public static String time(Duration time) {
        if (time.toHours() >= 3) return time.toHours() + " h";
        if (time.toMinutes() >= 3) return time.toMinutes() + " min";
        return time.toSeconds() + "." + time.toMillisPart() / 100 + " s";
    }
}
