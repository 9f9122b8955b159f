package dev.weft.examples;

/** A failure that is the user's to fix, so the launcher prints its message and no stack trace. */
public final class ExampleFailure extends Exception {
    private static final long serialVersionUID = 1L;

    public ExampleFailure(String message) {
        super(message);
    }

    public ExampleFailure(String message, Throwable cause) {
        super(message, cause);
    }
}
