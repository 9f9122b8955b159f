package dev.weft.test.internal;

import dev.weft.internal.sim.Simulator;
import dev.weft.test.internal.Scripted.Departure;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to repeat one run of a program.
 *
 * @param exhaustive whether the run was part of an exhaustive search, whose runs all get run 1's random numbers
 * @param script the schedule, or null for the one that the default search makes of this seed and run
 */
public record Token(
        boolean preemptive,
        boolean eagerTimers,
        boolean exhaustive,
        long seed,
        int run,
        @Nullable List<Departure> script) {
    // Version 1 is "1:" and one number in base 36. Its bytes are the flags; then, seven bits to a byte, the seed, the
    // run, and for each departure its distance from the last and its pick; then the low three bytes of their CRC-32.
    private static final String VERSION = "1";
    private static final int RADIX = 36;
    private static final int CHECK_BYTES = 3;
    private static final int PREEMPTIVE = 1;
    private static final int EAGER_TIMERS = 2;
    private static final int EXHAUSTIVE = 4;
    private static final int SCRIPTED = 8;
    private static final int LEADING_BIT = 16; // a number cannot begin with a zero byte
    private static final int LONGEST_TEXT = 20_000;
    private static final int LONGEST_ECHO = 80;

    /** What terminals, mail and chat put around and into a pasted word. */
    private static final Pattern WRAPPING = Pattern.compile("[\\s\\p{Z}\\p{Cf}\\p{Pi}\\p{Pf}\"'`\\\\]");

    private static final Pattern SHAPE = Pattern.compile("(?:-dweft\\.replay=)?([0-9]{1,9}):([0-9a-z]+)");

    /** Returns the same run under another schedule. */
    public Token withScript(List<Departure> other) {
        return new Token(preemptive, eagerTimers, exhaustive, seed, run, other);
    }

    /** Returns a strategy that makes this schedule once. */
    public Strategy strategy() {
        return script == null ? new Mix(seed, run) : new Scripted(script);
    }

    /** Returns the program's random numbers, from their beginning. */
    public RandomGenerator random() {
        return Mix.randomOfProgram(seed, exhaustive ? 1 : run);
    }

    /** Returns the text that {@link #parse} reads. */
    @Override
    public String toString() {
        var bytes = new ByteArrayOutputStream();
        bytes.write(LEADING_BIT
                | (preemptive ? PREEMPTIVE : 0)
                | (eagerTimers ? EAGER_TIMERS : 0)
                | (exhaustive ? EXHAUSTIVE : 0)
                | (script != null ? SCRIPTED : 0));
        write(bytes, seed);
        write(bytes, run);
        long next = 0;
        for (Departure departure : script == null ? List.<Departure>of() : script) {
            write(bytes, departure.index() - next);
            write(bytes, departure.pick());
            next = departure.index() + 1;
        }
        long check = checksum(bytes.toByteArray(), bytes.size());
        for (int i = 0; i < CHECK_BYTES; i++) bytes.write((int) (check >> (Byte.SIZE * i)));
        return VERSION + ":" + new BigInteger(bytes.toByteArray()).toString(RADIX);
    }

    /** Reads a token as it may be after pasting, or throws an IllegalArgumentException that says what is wrong. */
    public static Token parse(String pasted) {
        if (pasted.length() > LONGEST_TEXT) throw damaged(pasted, "it is far too long");
        Matcher parts = SHAPE.matcher(WRAPPING.matcher(pasted).replaceAll("").toLowerCase(Locale.ROOT));
        if (!parts.matches()) throw damaged(pasted, "a token is a version, a colon, and then letters and digits");
        if (!parts.group(1).equals(VERSION)) {
            throw new IllegalArgumentException("The replay token " + echo(pasted) + " has version " + parts.group(1)
                    + ", and this test kit reads version " + VERSION + ". Use the release of Weft that printed it.");
        }
        byte[] bytes = new BigInteger(parts.group(2), RADIX).toByteArray();
        int length = bytes.length - CHECK_BYTES;
        if (length <= 0 || !endsWithChecksum(bytes, length)) throw damaged(pasted, "a character is wrong or missing");
        try {
            return decode(ByteBuffer.wrap(bytes, 0, length));
        } catch (BufferUnderflowException | ArithmeticException _) {
            throw damaged(pasted, "it holds no schedule");
        }
    }

    private static Token decode(ByteBuffer bytes) {
        int flags = bytes.get();
        long seed = read(bytes);
        int run = readCount(bytes);
        if (run == 0) throw new ArithmeticException("runs are numbered from 1");
        var script = new ArrayList<Departure>();
        for (long next = 0; bytes.hasRemaining(); next++) {
            next = Math.addExact(next, read(bytes));
            script.add(new Departure(next, readCount(bytes)));
        }
        return new Token(
                (flags & PREEMPTIVE) != 0,
                (flags & EAGER_TIMERS) != 0,
                (flags & EXHAUSTIVE) != 0,
                seed,
                run,
                (flags & SCRIPTED) != 0 ? List.copyOf(script) : null);
    }

    private static void write(ByteArrayOutputStream bytes, long number) {
        long rest = number;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) bytes.write((int) rest | 0x80);
        bytes.write((int) rest);
    }

    private static long read(ByteBuffer bytes) {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            byte part = bytes.get();
            number |= (part & 0x7fL) << shift;
            if (part >= 0) return number;
        }
    }

    private static int readCount(ByteBuffer bytes) {
        int count = Math.toIntExact(read(bytes));
        if (count < 0) throw new ArithmeticException("a negative count");
        return count;
    }

    private static boolean endsWithChecksum(byte[] bytes, int length) {
        long check = checksum(bytes, length);
        for (int i = 0; i < CHECK_BYTES; i++) {
            if (bytes[length + i] != (byte) (check >> (Byte.SIZE * i))) return false;
        }
        return true;
    }

    private static long checksum(byte[] bytes, int length) {
        var crc = new CRC32();
        crc.update(bytes, 0, length);
        return crc.getValue();
    }

    private static IllegalArgumentException damaged(String pasted, String why) {
        return new IllegalArgumentException("The replay token " + echo(pasted) + " is damaged: " + why
                + ". Copy it again from the last line of the failure, after -Dweft.replay=.");
    }

    private static String echo(String pasted) {
        return Simulator.quote(pasted.length() > LONGEST_ECHO ? pasted.substring(0, LONGEST_ECHO) + "..." : pasted);
    }
}
