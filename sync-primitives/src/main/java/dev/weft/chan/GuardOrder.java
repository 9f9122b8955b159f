package dev.weft.chan;

import dev.weft.spi.Guard;
import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * The indices of a select's cases, sorted by guard. An order never changes once made, and is checked before each use,
 * so a stale one is harmless. It is kept on the first case and on the last, because selects that take turns in one loop
 * often share one of them.
 */
final class GuardOrder {
    private static final int[] ONE = {0};
    private static final int[] ASCENDING_PAIR = {0, 1};
    private static final int[] DESCENDING_PAIR = {1, 0};

    private GuardOrder() {}

    /** Returns the order of one or more cases. */
    static int[] of(Case[] cases) {
        if (cases.length == 1) return ONE;
        if (cases.length == 2) return precedes(cases, 0, 1) ? ASCENDING_PAIR : DESCENDING_PAIR;
        Case first = cases[0];
        Case last = cases[cases.length - 1];
        int[] order = ifItFits(first.guardOrder, cases);
        if (order == null) order = ifItFits(last.guardOrder, cases);
        if (order == null) {
            order = sort(cases);
            first.guardOrder = order;
            last.guardOrder = order;
        }
        return order;
    }

    /** Takes each distinct guard once. Disabled cases count too, so that {@link #unlock} depends on no changing state. */
    static void lock(Case[] cases, int[] order) {
        int locked = 0;
        try {
            for (Guard previous = null; locked < order.length; locked++) {
                Guard guard = cases[order[locked]].guard;
                if (guard != previous) guard.lock();
                previous = guard;
            }
        } finally {
            if (locked < order.length) unlock(cases, order, locked);
        }
    }

    /** Releases the guards of the first {@code count} cases in the order. */
    static void unlock(Case[] cases, int[] order, int count) {
        Guard previous = null;
        for (int i = 0; i < count; i++) {
            Guard guard = cases[order[i]].guard;
            if (guard != previous) guard.unlock();
            previous = guard;
        }
    }

    private static int @Nullable [] ifItFits(int @Nullable [] order, Case[] cases) {
        if (order == null || order.length != cases.length) return null;
        for (int i = 1; i < order.length; i++) {
            if (!precedes(cases, order[i - 1], order[i])) return null;
        }
        return order;
    }

    private static boolean precedes(Case[] cases, int left, int right) {
        int comparison = cases[left].guard.compareTo(cases[right].guard);
        return comparison < 0 || (comparison == 0 && left < right);
    }

    private static int[] sort(Case[] cases) {
        Case[] sorted = cases.clone();
        Arrays.sort(sorted, Comparator.comparing(each -> each.guard));
        int[] order = new int[sorted.length];
        for (int i = 0; i < order.length; i++) order[i] = sorted[i].position;
        // The positions are wrong only if another thread is selecting on one of these cases right now.
        for (int i = 0; i < order.length; i++) {
            if (order[i] >= cases.length || cases[order[i]] != sorted[i]) throw sorted[i].inUse();
        }
        return order;
    }
}
