package dev.weft.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.testing.ForkedJvm.Result;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.function.IntSupplier;

/** Catches what a program prints in the tests' own JVM. */
public final class Console {
    private Console() {}

    /** Returns the program's status, and what any thread printed while it ran. */
    public static Result capture(IntSupplier program) {
        PrintStream realOut = System.out;
        PrintStream realErr = System.err;
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        System.setOut(new PrintStream(out, true, UTF_8));
        System.setErr(new PrintStream(err, true, UTF_8));
        try {
            return new Result(program.getAsInt(), out.toString(UTF_8), err.toString(UTF_8));
        } finally {
            System.setOut(realOut);
            System.setErr(realErr);
        }
    }
}
