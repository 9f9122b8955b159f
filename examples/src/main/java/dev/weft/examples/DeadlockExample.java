package dev.weft.examples;

import picocli.CommandLine.Option;

/** An example with a bug that deadlocks it every time, and the cure. */
public abstract class DeadlockExample extends Example {
    @Option(names = "--fixed", description = "Run the corrected program.")
    protected boolean fixed;
}
