package dev.weft.internal.report;

import dev.weft.internal.jdk.ClassInitializers.Initializer;
import dev.weft.internal.jdk.JdkCalls;
import dev.weft.internal.util.Text;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A task that keeps the carrier from others, and what is likely to be the matter with it.
 *
 * @param sharesThread whether all tasks share the carrier's Thread, so that any JDK wait stops them all
 * @param task its label
 * @param waits whether its thread is waiting, and not working
 * @param awaited the initializers of which it waits for one, or none if it waits for no class
 * @param polled the operation that it keeps trying, if any
 */
public record Stall(
        String scheduler,
        boolean sharesThread,
        String task,
        Duration lasted,
        List<StackTraceElement> stack,
        boolean waits,
        List<Initializer> awaited,
        @Nullable String polled) {
    /** A cause, in the words that follow "Likely cause:", and its remedy. */
    public record Cause(String words, String remedy) {}

    /** Returns the innermost frame of the user's own code, or null. */
    public @Nullable StackTraceElement site() {
        int index = UserFrames.indexIn(stack, List.of());
        return index < 0 ? null : stack.get(index);
    }

    /** Returns the likeliest cause. */
    public Cause cause() {
        if (!awaited.isEmpty()) {
            return new Cause(
                    "a wait for " + awaited.stream().map(Stall::classOf).collect(Collectors.joining(", or for ")),
                    "initialize the class before the tasks start, or move slow work out of its static initializer");
        }
        StackTraceElement call = UserFrames.jdkCall(stack);
        String in = call == null ? "" : ", in " + UserFrames.method(call);
        String initializing = classBeingInitialized();
        if (waits && sharesThread && initializing == null) {
            return new Cause(
                    "a JDK wait" + in + ", which stops every task on the continuation backend",
                    "use Weft's own sleep and locks, wrap the call in Weft.blocking, or use the virtual backend");
        }
        if (initializing != null) {
            return new Cause(
                    (waits ? "it is pinned to the carrier, waiting in the" : "the") + " class initializer of "
                            + initializing,
                    "move that work out of the static initializer, or load the class before the tasks start");
        }
        if (waits) {
            return new Cause(
                    "it is pinned to the carrier while it waits" + in + ", by a native frame or a full heap",
                    "wrap the native call in Weft.blocking, or give the JVM more heap");
        }
        if (polled != null) {
            return new Cause(
                    "a loop on " + polled + ", which never switches tasks",
                    "use the form that waits, or call Weft.yieldNow() in the loop");
        }
        String offload = "wrap the call in Weft.blocking";
        if (calledClasses().anyMatch(JdkCalls::doesFileIo)) {
            return new Cause("file or pipe I/O" + in + ", during which the JDK keeps the carrier", offload);
        }
        if (calledClasses().anyMatch(JdkCalls::looksUpHosts)) {
            return new Cause("a host name look-up" + in + ", during which the JDK keeps the carrier", offload);
        }
        return new Cause(
                "computing without a switch point",
                "wrap the work in Weft.blocking, or call Weft.yieldNow() now and then");
    }

    private static String classOf(Initializer initializer) {
        return "the class " + String.join(" or ", initializer.classes()) + ", which " + label(initializer.thread())
                + " is initializing";
    }

    /** Returns the words for a thread that is no task. */
    public static String label(Thread thread) {
        String name = thread.getName();
        return name.isEmpty() ? "thread #" + thread.threadId() : "thread " + Text.quote(name);
    }

    /** Returns the classes between the user's line and the top of the stack. */
    private Stream<String> calledClasses() {
        return stack.stream().takeWhile(UserFrames::isLibrary).map(StackTraceElement::getClassName);
    }

    /** The JDK's and Weft's own initializers are brief, and one that is caught in passing is not the cause. */
    private @Nullable String classBeingInitialized() {
        for (StackTraceElement frame : stack) {
            if (frame.getMethodName().equals("<clinit>") && (waits || !UserFrames.isLibrary(frame))) {
                return frame.getClassName();
            }
        }
        return null;
    }

    /** Returns the message for the log. */
    public String toText() {
        Cause cause = cause();
        return "stall in Scheduler " + Text.quote(scheduler) + ": " + task + " has kept the carrier for "
                + Phrases.time(lasted) + Phrases.at(site())
                + "\n  Likely cause: " + Text.oneLine(cause.words()) + "."
                + "\n  Hint: " + cause.remedy() + "."
                + TextReport.frames(stack, site());
    }
}
