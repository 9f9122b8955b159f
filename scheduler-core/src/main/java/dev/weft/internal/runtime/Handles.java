package dev.weft.internal.runtime;

import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.TaskFailedException;
import dev.weft.diagnostics.Snapshot;
import java.lang.invoke.MethodHandles;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lets the runtime construct the public types, whose constructors are not public. */
public abstract class Handles {
    private static @Nullable Handles installed;

    /** For the one subclass, which lives beside the public types. */
    protected Handles() {}

    /** Called while {@link Task} is initialized. */
    public static void install(Handles handles) {
        installed = handles;
        if (Handles.class.getModule().isNamed()) admitTestKitFromClassPath();
    }

    /** Maven puts a modular project's test libraries on the class path, where the qualified export does not reach. */
    private static void admitTestKitFromClassPath() {
        if (System.getProperty("java.class.path", "").isEmpty()) return;
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        if (loader.getResource("dev/weft/test/Explorer.class") != null) {
            Handles.class.getModule().addExports("dev.weft.internal.hooks", loader.getUnnamedModule());
        }
    }

    static Handles get() {
        return Constant.HANDLES;
    }

    protected abstract Task newTask(TaskState state);

    protected abstract TaskState stateOf(Task task);

    protected abstract Scheduler newScheduler(SchedulerCore core);

    protected abstract DeadlockException newDeadlock(String report, Snapshot snapshot);

    protected abstract TaskFailedException newTaskFailure(String taskName, String message, Throwable cause);

    private static final class Constant {
        static final Handles HANDLES = load();

        private static Handles load() {
            try {
                MethodHandles.lookup().ensureInitialized(Task.class);
            } catch (IllegalAccessException e) {
                throw new LinkageError("Task is public", e);
            }
            return Objects.requireNonNull(installed);
        }
    }
}
