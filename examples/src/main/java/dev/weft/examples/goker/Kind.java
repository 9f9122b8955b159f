package dev.weft.examples.goker;

/** GoBench's classes of blocking bug: over resources, over communication, and mixed. */
enum Kind {
    DOUBLE_LOCKING("double locking"),
    LOCK_ORDER("AB-BA"),
    NESTED_READ("read, write, read"),

    CHANNEL("channel"),
    COND("condition"),
    CHANNEL_AND_CONTEXT("channel, context"),
    CHANNEL_AND_COND("channel, condition"),

    CHANNEL_AND_LOCK("channel, lock"),
    CHANNEL_AND_WAIT_GROUP("channel, WaitGroup");

    private final String label;

    Kind(String label) {
        this.label = label;
    }

    @Override
    public String toString() {
        return label;
    }
}
