package dev.weft;

/** A task that nobody owned threw a checked exception, which is the cause. An unchecked one is thrown as it is. */
public final class TaskFailedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The name of the task that failed. */
    private final String taskName;

    /** Makes one around what the named task threw. */
    public TaskFailedException(String taskName, String message, Throwable cause) {
        super(message, cause);
        this.taskName = taskName;
    }

    /** Returns the name of the task that failed. */
    public String taskName() {
        return taskName;
    }
}
