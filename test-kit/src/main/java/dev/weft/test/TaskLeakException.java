package dev.weft.test;

/** The body of a simulation returned, and left tasks behind that do not end. The message says where each one is. */
public final class TaskLeakException extends RuntimeException {
    private static final long serialVersionUID = 1;

    TaskLeakException(String report) {
        super(report);
    }
}
