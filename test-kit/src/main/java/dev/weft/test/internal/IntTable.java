package dev.weft.test.internal;

/** Maps pairs of numbers to a number other than zero. It is used at every step, so it boxes nothing. */
public final class IntTable {
    private static final long SCRAMBLE = 0x9E3779B97F4A7C15L;

    private long[] keys = new long[16];
    private int[] values = new int[16];
    private int size;

    /** Returns the pair's value, or zero if it has none. */
    public int get(int first, int second) {
        return values[slotOf(key(first, second))];
    }

    /** Sets the pair's value. */
    public void put(int first, int second, int value) {
        long key = key(first, second);
        int slot = slotOf(key);
        if (values[slot] == 0) size++;
        keys[slot] = key;
        values[slot] = value;
        if (2 * size > keys.length) grow();
    }

    private static long key(int first, int second) {
        return ((long) first << Integer.SIZE) | Integer.toUnsignedLong(second);
    }

    private int slotOf(long key) {
        int mask = keys.length - 1;
        int slot = (int) ((key * SCRAMBLE) >>> Long.numberOfLeadingZeros(mask));
        while (values[slot] != 0 && keys[slot] != key) slot = (slot + 1) & mask;
        return slot;
    }

    private void grow() {
        long[] oldKeys = keys;
        int[] oldValues = values;
        keys = new long[4 * oldKeys.length];
        values = new int[keys.length];
        for (int i = 0; i < oldKeys.length; i++) {
            if (oldValues[i] == 0) continue;
            int slot = slotOf(oldKeys[i]);
            keys[slot] = oldKeys[i];
            values[slot] = oldValues[i];
        }
    }
}
