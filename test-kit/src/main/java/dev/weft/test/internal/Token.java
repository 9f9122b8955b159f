package dev.weft.test.internal;

import dev.weft.internal.sim.Simulator;
import dev.weft.test.internal.Scripted.Departure;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to repeat one run of a program.
 *
 * @param version fixes which choices a run offers, and what the default search makes of a seed
 * @param script the schedule, or null for the one that the default search makes of this seed and run
 */
public record Token(
        int version,
        Set<Mode> modes,
        long seed,
        int run,
        @Nullable List<Departure> script) {
    // The text is the version, a colon and one number in base 36. Its bytes are the flags; then, seven bits to a byte,
    // the seed, the run, and for each departure its distance from the last and its pick; then the low three bytes of
    // their CRC-32, plus one for each version after the first.
    // A script counts choices, and a seed stands for a strategy's picks. So whatever adds a choice or changes a pick
    // needs a new version, and must stay off in runs of the older ones.

    /** The version that a search writes. In version 1, JDK waits are no choices and no run samples partial orders. */
    public static final int LATEST = 2;

    /** An option that changes which schedules there are. */
    public enum Mode {
        PREEMPTIVE(1),
        EAGER_TIMERS(2),
        /** All runs of an exhaustive search get run 1's random numbers. */
        EXHAUSTIVE(4),
        JDK_THREADS(32),
        RACES(64);

        private final int flag;

        Mode(int flag) {
            this.flag = flag;
        }
    }

    private static final int RADIX = 36;
    private static final int CHECK_BYTES = 3;
    private static final int SCRIPTED = 8;
    private static final int LEADING_BIT = 16; // a number cannot begin with a zero byte
    private static final int LONGEST_TEXT = 20_000;
    private static final int LONGEST_ECHO = 80;

    /** What terminals, mail and chat put around and into a pasted word. */
    private static final Pattern WRAPPING = Pattern.compile("[\\s\\p{Z}\\p{Cf}\\p{Pi}\\p{Pf}\"'`\\\\]");

    private static final Pattern SHAPE = Pattern.compile("(?:-dweft\\.replay=)?([0-9]{1,9}):([0-9a-z]+)");

    /** Returns whether the run has this option. */
    public boolean is(Mode mode) {
        return modes.contains(mode);
    }

    /** Returns how much of the JDK the run simulates. */
    public Simulator.Jdk jdk() {
        if (version == 1) return Simulator.Jdk.HIDDEN;
        return is(Mode.JDK_THREADS) ? Simulator.Jdk.THREADS : Simulator.Jdk.WAITS;
    }

    /** Returns the same run under another schedule. */
    public Token withScript(List<Departure> other) {
        return new Token(version, modes, seed, run, other);
    }

    /** Returns a strategy that makes this schedule once. */
    public Strategy strategy() {
        if (script != null) return new Scripted(script);
        return version == 1 ? new FirstMix(source(run), run) : new Mix(source(run), run);
    }

    /** Returns the program's random numbers, from their beginning. What the strategy draws does not change them. */
    public RandomGenerator random() {
        return source(is(Mode.EXHAUSTIVE) ? 1 : run).split();
    }

    private SplittableRandom source(int number) {
        // Scrambled, so that neighbouring seeds share no runs.
        return new SplittableRandom(new SplittableRandom(seed).nextLong() + number);
    }

    /** Returns the text that {@link #parse} reads. */
    @Override
    public String toString() {
        var bytes = new ByteArrayOutputStream();
        int flags = LEADING_BIT | (script != null ? SCRIPTED : 0);
        for (Mode mode : modes) flags |= mode.flag;
        bytes.write(flags);
        write(bytes, seed);
        write(bytes, run);
        long next = 0;
        for (Departure departure : script == null ? List.<Departure>of() : script) {
            write(bytes, departure.index() - next);
            write(bytes, departure.pick());
            next = departure.index() + 1;
        }
        long check = checksum(version, bytes.toByteArray(), bytes.size());
        for (int i = 0; i < CHECK_BYTES; i++) bytes.write((int) (check >> (Byte.SIZE * i)));
        return version + ":" + new BigInteger(bytes.toByteArray()).toString(RADIX);
    }

    /** Reads a token as it may be after pasting, or throws an IllegalArgumentException that says what is wrong. */
    public static Token parse(String pasted) {
        if (pasted.length() > LONGEST_TEXT) throw damaged(pasted, "it is far too long");
        Matcher parts = SHAPE.matcher(WRAPPING.matcher(pasted).replaceAll("").toLowerCase(Locale.ROOT));
        if (!parts.matches()) throw damaged(pasted, "a token is a version, a colon, and then letters and digits");
        int version = Integer.parseInt(parts.group(1));
        if (version < 1 || version > LATEST) {
            throw new IllegalArgumentException("The replay token " + echo(pasted) + " has version " + parts.group(1)
                    + ", and this test kit reads versions 1 to " + LATEST
                    + ". Use the release of Weft that printed it.");
        }
        byte[] bytes = new BigInteger(parts.group(2), RADIX).toByteArray();
        int length = bytes.length - CHECK_BYTES;
        if (length <= 0 || !endsWithChecksum(version, bytes, length)) {
            throw damaged(pasted, "a character is wrong or missing");
        }
        try {
            return decode(version, ByteBuffer.wrap(bytes, 0, length));
        } catch (BufferUnderflowException | ArithmeticException _) {
            throw damaged(pasted, "it holds no schedule");
        }
    }

    private static Token decode(int version, ByteBuffer bytes) {
        int flags = bytes.get();
        long seed = read(bytes);
        int run = readCount(bytes);
        if (run == 0) throw new ArithmeticException("runs are numbered from 1");
        var script = new ArrayList<Departure>();
        for (long next = 0; bytes.hasRemaining(); next++) {
            next = Math.addExact(next, read(bytes));
            script.add(new Departure(next, readCount(bytes)));
        }
        Set<Mode> modes = EnumSet.allOf(Mode.class);
        modes.removeIf(mode -> (flags & mode.flag) == 0);
        return new Token(version, modes, seed, run, (flags & SCRIPTED) != 0 ? List.copyOf(script) : null);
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

    private static boolean endsWithChecksum(int version, byte[] bytes, int length) {
        long check = checksum(version, bytes, length);
        for (int i = 0; i < CHECK_BYTES; i++) {
            if (bytes[length + i] != (byte) (check >> (Byte.SIZE * i))) return false;
        }
        return true;
    }

    private static long checksum(int version, byte[] bytes, int length) {
        var crc = new CRC32();
        crc.update(bytes, 0, length);
        return crc.getValue() + version - 1;
    }

    private static IllegalArgumentException damaged(String pasted, String why) {
        return new IllegalArgumentException("The replay token " + echo(pasted) + " is damaged: " + why
                + ". Copy it again from the last line of the failure, after -Dweft.replay=.");
    }

    private static String echo(String pasted) {
        return Simulator.quote(pasted.length() > LONGEST_ECHO ? pasted.substring(0, LONGEST_ECHO) + "..." : pasted);
    }
}
